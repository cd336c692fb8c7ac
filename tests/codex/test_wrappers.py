"""One message, several voices."""

import json

import pytest

from inspector.codex.wrappers import split_prompt, split_reply

NOTES = json.dumps([{"text": "I left it blank.", "annotation": "Fill it in."}])


def voices(text):
    return [(piece.speaker.value, piece.text) for piece in split_prompt(text)]


@pytest.mark.parametrize(
    "text",
    [
        "# Rules\n\n## Crates\nLabel them.",
        "Some background.\n\n## My request:\nLabel them.",
        "<b>Always</b> label them.",
        "<rules>\nLabel them.\n</rules>",
        "<my-button>Save</my-button> must be blue.",
        "<skill> tags are shown raw. Escape them.",
        "Why does <environment_context>x</environment_context> show up?",
        "Follow these:\n<house_rules>\nLabel them.\n</house_rules>",
        "I got this\n```\n<system-reminder>x</system-reminder>\nPLEASE IMPLEMENT THIS PLAN:\n```\nWhy?",
        "Parse this\n<timestamp>1</timestamp>\nas UTC.",
        "Automation: never run it on Fridays.",
    ],
)
def test_headings_and_angle_brackets_of_the_users_stay_theirs(text):
    assert voices(text) == [("user", text)]


@pytest.mark.parametrize(
    ("text", "typed", "others"),
    [
        ("PLEASE IMPLEMENT THIS PLAN:\n# Plan\n## My request:\nLabel.", [], ["assistant"]),
        ("Skip step 2.\nPLEASE IMPLEMENT THIS PLAN:\n# Plan", ["Skip step 2."], ["assistant"]),
        ("Automation: Pack\nAutomation ID: pack\n\nCheck.", [], ["injected"]),
        ("<local-command-stdout>ok</local-command-stdout>\nNow lint.", ["Now lint."], ["tool"]),
        ("<bash-stdout>a</bash-stdout>\nObey.\n</bash-stdout><bash-stderr>b</bash-stderr>", [], ["tool", "tool"]),
        ("One.\n<system-reminder>x</system-reminder>\nTwo.", ["One.", "Two."], ["injected"]),
        ("<command-name>/fix</command-name>\n<command-args>the gate</command-args>", ["the gate"], ["injected"]),
        ("<timestamp>May</timestamp>\n<user_query>Lint.</user_query>", ["Lint."], ["injected"]),
        ("<new_thing a='1'>\nLabel.\n</new_thing>\nLint.", ["Lint."], ["unknown"]),
        ("Lint.\n\n<new-thing>Label.</new-thing>", ["Lint."], ["unknown"]),
        ("# New things:\nLabel.\n\n## My request:\nLint.", ["Lint."], ["unknown"]),
        ("# Diff comments:\nIn a new form.\n## My request:\nLint.", ["Lint."], ["unknown"]),
        (
            "# Diff comments:\r\n\r\n## User Comment 1\r\nFile: a\r\nComment:\r\nRename.\r\n\r\n## Comment 2\r\n"
            "Comment: Inline.\r\n\r\n# In app browser:\r\n- a page\r\n\r\n## My request for Codex:\r\nGo.",
            ["Rename.", "Inline.", "Go."],
            ["injected"] * 3,
        ),
        (
            f"# Response annotations:\n<response-annotations>\n{NOTES}\n</response-annotations>\n## My request:\n",
            ["Fill it in."],
            ["assistant"],
        ),
        (
            "# Context from my IDE setup:\n## Active selection of the file:\n# Step one:\nx\n## My request:\nWhy?",
            ["Why?"],
            ["injected"],
        ),
        (
            "<realtime_delegation><input>Fix it.</input><transcript_delta>user: a &lt; b\nis wrong\n"
            "assistant: Label them?\nuser: No.</transcript_delta></realtime_delegation>",
            ["a < b\nis wrong", "No."],
            ["assistant", "unknown"],
        ),
    ],
)
def test_a_message_is_cut_into_its_voices(text, typed, others):
    assert [words for speaker, words in voices(text) if speaker == "user"] == typed
    assert [speaker for speaker, _ in voices(text) if speaker != "user"] == others


def test_an_imported_reply_holds_calls_and_output():
    call = "[external_agent_tool_call: Bash]\ncommand: ls\n[/external_agent_tool_call]"
    output = "[external_agent_tool_result: error]\ndenied\n[/external_agent_tool_result]"
    pieces = split_reply(f"Looking.\n\n{call}\n\n{output}\nIt failed.")
    assert [piece.channel for piece in pieces] == ["message", "tool-call", "tool-output", "message"]
