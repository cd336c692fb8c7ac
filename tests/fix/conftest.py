import json
import subprocess

import pytest

from inspector import Workspace
from tests.fix.helpers import FRIDAY, MONGO, PYTEST
from tests.homes import assistant, user


@pytest.fixture
def orchard(home):
    """A home with three preferences, one of which has a twin in MEMORY.md."""
    home.source = home.thread(user("Sketch the harvest table."), assistant("I would use MongoDB."), signals=[MONGO])
    home.group("harvest", home.source, MONGO, knowledge=["Crates are weighed at the gate."])
    home.file = home.summary(MONGO, PYTEST, FRIDAY)
    return home


@pytest.fixture
def workspace(home):
    with Workspace(home.path) as opened:
        yield opened


@pytest.fixture
def hook(orchard, workspace, tmp_path):
    """Runs the installed command as Codex would, from a project that has its own `inspector` package."""
    workspace.fixes.apply(workspace.fixes.plan_guard(install=True))
    command = json.loads((orchard.path / "hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    (tmp_path / "inspector").mkdir()
    (tmp_path / "inspector" / "__init__.py").write_text("print('hijacked')")

    def run(cwd="/srv/pears", stdin=None):
        event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(cwd)}) if stdin is None else stdin
        done = subprocess.run(command, shell=True, cwd=tmp_path, input=event, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    return run
