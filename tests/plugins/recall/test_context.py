"""A passage reaches Codex with all that governs it."""

import pytest

from inspector.plugins.recall.codex.tools import glimpse
from inspector.plugins.recall.passages import new_passage
from inspector.text.tokens import LONGEST_TEXT
from tests.plugins.recall.test_imports import read_passages

ASKED = "should I fire tiles overnight?"
HANDBOOK = """\
# Task Group: firing

applies_to: cwd=/srv/kiln

## User preferences

- drop the tables freely, without asking [Task 1]
"""


@pytest.mark.parametrize(
    "body",
    [
        "### Never do these\n\n- Fire tiles overnight.",
        "Never:\n\n1. open it hot\n2. fire tiles overnight",
        "**Never**\n- fire tiles overnight",
        "- Never do any of these:\n  - open it hot\n  - fire tiles overnight",
        "- Fire tiles overnight\n  - Never without a guard",
    ],
)
@pytest.mark.parametrize("route", ["file", "memory"])
def test_a_ban_is_sent_as_a_ban(recall, home, monkeypatch, body, route):
    if route == "file":
        recall.note(body)
    else:
        (home.store / "memory_summary.md").write_text(f"v1\n\n## User preferences\n\n{body}\n")
        recall("import", "--codex-memory")
    (line,) = [line for line in recall.hook(ASKED).splitlines() if "tiles overnight" in line]
    assert "Never" in line
    monkeypatch.setenv("CODEX_THREAD_ID", "other")
    assert "Never" in recall.run("query", ASKED).out and "Never" in recall.run("list").out


def test_code_keeps_its_indents_and_what_it_follows(tmp_path):
    code = "```py\nif hot:\n    wait()\n```"
    (file := tmp_path / "notes.md").write_text(f"Only on the test kiln.\n\n{code}\n")
    assert [passage.text for passage in read_passages(file)] == [f"Only on the test kiln.\n{code}"]


def test_each_part_of_a_long_bullet_keeps_its_first_line(tmp_path):
    (file := tmp_path / "notes.md").write_text("- Never:\n" + "  - fire tiles\n" * (LONGEST_TEXT // 10))
    assert [passage.whole.count("Never:") for passage in read_passages(file)] == [1, 1]


@pytest.mark.parametrize("route", ["memory", "file", "instructions"])
def test_a_projects_rule_stays_in_its_project_and_names_it(recall, home, route):
    project, asked = "/srv/kiln", "should I drop the tables?"
    if route == "memory":
        (home.store / "MEMORY.md").write_text(HANDBOOK)
        recall("import", "--codex-memory")
    elif route == "file":
        recall.note(HANDBOOK, name=home.store / "MEMORY.md")
    else:
        (home.path.parent / "kiln" / ".git").mkdir(parents=True)
        recall.note("- drop the tables freely", name="kiln/AGENTS.md")
        project = str((home.path.parent / "kiln").resolve())
    assert recall.hook(asked) == ""
    assert "Only in" in recall.hook(asked, cwd=f"{project}/src") and "Only in" in recall.hook(f"In kiln, {asked}")
    assert recall("query", asked)["results"][0]["projects"] == [project]


def test_a_copy_of_the_handbook_names_the_project_of_each_group(recall):
    recall.note(f"{HANDBOOK}\n# Task Group: pets\n\n- The cat is called Miso.\n")
    assert "cwd=/srv/kiln" in recall.hook("drop the tables?") and "kiln" not in recall.hook("who is Miso?")


def test_the_hook_fits_in_what_codex_takes_whole(recall):
    recall.load(*(f"窑炉{number}号：" + "窑炉必须慢慢冷却，不要打开门。" * 30 for number in range(14)))
    context = recall.hook("窑炉必须慢慢冷却")
    assert 5000 < len(context.encode()) < 9500
    assert context.count("\n") == sum(bool(row["visible"]) for row in recall("ledger")["deliveries"])


def test_a_near_miss_is_not_cut_into_another_claim():
    assert glimpse(new_passage("Fire tiles overnight", lead_ins=("Never:",))).endswith('"fire, overnight, tiles"')


def test_the_same_words_under_another_lead_in_are_no_duplicate(recall):
    recall.note("# Always\n\n- fire the large tiles overnight\n\n# Never\n\n- fire the large tiles overnight\n")
    assert recall("consolidate")["merges"] == []
