"""The fixes, each from its question to its preview."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QCheckBox

from inspector.gui.jobs import fixes
from inspector.gui.jobs.review import CAME_BACK
from inspector.gui.kit import (
    Button,
    Card,
    ChoiceDialog,
    EntryCommand,
    HighlightedText,
    Host,
    Label,
    Row,
    Selection,
    Tone,
    ask_folder,
    ask_text,
)
from inspector.text.wording import clip

_GLOBAL = Row("", "Every project", "The AGENTS.md of your Codex home", icon="home")


def demote(host: Host, selection: Selection) -> None:
    host.preview(fixes.plan_demote, selection.entries, selection.span, applied=selection.advance)


def reword(host: Host, selection: Selection) -> None:
    entry, span = selection.entry, selection.span

    def preview(wording: str) -> None:
        host.preview(fixes.plan_reword, entry, wording, span, applied=selection.advance)

    def ask(draft: str) -> None:
        today = Card(Label("Today", "section"), HighlightedText(clip(entry.text, 700), [span] if span else []))
        prompt = Label("New wording for the marked words" if span else "New wording", "section")
        ask_text(host.window, "Reword", preview, today, prompt, text=draft, ok="Preview")

    if span:
        ask(entry.text[span[0] : span[1]])
    else:
        condition = next((finding.condition for finding in selection.findings if finding.condition), None)
        _fetch(host, ask, fixes.draft, entry, condition)


def restrict(host: Host, selection: Selection) -> None:
    def ask(rows: list[Row]) -> None:
        whole = QCheckBox("Also restrict every other memory that came from that project")

        def preview(project: str) -> None:
            arguments = (selection.entries, project, selection.span, whole.isChecked())
            host.preview(fixes.plan_restrict, *arguments, applied=selection.advance)

        _ask_project(host, "Restrict to a project", "Codex is told to follow it only there.", rows, preview).add(whole)

    if selection.project and len(selection.entries) > 1:
        host.preview(fixes.plan_restrict, selection.entries, selection.project, None, False, applied=selection.advance)
    else:
        _fetch(host, ask, fixes.project_choices, selection.entry, selection.project)


def retire(host: Host, selection: Selection) -> None:
    def preview(project: str) -> None:
        own = selection.entries if project == selection.project else ()
        host.preview(fixes.plan_retire, own, project, applied=selection.advance)

    def ask(rows: list[Row]) -> None:
        _ask_project(host, "Retire a project", "Every memory that came from it alone is demoted.", rows, preview)

    if selection.project:
        preview(selection.project)
    else:
        _fetch(host, ask, fixes.project_choices, selection.entry, None)


def move(host: Host, selection: Selection) -> None:
    def preview(project: str) -> None:
        host.preview(fixes.plan_move, selection.entries, project or None, selection.span, applied=selection.advance)

    def ask(rows: list[Row]) -> None:
        rows.insert(1 if selection.project else 0, _GLOBAL)
        advice = "It becomes an instruction that you own, and leaves Codex’s memory. Where should it apply?"
        _ask_project(host, "Move to AGENTS.md", advice, rows, preview)

    _fetch(host, ask, fixes.project_choices, selection.entry, selection.project)


def forget(host: Host, selection: Selection) -> None:
    def preview(thread_id: str) -> None:
        host.preview(fixes.plan_forget, thread_id, applied=selection.advance)

    def ask(rows: list[Row]) -> None:
        if len(rows) > 1:
            advice = "This entry came from several. The preview shows what else rests on the one you choose."
            ChoiceDialog(host.window, "Forget a conversation", advice, rows, preview).open()
        elif rows:
            preview(rows[0].key)
        else:
            host.tell("No conversation is known behind this entry. Demote it instead.", Tone.WARNING)

    _fetch(host, ask, fixes.thread_choices, selection.entry)


def replace(host: Host, selection: Selection) -> None:
    def preview(newer: str) -> None:
        host.preview(fixes.plan_replace, selection.entry, newer, applied=selection.advance)

    def ask(rows: list[Row]) -> None:
        advice = f"Which entry takes over from “{clip(selection.entry.text, 140)}”?"
        ChoiceDialog(host.window, "Replace with a newer entry", advice, rows, preview).open()

    named = [each.entry for finding in selection.findings for each in finding.evidence if each.entry]
    _fetch(host, ask, fixes.successor_choices, selection.entry, named)


def apply_again(host: Host, selection: Selection) -> None:
    returned = next(finding.entry for finding in selection.findings if finding.rule == CAME_BACK)
    host.preview(fixes.plan_again, returned, applied=selection.advance)


def _fetch(host: Host, ask: Callable[[Any], object], job: Callable[..., Any], *arguments: Any) -> None:
    host.run(job, *arguments, done=ask, failed=host.show_error, key="question")


def _ask_project(host: Host, title: str, advice: str, rows: list[Row], then: Callable[[str], object]) -> ChoiceDialog:
    dialog = ChoiceDialog(host.window, title, advice, rows, then)

    def browse() -> None:
        dialog.reject()
        ask_folder(host.window, title, lambda folder: then(str(folder)))

    dialog.footer.insertWidget(0, Button("Another folder…", browse))
    dialog.open()
    return dialog


def _single(selection: Selection) -> bool:
    return len(selection.entries) == 1


def _came_back(selection: Selection) -> bool:
    return any(finding.rule == CAME_BACK for finding in selection.findings)


AGAIN = EntryCommand("Apply the fix again…", "A", apply_again, "Repeat your fix on what came back.", _came_back)
FIXES = (
    EntryCommand("Demote…", "D", demote, "Take it out of what Codex is sent.", button=True),
    EntryCommand("Reword…", "E", reword, "Say it better, starting from a draft.", _single, button=True),
    EntryCommand("Restrict…", "R", restrict, "Limit it to one project.", button=True),
    EntryCommand("Move…", "M", move, "Put it in an AGENTS.md, and demote the memory.", button=True),
    AGAIN,
    EntryCommand("Replace…", "P", replace, "Demote it in favour of a newer entry.", _single),
    EntryCommand("Retire its project…", "T", retire, "Demote every memory of a project that is over."),
    EntryCommand("Forget its conversation…", "X", forget, "Exclude a conversation from Codex’s memory.", _single),
)
