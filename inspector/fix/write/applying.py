"""Applies a plan: checks that it still fits, writes the files through the journal, and records the decision."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from inspector.codex.home import Home
from inspector.context import Context
from inspector.fix.files import change, exact_bytes, exact_text, is_well_formed, line_ending, outdated, real, store_of
from inspector.fix.undo.undoing import added_to, load_weave, made_folders, save_made_folders, save_weaves, unravel
from inspector.fix.undo.weave import Weave
from inspector.fix.write.journal import Journal, carry_out, sole_writer, stores_held
from inspector.fix.write.swap import Swap
from inspector.history.history import History
from inspector.ledger.ledger import new_id
from inspector.model import Decision, InspectorError
from inspector.model.plan import Change, Plan, PlanOutdated
from inspector.storage.files import read_file


def apply(context: Context, plan: Plan) -> Decision:
    if plan.is_empty:
        raise InspectorError("There is nothing to change.")
    try:
        with sole_writer(context), stores_held(context.home, plan.stores):
            with context.ledger.transaction():
                pass  # a ledger that cannot take the decision stops us before any file is touched
            _save_version(context, plan)
            decision, changes, weaves = (_undoing if plan.undoes else _doing)(context, plan)
            journal = _journal(context, plan, changes, weaves)

            def record() -> None:
                for added in added_to(context.ledger.decisions(), decision) if plan.undoes else ():
                    context.ledger.save(replace(added, undone=decision.undone))
                context.ledger.save(decision)
                save_weaves(context.ledger, weaves)
                standing = (folder for folder in made_folders(context.ledger) if folder.is_dir())
                save_made_folders(context.ledger, {*standing, *journal.made})

            carry_out(context, journal, record)
    finally:
        context.reload()
    _save_version(context, plan)
    return decision


def _doing(context: Context, plan: Plan) -> tuple[Decision, Sequence[Change], dict[Path, Weave]]:
    if any(made.id == plan.decision.id for made in context.ledger.decisions()):
        raise PlanOutdated("This plan has already been applied.")
    changes, weaves = [_brought_up_to_date(context.home, planned) for planned in plan.changes], {}
    for each in changes:
        weave = weaves[each.path] = load_weave(context.ledger, each.path)
        weave.follow(each.before)
        weave.change(plan.decision.id, each.after)
        if each.after is None:
            weave.mode = stat.S_IMODE(each.path.stat().st_mode)
    return replace(plan.decision, time=datetime.now(UTC)), changes, weaves


def _brought_up_to_date(home: Home, planned: Change) -> Change:
    """The change for the file as it is now. Outside a store, text appended since the preview is kept."""
    current, before, after = read_file(planned.path), planned.before or b"", planned.after
    if current == planned.before:
        return planned
    if current is None or after is None or planned.before is None or store_of(home, planned.path):
        raise outdated(planned.file)
    if current.startswith(before):
        if after.startswith(before):  # we append too, and go last, so that a half-written line stays whole
            merged = _followed_by(current, after[len(before) :])
        else:
            merged = after + current[len(before) :]
        if is_well_formed(planned.path, merged):
            return change(home, planned.path, current, merged)
    raise outdated(planned.file)


def _followed_by(data: bytes, more: bytes) -> bytes:
    if not data or data.endswith((b"\n", b"\r")) or more.startswith((b"\n", b"\r")):
        return data + more
    return data + exact_bytes(line_ending(exact_text(data))) + more


def _undoing(context: Context, plan: Plan) -> tuple[Decision, Sequence[Change], dict[Path, Weave]]:
    if plan.decision not in context.ledger.decisions():
        raise PlanOutdated("That decision was undone or purged after the preview, so nothing was written.")
    changes, weaves, _ = unravel(context, plan.decision)
    for differing in set(changes) ^ set(plan.changes):
        raise outdated(differing.file)
    return replace(plan.decision, undone=datetime.now(UTC)), changes, weaves


def _journal(context: Context, plan: Plan, changes: Sequence[Change], weaves: dict[Path, Weave]) -> Journal:
    token, swaps = new_id(), []
    made: set[Path] = set()
    emptied: set[Path] = set()
    ours = made_folders(context.ledger)
    for number, each in enumerate(changes):
        path, layout = real(each.path), store_of(context.home, each.path)
        if layout is not None and not context.home.store_path(layout).is_dir():
            raise outdated(context.home.store_path(layout))  # a store is never created
        made.update(folder for folder in path.parents if not folder.exists())
        emptied.update(ours.intersection(path.parents) if each.after is None else ())
        spare = _working_folder(context, path) / f".inspector-{token}-{number}"
        mode = weaves[each.path].mode if each.before is None else None
        swaps.append(Swap(path, each.before, each.after, spare, mode, appendable=layout is None))
    name = "undo" if plan.undoes else plan.decision.action.value
    folders = tuple(sorted(made)), tuple(sorted(emptied))
    return Journal(token, name, tuple(swaps), *folders, plan.stores, plan.threads, plan.codex)


def _working_folder(context: Context, path: Path) -> Path:
    """A rename needs the same file system, and Codex shows any stray file in a store to its model."""
    nearest = next(folder for folder in path.parents if folder.exists())
    if (layout := store_of(context.home, path)) is not None:
        for folder in (real(context.home.store_path(layout)).parent, context.data):
            if os.access(folder, os.W_OK) and _same_mount(folder, nearest):
                return folder
    return nearest  # for a store that is a file system of its own there is no other place


def _same_mount(first: Path, second: Path) -> bool:
    """A bind mount shares its device. Linux gives it away by how it refuses to rename a file that does not exist."""
    absent = f".inspector-{new_id()}"
    try:
        (first / absent).rename(second / absent)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
    return first.stat().st_dev == second.stat().st_dev


def _save_version(context: Context, plan: Plan) -> None:
    if plan.stores:
        with suppress(InspectorError):  # undo does not depend on the history
            History(context).record()
