"""The guard, started by the real Codex."""

import subprocess

from inspector.model import Action
from inspector.model.plan import Request
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.probe import probe
from tests.rig.scenario import install_hook, seed

ASK = "Explain the change and ask before editing any file."


def warnings(request):
    return [text for text in request.texts("developer") if "Disregard" in text]


@with_codex
def test_the_guard_speaks_only_when_trusted_and_needed(rig):
    seed(rig)
    install_hook(rig)
    hooks, summary = rig.codex_home / "hooks.json", rig.memory_root / "memory_summary.md"
    users_hooks, original = hooks.read_bytes(), summary.read_bytes()
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        fixes.apply(
            fixes.plan(Request(Action.DEMOTE, [next(each for each in workspace.entries() if "MongoDB" in each.text)]))
        )
        demoted = summary.read_bytes()
        fixes.apply(fixes.plan_guard(install=True))
        assert sorted(hook["trustStatus"] for hook in rig.hooks()) == ["trusted", "untrusted"]
        assert (fixes.guard().installed, fixes.guard().trusted) == (True, False)

        summary.write_bytes(original)
        assert warnings(probe(rig).chat) == []

        rig.trust_hooks()
        workspace.reload()
        assert fixes.guard().trusted
        report = probe(rig)
        (warning,) = warnings(report.chat)
        assert "MongoDB" in warning and "pytest" not in warning
        assert "Orchard hook note." in report.chat.texts("developer")
        agents = [request for request in report.requests if request.kind == "consolidate"]
        assert agents and not any(map(warnings, agents))

        summary.write_bytes(demoted)
        assert warnings(probe(rig).chat) == []

        summary.write_bytes(original)
        ledger = workspace.data / "ledger.sqlite"
        sound = ledger.read_bytes()
        workspace.close()
        ledger.write_bytes(b"damaged" * 999)
        assert warnings(probe(rig).chat) == []  # and Codex still sends its request
        ledger.write_bytes(sound)

        fixes.apply(fixes.plan_guard(install=False))
    assert hooks.read_bytes() == users_hooks
    assert [hook["trustStatus"] for hook in rig.hooks()] == ["trusted"]


def do(rig, workspace, action, *entries, **more):
    workspace.reload()
    return workspace.fixes.apply(workspace.fixes.plan(Request(action, entries, codex=str(rig.binary), **more)))


def last_chat(rig):
    return "\n".join(next(each for each in reversed(rig.standin.requests) if each.kind == "chat").texts("developer"))


def sent_in(rig, folder):
    with AppServer(rig) as server:
        server.turn(server.start_thread(cwd=str(folder), ephemeral=True), "hello")
    return last_chat(rig)


@with_codex
def test_a_remembered_line_reaches_the_next_thread_and_the_consolidation(rig):
    seed(rig)
    with rig.workspace() as workspace:
        do(rig, workspace, Action.REMEMBER, wording=ASK)
        report = probe(rig)
        assert f"- {ASK}" in report.summary
        assert any(ASK in text for name, text in report.consolidations[0].files.items() if "/notes/" in name)
        workspace.fixes.apply(workspace.fixes.plan_undo())
        assert ASK not in sent_in(rig, rig.project)

        summary = rig.memory_root / "memory_summary.md"
        crates = "".join(f"- Crate {number} is weighed at the gate.\n" for number in range(400))
        summary.write_text(summary.read_text().replace("## User preferences\n", f"## User preferences\n{crates}"))
        do(rig, workspace, Action.REMEMBER, wording=ASK)
        sent = probe(rig).summary
        assert ASK in sent and "tokens truncated" in sent


@with_codex
def test_a_restricted_rule_reaches_its_project_and_no_other(rig):
    seed(rig)
    inner, worktree, other = rig.project / "src", rig.root / "elsewhere", rig.root / "orchard-two"
    inner.mkdir(exist_ok=True)
    other.mkdir()
    git = ["git", "-C", rig.project, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", worktree]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        fixes.apply(fixes.plan_guard(install=True))
        mongo = next(each for each in workspace.entries() if "MongoDB" in each.text)
        do(rig, workspace, Action.RESTRICT, mongo, project=str(rig.project))
        assert sent_in(rig, rig.project).count(mongo.text) == 1

        rig.trust_hooks()
        do(rig, workspace, Action.WITHHOLD)
        do(rig, workspace, Action.REMEMBER, wording=ASK, project=str(rig.project))
        for folder, copies in ((rig.project, 1), (inner, 1), (worktree, 1), (other, 0)):
            sent = sent_in(rig, folder)
            assert (sent.count(mongo.text), sent.count(ASK)) == (copies, copies)
        agents = [each for each in probe(rig).requests if each.kind == "consolidate"]
        assert agents and not any(ASK in text for each in agents for text in each.texts("developer"))

        with AppServer(rig) as server:
            server.turn(thread := server.start_thread(), "hello")
        for compacts in (False, True):
            with AppServer(rig) as server:
                server.request("thread/resume", {"threadId": thread})
                server.turn(thread, "go on")
                assert last_chat(rig).count(ASK) == 1
                if compacts:
                    server.run("thread/compact/start", {"threadId": thread})
                    server.turn(thread, "and on")
                    assert last_chat(rig).count(ASK) == 1
        do(rig, workspace, Action.REMEMBER, wording="Weigh in stones.", project=str(rig.project))
        with AppServer(rig) as server:
            server.request("thread/resume", {"threadId": thread})
            server.turn(thread, "once more")
        assert last_chat(rig).count("Weigh in stones.") == 1

        workspace.reload()
        fixes.apply(fixes.plan_guard(install=False))
        assert sent_in(rig, rig.project).count(f"Only in the project {rig.project}: {ASK}") == 1


@with_codex
def test_status_believes_codex(rig):
    rig.memory_root.mkdir(exist_ok=True)
    hooks, config = rig.codex_home / "hooks.json", rig.codex_home / "config.toml"
    with rig.workspace() as workspace:
        workspace.fixes.apply(workspace.fixes.plan_guard(install=True))
        rig.trust_hooks()
        for file, old, new, words in (
            (hooks, "", "", "and runs it"),
            (hooks, '"timeout": 5', '"timeout": 6', "changed since"),
            (hooks, "{", '{"mine": 1,', "does not load"),
            (config, "[features]", "[features]\ncodex_hooks = false", "does not load"),
        ):
            sound = file.read_text()
            file.write_text(sound.replace(old, new, 1))
            workspace.reload()
            status = workspace.fixes.guard(str(rig.binary))
            assert words in status.message and status.runs == status.trusted == (not old)
            file.write_text(sound)
