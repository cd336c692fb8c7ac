"""What Codex, its clients and its importer put around the user's words, and how a message is cut into its voices."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from inspector.codex.json_values import decoded, strings_in
from inspector.model import Channel, Speaker

Voice = tuple[Speaker, Channel]


class Piece(NamedTuple):
    speaker: Speaker
    channel: Channel
    text: str


TYPED: Voice = Speaker.USER, Channel.MESSAGE
UNKNOWN: Voice = Speaker.UNKNOWN, Channel.OTHER
INJECTED: Voice = Speaker.INJECTED, Channel.OTHER
AGENTS_MD: Voice = Speaker.INJECTED, Channel.AGENTS_MD
ENVIRONMENT: Voice = Speaker.INJECTED, Channel.ENVIRONMENT
SKILL: Voice = Speaker.INJECTED, Channel.SKILL
HOOK: Voice = Speaker.INJECTED, Channel.HOOK
AUTOMATION: Voice = Speaker.INJECTED, Channel.AUTOMATION
OUTPUT: Voice = Speaker.TOOL, Channel.TOOL_OUTPUT
OTHER_AGENT: Voice = Speaker.ASSISTANT, Channel.OTHER
PARENT: Voice = Speaker.ASSISTANT, Channel.PARENT_AGENT
_EDITOR: Voice = Speaker.INJECTED, Channel.IDE_CONTEXT
_HANDED_BACK: Voice = Speaker.ASSISTANT, Channel.HANDED_BACK
_COMPACTION: Voice = Speaker.ASSISTANT, Channel.COMPACTION
_ATTACHED: Voice = Speaker.UNKNOWN, Channel.ATTACHMENT

IMPORTED = "<EXTERNAL SESSION IMPORTED>"
_PASTE_FILE = re.compile(r"pasted-text[\w-]{0,40}\.txt")
_REQUEST = re.compile(r"^## My request( for Codex)?:", re.MULTILINE)
_HEADING = re.compile(r"^# [A-Z][^\n]{2,60}:(?=\r?$)", re.MULTILINE)
_COMMENT = re.compile(r"^(?=## [\w ]{0,20}(?:[Cc]omment|[Aa]nnotation) \d)", re.MULTILINE)
_SPOKEN = re.compile(r"^[ \t]*(user|assistant): ", re.MULTILINE)
_TAG = re.compile(r"[ \t]{0,40}(?:<([a-z][\w-]{2,60})(?: [^<>\n]{0,500})?>|\[(external_agent_\w+)(?::[^\]\n]*)?\])")
_TAG_ON_A_LINE = re.compile(f"^{_TAG.pattern}", re.MULTILINE)
_MOST_TRIES = 500  # tags examined in one message


def answers_in(form: str) -> str:
    """What the user chose or typed in a question form, one answer a line."""
    return "\n".join(strings_in(decoded(form), under=("answer", "answers")))


def names_saved_prompt(text: str) -> bool:
    """A client saves a long paste or goal as a file, which the model then reads with a tool."""
    return "goal-objective.md" in text or _PASTE_FILE.search(text) is not None


def _inside(text: str, name: str) -> list[str]:
    return [part.partition(f"</{name}>")[0].strip() for part in text.split(f"<{name}>")[1:]]


def _content(block: str) -> str:
    return block.partition(">")[2].rpartition("</")[0].strip()


def _typed_inside(block: str) -> list[Piece]:
    return [Piece(*TYPED, _content(block))]


def _question_reply(block: str) -> list[Piece]:
    form = _content(block)
    questions = _inside(form, "question") or strings_in(decoded(form), under=("question",))
    answers = answers_in(form) or "\n".join(_inside(form, "answer"))
    if not answers:
        return [Piece(*UNKNOWN, block)]
    return [Piece(*_HANDED_BACK, "\n".join(questions)), Piece(Speaker.USER, Channel.ANSWER, answers)]


def _voice_call(block: str) -> list[Piece]:
    """The transcript names its speakers. The `input` is the voice model's, and may or may not repeat the user."""
    pieces = []
    for transcript in _inside(block, "transcript_delta"):
        unnamed, *named = _SPOKEN.split(unescape(transcript))
        pieces.append(Piece(*UNKNOWN, unnamed))
        for role, words in zip(named[::2], named[1::2], strict=True):
            pieces.append(Piece(*((Speaker.USER, Channel.VOICE) if role == "user" else _HANDED_BACK), words))
    pieces += (Piece(*UNKNOWN, unescape(request)) for request in _inside(block, "input"))
    return pieces or [Piece(*UNKNOWN, block)]


