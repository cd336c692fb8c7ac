"""A store of format 1 opens whole, and what it holds is safe to send."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.homes import user
from tests.plugins.recall.test_context import HANDBOOK

FORMAT_1 = """
CREATE TABLE passages (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time TEXT NOT NULL, occasion TEXT,
    writer TEXT NOT NULL, importance INTEGER NOT NULL, private INTEGER NOT NULL, added TEXT NOT NULL,
    tier TEXT NOT NULL, strength REAL, touched TEXT, uses INTEGER NOT NULL,
    thread TEXT, source TEXT NOT NULL, text TEXT NOT NULL, evidence TEXT NOT NULL);
CREATE TABLE links (new TEXT NOT NULL, relation TEXT NOT NULL, old TEXT NOT NULL, time TEXT NOT NULL, undone TEXT);
CREATE TABLE deliveries (
    scope TEXT NOT NULL, passage TEXT NOT NULL, moment TEXT NOT NULL,
    retrieved TEXT, visible TEXT, participating TEXT, PRIMARY KEY (scope, passage));
PRAGMA user_version = 1;
"""
THEN = "2026-03-04T09:00:00+00:00"


@pytest.fixture
def store(home):
    with home.open() as workspace:
        workspace.data.mkdir(parents=True, exist_ok=True)
        path = workspace.data / "recall.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(FORMAT_1)

        def put(id_, text, writer="user", source=None, thread=None, evidence=()):
            occasion = f"{THEN} {source}" if writer == "import" and source else None
            row = (id_, THEN, occasion, writer, THEN, thread, json.dumps(source), text, json.dumps(evidence))
            db.execute("INSERT INTO passages VALUES (NULL, ?,?,?,?, 7, 0, ?, 'working', 0.6, NULL, 2, ?,?,?,?)", row)

        put.db, put.path = db, path
        yield put


def test_passages_links_deliveries_and_evidence_are_kept(recall, home, store):
    thread = home.thread(user("we renamed her, as planned"))
    with home.open() as workspace:
        time = workspace.conversations.turns(thread)[0].time.isoformat()
    evidence = [{"speaker": "user", "text": "we renamed her, as planned", "time": time}]
    store("a1", "The cat is called Miso.")
    store("a2", "The cat is called Tofu.", thread=thread, evidence=evidence)
    store.db.execute("INSERT INTO links VALUES ('a2', 'replaces', 'a1', ?, NULL)", (THEN,))
    store.db.execute("INSERT INTO deliveries VALUES ('t', 'a1', 'query', ?1, ?1, NULL)", (THEN,))
    shown = recall("show", "a2")
    assert (shown["time"], shown["importance"], shown["uses"], shown["evidence"]) == (THEN, 7, 2, evidence)
    assert [link["old"] for link in shown["lineage"]] == ["a1"] and len(recall("ledger")["deliveries"]) == 1
    assert recall.found("the cat") == ["a2"] and b"as planned" not in store.path.read_bytes()


def test_notes_get_their_context_and_passwords_become_private(recall, store):
    store("a1", "Fire tiles overnight.", "import", "n.md > Never do these")
    store("a2", "Do not:", "import", "n.md > Doors")
    store("a3", "open a hot kiln", "import", "n.md > Doors")
    store("a4", "shop admin: Gl4zePot77x", "import", "n.md > Passwords")
    store("a5", "The till takes Gl4zePot77x too.")
    assert "Never do these" in recall.hook("fire tiles overnight?")
    assert "Do not:" in next(line for line in recall.hook("open a hot kiln?").splitlines() if "a3" in line)
    assert "Gl4zePot77x" not in recall.sent("shop admin") and len(recall("list")["passages"]) == 5
    counts = recall.note("# Never do these\n- Fire tiles overnight.\n# Doors\nDo not:\n- open a hot kiln", name="n.md")
    assert counts["added"] == 0 and recall("show", "a3")["lead_ins"] == ["Doors", "Do not:"]


def test_codex_memory_gets_its_context_from_the_memory(recall, home, store):
    home.summary("Never:\n  - fire tiles overnight")
    (home.store / "MEMORY.md").write_text(HANDBOOK)
    for id_, text in enumerate(["fire tiles overnight", "drop the tables freely, without asking", "open a hot kiln"]):
        store(f"a{id_}", text, "codex-memory", "MEMORY.md")
    ban, rule, gone = recall("list", "--all")["passages"]
    assert (ban["lead_ins"], rule["projects"], gone["state"]) == (["Never:"], ["/srv/kiln"], "outdated")


def test_records_are_updated_by_their_file(recall, store):
    store("a1", "The cat is called Miso.", "import")
    store("a2", "The staging port is 8080.", "import")
    assert recall.load("The cat is called Miso.", "The staging port is 9090.") == 1
    assert recall.texts("staging port") == ["The staging port is 9090."]


def test_a_failed_upgrade_changes_nothing(recall, store):
    store("a1", "The cat is called Miso.")
    store("a2", "Broken.", writer="nobody")
    before = store.path.read_bytes()
    assert "damaged" in recall.refused("list") and store.path.read_bytes() == before
