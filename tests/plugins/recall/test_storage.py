"""Passages are the user's; everything else can be rebuilt."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from inspector.model import InspectorError
from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.passages import new_passage
from inspector.plugins.recall.search.answer import Query

CAT = "The cat is called Miso."


@pytest.fixture
def data(home):
    with home.open() as workspace:
        return workspace.data


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer release"),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(b"x"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "damaged"),
    ],
)
def test_a_newer_or_damaged_store_is_refused_untouched(recall, data, spoil, cause):
    recall.add(CAT)
    spoil(store := data / "recall.sqlite")
    before = store.read_bytes()
    for command in (("add", "More."), ("query", "cat"), ("consolidate", "--yes")):
        assert cause in recall.refused(*command)
    assert store.read_bytes() == before


@pytest.mark.parametrize("damage", [None, b"", b"junk" * 9000], ids=["deleted", "emptied", "overwritten"])
def test_the_index_is_rebuilt(recall, data, damage):
    cat = recall.add(CAT)
    if damage is None:
        shutil.rmtree(data / "cache")
    else:
        next((data / "cache" / "recall").glob("index-*")).write_bytes(damage)
    assert recall.found("my pet's name") == [cat]


def test_an_open_reader_sees_new_passages_and_can_be_released(recall, home):
    recall.add("Staging is deployed on Fridays.")
    with home.open() as workspace, Recall(workspace) as memory:
        assert memory.ask(Query("Miso")).ids == []
        cat = recall.add(CAT)
        assert memory.ask(Query("Miso")).ids == [cat]
        memory.release()
        assert memory.ask(Query("Miso")).ids == [cat]


def test_of_two_writers_only_one_replaces_a_passage(recall, home):
    old = recall.add(CAT)

    def replace(name):
        with home.open() as workspace, Recall(workspace) as memory:
            try:
                return memory.add(new_passage(f"The cat is called {name}."), replaces=[old]).id
            except InspectorError:
                return None

    with ThreadPoolExecutor(3) as pool:
        winners = list(filter(None, pool.map(replace, ["Tofu", "Nori", "Yuzu"])))
    assert len(winners) == 1 and recall.found("the cat") == winners
