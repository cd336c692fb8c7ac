import errno
import os
import sys
import types

import pytest

from inspector import Workspace
from inspector.fix.write.swap import Swap
from inspector.model import Action, CodexBusy, InspectorError
from inspector.model.plan import PlanOutdated, Request
from inspector.storage import locks
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, set_job, snapshot, undo
from tests.homes import HomeBuilder, summary_text

PLAIN = summary_text([MONGO, PYTEST, FRIDAY]).encode()
ODD_FILES = {
    "crlf": PLAIN.replace(b"\n", b"\r\n"),
    "cr": PLAIN.replace(b"\n", b"\r"),
    "mixed": PLAIN.replace(b"\n", b"\r\n", 7),
    "bom": b"\xef\xbb\xbf" + PLAIN,
    "invalid": PLAIN.replace(b"Friday", b"Fri\xe2\x82\xff\xc3day").replace(b"Builds", b"\xed\xa0\x80"),
    "unended": PLAIN.rstrip(),
    "separators": PLAIN.replace(b"small", "sm\u2028a\x0cl\x85l".encode()),
}


@pytest.mark.parametrize("data", ODD_FILES.values(), ids=ODD_FILES)
def test_every_byte_outside_the_edit_stays(home, workspace, data):
    file = home.write("memory_summary.md", data)
    line = next(line for line in data.splitlines(keepends=True) if b"MongoDB" in line)
    demote(workspace, "MongoDB")
    assert file.read_bytes() == data.replace(line, b"")
    entry = find(workspace, "Releases")
    workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.REWORD, [entry], wording=entry.text.replace("never", "rarely")))
    )
    assert file.read_bytes() == data.replace(line, b"").replace(b"never", b"rarely")
    undo(workspace)
    undo(workspace)
    assert file.read_bytes() == data


def test_invalid_bytes_within_the_edited_entry_stay(home, workspace):
    file = home.write(
        "memory_summary.md", PLAIN.replace(PYTEST.encode(), b"Say \xe2\x82\xff hi; skip the linter; \xfe ok.")
    )
    entry = find(workspace, "linter")
    start = entry.text.index("skip")
    workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.DEMOTE, [entry], (start, start + len("skip the linter"))))
    )
    assert file.read_bytes() == PLAIN.replace(PYTEST.encode(), b"Say \xe2\x82\xff hi; \xfe ok.")


def test_a_utf16_file_is_refused_by_name(home, workspace):
    home.write("memory_summary.md", PLAIN.decode().encode("utf-16"))
    with pytest.raises(InspectorError, match="UTF-8"):
        demote(workspace, "MongoDB")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_links_and_permissions_stay(orchard, workspace, tmp_path, mode):
    elsewhere = tmp_path / "dotfiles" / "summary.md"
    elsewhere.parent.mkdir()
    orchard.file.rename(elsewhere)
    orchard.file.symlink_to(elsewhere)
    elsewhere.chmod(mode)
    before = snapshot(tmp_path)
    demote(workspace, "MongoDB")
    assert orchard.file.is_symlink() and elsewhere.stat().st_mode & 0o777 == mode
    assert elsewhere.read_text() == summary_text([PYTEST, FRIDAY])
    undo(workspace)
    assert snapshot(tmp_path) == before


def test_a_store_that_is_a_link_gets_no_stray_file(orchard, tmp_path, monkeypatch):
    moved = orchard.store.rename(tmp_path / "synced")
    orchard.store.symlink_to(moved)
    seen, swap = [], Swap.swap
    monkeypatch.setattr(Swap, "swap", lambda self: (seen.extend(moved.rglob(".inspector*")), swap(self)))
    with Workspace(orchard.path) as workspace:
        demote(workspace, "MongoDB")
    assert seen == [] and orchard.store.is_symlink() and "MongoDB" not in orchard.file.read_text()


def test_a_v2_home_never_gets_a_memories_folder_and_its_database_is_not_written(tmp_path):
    home = HomeBuilder(tmp_path / "v2", "memories_v2")
    home.summary(MONGO, PYTEST)
    set_job(home, "done", finished=-99)
    before = snapshot(home.path)
    with Workspace(home.path) as workspace:
        demote(workspace, "MongoDB")
        changed = {name for name, value in snapshot(home.path).items() if before.get(name) != value}
        assert all(name.startswith("memories_v2/") for name in changed)
        with pytest.raises(InspectorError, match="memory folder"):
            workspace.fixes.plan_files("Stray", {home.path / "memories" / "x.md": b"x"})


def test_a_bare_folder_gets_nothing_beside_it(tmp_path):
    folder = tmp_path / "copies" / "mine"
    folder.mkdir(parents=True)
    (folder / "memory_summary.md").write_bytes(PLAIN)
    with Workspace(folder) as workspace:
        demote(workspace, "MongoDB")
    assert list(folder.parent.iterdir()) == [folder]


