"""What can be done on the page, and the table of it."""

from __future__ import annotations

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QSpinBox

from inspector.gui.kit import (
    Card,
    Command,
    Dialog,
    HighlightedText,
    Label,
    Mode,
    PageSpec,
    Row,
    RowList,
    ask_file,
    ask_text,
    confirm,
    flow,
    hbox,
    one_line,
)
from inspector.plugins.recall.codex.setup import plan_install, plan_uninstall
from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.page import jobs
from inspector.plugins.recall.page.items import passage_row
from inspector.plugins.recall.page.view import RecallPage
from inspector.plugins.recall.passages import Tier


def _write(page: RecallPage, title: str, relation: str = "") -> None:
    old = page.passage if relation else None
    links = {relation: [old.id]} if old else {}

    def offer(text: str = "", is_private: bool = False) -> None:
        private = QCheckBox("Private: never send it to Codex")
        private.setChecked(is_private or bool(old and old.private))
        private.setEnabled(not (old and old.private))
        above = [Card(HighlightedText(one_line(old.text, 400)))] if old else []
        ask_text(page, title, lambda typed: store(typed, private.isChecked()), *above, private, text=text, ok="Store")

    def store(text: str, is_private: bool) -> None:
        def failed(error: Exception) -> None:
            offer(text, is_private)  # what was typed is not lost
            page.host.show_error(error)

        page.run(jobs.add, text, is_private, links, mode=Mode.RECORD, done=page.show_stored, failed=failed)

    offer()


def _change(page: RecallPage, **changes: Any) -> None:
    if page.passage:
        page.run(partial(Recall.change, **changes), page.passage.id, mode=Mode.RECORD)


def _set_importance(page: RecallPage) -> None:
    dialog, number = Dialog(page, "How important is this passage?", "Save", 400), QSpinBox()
    number.setAccessibleName("Importance")
    number.setRange(1, 10)
    number.setValue(page.passage.importance if page.passage else 1)
    dialog.add(Label("An important passage ranks a little higher and fades more slowly."), hbox(number, None))
    number.setFocus()
    dialog.answer(number.value, lambda importance: _change(page, importance=importance))


@flow
async def _undo(page: RecallPage) -> None:
    if passage := page.passage:
        message = "What it replaced comes back. This passage is archived, unless duplicates were only merged into it."
        await confirm(page, "Undo this change of mind?", message, "Undo")
        page.run(Recall.undo, passage.id, mode=Mode.RECORD)


@flow
async def _delete(page: RecallPage) -> None:
    if passage := page.passage:
        message = f"{one_line(passage.line, 200)}\n\nIt is erased for good, and no import brings it back."
        await confirm(page, "Delete this passage?", message, "Delete", grave=True)
        page.run(Recall.delete, [passage.id], mode=Mode.RECORD)


def _can_undo(page: RecallPage) -> bool:
    detail = page.shown
    return bool(detail and any(link.new == detail.passage.id and not link.undone for link in detail.links))


@flow
async def _import(page: RecallPage, *, from_file: bool) -> None:
    file = await ask_file(page, "Import Markdown or JSON lines") if from_file else None
    summary = await page.run(
        jobs.import_passages, file, mode=Mode.APART, key="recall-import", failed=page.host.show_error
    )
    page.host.tell(summary)
    page.refresh()


@flow
async def _consolidate(page: RecallPage) -> None:
    moves, merges = await page.run(jobs.proposals, key="recall-tidying")
    if not (moves or merges):
        page.host.tell("No passage is due to change state, and none is a near duplicate.")
        return
    moved = tuple(
        passage_row(move.passage)._replace(subtitle=f"Strength {move.strength:.2f}", badge=f"to {move.tier}")
        for move in moves
    )
    merged = tuple(
        passage_row(each, "merge:")._replace(subtitle=f"Into: {one_line(merge.keep.text)}")
        for merge in merges
        for each in merge.duplicates
    )
    groups = (Row("moves", "Changes of state", children=moved), Row("merges", "Near duplicates", children=merged))
    dialog, rows = Dialog(page, "Consolidate", "Apply", 640), RowList("Proposed changes")
    rows.set_rows([group for group in groups if group.children], choose=False)
    rows.setMinimumHeight(300)
    box = QCheckBox("Also merge the near duplicates")
    box.setEnabled(bool(merges))
    dialog.add(Label("Nothing is deleted, and each change can be taken back.", "muted"), rows, box, grow=rows)
    also_merge = await dialog.answer(box.isChecked)
    page.run(Recall.tidy, moves, merges if also_merge else [], mode=Mode.RECORD)


def _install(page: RecallPage) -> None:
    dialog, hook = Dialog(page, "Add recall to Codex", "Preview"), QCheckBox("Also recall passages for every message")
    dialog.add(Label("Codex gets three tools: recall, remember and review. Private passages never reach it."), hook)
    dialog.answer(hook.isChecked, partial(page.host.preview, plan_install))


def _has_passage(page: RecallPage) -> bool:
    return page.passage is not None


def _is_current(page: RecallPage) -> bool:
    return bool(page.passage and not page.passage.replaced_by)


def _is_installed(page: RecallPage) -> bool:
    return bool(page.overview and page.overview.installed)


def _is_ready(page: RecallPage) -> bool:
    return page.overview is not None and not page.overview.fetch


def _flip_archived(page: RecallPage) -> None:
    if passage := page.passage:
        _change(page, archived=not (passage.tier is Tier.ARCHIVED or passage.outdated))


def _flip_private(page: RecallPage) -> None:
    if passage := page.passage:
        _change(page, private=not passage.private)


_add = partial(_write, title="Add a passage")
_replace = partial(_write, title="Replace this passage", relation="replaces")
_build_on = partial(_write, title="Build on this passage", relation="builds_on")
_in_menu = partial(Command, button=False)

COMMANDS = (
    Command("Add…", "A", _add, "Store a passage.", _is_ready),
    Command("Replace…", "R", _replace, "Store a passage that takes this one's place.", _is_current),
    Command("Build on…", "B", _build_on, "Store a passage that extends this one.", _is_current),
    Command("Undo change…", "U", _undo, "Take back what this passage replaced or built on.", _can_undo),
    Command("Consolidate…", "C", _consolidate, "Age the passages and find near duplicates.", _is_ready),
    _in_menu("Type a query", "Q", RecallPage.focus_query),
    _in_menu("Make private or public", "P", _flip_private, enabled=_has_passage),
    _in_menu("Archive or restore", "X", _flip_archived, enabled=_has_passage),
    _in_menu("Delete…", "Delete", _delete, enabled=_has_passage),
    _in_menu("Set importance…", "M", _set_importance, enabled=_has_passage),
    _in_menu("Import a file…", "I", partial(_import, from_file=True), enabled=_is_ready),
    _in_menu("Import Codex's memory", "", partial(_import, from_file=False), enabled=_is_ready),
    _in_menu("Add recall to Codex…", "", _install, enabled=_is_ready),
    _in_menu("Remove recall from Codex…", "", lambda page: page.host.preview(plan_uninstall), enabled=_is_installed),
)

_SUMMARY = "Passages that you chose to keep, found by meaning."
PAGE = PageSpec("recall", "Recall", RecallPage, _SUMMARY, 120, COMMANDS, is_set_up=jobs.is_set_up)