def _internal_context(block: str) -> list[Piece]:
    """A reminder of a goal does not tell who set it."""
    opening, content = block.partition(">")[0], _content(block)
    if '"user_goal"' in opening and content.startswith("User set the goal: "):
        goal = content.partition(": ")[2].partition("\nUser set goal status:")[0]
        if not goal.startswith("[objective omitted"):
            return [Piece(Speaker.USER, Channel.GOAL, next(strings_in(decoded(goal)), goal))]
    return _goal_reminder(block) if '"goal"' in opening else [Piece(*INJECTED, block)]


def _goal_reminder(block: str) -> list[Piece]:
    return [Piece(Speaker.UNKNOWN, Channel.GOAL, block)]


def _comments(section: str) -> list[Piece]:
    """Each comment follows a description of the lines, or the part of a page, that it is about."""
    heading, *comments = _COMMENT.split(section)
    pieces = [] if comments else [Piece(*UNKNOWN, heading)]
    for comment in comments:
        place, label, words = comment.rpartition("\nComment:")
        pieces += [Piece(*_EDITOR, place), Piece(*TYPED, words)] if label else [Piece(*UNKNOWN, comment)]
    return pieces


def _annotations(section: str) -> list[Piece]:
    """Each pairs a passage of a reply with the user's remark on it."""
    notes = [decoded(listed) for listed in _inside(section, "response-annotations")]
    pieces = [Piece(*_HANDED_BACK, passage) for passage in strings_in(notes, under=("text",))]
    pieces += (Piece(*TYPED, remark) for remark in strings_in(notes, under=("annotation", "comment")))
    return pieces or [Piece(*UNKNOWN, section)]


def _files(section: str) -> list[Piece]:
    holds_prompt = names_saved_prompt(section) or "contain the user's request" in section
    return [Piece(*(_ATTACHED if holds_prompt else _EDITOR), section)]


# Each wrapper with its voice, or with the function that cuts it further. The form of a key says how far it reaches:
#   <name>       to its closing tag; the importer writes some with square brackets
#   # Heading:   to the next such heading, or to the line "## My request:"
#   other text   from there to the end of the message
WRAPPERS: dict[str, Voice | Callable[[str], list[Piece]]] = {
    # Codex
    "# AGENTS.md instructions": AGENTS_MD,
    "<user_instructions>": AGENTS_MD,
    "<environment_context>": ENVIRONMENT,
    "<permissions>": ENVIRONMENT,
    "<recommended_plugins>": ENVIRONMENT,
    "<turn_aborted>": ENVIRONMENT,
    "<current_time_reminder>": ENVIRONMENT,
    "<context_window_reminder>": ENVIRONMENT,
    "<image_resize_notice>": ENVIRONMENT,
    "<user_verification_notice>": ENVIRONMENT,
    "Warning: apply_patch was requested via": ENVIRONMENT,
    "<skill>": SKILL,
    "<hook_prompt>": HOOK,
    "<user_shell_command>": OUTPUT,
    "<subagent_notification>": OTHER_AGENT,
    "<agent_message_board_notification>": OTHER_AGENT,
    "<user_action>": OTHER_AGENT,  # a reviewer's findings
    "<codex_internal_context>": _internal_context,
    "<goal_context>": _goal_reminder,
    "<realtime_delegation>": _voice_call,
    "Another language model started to solve this problem": _COMPACTION,
    # Prompts that a command or a button sends
    "PLEASE IMPLEMENT THIS PLAN:": _HANDED_BACK,
    "A previous agent produced the plan below": _HANDED_BACK,
    "Generate a file named AGENTS.md that serves as a contributor guide": INJECTED,
    "Review the current code changes (staged, unstaged, and untracked files)": INJECTED,
    "Review the code changes against the base branch '": INJECTED,
    "Read the Codex goal objective file at ": _ATTACHED,
    # The desktop app and the editor extensions
    "<heartbeat>": AUTOMATION,
    "Automation: ": AUTOMATION,
    "<codex_delegation>": PARENT,
    "<send_user_message_question_reply>": _question_reply,
    "<in-app-browser-context>": _EDITOR,
    "<response-annotations>": _annotations,
    "# Context from my IDE setup:": _EDITOR,
    "# In app browser:": _EDITOR,
    "# Selected text:": _EDITOR,
    "# Files mentioned by the user:": _files,
    "# Files pasted by the user:": _files,
    "# Diff comments:": _comments,
    "# Browser comments:": _comments,
    "# Response annotations:": _annotations,
    "# Review findings:": OTHER_AGENT,
    # Conversations imported from other agents
    "<external_agent_tool_call>": (Speaker.ASSISTANT, Channel.TOOL_CALL),
    "<external_agent_tool_result>": OUTPUT,
    "<local-command-stdout>": OUTPUT,
    "<local-command-stderr>": OUTPUT,
    "<bash-input>": OUTPUT,
    "<bash-stdout>": OUTPUT,
    "<bash-stderr>": OUTPUT,
    "<task-notification>": OTHER_AGENT,
    "<local-command-caveat>": INJECTED,
    "<system-reminder>": INJECTED,
    "<command-name>": INJECTED,
    "<command-message>": INJECTED,
    "<cursor_commands>": INJECTED,
    "<timestamp>": ENVIRONMENT,
    "<ide_opened_file>": _EDITOR,
    "<ide_selection>": _EDITOR,
    "<command-args>": _typed_inside,
    "<user_query>": _typed_inside,
    "Base directory for this skill: ": SKILL,
    "This session is being continued from a previous conversation": _COMPACTION,
}
_SECTIONS = tuple(key for key in WRAPPERS if _HEADING.fullmatch(key))
_OPENINGS = tuple(key for key in WRAPPERS if key[0] != "<" and key not in _SECTIONS)
_PLANS = tuple(key for key in _OPENINGS if WRAPPERS[key] == _HANDED_BACK)


