"""The schedulable curator. It settles the clear cases, and leaves the rest to a person."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from inspector.model import InspectorError
from inspector.model.plan import Plan
from inspector.plugins.curated.actions import Curator, Refused
from inspector.plugins.curated.inbox import Candidate, review
from inspector.plugins.curated.lessons import Signature
from inspector.plugins.curated.roots import Root, Roots
from inspector.text.cues import cues
from inspector.text.meaning import same
from inspector.workspace import Workspace

_CADENCE_DAYS = {"biweek": 14, "fortnight": 14, "week": 7, "month": 28, "dai": 1, "day": 1, "night": 1}
_FOR_A_PERSON = ("secret", "rejected", "withdrawn", "turned-down", "remark")


@dataclass(frozen=True, slots=True)
class Outcome:
    """`action` is the name of the command that a person would have used."""

    root: str
    id: str
    title: str
    action: str
    why: str


@dataclass(frozen=True)
class Round:
    """`skipped` says, for each root that was passed over, why."""

    plan: Plan
    steps: list[Outcome]
    skipped: dict[str, str]


def plan_round(workspace: Workspace, place: str | None, dry: bool = False, trial: Path | None = None) -> Round:
    """For one root, or for all that are due. A `dry` one ignores a pause, and may take its candidates from `trial`."""
    roots, signature = Roots(workspace), Signature.now("curator")
    chosen = roots.all() if place is None else [roots.existing(place)]
    steps, skipped = list[Outcome](), {}
    for root in chosen:
        if not root.is_active and not dry:
            skipped[root.name] = "paused"
        elif not root.folder.is_dir():
            skipped[root.name] = "gone"
        elif place is None and not dry and not _is_due(root, signature.time.date()):
            skipped[root.name] = "not due"
        else:
            if trial:
                if not roots.files.exists(trial):
                    raise InspectorError(f"{trial} does not exist.")
                roots.files.pretend(root.inbox, roots.files.read(trial))
            steps += _curate(roots, root, signature)
            if not dry:
                roots.set_value(root, "last_run", signature.when)
    names = ", ".join(root.name for root in chosen if root.name not in skipped)
    return Round(
        roots.files.plan(workspace, f"Run the curator of {names}" if names else "Run no curator"), steps, skipped
    )


def plan_run(workspace: Workspace, place: str) -> Plan:
    return plan_round(workspace, place).plan


def _is_due(root: Root, today: date) -> bool:
    cadence, last = root.setting("cadence").casefold(), re.search(r"\d{4}-\d\d-\d\d", root.setting("last_run"))
    if re.search("manual|demand", cadence):
        return False
    days = next((days for word, days in _CADENCE_DAYS.items() if word in cadence), 0)
    count = re.search(r"every (\d{1,3}) ", cadence)
    with suppress(ValueError):
        return not last or today - date.fromisoformat(last[0]) >= timedelta(days * (int(count[1]) if count else 1))
    return True


def _curate(roots: Roots, root: Root, signature: Signature) -> list[Outcome]:
    """From the top down, so that each edit moves all the remaining candidates by the same amount."""
    steps, size = [], len(roots.files.read(root.inbox))
    for found in review(roots, root):
        if found.record.mark:
            continue
        candidate = replace(found, record=found.record.shifted(len(roots.files.read(root.inbox)) - size))
        action, why = _verdict(candidate, root)
        try:
            _act(Curator(roots, root, signature.because(why)), candidate, action)
        except Refused as refusal:
            action, why = "leave", str(refusal)
            Curator(roots, root, signature.because(why)).mark(candidate, action)
        steps.append(Outcome(root.name, candidate.id, candidate.title, action, why))
    return steps


def _verdict(candidate: Candidate, root: Root) -> tuple[str, str]:
    record = candidate.record
    if record.is_forwarded_copy:
        return "leave", "A forwarded candidate is never accepted automatically."
    if doubts := [fault.message for fault in candidate.faults if fault.name in _FOR_A_PERSON]:
        return "leave", " ".join(doubts)
    if conflict := candidate.fault("conflict"):
        return "conflict", conflict.message
    if (twin := candidate.fault("duplicate")) and same(record.lesson, twin.quote):
        return "archive", twin.message
    if candidate.resembles:
        return "leave", f"It is close to {candidate.resembles}, and one may correct the other."
    if any(cues.has("candidate_correction", text) for text in (record.title, record.lesson)):
        return "leave", "It may correct an earlier lesson."
    if bare := candidate.fault("no-evidence"):
        return "archive", bare.message
    if candidate.faults:
        return "leave", candidate.objections
    if record.target and not (root.is_global and record.target.casefold() == root.name):
        return "forward", f"Its scope is {candidate.shown('scope')}."
    if record.is_sent:
        return "leave", "Its words are Codex's own reading of a thread, so a person should decide."
    if root.is_global and record.get("scope") and not record.target:
        return "leave", "Its scope is one project, and this root is read in all."
    if not (candidate.proof and candidate.proof.is_confirmed):
        return "leave", "No thread bears out its evidence, so a person should decide."
    if record.confidence == "low":
        return "leave", "Its confidence is low, so a person should decide."
    return "promote", "Its thread bears out its evidence, and no check objects."


def _act(curator: Curator, candidate: Candidate, action: str) -> None:
    if action == "promote":
        curator.promote(candidate)
    elif action == "archive":
        curator.archive(candidate)
    elif action == "forward":
        curator.forward(candidate)
    else:
        curator.mark(candidate, action)
