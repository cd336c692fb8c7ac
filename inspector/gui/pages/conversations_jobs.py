"""Threads in batches, and a transcript some turns at a time: neither is ever sent whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.asking_jobs import find_recipient
from inspector.gui.entries.jobs import marks_of
from inspector.gui.pages.memory_jobs import known_projects, project_names, stands, verdict_tone, verdicts
from inspector.gui.rows import Row, Style, Styling, Tone, styled
from inspector.gui.worker import remembered, report_progress
from inspector.model import Channel, Marks, Speaker, Thread, Turn
from inspector.model.blame import Carrier, Explanation, Refinement
from inspector.model.conversation import Project
from inspector.model.health import Fate, Outcome
from inspector.model.wording import who
from inspector.present import explaining
from inspector.present.wording import instruction
from inspector.text.wording import clip, count, day, dotted, one_line
from inspector.usage.exchange import is_act, is_prompt

if TYPE_CHECKING:
    from inspector.workspace import Workspace

BATCH = 300
TURNS_SHOWN = 120
EARLIER, LATER = "earlier", "later"
_SHORT_MESSAGE = 900
_LONGEST_TURN = 20_000
_MOST_FATES = 500
_LINE_LENGTH = 160
_BRIEF = Styling(brief=True)
_VOICES = {  # who else may speak inside a message of the user's
    (Speaker.ASSISTANT, Channel.HANDED_BACK): "Codex’s own words, quoted in your message",
    (Speaker.ASSISTANT, Channel.OTHER): "Another agent",
    (Speaker.UNKNOWN, Channel.OTHER): "In your message, but perhaps not typed by you",
    (Speaker.UNKNOWN, Channel.ATTACHMENT): "A file attached to your message",
}
_OBJECTED, _CITED, _DOUBTED = "You objected after these", "Codex said it used these", "Worth a look"
_OPENED, _SENT = "Codex looked these up", "Sent, with no sign of use"


class Threads(NamedTuple):
    rows: list[Row]
    total: int
    projects: dict[str, str]  # names by folder


class Transcript(NamedTuple):
    """`start` is the number of the first turn in `rows`."""

    thread: Row
    rows: list[Row[Styling]]
    start: int
    total: int
    folder: str


class Influences(NamedTuple):
    """Lines that reached a thread. A row's key is the id of its entry, if there still is one, a space and a number."""

    headline: str
    rows: list[Row[Styling]]
    explanation: Explanation | None = None


@remembered(lasting=True)
def _all_threads(workspace: Workspace) -> tuple[Sequence[Thread], dict[str | None, Project]]:
    """With the project of each of their folders."""
    threads = workspace.conversations.threads()
    return threads, {cwd: known_projects(workspace).of(cwd) for cwd in {each.cwd for each in threads} if cwd}


def list_threads(workspace: Workspace, project: str, start: int, number: int) -> Threads:
    threads, projects = _all_threads(workspace)
    if project:
        threads = [each for each in threads if each.cwd in projects and projects[each.cwd].folder == project]
    rows = [_thread_row(workspace, thread) for thread in threads[start : start + number]]
    return Threads(rows, len(threads), project_names(projects.values()))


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
    thread = conversations.thread(thread_id) or Thread(thread_id)
    return Transcript(_thread_row(workspace, thread), rows, start, total, thread.cwd or "")


def memories_in_play(workspace: Workspace, thread_id: str) -> Influences:
    """The memories that reached a thread, grouped by how much they mattered."""
    found, judged, marks = workspace.usage.in_play(thread_id), verdicts(workspace), marks_of(workspace)
    groups: dict[str, list[Row[Styling]]] = {title: [] for title in (_OBJECTED, _CITED, _DOUBTED, _OPENED, _SENT)}
    for number, memory in sorted(enumerate(found.memories), key=lambda each: -(judged[each[1].entry or ""].harm or 0)):
        verdict = judged[memory.entry or ""]
        is_doubted = verdict.findings and not marks.get(memory.entry or "", Marks()).kept
        signs = memory.push_backs, memory.cited, is_doubted, memory.opened, True
        title = next(title for title, sign in zip(groups, signs, strict=True) if sign)
        about = dotted(verdict.words if verdict.harm else "", "" if memory.entry else "No longer in memory")
        said = "".join(f"You, turn {each.turn}: “{one_line(each.text, 100)}”" for each in memory.push_backs[:1])
        row = _line(memory.entry, number, memory.text, about, "", said)
        groups[title].append(row._replace(tone=verdict_tone(verdict)))
    rows = [
        Row(
            f" {title}",
            "",
            title,
            f"{len(rows):,}",
            children=tuple(rows),
            folded=title in (_OPENED, _SENT),
            data=_BRIEF,
        )
        for title, rows in groups.items()
        if rows
    ]
    reached = f"{count(len(found.memories), 'memory', 'memories')} reached this conversation." if rows else ""
    return Influences(" ".join((reached, *found.notices)).strip(), rows)


