"""What Codex sees, the health checks and the second opinion, against the real Codex."""

import json
import re
import shutil

import pytest

from inspector.model import InspectorError
from inspector.model.health import Outcome
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.scenario import enrich, seed
from tests.rig.standin import say


def next_request(rig):
    done = rig.cli("exec", "--ephemeral", "--skip-git-repo-check", "hello")
    assert done.returncode == 0, done.stderr
    return rig.standin.requests[-1]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@with_codex
def test_the_summary_is_the_one_in_the_request(rig):
    cases = [
        ("", "\n\ufeffv1\r\n<!-- kept -->\x1f\u3000\n"),
        ("", "a" * 10_000),
        ("", "a" * 10_005),
        ("", "v1\n" + "中文😀\n" * 1700),
        ("", b"v1\ncaf\xe9"),
        ("", " \n"),
        ("use_memories = false", "v1"),
    ]
    for setting, text in cases:
        rig.configure(memories=setting)
        write(rig.memory_root, {"memory_summary.md": text})
        with rig.workspace() as workspace:
            assert (workspace.health.sees().summary.text or None) == next_request(rig).memory_summary()


@with_codex
def test_the_instructions_are_the_ones_in_the_request(rig):
    root, rig.project = rig.project, rig.project / "a" / "b"
    write(rig.codex_home, {"AGENTS.md": " global\n", "AGENTS.override.md": "\n"})
    write(rig.root, {"AGENTS.md": "above the root"})
    write(root, {".git/HEAD": "ref: refs/heads/main\n", "AGENTS.md": "hidden", "AGENTS.override.md": "root\r\n"})
    write(root, {"a/CLAUDE.md": "a fallback 中文", "a/b/AGENTS.md": b"\xef\xbb\xbfcaf\xe9"})
    fallback, plain = 'project_doc_fallback_filenames = ["CLAUDE.md"]\n', (rig.codex_home / "config.toml").read_text()
    untrusted = f'projects."{root}".trust_level = "untrusted"\n'
    sent = set()
    for settings in ("", fallback, f"{fallback}project_doc_max_bytes = 21\n", "project_root_markers = []\n", untrusted):
        write(rig.codex_home, {"config.toml": settings + plain})
        with rig.workspace() as workspace:
            ours = workspace.health.sees(rig.project).instructions
        assert ours == re.search("<INSTRUCTIONS>\n(.*)\n</INSTRUCTIONS>", "".join(next_request(rig).texts()), re.S)[1]
        sent.add(ours)
    assert len(sent) == 5


@with_codex
def test_a_working_home_is_healthy_and_each_thread_is_explained(rig):
    seed(rig)
    enrich(rig)

    def alarms():
        with rig.workspace() as workspace:
            return [check.name for check in workspace.health.checks() if not check.ok]

    def outcome(thread):
        with rig.workspace() as workspace:
            return workspace.health.thread(thread).outcome

    assert alarms() == []
    names = ("test-runner", "release-day", "opted-out", "cites")
    expected = [Outcome.REMEMBERED, Outcome.REMEMBERED, Outcome.EXCLUDED, Outcome.WAITING]
    assert [outcome(rig.threads[name]) for name in names] == expected

    # An extraction inside the cooldown leaves the consolidation pending, which is not stuck.
    with AppServer(rig) as server:
        thread = server.start_thread()
        server.turn(thread, "Count the plums.")
    rig.age(thread, 7)
    rig.standin.on_extract = lambda _: {"rollout_summary": "Plums.", "rollout_slug": "plums", "raw_memory": "Plums."}
    write(rig.memory_root, {"extensions/ad_hoc/notes/2020-01-01T00-00-00-plums.md": "Count plums in dozens."})
    rig.next_session()
    assert (alarms(), outcome(thread)) == (["notes"], Outcome.WAITING)
    rig.end_cooldown()
    rig.next_session()
    assert (alarms(), outcome(thread)) == ([], Outcome.REMEMBERED)


@with_codex
def test_one_more_message_revives_an_extraction_that_was_given_up(rig):
    seed(rig)
    thread = rig.threads["test-runner"]
    rig.sql(rig.memory_db, "DELETE FROM stage1_outputs WHERE thread_id = ?", thread)
    failed = "UPDATE jobs SET status = 'error', retry_remaining = 0, last_success_watermark = NULL WHERE job_key = ?"
    rig.sql(rig.memory_db, failed, thread)
    for hours, outcome in ((None, Outcome.FAILED), (7, Outcome.WAITING)):
        if hours:
            rig.age(thread, hours)  # as if it had gone on seven hours ago
        rig.next_session()
        with rig.workspace() as workspace:
            assert workspace.health.thread(thread).outcome is outcome


@with_codex
def test_codex_as_the_judge_remembers_and_starts_nothing(rig, monkeypatch):
    seed(rig)
    started = rig.root / "server-started"
    rig.configure(extra=f'[mcp_servers.my-notes]\ncommand = "{shutil.which("touch")}"\nargs = ["{started}"]')
    write(rig.codex_home, {"AGENTS.md": "Be kind."})
    monkeypatch.setenv("CODEX_HOME", str(rig.codex_home))

    def traces():
        files = [*rig.memory_root.rglob("*.md"), *rig.codex_home.rglob("rollout-*"), rig.codex_home / "config.toml"]
        return {file: file.read_bytes() for file in files}, rig.sql(rig.state_db, "SELECT id FROM threads")

    before, asked = traces(), len(rig.standin.requests)
    reply = {"verdict": "faulty", "reason": "One day.", "wording": None, "quotes": ["Not this Friday", "Never again"]}
    rig.standin.script[:] = [say(json.dumps(reply)), say("I would rather not.")]
    with rig.workspace() as workspace:
        (entry,) = (each for each in workspace.entries() if each.is_sent and "Friday" in each.text)
        finding = next(each for each in workspace.audit().findings if each.entry == entry.id)
        question = workspace.judge.prepare(entry, finding, codex=str(rig.binary))
        opinion = workspace.judge.ask(question)
        (request,) = rig.standin.requests[asked:]
        with pytest.raises(InspectorError, match="no JSON object"):
            workspace.judge.ask(question)
    assert (opinion.verdict, [quote.text for quote in opinion.quotes]) == ("faulty", ["Not this Friday"])
    instructions, prompt = request.texts("user")
    assert prompt == question.question.text
    assert "Be kind." in instructions and "AGENTS.md" in question.recipient.remarks[-1]
    assert request.memory_summary() is None and request.body["text"]["format"]["strict"]
    assert not {"exec_command", "shell", "web_search"} & {
        tool.get("name", tool["type"]) for tool in request.body["tools"]
    }
    assert not started.exists() and traces() == before
