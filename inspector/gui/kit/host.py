"""What pages talk to: the worker, the rest of the window, and each other."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from inspector.gui.kit.dialogs import show_message
from inspector.gui.kit.jobs import Failed, Job, Lane, Later
from inspector.gui.kit.preview import PlanDialog
from inspector.gui.rows import Tone
from inspector.gui.worker import Call, Mode, Step, Target, end_lag, reload
from inspector.model import InspectorError, Progress
from inspector.model.plan import Plan
from inspector.storage.folders import data_root
from inspector.storage.settings import Settings

T = TypeVar("T")


class Host(QObject):
    """One open home."""

    changed = Signal()  # the home or our ledger is no longer what pages show
    wrote = Signal()  # a job has changed files of the home; `changed` follows
    told = Signal(str, object)
    stepped = Signal(object)  # a Step, or None when nothing is under way
    navigated = Signal(str, object)
    waiting_changed = Signal()

    def __init__(self, target: Target, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.target = window, target
        self.data_root = data_root(target.data)
        self.settings = Settings(self.data_root)
        self.waiting: set[PlanDialog] = set()  # the fixes that wait for Codex
        self._steps: dict[Lane, Step] = {}
        self._apart: dict[str | None, Lane] = {}
        self.lane = self._open_lane(apart=False)

    def run(
        self,
        function: Callable[..., T],
        *arguments: Any,
        mode: Mode = Mode.READ,
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        progress: Progress | None = None,
        key: str | None = None,
        can_wait: bool = False,
    ) -> Job[T]:
        """Run a job in the worker: a method of `facade`, or a module-level `function(workspace, *arguments)`.

        Arguments and result are pickled, so return slim rows, never a whole Store or Audit. Where the job takes a
        `Progress`, pass `report_progress`; `progress` then follows it on the UI thread. Await the job in a `flow`, or
        take its result in `done`. A newer job with the same `key` cancels this one. Without `failed`, the error of a
        read goes to the status line, and that of a change to a dialog. A read that `can_wait` lets later jobs pass.
        """
        if mode is Mode.APART and key not in self._apart:
            self._apart[key] = self._open_lane(apart=True)
        job = Job[T](
            Call(function, arguments, mode), self._apart[key] if mode is Mode.APART else self.lane, key, progress
        )
        job.done, job.failed = done, failed or (self.show_error if job.call.is_change else self._warn)
        job.can_wait = can_wait
        job.lane.submit(job)
        return job

    def preview(
        self, planner: Callable[..., Plan], *arguments: Any, applied: Callable[[], object] | None = None
    ) -> Later[None]:
        """Show the Plan that the job `planner` returns, and apply it if the user agrees. Await it, or pass `applied`.

        It plans again when a file has changed, and offers to wait while Codex is busy.
        """
        agreed = Later[None](lambda _: applied and applied())
        PlanDialog(self, Call(planner, arguments), agreed).open()
        return agreed

    def set_waiting(self, fix: PlanDialog, waiting: bool) -> None:
        if waiting != (fix in self.waiting):
            self.waiting ^= {fix}
            self.waiting_changed.emit()

    def reload(self) -> None:
        """Read the home again, and emit `changed`."""
        self.run(reload, done=lambda _: self.changed.emit(), key="reload")

    def go_to_page(self, name: str, target: object = None) -> None:
        """Open a page, and pass `target`, if there is one, to its `reveal`."""
        self.navigated.emit(name, target)

    def go_to_entry(self, entry_id: str) -> None:
        self.go_to_page("memory", entry_id)

    def go_to_turn(self, thread_id: str, turn: int | None = None) -> None:
        self.go_to_page("conversations", (thread_id, turn))

    def tell(self, message: str, tone: Tone = Tone.GOOD) -> None:
        """Say in the status line what has just happened."""
        self.told.emit(message, tone)

    def copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.tell("Copied.")

    def show_error(self, error: Exception) -> None:
        show_message(self.window, "That did not work", str(error))

    @property
    def jobs(self) -> list[Job[Any]]:
        """All that wait or run."""
        return [job for lane in (self.lane, *self._apart.values()) for job in lane.jobs]

    def is_running(self, key: str) -> bool:
        return any(job.key == key for job in self.jobs)

    def cancel(self, *keys: str) -> None:
        for job in self.jobs:
            if job.key in keys:
                job.cancel()

    def close(self) -> None:
        for lane in (self.lane, *self._apart.values()):
            lane.close()

    def _open_lane(self, *, apart: bool) -> Lane:
        lane = Lane(self.target, self, apart=apart)
        lane.stepped.connect(lambda step: self._step(lane, step))
        lane.finished.connect(self._finish)
        return lane

    def _step(self, lane: Lane, step: Step) -> None:
        self._steps[lane] = step
        self.stepped.emit(self._steps.get(self.lane, step))

    def _finish(self, job: Job[Any]) -> None:
        if self._steps.pop(job.lane, None):
            self.stepped.emit(next(iter(self._steps.values()), None))
        if job.call.mode is Mode.WRITE:
            self.wrote.emit()
        if job.call.is_change:
            self.run(end_lag)
            self.changed.emit()

    def _warn(self, error: InspectorError) -> None:
        self.tell(str(error), Tone.WARNING)
