"""Tells the window when the home changes on disk."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from PySide6.QtCore import QObject, QStorageInfo, Signal

from inspector.codex.home import FOLDERS

_NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "9p", "v9fs", "drvfs", "afp", "webdav", "davfs", "fuse.sshfs", "fuse.rclone")
_STORES = tuple(FOLDERS.values())
_SESSIONS = ("sessions", "archived_sessions")
_NEWEST = (2, 2, 14)  # how many folders of years, months and days are watched
_QUIET_MS = 300
_POLL_MS = 3000


def needs_polling(folder: Path) -> bool:
    """Network folders send no change events. watchfiles itself polls when it runs under WSL."""
    system = bytes(QStorageInfo(str(folder)).fileSystemType().data()).decode(errors="replace").lower()
    return str(folder).startswith("\\\\") or system.startswith(_NETWORK_SYSTEMS)


class Watcher(QObject):
    """Watches the home's top, its stores and its newest rollouts. A home may hold whole checkouts, and walking
    50,000 rollouts would stall the window. An older thread that is resumed shows in Codex's state database."""

    memory_changed = Signal()
    conversations_changed = Signal()

    def __init__(self, parent: QObject, home: Path, *, bare: bool) -> None:
        super().__init__(parent)
        self._home, self._bare, self._polling = home, bare, needs_polling(home)
        self._stop = Event()
        self._folders = self._present_folders()
        self._start(self._folders[0], recursive=True)
        self._start(self._folders[1], recursive=False)

    def is_outdated(self) -> bool:
        """Whether there are other folders to watch by now, so that a new watcher is needed."""
        return self._folders != self._present_folders()

    def _present_folders(self) -> tuple[list[Path], list[Path]]:
        """Those to watch with all that is in them, and those to watch one level deep."""
        if self._bare:
            return [self._home], []
        stores = [self._home / name for name in _STORES if (self._home / name).is_dir()]
        level = [self._home / _SESSIONS[0]] if (self._home / _SESSIONS[0]).is_dir() else []
        shallow = [self._home, *level]
        for most in _NEWEST:
            level = sorted(each for folder in level for each in folder.glob("[0-9]*/") if each.is_dir())[-most:]
            shallow += level
        return stores, shallow

    def close(self) -> None:
        self._stop.set()

    def _start(self, folders: list[Path], *, recursive: bool) -> None:
        if folders:
            Thread(target=self._watch, args=(folders, recursive)).start()

    def _watch(self, folders: list[Path], recursive: bool) -> None:
        from watchfiles import watch

        # Polling is also the way out when the system has no watches left to give.
        for polling in (self._polling or None, True):
            with suppress(OSError, RuntimeError):
                for changes in watch(
                    *folders,
                    watch_filter=None,
                    step=_QUIET_MS,
                    stop_event=self._stop,
                    rust_timeout=0,
                    force_polling=polling,
                    poll_delay_ms=_POLL_MS,
                    recursive=recursive,
                    ignore_permission_denied=True,
                ):
                    for emit in {self._meaning(Path(path)) for _, path in changes}:
                        if emit and not self._stop.is_set():
                            emit()
                return

    def _meaning(self, path: Path) -> Callable[[], None] | None:
        top = path.relative_to(self._home).parts[0] if self._home in path.parents else ""
        if ".git" in path.parts[len(self._home.parts) :] or path.name.endswith(("-shm", ".lock")):
            return None
        if top in _SESSIONS or (top.startswith(("state_", "memories_")) and ".sqlite" in top):
            return self.conversations_changed.emit
        if self._bare or not top or top in (*_STORES, "config.toml", "hooks.json") or top.startswith("AGENTS"):
            return self.memory_changed.emit
        return None
