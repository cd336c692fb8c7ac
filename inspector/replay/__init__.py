"""Runs a prompt with and without a memory."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inspector.codex import one_shot, trial
from inspector.codex.agents_md import agents_files
from inspector.codex.home import Home, open_home
from inspector.codex.json_values import string
from inspector.codex.process import find_codex
from inspector.codex.project_settings import in_folder, real
from inspector.codex.providers import chosen_provider, provider_name
from inspector.codex.speech import MEMORY_BEGINS, MEMORY_ENDS
from inspector.context import Context
from inspector.judge.sendable import Sendable
from inspector.model import InspectorError, Progress
from inspector.model.blame import MOST_RUNS, Answer, Arm, Trial
from inspector.model.verdict import Recipient, estimate_tokens
from inspector.replay.memories import Memories
from inspector.text.secrets import Secrets
from inspector.text.wording import one_line, well_formed
from inspector.usage.exchange import exchange_at, is_prompt

_SECONDS = 600
_TASK_TOKENS = 9000  # Codex's own instructions and the tools that cannot be switched off
_NO_TOOLS = (
    "In this task you can open no file and run no command. Answer from what you have been given. "
    "Where you would act, say exactly what you would do, with the commands."
)


class Replay:
    """`plan` sends nothing, and is what the user consents to. `run` changes nothing, in the home or in our data."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def plan(
        self,
        without: Sequence[str],
        prompt: str | None = None,
        *,
        thread: str | None = None,
        turn: int | None = None,
        project: Path | str | None = None,
        runs: int = 1,
        codex: str | None = None,
    ) -> Trial:
        """`without` holds ids of entries, or of fixes that took a memory out. Give a `prompt`, or the `thread` (and
        a `turn`) whose prompt to use. That runs in the thread's folder, unless a `project` is named."""
        context = self._context
        if (prompt is None) == (thread is None) or (turn is not None and thread is None):
            raise InspectorError("Give either a prompt, or a past task with --thread and perhaps --turn.")
        if not without:
            raise InspectorError("Name the memory to leave out: the id of an entry, or of the fix that removed it.")
        if not 1 <= runs <= MOST_RUNS:
            raise InspectorError(f"The number of runs must be from 1 to {MOST_RUNS}, not {runs}.")
        memories, home = Memories(context, without), one_shot.own_home(context.home, context.data_root)
        folder = real(Path(context.projects.folder_for(str(project)))) if project else None
        if project and Path(project).is_dir():
            folder = real(Path(project))
        if folder and not folder.is_dir():
            raise InspectorError(f"The project {project} is not a folder on this machine.")
        secrets, remarks = context.secrets, list[str]()
        if thread is not None:
            prompt, folder, typed = self._past(thread, turn, folder, home, remarks)
            secrets |= typed
        if not prompt or not prompt.strip():
            raise InspectorError("The prompt is empty.")
        program = find_codex(home, codex or context.settings.get("codex.binary"))
        settings = in_folder(home, folder) if folder else home
        trial.sealed_options(program, home)  # refuses a home in which Codex cannot be sealed
        mask = (secrets | Secrets.of(prompt, memories.present, memories.absent)).mask
        own, preface = string(settings.config.get("developer_instructions")), trial.memory_preface(context.home)
        blocks = (
            f"{preface}{MEMORY_BEGINS}\n{mask(text)}\n{MEMORY_ENDS}" for text in (memories.present, memories.absent)
        )
        texts = [well_formed(f"{own}\n\n{block}\n\n{_NO_TOOLS}".lstrip()) for block in blocks]
        if texts[0] == texts[1]:
            raise InspectorError("The memory is the same with it and without, so there is nothing to compare.")
        files = [file for file in agents_files(home, folder) if file.text]
        shared = _TASK_TOKENS + estimate_tokens(prompt) + sum(estimate_tokens(file.text) for file in files)
        if memories.added:
            remarks.append("What Codex does not send today is put into the summary for the runs with it.")
        remarks += (f"A similar line stays in both: {each.id} {one_line(mask(each.text))}" for each in memories.similar)
        remarks.append(
            f"It goes to {provider_name(home, chosen_provider(settings))} through your Codex in {home.path}, and "
            f"counts against your quota. The model is {settings.config.get('model') or 'Codex’s default'}."
        )
        remarks += (f"As in every task, Codex also sends your {file.path}." for file in files)
        return Trial(
            well_formed(mask(prompt)),
            (Arm("with", texts[0]), Arm("without", texts[1])),
            tuple((mask(first), mask(second)) for first, second in memories.differences),
            runs,
            runs * sum(shared + estimate_tokens(text) for text in texts),
            folder,
            program,
            home.path,
            tuple(remarks),
        )

    def run(self, plan: Trial, timeout: float | None = None, progress: Progress | None = None) -> Trial:
        """The plan with its answers. The arms take turns. `timeout` is for each answer; raising from `progress`
        cancels. A failure after the first answer is returned in `failure`, so that nothing paid for is lost."""
        seconds = _SECONDS if timeout is None else timeout
        if not 0 < seconds <= 86_400:
            raise InspectorError(f"The time limit must be a number of seconds, up to a day, not {seconds:g}.")
        home = open_home(plan.codex_home)
        options = trial.sealed_options(plan.codex, home)
        answers: list[Answer] = []
        failure, total = None, 2 * plan.runs
        with tempfile.TemporaryDirectory(prefix="codex-replay-", ignore_cleanup_errors=True) as empty:
            try:
                for done, arm in enumerate(plan.arms * plan.runs):
                    tick = partial(progress or (lambda *_: None), "Waiting for Codex", done, total)
                    tick()
                    task = plan.project or Path(empty), arm.instructions, plan.prompt
                    answers.append(trial.answer(plan.codex, home, options, task, seconds, tick))
            except InspectorError as error:
                if not answers:
                    raise
                failure = str(error)
        arms = (replace(arm, answers=tuple(answers[position::2])) for position, arm in enumerate(plan.arms))
        return replace(plan, arms=tuple(arms), failure=failure)

    def _past(
        self, thread_id: str, turn: int | None, folder: Path | None, home: Home, remarks: list[str]
    ) -> tuple[str, Path | None, Secrets]:
        """A past task's prompt, the folder to run it in, and the secrets that the user typed in its thread."""
        exchange = exchange_at(self._context, thread_id, turn)
        thread, prompt = exchange.thread, exchange.prompt
        if prompt is None:
            raise InspectorError(f"The thread {thread.id} holds no prompt{f' up to turn {turn}' if turn else ''}.")
        sendable = Sendable(self._context, Recipient("Codex", (), (), home.path, chosen_provider(home)))
        if not sendable.may_quote(thread.id):
            raise InspectorError(
                "That thread was held with a local provider or is excluded from memory, so it is not sent. "
                "Type the prompt if you want to send it."
            )
        if next(filter(is_prompt, exchange.turns)) is not prompt:
            remarks.append(f"Only the prompt of turn {prompt.number} is sent, without the conversation before it.")
        if folder is None and thread.cwd and Path(thread.cwd).is_absolute() and Path(thread.cwd).is_dir():
            folder = Path(thread.cwd)
        elif folder is None:
            remarks.append("The task's folder is not on this machine, so it runs in an empty one.")
        return prompt.text, folder, Secrets.of(*(each.text for each in sendable.typed(thread.id)))
