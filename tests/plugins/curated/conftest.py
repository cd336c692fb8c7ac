import pytest

from tests.plugins.curated.projects import Project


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
