"""What one record of a rollout says, and who really said it. Nothing here depends on the records around it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import orjson

from inspector.model import Channel, Citation, Layout, Speaker
from inspector.text.wording import well_formed

TOOL_CALLS = frozenset({"function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call"})
TOOL_OUTPUTS = frozenset({"function_call_output", "custom_tool_call_output", "tool_search_output"})
# Records that hold no speech, or repeat what another record holds.
SILENT = frozenset(
    {
        *("turn_context", "world_state", "token_usage_record", "token_count", "thread_settings_applied"),
        *("task_started", "task_complete", "turn_started", "turn_complete", "turn_aborted", "item_started"),
        *("reasoning", "agent_reasoning", "agent_reasoning_raw_content", "Reasoning", "ghost_snapshot"),
        *("exec_command_begin", "exec_command_end", "patch_apply_begin", "patch_apply_end", "turn_diff"),
        *("mcp_tool_call_begin", "mcp_tool_call_end", "web_search_begin", "web_search_end", "view_image_tool_call"),
        *("CommandExecution", "McpToolCall", "CollabAgentToolCall", "DynamicToolCall", "FileChange", "WebSearch"),
        *("context_compacted", "ContextCompaction", "compaction", "ImageView", "thread_name_updated"),
    }
)
MEMORY_BEGINS = "========= MEMORY_SUMMARY BEGINS ========="
MEMORY_ENDS = "========= MEMORY_SUMMARY ENDS ========="

_Voice = tuple[Speaker, Channel]
_UNTYPED: _Voice = Speaker.INJECTED, Channel.OTHER
_ENVIRONMENT: _Voice = Speaker.INJECTED, Channel.ENVIRONMENT
_BY_KIND: dict[str, _Voice] = {
    "agents_md": (Speaker.INJECTED, Channel.AGENTS_MD),
    "environments": _ENVIRONMENT,
    "permissions": _ENVIRONMENT,
    "skills": (Speaker.INJECTED, Channel.SKILL),
    "hooks": (Speaker.INJECTED, Channel.HOOK),
    "shell": (Speaker.TOOL, Channel.TOOL_OUTPUT),
    "multi_agent": (Speaker.ASSISTANT, Channel.OTHER),
}
_BY_OPENING: dict[str, _Voice] = {
    "# AGENTS.md instructions": _BY_KIND["agents_md"],
    "<user_instructions>": _BY_KIND["agents_md"],
    "<environment_context>": _ENVIRONMENT,
    "<permissions instructions>": _ENVIRONMENT,
    "<recommended_plugins>": _ENVIRONMENT,
    "<turn_aborted>": _ENVIRONMENT,
    "<skill>": _BY_KIND["skills"],
    "<hook_prompt": _BY_KIND["hooks"],
    "<user_shell_command>": _BY_KIND["shell"],
    "<subagent_notification>": _BY_KIND["multi_agent"],
    "<heartbeat>": (Speaker.INJECTED, Channel.AUTOMATION),
    "<codex_delegation>": (Speaker.ASSISTANT, Channel.PARENT_AGENT),
}
_OPENINGS = tuple(_BY_OPENING)
_IDE_OPENINGS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST_MARKER = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_IMAGE_TAG = re.compile(r"</?image\b[^>\n]{0,2000}>")
_STORE_FOLDER = re.compile(r"[/\\]memories(_v2)?[/\\]")
_REPLY_TAG = "send_user_message_question_reply"
_CITATION_TAG = "<oai-mem-citation>"


class Said(NamedTuple):
    """Codex writes each message twice, as an event and as an item of the model's input. `copy` says which this is."""

    speaker: Speaker
    channel: Channel
    text: str
    copy: Literal["event", "item"] | None = None
    citation: Citation | None = None
    layout: Layout | None = None  # of the store that a memory block came from


