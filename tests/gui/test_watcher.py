"""Events as macOS reports them: under the real path, whichever link was watched."""

from threading import Event

import pytest

from inspector.gui.session import Watcher


@pytest.mark.parametrize(
    ("changed", "meaning"),
    [
        ("real/state_5.sqlite-wal", ["conversations"]),
        ("disk/2026/01/02/rollout.jsonl", ["conversations"]),
        ("real/memories/MEMORY.md", ["memory"]),
        ("real/memories/.git/index", []),
        ("real/history.jsonl", []),
    ],
)
def test_a_change_behind_a_link_keeps_its_meaning(qtbot, tmp_path, monkeypatch, changed, meaning):
    for folder in ("real/memories", "disk/2026/01/02"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "real/sessions").symlink_to(tmp_path / "disk")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    connected, reported, heard = Event(), Event(), []

    def watch(*folders, recursive, **options):
        if not recursive:
            connected.wait(10)
            yield {(2, str((tmp_path / changed).resolve()))}
            reported.set()

    monkeypatch.setattr("watchfiles.watch", watch)
    watcher = Watcher(None, tmp_path / "link", bare=False)
    watcher.memory_changed.connect(lambda: heard.append("memory"))
    watcher.conversations_changed.connect(lambda: heard.append("conversations"))
    connected.set()
    assert reported.wait(10)
    qtbot.wait(1)
    assert heard == meaning
