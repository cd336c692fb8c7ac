"""The fixes, each from its question to the Request that is previewed."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox

from inspector.gui.entries.jobs import CAME_BACK, project_choices, successor_choices, thread_choices
from inspector.gui.kit.dialogs import ChoiceDialog, TextDialog, ask_folder
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import Job, Later, flow
from inspector.gui.kit.labels import Button, Label
from inspector.gui.kit.layout import Item
from inspector.gui.kit.page import EntryCommand, Selection
from inspector.gui.kit.text import text_card
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import facade
from inspector.model import Action
from inspector.model.plan import Request
from inspector.text.wording import clip

T = TypeVar("T")
_GLOBAL: Row = Row("", "Every project", "The AGENTS.md of your Codex home", icon="home")


def _preview(host: Host, selection: Selection, request: Request) -> None:
    host.preview(facade.fixes.plan, request, applied=selection.advance)


def _fetch(host: Host, job: Callable[..., T], *arguments: object) -> Job[T]:
    return host.run(job, *arguments, failed=host.show_error, key="question")


def demote(host: Host, selection: Selection) -> None:
    _preview(host, selection, Request(Action.DEMOTE, selection.entries, selection.span))


@flow
async def reword(host: Host, selection: Selection, suggested: str = "") -> None:
    """`suggested` is a model's wording for the whole entry."""
    entry, span = selection.entry, None if suggested else selection.span
    if suggested:
        prompt, draft = "New wording, as the model suggests it", suggested
    elif span:
        prompt, draft = "New wording for the marked words", entry.text[span[0] : span[1]]
    else:
        condition = next((finding.condition for finding in selection.findings if finding.condition), None)
        prompt, draft = "New wording", await _fetch(host, facade.fixes.draft, entry, condition)
    today = text_card("Today", clip(entry.text, 700), [span] if span else [])
    wording = await TextDialog(host.window, "Reword", "Preview", draft, today, Label(prompt, "section")).ask()
    _preview(host, selection, Request(Action.REWORD, [entry], span, wording=wording))


@flow
async def restrict(host: Host, selection: Selection) -> None:
    project, whole = selection.project, False
    if not project or _single(selection):
        rows = await _fetch(host, project_choices, selection.entry, project)
        box = QCheckBox("Also restrict every other memory that came from that project")
        project = await _ask_project(host, "Restrict to a project", "Codex is told to follow it only there.", rows, box)
        whole = box.isChecked()
    span = None if whole else selection.span
    _preview(host, selection, Request(Action.RESTRICT, selection.entries, span, project=project, whole_project=whole))


@flow
async def retire(host: Host, selection: Selection) -> None:
    project, own = selection.project, selection.entries
    if not project:
        rows, own = await _fetch(host, project_choices, selection.entry, None), ()
        project = await _ask_project(host, "Retire a project", "Every memory that came from it alone is demoted.", rows)
    _preview(host, selection, Request(Action.RETIRE, own, project=project, whole_project=True))


@flow
async def move(host: Host, selection: Selection) -> None:
    rows = await _fetch(host, project_choices, selection.entry, selection.project)
    rows.insert(1 if selection.project else 0, _GLOBAL)
    advice = "It becomes an instruction that you own, and leaves Codex’s memory. Where should it apply?"
    project = await _ask_project(host, "Move to AGENTS.md", advice, rows)
    _preview(host, selection, Request(Action.MOVE, selection.entries, selection.span, to=project or None))


@flow
async def forget(host: Host, selection: Selection) -> None:
    if not (rows := await _fetch(host, thread_choices, selection.entry)):
        host.tell("No conversation is known behind this entry. Demote it instead.", Tone.WARNING)
        return
    thread = rows[0].key
    if len(rows) > 1:
        advice = "This entry came from several. The preview shows what else rests on the one you choose."
        thread = await ChoiceDialog(host.window, "Forget a conversation", advice, rows).ask()
    _preview(host, selection, Request(Action.FORGET, thread=thread))


@flow
async def supersede(host: Host, selection: Selection) -> None:
    named = [each.entry for finding in selection.findings for each in finding.evidence if each.entry]
    rows = await _fetch(host, successor_choices, selection.entry, named)
    advice = f"Which entry takes over from “{clip(selection.entry.text, 140)}”?"
    newer = await ChoiceDialog(host.window, "Replace with a newer entry", advice, rows).ask()
    _preview(host, selection, Request(Action.REPLACE, selection.entries, newer=newer))


def apply_again(host: Host, selection: Selection) -> None:
    returned = next(finding.entry for finding in selection.findings if finding.rule == CAME_BACK)
    host.preview(facade.fixes.plan_again, returned, applied=selection.advance)


def _ask_project(host: Host, title: str, advice: str, rows: list[Row], *below: Item) -> Later[str]:
    dialog = ChoiceDialog(host.window, title, advice, rows)

    def choose(folder: Path) -> None:
        dialog.reject()
        dialog.choice.finish(str(folder))

    dialog.footer.insertWidget(0, Button("Another folder…", lambda: ask_folder(dialog, title, choose)))
    if below:
        dialog.add(*below)
    return dialog.ask()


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
    EntryCommand("Replace…", "P", supersede, "Demote it in favour of a newer entry.", _single),
    EntryCommand("Retire its project…", "T", retire, "Demote every memory of a project that is over."),
    EntryCommand("Forget its conversation…", "X", forget, "Exclude a conversation from Codex’s memory.", _single),
)