def suspects(workspace: Workspace, thread_id: str, turn: int | None, ranked: Explanation | None) -> Influences:
    """What may explain a turn. A model's ranking is stored nowhere, so the page hands it back as `ranked`."""
    found, rows = ranked or workspace.blame.explain(thread_id, turn), []
    for rank, each in enumerate(found.suspects, 1):
        suspect = each if stands(workspace, each.entry) else replace(each, entry=None)
        about = f"{rank}. {'Memory' if suspect.carrier is Carrier.MEMORY else suspect.file}, {suspect.arrival}"
        quote = suspect.quote and f"Turn {suspect.turn}: “{one_line(suspect.quote, 100)}”"
        remark = " ".join(filter(None, (suspect.reason, explaining.advice(suspect))))
        rows.append(_line(suspect.entry, rank, suspect.text, about, remark, quote))
    return Influences(" ".join((explaining.headline(found), *found.notices)), rows, found)


def _line(entry: str | None, number: int, text: str, about: str, remark: str, quote: str) -> Row[Styling]:
    words = styled(instruction(text, _LINE_LENGTH))[0]
    whole = "\n".join(filter(None, (words, remark, quote)))
    styles = ((0, len(words) if remark else 0), Style.STRONG), ((len(whole) - len(quote), len(whole)), Style.EMPHASIS)
    return Row(f"{entry or ''} {number}", whole, about, data=Styling(styles=styles))


def plan_ranking(workspace: Workspace, found: Explanation) -> tuple[Refinement, str]:
    recipient, refusal = find_recipient(workspace)
    return workspace.blame.prepare(found, recipient), refusal


def ask_ranking(workspace: Workspace, plan: Refinement) -> Explanation:
    return workspace.blame.ask(plan, progress=report_progress)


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


def _thread_row(workspace: Workspace, thread: Thread) -> Row:
    about = dotted(
        known_projects(workspace).of(thread.cwd).name if thread.cwd else "",
        day(thread.updated or thread.created),
        "sub-agent" if thread.is_subagent else "fork" if thread.forked_from else "",
        "archived" if thread.archived else "",
        "excluded from memory" if thread.memory_mode == "disabled" else "",
    )
    return Row(thread.id, one_line(thread.title, 120) or f"Conversation {thread.id[-8:]}", about)


def _more(key: str, number: int) -> Row:
    return Row(key, "", f"Show {key} turns ({number:,} more)", tone=Tone.ACCENT, icon="history", data=_BRIEF)


def _is_speech(turn: Turn) -> bool:
    is_voice = turn.speaker in (Speaker.USER, Speaker.ASSISTANT, Speaker.UNKNOWN) or is_prompt(turn)
    return is_voice and turn.channel is not Channel.TOOL_CALL


def _caption(turn: Turn) -> str:
    return dotted(
        _VOICES.get((turn.speaker, turn.channel)) or who(turn.speaker, turn.channel),
        "withdrawn" if turn.withdrawn else "",
        "from before the fork" if turn.inherited_from else "",
    )


def _message(turn: Turn, whole: Mapping[int, str]) -> Row:
    words = whole.get(turn.number, turn.text).strip()
    long = turn.number not in whole and (turn.partial or len(words) > _SHORT_MESSAGE)
    words = clip(words, _SHORT_MESSAGE if long else _LONGEST_TURN)
    typed = turn.speaker is Speaker.USER
    ground = None if turn.withdrawn or is_act(turn) else Tone.ACCENT if typed else Tone.NEUTRAL
    text, styles = (words, ()) if typed else styled(words)
    return Row(
        str(turn.number),
        text,
        dotted(_caption(turn), "cites memory" if turn.citation else "", "click for the rest" if long else ""),
        badge=f"turn {turn.number:,}",
        tone=Tone.WARNING if turn.withdrawn else Tone.ACCENT if typed else None,
        icon="folded" if long else "",
        data=Styling(styles=styles, ground=ground, struck=turn.withdrawn),
    )


def _tool_rows(turns: list[Turn], whole: Mapping[int, str]) -> list[Row]:
    """Tool traffic and injected text, folded to one line for each run."""
    rows = []
    for turn in turns:
        row = Row(str(turn.number), one_line(turn.text), _caption(turn), icon="folded", data=_BRIEF)
        if turn.number in whole:
            text = clip(whole[turn.number].strip(), _LONGEST_TURN) or "(empty)"
            passage = Styling(styles=(((0, len(text)), Style.CODE),), ground=Tone.NEUTRAL)
            row = row._replace(title=text, icon="unfolded", badge=f"turn {turn.number:,}", data=passage)
        rows.append(row)
    if len(rows) == 1:
        return rows
    tools = sum(turn.speaker is not Speaker.INJECTED for turn in turns)
    caption = dotted(
        *dict.fromkeys(who(turn.speaker, turn.channel) for turn in turns if turn.speaker is Speaker.INJECTED),
        count(tools, "tool step") if tools else "",
        "withdrawn" if all(turn.withdrawn for turn in turns) else "",
    )
    return [Row(f"run {turns[0].number}", "", caption, children=tuple(rows), folded=True, data=_BRIEF)]
