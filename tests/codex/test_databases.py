import sqlite3

import pytest

from inspector.codex import databases, snapshots
from inspector.codex.databases import read_memory_database
from inspector.codex.home import open_home
from inspector.codex.snapshots import read_snapshot
from inspector.codex.store import read_store
from inspector.model import Kind, Layer, Layout
from tests.homes import user
from tests.rollouts import A, conversations, database, snapshot, spoken

ROW = {"thread_id": A, "rollout_summary": "# Harvest\n\nPreference signals:\n- The user wants kilograms.\n"}
JOB = {"kind": "memory_consolidate_global", "job_key": "global", "status": "running", "lease_until": 1_800_000_000}


def read(home, **how):
    return read_memory_database(open_home(home.path), **how)


@pytest.mark.parametrize("only_in_log", [False, True])
def test_a_database_in_a_read_only_folder_is_read_whole_without_a_trace(home, only_in_log):
    with database(home.path / "memories_1.sqlite", only_in_log, stage1_outputs=[ROW], jobs=[JOB]):
        before = snapshot(home.path)
        home.path.chmod(0o555)
        found = read(home)
        home.path.chmod(0o755)
        assert snapshot(home.path) == before
    assert [row.thread_id for row in found.extractions] == [A]
    assert found.consolidation.lease_until.timestamp() == 1_800_000_000


def test_a_locked_database_shows_what_was_committed(home):
    with database(home.path / "memories_1.sqlite", True, stage1_outputs=[ROW]) as codex:
        codex.execute("BEGIN EXCLUSIVE")
        codex.execute("DELETE FROM stage1_outputs")
        assert len(read(home).extractions) == 1


def test_a_read_that_codex_wrote_into_is_repeated(home):
    path = home.path / "memories_1.sqlite"
    database(path, stage1_outputs=[ROW])
    counts = []

    def count(connection):
        counts.append(connection.execute("SELECT count(*) FROM stage1_outputs").fetchone()[0])
        if len(counts) == 1:
            database(path, stage1_outputs=[ROW] * 100)
        return counts[-1]

    assert read_snapshot(path, count) == 101


def test_the_newest_generation_and_the_right_layout_are_chosen(home):
    for name in ("memories_2", "memories_10", "memories_v2_11"):
        database(home.path / f"{name}.sqlite", stage1_outputs=[{**ROW, "rollout_slug": name, "future": 1}])
    assert read(home).extractions[0].slug == "memories_10"
    assert read(home, layout=Layout.V2).extractions[0].slug == "memories_v2_11"


def test_old_versions_keep_memory_in_the_state_database_which_may_be_elsewhere(home, tmp_path):
    folder = tmp_path / "data #1 %20?" if databases.os.name != "nt" else tmp_path / "data #1 %20"
    folder.mkdir()
    (home.path / "config.toml").write_text(f"sqlite_home = '{folder}'\n")
    database(folder / "state_5.sqlite", stage1_outputs=[ROW])
    assert len(read(home).extractions) == 1


def test_values_of_the_wrong_type_do_no_harm(home):
    row = {"thread_id": 7, "rollout_summary": b"caf\xe9", "generated_at": 1e300, "usage_count": "x"}
    database(home.path / "memories_1.sqlite", stage1_outputs=[row])
    (found,) = read(home).extractions
    assert (found.thread_id, found.rollout_summary, found.generated) == ("7", "caf\ufffd", None)


@pytest.mark.parametrize("damage", ["junk", "cut", "newer"])
def test_an_unreadable_database_is_a_problem_and_the_rest_is_read(home, damage):
    home.summary("Use tabs.")
    thread = home.thread(user("Use tabs."))
    for name in ("memories_1.sqlite", "state_5.sqlite"):
        path = home.path / name
        tables = {"renamed": [ROW]} if damage == "newer" else {"stage1_outputs": [ROW] * 500, "threads": [{"id": A}]}
        database(path, **tables)
        if damage != "newer":
            path.write_bytes(b"junk" * 2000 if damage == "junk" else path.read_bytes()[:9000])
    store, cache = read_store(open_home(home.path)), conversations(home)
    assert [problem.file for problem in (*store.problems, *cache.problems)] == ["memories_1.sqlite", "state_5.sqlite"]
    assert any(entry.text == "Use tabs." for entry in store.entries)
    assert spoken(cache, thread) == ["Use tabs."]


def test_each_row_is_a_record_and_stands_in_where_no_file_tells_of_its_thread(home):
    on_disk = home.thread(signals=["The user wants tabs."])
    database(home.path / "memories_1.sqlite", stage1_outputs=[ROW, {**ROW, "thread_id": on_disk}])
    database(home.path / "state_5.sqlite", threads=[{"id": A, "cwd": "/srv/kiln"}])
    store = read_store(open_home(home.path))
    records = [entry for entry in store.entries if entry.kind is Kind.RECORD]
    assert [(entry.layer, entry.thread_id) for entry in records] == [(Layer.RAW, A), (Layer.RAW, on_disk)]
    assert [(each.thread_id, each.on_disk) for each in store.summaries] == [(on_disk, True), (A, False)]
    account = store.summaries[1]
    assert (account.title, account.cwd) == ("Harvest", "/srv/kiln")
    assert [(store.by_id[each.id].kind, each.text) for each in account.entries] == [
        (Kind.SIGNAL, "The user wants kilograms.")
    ]


def test_an_unchanged_state_database_is_not_read_again(home, monkeypatch):
    database(home.path / "state_5.sqlite", threads=[{"id": A, "title": "Harvest"}])
    conversations(home).thread(A)
    monkeypatch.setattr(databases, "read_snapshot", lambda *_: pytest.fail("read again"))
    assert conversations(home).thread(A).title == "Harvest"


def test_without_room_for_a_copy_the_cause_is_named(home, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(snapshots, "_read_copy", full)
    with database(home.path / "memories_1.sqlite", True, stage1_outputs=[ROW]):
        assert "disk is full" in read(home).problems[0].message