def test_codexs_lock_is_respected_and_never_replaced(orchard, workspace):
    lock, before = orchard.path / "memories.lock", snapshot(orchard.path)
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")]))
    with locks.locked(lock):
        inode = lock.stat().st_ino
        assert "busy" in workspace.fixes.busy()
        with pytest.raises(CodexBusy):
            workspace.fixes.apply(plan)
    assert snapshot(orchard.path) == before and workspace.fixes.busy() is None
    workspace.fixes.apply(plan)
    assert lock.stat().st_ino == inode


def test_the_lock_is_held_while_files_are_replaced(orchard, workspace, monkeypatch):
    swap, seen = Swap.swap, []
    monkeypatch.setattr(Swap, "swap", lambda self: (seen or seen.append(workspace.fixes.busy()), swap(self)))
    demote(workspace, "MongoDB")
    assert seen[0]


@pytest.mark.parametrize(
    ("status", "lease", "is_busy"), [("running", 900, True), ("running", -9, False), ("done", 900, False)]
)
def test_a_live_lease_makes_a_fix_wait(orchard, workspace, status, lease, is_busy):
    set_job(orchard, status, lease=lease)
    if is_busy:
        with pytest.raises(CodexBusy):
            demote(workspace, "MongoDB")
    else:
        demote(workspace, "MongoDB")
    assert ("MongoDB" in orchard.file.read_text()) is is_busy


def test_on_windows_the_first_byte_is_locked_and_freed(tmp_path, monkeypatch):
    held = []

    def locking(descriptor, mode, size):
        assert (os.lseek(descriptor, 0, os.SEEK_CUR), size) == (0, 1)
        if mode == "take" and held:
            raise PermissionError(errno.EACCES, "Permission denied")
        held.append(descriptor) if mode == "take" else held.remove(descriptor)

    monkeypatch.setitem(sys.modules, "msvcrt", types.SimpleNamespace(locking=locking, LK_NBLCK="take", LK_UNLCK="free"))
    monkeypatch.setattr(locks, "sys", types.SimpleNamespace(platform="win32"))
    path = tmp_path / "memories.lock"
    path.write_text("kept")
    with locks.locked(path), pytest.raises(locks.LockHeld), locks.locked(path):
        pass
    assert held == [] and path.read_text() == "kept"


def test_a_file_that_changed_after_the_preview_is_planned_again(orchard, workspace):
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")]))
    edit(orchard.file, "Friday", "Sunday")
    before = snapshot(orchard.path)
    with pytest.raises(PlanOutdated):
        workspace.fixes.apply(plan)
    assert snapshot(orchard.path) == before
    workspace.fixes.apply(workspace.fixes.replan(plan))
    assert "Sunday" in orchard.file.read_text() and "MongoDB" not in orchard.file.read_text()
    with pytest.raises(InspectorError, match="no longer"):
        workspace.fixes.replan(plan)


@pytest.mark.parametrize("moment", ["before the check", "between the check and the rename"])
def test_a_write_at_the_last_moment_is_not_overwritten(orchard, workspace, monkeypatch, moment):
    handbook, check, calls = orchard.store / "MEMORY.md", Swap._is_as_planned, []
    expected = snapshot(orchard.path)

    def racing(self, path, **options):
        is_due = path.name == "MEMORY.md" and not calls and calls.append(path) is None
        if is_due and moment == "before the check":
            edit(handbook, "gate", "barn")
        verdict = check(self, path, **options)
        if is_due and moment != "before the check":
            edit(handbook, "gate", "barn")
        return verdict

    monkeypatch.setattr(Swap, "_is_as_planned", racing)
    with pytest.raises(PlanOutdated):
        demote(workspace, "MongoDB")
    edit(handbook, "barn", "gate")
    assert snapshot(orchard.path) == expected


def test_a_store_that_vanished_is_not_created_again(orchard, workspace, tmp_path):
    demote(workspace, "MongoDB")
    orchard.store.rename(tmp_path / "away")
    with pytest.raises(InspectorError, match="is missing"):
        workspace.fixes.plan_undo()
    assert not orchard.store.exists()


def test_a_damaged_ledger_stops_a_fix_before_any_file_is_touched(orchard, workspace):
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")]))
    (workspace.data / "ledger.sqlite").write_bytes(b"damaged" * 999)
    before = snapshot(orchard.path)
    with pytest.raises(InspectorError, match="damaged"):
        workspace.fixes.apply(plan)
    assert snapshot(orchard.path) == before


def test_a_file_system_without_hard_links_works(orchard, workspace, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    before = snapshot(orchard.path)
    demote(workspace, "MongoDB")
    assert "MongoDB" not in orchard.file.read_text()
    undo(workspace)
    assert snapshot(orchard.path) == before
