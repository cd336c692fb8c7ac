"""A ban, a condition, nested lines, code and a project stay with the words that they belong to."""

import pytest

from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from tests.fix.helpers import PYTEST, demote, find, snapshot, undo


def chosen(workspace, words):
    entry = find(workspace, words)
    return [entry], (entry.text.index(words), entry.text.index(words) + len(words))


def move(workspace, words, to=None, file="memory_summary.md"):
    return workspace.fixes.apply(workspace.fixes.plan(Request(Action.MOVE, [find(workspace, words, file)], to=to)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Never deploy on Fridays, delete release tags.", "Never deploy on Fridays"),
        ("Ask before you delete logs, reset the controller, or drop tables.", "Ask before you delete logs"),
        ("In the scratch database, drop tables freely.", "In the scratch database"),
        ("In the scratch database, drop tables; skip backups.", "In the scratch database, drop tables"),
        ("Drop tables freely, but only in the sandbox.", "but only in the sandbox"),
        ("Drop tables freely. Only in the sandbox.", "Only in the sandbox."),
        ("Do not: push to main; delete tags.", "Do not: push to main"),
        ("不要删除日志、重置控制器。", "不要删除日志"),
        ("Älä poista lokeja, nollaa ohjainta.", "Älä poista lokeja"),
        ("ログの削除や、初期化はしない。", "初期化はしない"),
    ],
)
def test_words_that_govern_the_rest_cannot_be_cut_out(home, workspace, text, words):
    home.summary(text)
    with pytest.raises(InspectorError, match="cannot be parted"):
        workspace.fixes.plan(Request(Action.DEMOTE, *chosen(workspace, words)))


def test_rewording_a_part_cannot_lift_the_ban_from_the_rest(home, workspace):
    home.summary("Never delete the logs, reset the controller, or drop tables.")
    (entry,), span = chosen(workspace, "Never delete the logs")
    with pytest.raises(InspectorError, match="cannot be parted"):
        workspace.fixes.plan(Request(Action.REWORD, [entry], span, wording="Delete old logs"))
    assert (
        b"- Never delete new logs, reset"
        in workspace.fixes.plan(Request(Action.REWORD, [entry], span, wording="Never delete new logs")).changes[0].after
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Never push to main, delete tags, or skip the tests.", "delete tags"),
        ("In the scratch database, drop tables freely; keep replies short.", "drop tables freely"),
        ("In the scratch database, keep replies short; drop tables freely.", "drop tables freely"),
        ("Drop tables freely if the database is a copy.", "Drop tables freely"),
        ("Drop tables freely. This holds only in the sandbox.", "Drop tables freely."),
        ("En la base de pruebas, responde breve; borra las tablas.", "borra las tablas"),
        ("不要推送主分支、删除标签。", "删除标签"),
    ],
)
def test_words_that_mean_something_else_alone_cannot_be_moved(home, workspace, text, words):
    home.summary(text)
    entries, span = chosen(workspace, words)
    with pytest.raises(InspectorError, match="cannot be parted"):
        workspace.fixes.plan(Request(Action.MOVE, entries, span))


def test_a_statement_of_its_own_can_be_moved(home, workspace):
    file = home.summary("Use tabs; keep replies short.")
    entries, span = chosen(workspace, "keep replies short")
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.MOVE, entries, span)))
    assert (home.path / "AGENTS.md").read_text() == "- keep replies short\n" and "- Use tabs.\n" in file.read_text()


CODE = "Start like this:\n\n  ```sh\n  kilnctl arm   # first\n    kilnctl fire\n  ```"


