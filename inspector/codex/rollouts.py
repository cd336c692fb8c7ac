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

from inspector.codex import wrappers
from inspector.codex.json_values import decoded, mapping, string
from inspector.codex.speech import SILENT, TOOL_OUTPUTS, Said, said_in
from inspector.model import Channel, Citation, Layout, Speaker
from inspector.storage.limits import MAX_BAD_LINES, MAX_LINE, MAX_TURNS, MB

AUTOMATION = "automation"  # the `thread_source` of a scheduled run
_PREFIX = re.compile(
    rb'\{"timestamp": ?"([ !#-\[\]-~]{1,40})", ?(?:"ordinal": ?(\d{1,15}), ?)?"type": ?"(\w{1,60})", ?"payload": ?\{'
    rb'(?:"type": ?"(?:item_completed",[^{]{0,300}\{"type": ?")?(\w{1,60})")?'
)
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
_MOST_PIECES = 500  # of one exchange, whose other copies may still come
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
    copies: dict[str, list[Any]] = field(default_factory=dict)  # of each recent piece: its position, the copies seen
    replying: bool = False
    exchange: int = 0  # where the latest run of prompts, or of replies, begins
    proven_from: int | None = None  # from this position on, what the user typed has an event
    awaited: dict[str, str] = field(default_factory=dict)  # calls whose output is not a tool's, with its speaker
    goal: int = 0  # this and the next two are digests
    last_typed: int = 0
    opening: int = 0  # the first words typed, at the time `opened`
    opened: float | None = None
    goal_call: str = ""  # with which the model set a goal that no event has told of yet
    is_spawned: bool = False  # it runs inside its parent, not in a client
    is_delegated: bool = False  # its parent's words come in a wrapper
    is_imported: bool = False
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
            is_output = name in _OUTPUTS and not state.awaited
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
        self._rows[state.turns] = Row(state.turns, *wrappers.OUTPUT, "", True, time, ordinal, state.offset, length)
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
        record = decoded(line)
        if not isinstance(record, dict):
            if (record := _parsed(line)) is None:
                self._fault(None if line.isspace() else "is not a JSON record")
                return
            if not _is_utf8(line):
                self.reading.faults.setdefault("is not valid UTF-8", [self.reading.lines, 0])[1] += 1
        payload = mapping(record.get("payload"))
        name = payload.get("type")
        if record.get("type") == "session_meta":
            self._meta(payload, _seconds(payload.get("timestamp") or record.get("timestamp")))
        elif name == "thread_rolled_back":
            self._roll_back(_whole(payload.get("num_turns")) or 0)
        elif name == "task_started":
            self._task(string(payload.get("turn_id")))
        elif found := said_in(record):
            found = self._in_context(payload, found)
            self._add(found, _seconds(record.get("timestamp")), _whole(record.get("ordinal")), len(line))

    def _meta(self, meta: dict[str, Any], time: float | None) -> None:
        """The first describes the file. Later ones were copied from a parent, or record a change of mode."""
        state, named = self.reading, string(meta.get("id"))
        if state.id is None:
            source, base = meta.get("source"), mapping(meta.get("history_base"))
            state.id, state.cwd, state.created = named, string(meta.get("cwd")) or None, time
            state.source = source_name(source, meta.get("thread_source"))
            state.is_spawned = source_name(source, None) == "subagent"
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
            state.copies.clear()

    def _in_context(self, payload: dict[str, Any], found: list[Said]) -> list[Said]:
        """Corrects the voices that depend on earlier records."""
        state, first, call_id = self.reading, found[0], string(payload.get("call_id"))
        if first.channel is Channel.TOOL_CALL and not first.copy:
            if payload.get("name") == "request_user_input":
                self._await(call_id, Speaker.USER)
            elif wrappers.names_saved_prompt(first.text):
                self._await(call_id, Speaker.UNKNOWN)
            elif "create_goal" in first.text:
                state.goal_call = first.text[:_KEPT_OF_STORE_CALL]
        elif first.speaker is Speaker.TOOL and (writer := state.awaited.pop(call_id, None)):
            if writer == Speaker.UNKNOWN:
                return [first._replace(speaker=Speaker.UNKNOWN)]
            if answers := wrappers.answers_in(first.text):
                return [Said(Speaker.USER, Channel.ANSWER, answers)]
        elif first.is_reply:
            state.is_imported |= first.text == wrappers.IMPORTED
        else:
            found = self._prompt(found) if first.copy not in (None, "item") else found
            return [self._goal(said) if said.channel is Channel.GOAL else said for said in found]
        return found

    def _await(self, call_id: str, writer: Speaker) -> None:
        self.reading.awaited = dict([*self.reading.awaited.items(), (call_id, writer.value)][-8:])

    def _prompt(self, found: list[Said]) -> list[Said]:
        """A schedule writes only the first prompt of its run. A parent that wraps its words writes no others."""
        state, channels = self.reading, {said.channel for said in found}
        if state.proven_from is None:
            state.proven_from = state.turns if state.replying else state.exchange
            if not (state.base or state.copied_from):
                state.is_automation |= found[0].channel is Channel.AUTOMATION and found[0].text[0] != "<"
                if state.is_automation and Channel.AUTOMATION not in channels:
                    found = [said._replace(speaker=Speaker.INJECTED, channel=Channel.AUTOMATION) for said in found]
        state.is_delegated |= Channel.PARENT_AGENT in channels and not state.is_spawned
        state.title = state.title or wrappers.title_of([wrappers.Piece(*said[:3]) for said in found])
        return found

    def _goal(self, said: Said) -> Said:
        """A goal is the user's unless the model set it. Codex repeats it with each change of its status."""
        state = self.reading
        if said.speaker is Speaker.UNKNOWN:
            return said._replace(speaker=Speaker.INJECTED) if state.goal or state.goal_call else said
        earlier, state.goal = state.goal, _digest(said.text)
        if state.goal in (earlier, state.last_typed):
            return said._replace(text="")
        call, state.goal_call = state.goal_call, ""
        if said.text[:40] in call:
            return said._replace(speaker=Speaker.ASSISTANT)
        if call or (state.base and not earlier):  # a fork takes over its parent's goal
            return said._replace(speaker=Speaker.UNKNOWN)
        return said._replace(channel=Channel.MESSAGE, copy=None)

    def _add(self, found: list[Said], time: float | None, ordinal: int | None, length: int) -> None:
        state, is_prompt = self.reading, False
        for part, position in enumerate(self._positions(found)):
            speaker, channel, text, copy, citation, layout, is_reply = found[part]
            if position is None:
                continue
            if not (is_prompt or is_reply) and copy not in (None, "item"):
                is_prompt = True
                if state.prompts[-1:] != [position]:
                    state.prompts[:] = [*state.prompts[-_ROLLBACK_DEPTH:], position]
            if speaker is Speaker.USER and state.source == "subagent" and not state.is_delegated:
                speaker, channel = wrappers.PARENT
            elif speaker is Speaker.USER:
                state.last_typed = _digest(text.removeprefix("/goal "))
                if not state.opening:
                    state.opening, state.opened = state.last_typed, time
            in_store = channel is Channel.TOOL_CALL and _STORE.search(text) is not None
            kept = _KEPT_OF_STORE_CALL if in_store else _KEPT.get(channel, _KEPT_OTHERWISE)
            rest = (state.offset, length, part, citation, layout)
            self._rows[position] = Row(position, speaker, channel, text[:kept], len(text) > kept, time, ordinal, *rest)
        state.updated = time or state.updated

    def _positions(self, found: list[Said]) -> list[int | None]:
        """Where each piece goes, so that the copies of a message make one turn. An event wins over an item."""
        state = self.reading
        if len(found) == 1 and found[0].text and not found[0].copy:
            state.turns += 1
            return [state.turns - 1]
        if found[-1].copy and (found[-1].is_reply != state.replying or len(state.copies) > _MOST_PIECES):
            state.replying, state.exchange = found[-1].is_reply, state.turns
            state.copies.clear()
        positions: list[int | None] = []
        digests = []
        for said in found:
            position, copies = state.turns, []
            if said.copy and said.text:
                digests.append(digest := _digest(said.text))
                key = f"{digest} {digests[-_MOST_PIECES:].count(digest)}"  # a message may hold the same words twice
                if key in state.copies and said.copy not in state.copies[key]:
                    position, *copies = state.copies[key]
                state.copies[key] = [position, *copies, said.copy]
            is_wanted = said.text and not (copies and said.copy == "item")
            positions.append(position if is_wanted else None)
            state.turns += bool(is_wanted and not copies)
        return positions


def _digest(text: str) -> int:
    return crc32(text.encode().translate(None, b" \t\r\n"))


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
