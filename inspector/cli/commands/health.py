"""`health`: why Codex did not remember something."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model.health import Check, Fate, State, headline

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_STYLES = {State.PROBLEM: "bold red", State.WAITING: "bold yellow", State.OK: "green", State.SKIPPED: "dim"}


@click.command()
@click.option("--thread", metavar="ID", help="Say why this thread was or was not remembered. A unique prefix will do.")
@click.option("--recent", type=click.IntRange(min=1), metavar="N", help="Say the same of the N newest threads.")
@click.pass_obj
def command(call: Invocation[Workspace], thread: str | None, recent: int | None) -> None:
    """Find out why Codex did not remember something.

    Checks the settings, the store, the summary and Codex's background jobs, and says what to do about each problem.
    """
    health = call.workspace.health
    if thread is not None and recent:
        raise click.UsageError("Give --thread or --recent, not both.")
    fates = [health.thread(thread)] if thread is not None else health.threads(recent) if recent else None
    checks = health.checks()
    fields: dict[str, Any] = {
        "checks": [{"name": each.name, "ok": each.ok, "state": each.state, "message": each.text} for each in checks]
    }
    if fates is None:
        call.emit(fields, lambda: _show_checks(checks))
    else:
        call.emit(fields | {"threads": list(map(_fate_fields, fates))}, lambda: _show_fates(fates, checks))


def _fate_fields(fate: Fate) -> dict[str, Any]:
    return {
        "thread_id": fate.thread.id,
        "title": fate.thread.title,
        "outcome": fate.outcome,
        "message": f"{fate.message} {fate.advice}".strip(),
        "rollout_summary": fate.rollout_summary,
    }


def _show_checks(checks: Sequence[Check]) -> None:
    terminal.show(terminal.text(headline(checks), "bold"), "")
    for check in checks:
        if not check.ok:
            terminal.show(terminal.line((check.state.capitalize(), _STYLES[check.state]), ": ", (check.title, "bold")))
            advice = [terminal.line(("What to do: ", "bold"), check.advice)] if check.advice else []
            details = [terminal.indent(f"- {detail}") for detail in check.details]
            terminal.show(terminal.indent(check.message), *details, *map(terminal.indent, advice), "")
    rows = [(terminal.text(each.state, _STYLES[each.state]), each.title, each.message) for each in checks if each.ok]
    terminal.show(terminal.table(("", "", ""), rows))


def _show_fates(fates: Sequence[Fate], checks: Sequence[Check]) -> None:
    for fate in fates:
        title = terminal.shorten(fate.thread.title, 60)
        terminal.show(
            terminal.line((f"{fate.outcome.label}: ", "bold"), title and f"{title}  ", (fate.thread.id, "dim"))
        )
        terminal.show(terminal.indent(f"{fate.message} {fate.advice}"), "")
    if not fates:
        terminal.show("This home has no threads.")
    if any(check.state is State.PROBLEM for check in checks):
        terminal.show(f"{headline(checks)} Run `health` alone to see more.")
