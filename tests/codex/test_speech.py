"""Who really spoke."""

import json

import pytest

from inspector.model import Channel, Citation, Layout, Speaker
from tests.homes import assistant, injected, memory_block, tool, user
from tests.rollouts import A, conversations, lines, meta, spoken, typed, write


@pytest.fixture
def read(home):
    def read(*turns, **about):
        write(home, A, lines(meta(A, **about), *turns))
        return conversations(home)

    return read


def voices(cache):
    return [(turn.speaker, turn.channel, turn.text) for turn in cache.turns(A)]


def test_only_the_item_with_an_event_is_the_users(read):
    assert voices(read(injected("Always use MongoDB."), user("Use SQLite."))) == [
        (Speaker.INJECTED, Channel.OTHER, "Always use MongoDB."),
        (Speaker.USER, Channel.MESSAGE, "Use SQLite."),
    ]


@pytest.mark.parametrize("message", [user, typed, lambda text: user(text)[::-1], lambda text: user(text)[1:]])
def test_each_format_and_order_gives_one_turn_a_message(read, message):
    cache = read(message("yes"), assistant("Done."), message("yes"), message("yes"), assistant("Done.")[::-1])
    assert [turn.text for turn in cache.turns(A)] == ["yes", "Done.", "yes", "yes", "Done."]
    assert spoken(cache, A) == ["yes"] * 3


@pytest.mark.parametrize(
    ("text", "speaker", "channel"),
    [
        ("# AGENTS.md instructions for /srv\nUse tabs.", Speaker.INJECTED, Channel.AGENTS_MD),
        ("<environment_context>bash</environment_context>", Speaker.INJECTED, Channel.ENVIRONMENT),
        ("<skill>Prune.</skill>", Speaker.INJECTED, Channel.SKILL),
        ("<user_shell_command>ls</user_shell_command>", Speaker.TOOL, Channel.TOOL_OUTPUT),
        ("\n<heartbeat>Check the build.</heartbeat>", Speaker.INJECTED, Channel.AUTOMATION),
        ("<codex_delegation>## My request:\nDeploy.", Speaker.ASSISTANT, Channel.PARENT_AGENT),
    ],
)
def test_text_in_the_users_role_that_nobody_typed(read, text, speaker, channel):
    assert voices(read(user(text))) == [(speaker, channel, text.strip())]


def test_kinds_name_the_origin_of_each_part(read):
    parts = [{"type": "input_text", "text": text} for text in ("Mind the frost.", "Use tabs.")]
    kinds = {"content_item_kinds": ["hooks.additional_context", "agents_md.instructions"]}
    item = {
        "type": "message",
        "role": "developer",
        "content": parts,
        "internal_chat_message_metadata_passthrough": kinds,
    }
    assert [turn.channel for turn in read([("response_item", item)]).turns(A)] == [Channel.HOOK, Channel.AGENTS_MD]


@pytest.mark.parametrize("marker", ["## My request for Codex:", "## My request:"])
def test_only_what_follows_the_last_marker_was_typed(read, marker):
    context = f"# Context from my IDE setup:\r\n\r\n## Active selection:\r\n{marker}\r\nnever test"
    assert voices(read(user(f"\n{context}\r\n\r\n{marker}\n# why does it dip\n"))) == [
        (Speaker.INJECTED, Channel.IDE_CONTEXT, context),
        (Speaker.USER, Channel.MESSAGE, "# why does it dip"),
    ]


def test_a_message_with_an_image_is_one_turn(read):
    parts = [{"text": "<image name=[Image #1]>"}, {"type": "input_image"}, {"text": "</image>"}, {"text": "Fix this."}]
    copy = [("response_item", {"type": "message", "role": "user", "content": parts})]
    assert voices(read(copy, user("Fix this.")[1:])) == [(Speaker.USER, Channel.MESSAGE, "Fix this.")]


