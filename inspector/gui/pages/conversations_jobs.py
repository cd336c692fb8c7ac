"""Threads in batches, and a transcript some turns at a time: neither is ever sent whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.rows import Row, Style, Styling, Tone, styled
from inspector.gui.worker import remembered
from inspector.model import Channel, Speaker, Thread, Turn
from inspector.model.health import Fate, Outcome
from inspector.model.wording import who
from inspector.text.paths import project_key, project_name
from inspector.text.wording import clip, count, day, dotted, one_line

if TYPE_CHECKING:
    from inspector.workspace import Workspace

BATCH = 300
TURNS_SHOWN = 120
EARLIER, LATER = "earlier", "later"
_MOST_PROJECTS = 300
_SHORT_MESSAGE = 900
_LONGEST_TURN = 20_000
_MOST_IN_PLAY = 300
_MOST_FATES = 500


class Threads(NamedTuple):
    rows: list[Row]
    total: int
    projects: dict[str, str]  # names by project key


class Transcript(NamedTuple):
    """`start` is the number of the first turn in `rows`."""

    thread: Row
    rows: list[Row[Styling]]
    start: int
    total: int


@remembered(lasting=True)
def _all_threads(workspace: Workspace) -> tuple[Sequence[Thread], dict[str, str]]:
    """With the project key of each of their folders."""
    threads = workspace.conversations.threads()
    return threads, {each.cwd: project_key(each.cwd) for each in threads if each.cwd}


def list_threads(workspace: Workspace, project: str, start: int, number: int) -> Threads:
    everything, folders = _all_threads(workspace)
    wanted = [thread for thread in everything if folders.get(thread.cwd or "") == project] if project else everything
    names = {key: project_name(folder) for folder, key in list(folders.items())[:_MOST_PROJECTS]}
    return Threads([_thread_row(thread) for thread in wanted[start : start + number]], len(wanted), names)


def read_transcript(workspace: Workspace, thread_id: str, start: int, opened: frozenset[int]) -> Transcript:
    """Some turns from `start`. Those in `opened` are shown whole."""
    conversations = workspace.conversations
    total = conversations.turn_count(thread_id)
    start = max(1, min(start, total - TURNS_SHOWN + 1))
    turns = conversations.window(thread_id, start, TURNS_SHOWN)
    whole = {turn.number: conversations.full_text(turn) for turn in turns if turn.number in opened}
    rows = [_more(EARLIER, start - 1)] if start > 1 else []
    for spoken, run in groupby(turns, _is_speech):
        together = list(run)
        rows += [_message(turn, whole) for turn in together] if spoken else _tool_rows(together, whole)
    if (after := total - start - len(turns) + 1) > 0:
        rows.append(_more(LATER, after))
    return Transcript(_thread_row(conversations.thread(thread_id) or Thread(thread_id)), rows, start, total)


def memories_in_play(workspace: Workspace, thread_id: str) -> tuple[list[Row[str | None]], tuple[str, ...]]:
    """The memories that reached a thread, and remarks on them. A row's `data` is the entry's id today, if any."""
    found = workspace.usage.in_play(thread_id)
    rows = []
    for number, memory in enumerate(found.memories[:_MOST_IN_PLAY]):
        signs = {
            "you pushed back": memory.push_backs,
            "cited": memory.cited,
            "opened": memory.opened,
            "sent": memory.sent,
            "since removed": memory.entry is None,
        }
        about = dotted(*(sign for sign, present in signs.items() if present)).capitalize()
        tone = Tone.WARNING if memory.push_backs else Tone.ACCENT if memory.cited or memory.opened else Tone.NEUTRAL
        rows.append(Row(f"{thread_id} {number}", one_line(memory.text), about, tone=tone, data=memory.entry))
    return rows, found.notices


@remembered()
def _fates(workspace: Workspace) -> list[Fate]:
    return workspace.health.threads()


def thread_fates(workspace: Workspace, outcome: str, words: str) -> tuple[list[Fate], int, Counter[Outcome]]:
    """What became of the newest threads that match, how many match, and how often each outcome occurs in all."""

    def matches(fate: Fate) -> bool:
        about = f"{fate.thread.title} {fate.thread.id} {fate.thread.cwd or ''}".casefold()
        return outcome in ("", fate.outcome) and all(word in about for word in words.casefold().split())

    found = list(filter(matches, _fates(workspace)))
    return found[:_MOST_FATES], len(found), Counter(fate.outcome for fate in _fates(workspace))


def _thread_row(thread: Thread) -> Row:
    about = dotted(
        project_name(thread.cwd or ""),
        day(thread.updated or thread.created),
        "sub-agent" if thread.is_subagent else "fork" if thread.forked_from else "",
        "archived" if thread.archived else "",
        "excluded from memory" if thread.memory_mode == "disabled" else "",
    )
    return Row(thread.id, one_line(thread.title, 120) or f"Conversation {thread.id[-8:]}", about)


def _more(key: str, number: int) -> Row:
    return Row(
        key, "", f"Show {key} turns ({number:,} more)", tone=Tone.ACCENT, icon="history", data=Styling(brief=True)
    )


def _is_speech(turn: Turn) -> bool:
    return turn.speaker in (Speaker.USER, Speaker.ASSISTANT) and turn.channel is not Channel.TOOL_CALL


def _caption(turn: Turn) -> str:
    return dotted(
        who(turn.speaker, turn.channel),
        "withdrawn" if turn.withdrawn else "",
        "from before the fork" if turn.inherited_from else "",
    )


def _message(turn: Turn, whole: Mapping[int, str]) -> Row:
    words = whole.get(turn.number, turn.text).strip()
    long = turn.number not in whole and (turn.partial or len(words) > _SHORT_MESSAGE)
    words = clip(words, _SHORT_MESSAGE if long else _LONGEST_TURN)
    typed = turn.speaker is Speaker.USER
    text, styles = (words, ()) if typed else styled(words)
    return Row(
        str(turn.number),
        text,
        dotted(_caption(turn), "cites memory" if turn.citation else "", "click for the rest" if long else ""),
        badge=f"turn {turn.number:,}",
        tone=Tone.WARNING if turn.withdrawn else Tone.ACCENT if typed else None,
        icon="folded" if long else "",
        data=Styling(
            styles=styles, ground=Tone.ACCENT if typed and not turn.withdrawn else None, struck=turn.withdrawn
        ),
    )


def _tool_rows(turns: list[Turn], whole: Mapping[int, str]) -> list[Row]:
    """Tool traffic and injected text, folded to one line for each run."""
    rows = []
    for turn in turns:
        row = Row(str(turn.number), one_line(turn.text), _caption(turn), icon="folded", data=Styling(brief=True))
        if turn.number in whole:
            text = clip(whole[turn.number].strip(), _LONGEST_TURN) or "(empty)"
            passage = Styling(styles=(((0, len(text)), Style.CODE),), ground=Tone.NEUTRAL)
            row = row._replace(title=text, icon="unfolded", badge=f"turn {turn.number:,}", data=passage)
        rows.append(row)
    if len(rows) == 1:
        return rows
    tools = sum(turn.speaker is not Speaker.INJECTED for turn in turns)
    caption = dotted(
        count(len(turns) - tools, "piece of injected text", "pieces of injected text") if tools < len(turns) else "",
        count(tools, "tool step") if tools else "",
        "withdrawn" if all(turn.withdrawn for turn in turns) else "",
    )
    return [Row(f"run {turns[0].number}", "", caption, children=tuple(rows), folded=True, data=Styling(brief=True))]
