"""An error, and a real kill, at each step that writes."""

import errno
import itertools
import os
import shutil
import signal

import pytest

from inspector import Workspace
from inspector.ledger.ledger import Ledger
from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from inspector.storage.folders import JOURNAL_FILE
from inspector.storage.locks import locked
from tests.commandline import cli
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, snapshot
from tests.homes import summary_text

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the faults are injected into a forked process")
WRITES = ("replace", "link", "fsync", "mkdir", "unlink", "rmdir", "chmod", "utime")
NEED_ROOM = ("link", "fsync", "mkdir", "save")
FINISHED, REFUSED, NO_SUCH_STEP = 0, 1, 2


def in_a_child(work, fault, is_due):
    """Run `work` in a process where the first write that `is_due` fails. Returns an exit code or -SIGKILL."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    count, struck = itertools.count(), []

    def faulty(name, real):
        def call(*args, **kwargs):
            if name == "rmdir" and fault in ("error", "full"):
                return real(*args, **kwargs)  # an empty folder that will not go is left, and harms nothing
            is_first = not struck and is_due(next(count), name, args)
            struck.extend([name] * is_first)
            if is_first and fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if is_first and fault == "interrupt":
                raise KeyboardInterrupt
            if is_first or (struck and (fault == "read-only" or (fault == "full" and name in NEED_ROOM))):
                number = errno.EROFS if fault == "read-only" else errno.ENOSPC
                raise OSError(number, os.strerror(number))
            return real(*args, **kwargs)

        return call

    def arm():
        for owner, name in [(Ledger, "save"), *((os, name) for name in WRITES)]:
            setattr(owner, name, faulty(name, getattr(owner, name)))

    code = 99
    try:
        work(arm)
        code = FINISHED if struck else NO_SUCH_STEP
    except (InspectorError, KeyboardInterrupt):
        code = REFUSED
    finally:
        os._exit(code)


def applying(home, plan):
    def work(arm):
        fixes = Workspace(home.path).fixes
        arm()
        fixes.apply(plan)

    return work


def starting(home):
    return lambda arm: (arm(), Workspace(home.path))


def at_step(step):
    return lambda number, *_: number == step


def at_swap_of(file):
    return lambda _, name, args: name == "replace" and str(args[1]).endswith(file)


class Trial:
    """A plan over several files, and the states before and after it, to be restored for each fault."""

    def __init__(self, home, tmp_path, undoing):
        self.home = home
        (home.path / "AGENTS.md").write_text("- Be kind.\n")
        with Workspace(home.path) as workspace:
            workspace.flag(find(workspace, "pytest").id)
            self.plan = workspace.fixes.plan(Request(Action.MOVE, [find(workspace, "MongoDB")]))
            if undoing:
                workspace.fixes.apply(self.plan)
                self.plan = workspace.fixes.plan_undo()
            self.data = workspace.data
        self.saved = {
            folder: shutil.copytree(folder, tmp_path / "saved" / folder.name) for folder in (home.path, self.data)
        }
        self.before = self.state()
        with Workspace(home.path) as workspace:
            workspace.fixes.apply(self.plan)
        self.after = self.state()
        assert len(self.plan.changes) == 4 and self.before != self.after

    def state(self):
        """After a fresh start."""
        with Workspace(self.home.path) as workspace:
            self.said = workspace.recovered
            return snapshot(self.home.path), [(each.id, bool(each.undone)) for each in workspace.fixes.recorded()]

    def reset(self):
        for folder, copy in self.saved.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)

    def assert_nothing_is_torn_or_stray(self):
        for name, value in snapshot(self.home.path).items():
            if name.startswith("memories/") or name == "AGENTS.md":
                assert value in (self.before[0].get(name), self.after[0].get(name))
        assert self.home.file.exists() and (self.home.store / "MEMORY.md").exists()


@pytest.mark.parametrize("undoing", [False, True], ids=["fix", "undo"])
@pytest.mark.parametrize("fault", ["kill", "error", "full", "read-only", "interrupt"])
def test_a_fault_at_any_step_leaves_all_or_nothing(orchard, tmp_path, fault, undoing):
    trial, outcomes = Trial(orchard, tmp_path, undoing), set()
    for step in itertools.count():
        trial.reset()
        code = in_a_child(applying(orchard, trial.plan), fault, at_step(step))
        if code == NO_SUCH_STEP:
            break
        assert code in ((-signal.SIGKILL,) if fault == "kill" else (FINISHED, REFUSED)), step
        trial.assert_nothing_is_torn_or_stray()
        if code == REFUSED and fault in ("error", "full"):
            assert snapshot(orchard.path) == trial.before[0], step  # at once, not at the next start
        was_pending = (trial.data / JOURNAL_FILE).exists()
        state = trial.state()
        assert state in (trial.before, trial.after), step
        assert state == {FINISHED: trial.after, REFUSED: trial.before}.get(code, state) or fault == "interrupt", step
        assert bool(trial.said) == was_pending and not list(trial.data.glob(f"{JOURNAL_FILE}*"))
        outcomes.add(state == trial.after)
    assert step > 25 and outcomes == {False, True}


def test_a_kill_during_recovery_is_recovered_too(orchard, tmp_path):
    trial = Trial(orchard, tmp_path, undoing=False)
    for step in itertools.count():
        trial.reset()
        in_a_child(applying(orchard, trial.plan), "kill", lambda _, name, args: name == "save")
        code = in_a_child(starting(orchard), "kill", at_step(step))
        trial.assert_nothing_is_torn_or_stray()
        assert trial.state() == trial.before
        if code == NO_SUCH_STEP:
            break
    assert step > 8


@pytest.fixture
def killed(orchard):
    """A demotion that was killed after it had replaced the summary, and before MEMORY.md."""
    with Workspace(orchard.path) as workspace:
        plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")]))
        orchard.data = workspace.data
    orchard.before = snapshot(orchard.path)
    in_a_child(applying(orchard, plan), "kill", at_swap_of("MEMORY.md"))
    assert "MongoDB" not in orchard.file.read_text()
    return orchard


def test_any_command_rolls_back_and_says_so(killed):
    result = cli("--home", killed.path, "list", "--json")
    assert "rolled back" in result.err and any(entry["text"] == MONGO for entry in result.json["entries"])
    assert snapshot(killed.path) == killed.before


def test_what_codex_wrote_after_the_kill_is_kept(killed):
    edit(killed.file, "Friday", "Sunday")
    edit(killed.store / "MEMORY.md", "gate", "barn")
    Workspace(killed.path).close()
    assert killed.file.read_text() == summary_text([MONGO, PYTEST, FRIDAY.replace("Friday", "Sunday")])
    edit(killed.file, "Sunday", "Friday")
    edit(killed.store / "MEMORY.md", "barn", "gate")
    assert snapshot(killed.path) == killed.before


def test_a_fix_that_another_copy_is_in_the_middle_of_is_left_alone(killed):
    midway = snapshot(killed.path)
    with locked(killed.data / "fix.lock"), Workspace(killed.path) as workspace:
        assert workspace.recovered == [] and snapshot(killed.path) == midway


def test_recovery_waits_for_codex_and_then_precedes_the_next_fix(killed):
    midway = snapshot(killed.path)
    with locked(killed.path / "memories.lock"):
        workspace = Workspace(killed.path)
    with workspace:
        assert "cannot be rolled back yet" in workspace.recovered[0] and snapshot(killed.path) == midway
        with pytest.raises(InspectorError, match="changed after the preview"):
            demote(workspace, "pytest")
        assert snapshot(killed.path) == killed.before


def test_a_damaged_journal_is_reported_and_stops_fixes_but_not_reading(killed):
    (killed.data / JOURNAL_FILE).write_text("{")
    with Workspace(killed.path) as workspace:
        assert "damaged" in workspace.recovered[0] and workspace.entries()
        with pytest.raises(InspectorError, match="damaged"):
            demote(workspace, "pytest")
