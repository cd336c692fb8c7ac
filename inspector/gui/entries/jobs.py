"""Jobs on the selected entries: what is known of them, their marks, and the choices before a fix."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.rows import Row, Tone
from inspector.gui.worker import remembered, report_progress
from inspector.model import MARK_ACTIONS, Audit, Claim, Decision, Entry, Finding, Kind, Layer, Marks, Quote, Receipt
from inspector.model.verdict import Advice, Verdict
from inspector.present.cards import one_for_each_rule
from inspector.present.wording import Judgement, instruction, judgements
from inspector.text.paths import project_name
from inspector.text.tokens import tokens
from inspector.text.wording import count, day, dotted, excerpt, one_line, place

if TYPE_CHECKING:
    from inspector.model.usage import Exposure, Strength
    from inspector.usage.usage import Usage
    from inspector.workspace import Workspace

CAME_BACK = "came-back"
HARM_TONES = (Tone.NEUTRAL, Tone.NEUTRAL, Tone.WARNING, Tone.DANGER)
_MOST_LINKS = 8
_MOST_USES = 5
_MOST_CHOICES = 200


class EntryDetail(NamedTuple):
    """`entries` is the selection. All else is about the first of them, and is empty if there are several."""

    entries: tuple[Entry, ...]
    receipt: Receipt | None = None
    findings: tuple[Finding, ...] = ()
    titles: Mapping[str, str] = {}  # of the rules, by name
    project: str | None = None
    twins: tuple[Entry, ...] = ()
    below: tuple[Entry, ...] = ()
    above: tuple[Entry, ...] = ()
    marks: tuple[Decision, ...] = ()
    judgement: Judgement = Judgement()
    theme: Mapping[Entry, Advice] = {}  # the review's advice on each line of the row, if it objects to several
    is_withheld: bool = False

    @property
    def verdict(self) -> Verdict | None:
        """The review's, on this very line."""
        return next((each.verdict for each in self.findings if each.verdict and each.entry == self.entries[0].id), None)


class Reach(NamedTuple):
    """`exposure` holds only the newest few of each kind of use, and `counts` how many there are."""

    strength: Strength
    exposure: Exposure
    counts: dict[str, int]


@remembered()
def audit_of(workspace: Workspace) -> Audit:
    return workspace.audit(report_progress)


@remembered()
def judgements_of(workspace: Workspace) -> Mapping[str, Judgement]:
    return judgements(audit_of(workspace))


@remembered()
def marks_of(workspace: Workspace) -> dict[str, Marks]:
    return workspace.marks.current()


@remembered()
def rule_titles(workspace: Workspace) -> dict[str, str]:
    return {rule.name: rule.title for rule in workspace.rules()}


@remembered(lasting=True)
def _usage(workspace: Workspace) -> Usage:
    return workspace.usage


def mark_words(marks: Marks) -> str:
    return dotted("flagged" if marks.flagged else "", "kept" if marks.kept else "", "note" if marks.notes else "")


def objected(claim: Claim) -> dict[Entry, Advice]:
    """The lines of a claim that the review wants changed, and how."""
    advice = {finding.entry: finding.verdict.action for finding in claim.findings if finding.verdict}
    lines = (claim.entry, *claim.twins)
    return {entry: advice[entry.id] for entry in lines if advice.get(entry.id, Advice.KEEP) is not Advice.KEEP}


def entry_detail(workspace: Workspace, ids: Sequence[str]) -> EntryDetail:
    entries = tuple(map(workspace.entry, ids))
    claims = _claims_by_entry(workspace)
    if len(entries) > 1:
        projects = {claims[entry.id].project if entry.id in claims else None for entry in entries}
        return EntryDetail(entries, project=projects.pop() if len(projects) == 1 else None)
    (entry,) = entries
    claim = claims.get(entry.id)
    receipt = audit_of(workspace).receipts.get(entry.id) or workspace.why(entry.id)
    findings = tuple(one_for_each_rule(claim.findings, entry.id)) if claim else ()
    known, theme = workspace.store.by_id, objected(claim) if claim else {}
    is_withheld = entry in workspace.withheld()
    return EntryDetail(
        entries,
        replace(receipt, quotes=tuple(map(_shortened, receipt.quotes)), reports=()),
        findings,
        rule_titles(workspace),
        claim.project if claim else None,
        tuple(each for each in (claim.entry, *claim.twins) if each != entry)[:_MOST_LINKS] if claim else (),
        tuple(known[each] for each in receipt.chain if each in known)[:_MOST_LINKS],
        () if entry.is_sent or is_withheld else tuple(_resting_on(workspace, entry)[:_MOST_LINKS]),
        tuple(workspace.marks.on(entry)),
        judgements_of(workspace)[entry.id],
        theme if len(theme) > 1 else {},
        is_withheld,
    )


