"""One open home over time: its notices, its changes on disk, and the work done for it in the background."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from PySide6.QtCore import QObject, QStorageInfo, QTimer, Signal

from inspector.codex.home import FOLDERS
from inspector.gui.bars import Notice
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced, flow
from inspector.gui.pages.review_dialog import AUTOMATIC, REVIEWING
from inspector.gui.pages.review_jobs import review_changes
from inspector.gui.rows import Tone
from inspector.gui.session_jobs import INDEX, AuditState, Overview, audit_state, catch_up, overview, prepare_audit
from inspector.gui.worker import Mode, facade
from inspector.model import InspectorError, Problem
from inspector.text.wording import count

_FOLLOW = "follow"
_DEMO = "This is the demo: invented memories, in a private copy. Try any fix. Nothing of yours is touched."
_SETTLE_MS = 300
_FIRST_CONVERSATION_MS = 1500
_BUSY_CODEX_MS = 30_000  # Codex appends to rollouts all the time while it works
_NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "9p", "v9fs", "drvfs", "afp", "webdav", "davfs", "fuse.sshfs", "fuse.rclone")
_STORES = tuple(FOLDERS.values())
_SESSIONS = ("sessions", "archived_sessions")
_NEWEST = (2, 2, 14)  # how many folders of years, months and days are watched
_QUIET_MS = 300
_POLL_MS = 3000


class Session(QObject):
    """Unless it is `live`, it neither watches the disk nor starts background work by itself."""

    updated = Signal()

    def __init__(self, host: Host, problems: list[Problem], *, live: bool) -> None:
        super().__init__(host)
        self.host, self._live = host, live
        self.overview: Overview | None = None
        self.audit = AuditState()
        self._page_problems, self._index_problems = problems, list[Problem]()
        self._failure = self._review_failure = ""
        self._watcher: Watcher | None = None
        self._behind = False  # the index does not have the latest change
        self._is_half_indexed = self._has_written = False
        self._is_review_due = False  # the memory may have changed since the last automatic review
        self._audit_timer = debounced(self, 0, self._read_audit)  # after the page on screen has asked for its own
        self._memory_timer = debounced(self, _SETTLE_MS, self._follow_memory)
        self._conversation_timer = debounced(self, _FIRST_CONVERSATION_MS, self._follow_conversations)
        self._rest_timer = QTimer(self, singleShot=True, interval=_BUSY_CODEX_MS)
        host.changed.connect(self._audit_timer.start)
        host.wrote.connect(self._note_write)
        host.waiting_changed.connect(self.updated)

    def start(self) -> None:
        """Indexing starts once the page on screen has its answers."""
        self._behind = self._is_review_due = self._live
        self._read_home()
        self._audit_timer.start()

    def reload(self) -> None:
        self.host.reload()
        self.start()

    @flow
    async def index(self) -> None:
        self._behind = self.host.is_running(INDEX)
        if not self._behind:
            self._is_half_indexed, self._has_written = True, False
            self._index_problems = await self.host.run(catch_up, mode=Mode.APART, key=INDEX)
            self._is_half_indexed = False
            self._review_changes()
            self.host.reload()
            self._read_home()

    def update_search(self) -> None:
        """Call it before a search, which must not find what a fix has just removed. Long work is left to `index`."""
        if self._has_written and not self._is_half_indexed:
            self._has_written = False
            self.host.run(facade.index)

    def _note_write(self) -> None:
        self._has_written = True

    def stop_background(self) -> None:
        self.host.cancel(INDEX, _FOLLOW, REVIEWING)
        self._is_half_indexed = True  # the cache is about to be erased

    def close(self) -> None:
        self._live = False
        self._memory_timer.stop()
        self._conversation_timer.stop()
        if self._watcher:
            self._watcher.close()

    def notices(self) -> list[Notice]:
        """Most pressing first."""
        found = [Notice(self._failure, Tone.DANGER)] if self._failure else []
        if self._review_failure:
            found.append(Notice(f"The automatic review is not complete. {self._review_failure}", Tone.WARNING))
        if waiting := len(self.host.waiting):
            found.append(
                Notice(f"{count(waiting, 'fix waits', 'fixes wait')} until Codex is free. Keep this window open.")
            )
        if about := self.overview:
            found += [Notice(text, Tone.WARNING) for text in about.recovered]
            found += [Notice(_DEMO)] if self.host.target.demo else []
            found += [Notice(about.notices[0], Tone.WARNING)] if about.layout is not about.active else []
            found += [Notice(text, Tone.ACCENT if about.bare else Tone.WARNING) for text in about.notices[1:]]
        unread = (*self._page_problems, *self.audit.problems, *self._index_problems)
        problems = dict.fromkeys(f"{each.file}: {each.message}" for each in unread)
        if problems:
            text = f"{count(len(problems), 'thing')} could not be read. All the rest is shown."
            found.append(Notice(text, Tone.WARNING, tuple(problems)))
        return [*found, *map(Notice, self.audit.notices)]

    @flow
    async def _read_home(self) -> None:
        about = await self.host.run(overview, failed=self._fail, key="overview")
        self.overview, self._failure = about, ""
        self.updated.emit()
        if not self._live:
            return
        if self._watcher is None or self._watcher.is_outdated():
            if self._watcher:
                self._watcher.close()
            self._watcher = Watcher(self, about.path, bare=about.bare)
            self._watcher.memory_changed.connect(self._memory_timer.start)
            self._watcher.conversations_changed.connect(self._conversation_changed)
        if self._behind:
            self.index()

    def _fail(self, error: InspectorError) -> None:
        self._failure = str(error)
        self.updated.emit()

    @flow
    async def _read_audit(self) -> None:
        self.audit = await self.host.run(audit_state, failed=self._fail, key="audit", can_wait=True)
        self.updated.emit()

    def _conversation_changed(self) -> None:
        if not self._conversation_timer.isActive():
            self._conversation_timer.start(max(_FIRST_CONVERSATION_MS, self._rest_timer.remainingTime()))

    @flow
    async def _follow_memory(self) -> None:
        """Another process fills the audit's cache, so the old state stays usable until the new one is ready."""
        with suppress(InspectorError):  # the pages will say what is wrong
            await self.host.run(audit_state, can_wait=True)  # after a fix of ours, it is being made already
            await self.host.run(prepare_audit, mode=Mode.APART, key=_FOLLOW)
        self.reload()

    def _follow_conversations(self) -> None:
        self._rest_timer.start()
        self.index()

    @flow
    async def _review_changes(self) -> None:
        """Once for each change of the memory, and not for each turn of a running conversation."""
        while self._is_review_due and not self.host.is_running(REVIEWING):
            self._is_review_due, self._review_failure = False, ""
            if not self._reviews_by_itself():
                return
            try:
                outcome = await self.host.run(review_changes, mode=Mode.APART, key=REVIEWING)
            except InspectorError as error:
                self._review_failure, outcome = str(error), None
            if outcome:
                self._review_failure = " ".join(outcome.result.failures)
                if outcome.result.judged:
                    self.host.tell(f"The changes were reviewed. {outcome.standing}")
                self.host.reload()
            self.updated.emit()

    def _reviews_by_itself(self) -> bool:
        with suppress(InspectorError):  # settings that cannot be read agree to nothing, and the audit reports them
            return self.host.settings.get(AUTOMATIC) is True
        return False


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
        # macOS reports a change under its real path, and the home or a folder in it may be a link.
        self._named = {each.resolve(): each for folders in self._folders for each in folders}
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
            Thread(target=self._watch, args=([each.resolve() for each in folders], recursive)).start()

    def _watch(self, folders: list[Path], recursive: bool) -> None:
        from watchfiles import watch  # on this thread, so that it does not delay the first page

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
                    for emit in {self._meaning(self._as_named(Path(path))) for _, path in changes}:
                        if emit and not self._stop.is_set():
                            emit()
                return

    def _as_named(self, real: Path) -> Path:
        folder = next((each for each in (real, *real.parents) if each in self._named), None)
        return self._named[folder] / real.relative_to(folder) if folder else real

    def _meaning(self, path: Path) -> Callable[[], None] | None:
        top = path.relative_to(self._home).parts[0] if self._home in path.parents else ""
        if ".git" in path.parts[len(self._home.parts) :] or path.name.endswith(("-shm", ".lock")):
            return None
        if top in _SESSIONS or (top.startswith(("state_", "memories_")) and ".sqlite" in top):
            return self.conversations_changed.emit
        if self._bare or not top or top in (*_STORES, "config.toml", "hooks.json") or top.startswith("AGENTS"):
            return self.memory_changed.emit
        return None
