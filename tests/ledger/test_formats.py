"""`format-1.sqlite` was written by the first release: an audit, a flag, a note and a demotion."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from inspector.ledger.ledger import Ledger
from inspector.ledger.migrations import MIGRATIONS
from inspector.ledger.verdicts import Row, VerdictTable

RELEASED = Path(__file__).with_name("format-1.sqlite")


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        tables = [
            name
            for (name,) in db.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'"
            )
        ]
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


def test_a_ledger_of_the_first_release_opens_whole_and_takes_verdicts(tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path / "ledger.sqlite"))
    before = contents(path)
    with closing(Ledger(path)) as ledger:
        assert [decision.action for decision in ledger.decisions()] == ["flag", "note", "demote"]
        assert ledger.rows("PRAGMA user_version") == [(len(MIGRATIONS),)]
        VerdictTable(ledger).save([Row("v1", "review", "abc", "summary", "Use tabs.", {}, [], {})])
        assert [row.text for row in VerdictTable(ledger).rows("v1", "review")] == ["Use tabs."]
        (backup,) = ledger.backups()
    after = contents(path)
    assert {table: after[table] for table in before} == before == contents(backup)
