"""What each thread shows of memory in use: lines that the agent read, citations, and objections."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from inspector.codex.rollout_files import RolloutFiles
from inspector.history.linking import text_key
from inspector.model import Channel, Conversations, Progress, Speaker, Turn
from inspector.model.usage import Counted
from inspector.storage.cache import load_cached, save_cached
from inspector.storage.files import MISSING, Stamp, stamp
from inspector.text.wording import one_line
from inspector.usage.pushback import Objection, objections_in

if TYPE_CHECKING:
    from inspector.context import Context

_STORE = re.compile(r"memories(?:_v2)?\b|MEMORY\.md|memory_summary\.md|rollout_summaries|raw_memories\.md")
_FILE = re.compile(r"(?<![\w.-])[\w.-]{1,200}\.md\b")
# What grep, rg, nl and Select-String put before a line of a file.
_PATH = re.compile(r"[^\n]{0,400}?(?<![\w.-])([\w.-]{1,200}\.md)[:-]")
_NUMBER = re.compile(r"[ >]{0,12}(\d{1,7})(?:[:\t|-]| {2})")
_BULLET = re.compile(r"[ \t]{0,40}(?:[-*+•]|\d{1,9}[.)])[ \t]")
_LONGEST_OBJECTION = 600
_SHORTEST_LINE = 8
_FORMAT = 8  # raise it when the signs, or the way that they are found, change
_SAVE_EVERY = 10_000  # threads; a process that is killed loses no more


class Opening(NamedTuple):
    """`lines` holds the `line_mark` of each line that one tool call showed."""

    turn: int
    time: datetime | None
    lines: frozenset[int]


class Citing(NamedTuple):
    """`lines` are cited lines that the thread itself had shown with their numbers. The rest stay as `spans`."""

    turn: int
    time: datetime | None
    lines: frozenset[int]
    spans: tuple[tuple[str, int, int], ...]
    thread_ids: tuple[str, ...]


class Objecting(NamedTuple):
    """`answers` is the number of the reply that came just before."""

    turn: int
    time: datetime | None
    text: str
    objections: tuple[Objection, ...]
    answers: int


class Signs(NamedTuple):
    openings: tuple[Opening, ...] = ()
    citings: tuple[Citing, ...] = ()
    objectings: tuple[Objecting, ...] = ()


def line_mark(text: str) -> int:
    """Stands for an entry by its first line, which is all that a search shows of it."""
    key = text_key(text.partition("\n")[0]).encode("utf-8", "replace")
    return int.from_bytes(blake2b(key, digest_size=7).digest())


def signs_in(turns: Sequence[Turn], conversations: Conversations) -> Signs:
    """Inherited turns belong to the thread that they were first said in."""
    openings, citings, objectings = [], [], []
    numbered: dict[str, dict[int, int]] = {}
    reply, has_acted = 0, False
    for turn, call in with_calls(turn for turn in turns if not turn.inherited_from):
        if turn.channel in (Channel.TOOL_CALL, Channel.TOOL_OUTPUT):
            if call and reads_store(call):
                lines = _read_output(call.text, conversations.full_text(turn), numbered)
                openings.append(Opening(call.number, call.time, lines))
        elif turn.speaker is Speaker.USER:
            # Before the agent has done anything, "don't…" is an order and no objection.
            if objections := tuple(each for each in objections_in(turn.text) if has_acted or each.disowns):
                objectings.append(Objecting(turn.number, turn.time, turn.text[:_LONGEST_OBJECTION], objections, reply))
        elif turn.speaker is Speaker.ASSISTANT:
            reply = turn.number
        if turn.citation:
            citings.append(_citing(turn, turn.citation.spans, turn.citation.thread_ids, numbered))
        has_acted = has_acted or bool(reply) or turn.channel is Channel.TOOL_CALL
    return Signs(tuple(openings), tuple(citings), tuple(objectings))


def with_calls(turns: Iterable[Turn]) -> Iterator[tuple[Turn, Turn | None]]:
    """Each turn and, if it is a tool's output, the call that it answers."""
    calls: deque[Turn] = deque()
    previous = Channel.MESSAGE
    for turn in turns:
        if turn.channel is Channel.TOOL_CALL:
            if previous is not Channel.TOOL_CALL:
                calls.clear()  # some calls never get an output
            calls.append(turn)
        yield turn, calls.popleft() if calls and turn.channel is Channel.TOOL_OUTPUT else None
        previous = turn.channel


def reads_store(call: Turn) -> bool:
    return call.channel is Channel.TOOL_CALL and _STORE.search(call.text) is not None