def _resting_on(workspace: Workspace, entry: Entry) -> list[Entry]:
    """For a memory in the queue, only those that the audit has traced: the row after a fix must not wait for more."""
    if entry.id not in _claims_by_entry(workspace):
        return workspace.resting_on(entry.id)
    known, receipts = workspace.store.by_id, audit_of(workspace).receipts
    return [known[each] for each, receipt in receipts.items() if entry.id in receipt.chain and each in known]


def entry_reach(workspace: Workspace, entry_id: str) -> Reach | None:
    """None for the lower layers, which are Codex's records and not something it is told."""
    if entry_id not in workspace.store.by_id or workspace.entry(entry_id).layer is not Layer.INDEX:
        return None
    usage = _usage(workspace)
    exposure = usage.exposure(entry_id)
    uses = {kind: getattr(exposure, kind) for kind in ("sent", "opened", "cited", "outside", "push_backs")}
    newest = replace(exposure, **{kind: each[:_MOST_USES] for kind, each in uses.items()})
    return Reach(
        usage.strength(entry_id, audit_of(workspace)), newest, {kind: len(each) for kind, each in uses.items()}
    )


@remembered()
def _claims_by_entry(workspace: Workspace) -> dict[str, Claim]:
    return {entry.id: claim for claim in audit_of(workspace).claims for entry in (*claim.twins, claim.entry)}


def _shortened(quote: Quote) -> Quote:
    text, spans = excerpt(quote.text, quote.span)
    return replace(quote, text=text, span=next(iter(spans), None))


# The marks that one key press made, by the id of the last, so that one undo takes them all back.
_batches: dict[str, list[str]] = {}


def toggle_flag(workspace: Workspace, ids: Sequence[str]) -> str:
    if plain := _lacking(workspace, ids, lambda marks: marks.flagged):
        return f"Flagged {_batch(map(workspace.marks.flag, plain))}."
    return f"Removed the flag from {_batch(map(workspace.unflag, ids))}."


def toggle_keep(workspace: Workspace, ids: Sequence[str]) -> str:
    if plain := _lacking(workspace, ids, lambda marks: marks.kept):
        return f"Kept {_batch(map(workspace.marks.keep, plain))}."
    for entry_id in ids:
        workspace.marks.unkeep(workspace.entry(entry_id))
    return f"{count(len(ids), 'entry is', 'entries are')} no longer kept."


def add_note(workspace: Workspace, ids: Sequence[str], text: str) -> str:
    return f"Added a note to {_batch(workspace.note(entry_id, text) for entry_id in ids)}."


def withdraw(workspace: Workspace, decision_id: str) -> str:
    return f"Removed the {workspace.marks.withdraw(decision_id).action}."


def undo_marks(workspace: Workspace) -> str | None:
    """Undo the latest decision at once if it is a mark. None if it is a fix, which needs a preview."""
    latest = workspace.fixes.plan_undo().decision
    if latest.action not in MARK_ACTIONS:
        return None
    standing = {each.decision.id for each in workspace.fixes.decisions() if not each.decision.undone}
    batch = [each for each in _batches.pop(latest.id, [latest.id]) if each in standing]
    for decision_id in batch:
        workspace.marks.withdraw(decision_id)
    return f"Undone: {latest.action} on {_subject(latest, len(batch))}."


def _lacking(workspace: Workspace, ids: Sequence[str], has: Callable[[Marks], bool]) -> list[Entry]:
    marks = marks_of(workspace)
    return [workspace.entry(entry_id) for entry_id in ids if not has(marks.get(entry_id, Marks()))]


def _batch(made: Iterable[Decision]) -> str:
    decisions = list(made)
    _batches[decisions[-1].id] = [decision.id for decision in decisions]
    return _subject(decisions[0], len(decisions))


def _subject(first: Decision, number: int) -> str:
    return f"“{one_line(first.text, 60).rstrip('.')}”" if number == 1 else count(number, "entry", "entries")


def thread_choices(workspace: Workspace, entry: Entry) -> list[Row]:
    """The conversations that an entry came from."""
    rows = {}
    for source in workspace.why(entry.id).sources:
        if source.thread_id:
            thread = workspace.conversations.thread(source.thread_id)
            title = one_line(thread.title if thread else "") or source.rollout_summary or source.thread_id
            about = dotted(project_name(source.project or ""), day(source.time))
            rows[source.thread_id] = Row(source.thread_id, title, about, icon="conversations")
    return list(rows.values())


def successor_choices(workspace: Workspace, older: Entry, named: Sequence[str]) -> list[Row]:
    """The entries that could take over: those that a finding has `named`, then by the words that they share."""
    words = tokens(older.text)
    candidates = [
        entry
        for entry in workspace.entries()
        if entry != older
        and (entry.id in named or entry.layer is Layer.NOTES or entry.kind in (Kind.PREFERENCE, Kind.TIP, older.kind))
        and entry.layer in (Layer.INDEX, Layer.NOTES)
        and not entry.is_own_note
    ]
    candidates.sort(key=lambda entry: (entry.id not in named, -len(words & tokens(entry.text)), not entry.is_sent))
    return [Row(entry.id, instruction(entry.text), place(entry)) for entry in candidates[:_MOST_CHOICES]]
