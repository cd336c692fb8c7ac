"""How the window, the command line and the reports write dates, counts and speakers."""

from __future__ import annotations

from datetime import datetime

from inspector.model import Channel, Origin, Speaker

SPEAKERS = {
    Speaker.USER: "You",
    Speaker.ASSISTANT: "Codex",
    Speaker.TOOL: "A tool",
    Speaker.INJECTED: "Injected text",
    Speaker.REPORTED: "Codex’s own account",
}
ORIGINS = {
    Origin.USER: "It goes back to your own words.",
    Origin.ASSISTANT: "Codex said it first, not you.",
    Origin.TOOL: "It came from a tool’s output, not from you.",
    Origin.INJECTED: "It came from text that was injected into the conversation, not from you.",
    Origin.NOTE: "It came from a note that Codex was asked to keep.",
    Origin.NOT_FOUND: "Its conversations were searched, and nothing in them supports it.",
    Origin.UNAVAILABLE: "No conversation is left to check it against. That does not mean you never said it.",
}
_CHANNELS = {
    Channel.ANSWER: "You, answering a question",
    Channel.PARENT_AGENT: "The parent agent",
    Channel.TOOL_CALL: "Tool call",
    Channel.TOOL_OUTPUT: "Tool output",
    Channel.AGENTS_MD: "AGENTS.md",
    Channel.IDE_CONTEXT: "Editor context",
    Channel.MEMORY: "Injected memory",
    Channel.SKILL: "A skill",
    Channel.HOOK: "A hook",
    Channel.ENVIRONMENT: "Environment",
    Channel.AUTOMATION: "An automation",
    Channel.COMPACTION: "Summary of earlier turns",
}


def who(speaker: Speaker, channel: Channel = Channel.MESSAGE) -> str:
    return _CHANNELS.get(channel) or SPEAKERS[speaker]


def day(time: datetime | None) -> str:
    """`4 March`, in the user's time zone, with the year unless it is this one."""
    if time is None:
        return ""
    try:
        time = time.astimezone()
    except (OverflowError, OSError, ValueError):
        return time.date().isoformat()
    return f"{time.day} {time:%B}" + ("" if time.year == datetime.now().year else f" {time.year}")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dotted(*parts: str | None) -> str:
    """The parts that are not empty, with a dot between them."""
    return " · ".join(part for part in parts if part)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def one_line(text: str, length: int = 160) -> str:
    return clip(" ".join(text[: length * 4].split()), length)
