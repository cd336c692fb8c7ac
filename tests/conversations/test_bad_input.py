"""Whatever is wrong with one thing, it is named, and the rest is read."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tracemalloc

import pytest

from inspector.codex import rollouts
from inspector.conversations import database as cache_database
from inspector.conversations import sync
from tests.commandline import cli
from tests.homes import tool, user
from tests.rollouts import A, B, append, conversations, lines, meta, packed, spoken, write

MB = 1 << 20
posix = pytest.mark.skipif(os.name == "nt", reason="needs pipes, links and resource limits")
OUTPUT = (
    b'{"timestamp":"2026-03-02T09:15:00Z","type":"response_item","payload":{"type":"function_call_output","output":"'
)
LIMITED = """
import resource, sys
resource.setrlimit(getattr(resource, sys.argv[1]), (int(sys.argv[2]),) * 2)
from inspector.cli.app import run
sys.exit(run(sys.argv[3:]))
"""


def run_limited(limit, value, *arguments):
    command = [sys.executable, "-B", "-c", LIMITED, limit, str(value), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)


def add_long_line(path, size):
    """Its middle is a hole in the file, so it costs no disk."""
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(OUTPUT)
        file.seek(size, os.SEEK_CUR)
        file.write(b'"}}\n')


def problems(cache):
    return [(problem.file.rpartition("-")[2], problem.message) for problem in cache.problems]


@pytest.mark.parametrize(("size", "refused"), [(20 * MB, False), (100 * MB, True)])
def test_the_turn_after_a_huge_tool_output_is_found_in_little_memory(home, size, refused):
    path = write(home, A, lines(meta(A)))
    add_long_line(path, size)
    append(path, lines(user("after it")))
    cache = conversations(home)
    tracemalloc.start()
    found = spoken(cache, A)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found, bool(cache.problems)) == (["after it"], refused)
    assert peak < 10 * MB


def test_a_huge_message_is_kept_in_part_and_read_whole_on_request(home):
    text = "pasted " * 300_000 + "end"
    thread = home.thread(user(text))
    cache = conversations(home)
    (turn,) = cache.turns(thread)
    assert (turn.partial, len(turn.text) < len(text), cache.full_text(turn)) == (True, True, text)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_each_limit_holds_under_a_cap_of_one_gigabyte(home):
    long_line = home.thread(user("Use tabs."), signals=['The user said "Use tabs."'])
    add_long_line(home.rollouts[long_line], 600 * MB)
    append(home.rollouts[long_line], lines(user("walnut")))
    bomb = home.rollouts[home.thread(user("Use tabs."), signals=['The user said "Use tabs."'])]
    bomb.with_suffix(".jsonl.zst").write_bytes(packed(bomb.read_bytes()) + packed(lines(user("again")) * 45_000) * 1000)
    bomb.unlink()
    home.summary("Use tabs.", "x" * 5 * MB)
    home.write(
        "MEMORY.md", "".join(f"{chr(9) * (depth // 4)}{' ' * (depth % 4)}- deep\n" for depth in range(0, 10_000, 2))
    )
    found = run_limited("RLIMIT_AS", 1 << 30, "--home", home.path, "search", "walnut", "--json")
    assert [hit["speaker"] for hit in json.loads(found.stdout)["hits"]] == ["user"]
    audit = json.loads(run_limited("RLIMIT_AS", 1 << 30, "--home", home.path, "audit", "--json").stdout)
    named = {problem["file"].rpartition("/")[2]: problem["message"] for problem in audit["problems"]}
    assert named.keys() == {home.rollouts[long_line].name, f"{bomb.name}.zst", "memory_summary.md", "MEMORY.md"}
    assert all("limit" in message for message in named.values())


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (b"not json\n[1]\n", "Line 4 is not a JSON record, like 1 more"),
        (OUTPUT + b"cut short\n", "Line 4 is not a JSON record"),
        (b"[" * 100_000 + b"\n", "Line 4 is not a JSON record"),
        (lines(tool("caf?", "x")).replace(b"?", b"\xe9"), "Line 4 is not valid UTF-8"),
    ],
    ids=["junk", "cut", "deep", "latin-1"],
)
def test_bad_lines_in_the_middle(home, middle, cause):
    write(home, A, lines(meta(A), user("one")) + middle + lines(user("two")))
    assert spoken(conversations(home), A) == ["one", "two"]
    assert problems(conversations(home)) == [("00000000000a.jsonl", f"{cause}. The rest was read.")]


@pytest.mark.parametrize(
    ("suffix", "data", "cause"),
    [
        (".jsonl", random.Random(1).randbytes(50_000), "not a JSON record"),
        (".jsonl", bytes(500), "not a rollout"),
        (".jsonl", lines(meta(A), user("one")).replace(b"\n", b"\r"), "not a rollout"),
        (".jsonl", b"\n" * 1_000_000, "no records"),
        (".jsonl.zst", b"this is not zstd", "damaged"),
        (".jsonl.zst", packed(lines(meta(A), user("one")))[:-9], "cut short"),
    ],
    ids=["junk", "zeros", "cr", "blank", "not-zstd", "cut-zstd"],
)
def test_a_damaged_rollout(home, suffix, data, cause):
    write(home, A, data, suffix=suffix)
    write(home, B, lines(meta(B), user("fine")))
    cache = conversations(home)
    assert (cache.index().is_complete, spoken(cache, A), spoken(cache, B)) == (True, [], ["fine"])
    assert [(file, cause in message) for file, message in problems(cache)] == [(f"00000000000a{suffix}", True)]


def test_a_large_compressed_rollout_within_the_limit_is_read_whole(home):
    write(home, A, packed(lines(meta(A), tool("cat", "x" * 20 * MB), user("after it"))), suffix=".jsonl.zst")
    assert spoken(conversations(home), A) == ["after it"]


@posix
def test_pipes_and_link_loops(home, tmp_path):
    home.summary("Use tabs.")
    path = home.rollouts[home.thread(user("Use tabs."))]
    for pipe in (home.store / "MEMORY.md", home.path / "state_5.sqlite", path.with_name(path.name[:-7] + "f.jsonl")):
        os.mkfifo(pipe)
    (home.store / "loop.md").symlink_to("loop.md")
    (home.store / "up").symlink_to(home.path)
    (home.path / "history.jsonl").write_text("{}\n")
    (path.parent / "up").symlink_to(home.path)
    (path.parent / "here").symlink_to(".")
    (home.path / "sessions" / "2026").rename(tmp_path / "other disk")
    (home.path / "sessions" / "2026").symlink_to(tmp_path / "other disk")
    with home.open() as workspace:
        assert workspace.index().threads == 2
        assert len(workspace.search("tabs").hits) == 2
        named = [problem.file[-7:] for problem in (*workspace.store.problems, *workspace.conversations.problems)]
    assert set(named) == {"MORY.md", "loop.md", "up", "f.jsonl", ".sqlite"}


@posix
def test_file_names_that_are_not_unicode(home):
    try:
        (home.store / "caf\udce9.md").write_text("walnut")
    except OSError:
        pytest.skip("this file system refuses such names")
    assert [hit.file for hit in home.open().search("walnut").hits] == ["caf\ufffd.md"]


def test_an_unreadable_rollout_is_named_and_tried_again(home, monkeypatch):
    def denied(path):
        raise PermissionError(13, "Permission denied")

    write(home, A, lines(meta(A), user("one")))
    cache = conversations(home)
    with monkeypatch.context() as patched:
        patched.setattr(sync, "open_rollout", denied)
        assert cache.turns(A) == []
    assert problems(cache) == [("00000000000a.jsonl", "It cannot be read: permission denied.")]
    assert (spoken(cache, A), cache.problems) == (["one"], [])


def test_a_rollout_that_vanishes_or_shrinks(home):
    first, second = (home.thread(user("one"), tool("ls", "output"), user("two")) for _ in range(2))
    cache = conversations(home)
    output = cache.turns(first)[2]
    home.rollouts[second].unlink()
    os.truncate(home.rollouts[first], home.rollouts[first].read_bytes().index(b"function_call"))
    assert (cache.turns(second), cache.full_text(output), spoken(cache, first)) == ([], "", ["one"])
    assert not cache.problems


def test_a_rollout_that_is_archived_while_we_look_is_still_read(home):
    thread, other = home.thread(user("one")), home.thread(user("two"))
    cache = conversations(home)
    cache.turns(other)
    (home.path / "archived_sessions").mkdir()
    home.rollouts[thread].rename(home.path / "archived_sessions" / home.rollouts[thread].name)
    assert spoken(cache, thread) == ["one"]


def test_two_readers_of_one_file_do_not_double_its_turns(home, monkeypatch):
    monkeypatch.setattr(rollouts, "_BATCH", 500)
    thread = home.thread(*(user(f"turn {number}") for number in range(30)))
    first, second = conversations(home), conversations(home)
    first.index(lambda stage, done, total: second.coverage().turns and second.turns(thread))
    assert spoken(first, thread) == spoken(second, thread) == [f"turn {number}" for number in range(30)]
    assert first.coverage().turns == len(first.typed(["turn"])) == 30


def test_several_copies_of_the_app_at_once(home):
    home.summary(*(f"Fact {number}." for number in range(300)))
    for number in range(60):
        home.thread(user(f"walnut {number}"))
    command = [sys.executable, "-m", "inspector", "--home", home.path, "search", "walnut", "--limit", "99", "--json"]
    copies = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [len(json.loads(copy.communicate()[0])["hits"]) for copy in copies] == [60] * 3


def test_a_cache_from_another_release_or_damaged_within_is_rebuilt(home):
    thread = home.thread(*[user("walnut " * 500)] * 40)
    path = home.path.parent / "cache" / cache_database.FILE
    for damage in ("PRAGMA user_version = 999", "DROP TABLE turns", "UPDATE files SET reading = '{'"):
        cache = conversations(home)
        assert (len(spoken(cache, thread)), cache.problems) == (40, [])
        cache.close()
        with sqlite3.connect(path) as connection:
            connection.execute(damage)
        connection.close()
    assert len(spoken(conversations(home), thread)) == 40


@posix
def test_on_a_full_disk_the_audit_still_works_and_says_so(home):
    home.summary("Use tabs.")
    home.thread(user("Use tabs."), signals=['The user said "Use tabs."'])
    assert cli("--home", home.path, "audit").code == cli("--home", home.path, "erase").code == 0
    audit = run_limited("RLIMIT_FSIZE", 0, "--home", home.path, "audit", "--json")
    assert any("cache cannot be written" in problem["message"] for problem in json.loads(audit.stdout)["problems"])
    index = run_limited("RLIMIT_FSIZE", 0, "--home", home.path, "index")
    assert (index.returncode, "cannot be written" in " ".join(index.stderr.split())) == (2, True)
    assert len(cli("--home", home.path, "search", "tabs", "--json").json["hits"]) == 3