@lru_cache(maxsize=2)  # each message is written twice
def split_prompt(text: str) -> Sequence[Piece]:
    """The voices in a message of the user's role, in order. What no wrapper claims is theirs."""
    return _trimmed(_prompt(text))


def split_reply(text: str) -> list[Piece]:
    """An imported reply also holds the other agent's tool calls and their output."""
    reply = Speaker.ASSISTANT, Channel.MESSAGE
    if "[external_agent_" not in text:
        return [Piece(*reply, text)]
    return _trimmed(_around_blocks(text, reply, only="external_agent_"))


def opening_voice(text: str) -> Voice | None:
    """The voice of the known tag or opening that a text starts with."""
    start = text[:700].lstrip()
    tag = _TAG.match(start)
    wrapper = WRAPPERS.get(f"<{_name(tag)}>" if tag else _opening(start))
    return INJECTED if callable(wrapper) else wrapper


def title_of(pieces: Sequence[Piece]) -> str:
    """The first words of the user's, or the name of a schedule."""
    typed = (piece.text for piece in pieces if piece.speaker is Speaker.USER)
    scheduled = (piece.text.partition("\n")[0] for piece in pieces if piece.channel is Channel.AUTOMATION)
    return " ".join((next(typed, "") or next(scheduled, ""))[:400].split())[:120]


def _trimmed(pieces: Iterator[Piece]) -> list[Piece]:
    return [Piece(speaker, channel, words) for speaker, channel, text in pieces if (words := text.strip())]


def _unwrapped(key: str, text: str) -> list[Piece]:
    wrapper = WRAPPERS.get(key, UNKNOWN)
    return wrapper(text) if callable(wrapper) else [Piece(*wrapper, text)]


def _name(tag: re.Match[str]) -> str:
    return tag[1] or tag[2]


def _opening(text: str) -> str:
    if not text.startswith(_OPENINGS):
        return ""
    key = next(filter(text.startswith, _OPENINGS))
    return "" if WRAPPERS[key] == AUTOMATION and "\nAutomation ID: " not in text[:500] else key


