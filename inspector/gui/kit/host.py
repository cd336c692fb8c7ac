"""What pages talk to: the worker, the rest of the window, and each other."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from inspector.gui.jobs.memo import nothing
from inspector.gui.kit.dialogs import show_message
from inspector.gui.kit.lane import Job, Lane
from inspector.gui.rows import Tone
from inspector.gui.worker.messages import Request, Step, Target
from inspector.model import InspectorError, Progress
from inspector.storage.folders import data_root
from inspector.storage.settings import Settings

if TYPE_CHECKING:
    from inspector.gui.kit.plan_flow import PlanFlow
    from inspector.model.plan import Plan

T = TypeVar("T")
Failed = Callable[[InspectorError], object]


class Host(QObject):
    """One open home.

    A job is a module-level `function(workspace, *arguments)`. It runs in another process, so its arguments and its
    result are pickled: return slim rows, never a whole Store or Audit. If it has a parameter named `progress` it is
    given a `Progress`, which feeds the status bar and is where a cancelled job stops. `done` gets the result on the
    UI thread, and `failed` an InspectorError. Make both methods of a widget: they are skipped once it is deleted.
    """

    changed = Signal()  # the home or our ledger is no longer what pages show
    told = Signal(str, object)
    stepped = Signal(object)  # a Step, or None when nothing is under way
    navigated = Signal(str, object)
    waiting_changed = Signal()
    audited = Signal(object)  # Review's queue, for the sidebar's count and the notices

    def __init__(self, target: Target, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.target = target
        self.data_root = data_root(target.data)
        self.settings = Settings(self.data_root)
        self.waiting: set[PlanFlow] = set()
        self._steps: dict[Lane, Step] = {}
        self._apart: dict[str, Lane] = {}
        self.lane = self._open_lane()

    def run(
        self,
        function: Callable[..., T],
        *arguments: Any,
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        progress: Progress | None = None,
        key: str | None = None,
    ) -> Job:
        """Read something. A newer job with the same `key` cancels this one. A failure goes to the status bar."""
        return self.lane.submit(Job(Request(function, arguments), self.lane, done, failed or self._warn, progress, key))

    def write(
        self,
        function: Callable[..., T],
        *arguments: Any,
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        progress: Progress | None = None,
        reload: bool = True,
    ) -> Job:
        """Change something. Writes run in order and are never cut short, and `changed` follows each.

        Turn `reload` off if no file of the home is touched. A failure is shown in a dialog.
        """
        request = Request(function, arguments, writes=True, reloads=reload)
        return self.lane.submit(Job(request, self.lane, done, failed or self.show_error, progress))

    def run_apart(
        self,
        function: Callable[..., T],
        *arguments: Any,
        key: str,
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        progress: Progress | None = None,
    ) -> Job:
        """Like `run`, in a process of its own, for what takes many seconds. Cancelling ends that process."""
        if key not in self._apart:
            self._apart[key] = self._open_lane(brief=True)
        lane = self._apart[key]
        lane.target = self.target
        return lane.submit(Job(Request(function, arguments), lane, done, failed or self._warn, progress, key))

    def preview(
        self,
        planner: Callable[..., Plan],
        *arguments: Any,
        applied: Callable[[], object] | None = None,
        apply: Callable[[Any, Plan], object] | None = None,
    ) -> None:
        """Show the Plan that the job `planner` returns, and apply it if the user agrees. Then call `applied`.

        It plans again when a file has changed, and offers to wait while Codex is busy. `apply` is a job to use in
        place of `workspace.fixes.apply`.
        """
        from inspector.gui.kit.plan_flow import PlanFlow

        PlanFlow(self, planner, arguments, applied, apply)

    def set_waiting(self, fix: PlanFlow, waiting: bool) -> None:
        """Record whether a fix waits for Codex, for the window to show."""
        if waiting != (fix in self.waiting):
            self.waiting ^= {fix}
            self.waiting_changed.emit()

    def reload(self) -> None:
        """Read the home again, and emit `changed`."""
        request = Request(nothing, reloads=True)
        self.lane.submit(Job(request, self.lane, lambda _: self.changed.emit(), self._warn, key="reload"))

    def go_to_page(self, name: str, target: object = None) -> None:
        """Open a page, and pass `target`, if there is one, to its `reveal`."""
        self.navigated.emit(name, target)

    def go_to_entry(self, entry_id: str) -> None:
        self.go_to_page("memory", entry_id)

    def go_to_turn(self, thread_id: str, turn: int | None = None) -> None:
        self.go_to_page("conversations", (thread_id, turn))

    def tell(self, message: str, tone: Tone = Tone.GOOD) -> None:
        """Say in the status bar what has just happened."""
        self.told.emit(message, tone)

    def show_error(self, error: Exception) -> None:
        show_message(self.window, "That did not work", str(error))

    @property
    def jobs(self) -> list[Job]:
        """All that wait or run."""
        return [job for lane in (self.lane, *self._apart.values()) for job in lane.jobs]

    def is_running(self, key: str) -> bool:
        return any(job.key == key for job in self.jobs)

    def cancel(self, key: str) -> None:
        for job in self.jobs:
            if job.key == key:
                job.cancel()

    def close(self) -> None:
        for lane in (self.lane, *self._apart.values()):
            lane.close()

    def _open_lane(self, *, brief: bool = False) -> Lane:
        lane = Lane(self.target, self, brief=brief, polite=brief)
        lane.stepped.connect(lambda step: self._step(lane, step))
        lane.finished.connect(self._finish)
        return lane

    def _step(self, lane: Lane, step: Step) -> None:
        self._steps[lane] = step
        self.stepped.emit(self._steps.get(self.lane, step))

    def _finish(self, job: Job) -> None:
        if self._steps.pop(job.lane, None):
            self.stepped.emit(next(iter(self._steps.values()), None))
        if job.request.writes:
            self.changed.emit()

    def _warn(self, error: InspectorError) -> None:
        self.tell(str(error), Tone.WARNING)
