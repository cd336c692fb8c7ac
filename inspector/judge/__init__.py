"""The second opinion. Nothing is sent until `Judge.ask` is called, and its answer changes nothing."""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
from pathlib import Path

from inspector.codex import one_shot
from inspector.codex.app_server import find_codex
from inspector.context import Context
from inspector.judge import process, prompt, reply, saved
from inspector.model import Entry, Finding, InspectorError, Progress
from inspector.model.opinion import Opinion, Question
from inspector.model.verdict import Review

DEFAULT_SECONDS = 180


class Judge:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._saved = context.cache / "opinions.json"

    def prepare(
        self, entry: Entry, finding: Finding | None = None, *, command: str | None = None, codex: str | None = None
    ) -> Question:
        """What would be sent about an entry, and to whom. Nothing is sent.

        The judge is `command`, else the Codex at `codex`, else the setting `judge.command`, else the user's Codex.
        """
        if command is not None and codex is not None:
            raise InspectorError("Name a command or a Codex as the judge, not both.")
        evidence = prompt.evidence_for(finding, self._context.tracer.trace(entry))
        text, rule = prompt.write(entry, finding, evidence), finding.rule if finding else None
        if command is None and codex is None:
            command = self._context.settings.get("judge.command") or None
        if command is not None:
            words = _split(command)
            return Question(entry.id, rule, text, evidence, Path(words[0]).name, words)
        home = one_shot.own_home(self._context.home, self._context.data_root)
        arguments = (find_codex(home, codex or self._context.settings.get("codex.binary")), *one_shot.arguments(home))
        return Question(entry.id, rule, text, evidence, "codex exec", arguments, home.path, one_shot.remarks(home))

    def ask(self, question: Question, timeout: float | None = None, progress: Progress | None = None) -> Opinion:
        """Send a prepared question and check the reply. Raising from `progress` stops the judge."""
        seconds = self._context.settings.get("judge.timeout", DEFAULT_SECONDS) if timeout is None else timeout
        if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
            raise InspectorError(f"The judge's time limit must be a number of seconds, up to a day, not {seconds!r}.")
        if question.codex_home is None:
            answer = process.run(question, seconds, progress)
        else:
            with tempfile.TemporaryDirectory(prefix="codex-judge-", ignore_cleanup_errors=True) as folder:
                one_shot.write_schema(Path(folder), prompt.SCHEMA)
                answer = process.run(question, seconds, progress, Path(folder))
        opinion = reply.read(answer, question)
        saved.write(self._saved, self.saved() | {opinion.entry: opinion})
        return opinion

    def review(self) -> Review:
        """The stored verdicts that still hold. Nothing is sent."""
        return Review()

    def saved(self) -> dict[str, Opinion]:
        """The latest opinion on each entry that still stands in the store, by entry id."""
        return {entry: each for entry, each in saved.read(self._saved).items() if entry in self._context.store.by_id}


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
