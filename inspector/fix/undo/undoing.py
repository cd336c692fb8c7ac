"""Plans taking one decision back, whatever was done after it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from inspector.context import Context
from inspector.fix.files import change, is_well_formed, real, store_of
from inspector.fix.plan.effects import OPEN_THREADS, reaches_next_task, summary_warnings
from inspector.fix.plan.forget import threads_to_include
from inspector.fix.plan.outside import CONFIG_FILE, HOOKS_FILE
from inspector.fix.plan.withholding import lifted, refuse_overlong_rules, rule_changes
from inspector.fix.undo.weave import NoPlace, Weave
from inspector.health.guard import MARKER, guard_status
from inspector.history.exclusions import standing as standing_exclusions
from inspector.ledger.ledger import Ledger
from inspector.model import OWN_NOTE_SLUG, Action, Decision, InspectorError
from inspector.model.plan import Change, Plan
from inspector.projects.rules import read_rules
from inspector.storage.files import read_file

_STILL_AVAILABLE = "Nothing was changed, and the decision can still be undone."

_PLAIN = {
    Action.DEMOTE: "removal",
    Action.RETIRE: "removal",
    Action.REWORD: "rewording",
    Action.RESTRICT: "limit to one project",
    Action.REPLACE: "replacement",
    Action.REMEMBER: "new memory",
    Action.FORGET: "forgetting",
    Action.EXCLUDE: "leaving out",
    Action.WITHHOLD: "handover to the guard",
    Action.RESTORE: "return of the rules",
}


def plan_undo(context: Context, decision: Decision | None, codex: str | None) -> Plan:
    decision = decision or _latest(context)
    if decision.undone:
        raise InspectorError(f"The decision {decision.id} has already been undone.")
    if decision.is_purged:
        raise InspectorError(f"The decision {decision.id} was purged, so there is nothing left to put back.")
    changes, _, warnings = unravel(context, decision)
    warnings += _check_delivery(context, decision, changes, codex)
    added = added_to(context.ledger.decisions(), decision)
    if added:
        warnings.append(f"This lifts the whole exclusion, so it also undoes {', '.join(made.id for made in added)}.")
    threads, program = threads_to_include(context, [decision, *added], codex)
    stores = {layout for each in changes if (layout := store_of(context.home, each.path))}
    is_sent = reaches_next_task(context.home, changes)
    return Plan(
        f"Undo the {_PLAIN.get(decision.action, decision.action)} of {decision.time.astimezone():%Y-%m-%d %H:%M}",
        decision,
        tuple(changes),
        threads=threads,
        now="The next new thread is sent the restored text." if is_sent else "",
        open_threads=OPEN_THREADS if is_sent else "",
        waits="Codex sees the change at its next consolidation." if stores or threads else "",
        warnings=(*warnings, *summary_warnings(context.home, changes)),
        undoes=True,
        codex=program,
        stores=tuple(sorted(stores)),
    )


def added_to(decisions: Sequence[Decision], decision: Decision) -> tuple[Decision, ...]:
    """The decisions that added threads to the exclusion that this one made. They are undone with it."""
    return next((group[1:] for group in standing_exclusions(decisions) if group[0].id == decision.id), ())


def unravel(context: Context, decision: Decision) -> tuple[list[Change], dict[Path, Weave], list[str]]:
    """The changes that undo a decision, the weaves as they are after that, and remarks for the user."""
    changes, warnings = [], []
    decisions = context.ledger.decisions()
    ids = [made.id for made in (*reversed(added_to(decisions, decision)), decision)]
    rewriters = {made.id for made in decisions if made.action is Action.REMEMBER and made.time > decision.time}
    weaves = {path: weave for id_ in ids for path, weave in load_weaves(context.ledger, id_).items()}
    for path, weave in weaves.items():
        own = [id_ for id_ in ids if id_ in weave.eras]
        current, layout = read_file(path), store_of(context.home, path)
        if layout is not None and not context.home.store_path(layout).is_dir():
            raise InspectorError(f"The store {context.home.store_path(layout)} is missing. {_STILL_AVAILABLE}")
        if current is None and weave.content() is not None:
            # A few restored lines would not make a valid file.
            if (weave.markdown or layout is not None) and any(map(weave.took_text, own)):
                raise InspectorError(f"{path} is missing, so its lines cannot be put back. {_STILL_AVAILABLE}")
            if weave.presence.base:
                warnings.append(f"{path} no longer exists, so nothing is put back in it.")
            weave.follow(None)
            for id_ in own:
                weave.settle(id_)
            continue
        weave.follow(current)
        for id_ in own:
            if current is None and not weave.presence.steps:
                weave.settle(id_)
            elif not _take_out(weave, id_, rewriters, path) and not (current is None and OWN_NOTE_SLUG in path.name):
                warnings.append(f"What this decision wrote in {path.name} has been changed since. That change stays.")
        restored = weave.content()
        if is_well_formed(path, current) and not is_well_formed(path, restored):
            raise InspectorError(
                f"{path} has been changed since, and taking out only this decision's lines would break it. "
                "Use the command that removes what it added, or edit the file by hand."
            )
        if restored != current:
            changes.append(change(context.home, path, current, restored))
    more = lifted(context, decision, {each.path: each.after for each in changes})
    changes = [each for each in changes if each.path not in more]
    changes += [change(context.home, path, read_file(path), data) for path, data in more.items()]
    return changes, weaves, [] if more else warnings


def _check_delivery(context: Context, decision: Decision, changes: Sequence[Change], codex: str | None) -> list[str]:
    """Refuse an undo that would take a rule from its project. Returns remarks for the user."""
    refuse_overlong_rules(context, changes)
    settings = [each for each in changes if each.path.name in (HOOKS_FILE, CONFIG_FILE)]
    had = any(MARKER.encode() in (each.before or b"") for each in settings)
    has = any(MARKER.encode() in (each.after or b"") for each in settings)
    if had and not has and read_rules(context.data):
        raise InspectorError("The guard delivers withheld rules. `guard remove` puts them back and removes it.")
    is_handed_over = any(each.before is None for each in rule_changes(context, changes))
    if not is_handed_over or (has and not had) or (status := guard_status(context, codex)).runs:
        return []
    if decision.action is Action.RESTORE:
        raise InspectorError(f"The rules would reach no project. {status.message} {_STILL_AVAILABLE}")
    return [f"{status.message} Until it runs, `guard restore` gets this rule to its project."]


def _take_out(weave: Weave, decision: str, rewriters: Collection[str], path: Path) -> bool:
    try:
        return weave.undo(decision, rewriters)
    except NoPlace as error:
        if error.by:
            cause = f"which the decision {error.by} removed. Undo that one first."
        else:
            cause = "which is no longer there. Anywhere else it would mean something else, so put that back first."
        raise InspectorError(
            f'In {path.name}, "{error.line}" stood under "{error.missing}", {cause} {_STILL_AVAILABLE}'
        ) from None


def _latest(context: Context) -> Decision:
    standing = [made for made in context.ledger.decisions() if not made.undone]
    if not standing:
        raise InspectorError("There is no decision to undo.")
    if standing[-1].is_purged:
        raise InspectorError("The latest decision was purged and cannot be undone. Name another by its id.")
    return standing[-1]


# The undo data in the ledger: a weave for each file that a standing decision changed, and the folders made for them.


def load_weave(ledger: Ledger, path: Path) -> Weave:
    rows = ledger.rows("SELECT weave FROM weaves WHERE path = ?", (_keys(ledger).get(path),))
    return _parse(ledger, path, rows[0][0]) if rows else Weave.for_file(path)


def load_weaves(ledger: Ledger, decision: str = "") -> dict[Path, Weave]:
    """The weaves of the files that a decision changed, or all of them."""
    texts = dict(ledger.rows("SELECT path, weave FROM weaves WHERE instr(weave, ?)", (decision,)))
    weaves = {path: _parse(ledger, path, texts[name]) for path, name in _keys(ledger).items() if name in texts}
    return {path: weave for path, weave in weaves.items() if not decision or decision in weave.eras}


def save_weaves(ledger: Ledger, weaves: Mapping[Path, Weave]) -> None:
    with ledger.transaction() as db:
        keys = _keys(ledger)
        for path, weave in weaves.items():
            name = keys.get(path, os.fsencode(path))
            if weave.eras:
                upsert = "INSERT INTO weaves VALUES (?, ?) ON CONFLICT (path) DO UPDATE SET weave = excluded.weave"
                db.execute(upsert, (name, weave.dumps()))
            else:
                db.execute("DELETE FROM weaves WHERE path = ?", (name,))


def _keys(ledger: Ledger) -> dict[Path, bytes]:
    """The key of each file's row, by where the file is now: a folder above it may have become a link."""
    stored = {Path(os.fsdecode(name)): name for (name,) in ledger.rows("SELECT path FROM weaves ORDER BY rowid")}
    keys: dict[Path, bytes] = {}
    for path, name in stored.items():
        now = real(path.parent) / path.name
        keys[path if now in stored or now in keys else now] = name
    return keys


def made_folders(ledger: Ledger) -> set[Path]:
    return {real(Path(os.fsdecode(name))) for (name,) in ledger.rows("SELECT path FROM made_folders")}


def save_made_folders(ledger: Ledger, folders: Iterable[Path]) -> None:
    with ledger.transaction() as db:
        db.execute("DELETE FROM made_folders")
        db.executemany("INSERT INTO made_folders VALUES (?)", [(os.fsencode(folder),) for folder in folders])


def _parse(ledger: Ledger, path: Path, text: str) -> Weave:
    try:
        return Weave.loads(text)
    except (KeyError, TypeError, ValueError) as error:
        raise InspectorError(f"The undo data for {path} in {ledger.path} is damaged ({error}).") from error
