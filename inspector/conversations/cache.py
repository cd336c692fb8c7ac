"""A home's conversations, read on demand into a cache."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property, wraps
from hashlib import blake2b
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from inspector.codex.databases import from_seconds, state_database
from inspector.codex.home import Home
from inspector.codex.rollout_files import RolloutFiles
from inspector.codex.rollouts import Reading
from inspector.codex.snapshots import database_stamp
from inspector.conversations.ahead import ReadAhead
from inspector.conversations.database import POSITION_BITS, TYPED, VOICE, Database
from inspector.conversations.forks import Lineage, Part
from inspector.conversations.sync import Rollouts
from inspector.conversations.threads import Threads
from inspector.conversations.words import Words
from inspector.model import Channel, Layout, Problem, Progress, Speaker, Thread, Turn
from inspector.model.conversation import Coverage, MemoryBlock
from inspector.storage.files import stamp

P = ParamSpec("P")
T = TypeVar("T")
_GLANCE = 200  # how many of the newest rollouts are looked at when the state database does not describe them
_WORTH_A_PROCESS = 50 << 20  # unread bytes
_REMEMBERED = 64  # threads whose turns stay in memory


def recovering(
    method: Callable[Concatenate[ConversationCache, P], T],
) -> Callable[Concatenate[ConversationCache, P], T]:
    """If the cache fails, start a fresh one and ask again."""

    @wraps(method)
    def attempt(self: ConversationCache, /, *args: P.args, **kwargs: P.kwargs) -> T:
        while True:
            try:
                return method(self, *args, **kwargs)
            except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
                if self._database.problem or isinstance(error, sqlite3.ProgrammingError):
                    raise
                self._database.recover(error)
                self._forget()

    return attempt


class ConversationCache:
    """Implements `Conversations`. It lists the home's rollouts once, and opens only those that are asked for.

    `asked` holds the id of every thread that was asked for, and of the ancestors that its turns came from.
    """

    def __init__(self, home: Home, cache_dir: Path) -> None:
        self.home = home
        self.asked: set[str] = set()
        self._database = Database(cache_dir)
        self._ahead: ReadAhead | None = None
        self._turns: dict[str, tuple[list[Part], list[Turn]]] = {}

    def close(self) -> None:
        if self._ahead:
            self._ahead.stop()
        self._database.close()
        self._forget()

    def disconnect(self) -> bool:
        """Close the cache's file until its next use. False if it cannot be written, and so lives in this connection."""
        if not self._database.problem:
            self._database.close()
        return not self._database.problem

    # One thread

    @recovering
    def thread(self, thread_id: str) -> Thread | None:
        self._parts(thread_id)
        return self._threads.one(thread_id)

    @recovering
    def head(self, thread_id: str) -> Thread | None:
        """The thread as its rollout's first line and the state database describe it. No turn is read."""
        self.asked.add(thread_id)
        for key in self._files.keys(thread_id)[:1]:
            self._rollouts.sync(key, head_only=True)
        return self._threads.one(thread_id)

    @recovering
    def relatives(self, thread_id: str) -> set[str]:
        """The thread, those whose past it inherits, and its sub-agents."""
        parts = self._parts(thread_id)
        found = [thread_id, *(name for part in parts for name in (part.inherited_from, part.file.reading.copied_from))]
        return {*filter(None, found), *(child.id for child in self.children(thread_id) if child.is_subagent)}

    @recovering
    def thread_stamp(self, thread_id: str) -> str:
        """Differs when this thread changes, whatever happens to the others. It opens no rollout."""
        row = self._threads.listed(thread_id)
        listed = row and (row.cwd, row.current, row.source, row.parent)
        return ascii((listed, [(key, self._rollouts.stamp(key)) for key in self._files.keys(thread_id)]))

    @recovering
    def turns(self, thread_id: str) -> Sequence[Turn]:
        parts = self._parts(thread_id)
        known = self._turns.pop(thread_id, None)
        if known is None or known[0] != parts:
            known = parts, [turn for part in parts for turn in self._lineage.turns(thread_id, part)]
        self._turns[thread_id] = known
        if len(self._turns) > _REMEMBERED:
            del self._turns[next(iter(self._turns))]
        return known[1]

    @recovering
    def turn_count(self, thread_id: str) -> int:
        return sum(part.count for part in self._parts(thread_id))

    @recovering
    def window(self, thread_id: str, start: int, count: int) -> list[Turn]:
        """Up to `count` turns from the turn number `start`, without loading the others."""
        return [
            turn
            for part in self._parts(thread_id)
            for turn in self._lineage.turns(thread_id, part, start - 1 - part.before, start - 1 - part.before + count)
        ]

    @recovering
    def full_text(self, turn: Turn) -> str:
        for part in self._parts(turn.thread_id) if turn.partial else ():
            if 0 <= (position := turn.number - 1 - part.before) < part.count:
                for _, text in self._rollouts.whole_texts(part.file, range(position, position + 1)):
                    return text
        return turn.text

    def search_partial(self, thread_id: str, words: Iterable[str]) -> Iterator[Turn]:
        wanted = [word.lower() for word in words if word]
        turns = self.turns(thread_id) if wanted else ()
        for part in self._turns[thread_id][0] if turns else ():
            for position, text in self._rollouts.whole_texts(part.file, range(part.count), wanted):
                yield replace(turns[part.before + position], text=text, partial=False)

    @recovering
    def children(self, thread_id: str, *, thorough: bool = False) -> Sequence[Thread]:
        """Its sub-agents and forks. Only rollouts name forks: `thorough` reads the first line of every unread one."""
        if thorough:
            self._read_heads()
        return list(filter(None, map(self._glanced.one, self._glanced.child_ids(thread_id))))

    # All threads

    @recovering
    def typed_in(self, thread_ids: Iterable[str], keep: Callable[[str], bool] | None = None) -> list[Turn]:
        """The user's turns of some threads, or those whose text passes `keep`. Far cheaper than all their `turns`."""
        return self._without_copies(
            turn
            for thread_id in thread_ids
            for part in self._parts(thread_id)
            for turn in self._lineage.turns(thread_id, part, voices=TYPED, keep=keep)
        )

    def said_once(self, turns: Iterable[Turn]) -> dict[Turn, Turn]:
        standing = {turn: turn for turn in turns}
        alike: defaultdict[str, list[Turn]] = defaultdict(list)
        for turn in standing:
            alike[turn.text].append(turn)
        original = cache(self.original)
        for group in (group for group in alike.values() if len({turn.thread_id for turn in group}) > 1):
            firsts: dict[str, Turn] = {}
            for turn in sorted(group, key=lambda turn: (turn.inherited_from is not None, turn.thread_id)):
                first = firsts.setdefault(original(turn.inherited_from or turn.thread_id), turn)
                if first.thread_id != turn.thread_id:
                    standing[turn] = first
        return standing

    @recovering
    def original(self, thread_id: str) -> str:
        """A copy opens with the same words, in the same folder, at the same time. An import has times of its own."""
        thread = self.thread(thread_id)
        if thread and thread.is_automation and thread.title:
            return f"schedule {thread.title}"
        file = self._rollouts.cached(thread_id)
        if file is None or not file.reading.opening or file.reading.copied_from:
            return thread_id
        read = file.reading
        return f"{read.cwd} {read.opening} {'imported' if read.is_imported else read.opened or thread_id}"

    def recent_threads(self) -> list[str]:
        return self._files.recent_threads()

    @recovering
    def prefetch(self, thread_ids: Iterable[str]) -> None:
        """Say which threads will be asked for. If much is unread, a second process reads it, in that order."""
        read = self._read_keys()
        unread = [key for each in dict.fromkeys(thread_ids) for key in self._files.keys(each) if key not in read]
        size = sum(stamp(self._files.paths[key])[0] for key in unread)
        if size > _WORTH_A_PROCESS and not (self._ahead or self._database.problem):
            self._ahead = ReadAhead(self.home.path, self._database.path.parent, unread)

    @recovering
    def threads(self) -> list[Thread]:
        """Every thread, newest first. Old ones that are neither indexed nor in the state database have no title yet."""
        for key in self._files.newest_first()[:_GLANCE]:
            if not self._threads.listed(self._files.thread_of(key)):
                self._rollouts.sync(key)
        return self._threads.all()

    @recovering
    def heads(self) -> list[Thread]:
        """Every thread as `head` gives it, newest first. Each first line is read only once."""
        self._read_heads()
        return self._threads.all()

    @recovering
    def activity(self) -> dict[str, datetime]:
        return self._glanced.activity()

    @recovering
    def stamp(self, thread_ids: Iterable[str]) -> str:
        """Differs when one of these threads changes, or a thread comes or goes. It opens no rollout."""
        files = self._rollouts.files
        paths = [files.paths[key] for thread_id in sorted(thread_ids) for key in files.keys(thread_id)]
        about = (len(files.paths), max(files.paths, default=""), database_stamp(state_database(self.home)))
        return blake2b(ascii((about, paths, list(map(stamp, paths)))).encode(), digest_size=16).hexdigest()

    @property
    @recovering
    def problems(self) -> list[Problem]:
        """What could not be read, of the rollouts opened so far and the state database."""
        files = self._files
        read = self._rollouts.database.execute("SELECT key, reading FROM files WHERE has_problems ORDER BY key")
        messages = [(key, text) for key, reading in read for text in Reading(**json.loads(reading)).problems()]
        messages += self._rollouts.unreadable.items()
        found = [Problem(files.shown(files.paths[key]), text) for key, text in messages if key in files.paths]
        return [*files.problems, *found, *filter(None, (self._threads.problem, self._database.problem))]

    # Across what is indexed so far

    @recovering
    def index(self, progress: Progress | None = None) -> Coverage:
        """Read and index every rollout, newest first. Raising from `progress` cancels, and the next call resumes."""
        self._threads.refresh()
        self._words.update(progress)
        return self.coverage()

    @recovering
    def coverage(self) -> Coverage:
        """How much the questions below can see."""
        return self._words.coverage()

    @recovering
    def typed(self, words: Iterable[str], after: datetime | None = None, *, limit: int | None = 200) -> list[Turn]:
        """Turns that the user typed with any of `words`. Best match first, each said once."""
        return self._without_copies(self._located(self._words.typed(words, after, -1 if limit is None else limit)))

    @recovering
    def matching(self, expression: str, in_project: Callable[[str], bool] | None, limit: int) -> list[Turn]:
        """The messages that match an FTS5 expression over `text.terms`, best first, each said once."""
        return self._without_copies(self._located(self._words.matching(expression, in_project, limit)))

    @recovering
    def memory_blocks(self) -> list[MemoryBlock]:
        """Each summary that Codex injected, oldest first. Copies in forks and sub-agents are left out."""
        texts: dict[int, str] = {}
        blocks = []
        for turn_id, thread_id, shared, seconds, cwd, layout, has_past in self._words.rows(
            "turns.id, thread, shared, time, cwd, layout, key != thread OR forked_from IS NOT NULL",
            f"shared IS NOT NULL AND voice = {VOICE[Speaker.INJECTED, Channel.MEMORY]} AND parent IS NULL",
        ):
            if shared not in texts:
                texts[shared] = self._database.value("SELECT text FROM shared_texts WHERE id = ?", shared)
            if time := from_seconds(seconds):
                located = self._located([(turn_id, thread_id)]) if has_past else []
                number = located[0].number if located else turn_id % (1 << POSITION_BITS) + 1
                blocks.append(MemoryBlock(thread_id, time, cwd, texts[shared], number, layout and Layout(layout)))
        return blocks

    # Parts

    @cached_property
    def _files(self) -> RolloutFiles:
        return RolloutFiles(self.home.path)

    @cached_property
    def _rollouts(self) -> Rollouts:
        rollouts = Rollouts(self._database, self._files)
        rollouts.forget_deleted()
        return rollouts

    @cached_property
    def _threads(self) -> Threads:
        return Threads(self.home, self._rollouts)

    @cached_property
    def _glanced(self) -> Threads:
        for key in self._threads.unknown(_GLANCE):
            self._rollouts.sync(key, head_only=True)
        return self._threads

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self._rollouts)

    @cached_property
    def _words(self) -> Words:
        return Words(self._rollouts, self._lineage)

    def _forget(self) -> None:
        self._turns.clear()
        for name in ("_rollouts", "_threads", "_glanced", "_lineage", "_words"):
            self.__dict__.pop(name, None)

    def _read_keys(self) -> set[str]:
        return {key for (key,) in self._database.execute("SELECT key FROM files")}

    def _without_copies(self, turns: Iterable[Turn]) -> list[Turn]:
        return [turn for turn, first in self.said_once(turns).items() if turn is first]

    def _read_heads(self) -> None:
        for key in self._files.paths.keys() - self._read_keys():
            self._rollouts.sync(key, head_only=True)

    def _parts(self, thread_id: str) -> list[Part]:
        found = self._lineage.parts(thread_id, self._threads.current_key(thread_id))
        self.asked.update([thread_id, *(part.inherited_from or thread_id for part in found)])
        return found

    def _located(self, found: Iterable[Any]) -> list[Turn]:
        """The turns for pairs of a row's id and its thread."""
        parts: dict[str, list[Part]] = {}
        turns = []
        for turn_id, thread_id in found:
            if thread_id not in parts:
                parts[thread_id] = self._parts(thread_id)
            file_id, position = divmod(turn_id, 1 << POSITION_BITS)
            for part in parts[thread_id]:
                if part.file.id == file_id:
                    turns += self._lineage.turns(thread_id, part, position, position + 1)
        return turns
