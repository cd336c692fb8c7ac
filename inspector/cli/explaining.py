"""`blame` and `replay`: why Codex did something, and what it does without a memory."""

from __future__ import annotations

from itertools import zip_longest
from pathlib import Path

import click

from inspector.cli.app import Call
from inspector.extension import terminal
from inspector.extension.commands import PATH, yes_option
from inspector.extension.terminal import Lines, hint, indent, line, shorten, table, text
from inspector.model import InspectorError
from inspector.model.blame import Explanation, Trial
from inspector.present import consent, explaining
from inspector.present.serialise import pick

_NOT_SENT = "Nothing was sent. Add --yes to send it, or --show to read it first."


@click.command()
@click.argument("thread")
@click.option("--turn", type=int, metavar="N", help="The turn's number, as the app shows it. Default: the last answer.")
@click.option("--ask", is_flag=True, help="Have the review's model refine the ranking.")
@click.option("--codex", metavar="BIN", help="Ask this Codex.")
@click.option("--command", "program", metavar="CMD", help="Ask this command: question on stdin, JSON on stdout.")
@click.option("--export", "export_to", type=PATH, metavar="DIR", help="Write the question as NAME.question.md.")
@click.option("--import", "import_from", type=PATH, metavar="DIR", help="Read its NAME.answer.json.")
@click.option("--show", is_flag=True, help="Print the question, and send nothing.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait for the answer.")
@yes_option
@click.pass_obj
def blame(
    call: Call,
    *,
    thread: str,
    turn: int | None,
    ask: bool,
    codex: str | None,
    program: str | None,
    export_to: Path | None,
    import_from: Path | None,
    show: bool,
    timeout: float | None,
) -> None:
    """Find the memory or instruction that explains what Codex did in a turn.

    Ranks what that task had been sent or had opened: memory, AGENTS.md, skills and hooks. It needs no model. One that
    you ask also finds causes that share no words with the turn, and is sent nothing without --yes or a confirmation.
    """
    if sum(each is not None for each in (export_to, import_from, program, codex)) > 1:
        raise InspectorError("Choose one of --codex, --command, --export and --import.")
    blamer = call.workspace.blame
    found, plan, closing = blamer.explain(thread, turn), None, ""
    if export_to:
        blamer.export(plan := blamer.prepare(found, None), export_to)
        closing = f"{consent.exported(export_to)} Then read it in with --import."
    elif import_from:
        found = blamer.import_answer(plan := blamer.prepare(found, None), import_from)
    elif ask or show or program is not None or codex is not None:
        recipient = call.workspace.judge.recipient(command=program, codex=codex)
        plan = blamer.prepare(found, recipient)
        question = [plan.question.text] if show else []
        call.preview([*question, text(explaining.refinement_size(plan), "bold"), *recipient.remarks], always=True)
        if not show and call.confirm(f"Send this to {recipient.name}? (--show prints it all.)"):
            with terminal.progress() as progress:
                found = blamer.ask(plan, timeout, progress)
        else:
            closing = _NOT_SENT
    elif found.considered and not found.suspects:
        closing = "With --ask, a model also looks for causes that share no words with the turn."
    questions = [pick(plan.question, "name", "tokens")] if plan else []
    call.answer({**explaining.explanation_json(found), "questions": questions}, _explanation_lines(found, closing))


def _explanation_lines(found: Explanation, closing: str) -> Lines:
    if found.prompt:
        yield line((f"Prompt, turn {found.prompt.number}: ", "dim"), shorten(found.prompt.text))
    yield line((f"Codex, turn {found.turn}: ", "dim"), shorten(found.acts[-1].text))
    yield from ("", text(explaining.headline(found), "bold"))
    yield from found.notices
    for rank, suspect in enumerate(found.suspects, 1):
        yield from ("", line((f"{rank}. ", "bold"), shorten(suspect.text, 400)))
        yield indent(text(f"{suspect.file}, {suspect.arrival}", "dim"), 3)
        yield indent(suspect.reason, 3)
        if suspect.quote:
            yield indent(line((f"Turn {suspect.turn}: ", "dim"), suspect.quote), 3)
        steps = filter(None, (explaining.advice(suspect), *explaining.fix_commands(found, suspect)))
        yield from (indent(text(step, "cyan"), 3) for step in steps)
    yield from hint(closing) if closing else ()


@click.command()
@click.argument("words", metavar="[PROMPT]", nargs=-1)
@click.option("--without", multiple=True, metavar="ID...", help="Entries to leave out, or fixes that removed them.")
@click.option("--thread", metavar="ID", help="Use a past task's prompt, and its folder.")
@click.option("--turn", type=int, metavar="N", help="With --thread: the prompt of this turn, not the last.")
@click.option("--project", metavar="DIR", help="Run in this folder, not in an empty one.")
@click.option("--runs", type=int, default=1, metavar="N", help="How often to run each arm. Default: once.")
@click.option("--show", is_flag=True, help="Print what each arm is told, and send nothing.")
@click.option("--codex", metavar="BIN", help="The Codex to run.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait for each answer.")
@yes_option
@click.pass_obj
def replay(
    call: Call,
    *,
    words: tuple[str, ...],
    without: tuple[str, ...],
    thread: str | None,
    turn: int | None,
    project: str | None,
    runs: int,
    show: bool,
    codex: str | None,
    timeout: float | None,
) -> None:
    """Run a prompt with and without a memory, and show the answers side by side.

    Your own Codex runs it, read-only and without leaving a thread, after --yes or a confirmation. Only the memory
    differs between the two arms. Put the prompt first, in quotes.
    """
    prompt, more = (words[0], words[1:]) if words and thread is None else (None, words)
    replayer = call.workspace.replay
    ids = (*without, *more) if without else ()
    trial = replayer.plan(ids, prompt, thread=thread, turn=turn, project=project, runs=runs, codex=codex)
    call.preview(_plan_lines(trial, show), always=True)
    if show or not call.confirm("Run this? (--show prints what each arm is told.)"):
        call.answer(explaining.trial_json(trial), hint(_NOT_SENT))
        return
    with terminal.progress() as progress:
        trial = replayer.run(trial, timeout, progress)
    call.answer(explaining.trial_json(trial), _answer_lines(trial))
    if trial.failure:
        raise InspectorError(f"The replay stopped early. {trial.failure}")


def _plan_lines(trial: Trial, show: bool) -> Lines:
    for arm in trial.arms if show else ():
        yield from (text(f"===== {arm.name} =====", "bold"), arm.instructions, "")
    yield line(("Prompt: ", "dim"), trial.prompt if show else shorten(trial.prompt, 400))
    yield from ("", table(("With", "Without"), [(old, new or "(left out)") for old, new in trial.differences], (0, 1)))
    yield from ("", text(explaining.trial_size(trial), "bold"), explaining.REPLAY_TERMS)
    yield from trial.remarks


def _answer_lines(trial: Trial) -> Lines:
    rows = []
    for number, pair in enumerate(zip_longest(*(arm.answers for arm in trial.arms)), 1):
        cells = [line(each.text, "\n", (explaining.cost(each), "dim"), "\n") if each else text("") for each in pair]
        rows.append([text(str(number)), *cells])
    yield from ("", table(("Run", "With", "Without"), rows, (1, 2)), text(explaining.caution(trial), "bold"))
