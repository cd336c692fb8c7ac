"""`codex-inspector curated …`"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inspector.extension.commands import Invocation, yes_option
from inspector.extension.plans import carry_out
from inspector.model import InspectorError
from inspector.plugins.curated import overview, printing
from inspector.plugins.curated.inbox import review
from inspector.plugins.curated.lessons import reviewed_lessons
from inspector.plugins.curated.places import real
from inspector.plugins.curated.requests import Order, plan_order, plan_status, plan_targets
from inspector.plugins.curated.roots import Roots
from inspector.plugins.curated.rounds import plan_round
from inspector.plugins.curated.sending import plan_send
from inspector.plugins.curated.setup import plan_init, plan_skill

if TYPE_CHECKING:
    from inspector.model.plan import Plan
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
    call.emit(fields, lambda: printing.inbox(root, candidates))


@_command()
@_PLACE
def lessons(call: Call, place: str) -> None:
    """List the lessons, and point out those never promoted."""
    roots = Roots(call.workspace)
    found = reviewed_lessons(roots, roots.existing(place))
    call.emit({"lessons": [each.fields() for each in found]}, lambda: printing.lessons(found))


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
            printing.round_of(made)
        return made.plan if dry else _within_bounds(call, made.plan)

    first = plan()
    if dry or first.is_empty:
        result = {**first.fields(), "applied": False, "decision": None, **fields}
        call.emit(result, lambda: printing.nothing_written(dry=dry))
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
    call.emit(fields, lambda: printing.registry(roots.registry, rows))


@_command()
@_ANY_PLACE
@click.option("--weeks", type=click.IntRange(1, 520), default=4, metavar="N", help="How many weeks to show [4].")
def weekly(call: Call, place: str | None, weeks: int) -> None:
    """Show how much of each inbox is lessons, and how much junk."""
    roots = Roots(call.workspace)
    chosen = roots.all() if place is None else [roots.existing(place)]
    reports = [overview.weekly(roots, root, weeks) for root in chosen]
    call.emit({"inboxes": [each.fields() for each in reports]}, lambda: printing.weekly(reports))