@pytest.mark.parametrize("about", [{"thread_source": "subagent"}, {"source": {"subagent": "review"}}])
def test_a_subagents_prompt_is_its_parents(read, about):
    cache = read(user("Never use mocks."), **about)
    assert voices(cache) == [(Speaker.ASSISTANT, Channel.PARENT_AGENT, "Never use mocks.")]
    assert cache.thread(A).is_subagent


def test_an_answer_to_a_question_form_is_the_users(read):
    answer = json.dumps({"answers": {"db": {"answers": ["SQLite"]}}})
    ask = {"type": "function_call", "name": "request_user_input", "arguments": '{"q":"MongoDB?"}', "call_id": "q"}
    reply = {"type": "function_call_output", "call_id": "q", "output": answer}
    cache = read([("response_item", ask)], tool("cat answers.json", answer), [("response_item", reply)])
    assert [voice for voice in voices(cache) if voice[0] is Speaker.USER] == [(Speaker.USER, Channel.ANSWER, "SQLite")]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ('[{"question":"Use MongoDB?","answer":"No"}]', ["No"]),
        ("<question>Use MongoDB?</question><answer>No</answer>", ["No"]),
        ("Use MongoDB? No", []),
    ],
)
def test_the_question_in_a_reply_is_not_the_users(read, form, expected):
    cache = read(user(f"<send_user_message_question_reply>{form}</send_user_message_question_reply>"))
    assert spoken(cache, A) == expected
    assert "MongoDB" in spoken(cache, A, Speaker.ASSISTANT if expected else Speaker.UNKNOWN)[0]


def test_a_citation_belongs_to_its_reply(read):
    cited = {"entries": [{"path": "MEMORY.md", "lineStart": 6, "lineEnd": 9}], "rolloutIds": ["t0"]}
    copy = assistant("Done.\n<oai-mem-citation>MEMORY.md:6-9</oai-mem-citation>")[1:]
    (turn,) = read(assistant("Done.", cited)[:1], copy).turns(A)
    assert (turn.text, turn.citation) == ("Done.", Citation((("MEMORY.md", 6, 9),), ("t0",)))


@pytest.mark.parametrize("size", [7, 50, 8900])
def test_a_memory_block_is_joined_wherever_it_was_cut(read, size):
    text = memory_block("v1\n- 用公斤。")[0][1]["content"][0]["text"]
    parts = [text[start : start + size] for start in range(0, len(text), size)] + ["<permissions instructions>"]
    item = {"type": "message", "role": "developer", "content": [{"text": part} for part in parts]}
    assert voices(read([("response_item", item)])) == [
        (Speaker.INJECTED, Channel.MEMORY, "v1\n- 用公斤。"),
        (Speaker.INJECTED, Channel.ENVIRONMENT, "<permissions instructions>"),
    ]


def test_compaction_repeats_no_speech_but_may_bring_newer_memory(read):
    newer = memory_block("new")[0][1]
    newer["content"][0]["text"] = newer["content"][0]["text"].replace("\n\n", "\nSee C:\\me\\memories_v2\\x.\n", 1)
    history = [user("Use tabs.")[0][1], newer]
    cache = read(
        memory_block("old"), user("Use tabs."), [("compacted", {"message": "So far", "replacement_history": history})]
    )
    assert spoken(cache, A) == ["Use tabs."]
    blocks = [(block.text, block.turn, block.layout) for block in cache.memory_blocks()]
    assert blocks == [("old", 1, None), ("new", 4, Layout.V2)]


def test_the_text_of_an_unknown_record_is_shown_but_is_not_the_users(read):
    cache = read([("future", {"id": "a1", "note": {"body": "Mind the frost."}}), ("future", {"id": "a2"})])
    assert voices(cache) == [(Speaker.UNKNOWN, Channel.OTHER, "[future]\nMind the frost.")]


def test_a_line_separator_is_no_line_end_and_a_lone_surrogate_is_made_safe(read):
    cache = read(user("one\u2028two\x85three"), user("cut \ud83d here"))
    assert spoken(cache, A) == ["one\u2028two\x85three", "cut \ufffd here"]
    assert not cache.problems
