"""The preview of a plan: what else goes with it, one diff, and what takes effect when."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from inspector.gui.kit.dialogs import Dialog, TextDialog
from inspector.gui.kit.diff import DiffView
from inspector.gui.kit.labels import Button, ElidedLabel, Label, tooltip
from inspector.gui.kit.layout import Card, Column, Item, Panel, Panes, boxed, hbox, vbox
from inspector.gui.kit.states import StateView
from inspector.gui.kit.text import HighlightedText
from inspector.gui.rows import Tone
from inspector.model.plan import Plan, Twin
from inspector.text.wording import clip, count, one_line

_EXCERPT = 220


class PlanDialog(Dialog):
    """Apply is disabled whenever the diff on screen is not the plan that would be applied."""

    ticked = Signal(list, list)  # the ids of the unticked twins, and of the ticked ones
    rewritten = Signal(str, str)  # a twin's id, and the user's own text for it
    agreed = Signal()
    postponed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Preview", "Apply", 640)
        self._boxes: dict[str, QCheckBox] = {}
        self._offers: dict[str, Label] = {}
        self._shown: dict[str, Twin] = {}
        self._busy = self._writing = False
        self._diff, self._twins = DiffView(), Column()
        self._diff.setProperty("role", "inset")
        self._twins_panel, self._diff_panel = Panel("Take along", self._twins), Panel("Changes", self._diff)
        self._remark = Label()
        self._remark_card = Card(self._remark, tone=Tone.WARNING)
        self._effects = {
            when: (Label(when, "section", wrap=False), Label()) for when in ("Left", "Now", "Open threads", "Later")
        }
        table = QGridLayout()
        table.setColumnStretch(1, 1)
        table.setHorizontalSpacing(16)
        for number, (when, sentence) in enumerate(self._effects.values()):
            table.addWidget(when, number, 0, Qt.AlignmentFlag.AlignTop)
            table.addWidget(sentence, number, 1)
        panes = Panes("plan", (self._diff_panel, 5), (self._twins_panel, 3))
        self._state = StateView(boxed(vbox(panes, table, gap=14, grow=panes)))
        self._state.show_loading("Working out the changes…")
        self.add(self._remark_card, self._state, grow=self._state)
        self.remark("")
        self.ok.clicked.disconnect()
        self.ok.clicked.connect(self._agree)
        self.ok.setEnabled(False)
        self.resize(min(940, parent.width() - 60), min(640, parent.height() - 60))

    def show_plan(self, plan: Plan) -> None:
        self.setWindowTitle(one_line(plan.title))
        self.heading.setText(one_line(plan.title))
        self.remark("\n".join(plan.warnings))
        threads = [
            (
                f"Conversation: {one_line(each.title or each.thread_id)}",
                "-Remembered by Codex\n+Excluded from memory" if each.disable else "+Remembered by Codex again",
            )
            for each in plan.threads
        ]
        self._diff.show_diffs([*threads, *((change.file, change.diff) for change in plan.changes)])
        self._diff_panel.title.setText(f"Changes to {count(len(plan.changes), 'file')}" if plan.changes else "Changes")
        sentences = (" ".join(plan.still_stands), plan.now, plan.open_threads, plan.waits)
        for labels, sentence in zip(self._effects.values(), sentences, strict=True):
            labels[1].setText(sentence)
            for label in labels:
                label.setVisible(bool(sentence))
        self._show_twins(plan.twins)
        if plan.is_empty and not plan.twins:
            self._state.show_empty("Nothing to change", "The files already are as this would leave them.")
        elif not (plan.changes or plan.threads or plan.twins):
            self._state.show_empty("No file changes", " ".join(plan.effects) or "Only our own record changes.")
        else:
            self._state.show_content()
        self._busy = self._writing = False
        self.ok.setText("Undo" if plan.undoes else "Apply")
        self.ok.setEnabled(not plan.is_empty)
        if not isinstance(self.focusWidget(), QCheckBox):
            self.ok.setFocus()

    def remark(self, text: str) -> None:
        self._remark.setText(text)
        self._remark_card.setVisible(bool(text))

    def offer_to_wait(self, reason: str) -> None:
        self._busy, self._writing = True, False
        self.remark(reason)
        self.ok.setText("Apply when Codex is free")
        self.ok.setEnabled(True)
        self.ok.setFocus()

    def refuse(self, reason: str) -> None:
        self._writing = False
        self.remark("")
        self._state.show_empty("This cannot be done", reason, icon="", tone=Tone.WARNING)
        self.ok.setEnabled(False)

    def reject(self) -> None:
        if not self._writing:  # it is too late to cancel
            super().reject()

    def _show_twins(self, twins: tuple[Twin, ...]) -> None:
        self._twins_panel.setVisible(bool(twins))
        if [twin.id for twin in twins] != list(self._boxes):
            self._boxes, self._offers = {}, {}
            self._twins.fill(*map(self._twin, twins))
        self._shown = {twin.id: twin for twin in twins}
        for twin in twins:
            self._boxes[twin.id].setChecked(twin.ticked)
            self._offers[twin.id].setText(one_line(twin.offer, 220))
            self._offers[twin.id].setVisible(bool(twin.offer) and (not twin.ticked or twin.proposal == twin.text))

    def _twin(self, twin: Twin) -> Item:
        box = self._boxes[twin.id] = QCheckBox(one_line(twin.file.rpartition("/")[2], 34).replace("&", "&&"))
        box.setToolTip(tooltip(f"{twin.file}, line {twin.line}" if twin.line else twin.file))
        box.setAccessibleDescription(one_line(twin.text))
        box.setMinimumWidth(40)
        box.clicked.connect(self._tick)
        offer = self._offers[twin.id] = Label("", "small")
        below = vbox(Label(_excerpt(twin)), ElidedLabel(twin.reason, "small"), offer, gap=2)
        below.setContentsMargins(24, 0, 0, 4)
        if twin.proposal is None:
            return vbox(box, below, gap=2)
        edit = Button("Edit…", lambda: self._edit(self._shown[twin.id]), "link")
        edit.setAccessibleName(f"Edit what {twin.place} becomes")
        return vbox(hbox(box, edit, grow=box), below, gap=2)

    def _edit(self, twin: Twin) -> None:
        today = Card(Label("Today", "section"), HighlightedText(clip(twin.text, 1500), twin.spans))
        dialog = TextDialog(self, "Edit this line", "Preview", twin.proposal or twin.text, today)

        def rewrite(text: str) -> None:
            self.ok.setEnabled(False)
            self.rewritten.emit(twin.id, text)

        def remove() -> None:
            dialog.reject()
            rewrite("")

        dialog.footer.insertWidget(0, Button("Remove the whole line", remove))
        dialog.accepted.connect(lambda: rewrite(dialog.text()))
        dialog.open()

    def _tick(self) -> None:
        self.ok.setEnabled(False)
        also = [name for name, box in self._boxes.items() if box.isChecked()]
        self.ticked.emit([name for name in self._boxes if name not in also], also)

    def _agree(self) -> None:
        self.ok.setEnabled(False)
        self._writing = not self._busy
        (self.postponed if self._busy else self.agreed).emit()


def _excerpt(twin: Twin) -> str:
    """The line, or of a long one the part from just before the words that matter."""
    start = twin.spans[0][0] if twin.spans and twin.spans[0][1] > _EXCERPT else 0
    start = twin.text.rfind(" ", 0, max(start - _EXCERPT // 5, 0)) + 1
    return one_line(("…" if start else "") + twin.text[start:], _EXCERPT)
