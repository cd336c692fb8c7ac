"""What holds for any input. The examples are the same on every run."""

import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.codex.entries import parse_file
from inspector.codex.rollouts import Reading, RolloutReader
from inspector.model import Speaker
from inspector.text.blocks import scan
from inspector.text.terms import placed_terms, terms
from tests.homes import assistant, injected, memory_block, rolled_back, tool, user
from tests.rollouts import A, lines, meta, typed

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
MARKUP = [
    "\n",
    "\n",
    "\r\n",
    "# ",
    "## ",
    "- ",
    "  ",
    "\t",
    "```",
    "---",
    "1. ",
    "Key steps:",
    "cwd: ",
    "Thread `a`",
    "é",
]
FILES = st.sampled_from(
    ["memory_summary.md", "MEMORY.md", "raw_memories.md", "rollout_summaries/a.md", "skills/a/b.sh"]
)
KEYS = ["type", "item", "content", "text", "message", "role", "id", "output", "arguments", "memory_citation", "entries"]
KEYS += ["source", "history_base", "num_turns", "replacement_history", "name", "call_id", "timestamp", "subagent"]
NAMES = ["session_meta", "event_msg", "response_item", "compacted", "message", "user", "user_message", "agent_message"]
NAMES += ["item_completed", "UserMessage", "function_call", "function_call_output", "thread_rolled_back", "\ud800"]
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(NAMES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=8,
)
WORDS = st.sampled_from(["yes", "no", "令牌", "## My request:\nwhy"])
EXCHANGES = st.lists(
    st.one_of(*(WORDS.map(kind) for kind in (user, typed, assistant, injected, memory_block)), st.just(rolled_back()))
    | st.just(tool("ls", "x")),
    max_size=12,
)


def read_in_steps(data, cuts):
    """As the cache does it: each step starts from a saved state and sees a longer file."""
    reading, rows = Reading(), {}
    for cut in [*sorted(cuts), len(data)]:
        reader = RolloutReader(Reading(**json.loads(json.dumps(vars(reading)))))
        list(reader.read(io.BufferedReader(io.BytesIO(data[reading.offset : cut]))))
        rows |= {row.position: row._replace(offset=0, length=0) for row in reader.take()}
        reading = reader.reading
    return rows, reading.withdrawn, reading.problems()


@seeded
@given(FILES, st.lists(st.sampled_from(MARKUP).map(str.encode) | st.binary(max_size=6)).map(b"".join))
def test_any_bytes_give_entries_with_distinct_ids_and_ordered_spans(file, data):
    entries = parse_file(file, data).entries
    edges = [edge for entry in entries for edge in (entry.start, entry.end)]
    assert [0, *edges, len(data)] == sorted([0, *edges, len(data)])
    assert len({entry.id for entry in entries}) == len(entries)


@seeded
@given(st.lists(st.sampled_from([*MARKUP, "WORD", "WORD"])))
def test_no_word_is_lost(parts):
    text = "".join(parts)
    assert sum(block.text.count("WORD") for block in scan(text.encode())) == text.count("WORD")


@seeded
@given(EXCHANGES, st.lists(st.floats(0, 1), max_size=5))
def test_reading_a_growing_file_equals_reading_it_at_once(exchanges, shares):
    data = lines(meta(A), *exchanges)
    assert read_in_steps(data, [int(share * len(data)) for share in shares]) == read_in_steps(data, [])


@seeded
@given(
    st.lists(
        st.tuples(
            st.sampled_from(NAMES), st.sampled_from(NAMES), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=4)
        ),
        max_size=4,
    )
)
def test_records_of_any_shape_give_storable_turns_and_none_of_a_subagent_is_the_users(records):
    data = lines(meta(A, thread_source="subagent"), [(kind, {**body, "type": name}) for kind, name, body in records])
    rows, _, _ = read_in_steps(data, [])
    assert list(rows) == list(range(len(rows)))
    assert all(row.speaker is not Speaker.USER and row.text.encode() is not None for row in rows.values())


@seeded
@given(st.text() | st.text(st.characters(codec="ascii")))
def test_both_ways_to_terms_agree_and_no_term_can_break_a_query(text):
    assert terms(text) == [term for term, _, _ in placed_terms(text)]
    assert all(char.isalnum() or not char.isascii() for term in terms(text) for char in term)
