from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model.plan import Standing, State
from inspector.present.serialise import decision_json
from inspector.workspace import Workspace

_STYLES = {State.PENDING: "yellow", State.HOLDING: "green", State.CAME_BACK: "bold red", State.UNDONE: "dim"}


@click.command("decisions")
@click.pass_obj
def command(call: Invocation[Workspace]) -> None:
    """List your decisions, and whether each fix held.

    A fix is pending until Codex has consolidated its memory again. Then it is holding, unless the claim came back.
    """
    standings = call.workspace.fixes.decisions()
    rows = [
        {
            **decision_json(each.decision),
            "state": each.state.value,
            "reason": each.reason,
            "returned": [entry.id for entry in each.returned],
        }
        for each in standings
    ]
    call.emit({"decisions": rows}, lambda: _show(standings))


def _show(standings: list[Standing]) -> None:
    if not standings:
        terminal.show("There are no decisions yet. `audit` shows what is worth fixing.")
        return
    rows = (
        (
            terminal.text(each.decision.id, "cyan"),
            f"{each.decision.time.astimezone():%Y-%m-%d}",
            each.decision.action.value,
            terminal.text(each.label, _STYLES[each.state]),
            terminal.shorten(each.decision.text),
        )
        for each in standings
    )
    terminal.show(terminal.table(("Id", "Date", "Action", "State", "Text"), rows))
    for each in standings:
        if each.state is State.CAME_BACK:
            terminal.show("", f"{each.decision.id}: {each.reason} `reapply {each.decision.id}` fixes it again.")
            for entry in each.returned:
                terminal.show(terminal.indent(terminal.line((entry.id, "cyan"), "  ", terminal.shorten(entry.text))))
