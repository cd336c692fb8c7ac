"""The preview of a plan: what else goes with it, one diff, and what takes effect when."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from inspector.gui.kit.dialogs import Dialog
from inspector.gui.kit.diff import DiffView
from inspector.gui.kit.labels import ElidedLabel, Label, tooltip
from inspector.gui.kit.layout import Card, Column, Item, Panel, Panes, boxed, vbox
from inspector.gui.kit.states import StateView
from inspector.gui.rows import Tone
from inspector.model.plan import Plan, Twin
from inspector.text.wording import count, one_line


class PlanDialog(Dialog):
    """Apply is disabled whenever the diff on screen is not the plan that would be applied."""

    ticked = Signal(list, list)  # the ids of the unticked twins, and of the ticked ones
    agreed = Signal()
    postponed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Preview", "Apply", 640)
        self._boxes: dict[str, QCheckBox] = {}
        self._busy = self._writing = False
        self._diff, self._twins = DiffView(), Column()
        self._diff.setProperty("role", "inset")
        self._twins_panel, self._diff_panel = Panel("Take along", self._twins), Panel("Changes", self._diff)
        self._remark = Label()
        self._remark_card = Card(self._remark, tone=Tone.WARNING)
        self._effects = {
            when: (Label(when, "section", wrap=False), Label()) for when in ("Now", "Open threads", "Later")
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
        for labels, sentence in zip(self._effects.values(), (plan.now, plan.open_threads, plan.waits), strict=True):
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
            self._boxes = {}
            self._twins.fill(*map(self._twin, twins))
        for twin in twins:
            self._boxes[twin.id].setChecked(twin.ticked)

    def _twin(self, twin: Twin) -> Item:
        box = self._boxes[twin.id] = QCheckBox(one_line(twin.file.rpartition("/")[2], 34).replace("&", "&&"))
        box.setToolTip(tooltip(f"{twin.file}, line {twin.line}" if twin.line else twin.file))
        box.setAccessibleDescription(one_line(twin.text))
        box.setMinimumWidth(40)
        box.clicked.connect(self._tick)
        words = " … ".join(twin.text[start:end] for start, end in twin.spans) or twin.text
        below = vbox(Label(one_line(words, 220)), ElidedLabel(twin.reason, "small"), gap=2)
        below.setContentsMargins(24, 0, 0, 4)
        return vbox(box, below, gap=2)

    def _tick(self) -> None:
        self.ok.setEnabled(False)
        also = [name for name, box in self._boxes.items() if box.isChecked()]
        self.ticked.emit([name for name in self._boxes if name not in also], also)

    def _agree(self) -> None:
        self.ok.setEnabled(False)
        self._writing = not self._busy
        (self.postponed if self._busy else self.agreed).emit()
