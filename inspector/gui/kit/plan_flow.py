"""One fix from start to end: plan, preview, apply; plan again if a file changed; wait if Codex is busy."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer

from inspector.gui.jobs.plans import apply_plan, replan, retick, rewrite, why_busy
from inspector.gui.kit.commands import key_text
from inspector.gui.kit.plan_dialog import PlanDialog
from inspector.gui.rows import Tone
from inspector.model import CodexBusy, InspectorError
from inspector.model.plan import Plan, PlanOutdated
from inspector.text.wording import count

if TYPE_CHECKING:
    from inspector.gui.kit.host import Host

_POLL_MS = 2000
_CHANGED = "A file changed after the preview, so nothing was written. This is the plan for the files as they are now."


class PlanFlow(QObject):
    """It lives while its dialog is open or it waits for Codex."""

    def __init__(
        self,
        host: Host,
        planner: Callable[..., Plan],
        arguments: tuple[Any, ...],
        applied: Callable[[], object] | None,
        apply: Callable[[Any, Plan], object] | None,
    ) -> None:
        super().__init__(host)
        self._host, self._planner, self._arguments = host, planner, arguments
        self._applied, self._apply_job = applied, apply or apply_plan
        self._poll = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._poll.timeout.connect(lambda: self._run(why_busy, done=self._apply_if_free))
        self._plan: Plan | None = None
        self._dialog: PlanDialog | None = None
        self._open_dialog()
        self._run(planner, *arguments, done=self._show)

    def give_up(self) -> None:
        self._poll.stop()
        self._host.set_waiting(self, False)
        self.deleteLater()

    def _open_dialog(self) -> PlanDialog:
        if self._dialog is None:
            self._dialog = PlanDialog(self._host.window)
            self._dialog.ticked.connect(lambda skip, also: self._run(retick, self._plan, skip, also, done=self._show))
            self._dialog.rewritten.connect(self._rewrite)
            self._dialog.agreed.connect(self._apply)
            self._dialog.postponed.connect(self._wait)
            self._dialog.rejected.connect(self.give_up)
            self._dialog.open()
            self._host.set_waiting(self, False)
        return self._dialog

    def _close_dialog(self) -> None:
        dialog, self._dialog = self._dialog, None
        if dialog:
            dialog.accept()

    def _run(self, job: Callable[..., Any], *arguments: Any, done: Callable[[Any], object]) -> None:
        self._host.run(job, *arguments, done=done, failed=self._fail, key=f"plan {id(self)}")

    def _show(self, plan: Plan) -> None:
        self._plan = plan
        self._open_dialog().show_plan(plan)

    def _rewrite(self, twin_id: str, text: str) -> None:
        """A text that is refused leaves the plan as it was."""

        def refused(error: InspectorError) -> None:
            if self._plan:
                self._show(self._plan)
            self._open_dialog().remark(str(error))

        self._host.run(rewrite, self._plan, twin_id, text, done=self._show, failed=refused, key=f"plan {id(self)}")

    def _apply(self) -> None:
        self._host.write(self._apply_job, self._plan, done=self._succeed, failed=self._recover)

    def _succeed(self, _: object) -> None:
        self._close_dialog()
        if self._plan:
            hint = "" if self._plan.undoes else f" {key_text('Ctrl+Z')} undoes it."
            left = sum(twin.holds_claim for twin in self._plan.left)
            remains = f" The claim still stands in {count(left, 'line')}." if left else ""
            if self._plan.left and not left:
                remains = f" {count(len(self._plan.left), 'similar line')} stayed."
            self._host.tell(f"Done: {self._plan.title.rstrip('.')}.{remains}{hint}")
        self.give_up()
        if self._applied:
            self._applied()

    def _recover(self, error: InspectorError) -> None:
        if isinstance(error, CodexBusy) and self._dialog:
            self._dialog.offer_to_wait(str(error))
        elif isinstance(error, CodexBusy):
            self._poll.start()
        elif not isinstance(error, PlanOutdated):
            self._fail(error)
        elif self._plan and self._plan.request:
            self._run(replan, self._plan, done=self._show_again)
        else:
            self._run(self._planner, *self._arguments, done=self._show_again)

    def _show_again(self, plan: Plan) -> None:
        """A fix that waited goes ahead unasked only if it still edits exactly the lines that the user agreed to."""
        if self._dialog is None and self._plan and _edits(plan) == _edits(self._plan):
            self._plan = plan
            self._apply()
        else:
            self._show(plan)
            self._open_dialog().remark(_CHANGED)

    def _fail(self, error: InspectorError) -> None:
        self._open_dialog().refuse(str(error))

    def _wait(self) -> None:
        self._close_dialog()
        self._host.set_waiting(self, True)
        self._host.tell("The fix will be applied when Codex is free. Leave this window open.", Tone.ACCENT)
        self._poll.start()
        applied, self._applied = self._applied, None
        if applied:
            applied()

    def _apply_if_free(self, reason: str | None) -> None:
        if reason:
            self._poll.start()
        else:
            self._apply()


def _edits(plan: Plan) -> list[tuple[str, str]]:
    """The lines that a plan adds to or takes from existing files. Our note's name and date differ each time."""
    existing = (change for change in plan.changes if change.before is not None)
    return [(each.file, line) for each in existing for line in each.diff.split("\n") if line.startswith(("+", "-"))]
