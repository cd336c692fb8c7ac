"""Puts a thread together from its files: its ancestors' past, its reverts, and the lines a fork copied."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from inspector.codex.databases import from_seconds
from inspector.codex.speech import UNPROVEN
from inspector.codex.wrappers import INJECTED
from inspector.conversations.database import SEARCHED, TEXT, VOICE, VOICES, id_range, unpack_citation
from inspector.conversations.sync import Cached, Rollouts
from inspector.model import Channel, Speaker, Turn
from inspector.storage.limits import MAX_ANCESTORS

_ALL = 1 << 62
_COPYING_SECONDS = 1.0  # a fork's copied lines are all written in its first moment
_SPOKEN = f"voice IN {SEARCHED}"


@dataclass(frozen=True, slots=True)
class Part:
    """The first `count` turns of a file, as part of a thread. A revert withdrew those from the ordinal `cut` on."""

    file: Cached
    count: int
    before: int  # the turns of the thread that come before it
    cut: int = _ALL
    inherited_from: str | None = None


class Lineage:
    def __init__(self, rollouts: Rollouts) -> None:
        self._rollouts, self._files, self._database = rollouts, rollouts.files, rollouts.database
        self._comparing: set[str] = set()

    def parts(self, thread_id: str, current: str | None = None) -> list[Part]:
        """Brings the thread's files and its ancestors' up to date. `current` is the key that Codex writes to."""
        keys = self._files.keys(thread_id)
        if not keys:
            return []
        cuts: dict[str, tuple[Cached, int]] = {}
        key: str | None = current if current in keys[1:] else keys[-1]
        cut = _ALL
        while key and key not in cuts and len(cuts) < MAX_ANCESTORS and (file := self.sync(key)):
            cuts[key] = file, cut
            key, cut = file.reading.base, min(cut, file.reading.base_end)
        found: list[Part] = []
        before = 0
        for file, cut in reversed(cuts.values()):
            if file.key not in keys:
                found.append(Part(file, self._count(file, cut), before, _ALL, self._files.thread_of(file.key)))
                before += found[-1].count
        for key in keys:
            if file := cuts[key][0] if key in cuts else self.sync(key):
                cut = cuts[key][1] if key in cuts else (0 if cuts else _ALL)
                found.append(Part(file, file.reading.turns, before, cut))
                before += found[-1].count
        return found

    def sync(self, key: str) -> Cached | None:
        file = self._rollouts.sync(key)
        if file and file.reading.copied_from and key not in self._comparing and len(self._comparing) < MAX_ANCESTORS:
            self._comparing.add(key)
            try:
                self._mark_copies(file, file.reading.copied_from)
            finally:
                self._comparing.remove(key)
        return file

    def turns(
        self,
        thread_id: str,
        part: Part,
        start: int = 0,
        stop: int = _ALL,
        voices: tuple[int, ...] = (),
        keep: Callable[[str], bool] | None = None,
    ) -> list[Turn]:
        """The turns of a part, from position `start` up to `stop`, whose text passes `keep`."""
        first = id_range(part.file.id)[0]
        found = self._database.execute(
            f"SELECT id, voice, {TEXT}, time, ordinal, copied_from, partial, citation FROM turns "
            f"WHERE id >= ? AND id < ? {f'AND voice IN {voices}' if voices else ''}",
            first + max(start, 0),
            first + min(stop, part.count),
        )
        shift, cut, origin = part.before + 1 - first, part.cut, part.inherited_from
        undone = [range(first + begin, first + end) for begin, end in part.file.reading.withdrawn]
        turns, proven = [], part.file.reading.proven_from
        for turn_id, voice, text, time, ordinal, copied_from, partial, citation in found:
            if keep and not keep(text):
                continue
            speaker, channel = VOICES[voice]
            if (speaker, channel) == UNPROVEN and proven is not None and turn_id - first >= proven:
                speaker, channel = INJECTED
            withdrawn = (ordinal or 0) >= cut or (bool(undone) and any(turn_id in span for span in undone))
            cited = unpack_citation(citation) if citation else None
            when, inherited = from_seconds(time), copied_from or origin
            turns.append(
                Turn(
                    thread_id, turn_id + shift, speaker, text, when, channel, withdrawn, inherited, bool(partial), cited
                )
            )
        return turns

    def _count(self, file: Cached, cut: int) -> int:
        first, last = id_range(file.id)
        past = self._database.value(
            "SELECT min(id) FROM turns WHERE id BETWEEN ? AND ? AND ordinal >= ?", first, last, cut
        )
        return int(past - first) if past else file.reading.turns

    def _mark_copies(self, file: Cached, parent: str) -> None:
        """Mark the turns that a legacy fork or a sub-agent copied, and give them their first time and speaker."""
        state, (first, last) = file.reading, id_range(file.id)
        if self._database.value("SELECT compared FROM files WHERE id = ?", file.id):
            return
        own = self._database.execute(
            f"SELECT id, voice, iif({_SPOKEN}, text, NULL), time, ordinal, offset FROM turns WHERE id BETWEEN ? AND ?",
            first,
            last,
        ).fetchall()
        if state.own_offset is not None:
            own = [row for row in own if row[5] < state.own_offset]
        if state.own_start is not None:
            copies = [(parent, row[3], row[1], row[0]) for row in own if (row[4] or 0) < state.own_start]
        elif parts := self.parts(parent):
            copies = list(_matching(own, [turn for part in parts for turn in self.turns(parent, part)], parent))
        else:
            copies = [(parent, row[3], row[1], row[0]) for row in own if _looks_copied(file, row[3])]
        with self._database.writing() as connection:
            connection.executemany("UPDATE turns SET copied_from = ?, time = ?, voice = ? WHERE id = ?", copies)
            connection.execute("UPDATE files SET compared = 1 WHERE id = ? AND reading = ?", (file.id, file.saved))


def _looks_copied(file: Cached, time: float | None) -> bool:
    """All we can go by when the parent is gone."""
    state = file.reading
    if state.own_offset is not None:
        return True
    return bool(time and state.created and time - state.created < _COPYING_SECONDS)


def _matching(own: list[Any], past: list[Turn], parent: str) -> Iterator[tuple[str, float | None, int, int]]:
    """The opening rows that repeat the parent's messages in order, with whatever stands between them."""
    spoken = [turn for turn in past if VOICE[turn.speaker, turn.channel] in SEARCHED]
    between: list[Any] = []
    position, origin = 0, None
    for row in own:
        turn_id, voice, text = row[:3]
        if text is None:
            between.append(row)
            continue
        # A fork may leave out what was withdrawn, and a sub-agent's copy may leave out replies.
        while position < len(spoken) and spoken[position].text != text and _may_be_left_out(spoken[position]):
            position += 1
        if position == len(spoken) or spoken[position].text != text:
            break
        first = spoken[position]
        position, origin = position + 1, first.inherited_from or parent
        time = first.time.timestamp() if first.time else None
        yield from ((origin, time, other[1], other[0]) for other in between)
        yield (
            origin,
            time,
            voice if first.speaker is Speaker.USER else VOICE[first.speaker, first.channel],
            turn_id,
        )
        between.clear()
    # Tool use after the last copied message belongs to it. Injected text opens the fork's own first exchange.
    for row in between if origin else ():
        if VOICES[row[1]][0] in (Speaker.INJECTED, Speaker.UNKNOWN):
            break
        yield origin or parent, time, row[1], row[0]


def _may_be_left_out(turn: Turn) -> bool:
    return turn.withdrawn or (turn.speaker is Speaker.ASSISTANT and turn.channel is Channel.MESSAGE)
