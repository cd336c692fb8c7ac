import os
import random

import pytest

from inspector.codex import store as store_module
from inspector.codex.entries import parse_entries
from inspector.codex.home import open_home
from inspector.codex.references import folders, parse_reference
from inspector.codex.store import load_store, read_store
from inspector.model import Kind, Layer
from tests.homes import summary_text

HANDBOOK = """<!-- mine -->
# Task Group: kiln
scope: firing charts
applies_to: cwd=\\\\?\\D:\\kiln and D:\\glaze; reuse_rule=this project
## Task 1: Fix the curve, success
### rollout_summary_files
- rollout_summaries/a.md (cwd=D:\\Tools(x64)\\kiln log, rollout_path=x, thread_id=t-1, a note, with commas)
## User preferences
- when asked, "keep it in Celsius" -> default to Celsius [Task 1]
## Rumours
- the kiln is haunted
## Task 2: Never begun
## Empty heading
"""


def read(home):
    return read_store(open_home(home.path))


def texts(store, file):
    return [entry.text for entry in store.by_file.get(file, ())]


def test_a_task_group_keeps_its_folders_references_and_unknown_text(home):
    home.write("MEMORY.md", HANDBOOK)
    store = read(home)
    (group,) = store.groups
    assert group.projects == ("\\\\?\\D:\\kiln", "D:\\glaze")
    (reference,) = group.tasks[0].references
    assert (reference.file, reference.thread_id) == ("rollout_summaries/a.md", "t-1")
    assert reference.cwd == "D:\\Tools(x64)\\kiln log"
    assert [entry.line for entry in store.entries if entry.kind is Kind.PREFERENCE] == [9]
    assert {"<!-- mine -->", "the kiln is haunted", "Task 2: Never begun", "Empty heading"} <= set(
        texts(store, "MEMORY.md")
    )


def test_prose_names_no_folder_and_no_reference():
    assert (folders("all pottery work"), parse_reference("see the summaries")) == ((), None)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_neither_ids_nor_the_meaning_of_spans(codec, line_end):
    text = summary_text(["用公斤 🍐", "Use tabs."])
    data = text.replace("\n", line_end).encode(codec)
    entries, plain = parse_entries("memory_summary.md", data), parse_entries("memory_summary.md", text.encode())
    assert [(each.id, each.line, each.kind) for each in entries] == [(each.id, each.line, each.kind) for each in plain]
    rest = data[: entries[1].start] + data[entries[1].end :]
    assert rest == text.replace("- 用公斤 🍐\n", "").replace("\n", line_end).encode(codec)


def test_ids_survive_moved_lines_and_tell_repeats_apart():
    first, moved = (
        {(entry.id, entry.text) for entry in parse_entries("memory_summary.md", summary_text(bullets).encode())}
        for bullets in (["a", "b", "a"], ["b", "a", "a"])
    )
    assert first == moved
    assert len(first) == 4


def test_every_text_file_of_a_skill_is_read_and_what_is_no_memory_is_not(home):
    home.write("skills/prune/SKILL.md", "---\nname: prune\n---\nCut in winter.")
    home.write("skills/prune/scripts/cut.sh", "# cut\nrm -r old\n\necho done\n")
    home.write("skills/prune/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    home.write("extensions/ad_hoc/notes/weights.md", "Use kilograms.")
    for name in ("extensions/ad_hoc/instructions.md", "phase2_workspace_diff.md", ".git/x.md", "._MEMORY.md"):
        home.write(name, "no memory")
    store = read(home)
    assert [(entry.layer, entry.kind, entry.text) for entry in store.entries] == [
        (Layer.NOTES, Kind.NOTE, "Use kilograms."),
        *(
            (Layer.INDEX, Kind.SKILL, text)
            for text in ("name: prune", "Cut in winter.", "# cut\nrm -r old", "echo done")
        ),
    ]
    assert not store.problems


def test_raw_memories_stand_in_only_for_a_missing_summary(home):
    thread = home.thread(signals=["The user wants tabs."])
    home.write("raw_memories.md", "".join(f"## Thread `{each}`\ncwd: /srv/a\n\n- tabs\n\n" for each in (thread, "t-2")))
    assert [(each.thread_id, each.on_disk) for each in read(home).summaries] == [(thread, True), ("t-2", False)]


@pytest.mark.parametrize(
    ("data", "cause", "kept"),
    [
        (random.Random(1).randbytes(20_000), "binary", []),
        (b"- before it\n" + bytes(4096) + b"- after it\n", "binary", ["before it", "after it"]),
        (b"- fine\n- caf\xe9\n", "Line 2 is not valid UTF-8", ["fine", "caf\ufffd"]),
        (b"- fine\n- " + b"x" * 100_001, "line 2 is longer than the limit", ["fine"]),
        (b"- fine\n" + b"- " * 10_000 + b"deep", "line 2 is nested deeper", ["fine"]),
        (b"\n" * 200_001, "200,000 lines", []),
    ],
    ids=["junk", "zeros", "latin-1", "long", "deep", "lines"],
)
def test_a_damaged_file_is_a_problem_and_the_rest_is_read(home, data, cause, kept):
    home.summary("Use tabs.")
    home.write("rollout_summaries/bad.md", data)
    store = read(home)
    assert [(problem.file, cause in problem.message) for problem in store.problems] == [
        ("rollout_summaries/bad.md", True)
    ]
    assert texts(store, "rollout_summaries/bad.md") == kept
    assert "Use tabs." in texts(store, "memory_summary.md")


def test_a_file_that_vanishes_while_we_read_is_no_problem(home, monkeypatch):
    home.summary("Use tabs.")
    doomed, real = home.write("rollout_summaries/a.md", "text"), store_module.read_limited
    monkeypatch.setattr(store_module, "read_limited", lambda path: doomed.unlink(missing_ok=True) or real(path))
    assert (read(home).files, read(home).problems) == (("memory_summary.md",), ())


def test_the_cache_gives_the_same_store_and_parses_only_what_changed(home, tmp_path, monkeypatch):
    os.utime(home.write("MEMORY.md", HANDBOOK + "- caf\udce9".encode(errors="replace").decode()), (1, 1))
    os.utime(home.summary("Use tabs."), (1, 1))
    opened, parsed, real = open_home(home.path), [], store_module.parse_file
    fresh = load_store(opened, tmp_path / "cache")
    monkeypatch.setattr(store_module, "parse_file", lambda name, data: parsed.append(name) or real(name, data))
    assert (load_store(opened, tmp_path / "cache"), parsed) == (fresh, [])
    home.summary("Use taps.")
    assert "Use taps." in texts(load_store(opened, tmp_path / "cache"), "memory_summary.md")
    assert parsed == ["memory_summary.md"]
