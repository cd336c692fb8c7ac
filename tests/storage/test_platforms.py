"""What differs on Windows or with an old library. Only on Windows can an open file block a rename."""

import sqlite3

import pytest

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
