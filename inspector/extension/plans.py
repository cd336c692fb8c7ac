"""Preview, confirm, apply: how every command that changes files ends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from inspector.extension.commands import Invocation
from inspector.extension.terminal import Lines, diff, indent, line, shorten, text
from inspector.model import Action, Decision
from inspector.model.plan import Plan, PlanOutdated

_ATTEMPTS = 3
_MOST_OFFERS = 40


def carry_out(
    call: Invocation[Any],
    plan: Plan,
    fields: Mapping[str, Any] | None = None,
    again: Callable[[], Plan] | None = None,
) -> Decision | None:
    """Show a plan, apply it if the user agrees, and print the command's result with any further `fields`.

    If a file changes in between, the plan is made `again` (by default with `replan`) and shown again.
    """
    fixes, decision = call.workspace.fixes, None
    for attempts_left in reversed(range(_ATTEMPTS)):
        call.preview(_plan_lines(plan))
        if plan.is_empty or not call.confirm("Apply this?"):
            break
        try:
            decision = fixes.apply(plan)
            break
        except PlanOutdated as error:
            if not attempts_left:
                raise
            plan = again() if again else fixes.replan(plan)
            call.tell(str(error))
    made = decision and {"id": decision.id, "action": decision.action.value, "text": decision.text}
    result = {**plan.fields(), "applied": decision is not None, "decision": made, **(fields or {})}
    remains = plan.still_stands if decision else []
    call.answer(result, ["", _outcome(plan, decision), *remains])
    return decision


def _plan_lines(plan: Plan) -> Lines:
    yield text(plan.title, "bold")
    if plan.undoes:
        yield indent(shorten(plan.decision.text))
    for change in plan.changes:
        yield from ("", diff(change.diff or f"--- {change.file}"))
    listed = {twin.id for twin in plan.twins}
    threads = [thread for thread in plan.threads if thread.thread_id not in listed]
    yield from [""] if threads else []
    for thread in threads:
        verb = "exclude from" if thread.disable else "include in"
        yield f"Thread to {verb} memory: {thread.thread_id}  {shorten(thread.title, 60)}"
    if plan.twins:
        is_plain = plan.decision.action in (Action.TRIM, Action.EXCLUDE)
        rewrite = "" if is_plain else ", --rewrite ID TEXT gives it your own text"
        yield from ("", text(f"Related (--skip ID unticks one, --also ID ticks one{rewrite})", "bold"))
    offers = [twin.id for twin in plan.twins if not twin.ticked and plan.decision.action is Action.EXCLUDE]
    folded = set(offers[_MOST_OFFERS:])
    for twin in (twin for twin in plan.twins if twin.id not in folded):
        yield line("[x] " if twin.ticked else "[ ] ", (twin.id, "cyan"), f"  {twin.place}  {twin.reason}")
        yield indent(text(twin.text[:600], spans=twin.spans), 4)
        if twin in plan.left and twin.offer:
            yield indent(text(twin.offer[:600], "dim"), 4)
    if folded:
        yield text(f"{len(folded):,} more are unticked. --json lists them all.", "dim")
    if remarks := [*plan.still_stands, *plan.warnings]:
        yield ""
        yield from (text(remark, "yellow") for remark in remarks)
    if plan.effects:
        yield from ("", *plan.effects)


def _outcome(plan: Plan, decision: Decision | None) -> str:
    if plan.is_empty:
        return "There is nothing to change."
    if decision is None:
        return "Nothing was written. Add --yes to apply this."
    return "Undone." if plan.undoes else f"Done. `undo {decision.id}` takes it back."
