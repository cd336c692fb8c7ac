"""Threads, their turns and folders, and who really spoke."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from inspector.model.memory import Layout


class Speaker(StrEnum):
    USER = "user"  # typed or spoken by the human, and nothing else
    ASSISTANT = "assistant"  # the model, also where it writes to a sub-agent in the user's role
    TOOL = "tool"
    INJECTED = "injected"
    UNKNOWN = "unknown"  # it may be the user or not, so nothing sure follows from it
    REPORTED = "reported"  # quotes only: words known from Codex's account, not from a turn


class Channel(StrEnum):
    """How a turn reached the conversation."""

    MESSAGE = "message"
    ANSWER = "answer"  # the user's reply to the model's question form
    VOICE = "voice"  # the transcript of what the user said aloud
    GOAL = "goal"
    ATTACHMENT = "attachment"  # names a file that holds the prompt
    HANDED_BACK = "handed-back"  # the model's plan, question or earlier words, inside a message of the user's
    PARENT_AGENT = "parent-agent"
    TOOL_CALL = "tool-call"
    TOOL_OUTPUT = "tool-output"
    AGENTS_MD = "agents-md"
    IDE_CONTEXT = "ide-context"
    MEMORY = "memory"
    SKILL = "skill"
    HOOK = "hook"
    ENVIRONMENT = "environment"
    AUTOMATION = "automation"
    COMPACTION = "compaction"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Thread:
    id: str
    cwd: str | None = None
    title: str = ""
    created: datetime | None = None
    updated: datetime | None = None
    path: str | None = None  # None when the rollout is gone
    source: str = ""  # cli, vscode, exec, mcp or subagent
    parent_id: str | None = None
    forked_from: str | None = None
    archived: bool = False
    memory_mode: str | None = None
    repository: str | None = None  # the URL of its folder's git remote, as Codex recorded it
    provider: str | None = None  # the name of its model provider, such as openai or ollama
    is_automation: bool = False  # a schedule started it

    @property
    def is_subagent(self) -> bool:
        return self.source == "subagent"


@dataclass(frozen=True, slots=True)
class Citation:
    """The model's own report that it used some lines of a memory file, or some threads' memories."""

    spans: tuple[tuple[str, int, int], ...]  # file, first line, last line
    thread_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Turn:
    """One thing said in a thread.

    `number` counts from 1 within the thread, with a fork's inherited past. `inherited_from` names the thread in
    which such a turn was first said: it is no second witness. When `partial` is set, `text` is only a preview
    (or empty), and `Conversations.full_text` reads the rest.
    """

    thread_id: str
    number: int
    speaker: Speaker
    text: str
    time: datetime | None = None
    channel: Channel = Channel.MESSAGE
    withdrawn: bool = False
    inherited_from: str | None = None
    partial: bool = False
    citation: Citation | None = None


class Conversations(Protocol):
    """What tracing and rules may ask about a home's threads."""

    def thread(self, thread_id: str) -> Thread | None:
        """The thread, or None if the home knows nothing of it."""

    def head(self, thread_id: str) -> Thread | None:
        """The same without reading any turn, so its title and latest time may be missing."""

    def turns(self, thread_id: str) -> Sequence[Turn]:
        """Every turn in order, withdrawn ones included. Empty if the rollout is gone."""

    def typed_in(self, thread_ids: Iterable[str]) -> Sequence[Turn]:
        """Only the turns that the user typed in these threads, which is far cheaper. Copies are left out."""

    def said_once(self, turns: Iterable[Turn]) -> dict[Turn, Turn]:
        """For each turn, the one among them that stands for it: itself, unless another thread holds the same turn."""

    def original(self, thread_id: str) -> str:
        """A key that a thread shares with its copies by import or migration, or with the other runs of its schedule."""

    def full_text(self, turn: Turn) -> str:
        """The whole text of a partial turn, up to the limit for one line."""

    def search_partial(self, thread_id: str, words: Iterable[str]) -> Iterator[Turn]:
        """The thread's partial turns that hold any of `words`, ignoring case, each with its whole text."""

    def children(self, thread_id: str) -> Sequence[Thread]:
        """The sub-agents and forks of a thread that are known without reading every rollout."""

    def activity(self) -> dict[str, datetime]:
        """The latest known activity in each working folder, without reading every rollout."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """`indexed` of the home's `threads` with a rollout have been read. `turns` counts their messages, each once."""

    indexed: int
    threads: int
    turns: int

    @property
    def is_complete(self) -> bool:
        return self.indexed >= self.threads


@dataclass(frozen=True, slots=True)
class MemoryBlock:
    """The text of the summary, as Codex sent it to one thread."""

    thread_id: str
    time: datetime
    cwd: str | None
    text: str
    turn: int
    layout: Layout | None  # of the store that its instructions name


@dataclass(frozen=True, slots=True)
class Project:
    """`idle_days` runs to the store's newest activity. `gone` is never set for a store from another machine."""

    folder: str
    name: str
    last_active: datetime | None = None
    idle_days: int = 0
    gone: bool = False