def shown_bullets(output: str) -> Iterator[str]:
    """The words of each bullet that a tool showed, without the file and line number before it."""
    for line in output_lines(output):
        path = _PATH.match(line) if ".md" in line and not _BULLET.match(line) else None
        rest = line[path.end() :] if path else line
        rest = rest[number.end() :] if (number := _NUMBER.match(rest)) else rest
        if bullet := _BULLET.match(rest):
            yield rest[bullet.end() :].strip()


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _citing(
    turn: Turn, spans: Sequence[tuple[str, int, int]], thread_ids: tuple[str, ...], numbered: dict[str, dict[int, int]]
) -> Citing:
    lines: set[int] = set()
    unknown = []
    for path, first, last in spans:
        shown = [mark for number, mark in numbered.get(file_name(path), {}).items() if first <= number <= last]
        lines.update(shown)
        if not shown:
            unknown.append((path, first, last))
    return Citing(turn.number, turn.time, frozenset(lines), tuple(unknown), thread_ids)


def _read_output(call: str, output: str, numbered: dict[str, dict[int, int]]) -> frozenset[int]:
    """The marks of the lines shown. Those with a number and a known file are also put into `numbered`."""
    named = set(_FILE.findall(call))
    only_file = named.pop() if len(named) == 1 else None
    marks = set()
    for line in output_lines(output):
        marks.add(_mark_of(line))
        path = _PATH.match(line) if ".md" in line else None
        for file, rest in ((only_file, line), *([(path[1], line[path.end() :])] if path else [])):
            number = _NUMBER.match(rest)
            mark = _mark_of(rest[number.end() :] if number else rest)
            marks.add(mark)
            if number and file:
                numbered.setdefault(file, {})[int(number[1])] = mark
    return frozenset(marks)


def _mark_of(line: str) -> int:
    bullet = _BULLET.match(line)
    return line_mark(line[bullet.end() :] if bullet else line)


def output_lines(output: str) -> Iterator[str]:
    """Some tools wrap a command's output in a line of JSON."""
    for line in output.split("\n"):
        if line.startswith('{"'):
            with suppress(ValueError, RecursionError):
                yield from (part for value in json.loads(line).values() for part in str(value).split("\n"))
        elif len(line) >= _SHORTEST_LINE:
            yield line


class Surveyed(NamedTuple):
    """It repeats a little of the Thread, because listing 50,000 of those takes seconds."""

    stamp: Stamp
    cwd: str | None
    title: str
    created: datetime | None
    updated: datetime | None
    signs: Signs | None


class Survey:
    """`threads` holds those that have been read, by id."""

    def __init__(self, context: Context) -> None:
        self._conversations = context.conversations
        self._path = context.cache / "exposure.pickle"
        files = RolloutFiles(context.home.path)
        self._rollouts: dict[str, str] = {}  # each thread's newest file, newest first
        for key in files.newest_first():
            self._rollouts.setdefault(files.thread_of(key), files.paths[key])
        known: dict[str, Surveyed] = load_cached(self._path, _FORMAT) or {}
        self.threads = {thread_id: found for thread_id, found in known.items() if thread_id in self._rollouts}
        if len(self.threads) < len(known):
            save_cached(self._path, self.threads, _FORMAT)  # a deleted conversation's words must not stay

    @property
    def counted(self) -> Counted:
        return Counted(len(self.threads), len(self._rollouts))

    def catch_up(self, most: int | None = None, progress: Progress | None = None) -> None:
        """Read the threads that are new or have grown, newest first. What is read is saved, also on a cancel."""
        waiting = [
            thread_id
            for thread_id, path in self._rollouts.items()
            if thread_id not in self.threads or self.threads[thread_id].stamp != stamp(path)
        ][:most]
        try:
            for done, thread_id in enumerate(waiting):
                if progress and done % 20 == 0:
                    progress("Looking for memories in use", done, len(waiting))
                self._read(thread_id)
                if (done + 1) % _SAVE_EVERY == 0:
                    save_cached(self._path, self.threads, _FORMAT)
        finally:
            if waiting:
                save_cached(self._path, self.threads, _FORMAT)

    def _read(self, thread_id: str) -> None:
        path = self._rollouts[thread_id]
        before = stamp(path)
        thread = self._conversations.thread(thread_id)
        if thread is None:  # it began after the index listed the home
            return
        signs = signs_in(self._conversations.turns(thread_id), self._conversations)
        self.threads[thread_id] = Surveyed(
            before if thread.path == path else MISSING,
            thread.cwd,
            one_line(thread.title),
            thread.created,
            thread.updated,
            signs if any(signs) else None,
        )
