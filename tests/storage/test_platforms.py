"""What differs on Windows or with an old library. Only on Windows can an open file block a rename."""

import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from inspector.cli import streams
from inspector.storage.files import open_regular, read_limited
from tests.commandline import cli


def test_a_file_that_we_read_can_be_renamed_and_deleted(tmp_path):
    path = tmp_path / "记忆.md"
    path.write_bytes(b"one\r\n\x1atwo")
    with open_regular(path) as file:
        path.rename(tmp_path / "archived.md").unlink()
        assert file.read() == b"one\r\n\x1atwo"


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_limited(tmp_path / "missing")
    with pytest.raises(OSError, match="not a regular file"):
        read_limited(tmp_path)


@pytest.mark.parametrize("command", [["audit"], ["search", "tabs"], ["health"], ["--demo", "list"]])
def test_an_old_sqlite_is_named(home, monkeypatch, command):
    home.summary("Indent with tabs.")
    monkeypatch.setenv("CODEX_HOME", str(home.path))
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    result = cli(*command)
    assert result.code == 2 and "SQLite 3.32 or later is needed, and this Python has 3.31.1" in result.err


def test_nobody_is_asked_at_the_null_device(home):
    home.summary("Indent with tabs.")
    entry = cli("--home", home.path, "list", "--json").json["entries"][-1]["id"]
    command = [sys.executable, "-m", "inspector", "--home", home.path, "demote", entry]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0 and b"--yes" in done.stdout + done.stderr


@pytest.mark.parametrize("prefix", ["", "\\\\?\\"])
def test_a_hook_is_silent_for_the_consolidator_however_its_folder_is_spelled(home, prefix):
    home.summary("Indent with tabs.")
    script = "import sys, inspector.hooks.runner as r; r.run_hook('E', 60, sys.argv[1:], lambda _, __, say: say('hi'))"

    def said(folder):
        event = json.dumps({"cwd": f"{prefix}{folder}"}).encode()
        return subprocess.run([sys.executable, "-c", script, home.path], input=event, capture_output=True).stdout

    assert b"hi" in said(home.path.parent) and said(home.store) == b""


def test_windows_null_device_is_no_terminal(monkeypatch):
    with Path(os.devnull).open() as null:
        null.isatty = lambda: True
        monkeypatch.setattr(streams, "os", SimpleNamespace(name="nt"))
        monkeypatch.setattr(streams, "sys", SimpleNamespace(stdin=null, stdout="a console", stderr="a console"))
        streams.prepare_streams()
    assert not streams.sys.stdin.isatty()
