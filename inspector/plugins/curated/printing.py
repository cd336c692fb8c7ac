"""What the commands print for people."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from inspector.extension.terminal import heading, indent, line, shorten, show, table, text
from inspector.plugins.curated.inbox import Candidate
from inspector.plugins.curated.lessons import Reviewed
from inspector.plugins.curated.overview import Listing, Tally, Weekly
from inspector.plugins.curated.roots import Root
from inspector.plugins.curated.rounds import Round

_NO_ROOTS = "There is no curated memory yet. Set it up with `codex-inspector curated init DIR`."
_SKIPPED = {
    "paused": "is paused. `curated resume` turns it on",
    "gone": "was passed over: its root is gone",
    "not due": "is not due",
}


def inbox(root: Root, candidates: Sequence[Candidate]) -> None:
    sound = sum(not each.faults for each in candidates)
    counts = f"{len(candidates)} waiting, {sound} with no problem" if candidates else "no candidates"
    show(line((root.name, "bold"), f": {counts}  ", (str(root.inbox), "dim")))
    for each in candidates:
        show("", line((each.id, "cyan"), "  ", (shorten(each.title), "bold")))
        labels = ("lesson", "evidence", "scope", "forwarded", "status")
        rows = [(text(key.capitalize(), "dim"), shorten(each.shown(key), 400)) for key in labels if each.shown(key)]
        rows += [(text("Remark", "dim"), shorten(each.secrets.mask(said), 400)) for said in each.record.remarks]
        if each.proof and not each.fault("unconfirmed"):
            rows.append((text("Receipt", "dim"), each.proof.verdict))
        rows += [
            (text(f"  {q.speaker}", "dim"), shorten(q.text, 300)) for q in (each.proof.quotes if each.proof else ())
        ]
        rows += [(text("Blocked", "red") if f.blocks else text("Warning", "yellow"), f.message) for f in each.faults]
        show(indent(table(("", ""), rows)))


def lessons(found: Sequence[Reviewed]) -> None:
    rows = [
        (text(each.lesson.id, "cyan"), each.where, line(shorten(each.text), (f"  {each.warning}", "yellow")))
        for each in found
    ]
    show(table(("Id", "Where", "Lesson"), rows) if rows else "This root has no lessons yet.")


def round_of(made: Round) -> None:
    for name, why in made.skipped.items():
        show(f"The curator of {name} {_SKIPPED[why]}.")
    if made.steps:
        rows = [(step.root, text(step.id, "cyan"), step.action, step.why) for step in made.steps]
        show(table(("Root", "Candidate", "Action", "Why"), rows), "")


def nothing_written(*, dry: bool) -> None:
    show("This was a dry run. Nothing was written." if dry else "Nothing was written.")


def registry(path: Path, rows: Sequence[Listing]) -> None:
    if not rows:
        show(_NO_ROOTS)
        return
    cells = [
        (
            row.project,
            row.status,
            row.cadence,
            row.last_run,
            str(row.waiting),
            ", ".join(row.targets) or "none",
            row.root,
        )
        for row in rows
    ]
    show(table(("Project", "Curator", "Cadence", "Last run", "Waiting", "Forwards to", "Root"), cells, (-2, -1)), "")
    for row in rows:
        if row.remark:
            show(line((f"{row.project} is {row.state}. ", "yellow"), row.remark))
    show(text(f"Registry: {path}", "dim"))


def weekly(reports: Sequence[Weekly]) -> None:
    for report in reports:
        heading(report.project)
        periods = {"In the inbox": report.waiting, **{f"Week of {day}": each for day, each in report.weeks.items()}}
        rows = [_tally(name, tally) for name, tally in periods.items()]
        show(report.problem or table(("", "Lessons with evidence", "Junk", "Kinds of junk"), rows))
    if not reports:
        show(_NO_ROOTS)


def _tally(name: str, tally: Tally) -> tuple[str, ...]:
    share = f" ({tally.lessons / tally.total:.0%})" if tally.total else ""
    return name, f"{tally.lessons}{share}", str(tally.junk.total()), tally.kinds
