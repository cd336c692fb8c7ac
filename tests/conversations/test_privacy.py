import os
import subprocess
import sys

import pytest

from inspector.model import InspectorError
from inspector.storage.folders import erase
from tests.commandline import cli
from tests.homes import injected, memory_block, user
from tests.rollouts import database, snapshot

SECRET = "quinceandmedlar"
WATCHED = """
import sys
from inspector.cli.app import run

def refuse(event, arguments):
    if event in ("socket.__new__", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("NETWORK", event, file=sys.__stderr__)
        raise PermissionError(event)

sys.addaudithook(refuse)
export = ["audit", "--format", "html", "--output", sys.argv[2]]
for command in ["list"], ["audit"], ["index"], ["search", "tests"], export:
    assert run(["--home", sys.argv[1], *command]) == 0
"""


def holders(folder):
    """The files with the secret, or with the part of it that an index keeps after a shared prefix."""
    return [path.name for path in folder.rglob("*") if path.is_file() and SECRET[3:].encode() in path.read_bytes()]


@pytest.mark.parametrize("refresh", ["index", "audit"])
def test_a_deleted_thread_leaves_no_byte_in_the_cache(home, refresh):
    home.summary("Use tabs.")
    home.thread(user("Use tabs."), signals=['The user said "Use tabs."'])
    doomed = home.thread(memory_block(SECRET), injected(f"<skill>{SECRET} " * 99), *[user(f"my {SECRET} " * 500)] * 9)
    state = home.path / "state_5.sqlite"
    database(state, threads=[{"id": doomed, "title": SECRET}])
    with home.open() as other_window, home.open() as workspace:
        workspace.index()
        workspace.audit()
        assert cli("--home", home.path, "exposure", workspace.entries()[1].id).code == 0
        other_window.conversations.threads()
        assert holders(workspace.data)
        home.rollouts[doomed].unlink()
        state.unlink()
        workspace.reload()
        getattr(workspace, refresh)()
        # The summary that the thread was sent is a version of the memory, which the history keeps.
        assert [name for name in holders(workspace.data / "cache") if "memory_summary.md" not in name] == []
        assert workspace.search(SECRET).hits == ()


def test_a_deleted_memory_leaves_the_cache(home):
    note = home.write("extensions/ad_hoc/notes/a.md", f"My word is {SECRET}.")
    os.utime(note, (1, 1))
    with home.open() as workspace:
        workspace.index()
        assert holders(workspace.data)
        note.unlink()
        workspace.index()
        assert holders(workspace.data / "cache") == []


def test_reading_changes_nothing_in_the_home(sample):
    path = sample("mac-en")
    with database(path / "state_5.sqlite", True, threads=[{"id": "t"}]):
        before = snapshot(path)
        for command in (["audit"], ["index"], ["search", "tests"]):
            assert cli("--home", path, *command).code == 0
        assert snapshot(path) == before


def test_the_main_job_opens_no_network_connection(sample, tmp_path):
    command = [sys.executable, "-c", WATCHED, sample("mac-en"), tmp_path / "report.html"]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert (finished.returncode, "NETWORK" in finished.stderr) == (0, False), finished.stderr


def test_erasing_the_cache_keeps_decisions(home):
    home.summary("Use tabs.")
    with home.open() as workspace:
        workspace.index()
        workspace.flag(workspace.entries()[0].id)
        workspace.erase()
        assert not (workspace.data / "cache").exists()
    assert len(home.open().marks.current()) == 1


def test_erasing_everything_leaves_what_is_not_ours(home, tmp_path):
    data = tmp_path / "documents"
    for name in ("letter.txt", "photos-0123456789ab/cache/a.jpg", "demo/song.mp3", "models/boat.stl", "cache/b"):
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text("mine")
    before = snapshot(data), snapshot(home.path)
    assert cli("--home", home.path, "--data", data, "index").code == 0
    erase(data, everything=True)
    assert (snapshot(data), snapshot(home.path)) == before


def test_erasing_everything_after_full_use_leaves_nothing(tmp_path):
    data = tmp_path / "data"
    entry = cli("--demo", "--data", data, "list", "--json").json["entries"][3]["id"]
    for command in (["audit"], ["index"], ["note", entry, "mine"]):
        assert cli("--demo", "--data", data, *command).code == 0
    erase(data, everything=True)
    assert not data.exists()
    erase(data, everything=True)


def test_the_record_of_an_unfinished_fix_is_not_erased(home):
    with home.open() as workspace:
        workspace.index()
    (workspace.data / "journal.json").write_text("{}")
    with pytest.raises(InspectorError, match="not finished"):
        erase(workspace.data_root, everything=True)
    assert (workspace.data / "cache").exists()
