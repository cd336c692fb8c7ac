import os
import shutil
from pathlib import Path

import pytest

from tests.homes import HomeBuilder

os.environ["QT_QPA_PLATFORM"] = "offscreen"
SAMPLES = Path(__file__).parents[1] / "benchmarks" / "homes"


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
