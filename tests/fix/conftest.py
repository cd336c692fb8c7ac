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
