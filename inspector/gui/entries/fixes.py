"""The fixes, each from its question to the Request that is previewed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox

from inspector.gui.entries.jobs import CAME_BACK, successor_choices, thread_choices
from inspector.gui.kit.dialogs import ChoiceDialog, Dialog, TextDialog, ask_folder, confirm
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import Job, Later, flow
from inspector.gui.kit.labels import Button, Label, Picker
from inspector.gui.kit.layout import Column, Item, Panel
from inspector.gui.kit.page import EntryCommand, Selection
from inspector.gui.kit.text import HighlightedText, text_card, tick_row
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import facade, reload
from inspector.model import Action, Entry
from inspector.model.plan import Request
from inspector.text.paths import project_key, project_name
from inspector.text.wording import clip, count, day, dotted

T = TypeVar("T")
_GLOBAL: Row = Row("", "Every project", "The AGENTS.md of your Codex home", icon="home")
_WHY_GUARD = (
    "Codex sends its one summary to every project, so for now the rule only names its project there. The guard, a "
    "small hook, sends it to that project alone. You install it here and trust it in Codex, once."
)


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
async def restrict(host: Host, selection: Selection, *, pick: bool = False) -> None:
    project, whole = selection.project, False
    if pick or not project:
        rows = await project_rows(host, selection)
        box = QCheckBox("Also the other memories that came from that project")
        project = await ask_project(host, "Only in one project", "Codex is told to follow it only there.", rows, box)
        whole = box.isChecked()
    spared = await _ask_spared(host, f"Only in {project_name(project)}", project, selection.entries) if whole else []
    span = None if whole else selection.span
    request = Request(Action.RESTRICT, selection.entries, span, project=project, whole_project=whole, spared=spared)
    await host.preview(facade.fixes.plan, request)
    selection.advance()
    await _offer_guard(host)


@flow
async def retire(host: Host, selection: Selection) -> None:
    project, own, spared = selection.project, selection.entries, list[Entry]()
    if not project:
        rows, own = await project_rows(host, selection), ()
        project = await ask_project(host, "Remove a project’s memories", "Which project is over?", rows)
        spared = await _ask_spared(host, f"Remove the memories of {project_name(project)}", project)
    _preview(host, selection, Request(Action.RETIRE, own, project=project, whole_project=True, spared=spared))


@flow
async def move(host: Host, selection: Selection) -> None:
    rows = await project_rows(host, selection)
    rows.insert(1 if selection.project else 0, _GLOBAL)
    advice = "It becomes an instruction that you own, and leaves Codex’s memory. Where should it apply?"
    project = await ask_project(host, "Move to AGENTS.md", advice, rows)
    _preview(host, selection, Request(Action.MOVE, selection.entries, selection.span, to=project or None))


@flow
async def forget(host: Host, selection: Selection) -> None:
    if not (rows := await _fetch(host, thread_choices, selection.entry)):
        host.tell("No conversation is known behind this memory. Remove it instead.", Tone.WARNING)
        return
    thread = rows[0].key
    if len(rows) > 1:
        advice = "This memory came from several. The preview shows what else rests on the one you choose."
        thread = await ChoiceDialog(host.window, "Forget a conversation", advice, rows).ask()
    _preview(host, selection, Request(Action.FORGET, thread=thread))


@flow
async def supersede(host: Host, selection: Selection) -> None:
    named = [each.entry for finding in selection.findings for each in finding.evidence if each.entry]
    rows = await _fetch(host, successor_choices, selection.entry, named)
    advice = f"Which memory takes over from “{clip(selection.entry.text, 140)}”?"
    newer = await ChoiceDialog(host.window, "Replace with a newer memory", advice, rows).ask()
    _preview(host, selection, Request(Action.REPLACE, selection.entries, newer=newer))


def apply_again(host: Host, selection: Selection) -> None:
    returned = next(finding.entry for finding in selection.findings if finding.rule == CAME_BACK)
    host.preview(facade.fixes.plan_again, returned, applied=selection.advance)


@flow
async def remember(host: Host, text: str = "", project: str = "") -> None:
    """Ask for the words, starting from `text`. The preview offers to replace what they repeat or contradict."""
    rows = await project_rows(host, first=project)
    choices = {"": "In every project"} | {row.key: f"Only in {row.title} ({row.key})" for row in rows}
    where = Picker("Where it applies", choices, project)
    advice = Label("Say it as you would to Codex. It is sent from the next new conversation on.", "muted")
    dialog = TextDialog(host.window, "What should Codex remember?", "Preview", text, advice)
    dialog.add(where)
    text, project = await dialog.answer(lambda: (dialog.text(), where.value()))
    await host.preview(facade.fixes.plan, Request(Action.REMEMBER, wording=text, project=project))
    if project:
        await _offer_guard(host)


def trim(host: Host) -> None:
    host.preview(facade.fixes.plan, Request(Action.TRIM))


@flow
async def leave_out(
    host: Host, project: str = "", *, provider: str = "", automations: bool = False, exclusion: str | None = None
) -> None:
    """`exclusion` is the id of one that stands, whose new threads are meant. With nothing given, the user picks."""
    request = Request(Action.EXCLUDE, project=project, provider=provider, automations=automations, repeats=exclusion)
    if not (project or provider or automations or exclusion):
        rows = [Row("automations", "All automations", "Tasks that Codex runs on a schedule", icon="history")]
        others = {"automations": Request(Action.EXCLUDE, automations=True)}
        for name, threads in (await _fetch(host, facade.room.providers)).items():
            rows.append(Row(f"provider {name}", f"The provider {name}", count(threads, "conversation"), icon="info"))
            others[rows[-1].key] = Request(Action.EXCLUDE, provider=name)
        advice = "Codex stops drawing memory from these conversations."
        key = await ask_project(host, "Leave out of memory", advice, [*rows, *await project_rows(host)])
        request = others.get(key) or Request(Action.EXCLUDE, project=key)
    host.preview(facade.fixes.plan, request)


@flow
async def set_up_guard(host: Host) -> None:
    """Install, trust, check, withhold. It starts at the first step that is not done yet."""
    install = partial(facade.fixes.plan_guard, install=True)
    if not (await _fetch(host, install)).is_empty:
        await host.preview(install)
    while not (status := await _fetch(host, facade.fixes.guard)).runs:
        dialog = Dialog(host.window, "Now trust the guard in Codex", "Check again")
        dialog.cancel.setText("Later")
        dialog.add(HighlightedText(status.message))
        if status.withheld:
            dialog.add(Label(f"Until then, no project gets your {count(status.withheld, 'project rule')}."))
            back = Button("Put them back in the summary…", partial(restore_rules, host))
            back.clicked.connect(dialog.reject)
            dialog.footer.insertWidget(0, back)
        await dialog.answer(lambda: None)
        await _fetch(host, reload)
    host.changed.emit()
    if status.waiting:
        host.preview(facade.fixes.plan, Request(Action.WITHHOLD))
    else:
        host.tell("The guard runs. A project’s rules are sent to that project alone.")


def restore_rules(host: Host) -> None:
    host.preview(facade.fixes.plan, Request(Action.RESTORE))


async def _offer_guard(host: Host) -> None:
    """Once for each open home. Follow-up keeps offering it."""
    if not host.property("guard_offered") and (await host.run(facade.fixes.guard)).waiting:
        host.setProperty("guard_offered", True)
        await confirm(host.window, "One more step keeps it from other projects", _WHY_GUARD, "Set up the guard")
        set_up_guard(host)


async def _ask_spared(host: Host, title: str, project: str, taken: Sequence[Entry] = ()) -> list[Entry]:
    """The project's memories that the user unticks. Those that are `taken` anyway are not offered."""
    boxes = {entry: QCheckBox() for entry in await _fetch(host, facade.fixes.group, project) if entry not in taken}
    if not boxes:
        return []
    members = Column(*(tick_row(box, entry.text) for entry, box in boxes.items()))
    dialog = Dialog(host.window, title, "Preview", 640)
    dialog.add(Label("These came from that project alone. Untick any that should stay as it is.", "muted"))
    dialog.add(panel := Panel("", members), grow=panel)
    dialog.resize(720, min(240 + 50 * len(boxes), 560))
    return await dialog.answer(lambda: [entry for entry, box in boxes.items() if not box.isChecked()])


