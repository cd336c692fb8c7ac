"""What explains a turn, and what a prompt gives with and without a memory. All of it can be pickled."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from inspector.model.conversation import Turn
from inspector.model.verdict import Question, Recipient

MOST_RUNS = 20  # of a replay


class Carrier(StrEnum):
    """What brought a line to the task."""

    MEMORY = "memory"
    AGENTS_MD = "agents-md"
    SKILL = "skill"
    HOOK = "hook"


@dataclass(frozen=True, slots=True)
class Suspect:
    """One line, in the wording of that day. `entry` is what it is in today's store, if it still stands there.

    `arrival` says how it reached the task, at turn `since`. `quote` is what it explains, from turn `turn`.
    """

    carrier: Carrier
    file: str
    text: str
    arrival: str
    since: int
    cited: bool = False
    entry: str | None = None
    can_edit: bool = False  # `demote` and `reword` take the entry
    reason: str = ""
    quote: str = ""
    turn: int | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    """`acts` are what the assistant said and did after `prompt`, up to `turn`.

    `suspects` explain them, likeliest first, and are empty if nothing does. `considered` holds every line that had
    reached the task, closest first. `judge` names the model that ranked them, if one did.
    """

    thread_id: str
    turn: int
    prompt: Turn | None
    acts: tuple[Turn, ...]
    suspects: tuple[Suspect, ...]
    considered: tuple[Suspect, ...]
    notices: tuple[str, ...] = ()
    judge: str | None = None


@dataclass(frozen=True, slots=True)
class Refinement:
    """A question about an explanation. The model knows each of `lines` by its position, from 1.

    `acts` are the turns as they are sent. With no `recipient`, the question is for export.
    """

    explanation: Explanation
    question: Question
    lines: tuple[Suspect, ...]
    acts: tuple[Turn, ...]
    recipient: Recipient | None


@dataclass(frozen=True, slots=True)
class Answer:
    """`input_tokens` include the `cached_tokens`."""

    text: str
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Arm:
    """`name` is "with" or "without". `instructions` are sent as the developer's, and hold the memory."""

    name: str
    instructions: str
    answers: tuple[Answer, ...] = ()


@dataclass(frozen=True, slots=True)
class Trial:
    """A replay, before or after it is run. `tokens` estimates the input of all runs.

    `differences` pairs each line of the first arm with what the second has in its place. Either may be empty.
    `failure` says why it stopped early; the answers until then are kept.
    """

    prompt: str
    arms: tuple[Arm, ...]
    differences: tuple[tuple[str, str], ...]
    runs: int
    tokens: int
    project: Path | None
    codex: str
    codex_home: Path
    remarks: tuple[str, ...]
    failure: str | None = None
