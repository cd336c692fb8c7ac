"""The parts of a task's opening text on the left, and the chosen one on the right."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QProgressBar

from inspector.gui.jobs import health as jobs
from inspector.gui.kit import (
    ElidedLabel,
    Host,
    Label,
    Page,
    Panel,
    Panes,
    Row,
    RowList,
    StateView,
    Tone,
    ask_folder,
    hbox,
    vbox,
)
from inspector.gui.kit.picker import Picker
from inspector.gui.pages.sees.viewer import TextViewer
from inspector.model import Span
from inspector.model.health import AgentsFile, Briefing, SentSummary
from inspector.text.paths import project_name


@dataclass(frozen=True)
class _Part:
    """With no `text`, `reason` is shown in its place."""

    caption: str
    text: str
    reason: str = ""
    mark: Span | None = None


class SeesPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._folders: list[str] = []
        self.project = Picker("The project that the task starts in", self._choices())
        self.project.setMinimumContentsLength(24)
        self._budget, self._bar = ElidedLabel(role="muted"), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("The share of the summary's budget that is used")
        self._bar.setFixedWidth(140)
        self.rows, self._viewer = RowList("What is sent"), TextViewer("The text")
        self._viewer.setProperty("role", "bare")
        self._viewer.document().setDocumentMargin(12)
        self._shown = StateView(self._viewer)
        self._panel = Panel("The text", self._shown)
        self._state = StateView(Panes("sees", (Panel("In this order", self.rows), 1), (self._panel, 2)))
        head = hbox(Label("A task in", wrap=False), self.project, self._bar, self._budget, gap=12, grow=self._budget)
        self.setLayout(vbox(head, self._state, grow=self._state))
        self.setFocusProxy(self.rows)
        self.project.activated.connect(self._ask)
        self.rows.chosen.connect(self._show_part)

    def refresh(self) -> None:
        self.host.run(jobs.projects, done=self._add_projects, key="sees-projects")
        self._ask()

    def reveal(self, target: Path | str) -> None:
        """Show what a task in this folder gets."""
        self._add_projects([str(target)])
        self.project.set_value(str(target))
        self._ask()

    def choose_folder(self) -> None:
        current = self.project.value()
        ask_folder(self, "The folder that the task starts in", self.reveal, Path(current) if current else None)

    def text(self) -> str:
        row = self.rows.current()
        return str(row.data.text) if row else ""

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text())
        self.host.tell("Copied.")

    def _choices(self) -> dict[str, str]:
        names = Counter(map(project_name, self._folders))
        labels = {
            folder: folder if names[project_name(folder)] > 1 else project_name(folder) for folder in self._folders
        }
        return {"": "Any project"} | labels

    def _add_projects(self, folders: list[str]) -> None:
        self._folders = list(dict.fromkeys([*self._folders, *folders]))
        self.project.set_choices(self._choices())

    def _ask(self) -> None:
        self.host.run(jobs.briefing, self.project.value(), done=self._show, failed=self._state.show_error, key="sees")

    def _show(self, briefing: Briefing) -> None:
        summary = briefing.summary
        self._bar.setRange(0, summary.limit)
        self._bar.setValue(min(summary.size, summary.limit))
        self._budget.setText(summary.budget)
        self._budget.set_tone(Tone.WARNING if summary.cut or summary.withheld else Tone.NEUTRAL)
        self.rows.set_rows([*_summary_rows(summary), *(map(_file_row, briefing.agents_files)), *_no_file(briefing)])
        self._state.show_content()

    def _show_part(self, row: Row | None) -> None:
        part: _Part = row.data if row else _Part("", "")
        self._panel.title.setText(part.caption)
        self._viewer.show_text(part.text, part.mark)
        if part.text:
            self._shown.show_content()
        else:
            self._shown.show_empty("Nothing is sent", part.reason)
        self.commands_changed.emit()


def _summary_rows(summary: SentSummary) -> list[Row]:
    mark = (len(summary.head), len(summary.head) + len(summary.marker)) if summary.marker else None
    sent = _Part("The summary, as it is sent", summary.text, summary.withheld or "", mark)
    tone = Tone.WARNING if summary.withheld else Tone.GOOD
    rows = [Row("summary", "Memory summary", summary.withheld or summary.budget, _badge(summary.text), tone, data=sent)]
    if summary.cut_lines:
        lines = "Lines {} to {}".format(*summary.cut_lines)
        cut = _Part(f"{lines} of the summary, which no task ever sees", summary.cut)
        rows.append(Row("cut", "Cut out of the middle", lines, _badge(""), Tone.DANGER, data=cut))
    return rows


def _file_row(file: AgentsFile) -> Row:
    place = "Every project" if file.is_global else file.path.parent.name
    part = _Part(" · ".join(filter(None, (file.text and file.note, str(file.path)))), file.text, file.note or "")
    tone = Tone.NEUTRAL if not file.text else Tone.WARNING if file.note else Tone.GOOD
    about = f"{place} · {file.note or f'{file.size:,} bytes'}"
    return Row(f"{file.is_global} {file.path}", file.path.name, about, _badge(file.text), tone, data=part)


def _no_file(briefing: Briefing) -> list[Row]:
    if briefing.project is None or not all(file.is_global for file in briefing.agents_files):
        return []
    part = _Part(str(briefing.project), "", "There is no AGENTS.md between the project's root and this folder.")
    return [Row("none", "No AGENTS.md", briefing.project.name, tone=Tone.NEUTRAL, data=part)]


def _badge(text: str) -> str:
    return "Sent" if text else "Not sent"
