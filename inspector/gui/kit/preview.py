"""The one preview-and-confirm: plan, show, apply; plan again if a file changed; wait if Codex is busy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from inspector.extension.changed_words import Edit
from inspector.extension.preview import folded_words, glimpse, if_ticked, opening, ranked, related_title, sections
from inspector.gui.kit.dialogs import Dialog, TextDialog
from inspector.gui.kit.jobs import Job, Later, flow, pause
from inspector.gui.kit.labels import Button, ElidedLabel, Label
from inspector.gui.kit.layout import Card, Column, Item, Panel, Panes, StateView, boxed, hbox, table_layout, vbox
from inspector.gui.kit.page import key_text
from inspector.gui.kit.text import DiffView, text_card, tick_row
from inspector.gui.rows import Tone
from inspector.gui.worker import Call, Mode, facade
from inspector.model import Action, CodexBusy, InspectorError
from inspector.model.plan import Plan, PlanOutdated, Request, SummaryFull, TrimPlan, Twin
from inspector.text.wording import clip, count, dotted, one_line

if TYPE_CHECKING:
    from inspector.gui.kit.host import Host

_UNFOLDED_AT_ONCE = 30
_VIEWS = {"words": "Changed words", "exact": "Exact diff", "cut": "What is cut today"}
_POLL_MS = 2000
_CHANGED = "A file changed after the preview, so nothing was written. This is the plan for the files as they are now."


class PlanDialog(Dialog):
    """Apply is disabled whenever the diff on screen is not the plan that would be applied. While the fix waits for
    Codex, the dialog is hidden. `agreed` finishes when the fix has been applied, or begins to wait."""

    _plan: Plan

    def __init__(self, host: Host, planner: Call, agreed: Later[None]) -> None:
        super().__init__(host.window, "Preview", "Apply", 640)
        self._host, self._planner, self._agreed = host, planner, agreed
        self._boxes: dict[str, QCheckBox] = {}
        self._order: list[str] = []  # of the twins. It stays, so that nothing moves under the pointer
        self._ticks: dict[str, bool] = {}  # the user's, since the plan on screen was made
        self._unfolded = 0
        self._is_codex_busy = self._is_writing = False
        self._diff, self._twins = DiffView(), Column()
        self._diff.setProperty("role", "inset")
        self._views = {view: Button(name, partial(self._show_changes, view), "link") for view, name in _VIEWS.items()}
        self._twins_panel, self._diff_panel = (
            Panel("Other lines", self._twins),
            Panel("", self._diff, *self._views.values()),
        )
        self._opening = Label()
        self._remark = Label()
        self._remark_card = Card(self._remark, tone=Tone.WARNING)
        self._effects = [
            (Label(when, "section", wrap=False), Label(role="small")) for when in ("Still there", "Now", "Later")
        ]
        table = table_layout(stretch=1)
        for number, (when, sentence) in enumerate(self._effects):
            table.addWidget(when, number, 0, Qt.AlignmentFlag.AlignTop)
            table.addWidget(sentence, number, 1)
        panes = Panes("plan", (self._diff_panel, 1), (self._twins_panel, 1))
        self._state = StateView(boxed(vbox(panes, table, gap=14, grow=panes)))
        self._state.show_loading("Working out the changes…")
        self.add(self._opening, self._remark_card, self._state, grow=self._state)
        self._say("")
        self.resize(min(1040, host.window.width() - 60), min(640, host.window.height() - 60))
        self._start()

    def _start(self) -> None:
        self._ask(self._planner.function, *self._planner.arguments).done = self._show

    @flow
    async def accept(self) -> None:
        self.ok.setEnabled(False)
        if self._is_codex_busy:
            self._postpone()
        while True:
            while not self.isVisible() and await self._ask(facade.fixes.busy):
                await pause(self, _POLL_MS)
            try:
                await self._write()
                break
            except CodexBusy as error:
                if self.isVisible():
                    return self._offer_to_wait(str(error))
                await pause(self, _POLL_MS)
            except PlanOutdated:
                again = Call(facade.fixes.replan, (self._plan,)) if self._plan.request else self._planner
                before, self._plan = self._plan, await self._ask(again.function, *again.arguments)
                # A fix that waited goes ahead unasked only if it still edits the lines that the user agreed to.
                if self.isVisible() or _edits(self._plan) != _edits(before):
                    return self._show(self._plan, _CHANGED)
        self._host.tell(_outcome(self._plan))
        self.done(self.DialogCode.Accepted)
        return self._agreed.finish(None)

    def done(self, result: int) -> None:
        if not self._is_writing:  # else it is too late to cancel
            self._host.cancel(f"plan {id(self)}")
            self._host.set_waiting(self, False)
            super().done(result)
            self.deleteLater()

    def _ask(self, job: Callable[..., Any], *arguments: Any) -> Job[Any]:
        self.ok.setEnabled(False)
        return self._host.run(job, *arguments, failed=self._refuse, key=f"plan {id(self)}")

    async def _write(self) -> None:
        self._is_writing = True
        try:
            await self._host.run(facade.fixes.apply, self._plan, mode=Mode.WRITE, failed=self._refuse)
        finally:
            self._is_writing = False

    def _offer_to_wait(self, reason: str) -> None:
        self._is_codex_busy = True
        self._say(reason)
        self.set_buttons("Apply when Codex is free")

    def _postpone(self) -> None:
        self.hide()
        self._host.set_waiting(self, True)
        self._host.tell("The fix will be applied when Codex is free. Leave this window open.", Tone.ACCENT)
        agreed, self._agreed = self._agreed, Later()
        agreed.finish(None)

    def _refuse(self, error: InspectorError) -> None:
        self._say("")
        self._opening.clear()
        if isinstance(error, SummaryFull):
            request = Request(Action.TRIM, room=error.room)
            trim = partial(self._host.preview, facade.fixes.plan, request, applied=self._start)
            advice = "Codex would refuse a longer one. Take some lines out first, and this preview comes back."
            self._state.show_empty("The summary is full", advice, ("Make room…", trim))
        else:
            self._state.show_empty("This cannot be done", str(error), icon="", tone=Tone.WARNING)

    def _say(self, remark: str) -> None:
        """A fix that waits comes back on screen when there is something to say."""
        self._remark.setText(remark)
        self._remark_card.setVisible(bool(remark))
        if self in self._host.waiting:
            self._host.set_waiting(self, False)
            self.open()

    def _show(self, plan: Plan, remark: str = "") -> None:
        self._plan, self._is_codex_busy, self._ticks = plan, False, {}
        self.setWindowTitle(one_line(plan.title))
        self.heading.setText(one_line(plan.title))
        self._say(remark or "\n".join(plan.warnings))
        self._opening.setText("" if plan.is_empty else opening(plan))
        self._show_changes("cut" if isinstance(plan, TrimPlan) and plan.cut.sent.cut and not plan.changes else "words")
        sentences = (" ".join(plan.still_stands), f"{plan.now} {plan.open_threads}".strip(), plan.waits)
        for labels, sentence in zip(self._effects, sentences, strict=True):
            labels[1].setText(sentence)
            for label in labels:
                label.setVisible(bool(sentence))
        self._show_twins()
        if plan.is_empty and not plan.twins:
            self._state.show_empty("Nothing to change", "The files already are as this would leave them.")
        elif not (plan.changes or plan.threads or plan.twins):
            self._state.show_empty("No file changes", " ".join(plan.effects) or "Only our own record changes.")
        else:
            self._state.show_content()
        self.ok.setText("Undo" if plan.undoes else "Apply")
        self.ok.setEnabled(not plan.is_empty)
        if not isinstance(self.focusWidget(), QCheckBox):
            self.ok.setFocus()

    def _show_changes(self, view: str) -> None:
        plan = self._plan
        cut = plan.cut.sent.cut if isinstance(plan, TrimPlan) else ""
        shown = sections(plan, exact=view == "exact")
        if plan.threads:
            names = [
                Edit("-" if each.disable else "+", one_line(each.title or each.thread_id)) for each in plan.threads
            ]
            shown.insert(0, ("Conversations that Codex draws memory from", names))
        if view == "cut":
            shown = [("No task is sent this part of the summary", [Edit(" ", line) for line in cut.splitlines()])]
        self._diff.show_edits(shown)
        self._diff_panel.title.setText(_VIEWS[view])
        for name, link in self._views.items():
            link.setVisible(name != view and bool(cut if name == "cut" else plan.changes))

    def _show_twins(self, more: int = 0) -> None:
        shown, folded = ranked(self._plan)
        twins = {twin.id: twin for twin in (*shown, *folded)}
        self._order = [name for name in dict.fromkeys((*self._order, *twins)) if name in twins]
        self._unfolded = max(self._unfolded, len(shown)) + more
        listed = [twins[name] for name in self._order]
        focused = next((name for name, box in self._boxes.items() if box.hasFocus()), "")
        self._boxes = {}
        rows = [self._twin(twin) for twin in listed[: self._unfolded]]
        if folded := listed[self._unfolded :]:
            rows.append(Button(f"Show {folded_words(folded)}", partial(self._show_twins, _UNFOLDED_AT_ONCE), "link"))
        self._twins.fill(*rows, keep_scroll=True)
        self._twins_panel.title.setText(related_title(self._plan))
        self._twins_panel.setVisible(bool(twins))
        if focused in self._boxes:
            self._boxes[focused].setFocus()

    def _twin(self, twin: Twin) -> Item:
        box = self._boxes[twin.id] = QCheckBox()
        about = ElidedLabel(dotted(twin.reason, twin.place if twin.line else ""), "small")
        below: list[Item] = [caption := hbox(about, grow=about)]
        if twin.proposal is not None and self._plan.decision.action not in (Action.TRIM, Action.WITHHOLD):
            caption.addWidget(edit := Button("Edit…", lambda: self._edit(twin.id), "link"))
            edit.setAccessibleName(f"Edit what {twin.place} becomes")
        if twin in self._plan.left and (offer := if_ticked(twin)):
            below.append(ElidedLabel(offer, "small"))
        row = tick_row(box, *glimpse(twin)[1:], *below)
        box.setChecked(twin.ticked)
        box.clicked.connect(lambda ticked: self._tick(twin, ticked))
        return row

    def _replan(self, **changes: Any) -> Job[Plan]:
        assert self._plan.request  # only a request brings twins
        request, ticked = self._plan.request, {name for name, tick in self._ticks.items() if tick}
        skip, also = request.skip.union(self._ticks) - ticked, request.also.difference(self._ticks) | ticked
        request = replace(request, **{"skip": skip, "also": also, **changes})
        return self._ask(facade.fixes.plan, request)

    def _tick(self, twin: Twin, ticked: bool) -> None:
        if ticked and twin.proposal == twin.text:  # a tick alone would change nothing
            self._boxes[twin.id].setChecked(False)
            self._edit(twin.id)
        else:
            self._ticks[twin.id] = ticked
            self._replan().done = self._show

    @flow
    async def _edit(self, twin_id: str) -> None:
        """Give a twin the user's own text, and tick it. A text that is refused leaves the plan as it was."""
        twin = next(twin for twin in self._plan.twins if twin.id == twin_id)
        today = text_card("Today", clip(twin.text, 1500), twin.spans)
        dialog = TextDialog(self, "Edit this line", "Preview", twin.proposal or twin.text, today)
        dialog.footer.insertWidget(0, Button("Remove the whole line", dialog.accept_nothing))
        text = await dialog.ask()
        request = self._plan.request
        assert request
        rewrites = tuple({**dict(request.rewrites), twin_id: text}.items())
        try:
            self._show(await self._replan(skip=request.skip - {twin_id}, rewrites=rewrites))
        except InspectorError as error:
            self._show(self._plan, str(error))


def _edits(plan: Plan) -> list[tuple[str, str]]:
    """The lines that a plan adds to or takes from existing files. Our note's name and date differ each time."""
    existing = (change for change in plan.changes if change.before is not None)
    return [(each.file, line) for each in existing for line in each.diff.split("\n") if line.startswith(("+", "-"))]


def _outcome(plan: Plan) -> str:
    sentences = [f"Done: {plan.title.rstrip('.')}."]
    if holding := sum(twin.holds_claim for twin in plan.left):
        sentences.append(f"The claim still stands in {count(holding, 'line')}.")
    elif plan.left:
        sentences.append(f"{count(len(plan.left), 'similar line')} stayed.")
    return " ".join(sentences if plan.undoes else [*sentences, f"{key_text('Ctrl+Z')} undoes it."])
