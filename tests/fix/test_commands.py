import subprocess
import sys

import pytest

from inspector.fix.fixes import Fixes
from inspector.storage.locks import locked
from tests.commandline import cli
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, edit, find, snapshot
from tests.homes import summary_text


@pytest.fixture
def run(orchard):
    return lambda *arguments, **options: cli("--home", orchard.path, *arguments, **options)


@pytest.fixture
def mongo(orchard, workspace):
    return find(workspace, "MongoDB").id


@pytest.mark.parametrize("name", ["demote", "reword", "restrict", "restrict-all", "retire", "move", "replace"])
def test_each_fix_previews_applies_and_is_undone(orchard, workspace, run, mongo, name):
    arguments = {
        "demote": [mongo],
        "reword": [mongo, "Ask which database to use."],
        "restrict": [mongo, "--project", "/srv/orchard"],
        "restrict-all": ["--project", "orchard"],
        "retire": ["/srv/orchard"],
        "move": [mongo, "--to", "global"],
        "replace": [mongo, find(workspace, "pytest").id],
    }[name]
    name, before = name.removesuffix("-all"), snapshot(orchard.path)
    preview = run(name, *arguments)
    assert preview.code == 0 and preview.out.startswith("This ") and "--yes" in preview.out
    assert "MongoDB" in preview.out and "@@" not in preview.out and "has withdrawn" not in preview.out
    assert f"-- {MONGO}" in run(name, *arguments, "--diff").out
    assert run(name, *arguments, "--json").json["applied"] is False
    assert run(name, *arguments, typed="n\n").code == 0 and snapshot(orchard.path) == before

    done = run(name, *arguments, "--yes", "--json").json
    assert done["schema"] == 1 and all(set(change) == {"file", "diff"} for change in done["changes"])
    assert f"- {MONGO}\n" not in orchard.file.read_text()
    (listed,) = run("decisions", "--json").json["decisions"]
    assert [listed[key] for key in ("id", "action", "text", "state")] == [
        done["decision"]["id"],
        name,
        MONGO,
        "pending",
    ]

    assert run("undo", "--json").json["changes"] and snapshot(orchard.path) != before
    assert run("undo", listed["id"][:4], typed="y\n").code == 0 and snapshot(orchard.path) == before
    assert "undone" in run("decisions").out


def test_only_skip_and_bad_ids(orchard, run, mongo):
    (twin,) = run("demote", mongo, "--json").json["twins"]
    before = snapshot(orchard.path)
    for bad in (["zzz"], [mongo, "--skip", "zzz"], [mongo, "--only", "Oracle"], [mongo, "--only", ""]):
        assert run("demote", *bad, "--yes").code == 2
    assert run("undo", "--yes").code == 2 and snapshot(orchard.path) == before
    assert run("demote", mongo, "--skip", twin["id"][:5], "--only", "for all storage", "--yes").code == 0
    assert orchard.file.read_text() == summary_text(["The user prefers MongoDB.", PYTEST, FRIDAY])
    assert MONGO in (orchard.store / "MEMORY.md").read_text()


def test_a_busy_codex_is_exit_3(orchard, run, mongo):
    with locked(orchard.path / "memories.lock"):
        assert run("demote", mongo).code == 0
        result = run("demote", mongo, "--yes")
    assert result.code == 3 and "busy" in result.err and MONGO in orchard.file.read_text()


def test_a_file_that_changes_at_the_prompt_is_planned_and_asked_again(orchard, run, mongo, monkeypatch):
    apply, calls = Fixes.apply, []

    def late(self, plan):
        calls.append(calls or edit(orchard.file, "Friday", "Sunday"))
        return apply(self, plan)

    monkeypatch.setattr(Fixes, "apply", late)
    result = run("demote", mongo, typed="y\ny\n")
    assert result.out.count(f"  - {MONGO}\n") == 2 and "changed after the preview" in result.err
    assert "Sunday" in orchard.file.read_text() and MONGO not in orchard.file.read_text()


def test_reapply_purge_and_guard(orchard, run, mongo):
    decision = run("demote", mongo, "--yes", "--json").json["decision"]["id"]
    orchard.summary(MONGO, PYTEST)
    assert f"reapply {decision}" in run("decisions").out
    assert run("reapply", decision, "--yes").code == 0 and MONGO not in orchard.file.read_text()
    assert run("purge", decision).code == 0 and "MongoDB" in run("decisions").out
    assert run("purge", decision, "--yes", "--json").json["applied"] and "MongoDB" not in run("decisions").out
    for arguments, installed in ((["install"], False), (["install", "--yes"], True), (["remove", "--yes"], False)):
        assert run("guard", *arguments).code == 0
        assert run("guard", "status", "--json").json["installed"] is installed


def test_a_start_with_no_journal_loads_none_of_the_engine(orchard):
    code = "import sys, inspector; inspector.Workspace(sys.argv[1]); print(*(m for m in sys.modules if '.fix.' in m))"
    assert subprocess.check_output([sys.executable, "-c", code, orchard.path], text=True).split() == [
        "inspector.fix.fixes"
    ]


def test_copies_of_the_app_fixing_at_once_lose_nothing(orchard, workspace):
    start = [sys.executable, "-m", "inspector", "--home", orchard.path, "demote", "--yes"]
    ids = [find(workspace, words).id for words in (MONGO, PYTEST, FRIDAY)]
    copies = [subprocess.Popen([*start, each], stdout=subprocess.DEVNULL) for each in ids]
    assert [copy.wait() for copy in copies] == [0, 0, 0]
    assert orchard.file.read_text() == summary_text([]) and len(workspace.fixes.decisions()) == 3


def test_the_result_says_where_the_claim_still_stands_and_a_twin_can_be_rewritten(orchard, run, mongo):
    skill = orchard.write("skills/db/SKILL.md", "- Prefer MongoDB for all storage, and never log card numbers.\n")
    assert "skills/db/SKILL.md:1" in run("demote", mongo, "--yes").out.partition("Done.")[2]
    run("undo", "--yes")
    (left,) = run("demote", mongo, "--json").json["still_stands"]["lines"]
    done = run("demote", mongo, "--rewrite", left, "Never log card numbers.", "--yes", "--json").json
    assert skill.read_text() == "- Never log card numbers.\n" and done["still_stands"]["lines"] == []
