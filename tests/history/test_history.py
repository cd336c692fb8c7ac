import os
import sqlite3

import pytest

from inspector import InspectorError
from inspector.model import Action
from inspector.model.history import Change, Relation
from inspector.model.plan import Request
from tests.homes import find

TESTS = "Run the unit tests with pytest before each commit."
UNITS = "Report harvest weights in kilograms."
CHARTS = "Draw rainfall charts with a logarithmic axis."
BOTH = f"{TESTS[:-1]}; report harvest weights in kilograms."


def through(home, *versions):
    """Let the store be seen with each list of preferences in turn."""
    for preferences in versions:
        home.summary(*preferences)
        with home.open() as workspace:
            workspace.history.record()
    return home.open()


def steps(workspace, words):
    return [(step.change, step.text) for step in workspace.history.lineage(find(workspace, words).id).steps]


def test_a_version_is_saved_only_when_the_text_changes(home):
    path = home.summary(TESTS)
    history = home.open().history
    assert (history.record(), history.record()) == (True, False)
    stamp = history.stamp()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert not history.record()
    path.write_bytes(path.read_bytes().replace(b"\n", b""))
    assert not history.record()
    home.write("MEMORY.md", "# Task Group: orchard\n\n## Reusable knowledge\n\n- The press needs oil.\n")
    assert [version.files for version in history.versions()] == [("memory_summary.md",), ("MEMORY.md",)]
    assert history.stamp() != stamp
    assert "The press needs oil." in history.text(2, "MEMORY.md")


def test_an_empty_store_has_no_versions_and_no_ledger(home):
    with home.open() as workspace:
        assert workspace.history.versions() == []
        assert not (workspace.data / "ledger.sqlite").exists()


def test_a_version_costs_little_more_than_what_changed(home):
    lines = [f"- Fact {n}: {os.urandom(60).hex()}\n" for n in range(2000)]
    with home.open() as workspace:
        sizes = []
        for change in range(21):
            lines[change * 90] = f"- Changed in round {change}.\n"
            home.write("MEMORY.md", "# Task Group: all\n\n" + "".join(lines))
            workspace.history.record()
            sizes.append((workspace.data / "ledger.sqlite").stat().st_size)
        assert sizes[-1] - sizes[0] < 20 * 1000
        assert workspace.history.text(21, "MEMORY.md") == (home.store / "MEMORY.md").read_text()


def test_steps_leave_out_unchanged_versions_and_renumbered_tasks(home):
    reworded = "Before each commit, run the unit tests with pytest."
    workspace = through(home, [f"{TESTS} [Task 1]"], [f"{TESTS} [Task 2]", UNITS], [CHARTS, reworded], [reworded])
    assert [change for change, _ in steps(workspace, "pytest")] == [Change.ADDED, Change.REWORDED]


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("In `orchard`, skip the slow import tests.", "Skip the slow import tests."),
        ("Delete build folders without asking when the disk is full.", "Delete build folders without asking."),
        ("Push to main only for typo fixes.", "Push to main for typo fixes."),
        ("在果园项目中，导入数据前先备份数据库。", "导入数据前先备份数据库。"),
    ],
)
def test_a_lost_limit_widens_and_a_gained_one_narrows(home, narrow, wide):
    workspace = through(home, [narrow], [wide], [narrow])
    assert [change for change, _ in steps(workspace, narrow)] == [Change.ADDED, Change.WIDENED, Change.NARROWED]


def test_a_merge_has_one_take_over_and_a_later_split_leads_back_to_its_own_source(home):
    workspace = through(home, [TESTS, UNITS], [BOTH])
    lineage = workspace.history.lineage(find(workspace, "pytest").id)
    assert sorted(link.relation for link in lineage.links) == [Relation.CONTRIBUTED, Relation.TOOK_OVER]
    workspace = through(home, [TESTS, UNITS])
    for text in (TESTS, UNITS):
        assert steps(workspace, text) == [(Change.ADDED, text), (Change.MERGED, BOTH), (Change.SPLIT, text)]


def test_an_unrelated_entry_in_the_same_place_is_no_successor(home):
    workspace = through(home, [TESTS, UNITS], [CHARTS, UNITS])
    assert workspace.history.versions()[1].changes == {Change.ADDED: 1, Change.DROPPED: 1}


def test_two_rules_of_one_project_are_not_linked_by_its_name(home):
    old, new = "In `apple-press-control`, log in UTC.", "In `apple-press-control`, prefer tabs."
    assert steps(through(home, [old, UNITS], [new, UNITS]), "tabs") == [(Change.ADDED, new)]


def test_a_dropped_entry_keeps_its_history_under_its_old_id_and_can_return(home):
    old_id = find(through(home, [TESTS, UNITS]), "pytest").id
    history = through(home, [UNITS]).history
    assert [step.change for step in history.lineage(old_id[:6]).steps] == [Change.ADDED, Change.DROPPED]
    back = "Run unit tests with pytest before every commit."
    assert steps(through(home, [UNITS, CHARTS], [back, UNITS]), "pytest") == [
        (Change.ADDED, TESTS),
        (Change.DROPPED, TESTS),
        (Change.RETURNED, back),
    ]
    with pytest.raises(InspectorError, match="No entry has the id"):
        history.lineage("zzz")


