"""`wishes`: what the user asked for as a rule, and whether Codex is told."""

from __future__ import annotations

from pathlib import Path

import click

from inspector.cli.app import Call
from inspector.cli.judge import NOT_SENT, may_send
from inspector.extension import terminal
from inspector.extension.commands import PATH
from inspector.extension.plans import carry_out, plan_options
from inspector.extension.terminal import Lines, hint, indent, line, shorten, text
from inspector.model import InspectorError
from inspector.model.verdict import Recipient, ReviewResult
from inspector.model.wish import Wish, WishList, WishPlan, WishState
from inspector.present import consent
from inspector.present import wishes as said
from inspector.present.serialise import pick
from inspector.text.wording import count, day

_STYLES = {WishState.CONTRADICTED: "red", WishState.MISSING: "red", WishState.PARTLY: "yellow", WishState.HELD: "green"}
_FEW = 2


@click.command()
@click.option("--all", "whole", is_flag=True, help="Also show every quote, and the dismissed wishes.")
@click.option("--remember", metavar="ID", help="Plan to tell Codex this wish.")
@click.option("--as", "wording", metavar="TEXT", help="With --remember: in these words.")
@click.option("--dismiss", metavar="ID", help="List this wish no more, in any wording.")
@click.option("--restore", metavar="ID", help="Take a dismissal back.")
@click.option("--ask", is_flag=True, help="Have a model read the turns that are new.")
@click.option("--show", is_flag=True, help="Print the full text that --ask would send, and send nothing.")
@click.option("--codex", metavar="BIN", help="Ask this Codex.")
@click.option("--command", "program", metavar="CMD", help="Ask this command: question on stdin, JSON on stdout.")
@click.option("--export", "export_to", type=PATH, metavar="DIR", help="Write each NAME.question.md, and send nothing.")
@click.option("--import", "import_from", type=PATH, metavar="DIR", help="Read each NAME.answer.json.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait for each answer.")
@plan_options
@click.pass_obj
def wishes(
    call: Call,
    *,
    whole: bool,
    remember: str | None,
    wording: str | None,
    dismiss: str | None,
    restore: str | None,
    ask: bool,
    show: bool,
    codex: str | None,
    program: str | None,
    export_to: Path | None,
    import_from: Path | None,
    timeout: float | None,
) -> None:
    """List your standing wishes, and whether Codex is told each.

    Alone it sends nothing: it lists what a model has found before, rules that have gone from AGENTS.md, and unchecked
    candidates. --ask says what would be sent and where, and sends it only after --yes or a confirmation.
    """
    asks = ask or show or codex is not None or program is not None
    if asks + sum(each is not None for each in (remember, dismiss, restore, export_to, import_from)) > 1:
        raise InspectorError("Choose one of --remember, --dismiss, --restore, --export, --import and asking a model.")
    if wording is not None and remember is None:
        raise InspectorError("--as goes with --remember.")
    part = call.workspace.wishes
    if remember is not None:
        plan = call.workspace.fixes.plan(part.request(remember, wording))
        carry_out(call, plan, again=lambda: call.workspace.fixes.replan(plan))
    elif dismiss is not None:
        wish = part.dismiss(dismiss)
        undo = hint(f"To take that back: codex-inspector wishes --restore {wish.id}")
        call.answer({"wish": said.wish_json(wish)}, [f"Dismissed: {wish.text}", *undo])
    elif restore is not None:
        wish = part.restore(restore)
        call.answer({"wish": said.wish_json(wish)}, [f"Restored: {wish.text}"])
    elif export_to:
        part.export(asked := _plan(call, None), export_to)
        written = f"{said.before_sending(asked)[0]}\n{consent.exported(export_to)} Then read them in with --import."
        _finish(call, asked, written if asked.questions else said.NOTHING_TO_SEND, whole)
    elif import_from:
        asked = _plan(call, None)
        _finish(call, asked, part.import_answers(asked, import_from), whole)
    elif asks:
        recipient = call.workspace.judge.recipient(command=program, codex=codex)
        asked = _plan(call, recipient)
        outcome = _ask(call, asked, recipient, show, timeout)
        if isinstance(outcome, ReviewResult) and not outcome.failures and len(asked.questions) > 1:
            closing = _ask(call, _plan(call, recipient), recipient, show, timeout)  # merges what each question found
            if isinstance(closing, ReviewResult):
                outcome = ReviewResult(closing.judged, outcome.remarks + closing.remarks, closing.failures)
        _finish(call, asked, outcome, whole)
    else:
        _finish(call, WishPlan((), None, 0, 0), ReviewResult(), whole)


