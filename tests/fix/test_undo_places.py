"""An undo puts a line back where it means what it meant, or refuses and stays available."""

import json

import pytest

from inspector.fix.undo.weave import NoPlace, Weave
from inspector.model import InspectorError
from tests.fix.helpers import demote, snapshot, undo

TILES = "- fire test tiles overnight\n"
VENT = "- Keep the vent open [Task 1]\n"
SHOP = "# Task Group: shop\napplies_to: cwd=/srv/shop\n## User preferences\n- Round prices up\n"
THREAD = "- a.md (thread_id=019d0000-0000-7000-8000-000000000001)\n"


def group(title, *lines, cwd="/srv/kiln"):
    return f"# Task Group: {title}\napplies_to: cwd={cwd}\n" + "".join(lines)


def removed(text, line=TILES):
    weave = Weave(markdown=True)
    weave.follow(text.encode())
    weave.change("d", text.replace(line, "", 1).encode())
    return weave


def undone(weave, *rewrites):
    for text in rewrites:
        weave = Weave.loads(weave.dumps())
        weave.follow(text.encode())
    weave.undo("d")
    return weave.content().decode()


PREFERENCES = "## User preferences\n"
KILN = group("kiln", THREAD, PREFERENCES, VENT, TILES)


@pytest.mark.parametrize(
    "kept",
    [(PREFERENCES, VENT.replace("1", "4")), (THREAD.replace("a.md", "b.md"), PREFERENCES, "- Other words\n")],
    ids=["by its lines", "by its thread"],
)
def test_a_renamed_group_is_found_again(kept):
    once, twice = (SHOP + group(title, *kept) for title in ("firing", "glazing"))
    assert undone(removed(KILN + SHOP), once, twice) == twice + TILES


@pytest.mark.parametrize("rest", ["", group("other", THREAD, PREFERENCES, VENT, cwd="/srv/other")])
def test_a_line_never_goes_to_another_project(rest):
    with pytest.raises(NoPlace, match="Task Group: kiln"):
        undone(removed(KILN + SHOP), SHOP + rest)


def test_the_same_words_in_another_group_are_no_comeback():
    now = SHOP + TILES + KILN.replace(TILES, "")
    assert undone(removed(KILN + SHOP), now) == now + TILES


def test_a_section_that_was_dropped_as_empty_is_written_again():
    now = group("kiln", "## Reusable knowledge\n- Cone six is slow\n")
    expected = group("kiln", "\n", PREFERENCES, TILES, "## Reusable knowledge\n- Cone six is slow\n")
    assert undone(removed(KILN + SHOP), now + SHOP) == expected + SHOP


@pytest.mark.parametrize(
    ("lead_in", "line"),
    [("- Never:\n", "  " + TILES), ("\nDo not:\n", TILES), ("\n### Never do these\n", TILES)],
)
def test_a_ban_returns_with_its_lead_in(lead_in, line):
    weave = removed(PREFERENCES + lead_in + line, line)
    assert undone(weave, PREFERENCES + VENT) == PREFERENCES + VENT + lead_in + line


def test_a_wish_does_not_return_under_a_new_ban():
    ban = "\nDo not:\n- open a hot kiln\n"
    result = undone(removed(PREFERENCES + VENT + TILES), PREFERENCES + ban + VENT)
    assert result.index(PREFERENCES) < result.index(TILES) < result.index("Do not:")


def test_a_returning_ban_takes_no_new_line_under_itself():
    ban = "Do not:\n" + TILES
    weave = removed(f"{PREFERENCES}{ban}\n## Other\n", ban)
    result = undone(weave, f"{PREFERENCES}\n{VENT}## Other\n")
    assert result.index(VENT) < result.index(ban) < result.index("## Other")


def test_undo_data_of_format_1_gains_its_lead_ins():
    stored = json.loads(removed(f"{PREFERENCES}Do not:\n- open it\n{TILES}").dumps())
    del stored["format"]
    stored["cells"][-1]["place"] = [PREFERENCES.strip()]
    now = f"{PREFERENCES}{VENT}\nDo not:\n- open the kiln door\n"
    assert undone(Weave.loads(json.dumps(stored)), now) == now + TILES


def test_a_child_waits_for_the_parent_that_a_later_decision_removed(home, workspace):
    home.summary("Be brief.", "Never do these:\n  - fire tiles overnight\n  - open a hot kiln")
    before = snapshot(home.path)
    child, parent = demote(workspace, "overnight"), demote(workspace, "Never")
    with pytest.raises(InspectorError, match=f"decision {parent.id} removed"):
        undo(workspace, child)
    undo(workspace, parent)
    undo(workspace, child)
    assert snapshot(home.path) == before


@pytest.mark.parametrize("away", ["", "MEMORY.md", "memory_summary.md"])
def test_an_undo_is_not_spent_while_a_file_is_away(orchard, workspace, tmp_path, away):
    before = snapshot(orchard.path)
    demote(workspace, "MongoDB")
    (orchard.store / away).rename(tmp_path / "away")
    with pytest.raises(InspectorError, match="can still be undone"):
        undo(workspace)
    (tmp_path / "away").rename(orchard.store / away)
    undo(workspace)
    assert snapshot(orchard.path) == before


def test_the_guard_is_undone_after_an_empty_hooks_file(orchard, workspace):
    (orchard.path / "hooks.json").touch()
    workspace.fixes.apply(workspace.fixes.plan_guard(install=True))
    undo(workspace)
    assert (orchard.path / "hooks.json").read_bytes() == b""