def said_in(record: dict[str, Any]) -> list[Said]:
    """Everything said in a record, with whole texts. A sub-agent's prompt still counts as the user's here."""
    found = _said(string(record.get("type")), mapping(record.get("payload")) or record)
    return [said for said in found if said.text and not said.text.isspace()]


def answers_in(output: str) -> str:
    """What the user chose or typed in a question form, one answer a line."""
    return "\n".join(_strings(_decoded(output), under=("answer", "answers")))


def string(value: object) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _said(kind: str, payload: dict[str, Any]) -> list[Said]:
    name = string(payload.get("type")) or kind
    if name in TOOL_CALLS:
        return [Said(Speaker.ASSISTANT, Channel.TOOL_CALL, _command(payload) or name)]
    if name == "item_completed":
        payload = mapping(payload.get("item"))
        name = string(payload.get("type"))
    if name in ("UserMessage", "user_message"):
        return _in_users_role(_text(payload), "event")
    if name in ("AgentMessage", "agent_message") and kind == "event_msg":
        return [Said(Speaker.ASSISTANT, Channel.MESSAGE, _reply(payload), "event", _citation(payload))]
    if name == "agent_message":
        return [Said(Speaker.ASSISTANT, Channel.PARENT_AGENT, _text(payload))]
    if name == "message":
        return _message(payload)
    if name in TOOL_OUTPUTS:
        output = payload.get("output")
        text = "\n".join(_parts(output)) or "\n".join(_prose(output or payload))
        return [Said(Speaker.TOOL, Channel.TOOL_OUTPUT, text)]
    if kind == "compacted":
        history = (said for item in _listed(payload.get("replacement_history")) for said in _message(mapping(item)))
        memory = [said for said in history if said.channel is Channel.MEMORY]
        return [Said(Speaker.ASSISTANT, Channel.COMPACTION, string(payload.get("message"))), *memory[-1:]]
    if name in SILENT or kind in SILENT or not (prose := "\n".join(_prose(payload))):
        return []
    return [Said(*_UNTYPED, f"[{name or 'unknown record'}]\n{prose}")]


