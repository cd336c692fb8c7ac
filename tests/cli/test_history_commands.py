import shutil

import pytest

from tests.commandline import cli
from tests.conftest import SAMPLES
from tests.homes import assistant, memory_block, summary_text, user

NARROW, WIDE = "In `orchard`, prefer Redis for background jobs.", "Prefer Redis for background jobs."


@pytest.fixture
def run(home):
    home.thread(memory_block(summary_text([NARROW])), user("Go"), assistant("Done."), user("Stop using Redis."))
    home.summary(WIDE, "Print \x1b[31m[bold]logs[/bold] in full.")
    return lambda *arguments: cli("--home", home.path, *arguments)


def id_of(run, words):
    return next(entry["id"] for entry in run("list", "--json").json["entries"] if words in entry["text"])


def test_history_back_fills_and_lists_versions_and_steps(run):
    assert [version["source"] for version in run("history", "--json").json["versions"]] == ["rollout", "seen"]
    found = run("history", id_of(run, "Redis")[:6], "--json").json
    assert [(step["change"], step["text"]) for step in found["steps"]] == [("added", NARROW), ("widened", WIDE)]
    assert [step["time"] for step in found["steps"]] == [version["time"] for version in found["versions"]]
    assert "1 added, 1 widened" in run("history").out
    assert "widened" in run("history", id_of(run, "Redis")).out


def test_a_word_diff_shows_without_colour_and_memory_stays_text(run):
    out = run("history", "--diff", "1", "2").out
    assert "- [-In `orchard`,-] prefer Redis" in out
    assert "[bold]logs[/bold]" in out
    assert "\x1b" not in out
    differences = run("history", "--diff", "1", "2", "--json").json["differences"]
    assert [each["change"] for each in differences] == ["widened", "added"]
    assert NARROW in run("history", "--show", "1").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["history", "zzz"], "No entry has the id"),
        (["history", "--diff", "0", "2"], "no version 0"),
        (["history", "--show", "1", "--file", "MEMORY.md"], "No copy of MEMORY.md"),
        (["history", "abc", "--show", "1"], "only one of"),
        (["exposure", "--thread", "zzz"], "not that of any thread"),
        (["exposure", "abc", "--thread", "abc"], "not both"),
        (["strength", "zzz"], "No entry has the id"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, arguments, message):
    result = run(*arguments)
    assert (result.code, message in result.err) == (2, True)


def test_exposure_of_an_entry_of_the_summary_and_of_a_thread(run):
    entry = id_of(run, "Redis")
    found = run("exposure", entry, "--json").json
    assert [len(found[name]) for name in ("sent", "opened", "cited", "push_backs")] == [1, 0, 0, 1]
    assert "Stop using Redis." in run("exposure", entry).out
    assert "all conversations (1)" in run("exposure", "--quick").out
    thread = found["sent"][0]["thread_id"]
    first = run("exposure", "--thread", thread, "--json").json["memories"][0]
    assert (first["text"], first["entry"]) == (NARROW, entry)
    assert "sent, pushed back" in run("exposure", "--thread", thread).out


def test_strength_ranks_and_explains(run):
    scores = [each["score"] for each in run("strength", "--all", "--json").json["strengths"]]
    assert (len(scores), scores) == (3, sorted(scores, reverse=True))
    assert "You pushed back on it in 1 task" in run("strength", id_of(run, "Redis")).out
    assert "demote" in run("strength").out


@pytest.mark.parametrize("command", ["history", "exposure", "strength"])
def test_an_empty_store_is_no_error(home, command):
    result = cli("--home", home.path, command)
    assert (result.code, " no " in result.out) == (0, True)


def test_a_bare_memory_folder_gathers_history_as_it_changes(tmp_path):
    folder = tmp_path / "copy"
    folder.mkdir()
    for version in sorted((SAMPLES / "mac-en-history").glob("0*")):
        shutil.copy(version / "memory_summary.md", folder)
        versions = cli("--home", folder, "history", "--json").json["versions"]
    assert [version["source"] for version in versions] == ["seen"] * 5
