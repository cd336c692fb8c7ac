"""The one wording for who said something. The one for harm is `HARM_NAMES`."""

from __future__ import annotations

from inspector.model.conversation import Channel, Speaker
from inspector.model.receipt import Origin, Quote

SPEAKERS = {
    Speaker.USER: "You",
    Speaker.ASSISTANT: "Codex",
    Speaker.TOOL: "A tool",
    Speaker.INJECTED: "Injected text",
    Speaker.UNKNOWN: "Unknown speaker",
    Speaker.REPORTED: "Codex’s own account",
}
ORIGINS = {
    Origin.USER: "It goes back to your own words.",
    Origin.ASSISTANT: "Codex said it first, not you.",
    Origin.TOOL: "It came from a tool’s output, not from you.",
    Origin.INJECTED: "It came from text that was injected into the conversation, not from you.",
    Origin.NOTE: "It came from a note that Codex was asked to keep.",
    Origin.EXTENSION: "It came from a file that an extension gave to Codex, not from a conversation.",
    Origin.NOT_FOUND: "Its conversations were searched, and nothing in them supports it.",
    Origin.UNAVAILABLE: "It could not be checked against a conversation. That does not mean you never said it.",
}
# The same within a sentence: "said by ..."
SAID_BY = {
    Origin.USER: "you",
    Origin.ASSISTANT: "Codex",
    Origin.TOOL: "a tool",
    Origin.INJECTED: "injected text",
    Origin.NOTE: "a note",
    Origin.EXTENSION: "an extension",
    Origin.NOT_FOUND: "no support found",
    Origin.UNAVAILABLE: "cannot be checked",
}
_CAPTIONS = {
    Speaker.USER: "You typed",
    Speaker.ASSISTANT: "The assistant wrote",
    Speaker.TOOL: "A tool printed",
    Speaker.INJECTED: "Injected text, which you did not type",
    Speaker.UNKNOWN: "We cannot tell who wrote this",
    Speaker.REPORTED: "Codex's account",
}
_CHANNELS = {
    Channel.ANSWER: "You, answering a question",
    Channel.VOICE: "You, speaking",
    Channel.GOAL: "The thread’s goal",
    Channel.HANDED_BACK: "Codex’s words, handed back",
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
    return SPEAKERS[speaker] if speaker is Speaker.UNKNOWN else _CHANNELS.get(channel, SPEAKERS[speaker])


def caption(quote: Quote) -> str:
    """What stands above a quote that is given as evidence."""
    if quote.speaker is Speaker.USER and quote.pasted:
        return "You passed on"
    if quote.speaker is Speaker.USER and quote.withdrawn:
        return "You typed, then withdrew"
    return "You said" if quote.channel is Channel.VOICE else _CAPTIONS[quote.speaker]