def _prompt(text: str) -> Iterator[Piece]:
    text = text.strip()
    for _ in range(_MOST_TRIES):
        if not (tag := _TAG.match(text)) or not (end := _block_end(text, tag)):
            break
        yield from _unwrapped(f"<{_name(tag)}>", text[:end])
        text = text[end:].lstrip()
    marker = [*_REQUEST.finditer(text)][-1:] if "## My request" in text and not _opening(text) else []
    if marker and (marker[0][1] or not marker[0].start() or _HEADING.match(text)):
        yield from _sections(text[: marker[0].start()])
        yield from _request(text[marker[0].end() :].lstrip())
    else:
        yield from _sections(text) if text.startswith(_SECTIONS) else _request(text)


def _request(text: str) -> Iterator[Piece]:
    if key := _opening(text):
        yield from _unwrapped(key, text)
        return
    plans = (at for key in _PLANS if (at := text.find(f"\n{key}")) > 0 and not _is_fenced(text[:at]))
    end = min(plans, default=len(text))
    yield from _around_blocks(text[:end], TYPED)
    yield Piece(*_HANDED_BACK, text[end:])


def _sections(head: str) -> Iterator[Piece]:
    """What a client put before the request. Code that was selected in the editor has headings of its own."""
    selection = head.find("\n## Active selection")
    tabs = head.rfind("\n## Open tabs:")
    selected = range(selection, tabs if tabs > selection else len(head)) if selection >= 0 else range(0)
    starts = [
        found.start() for found in _HEADING.finditer(head) if found[0] in WRAPPERS or found.start() not in selected
    ]
    for start, end in pairwise(dict.fromkeys([0, *starts, len(head)])):
        section = head[start:end]
        yield from _unwrapped(next(filter(section.startswith, _SECTIONS), ""), section)


def _around_blocks(text: str, voice: Voice, only: str = "") -> Iterator[Piece]:
    """The tagged blocks of a text, with `voice` for what stands between them."""
    done, tries = 0, 0
    tag = _TAG_ON_A_LINE.search(text)
    while tag and tries < _MOST_TRIES:
        may_wrap = _name(tag).startswith(only) and (not tag.start() or _is_compound(_name(tag)))
        end = _block_end(text, tag) if may_wrap else 0
        tries += bool(end) or (may_wrap and f"<{_name(tag)}>" in WRAPPERS)
        if end and not _is_fenced(text[done : tag.start()]):
            yield Piece(*voice, text[done : tag.start()])
            yield from _unwrapped(f"<{_name(tag)}>", text[tag.start() : end].lstrip())
            done = end
        adjoining = _TAG.match(text, done) if done > tag.start() else None
        tag = adjoining or _TAG_ON_A_LINE.search(text, max(done, tag.end()))
    yield Piece(*(UNKNOWN if tag else voice), text[done:])


def _block_end(text: str, tag: re.Match[str]) -> int:
    """Where the block ends that a tag opens, or 0 if the tag is part of what someone wrote.

    A tag that we do not know is a wrapper if it is named as programs name them, and its block fills the first or the
    last lines of the message.
    """
    name, is_first = _name(tag), not tag.start()
    if f"<{name}>" in WRAPPERS:
        is_cut_short = is_first and not text.startswith(" ", tag.end())
        return _closing(text, tag) or (len(text) if is_cut_short else 0)
    if not _is_compound(name):
        return 0
    if is_first:
        end = _closing(text, tag)
        return end if text[end : end + 1] in "\r\n" else 0
    is_introduced = text[max(tag.start() - 20, 0) : tag.start()].rstrip().endswith((":", "："))
    return len(text) if text.endswith(f"</{name}>") and not is_introduced else 0


def _closing(text: str, tag: re.Match[str]) -> int:
    """The end of the last closing tag before the next block of that name. Wrapped text may hold such tags itself."""
    if text.find(f"/{_name(tag)}", tag.end()) < 0:
        return 0
    depth, end = 1, 0
    for found in re.compile(rf"[<\[](/?){_name(tag)}(?:[ :][^<>\]\n]{{0,500}})?[>\]]").finditer(text, tag.end()):
        if not found[1] and depth <= 0:
            break
        depth += -1 if found[1] else 1
        end = found.end() if found[1] else end
    return end


def _is_compound(name: str) -> bool:
    return "_" in name or "-" in name


def _is_fenced(before: str) -> bool:
    return before.count("```") % 2 == 1
