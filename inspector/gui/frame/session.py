"""One open home over time: its notices, its changes on disk, and the work done for it in the background."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.gui.dialogs.review import AUTOMATIC, REVIEWING
from inspector.gui.frame.status import Notice
from inspector.gui.frame.watcher import Watcher
from inspector.gui.jobs.home import Overview, catch_up, end_interim, overview, prepare_audit
from inspector.gui.jobs.judging import Outcome, review_changes
from inspector.gui.jobs.review import Queue
from inspector.gui.kit import Host, Tone, count
from inspector.model import InspectorError, Problem

INDEX, _FOLLOW = "index", "follow"
_DEMO = "This is the demo: invented memories, in a private copy. Try any fix. Nothing of yours is touched."
_SETTLE_MS = 300
_FIRST_CONVERSATION_MS = 1500
_BUSY_CODEX_MS = 30_000  # Codex appends to rollouts all the time while it works


class Session(QObject):
    """Unless it is `live`, it neither watches the disk nor starts background work by itself."""

    updated = Signal()

    def __init__(self, host: Host, problems: list[Problem], *, live: bool) -> None:
        super().__init__(host)
        self.host, self._live = host, live
        self.overview: Overview | None = None
        self.queue: Queue | None = None
        self._problems = {"pages": problems}
        self._failure = ""
        self._watcher: Watcher | None = None
        self._behind = False  # the index does not have the latest change
        self._is_review_due = False  # the memory may have changed since the last automatic review
        self._review_failure = ""
        self._memory_timer = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._conversation_timer = QTimer(self, singleShot=True)
        self._rest_timer = QTimer(self, singleShot=True, interval=_BUSY_CODEX_MS)
        self._memory_timer.timeout.connect(self._follow_memory)
        self._conversation_timer.timeout.connect(self._follow_conversations)
        host.audited.connect(self._note_audit)
        host.waiting_changed.connect(self.updated)

    def start(self) -> None:
        """Indexing starts once the page on screen has its answers."""
        self._behind = self._is_review_due = self._live
        self.host.run(overview, done=self._begin, failed=self._fail, key="overview")

    def reload(self) -> None:
        self.host.reload()
        self.start()

    def index(self) -> None:
        if self.host.is_running(INDEX):
            self._behind = True
        else:
            self._behind = False
            self.host.run_apart(catch_up, key=INDEX, done=self._indexed)

    def stop_background(self) -> None:
        for key in (INDEX, _FOLLOW, REVIEWING):
            self.host.cancel(key)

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
        problems = dict.fromkeys(f"{each.file}: {each.message}" for group in self._problems.values() for each in group)
        if problems:
            text = f"{count(len(problems), 'thing')} could not be read. All the rest is shown."
            found.append(Notice(text, Tone.WARNING, tuple(problems)))
        return [*found, *map(Notice, self.queue.notices if self.queue else ())]

    def _begin(self, about: Overview) -> None:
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

    def _note_audit(self, queue: Queue) -> None:
        self.queue, self._problems["audit"] = queue, list(queue.problems)
        if queue.is_interim and not self.host.is_running(_FOLLOW):
            self._follow_memory()
        self.updated.emit()

    def _conversation_changed(self) -> None:
        if not self._conversation_timer.isActive():
            self._conversation_timer.start(max(_FIRST_CONVERSATION_MS, self._rest_timer.remainingTime()))

    def _follow_memory(self) -> None:
        """The old state stays usable until the new one has been audited."""
        self.host.run_apart(prepare_audit, key=_FOLLOW, done=self._adopt, failed=self._adopt)

    def _adopt(self, _: object) -> None:
        self.host.run(end_interim)  # or an audit that could not be cached would be asked for again without end
        self.reload()

    def _follow_conversations(self) -> None:
        self._rest_timer.start()
        self.index()

    def _indexed(self, problems: list[Problem]) -> None:
        self._problems[INDEX] = problems
        self._review_changes()
        self.host.reload()
        self.host.run(overview, done=self._begin, failed=self._fail, key="overview")

    def _review_changes(self) -> None:
        """Once for each change of the memory, and not for each turn of a running conversation."""
        if self._is_review_due and not self.host.is_running(REVIEWING):
            self._is_review_due, self._review_failure = False, ""
            with suppress(InspectorError):  # settings that cannot be read agree to nothing, and the audit reports them
                if self.host.settings.get(AUTOMATIC) is True:
                    self.host.run_apart(review_changes, key=REVIEWING, done=self._reviewed, failed=self._not_reviewed)

    def _reviewed(self, outcome: Outcome | None) -> None:
        if outcome:
            result, standing = outcome
            self._review_failure = " ".join(result.failures)
            if result.judged:
                self.host.tell(f"The changes were reviewed. {standing}")
            self.host.reload()
            self.updated.emit()
        self._review_changes()

    def _not_reviewed(self, error: InspectorError) -> None:
        self._review_failure = str(error)
        self.updated.emit()