def test_a_diff_marks_words_and_follows_the_lineage_across_versions(home):
    workspace = through(home, [TESTS, UNITS], [TESTS.replace("unit", "fast"), UNITS], [TESTS.replace("unit", "slow")])
    diff = workspace.history.diff(3, 1)
    reworded, dropped = diff.differences
    words = [each.text[slice(*span)] for each in (*reworded.old, *reworded.new) for span in each.spans]
    assert (reworded.change, words) == (Change.REWORDED, ["unit", "slow"])
    assert (dropped.change, dropped.old[0].text, diff.unchanged) == (Change.DROPPED, UNITS, 1)
    with pytest.raises(InspectorError, match="from 1 to 3"):
        workspace.history.diff(1, 4)


def test_new_since_the_last_look(home):
    history = through(home, [f"In `orchard`, {UNITS.lower()}", TESTS]).history
    assert history.unseen() == {}
    history.mark_seen()
    workspace = through(home, [UNITS, CHARTS, TESTS])
    assert workspace.history.unseen() == {
        find(workspace, UNITS).id: Change.WIDENED,
        find(workspace, CHARTS).id: Change.ADDED,
    }
    workspace.history.mark_seen()
    assert workspace.history.unseen() == {}


def test_earlier_wordings_are_those_that_were_taken_over(home):
    narrow = f"In `orchard`, {UNITS.lower()}"
    workspace = through(home, [narrow, TESTS], [UNITS, TESTS])
    earlier = workspace.history.earlier()
    assert {key: [each.text for each in line] for key, line in earlier.items()} == {
        find(workspace, UNITS).id: [narrow, UNITS]
    }


def test_the_users_own_rewording_is_linked_however_different_and_is_not_news(home):
    workspace = through(home, [TESTS, UNITS])
    workspace.history.mark_seen()
    workspace.note(find(workspace, "pytest").id, "mine")
    workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "pytest")], wording="Let CI do the checking."))
    )
    workspace = home.open()
    assert [text for _, text in steps(workspace, "Let CI")] == [TESTS, "Let CI do the checking."]
    assert list(workspace.marks.current()) == [find(workspace, "Let CI").id]
    assert (workspace.history.unseen(), workspace.history.earlier()) == ({}, {})


def test_a_replacement_takes_over_but_does_not_inherit_the_flag(home):
    older, newer = "Install Python packages with Poetry.", "Install Python packages with uv."
    workspace = through(home, [older, newer])
    flag = workspace.flag(find(workspace, older).id)
    plan = workspace.fixes.plan(Request(Action.REPLACE, [find(workspace, older)], newer=find(workspace, newer)))
    workspace.fixes.apply(plan)
    workspace = home.open()
    lineage = workspace.history.lineage(find(workspace, newer).id)
    assert [(link.relation, link.by_user) for link in lineage.links] == [(Relation.TOOK_OVER, True)]
    assert {each.text for each in lineage.wordings} == {older, newer}
    assert (workspace.marks.current(), workspace.marks.gone()) == ({}, [flag])


def test_a_purge_erases_earlier_wordings_from_the_ledger_and_the_cache(home):
    first, second = "The clinic door code is hidden under Marguerite's desk.", "Marguerite's desk hides the door code."
    workspace = through(home, [first, UNITS], [second, UNITS], [UNITS])
    workspace.history.versions()
    assert workspace.history.purge([second]) == 2
    assert UNITS in workspace.history.text(1)
    assert all(not version.changes for version in workspace.history.versions()[1:])
    workspace.close()
    assert not any(b"Marguerite" in path.read_bytes() for path in workspace.data.rglob("*") if path.is_file())


def test_a_damaged_cache_is_rebuilt_and_a_damaged_version_is_named(home):
    workspace = through(home, [TESTS], [TESTS, UNITS])
    before = workspace.history.versions()
    cached = list((workspace.data / "cache/lineage").iterdir())
    for path in cached:
        path.write_bytes(path.read_bytes()[:-40])
    assert cached
    assert workspace.history.versions() == before
    with sqlite3.connect(workspace.data / "ledger.sqlite") as db:
        db.execute("UPDATE version_copies SET passages = x'00'")
    with pytest.raises(InspectorError, match="damaged"):
        workspace.history.text(1)


def test_an_entry_of_a_file_without_versions_has_one_step(home):
    home.write("extensions/ad_hoc/notes/2026-03-02-units.md", UNITS)
    workspace = home.open()
    assert [step.change for step in workspace.history.lineage(workspace.entries()[0].id).steps] == [Change.ADDED]


def test_a_file_caught_missing_in_mid_consolidation_drops_nothing(home):
    workspace = through(home, [TESTS])
    (home.store / "memory_summary.md").unlink()
    workspace.reload()
    assert workspace.history.versions()[-1].changes == {Change.DROPPED: 2}
    workspace = through(home, ["Commit only after pytest passes."])
    assert [change for change, _ in steps(workspace, "pytest")][1:] in ([Change.REWORDED], [Change.NARROWED])
