"""Gets questions of any kind answered: by the user's Codex, by a command, or through files."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from inspector.codex import one_shot, process
from inspector.codex.agents_md import agents_files
from inspector.codex.process import find_codex
from inspector.codex.providers import chosen_provider, provider_name
from inspector.context import Context
from inspector.judge.cases import USUAL_TOKENS
from inspector.model import InspectorError, Progress
from inspector.model.verdict import BadAnswer, Question, Questions, Recipient, estimate_tokens
from inspector.storage.files import cause, decode, read_file

_FIRST_SECONDS, _SECONDS_PER_ENTRY = 180, 5
_QUESTION, _ANSWER = ".question.md", ".answer.json"


def choose_recipient(context: Context, command: str | None = None, codex: str | None = None) -> Recipient:
    """`command`, else the Codex at `codex`, else the setting `judge.command`, else the user's Codex.

    An empty `codex` means the user's Codex, whatever command the settings name.
    """
    if command is not None and codex is not None:
        raise InspectorError("Name a command or a Codex as the judge, not both.")
    settings = context.settings
    if command is None and codex is None:
        command = settings.get("judge.command") or None
    if command is not None:
        words = _split(command)
        return Recipient(Path(words[0]).name, words, (f"It goes to the command {shlex.join(words)}",))
    home = one_shot.own_home(context.home, context.data_root)
    model, effort = settings.get("judge.model"), settings.get("judge.effort") or "low"
    options = (*one_shot.ANSWER_ONLY, "-c", f"model_reasoning_effort={effort}", *(("-m", str(model)) if model else ()))
    words = one_shot.command(find_codex(home, codex or settings.get("codex.binary")), home, options)
    provider, added = chosen_provider(home), [file for file in agents_files(home) if file.text]
    remarks = (
        f"It goes to {provider_name(home, provider)} through your Codex in {home.path}, and counts against your quota. "
        f"The model is {model or home.config.get('model') or 'Codex’s default'}, at {effort} effort.",
        *(f"As in every task, Codex also sends your {file.path}." for file in added),
    )
    overhead = one_shot.ANSWER_ONLY_TOKENS + sum(estimate_tokens(file.text) for file in added)
    return Recipient("codex exec", words, remarks, home.path, provider, overhead)


def ask(
    context: Context, recipient: Recipient, question: Question, timeout: float | None, progress: Progress | None
) -> str:
    """Send one question, and return the unchecked answer. Raising from `progress` cancels."""

    def tick() -> None:
        if progress:
            progress(f"Waiting for {recipient.name}", 0, 0)

    usual = _FIRST_SECONDS + _SECONDS_PER_ENTRY * max(len(question.entries) - 1, 0)
    seconds = context.settings.get("judge.timeout", usual) if timeout is None else timeout
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
        raise InspectorError(f"The judge's time limit must be a number of seconds, up to a day, not {seconds!r}.")
    tick()
    try:
        if recipient.codex_home:
            home = recipient.codex_home
            return one_shot.answer(recipient.command, home, question.schema, question.text, seconds, tick)
        finished = process.run(recipient.command, question.text, seconds, watch=lambda _: tick())
    except process.TimedOut as error:
        raise InspectorError(f"{error} Check its connection, or raise the setting judge.timeout.") from error
    if finished.code:
        said = finished.complaint or "It gave no reason."
        raise InspectorError(f"The judge {recipient.name} failed with exit code {finished.code}: {said}")
    return finished.output


def ask_all(
    context: Context,
    plan: Questions,
    take: Callable[[Question, str, str], None],
    timeout: float | None,
    progress: Progress | None,
) -> list[str]:
    """Hand `take` each question, its answer and who gave it. Returns the failures.

    A bad answer costs one question. Any other failure would only repeat itself, and ends the run.
    """
    if plan.recipient is None:
        raise InspectorError("These questions were planned for export, and name nobody to send them to.")
    failures = []
    for done, asked in enumerate(plan.questions):

        def counted(text: str, _done: int, _total: int, done: int = done) -> None:
            if progress:
                progress(text, done, len(plan.questions))

        try:
            take(asked, ask(context, plan.recipient, asked, timeout, counted), plan.recipient.name)
        except BadAnswer as error:
            failures.append(f"{error} Ask again, or try another model.")
        except InspectorError as error:
            failures.append(str(error))
            break
    return failures


def batch_tokens(context: Context) -> int:
    tokens = context.settings.get("judge.batch", USUAL_TOKENS)
    if type(tokens) is not int or tokens < 1:
        raise InspectorError(f"The setting judge.batch must be a number of tokens, not {tokens!r}.")
    return tokens


def export_questions(context: Context, questions: Sequence[Question], folder: Path) -> None:
    """Write each as NAME.question.md. Nothing is sent."""
    if any(folder.resolve().is_relative_to(context.home.store_path(each).resolve()) for each in context.home.layouts):
        raise InspectorError(f"{folder} is inside Codex's memory, which would take the questions in. Name another.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for question in questions:
            path = folder / f"{question.name}{_QUESTION}"
            path.touch(0o600)
            path.write_bytes(question.text.encode())
    except OSError as error:
        raise InspectorError(f"The questions cannot be written to {folder}: {cause(error)}.") from error


def exported_answers(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Of each NAME.answer.json: the name, the answer, and the question beside it if that is still there."""
    paths = sorted(folder.glob(f"*{_ANSWER}"), key=lambda path: path.lstat().st_mtime)
    if not paths:
        fault = f"holds no file named NAME{_ANSWER}" if folder.is_dir() else "is not a folder"
        raise InspectorError(f"{folder} {fault}. Put each answer beside the NAME{_QUESTION} that --export wrote.")
    for path in paths:
        name = path.name.removesuffix(_ANSWER)
        answer, question = (decode(read_file(each) or b"") for each in (path, folder / f"{name}{_QUESTION}"))
        yield name, answer, question


def _split(command: object) -> tuple[str, ...]:
    """A command line as its words, with the program's full path. No shell ever sees it."""
    if not isinstance(command, str):
        raise InspectorError(f"The setting judge.command must be one line of text, not {command!r}.")
    try:
        words = (
            [word.strip('"') for word in shlex.split(command, posix=False)] if os.name == "nt" else shlex.split(command)
        )
    except ValueError as error:
        raise InspectorError(f"The judge's command cannot be read: {str(error).lower()}.") from error
    if not words:
        raise InspectorError("The judge's command is empty.")
    program = shutil.which(os.path.expanduser(words[0]))  # noqa: PTH111 - Path would drop a leading "./"
    if program is None:
        raise InspectorError(f"The judge {words[0]!r} was not found, or cannot be run.")
    return (str(Path(program).absolute()), *words[1:])
