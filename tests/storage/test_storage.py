import os
from pathlib import Path

import pytest

from inspector.model import InspectorError, Thread, find_by_id
from inspector.storage.cache import drop_every_cached, load_cached, save_cached
from inspector.storage.files import decode, is_utf16, read_file, write_atomic


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_text_reads_the_same_in_every_encoding(codec):
    data = "v1\n- 用公斤 🍐\n".encode(codec)
    assert (decode(data), is_utf16(data)) == ("v1\n- 用公斤 🍐\n", "16" in codec)


def test_a_missing_file_is_none_and_an_unfit_one_is_named(tmp_path):
    assert read_file(tmp_path / "missing") is None
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InspectorError, match="pipe cannot be read: it is not a regular file"):
        read_file(tmp_path / "pipe")


def test_a_write_keeps_links_and_permissions_and_a_new_file_is_private(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    write_atomic(target, b"old")
    assert target.stat().st_mode & 0o777 == 0o600
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomic(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)


@pytest.mark.parametrize(("winerror", "failures", "left"), [(32, 2, b"new"), (32, 99, b"old"), (None, 1, b"old")])
def test_a_write_outwaits_a_short_sharing_violation(tmp_path, monkeypatch, winerror, failures, left):
    path, replace, error = tmp_path / "file", Path.replace, PermissionError("in use")
    path.write_bytes(b"old")
    error.winerror, errors = winerror, [error] * failures

    def flaky(source, target):
        if errors:
            raise errors.pop()
        replace(source, target)

    monkeypatch.setattr(Path, "replace", flaky)
    monkeypatch.setattr("time.sleep", lambda _: None)
    if left == b"old":
        with pytest.raises(PermissionError):
            write_atomic(path, b"new")
    else:
        write_atomic(path, b"new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (left, [path])


def test_a_cache_with_another_stamp_or_a_flipped_byte_is_not_there(tmp_path):
    path = tmp_path / "cache" / "results.bin"
    save_cached(path, ["tabs"], (1, "a"))
    assert (load_cached(path, (1, "a")), load_cached(path, (2, "a"))) == (["tabs"], None)
    path.write_bytes(path.read_bytes().replace(b"tabs", b"tubs"))
    assert load_cached(path, (1, "a")) is None


def test_dropping_every_cache_takes_drafts_and_spares_databases_and_locks(tmp_path):
    kept = {"turns.sqlite", "turns.sqlite-wal", "index.lock"}
    for name in (*kept, "results.bin", ".other.bin.x1.tmp"):
        (tmp_path / name).touch()
    drop_every_cached(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == kept


def test_an_id_is_found_by_its_start_unless_several_fit():
    threads = [Thread("ab"), Thread("abc1"), Thread("abc2")]
    assert [find_by_id(threads, typed, "threads") for typed in (" AB ", "abc2", "x", "")] == [*threads[::2], None, None]
    with pytest.raises(InspectorError, match="fits 2 threads"):
        find_by_id(threads, "abc", "threads")
