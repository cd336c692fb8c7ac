"""What the tests of fixes share."""

import hashlib
import json
import sqlite3
import stat
import time
from contextlib import closing

from inspector.model import OWN_NOTE_SLUG, Action
from inspector.model.plan import Request

MONGO = "The user prefers MongoDB for all storage."
PYTEST = "Run tests with pytest -q."
FRIDAY = "Releases never go out on a Friday."


def snapshot(folder):
    """Every file, link and folder with its bytes and permissions. Lock files stay for good, so are left out."""
    found = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix != ".lock":
            content = path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[path.relative_to(folder).as_posix()] = content, stat.S_IMODE(path.lstat().st_mode)
    return found


def find(workspace, words, file="memory_summary.md"):
    workspace.reload()
    return next(entry for entry in workspace.entries() if entry.file == file and words in entry.text)


def demote(workspace, words, file="memory_summary.md"):
    return workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, words, file)])))


def undo(workspace, decision=None):
    return workspace.fixes.apply(workspace.fixes.plan_undo(decision and decision.id))


def standing(workspace, decision):
    workspace.reload()
    return next(each for each in workspace.fixes.decisions() if each.decision.id == decision.id)


def notes(store):
    return [path.read_text() for path in sorted(store.rglob(f"*{OWN_NOTE_SLUG}*"))]


def edit(path, old, new):
    data = path.read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode(), 1))


def set_job(home, status, *, finished=None, lease=None):
    """Write Codex's consolidation job. Times are seconds from now."""
    with closing(sqlite3.connect(home.path / f"{home.store.name}_1.sqlite")) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS stage1_outputs (thread_id)")
        db.execute("DROP TABLE IF EXISTS jobs")
        db.execute("CREATE TABLE jobs (kind, job_key, status, finished_at, lease_until)")
        times = [None if offset is None else int(time.time() + offset) for offset in (finished, lease)]
        db.execute("INSERT INTO jobs VALUES ('memory_consolidate_global', 'global', ?, ?, ?)", (status, *times))


def trust_guard(home):
    """Record trust in the installed hook, as Codex does."""
    file = home / "hooks.json"
    (handler,) = json.loads(file.read_text())["hooks"]["SessionStart"][0]["hooks"]
    identity = {"event_name": "session_start", "hooks": [{"async": False, **handler}]}
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    with (home / "config.toml").open("a") as config:
        config.write(f"[hooks.state.'{file}:session_start:0:0']\ntrusted_hash = 'sha256:{digest}'\n")
