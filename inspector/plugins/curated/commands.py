"""`codex-inspector curated …`"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from inspector.extension.commands import Invocation, yes_option
from inspector.extension.plans import carry_out
from inspector.extension.terminal import heading, indent, line, shorten, show, table, text
from inspector.model import InspectorError
from inspector.model.plan import Plan
from inspector.plugins.curated import overview
from inspector.plugins.curated.files import real
from inspector.plugins.curated.inbox import Candidate, review
from inspector.plugins.curated.lessons import Reviewed, reviewed_lessons
from inspector.plugins.curated.overview import Listing, Tally, Weekly
from inspector.plugins.curated.requests import Order, plan_order, plan_send, plan_status, plan_targets
from inspector.plugins.curated.roots import Root, Roots
from inspector.plugins.curated.rounds import Round, plan_round
from inspector.plugins.curated.setup import plan_init, plan_skill
from inspector.workspace import Workspace

Call = Invocation[Workspace]

_PLACE = click.argument("place", metavar="DIR")
_ANY_PLACE = click.argument("place", metavar="[DIR]", required=False)
_ORDERS = {
    "promote": "Move a candidate to a topic file.\n\nOne with no evidence, or with a secret, is refused.",
    "leave": "Leave a candidate in the inbox, with a reason.",
    "archive": "Move a candidate or a lesson to the archive.",
    "stale": "Mark a candidate as stale, or archive a lesson as stale.",
    "conflict": "Mark a candidate as a conflict.",
    "forward": "Append a marked copy to an allowed inbox.",
    "accept": "Vouch for a lesson that had no promotion.",
}
_ORDER_OPTIONS = {
    "promote": [
        click.Option(["--to"], metavar="FILE", help="The topic file [project.md; for global, general.md]."),
        click.Option(["--replaces"], metavar="ID", help="A lesson to archive as superseded."),
    ],
    "forward": [click.Option(["--to"], metavar="ROOT", help="A project of the registry, or global [from its Scope].")],
}

_NO_ROOTS = "There is no curated memory yet. Set it up with `codex-inspector curated init DIR`."
_SKIPPED = {
    "paused": "is paused. `curated resume` turns it on",
    "gone": "was passed over: its root is gone",
    "not due": "is not due",
}


@click.group()
@yes_option
@click.pass_obj
def curated(call: Call) -> None:
    """Keep lessons that need evidence and a reviewer.

    DIR is a project's folder, its name in the registry, or the word `global`.
    """
    call.needs_home = False


def _command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: curated.command(name, **settings)(yes_option(click.pass_obj(function)))


def _carry_out(call: Call, planner: Callable[..., Plan], *arguments: object, **fields: object) -> None:
    def plan() -> Plan:
        return _within_bounds(call, planner(call.workspace, *arguments))

    carry_out(call, plan(), fields, again=plan)


def _within_bounds(call: Call, plan: Plan) -> Plan:
    """`--data` alone looks like a trial, so it must not reach the real home that nobody named."""
    home = call.workspace.home.path
    is_trial = call.data and not (call.home or call.demo or os.environ.get("CODEX_HOME"))
    if is_trial and any(real(change.path).is_relative_to(real(home)) for change in plan.changes):
        raise InspectorError(
            f"This would write in {home}, and you named only a data folder. Nothing was written. "
            f"Add `--home {home}` if you mean that, or name an empty folder with --home for a trial."
        )
    return plan


@_command()
@_PLACE
def init(call: Call, place: str) -> None:
    """Set up a root, with its curator paused.

    It adds only what is missing, here, in the global root and in AGENTS.md.
    """
    roots = Roots(call.workspace)
    root = roots.at(place)
    candidates = [each.fields() for each in review(roots, root)]
    _carry_out(call, plan_init, place, root=str(root.folder), candidates=candidates)


@_command()
@click.option("--remove", is_flag=True, help="Take the skill out again.")
def skill(call: Call, remove: bool) -> None:
    """Install the skill that lets Codex run the set-up."""
    _carry_out(call, plan_skill, remove)


@_command()
@_PLACE
def inbox(call: Call, place: str) -> None:
    """List the candidates, with their problems and receipts."""
    roots = Roots(call.workspace)
    root = roots.existing(place)
    candidates = review(roots, root)
    fields = {"inbox": str(root.inbox), "candidates": [each.fields() for each in candidates]}
    call.emit(fields, lambda: _show_inbox(root, candidates))


@_command()
@_PLACE
def lessons(call: Call, place: str) -> None:
    """List the lessons, and point out those never promoted."""
    roots = Roots(call.workspace)
    found = reviewed_lessons(roots, roots.existing(place))
    call.emit({"lessons": [each.fields() for each in found]}, lambda: _show_lessons(found))


def _add_order(action: str, description: str) -> None:
    @_command(action, help=description, params=list(_ORDER_OPTIONS.get(action, ())))
    @_PLACE
    @click.argument("id")
    @click.option("--why", metavar="TEXT", help="The reason to record.")
    @click.option("--by", metavar="NAME", help="The reviewer to record [your login name].")
    def order(call: Call, **options: Any) -> None:
        _carry_out(call, plan_order, Order(action, **options))


for _action, _description in _ORDERS.items():
    _add_order(_action, _description)


@_command()
@_PLACE
@click.argument("entry", metavar="ID")
def send(call: Call, place: str, entry: str) -> None:
    """Propose one of Codex's own memories to an inbox.

    Its receipt becomes the evidence. The memory itself is not changed.
    """
    _carry_out(call, plan_send, entry, place)


@_command()
@_ANY_PLACE
@click.option("--dry-run", "dry", is_flag=True, help="Only say what it would do. Works while paused.")
@click.option("--inbox", "trial", type=click.Path(path_type=Path), metavar="FILE", help="Candidates for the dry run.")
def run(call: Call, place: str | None, dry: bool, trial: Path | None) -> None:
    """Settle the clear cases, unless the curator is paused.

    Without DIR it runs every curator that is due by its cadence. Schedule it with --yes.
    """
    if trial and not (dry and place):
        raise InspectorError("--inbox is for trying fake candidates on one root. Give it with DIR and --dry-run.")
    fields: dict[str, Any] = {"dry_run": dry}

    def plan() -> Plan:
        made = plan_round(call.workspace, place, dry, trial)
        is_paused = made.plan.is_empty and {*made.skipped.values()} == {"paused"}
        fields.update(actions=[asdict(step) for step in made.steps], skipped=made.skipped, paused=is_paused)
        if not call.json:
            _show_round(made)
        return made.plan if dry else _within_bounds(call, made.plan)

    first = plan()
    if dry or first.is_empty:
        result = {**first.fields(), "applied": False, "decision": None, **fields}
        call.emit(result, lambda: show("This was a dry run. Nothing was written." if dry else "Nothing was written."))
    else:
        carry_out(call, first, fields, again=plan)


@_command()
@_PLACE
def pause(call: Call, place: str) -> None:
    """Stop `run` from doing anything in a root."""
    _carry_out(call, plan_status, place, False)


@_command()
@_PLACE
def resume(call: Call, place: str) -> None:
    """Let `run` curate a root."""
    _carry_out(call, plan_status, place, True)


@_command()
@_PLACE
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Withdraw the permission.")
def allow(call: Call, place: str, targets: tuple[str, ...], remove: bool) -> None:
    """Allow a root to forward to other roots."""
    _carry_out(call, plan_targets, place, targets, not remove)


@_command()
def registry(call: Call) -> None:
    """List the roots, and point out idle or gone projects."""
    roots = Roots(call.workspace)
    rows = overview.listings(roots)
    fields = {"registry": str(roots.registry), "projects": [asdict(row) for row in rows]}
    call.emit(fields, lambda: _show_registry(roots.registry, rows))


@_command()
@_ANY_PLACE
@click.option("--weeks", type=click.IntRange(1, 520), default=4, metavar="N", help="How many weeks to show [4].")
def weekly(call: Call, place: str | None, weeks: int) -> None:
    """Show how much of each inbox is lessons, and how much junk."""
    roots = Roots(call.workspace)
    chosen = roots.all() if place is None else [roots.existing(place)]
    reports = [overview.weekly(roots, root, weeks) for root in chosen]
    call.emit({"inboxes": [each.fields() for each in reports]}, lambda: _show_weekly(reports))


def _show_inbox(root: Root, candidates: Sequence[Candidate]) -> None:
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


def _show_lessons(found: Sequence[Reviewed]) -> None:
    rows = [
        (text(each.lesson.id, "cyan"), each.where, line(shorten(each.text), (f"  {each.warning}", "yellow")))
        for each in found
    ]
    show(table(("Id", "Where", "Lesson"), rows) if rows else "This root has no lessons yet.")


def _show_round(made: Round) -> None:
    for name, why in made.skipped.items():
        show(f"The curator of {name} {_SKIPPED[why]}.")
    if made.steps:
        rows = [(step.root, text(step.id, "cyan"), step.action, step.why) for step in made.steps]
        show(table(("Root", "Candidate", "Action", "Why"), rows), "")


def _show_registry(path: Path, rows: Sequence[Listing]) -> None:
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


def _show_weekly(reports: Sequence[Weekly]) -> None:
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
