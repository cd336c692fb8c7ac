"""Finding rollouts, reading only what is new, and going back for the rest."""

import json
import os
from datetime import UTC, datetime

import pytest

from inspector.codex import rollouts
from inspector.conversations import sync
from inspector.model import Channel, Speaker
from tests.homes import assistant, injected, tool, user
from tests.rollouts import A, B, append, conversations, database, lines, meta, packed, spoken, write


@pytest.fixture
def opened(monkeypatch):
    """The name of each rollout that is opened, and the offset from which it is read."""
    seen = []
    real_open, real_read = sync.open_rollout, rollouts.RolloutReader.read
    monkeypatch.setattr(sync, "open_rollout", lambda path: seen.append(os.path.split(path)[1]) or real_open(path))
    monkeypatch.setattr(
        rollouts.RolloutReader,
        "read",
        lambda self, file, **how: seen.append(file.tell()) or real_read(self, file, **how),
    )
    return seen


def test_only_the_asked_thread_and_only_its_new_bytes_are_read(home, opened):
    path = write(home, A, lines(meta(A), user("one")))
    write(home, B, lines(meta(B), user("other")))
    assert spoken(conversations(home), A) == spoken(conversations(home), A) == ["one"]
    assert opened == [path.name, 0]
    size = path.stat().st_size
    append(path, lines(user("two")))
    assert spoken(conversations(home), A) == ["one", "two"]
    assert opened[2:] == [path.name, size]


def test_a_half_written_line_waits_and_a_whole_one_needs_no_line_end(home):
    data = lines(meta(A), user("one"), assistant("Done.")[:1])
    path = write(home, A, data[:-20])
    cache = conversations(home)
    assert [turn.text for turn in cache.turns(A)] == ["one"]
    append(path, data[-20:-1])
    assert [turn.text for turn in cache.turns(A)] == ["one", "Done."]
    append(path, b"\n" + lines(user("two")))
    assert spoken(cache, A) == ["one", "two"]
    assert not cache.problems


@pytest.mark.parametrize("text", ["b", "bbb", "a longer message"])
def test_a_rewritten_file_is_read_afresh(home, text):
    write(home, A, lines(meta(A), user("aaa")))
    cache = conversations(home)
    cache.index()
    os.utime(write(home, A, lines(meta(A), user(text))), (0, 0))
    assert spoken(cache, A) == [text]
    assert cache.typed(["aaa"]) == []


def test_a_compressed_rollout_is_found_and_counted_once(home):
    head, rest = lines(meta(A), user("one")), lines(tool("cat x", "Use MongoDB."), user("two"))
    write(home, A, packed(head) + packed(rest), suffix=".jsonl.zst")
    cache = conversations(home)
    assert spoken(cache, A) == ["one", "two"]
    assert cache.full_text(cache.turns(A)[2]) == "Use MongoDB."
    write(home, A, head + rest)
    both = conversations(home)
    assert (both.index().threads, both.index().turns, spoken(both, A)) == (1, 2, ["one", "two"])


def test_an_archived_or_renamed_rollout_is_found(home):
    write(home, A, lines(meta(A), user("one")), folder="archived_sessions")
    write(home, B, lines(meta(B), user("two"))).rename(home.path / "sessions" / "saved copy.jsonl")
    cache = conversations(home)
    assert (spoken(cache, A), spoken(cache, B)) == (["one"], ["two"])
    assert (cache.thread(A).archived, cache.thread(B).archived) == (True, False)


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
        lambda data: "".join(json.dumps(json.loads(line)) + "\n" for line in data.splitlines()).encode(),
        lambda data: "".join(
            json.dumps(json.loads(line), sort_keys=True) + "\n" for line in data.splitlines()
        ).encode(),
    ],
)
def test_the_spelling_of_the_json_does_not_matter(home, respell):
    write(home, A, respell(lines(meta(A), user("令牌"), tool("cat x", "Größe: 12 KG"), assistant("Done."))))
    cache = conversations(home)
    assert [cache.full_text(turn) for turn in cache.turns(A)] == ["令牌", "cat x", "Größe: 12 KG", "Done."]
    assert not cache.problems


def test_partial_turns_are_searched_with_their_whole_text(home):
    command = f"echo {'x' * 300} Walnut"
    write(home, A, lines(meta(A), user("walnut"), tool(command, 'Use MONGODB, "Größe"'), tool("ls", "nothing")))
    cache = conversations(home)

    def found(*words):
        return [(turn.number, turn.speaker, turn.text) for turn in cache.search_partial(A, words)]

    assert found("walnut") == [(2, Speaker.ASSISTANT, command)]
    assert found("mongodb") == found("zzz", "größe") == found('"grö') == [(3, Speaker.TOOL, 'Use MONGODB, "Größe"')]
    assert found("call_id") == found() == []


@pytest.mark.parametrize("escaped", [False, True])
def test_tool_output_is_searched_in_any_script_however_json_spells_it(home, escaped):
    records = (meta(A), user("go"), tool("ls", "令牌 Ошибка"), tool("ls", "nothing"))
    parsed = map(json.loads, lines(*records).splitlines())
    write(home, A, "".join(json.dumps(record, ensure_ascii=escaped) + "\n" for record in parsed).encode())
    cache = conversations(home)
    for word in ("令牌", "ошибка"):
        assert [turn.text for turn in cache.search_partial(A, [word])] == ["令牌 Ошибка"]


