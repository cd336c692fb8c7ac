import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from inspector.ledger import ledger as ledger_module
from inspector.ledger.ledger import Ledger
from inspector.ledger.migrations import MIGRATIONS
from inspector.model import Action, Entry, InspectorError, Kind, Layer

FORMAT = len(MIGRATIONS)
ENTRY = Entry("abc", Layer.INDEX, Kind.PREFERENCE, "memory_summary.md", 3, "Use tabs.")


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as opened:
        yield opened


def test_reading_creates_nothing(ledger, tmp_path):
    assert ledger.decisions() == []
    assert list(tmp_path.iterdir()) == []


def test_a_decision_survives_a_restart_in_a_private_file(ledger):
    made = ledger.record(Action.NOTE, ENTRY, "v1", {"note": "bad \udc80 byte"})
    ledger.close()
    assert ledger.decisions() == [made]
    assert ledger.path.stat().st_mode & 0o777 == 0o600
    assert ledger.rows("PRAGMA user_version") == [(FORMAT,)]


def test_a_changed_decision_keeps_its_place(ledger):
    first = ledger.record(Action.FLAG, ENTRY, "v1")
    second = ledger.record(Action.KEEP, ENTRY, "v1")
    ledger.save(replace(first, undone=second.time))
    assert ledger.decisions()[0].undone == second.time
    assert [decision.id for decision in ledger.decisions()] == [first.id, second.id]


def test_a_failed_transaction_keeps_nothing(ledger):
    with pytest.raises(KeyError), ledger.transaction():
        ledger.record(Action.FLAG, ENTRY, "v1")
        raise KeyError
    assert ledger.decisions() == []


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE recipes (name)")


def torn(path):
    data = path.read_bytes()
    path.write_bytes(data[:-4096] + b"\xff" * 4096)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer release"),
        (foreign, "damaged"),
        (torn, "damaged"),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_a_newer_or_damaged_ledger_is_refused_untouched(ledger, spoil, cause):
    ledger.record(Action.FLAG, ENTRY, "v1")
    ledger.close()
    spoil(ledger.path)
    before = ledger.path.read_bytes()
    with pytest.raises(InspectorError, match=cause):
        ledger.record(Action.KEEP, ENTRY, "v1")
    assert ledger.path.read_bytes() == before


@pytest.mark.parametrize("statement", ["CREATE TABLE later (x)", "this is no SQL"])
def test_an_upgrade_backs_up_first_and_is_whole_or_absent(ledger, monkeypatch, statement):
    made = ledger.record(Action.FLAG, ENTRY, "v1")
    ledger.close()

    def later(db):
        db.table("decisions").delete_where()
        db.execute(statement)

    with monkeypatch.context() as patch:
        patch.setattr(ledger_module, "MIGRATIONS", [*MIGRATIONS, later])
        upgraded = Ledger(ledger.path)
    with closing(upgraded):
        if statement.startswith("CREATE"):
            assert (upgraded.decisions(), upgraded.rows("SELECT * FROM later")) == ([], [])
        else:
            with pytest.raises(InspectorError):
                upgraded.decisions()
            assert ledger.decisions() == [made]
    (backup,) = ledger.backups()
    assert backup.stat().st_mode & 0o777 == 0o600
    with closing(Ledger(backup)) as old:
        assert old.decisions() == [made]


def test_deleted_text_leaves_the_file(ledger):
    made = ledger.record(Action.FLAG, replace(ENTRY, text="the passphrase is quince " * 900), "v1")
    ledger.save(replace(made, text=""))
    assert not any(b"quince" in path.read_bytes() for path in ledger.path.parent.iterdir())


WRITER = """
import sys
from pathlib import Path
from inspector.ledger.ledger import Ledger
from inspector.model import *
ledger = Ledger(Path(sys.argv[1]))
for _ in range(10):
    ledger.record(Action.FLAG, Entry("a", Layer.INDEX, Kind.TIP, "f", 1, "t"), "v1")
"""


def test_copies_of_the_app_share_a_new_ledger(ledger):
    copies = [subprocess.Popen([sys.executable, "-c", WRITER, ledger.path]) for _ in range(4)]
    assert [copy.wait() for copy in copies] == [0] * 4
    assert len(ledger.decisions()) == 40
