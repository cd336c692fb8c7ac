import pytest

from inspector.codex.entries import parse_entries, parse_file
from inspector.text.context import as_markdown, in_one_line, read_blocks


def entry(body, words, file="memory_summary.md"):
    text = f"v1\n\n## User preferences\n\n{body}\n\n## General Tips\n\n- The log is in kiln.csv.\n"
    return next(each for each in parse_entries(file, text.encode()) if words in each.text)


@pytest.mark.parametrize(
    ("body", "lead_ins"),
    [
        ("- fire tiles", ()),
        ("- Never:\n  - open it\n  - fire tiles", ("Never:",)),
        ("- Never:\n - open it\n - fire tiles", ("Never:",)),
        ("- Never:\n- open it\n- fire tiles", ("Never:",)),
        ("- Never:\n  - open it\n- fire tiles", ()),
        ("- Open it.\n - fire tiles", ()),
        ("Do not:\n\n1. open it\n\n2. fire tiles", ("Do not:",)),
        ("Do not:\n- open it\n\n  ever\n- fire tiles", ("Do not:",)),
        ("Do not:\n\nfire tiles", ("Do not:",)),
        ("Do not:\n- open it\n\nAll else is fine.\n\n- fire tiles", ()),
        ("**Never**\n- fire tiles", ("**Never**",)),
        ("Avoid the following.\n- fire tiles", ("Avoid the following.",)),
        ("不要：\n1、open it\n2、fire tiles", ("不要：",)),
        ("> Never:\n> - open it\n> - fire tiles", ("> Never:",)),
        ("### Never do these\n- At night:\n  - fire tiles", ("Never do these", "At night:")),
        ("### Never do these\n- open it\n## Reusable knowledge\n- fire tiles", ()),
        ("# Task Group: kiln\nscope: kilns\n## Task 1: fire\n- fire tiles", ()),
        ("## What's in Memory\n### kiln\n#### 2026-03-02\n- fire tiles", ()),
    ],
)
def test_the_lead_ins_of_an_entry(body, lead_ins):
    assert entry(body, "fire tiles").lead_ins == lead_ins


def test_an_entry_travels_as_one_list_item_with_its_lead_ins():
    found = entry("### Never do these\n\nAt night:\n\n1. fire tiles\n   - large ones\n2. open it", "fire tiles")
    assert as_markdown(found) == "- Never do these\n  - At night:\n    - fire tiles\n      - large ones"
    assert as_markdown(found, "fire cups").endswith("    - fire cups\n      - large ones")
    assert in_one_line(found) == "Never do these: At night: fire tiles"
    assert in_one_line(found, nested=True) == "Never do these: At night: fire tiles: large ones"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_code_keeps_its_lines_and_indents(gap, ending):
    code = "  ```py\n  if hot:  # first\n      wait()\n\n  fire()\n  ```"
    found = read_blocks(f"- Start like this:{gap}{code}\n- Other".replace("\n", ending))[0]
    assert as_markdown(found) == f"- Start like this:\n{code}"


def test_a_note_gives_each_block_its_context():
    title, lead_in, first, _ = read_blocks("# Kiln\n\nDo not:\n\n1. fire tiles\n2. open it\n")
    assert title.type == "heading"
    assert as_markdown(first) == "- Kiln\n  - Do not:\n    - fire tiles"
    assert as_markdown(lead_in) == "- Kiln\n  - Do not:\n    1. fire tiles\n    2. open it"


def test_a_paragraph_stays_one_unless_a_bullet_is_asked_for():
    [block] = read_blocks("Runs a studio,\nby the sea.\n")
    assert as_markdown(block) == "Runs a studio,\nby the sea."
    assert as_markdown(block, bullet=True) == "- Runs a studio,\n  by the sea."


def test_endless_lead_ins_are_refused_by_a_limit():
    parsed = parse_file("MEMORY.md", (b"and then " * 20 + b"this:\n\n") * 50_000)
    assert parsed.entries == [] and "limit of 64 MB" in parsed.faults[0]