def test_text_that_every_thread_gets_is_stored_once(home):
    rules = "# AGENTS.md instructions\n" + "Indent with four spaces. " * 2000
    ids = [home.thread(injected(rules), user("hi")) for _ in range(40)]
    cache = conversations(home)
    cache.index()
    assert (cache.turns(ids[7])[0].text, cache.turns(ids[7])[0].channel) == (rules.strip(), Channel.AGENTS_MD)
    cache.close()
    assert sum(file.stat().st_size for file in (home.path.parent / "cache").iterdir()) < 6 * len(rules)


def test_a_window_is_a_part_of_the_turns(home):
    thread = home.thread(*(user(f"turn {number}") for number in range(1, 31)))
    cache = conversations(home)
    assert cache.turn_count(thread) == 30
    assert cache.window(thread, 28, 10) == cache.turns(thread)[27:]
    assert cache.window(thread, -2, 5) == cache.turns(thread)[:2]
    assert cache.window("unknown", 1, 5) == []


def test_threads_join_the_state_database_and_the_rollouts(home):
    old, new = home.thread(user("First words"), cwd="/srv/old"), home.thread(user("Later"), day=3)
    spawned = json.dumps({"subagent": {"thread_spawn": {"parent_thread_id": new}}})
    rows = [
        {"id": new, "title": "# Context\n## My request for Codex:\nNamed", "memory_mode": "disabled"},
        {"id": B, "cwd": "/srv/gone", "updated_at": 1_700_000_000, "source": spawned},
    ]
    database(home.path / "state_5.sqlite", threads=rows)
    cache = conversations(home)
    assert [(each.id, each.title) for each in cache.threads()] == [(new, "Named"), (old, "First words"), (B, "")]
    assert cache.thread(new).memory_mode == "disabled"
    assert (cache.thread(B).path, cache.turns(B), cache.thread("unknown")) == (None, [], None)
    assert [child.id for child in cache.children(new)] == [B]
    assert cache.activity()["/srv/gone"] == datetime.fromtimestamp(1_700_000_000, UTC)


def test_the_stamp_follows_the_named_threads_and_opens_none(home, opened):
    first, second = home.thread(user("one")), home.thread(user("two"))
    before = conversations(home).stamp([first])
    append(home.rollouts[second], lines(user("more")))
    assert conversations(home).stamp([first]) == before
    append(home.rollouts[first], lines(user("more")))
    assert conversations(home).stamp([first]) != before
    assert opened == []


def test_indexing_goes_newest_first_and_resumes_after_a_cancel(home, opened):
    ids = [home.thread(user(f"apples {day}"), day=day) for day in range(4)]

    def cancel(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        conversations(home).index(cancel)
    cache = conversations(home)
    assert (cache.coverage().indexed, cache.coverage().threads) == (2, 4)
    assert {turn.thread_id for turn in cache.typed(["apples"])} == set(ids[2:])
    assert cache.index().is_complete
    assert opened[::2] == [home.rollouts[each].name for each in reversed(ids)]


def test_typed_words_after_a_time(home):
    home.thread(user("use npm"), day=0)
    home.thread(user("use pnpm, not npm"), assistant("npm it is"), day=5)
    cache = conversations(home)
    cache.index()
    assert [turn.text for turn in cache.typed(["npm"], datetime(2026, 3, 4, tzinfo=UTC))] == ["use pnpm, not npm"]
    assert len(cache.typed(["npm", "pnpm"])) == 2


def test_the_typed_turns_of_some_threads(home):
    ids = [home.thread(user("use npm"), tool("npm", "npm"), assistant("npm"), user("thanks")) for _ in range(3)]
    cache = conversations(home)
    assert cache.typed_in(ids[:1]) == [cache.turns(ids[0])[0], cache.turns(ids[0])[4]]
    assert [turn.thread_id for turn in cache.typed_in(ids[1:], lambda text: "npm" in text)] == ids[1:]


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs a second core")
def test_a_second_process_reads_the_announced_threads_and_no_others(home, opened, monkeypatch):
    monkeypatch.setattr("inspector.conversations.cache._WORTH_A_PROCESS", 0)
    ids = [home.thread(user(f"turn {number}")) for number in range(5)]
    cache = conversations(home)
    cache.prefetch(ids[:4])
    assert cache._ahead._process.wait() == 0
    assert ([turn.text for turn in cache.typed_in(ids[:4])], opened) == ([f"turn {number}" for number in range(4)], [])
    assert cache.coverage().indexed == 4
    cache.close()


def test_the_first_line_or_the_state_database_names_repository_provider_and_schedule(home):
    about = {"model_provider": "ollama", "thread_source": "automation"}
    write(home, A, lines(meta(A, git={"repository_url": "git@example.invalid:a.git"}, **about)) + b"never read\n")
    database(home.path / "state_9.sqlite", threads=[{"id": B, "git_origin_url": "git@example.invalid:b.git", **about}])
    cache = conversations(home)

    assert {each.id: (each.repository, each.provider, each.is_automation) for each in cache.heads()} == {
        A: ("git@example.invalid:a.git", "ollama", True),
        B: ("git@example.invalid:b.git", "ollama", True),
    }
    assert cache.head(A).provider == "ollama"
    assert not cache.problems
