"""What can be done on the page, and the table of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QSpinBox

from inspector.gui.kit import (
    Card,
    Command,
    Dialog,
    HighlightedText,
    Label,
    PageSpec,
    Row,
    RowList,
    ask_file,
    ask_text,
    confirm,
    hbox,
    one_line,
)
from inspector.plugins.recall.codex.setup import plan_install, plan_uninstall
from inspector.plugins.recall.page import jobs
from inspector.plugins.recall.page.items import passage_row
from inspector.plugins.recall.page.view import RecallPage
from inspector.plugins.recall.passages import Passage, Tier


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

        page.host.write(jobs.add, text, is_private, links, done=page.show_stored, failed=failed, reload=False)

    offer()


def _change(page: RecallPage, **changes: Any) -> None:
    if page.passage:
        page.host.write(jobs.change, page.passage.id, changes, reload=False)


def _set_importance(page: RecallPage) -> None:
    dialog, number = Dialog(page, "How important is this passage?", "Save", 400), QSpinBox()
    number.setAccessibleName("Importance")
    number.setRange(1, 10)
    number.setValue(page.passage.importance if page.passage else 1)
    dialog.add(Label("An important passage ranks a little higher and fades more slowly."), hbox(number, None))
    dialog.accepted.connect(lambda: _change(page, importance=number.value()))
    number.setFocus()
    dialog.open()


def _undo(page: RecallPage) -> None:
    if passage := page.passage:
        message = "What it replaced comes back. This passage is archived, unless duplicates were only merged into it."
        confirm(
            page,
            "Undo this change of mind?",
            message,
            "Undo",
            lambda: page.host.write(jobs.undo, passage.id, reload=False),
        )


def _delete(page: RecallPage) -> None:
    if passage := page.passage:
        message = f"{one_line(passage.line, 200)}\n\nIt is erased for good, and no import brings it back."
        delete = partial(page.host.write, jobs.delete, passage.id, reload=False)
        confirm(page, "Delete this passage?", message, "Delete", delete, grave=True)


def _can_undo(page: RecallPage) -> bool:
    detail = page.shown
    return bool(detail and any(link.new == detail.passage.id and not link.undone for link in detail.links))


def _import(page: RecallPage, file: Path | None) -> None:
    def done(summary: str) -> None:
        page.host.tell(summary)
        page.refresh()

    page.host.run_apart(jobs.import_passages, file, key="recall-import", done=done, failed=page.host.show_error)


def _offer_tidying(page: RecallPage, found: jobs.Tidying) -> None:
    if not (found.moves or found.merges):
        page.host.tell("No passage is due to change state, and none is a near duplicate.")
        return
    moves = tuple(
        passage_row(each)._replace(subtitle=f"Strength {strength:.2f}", badge=f"to {tier}")
        for each, tier, strength in found.moves
    )
    merges = tuple(
        passage_row(each, "merge:")._replace(subtitle=f"Into: {one_line(keep.text)}")
        for keep, duplicates in found.merges
        for each in duplicates
    )
    groups = (Row("moves", "Changes of state", children=moves), Row("merges", "Near duplicates", children=merges))
    dialog, rows = Dialog(page, "Consolidate", "Apply", 640), RowList("Proposed changes")
    rows.set_rows([group for group in groups if group.children], choose=False)
    rows.setMinimumHeight(300)
    merge = QCheckBox("Also merge the near duplicates")
    merge.setEnabled(bool(merges))
    dialog.add(Label("Nothing is deleted, and each change can be taken back.", "muted"), rows, merge, grow=rows)
    dialog.accepted.connect(
        lambda: page.host.write(jobs.tidy, found if merge.isChecked() else replace(found, merges=[]), reload=False)
    )
    dialog.open()


def _consolidate(page: RecallPage) -> None:
    page.host.run(jobs.tidying, done=partial(_offer_tidying, page), key="recall-tidying")


def _install(page: RecallPage) -> None:
    dialog, hook = Dialog(page, "Add recall to Codex", "Preview"), QCheckBox("Also recall passages for every message")
    dialog.add(Label("Codex gets three tools: recall, remember and review. Private passages never reach it."), hook)
    dialog.accepted.connect(lambda: page.host.preview(plan_install, hook.isChecked()))
    dialog.open()


def _if_passage(test: Callable[[Passage], object] = lambda _: True) -> Callable[[RecallPage], bool]:
    return lambda page: bool(page.passage and test(page.passage))


def _is_ready(page: RecallPage) -> bool:
    return page.overview is not None and not page.overview.fetch


def _is_archived(page: RecallPage) -> bool:
    return bool(page.passage and (page.passage.tier is Tier.ARCHIVED or page.passage.outdated))


_current = _if_passage(lambda passage: not passage.replaced_by)

COMMANDS = (
    Command("Add…", "A", partial(_write, title="Add a passage"), "Store a passage.", _is_ready),
    Command(
        "Replace…",
        "R",
        partial(_write, title="Replace this passage", relation="replaces"),
        "Store a passage that takes this one's place.",
        _current,
    ),
    Command(
        "Build on…",
        "B",
        partial(_write, title="Build on this passage", relation="builds_on"),
        "Store a passage that extends this one.",
        _current,
    ),
    Command("Undo change…", "U", _undo, "Take back what this passage replaced or built on.", _can_undo),
    Command("Consolidate…", "C", _consolidate, "Age the passages and find near duplicates.", _is_ready),
    Command("Type a query", "Q", RecallPage.focus_query, button=False),
    Command(
        "Make private or public",
        "P",
        lambda page: _change(page, private=not page.passage.private),
        enabled=_if_passage(),
        button=False,
    ),
    Command(
        "Archive or restore",
        "X",
        lambda page: _change(page, archived=not _is_archived(page)),
        enabled=_if_passage(),
        button=False,
    ),
    Command("Delete…", "Delete", _delete, enabled=_if_passage(), button=False),
    Command("Set importance…", "M", _set_importance, enabled=_if_passage(), button=False),
    Command(
        "Import a file…",
        "I",
        lambda page: ask_file(page, "Import Markdown or JSON lines", partial(_import, page)),
        enabled=_is_ready,
        button=False,
    ),
    Command("Import Codex's memory", "", partial(_import, file=None), enabled=_is_ready, button=False),
    Command("Add recall to Codex…", "", _install, enabled=_is_ready, button=False),
    Command(
        "Remove recall from Codex…",
        "",
        lambda page: page.host.preview(plan_uninstall),
        enabled=lambda page: bool(page.overview and page.overview.installed),
        button=False,
    ),
)

PAGE = PageSpec("recall", "Recall", RecallPage, "Passages that you chose to keep, found by meaning.", 80, COMMANDS)
