import pytest

from tests.homes import tool, user
from tests.plugins.curated.projects import EVIDENCE, Project


@pytest.fixture
def bare(tmp_path):
    """A project that has not been set up, with an empty folder for a Codex home."""
    (tmp_path / "empty").mkdir()
    return Project(tmp_path / "orchard", tmp_path / "empty")


@pytest.fixture
def project(bare):
    return bare.init()


@pytest.fixture
def neighbour(project):
    return Project(project.folder.with_name("billing"), project.home).init()


@pytest.fixture
def witnessed(home, tmp_path):
    """A project with an active curator. Its `source` names a thread that bears out the usual evidence."""
    project = Project(tmp_path / "orchard", home.path)
    project.source = f"thread {home.thread(user('Please file the ticket.'), tool('make ticket', EVIDENCE))}"
    project.init().do("resume")
    return project
