"""`forget` where things go wrong, with a small program in Codex's place. tests/rig has the real one."""

import sqlite3
import sys
from contextlib import closing

import pytest

from inspector import Workspace
from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from tests.fix.helpers import MONGO, snapshot, standing, undo
from tests.fix.test_faults import applying, at_swap_of, in_a_child
from tests.homes import HomeBuilder, user

PROGRAM = """#!{python}
import json, os, sqlite3, sys
if "--version" in sys.argv:
    sys.exit(print("codex-cli {version}"))
os.makedirs(os.environ["CODEX_HOME"] + "/memories", exist_ok=True)
for line in sys.stdin:
    request, reply = json.loads(line), {{"result": {{}}}}
    params = request.get("params", {{}})
    if params.get("threadId") == "{refused}":
        reply = {{"error": {{"message": "no such thread"}}}}
    elif "mode" in params:
        with sqlite3.connect(os.environ["CODEX_HOME"] + "/state_5.sqlite") as db:
            db.execute("UPDATE threads SET memory_mode = :mode WHERE id = :threadId", params)
    print("noise", json.dumps({{"id": request.get("id"), **reply}}), sep="\\n", flush=True)
"""


class Forked(HomeBuilder):
    def __init__(self, path):
        super().__init__(path, "memories_v2")
        self.sql("CREATE TABLE threads (id, rollout_path, memory_mode, archived)")
        self.parent = self.listed(signals=[MONGO])
        self.fork = self.listed(forked_from_id=self.parent)
        self.file = self.summary(MONGO)

    def listed(self, **facts):
        thread = self.thread(user("Use MongoDB for all storage."), **facts)
        self.sql("INSERT INTO threads VALUES (?, ?, 'enabled', 0)", thread, str(self.rollouts[thread]))
        return thread

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.path / "state_5.sqlite")) as db, db:
            return db.execute(statement, values).fetchall()

    def modes(self):
        return [mode for (mode,) in self.sql("SELECT memory_mode FROM threads")]

    def codex(self, version="0.169.0", refused=""):
        program = self.path.parent / "codex-program"
        program.write_text(PROGRAM.format(python=sys.executable, version=version, refused=refused))
        program.chmod(0o755)
        return str(program)


@pytest.fixture
def home(tmp_path):
    return Forked(tmp_path / "codex")


def test_a_resting_entry_goes_only_if_ticked_and_a_fork_can_be_spared(home, workspace):
    fixes = workspace.fixes
    plan = fixes.plan(Request(Action.FORGET, thread=home.parent, codex=home.codex()))
    fork, entry = plan.twins
    assert (fork.id, fork.ticked, entry.text, entry.ticked) == (home.fork, True, MONGO, False)
    decision = fixes.apply(fixes.replan(plan, skip=[fork.id], also=[entry.id]))
    assert home.modes() == ["disabled", "enabled"] and MONGO not in home.file.read_text()
    assert not (home.path / "memories").exists()
    assert standing(workspace, decision).state == "pending"
    undo(workspace)
    assert home.modes() == ["enabled", "enabled"] and MONGO in home.file.read_text()


def test_a_fork_made_later_is_noticed_and_forgotten_too(home, workspace):
    decision = workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.FORGET, thread=home.parent, codex=home.codex()))
    )
    later = home.listed(forked_from_id=home.fork)
    assert later in standing(workspace, decision).reason
    workspace.fixes.apply(workspace.fixes.plan_again(decision.id))
    assert home.modes() == ["disabled"] * 3 and standing(workspace, decision).state == "pending"


def test_a_refusal_halfway_switches_the_first_thread_back(home, workspace):
    before = snapshot(home.store)
    with pytest.raises(InspectorError, match=r"no such thread.*Nothing was changed"):
        workspace.fixes.apply(
            workspace.fixes.plan(Request(Action.FORGET, thread=home.parent, codex=home.codex(refused=home.fork)))
        )
    assert home.modes() == ["enabled", "enabled"] and snapshot(home.store) == before
    assert workspace.fixes.decisions() == []


def test_a_kill_after_the_threads_were_switched_is_rolled_back_at_the_next_start(home, workspace):
    before, plan = (
        snapshot(home.store),
        workspace.fixes.plan(Request(Action.FORGET, thread=home.parent, codex=home.codex())),
    )
    workspace.close()
    in_a_child(applying(home, plan), "kill", at_swap_of(".md"))
    assert home.modes() == ["disabled", "disabled"]
    with Workspace(home.path) as fresh:
        assert "rolled back" in fresh.recovered[0]
    assert home.modes() == ["enabled", "enabled"] and snapshot(home.store) == before


def test_a_program_that_is_not_codex_changes_nothing(home, workspace):
    with pytest.raises(InspectorError, match="stopped before it answered"):
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.FORGET, thread=home.parent, codex="true")))
    with Workspace(home.path) as fresh:
        assert fresh.recovered == [] and fresh.fixes.decisions() == []


def test_a_codex_that_would_hide_the_v2_store_or_is_missing_and_an_unknown_thread_are_refused(home, workspace):
    for thread, codex, cause in (
        (home.parent, home.codex("0.125.0"), "hide all"),
        (home.parent, "/nowhere/codex", "not found"),
        ("feed", "true", "no thread"),
        (home.parent[:8], "true", "fits 2"),
    ):
        with pytest.raises(InspectorError, match=cause):
            workspace.fixes.plan(Request(Action.FORGET, thread=thread, codex=codex))