def _plan(call: Call, recipient: Recipient | None) -> WishPlan:
    with terminal.progress() as progress:
        return call.workspace.wishes.plan(recipient, progress)


def _ask(call: Call, plan: WishPlan, recipient: Recipient, show: bool, timeout: float | None) -> ReviewResult | str:
    """What came of it, or why nothing was sent."""
    if not plan.questions:
        return said.NOTHING_TO_SEND
    if not may_send(call, plan, recipient, said.before_sending(plan), show):
        return NOT_SENT
    with terminal.progress() as progress:
        return call.workspace.wishes.ask(plan, timeout, progress)


def _finish(call: Call, plan: WishPlan, outcome: ReviewResult | str, whole: bool) -> None:
    with terminal.progress() as progress:
        found = call.workspace.wishes.list(progress)
    result = ReviewResult() if isinstance(outcome, str) else outcome
    fields = {
        "wishes": [said.wish_json(wish) for wish in found.wishes],
        "dismissed": [said.wish_json(wish) for wish in found.dismissed],
        "waiting": found.waiting,
        "outdated": found.is_outdated,
        "questions": [pick(question, "name", "tokens") for question in plan.questions],
        "tokens": plan.tokens,
        "problems": [*result.remarks, *result.failures],
    }
    call.answer(fields, [outcome] if isinstance(outcome, str) else _lines(found, result, whole))
    if result.failures:
        raise InspectorError(" ".join(result.failures))


def _lines(found: WishList, result: ReviewResult, whole: bool) -> Lines:
    yield from result.remarks
    yield text(said.tally(found), "bold")
    for wish in (*found.wishes, *(found.dismissed if whole else ())):
        yield from _wish_lines(wish, whole)
    if found.wishes:
        yield from hint("`wishes --remember ID` tells Codex a wish, and `wishes --dismiss ID` drops it for good.")
    if found.waiting:
        yield text(f"No model has read {count(found.waiting, 'turn')} of yours. `wishes --ask` has one do so.", "dim")
    elif found.is_outdated:
        yield text("`wishes --ask` has a model check these against what Codex is told now.", "dim")


def _wish_lines(wish: Wish, whole: bool) -> Lines:
    state = "dismissed" if wish.is_dismissed else wish.state
    yield from ("", line((wish.id, "dim"), "  ", (state, _STYLES.get(wish.state, "dim")), "  ", (wish.text, "bold")))
    notes = [said.how_often(wish), said.lapsed(wish.lapse) if wish.lapse else ""]
    yield from (indent(text(note, "dim")) for note in notes if note)
    quotes = wish.quotes if whole else [quote for quote in wish.quotes if quote.text != wish.text][-_FEW:]
    yield from (indent(line((f"You, {day(quote.time)}: ", "dim"), shorten(quote.text, 300))) for quote in quotes)
    told = "Told in" if wish.state is WishState.HELD else "Partly told in"
    for title, lines in (("Against it, in", wish.against), (told, wish.held_by)):
        for each in lines if whole else lines[:_FEW]:
            entry = f" ({each.entry})" if each.entry else ""
            yield indent(line((f"{title} {each.place}{entry}: ", "dim"), shorten(each.text)))
