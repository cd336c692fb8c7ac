"""What one record of a rollout says, and who really said it. Nothing here depends on the records around it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from inspector.codex import wrappers
from inspector.codex.json_values import decoded, listed, mapping, string, strings_in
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

# Words in the user's role, known only from the model's input.
UNPROVEN = Speaker.UNKNOWN, Channel.MESSAGE
Copy = Literal["item", "legacy event", "event"]

_BY_KIND: dict[str, wrappers.Voice] = {
    "agents_md": wrappers.AGENTS_MD,
    "environments": wrappers.ENVIRONMENT,
    "permissions": wrappers.ENVIRONMENT,
    "skills": wrappers.SKILL,
    "hooks": wrappers.HOOK,
    "shell": wrappers.OUTPUT,
    "multi_agent": wrappers.OTHER_AGENT,
}
_IMAGE_TAG = re.compile(r"</?image\b[^>\n]{0,2000}>")
_STORE_FOLDER = re.compile(r"[/\\]memories(_v2)?[/\\]")
_CITATION_TAG = "<oai-mem-citation>"


class Said(NamedTuple):
    """Codex writes a message as an item of the model's input, and as an event in either format. `copy` says which."""

    speaker: Speaker
    channel: Channel
    text: str
    copy: Copy | None = None
    citation: Citation | None = None
    layout: Layout | None = None  # of the store that a memory block came from
    is_reply: bool = False  # it stands in a message of the assistant's role


def said_in(record: dict[str, Any]) -> list[Said]:
    """Everything said in a record, with whole texts. The reader corrects what depends on other records."""
    found = _said(string(record.get("type")), mapping(record.get("payload")) or record)
    return [said for said in found if said.text and not said.text.isspace()]


def _said(kind: str, payload: dict[str, Any]) -> list[Said]:
    name = string(payload.get("type")) or kind
    if name in TOOL_CALLS:
        return [Said(Speaker.ASSISTANT, Channel.TOOL_CALL, _command(payload) or name)]
    copy: Copy = "event" if name == "item_completed" else "legacy event"
    if name == "item_completed":
        payload = mapping(payload.get("item"))
        name = string(payload.get("type"))
    if name in ("UserMessage", "user_message"):
        return _in_users_role(_text(payload), copy)
    if name in ("AgentMessage", "agent_message") and kind == "event_msg":
        return _in_assistants_role(payload, copy)
    if name == "thread_goal_updated":
        return [Said(Speaker.USER, Channel.GOAL, string(mapping(payload.get("goal")).get("objective")).strip())]
    if name == "agent_message":
        return [Said(Speaker.ASSISTANT, Channel.PARENT_AGENT, _text(payload))]
    if name == "message":
        return _message(payload)
    if name in TOOL_OUTPUTS:
        output = payload.get("output")
        text = "\n".join(_parts(output)) or "\n".join(_prose(output or payload))
        return [Said(Speaker.TOOL, Channel.TOOL_OUTPUT, text)]
    if kind == "compacted":
        history = (said for item in listed(payload.get("replacement_history")) for said in _message(mapping(item)))
        memory = [said for said in history if said.channel is Channel.MEMORY]
        return [Said(Speaker.ASSISTANT, Channel.COMPACTION, string(payload.get("message"))), *memory[-1:]]
    if name in SILENT or kind in SILENT or not (prose := "\n".join(_prose(payload))):
        return []
    return [Said(*wrappers.UNKNOWN, f"[{name or 'unknown record'}]\n{prose}")]


def _message(item: dict[str, Any]) -> list[Said]:
    role = item.get("role")
    if role == "assistant":
        return _in_assistants_role(item, "item")
    parts = _parts(item.get("content"))
    kinds = listed(mapping(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
    found, typed = [], []
    memory, covered = _memory_block(parts) if role != "user" else ("", range(0))
    for position, part in enumerate(parts):
        kind = string(kinds[position]).partition(".")[0] if len(kinds) == len(parts) else ""
        if position in covered:
            if position == covered.start:
                found.append(Said(Speaker.INJECTED, Channel.MEMORY, memory, layout=_layout_named(part)))
        elif voice := _BY_KIND.get(kind):
            found.append(Said(*voice, part))
        elif role != "user" or (kind not in ("", "user", "unknown") and "goal" not in part[:60]):
            found.append(Said(*(wrappers.opening_voice(part) or wrappers.INJECTED), part))
        elif wrappers.opening_voice(part):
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


def _in_users_role(text: str, copy: Copy) -> list[Said]:
    """Only an event proves that someone typed the words that no wrapper claims."""
    found = []
    for speaker, channel, words in wrappers.split_prompt(text):
        is_unproven = speaker is Speaker.USER and copy == "item" and channel is not Channel.GOAL
        found.append(Said(*(UNPROVEN if is_unproven else (speaker, channel)), words, copy))
    return found


def _in_assistants_role(message: dict[str, Any], copy: Copy) -> list[Said]:
    pieces = wrappers.split_reply(_text(message).partition(_CITATION_TAG)[0].strip())
    cited = _citation(message) if "memory_citation" in message else None
    return [Said(*piece, copy, cited if piece is pieces[-1] else None, None, True) for piece in pieces]


def _parts(content: object) -> list[str]:
    if isinstance(content, str):
        return [well_formed(content)]
    return [string(part.get("text") if isinstance(part, dict) else part) for part in listed(content)]


def _text(message: dict[str, Any]) -> str:
    return "\n".join(filter(None, _parts(message.get("content") or message.get("message"))))


def _citation(message: dict[str, Any]) -> Citation | None:
    cited = mapping(message.get("memory_citation"))
    if not cited:
        return None
    spans = []
    for entry in map(mapping, listed(cited.get("entries"))):
        first, last = (entry.get(f"line{end}", entry.get(f"line_{end.lower()}")) for end in ("Start", "End"))
        if string(entry.get("path")) and isinstance(first, int):
            spans.append((string(entry["path"]), first, last if isinstance(last, int) else first))
    threads = tuple(filter(None, map(string, listed(cited.get("rolloutIds") or cited.get("rollout_ids")))))
    return Citation(tuple(spans), threads) if spans or threads else None


def _command(call: dict[str, Any]) -> str:
    """A shell command as it was run, or any other tool's name and input."""
    given = call.get("arguments") or call.get("input") or call.get("action")
    arguments = mapping(decoded(given) if isinstance(given, str) else given)
    if command := " ".join(_parts(arguments.get("cmd") or arguments.get("command"))):
        return command
    return " ".join([string(call.get("name")), *(strings_in(arguments) if arguments else [string(given)])]).strip()


def _prose(value: object) -> Iterator[str]:
    """The strings that are text, not ids or encoded data."""
    return (text for text in strings_in(value) if " " in text or not text.isascii())
