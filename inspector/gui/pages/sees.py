"""What Codex sees: the parts of the text that the next task starts with, and the chosen one in full."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.codex.in_force import InForce, in_force
from inspector.gui.entries.fixes import trim
from inspector.gui.kit.dialogs import ask_folder
from inspector.gui.kit.host import Host
from inspector.gui.kit.labels import Button, ElidedLabel, Label, Picker, progress_bar
from inspector.gui.kit.layout import Panel, Panes, StateView, hbox, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import Command, Page, PageSpec
from inspector.gui.kit.text import TextViewer
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import facade
from inspector.model import InspectorError, Span
from inspector.model.health import AgentsFile, Briefing, SentSummary
from inspector.text.paths import project_name

if TYPE_CHECKING:
    from inspector.workspace import Workspace


class _Part(NamedTuple):
    """With no `text`, `reason` is shown in its place."""

    caption: str
    text: str
    reason: str = ""
    mark: Span | None = None


def _look(workspace: Workspace, project: str | None) -> tuple[Briefing, InForce, SentSummary]:
    """The last is the summary as it would be sent, even while memory is switched off."""
    briefing, stored = workspace.health.sees(project), SentSummary(0)
    with suppress(InspectorError):  # there is none
        stored = workspace.room.cut().sent if briefing.summary.withheld else briefing.summary
    return briefing, in_force(workspace.home, briefing.project), stored


class SeesPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._folders: list[str] = []
        self.project = Picker("The project that the task starts in", self._choices(), letters=24)
        self._budget = ElidedLabel(role="muted")
        self._bar = progress_bar("The share of the summary's budget that is used", 140)
        self.rows, self._viewer = RowList[_Part]("What is sent"), TextViewer("The text")
        self._viewer.setProperty("role", "bare")
        self._viewer.document().setDocumentMargin(12)
        self._shown = StateView(self._viewer)
        self._panel = Panel("The text", self._shown)
        self._state = StateView(Panes("sees", (Panel("What a task starts with", self.rows), 1), (self._panel, 2)))
        self._trim = Button("Trim to fit…", lambda: trim(host), "primary")
        self._trim.hide()
        start = Label("A task in", wrap=False), self.project
        head = hbox(*start, self._bar, self._budget, self._trim, gap=12, grow=self._budget)
        self.setLayout(vbox(head, self._state, grow=self._state))
        self.setFocusProxy(self.rows)
        self.project.activated.connect(self._ask)
        self.rows.chosen.connect(self._show_part)

    def refresh(self) -> None:
        self.host.run(facade.health.projects, done=self._add_projects, key="sees-projects")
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
        return part.text if (part := self.rows.value()) else ""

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
        project = self.project.value() or None
        self.host.run(_look, project, done=self._show, failed=self._state.show_error, key="sees")

    def _show(self, found: tuple[Briefing, InForce, SentSummary]) -> None:
        briefing, settings, stored = found
        summary = briefing.summary
        self._bar.setRange(0, summary.limit)
        self._bar.setValue(min(summary.size, summary.limit))
        self._budget.setText(summary.budget)
        self._budget.set_tone(Tone.WARNING if summary.cut or summary.withheld else Tone.NEUTRAL)
        self._trim.setVisible(bool(stored.cut))
        files = [*_rules_rows(briefing), *map(_file_row, briefing.agents_files), *_no_file(briefing)]
        memory = _summary_rows(summary, stored)
        self.rows.set_rows([*memory, *_developer_rows(settings), *files, *_settings_rows(settings)])
        self._state.show_content()

    def _show_part(self) -> None:
        part = self.rows.value() or _Part("", "")
        self._panel.title.setText(part.caption)
        self._viewer.show_text(part.text, part.mark)
        if part.text:
            self._shown.show_content()
        else:
            self._shown.show_empty("Nothing is sent", part.reason)


def _summary_rows(summary: SentSummary, stored: SentSummary) -> list[Row[_Part]]:
    mark = (len(summary.head), len(summary.head) + len(summary.marker)) if summary.marker else None
    sent = _Part("The summary, as it is sent", summary.text, summary.withheld or "", mark)
    tone = Tone.WARNING if summary.withheld else Tone.GOOD
    rows = [Row("summary", "Memory summary", summary.withheld or summary.budget, _badge(summary.text), tone, data=sent)]
    if summary.withheld and stored.text:
        unsent = _Part("The summary, as it would be sent", stored.text)
        rows.append(Row("stored", "With memory switched on", stored.budget, tone=Tone.NEUTRAL, data=unsent))
    if stored.cut_lines:
        lines = "Lines {} to {}".format(*stored.cut_lines)
        cut = _Part(f"{lines} of the summary, which no task ever sees", stored.cut)
        rows.append(
            Row("cut", "Cut out of the middle", f"{lines}: Codex never sees them", _badge(""), Tone.DANGER, data=cut)
        )
    return rows


def _rules_rows(briefing: Briefing) -> Iterator[Row[_Part]]:
    if briefing.rules:
        part = _Part("Sent by the guard, in this project alone", briefing.rules)
        yield Row("rules", "Rules for this project", "Sent by the guard", "Sent", Tone.GOOD, data=part)


def _file_row(file: AgentsFile) -> Row[_Part]:
    place = "Every project" if file.is_global else file.path.parent.name
    part = _Part(" · ".join(filter(None, (file.text and file.note, str(file.path)))), file.text, file.note or "")
    tone = Tone.NEUTRAL if not file.text else Tone.WARNING if file.note else Tone.GOOD
    about = f"{place} · {file.note or f'{file.size:,} bytes'}"
    return Row(f"{file.is_global} {file.path}", file.path.name, about, _badge(file.text), tone, data=part)


def _developer_rows(settings: InForce) -> Iterator[Row[_Part]]:
    for file in (each for each in settings.files if each.instructions):
        part, about = _Part(str(file.path), file.instructions), f"From the {file.origin} settings"
        yield Row(f"developer {file.origin}", "Developer instructions", about, "Sent", Tone.GOOD, data=part)


def _settings_rows(settings: InForce) -> Iterator[Row[_Part]]:
    for file in settings.files:
        part = _Part(str(file.path), "\n".join(file.settings), "No setting in this file bears on memory.")
        title = f"{file.origin.capitalize()} settings"
        yield Row(f"{file.origin} {file.path}", title, str(file.path), tone=Tone.NEUTRAL, data=part)
    if settings.note:
        yield Row("link", "A linked folder", settings.note, tone=Tone.WARNING, data=_Part("Note", settings.note))


def _no_file(briefing: Briefing) -> list[Row[_Part]]:
    if briefing.project is None or not all(file.is_global for file in briefing.agents_files):
        return []
    part = _Part(str(briefing.project), "", "There is no AGENTS.md between the project's root and this folder.")
    return [Row("none", "No AGENTS.md", briefing.project.name, tone=Tone.NEUTRAL, data=part)]


def _badge(text: str) -> str:
    return "Sent" if text else "Not sent"


_COMMANDS = (
    Command("Trim the summary…", "T", lambda page: trim(page.host), "Make it fit Codex's limit.", button=False),
    Command("Choose a folder…", "P", SeesPage.choose_folder, "See what a task in any other folder gets."),
    Command(
        "Copy",
        "C",
        lambda page: page.host.copy(page.text()),
        "Copy the text on the right.",
        lambda page: bool(page.text()),
    ),
)
SEES = PageSpec("sees", "What Codex sees", SeesPage, "The exact text that the next task starts with.", 70, _COMMANDS)