async def project_rows(host: Host, selection: Selection | None = None, first: str = "") -> list[Row]:
    """For `ask_project`: the selection's own projects, then the others by their last use. A key is a folder."""
    own = [first]
    if selection:
        receipt = await _fetch(host, facade.why, selection.entry.id)
        own = [selection.project or "", *receipt.projects, *selection.entry.projects]
    known = [(each.folder, day(each.last_active)) for each in await _fetch(host, facade.projects)]
    rows: dict[str, Row] = {}
    for folder, last in [*((folder, "") for folder in own if folder), *known]:
        rows.setdefault(project_key(folder), Row(folder, project_name(folder), dotted(folder, last), icon="folder"))
    return list(rows.values())


def ask_project(host: Host, title: str, advice: str, rows: list[Row], *below: Item) -> Later[str]:
    """The project picker: one of the rows, or any other folder."""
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
    EntryCommand("Remove…", "D", demote, "Take it out of what Codex is sent.", button=True),
    EntryCommand("Reword…", "E", reword, "Say it better, starting from a draft.", _single, button=True),
    EntryCommand("Only in one project…", "R", restrict, "Limit it to one project.", button=True),
    EntryCommand("Move to AGENTS.md…", "M", move, "Make it an instruction that you own.", button=True),
    EntryCommand("Only in a project that I pick…", "W", partial(restrict, pick=True), "Choose the project first."),
    AGAIN,
    EntryCommand("Replace…", "P", supersede, "Remove it in favour of a newer memory.", _single),
    EntryCommand("Its project is over…", "T", retire, "Remove every memory of a project that is over."),
    EntryCommand("Forget its conversation…", "X", forget, "Leave a conversation out of Codex’s memory.", _single),
)