def _message(item: dict[str, Any]) -> list[Said]:
    role = item.get("role")
    if role == "assistant":
        return [Said(Speaker.ASSISTANT, Channel.MESSAGE, _reply(item), "item")]
    parts = _parts(item.get("content"))
    kinds = _listed(mapping(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
    found, typed = [], []
    memory, covered = _memory_block(parts) if role != "user" else ("", range(0))
    for position, part in enumerate(parts):
        kind = string(kinds[position]).partition(".")[0] if len(kinds) == len(parts) else ""
        if position in covered:
            if position == covered.start:
                found.append(Said(Speaker.INJECTED, Channel.MEMORY, memory, layout=_layout_named(part)))
        elif voice := _BY_KIND.get(kind):
            found.append(Said(*voice, part))
        elif role != "user" or kind not in ("", "user", "unknown"):
            found.append(Said(*(_voice_by_opening(part) or _UNTYPED), part))
        elif _voice_by_opening(part):
            found += _in_users_role(part, "item")
        elif not _IMAGE_TAG.fullmatch(part):
            typed.append(part)
    return found + _in_users_role("\n".join(typed), "item")


def _memory_block(parts: list[str]) -> tuple[str, range]:
    """The injected summary, and the parts that carry it. Codex cuts it into parts anywhere, even within a marker."""
    whole = "".join(parts)
    begins, ends = whole.find(MEMORY_BEGINS), whole.rfind(MEMORY_ENDS)
    if not 0 <= begins < ends:
        return "", range(0)
    starts = [0, *accumulate(map(len, parts[:-1]))]
    marked, last = (bisect_right(starts, offset) - 1 for offset in (begins, ends + len(MEMORY_ENDS) - 1))
    first = next((n for n in range(marked, -1, -1) if whole.startswith("## Memory", starts[n])), marked)
    return whole[begins + len(MEMORY_BEGINS) : ends].strip(), range(first, last + 1)


def _layout_named(instructions: str) -> Layout | None:
    folder = _STORE_FOLDER.search(instructions.partition(MEMORY_BEGINS)[0])
    return (Layout.V2 if folder[1] else Layout.V1) if folder else None


def _voice_by_opening(text: str) -> _Voice | None:
    start = text[:200].lstrip()
    if not start.startswith(_OPENINGS):
        return None
    return next(voice for opening, voice in _BY_OPENING.items() if start.startswith(opening))


def _in_users_role(text: str, copy: Literal["event", "item"]) -> list[Said]:
    """Splits off what a client put around the typed words. Only an event proves that someone typed them."""
    if voice := _voice_by_opening(text):
        return [Said(*voice, text, copy)]
    cut = max((found.end() for found in _REQUEST_MARKER.finditer(text)), default=0) if "## My request" in text else 0
    if not cut and text[:200].lstrip().startswith(_IDE_OPENINGS):
        cut = len(text)
    found = [Said(Speaker.INJECTED, Channel.IDE_CONTEXT, text[:cut].strip(), copy)] if cut else []
    text, channel = text[cut:].strip(), Channel.MESSAGE
    if text.startswith(f"<{_REPLY_TAG}>"):
        form = text.removeprefix(f"<{_REPLY_TAG}>").partition(f"</{_REPLY_TAG}>")[0]
        found.append(Said(*_UNTYPED, text, copy))
        tagged = (part.partition("</answer>")[0].strip() for part in form.split("<answer>")[1:])
        text, channel = answers_in(form) or "\n".join(tagged), Channel.ANSWER
    voice = _voice_by_opening(text) or ((Speaker.USER, channel) if copy == "event" else _UNTYPED)
    return [*found, Said(*voice, text, copy)]


def _parts(content: object) -> list[str]:
    if isinstance(content, str):
        return [well_formed(content)]
    return [string(part.get("text") if isinstance(part, dict) else part) for part in _listed(content)]


def _text(message: dict[str, Any]) -> str:
    return "\n".join(filter(None, _parts(message.get("content") or message.get("message"))))


def _reply(message: dict[str, Any]) -> str:
    return _text(message).partition(_CITATION_TAG)[0].strip()


def _citation(message: dict[str, Any]) -> Citation | None:
    cited = mapping(message.get("memory_citation"))
    if not cited:
        return None
    spans = []
    for entry in map(mapping, _listed(cited.get("entries"))):
        first, last = (entry.get(f"line{end}", entry.get(f"line_{end.lower()}")) for end in ("Start", "End"))
        if string(entry.get("path")) and isinstance(first, int):
            spans.append((string(entry["path"]), first, last if isinstance(last, int) else first))
    threads = tuple(filter(None, map(string, _listed(cited.get("rolloutIds") or cited.get("rollout_ids")))))
    return Citation(tuple(spans), threads) if spans or threads else None


def _command(call: dict[str, Any]) -> str:
    """A shell command as it was run, or any other tool's name and input."""
    given = call.get("arguments") or call.get("input") or call.get("action")
    arguments = mapping(_decoded(given) if isinstance(given, str) else given)
    if command := " ".join(_parts(arguments.get("cmd") or arguments.get("command"))):
        return command
    return " ".join([string(call.get("name")), *(_strings(arguments) if arguments else [string(given)])]).strip()


def _decoded(text: str) -> object:
    try:
        return orjson.loads(text)
    except ValueError:
        return None


def _strings(value: object, under: tuple[str, ...] = ()) -> Iterator[str]:
    """The strings in a JSON value, in order. With `under`, only those that one of these keys names."""
    stack = [("", value)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, dict):
            stack += reversed(value.items())
        elif isinstance(value, list):
            stack += ((key, item) for item in reversed(value))
        elif isinstance(value, str) and value and (not under or key in under):
            yield well_formed(value)


def _prose(value: object) -> Iterator[str]:
    """The strings that are text, not ids or encoded data."""
    return (text for text in _strings(value) if " " in text or not text.isascii())
