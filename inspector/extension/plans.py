"""Preview, confirm, apply: how every command that changes files ends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from inspector.extension.commands import F, Invocation, yes_option
from inspector.extension.terminal import Lines, diff, hint, indent, line, shorten, symbols, text
from inspector.model import Action, Decision
from inspector.model.plan import Plan, PlanOutdated, TrimPlan

if TYPE_CHECKING:
    from rich.text import Text

    from inspector.extension.changed_words import Edit

_ATTEMPTS = 3
_BRIEF = "inspector.brief_preview"
_MARKS = {"-": ("[-", "-]", "red"), "+": ("{+", "+}", "green")}


def plan_options(command: F) -> F:
    """`--yes` and `--diff`. A command without `--diff` always shows the exact diff."""

    def note(context: click.Context, parameter: click.Parameter, value: bool) -> None:
        context.meta[_BRIEF] = not value

    words = "Show the exact diff, and every related line."
    return click.option("--diff", is_flag=True, expose_value=False, callback=note, help=words)(yes_option(command))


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
    from inspector.extension.preview import cut_headline, opening, sections

    context = click.get_current_context(silent=True)
    is_brief = bool(context and context.meta.get(_BRIEF))
    yield text(opening(plan), "bold")
    if isinstance(plan, TrimPlan):
        yield from ("", cut_headline(plan.cut))
        cut = filter(str.strip, plan.cut.sent.cut.splitlines())
        yield from (indent(text(shorten(each, 110) if is_brief else each, "dim")) for each in cut)
    if is_brief:
        for place, edits in sections(plan):
            yield from ("", text(place, "bold")) if place else ("",)
            yield from (indent(_edit_line(edit), 2 if place else 0) for edit in edits)
    else:
        for change in plan.changes:
            yield from ("", diff(change.diff or f"--- {change.file}"))
    listed = {twin.id for twin in plan.twins}
    threads = [thread for thread in plan.threads if thread.thread_id not in listed]
    yield from [""] if threads else []
    for thread in threads:
        verb = "exclude from" if thread.disable else "include in"
        yield f"Thread to {verb} memory: {thread.thread_id}  {shorten(thread.title, 60)}"
    yield from _related_lines(plan, is_brief) if plan.twins else ()
    if remarks := [*plan.still_stands, *plan.warnings]:
        yield ""
        yield from (text(remark, "yellow") for remark in remarks)
    if plan.effects:
        yield from ("", *plan.effects)
    if is_brief and plan.changes:
        yield from hint("--diff shows the exact changes.")


def _edit_line(edit: Edit) -> Text:
    """Changed words are bracketed, since a pipe has no colours."""
    if edit.sign not in _MARKS:
        return text(edit.text, "dim")
    before, after, colour = _MARKS[edit.sign]
    if not edit.spans:
        return text(f"{edit.sign} {edit.text}", colour)
    marked, at = text("~ "), 0
    for start, end in edit.spans:
        marked, at = line(marked, edit.text[at:start], (f"{before}{edit.text[start:end]}{after}", colour)), end
    return line(marked, edit.text[at:])


def _related_lines(plan: Plan, is_brief: bool) -> Lines:
    from inspector.extension.preview import folded_words, glimpse, if_ticked, ranked, related_title

    is_plain = plan.decision.action in (Action.TRIM, Action.EXCLUDE, Action.WITHHOLD)
    rewrite = "" if is_plain else ", --rewrite ID TEXT edits one"
    yield from ("", line((related_title(plan), "bold"), f" (--also ID ticks one, --skip ID unticks one{rewrite})"))
    shown, folded = ranked(plan)
    for twin in shown if is_brief else (*shown, *folded):
        _, words, spans = glimpse(twin) if is_brief else ("", twin.text, twin.spans)
        yield line("[x] " if twin.ticked else "[ ] ", (twin.id, "cyan"), "  ", text(words, spans=spans))
        about = (twin.place, twin.reason, if_ticked(twin) if twin in plan.left else "")
        yield indent(text(symbols(" · ").join(filter(None, about)), "dim"), 4)
    if is_brief and folded:
        yield text(f"{folded_words(folded)}. --diff lists them all.", "dim")


def _outcome(plan: Plan, decision: Decision | None) -> str:
    if plan.is_empty:
        return "There is nothing to change."
    if decision is None:
        return "Nothing was written. Add --yes to apply this."
    return "Undone." if plan.undoes else f"Done. `undo {decision.id}` takes it back."
