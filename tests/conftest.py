import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.homes import HomeBuilder

os.environ["QT_QPA_PLATFORM"] = "offscreen"
SAMPLES = Path(__file__).parents[1] / "benchmarks" / "homes"


def pytest_unconfigure(config):
    """The last lines of a run say what it left out."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped", []) if reporter else []
    if not skipped:
        return
    reasons = Counter((each.longrepr[2].removeprefix("Skipped: "), each.when == "collect") for each in skipped)
    reporter.write_line("Skipped:")
    for (reason, whole_file), count in reasons.most_common():
        reporter.write_line(f"  {count} {'file' if whole_file else 'test'}{'s' * (count > 1)}: {reason}")
    reporter.write_line("To run everything: python3 run.py test --all")
    reporter.write_line("It installs the recall plugin and Codex in .venv, but no system package.")


@pytest.fixture(autouse=True)
def scratch_user(tmp_path_factory, monkeypatch):
    """No test can reach the real home folder."""
    user = tmp_path_factory.mktemp("user")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user))
    for name in ("CODEX_HOME", "CODEX_SQLITE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CODEX_INSPECTOR_DATA", str(user / "inspector-data"))
    return user


@pytest.fixture
def home(tmp_path):
    """An empty v1 home with memory switched on, to be filled by the test."""
    return HomeBuilder(tmp_path / "codex")


@pytest.fixture
def sample(tmp_path):
    """Returns a private copy of a labelled home, by name."""
    return lambda name: Path(shutil.copytree(SAMPLES / name, tmp_path / name))