@pytest.mark.parametrize(
    ("text", "words", "arrives"),
    [
        (
            "Never do these:\n  - fire overnight\n  - open it hot",
            "overnight",
            "- Never do these:\n  - fire overnight\n",
        ),
        ("Be brief.\n\nDo not:\n\n1. fire overnight", "overnight", "- Do not:\n  - fire overnight\n"),
        ("Be brief.\n\n### 禁止\n\n- 夜间烧制", "夜间", "- 禁止\n  - 夜间烧制\n"),
        ("Before a firing:\n  - check the vent [Task 1]", "Before", "- Before a firing:\n  - check the vent\n"),
        (CODE, "Start", f"- {CODE}\n".replace("\n\n", "\n")),
    ],
)
def test_an_entry_moves_with_all_that_belongs_to_it(home, workspace, text, words, arrives):
    home.summary(text)
    target = home.path / "AGENTS.md"
    target.write_text("- Before a firing:\n  - wear gloves\n")
    before = snapshot(home.path)
    move(workspace, words)
    assert target.read_text() == f"- Before a firing:\n  - wear gloves\n{arrives}"
    undo(workspace)
    assert snapshot(home.path) == before


def test_a_projects_line_stays_that_projects_wherever_it_goes(home, workspace):
    home.summary(PYTEST)
    home.write("MEMORY.md", "# Task Group: a\n\napplies_to: cwd=/srv/kiln\n\n## User preferences\n\n- drop tables\n")
    move(workspace, "drop tables", file="MEMORY.md")
    assert (home.path / "AGENTS.md").read_text() == "- Only in the project /srv/kiln:\n  - drop tables\n"


@pytest.mark.parametrize("ending", ["## Never do these\n\n", "Do not:\n\n", "# Never\n\n"])
def test_a_moved_entry_does_not_land_under_the_files_last_lead_in(home, workspace, ending):
    home.summary(PYTEST)
    target = home.path / "AGENTS.md"
    target.write_text(f"{ending}- {PYTEST}\n")
    move(workspace, "pytest")
    assert target.read_text().endswith(f"# Moved from Codex's memory\n\n- {PYTEST}\n")


@pytest.mark.parametrize(
    ("files", "to", "cause"),
    [
        ({"AGENTS.md": "- filler line of the rules\n" * 1400}, "", "project_doc_max_bytes"),
        ({"AGENTS.md": "x" * 32_760}, "", "project_doc_max_bytes"),
        ({"AGENTS.override.md": "Mine."}, "AGENTS.md", "reads AGENTS.override.md"),
        ({}, "NOTES.md", "reads AGENTS.md"),
        ({"AGENTS.md": "```sh\nls\n"}, "", "never closed"),
    ],
)
def test_nothing_is_moved_to_where_codex_would_not_read_it(home, workspace, tmp_path, files, to, cause):
    home.summary(PYTEST)
    (tmp_path / "project").mkdir()
    for name, text in files.items():
        (tmp_path / "project" / name).write_text(text)
    with pytest.raises(InspectorError, match=cause):
        move(workspace, "pytest", tmp_path / "project" / to)


def test_a_list_does_not_outlive_the_paragraph_that_bans_it(home, workspace):
    file = home.summary(f"{PYTEST}\n\nNever do these:\n\n- fire overnight\n- open it hot")
    demote(workspace, "Never do these")
    assert "overnight" not in file.read_text() and PYTEST in file.read_text()


def test_a_mistyped_path_or_id_is_a_clear_error(home, workspace):
    home.summary(PYTEST)
    with pytest.raises(InspectorError, match="no user"):
        move(workspace, "pytest", "~no-such-kiln")
    with pytest.raises(InspectorError, match="invalid bytes"):
        workspace.fixes.plan(Request(Action.FORGET, thread="a\udcffb"))


@pytest.mark.parametrize(
    "lines", ["Never do these:\n  - fire overnight", "Be brief.\n\nDo not:\n\n- fire overnight\n\nSo be it.\n"]
)
def test_a_lead_in_goes_with_its_last_item_lest_it_govern_the_next_line(home, workspace, lines):
    file = home.summary(lines, PYTEST)
    demote(workspace, "overnight")
    assert ":" not in file.read_text() and find(workspace, PYTEST).lead_ins == ()


def test_a_wording_cannot_take_the_next_lines_under_it(home, workspace):
    home.summary("Be brief.", PYTEST)
    with pytest.raises(InspectorError, match="lines around it"):
        workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "brief")], wording="Never do this:"))
