"""Reads one rollout file into turns, and can go on later from where it stopped."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BufferedReader
from typing import Any, NamedTuple
from zlib import crc32

import orjson

from inspector.codex.speech import SILENT, TOOL_OUTPUTS, Said, answers_in, mapping, said_in, string
from inspector.model import Channel, Citation, Layout, Speaker
from inspector.storage.limits import MAX_BAD_LINES, MAX_LINE, MAX_TURNS, MB

AUTOMATION = "automation"  # the `thread_source` of a scheduled run
_PREFIX = re.compile(
    rb'\{"timestamp": ?"([ !#-\[\]-~]{1,40})", ?(?:"ordinal": ?(\d{1,15}), ?)?"type": ?"(\w{1,60})", ?"payload": ?\{'
    rb'(?:"type": ?"(?:item_completed",[^{]{0,300}\{"type": ?")?(\w{1,60})")?'
)
_OUTPUT = Speaker.TOOL, Channel.TOOL_OUTPUT
_SILENT = {name.encode() for name in SILENT}
_OUTPUTS = {name.encode() for name in TOOL_OUTPUTS}
_STORE = re.compile(r"memories(?:_v2)?[/\\]|MEMORY\.md|memory_summary\.md|rollout_summaries|raw_memories\.md")
_CLOSED = (b"}\n", b"}\r\n", b"}", b"}\r")
_BATCH = 32 * MB
# How many characters of a turn are kept at hand. The rest is read again when it is needed.
_KEPT = {Channel.TOOL_CALL: 200, Channel.TOOL_OUTPUT: 200, Channel.IDE_CONTEXT: 1000, Channel.OTHER: 4000}
_KEPT_OF_STORE_CALL = 4000
_KEPT_OTHERWISE = 200_000
_ROLLBACK_DEPTH = 200
_TAIL = 64


class Row(NamedTuple):
    """A turn as its own file has it. It is the `part`-th thing said in the `length` bytes at `offset`."""

    position: int
    speaker: Speaker
    channel: Channel
    text: str
    partial: bool
    time: float | None
    ordinal: int | None
    offset: int
    length: int
    part: int = 0
    citation: Citation | None = None
    layout: Layout | None = None


@dataclass
class Reading:
    """What is known of a file so far, and all that is needed to go on. Plain JSON values only."""

    offset: int = 0
    lines: int = 0
    turns: int = 0
    id: str | None = None
    cwd: str | None = None
    source: str = ""
    title: str = ""
    created: float | None = None
    updated: float | None = None
    parent_id: str | None = None
    forked_from: str | None = None
    memory_mode: str | None = None
    repository: str | None = None
    provider: str | None = None
    is_automation: bool = False
    base: str | None = None  # the key of the file that holds its past, up to the ordinal `base_end`
    base_end: int = 0
    copied_from: str | None = None  # the thread whose lines open this file
    own_start: int | None = None  # the first ordinal that is no copy
    own_offset: int | None = None  # where the first task began that is younger than the thread
    withdrawn: list[list[int]] = field(default_factory=list)  # ranges of positions
    prompts: list[int] = field(default_factory=list)  # where the latest exchanges begin
    unpaired: dict[str, int] = field(default_factory=dict)  # messages of which one copy has been seen
    replying: bool = False
    questions: list[str] = field(default_factory=list)  # calls that the user has yet to answer
    bad_lines: int = 0
    faults: dict[str, list[int]] = field(default_factory=dict)  # what is wrong: its first line, and how many
    stopped: str | None = None  # why the rest of the file was refused

    def problems(self) -> list[str]:
        found = [
            f"Line {first} {fault}{f', like {count - 1} more' if count > 1 else ''}. The rest was read."
            for fault, (first, count) in self.faults.items()
        ]
        if self.stopped:
            what = f"It was read only up to line {self.lines:,}" if self.lines else "It was skipped"
            found.append(f"{what}: {self.stopped}.")
        return found


def whole_text(line: bytes, part: int) -> str | None:
    """The text of a row, from its line. None if the line no longer holds it."""
    said = said_in(_parsed(line) or {})
    return said[part].text if part < len(said) else None


class RolloutReader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.tail = b""  # the end of the last line read
        self._rows: dict[int, Row] = {}

    def take(self) -> list[Row]:
        """The rows read since the last call. A row replaces an earlier one of the same position."""
        rows, self._rows = self._rows, {}
        return list(rows.values())

    def read(self, file: BufferedReader, *, head_only: bool = False) -> Iterator[None]:
        """Read on from `reading.offset`, where `file` must stand. Pauses now and then, so the caller can save."""
        state = self.reading
        pause = state.offset + _BATCH
        while not state.stopped and (line := file.readline(MB)):
            prefix = _PREFIX.match(line)
            name = (prefix[4] or prefix[3]) if prefix else None
            is_output = name in _OUTPUTS and not state.questions
            length, ended = len(line), line.endswith(b"\n")
            if length == MB and not ended:
                line, length, ended = _long_line(file, line, keep=not (is_output or name in _SILENT))
            if not ended and length <= MAX_LINE and _parsed(line) is None:
                if not state.lines and (b"}\r{" in line or not line.lstrip(b"\xef\xbb\xbf").startswith(b"{")):
                    state.stopped = "it is not a rollout, which has one JSON record a line"
                return  # Codex is still writing this line
            state.lines += 1
            if length > MAX_LINE:
                self._fault(f"is longer than the limit of {MAX_LINE // MB} MB and was skipped")
            elif prefix and (is_output or name in _SILENT) and line.endswith(_CLOSED):
                if is_output:
                    self._add_output(prefix, length)
                elif name == b"task_started" and state.copied_from:
                    self._line(line)
            else:
                self._line(line)
            state.offset += length
            self.tail = line[-_TAIL if length < MB else -1 :]
            if state.turns >= MAX_TURNS:
                state.stopped = f"it has more than the limit of {MAX_TURNS:,} turns"
            if head_only:
                return
            if state.offset >= pause:
                pause = state.offset + _BATCH
                yield

    def _add_output(self, prefix: re.Match[bytes], length: int) -> None:
        """Tool output is most of a rollout, so only its place is noted."""
        state = self.reading
        time, ordinal = _seconds(prefix[1].decode()), int(prefix[2]) if prefix[2] else None
        self._rows[state.turns] = Row(state.turns, *_OUTPUT, "", True, time, ordinal, state.offset, length)
        state.turns += 1
        state.updated = time or state.updated

    def _fault(self, fault: str | None) -> None:
        state = self.reading
        if fault:
            state.faults.setdefault(fault, [state.lines, 0])[1] += 1
        state.bad_lines += 1
        if state.bad_lines >= MAX_BAD_LINES:
            state.stopped = f"it has {MAX_BAD_LINES:,} lines that are no records"

    def _line(self, line: bytes) -> None:
        record = _parsed(line)
        if record is None:
            self._fault(None if line.isspace() else "is not a JSON record")
            return
        if not line.isascii() and not _is_utf8(line):
            self.reading.faults.setdefault("is not valid UTF-8", [self.reading.lines, 0])[1] += 1
        payload = mapping(record.get("payload"))
        name = payload.get("type")
        if record.get("type") == "session_meta":
            self._meta(payload, _seconds(payload.get("timestamp") or record.get("timestamp")))
        elif name == "thread_rolled_back":
            self._roll_back(_whole(payload.get("num_turns")) or 0)
        elif name == "task_started":
            self._task(string(payload.get("turn_id")))
        elif found := self._as_answer(payload, said_in(record)):
            self._add(found, _seconds(record.get("timestamp")), _whole(record.get("ordinal")), len(line))

    def _meta(self, meta: dict[str, Any], time: float | None) -> None:
        """The first describes the file. Later ones were copied from a parent, or record a change of mode."""
        state, named = self.reading, string(meta.get("id"))
        if state.id is None:
            source, base = meta.get("source"), mapping(meta.get("history_base"))
            state.id, state.cwd, state.created = named, string(meta.get("cwd")) or None, time
            state.source = source_name(source, meta.get("thread_source"))
            state.is_automation = meta.get("thread_source") == AUTOMATION
            state.repository = string(mapping(meta.get("git")).get("repository_url")) or None
            state.provider = string(meta.get("model_provider")) or None
            state.parent_id = string(meta.get("parent_thread_id")) or spawned_by(source)
            state.forked_from = string(meta.get("forked_from_id")) or None
            state.base = string(base.get("thread_id")) or None
            state.base_end = _whole(base.get("end_ordinal_exclusive")) or 0
            state.own_start = _whole(meta.get("subagent_history_start_ordinal"))
            state.copied_from = (
                None if state.base else state.forked_from or (state.parent_id if state.own_start else None)
            )
        if named == state.id:
            state.memory_mode = string(meta.get("memory_mode")) or state.memory_mode
        elif named and not (state.copied_from or state.base or state.turns):
            state.copied_from = state.forked_from = named

    def _task(self, turn_id: str) -> None:
        """Version 7 ids sort by time, and a copied task keeps its id."""
        state = self.reading
        if state.own_offset is None and state.id and turn_id[14:15] == state.id[14:15] == "7" and turn_id > state.id:
            state.own_offset = state.offset

    def _roll_back(self, count: int) -> None:
        state = self.reading
        if count and state.prompts:
            state.withdrawn.append([state.prompts[-count:][0], state.turns])
            del state.prompts[-count:]
            state.unpaired.clear()

    def _as_answer(self, payload: dict[str, Any], found: list[Said]) -> list[Said]:
        """The output of a question form is the one tool output that a human wrote."""
        questions = self.reading.questions
        if payload.get("name") == "request_user_input" and found and found[0].channel is Channel.TOOL_CALL:
            questions[:] = [*questions[-7:], string(payload.get("call_id"))]
        elif questions and found and found[0].speaker is Speaker.TOOL and string(payload.get("call_id")) in questions:
            questions.remove(string(payload.get("call_id")))
            if answers := answers_in(found[0].text):
                return [Said(Speaker.USER, Channel.ANSWER, answers)]
        return found

    def _add(self, found: list[Said], time: float | None, ordinal: int | None, length: int) -> None:
        state, first = self.reading, None
        for part, (speaker, channel, text, copy, citation, layout) in enumerate(found):
            position = self._pair(found[part]) if copy else state.turns
            if position is None:
                continue
            if position == state.turns:
                state.turns += 1
            if first is None and copy == "event" and not state.replying:
                first = position
                state.prompts[:] = [*state.prompts[-_ROLLBACK_DEPTH:], first]
            if speaker is Speaker.USER:
                state.title = state.title or " ".join(text[:400].split())[:120]
                if state.source == "subagent":
                    speaker, channel = Speaker.ASSISTANT, Channel.PARENT_AGENT
            in_store = channel is Channel.TOOL_CALL and _STORE.search(text) is not None
            kept = _KEPT_OF_STORE_CALL if in_store else _KEPT.get(channel, _KEPT_OTHERWISE)
            rest = (state.offset, length, part, citation, layout)
            self._rows[position] = Row(position, speaker, channel, text[:kept], len(text) > kept, time, ordinal, *rest)
        state.updated = time or state.updated

    def _pair(self, said: Said) -> int | None:
        """Where a message goes, so that its two copies make one turn. The event wins, whichever comes first."""
        state = self.reading
        replying = said.speaker is Speaker.ASSISTANT and said.channel is Channel.MESSAGE
        if replying != state.replying or len(state.unpaired) > 16:
            state.replying = replying
            state.unpaired.clear()
        digest = crc32(said.text.encode().translate(None, b" \t\r\n"))
        twin = state.unpaired.pop(f"{'item' if said.copy == 'event' else 'event'} {digest}", None)
        if twin is None:
            state.unpaired[f"{said.copy} {digest}"] = state.turns
            return state.turns
        return twin if said.copy == "event" else None


def source_name(source: object, thread_source: object) -> str:
    if thread_source == "subagent" or source == "subagent" or "subagent" in mapping(source):
        return "subagent"
    return string(source) or string(next(iter(mapping(source)), ""))


def spawned_by(source: object) -> str | None:
    spawn = mapping(mapping(mapping(source).get("subagent")).get("thread_spawn"))
    return string(spawn.get("parent_thread_id")) or None


def _long_line(file: BufferedReader, start: bytes, keep: bool) -> tuple[bytes, int, bool]:
    """The rest of a line, its length, and whether it has ended. Unless kept, it comes back without its middle."""
    pieces, length = [start], len(start)
    while not pieces[-1].endswith(b"\n") and (piece := file.readline(MB)):
        length += len(piece)
        if not keep or length > MAX_LINE:
            pieces[1:] = [pieces[-1][-2:]]
        pieces.append(piece)
    return b"".join(pieces), length, pieces[-1].endswith(b"\n")


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = orjson.loads(line)
    except ValueError:  # it refuses bad bytes, control characters and lone surrogates, around which the text is good
        try:
            record = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError, MemoryError):
            return None
    return record if isinstance(record, dict) else None


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return True


def _whole(value: object) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 1 << 60 else None


def _seconds(text: Any) -> float | None:
    try:
        time = datetime.fromisoformat(text)
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError, OverflowError):
        return None
