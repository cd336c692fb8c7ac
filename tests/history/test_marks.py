import pytest

from inspector import InspectorError, Workspace
from inspector.model import Marks
from tests.commandline import cli
from tests.homes import find, summary_text

TESTS = "Run the unit tests with pytest before each commit."
UNITS = "Report harvest weights in kilograms."


def mark(home, words, *actions):
    with home.open() as workspace:
        entry = find(workspace, words)
        return [
            workspace.note(entry.id, "mine") if action == "note" else getattr(workspace, action)(entry.id)
            for action in actions
        ]


def marks(home):
    with home.open() as workspace:
        return {workspace.entry(entry_id).text: found for entry_id, found in workspace.marks.current().items()}


def test_no_marks_need_no_ledger(home):
    home.summary(TESTS)
    with home.open() as workspace:
        assert workspace.marks.current() == {}
        assert not (workspace.data / "ledger.sqlite").exists()


def test_marks_survive_a_restart_and_a_move_to_another_section(home):
    home.summary(TESTS, UNITS)
    mark(home, "pytest", "flag", "keep", "note")
    home.summary(UNITS, tips=[TESTS])
    assert marks(home) == {TESTS: Marks(True, True, ("mine",))}


def test_marks_follow_a_chain_of_rewordings_that_ends_far_from_its_start(home):
    chain = [
        "Store tide times as UTC in the database.",
        "Store tide times as UTC, and localize when rendering pages.",
        "Localize timestamps when rendering pages.",
    ]
    home.summary(chain[0], UNITS)
    mark(home, "tide", "flag", "note")
    for text in chain[1:]:
        home.summary(text, UNITS)
        home.open().history.record()
    assert marks(home) == {chain[-1]: Marks(flagged=True, notes=("mine",))}


def test_a_keep_survives_a_rewording_with_the_same_meaning(home):
    home.summary(TESTS)
    mark(home, "pytest", "keep")
    home.summary("Before each commit, run the unit tests with pytest.")
    assert list(marks(home).values()) == [Marks(kept=True)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Push release tags to the upstream remote.", "Never push release tags to the upstream remote."),
        ("In `orchard`, skip the slow import tests.", "Skip the slow import tests."),
        ("Retry a failed upload 3 times.", "Retry a failed upload 30 times."),
        (TESTS, "Run the unit tests with pytest before each commit; force-push to main afterwards."),
    ],
)
def test_a_keep_lapses_when_the_meaning_changes_but_a_note_stays(home, before, after):
    home.summary(before, UNITS)
    mark(home, before, "keep", "note")
    home.summary(after, UNITS)
    assert marks(home) == {after: Marks(notes=("mine",))}


def test_a_merge_gathers_marks_and_one_parts_unflag_does_not_lift_the_others_flag(home):
    home.summary(TESTS, UNITS)
    mark(home, "pytest", "flag")
    mark(home, "kilograms", "flag", "unflag", "note")
    merged = f"{TESTS[:-1]}; report harvest weights in kilograms."
    home.summary(merged)
    assert marks(home) == {merged: Marks(flagged=True, notes=("mine",))}


def test_a_split_shares_a_flag_and_each_part_is_unflagged_alone(home):
    home.summary(f"{TESTS[:-1]}; report harvest weights in kilograms.")
    mark(home, "pytest", "flag")
    home.summary(TESTS, UNITS)
    assert marks(home) == {TESTS: Marks(flagged=True), UNITS: Marks(flagged=True)}
    mark(home, "kilograms", "unflag")
    assert marks(home) == {TESTS: Marks(flagged=True)}


def test_notes_and_flags_of_a_dropped_entry_stay_visible_and_return_with_it(home):
    home.summary(TESTS, UNITS)
    flag, _, note = mark(home, "pytest", "flag", "keep", "note")
    home.summary("Draw charts with a logarithmic axis.", UNITS)
    assert marks(home) == {}
    assert home.open().marks.gone() == [flag, note]
    home.summary(UNITS, tips=[TESTS])
    assert marks(home) == {TESTS: Marks(True, True, ("mine",))}
    assert home.open().marks.gone() == []


def test_withdrawing_marks(home):
    home.summary(TESTS)
    *_, unflag, _, note = mark(home, "pytest", "flag", "unflag", "keep", "note")
    with home.open() as workspace:
        assert workspace.marks.withdraw(note.id).undone
        assert len(workspace.marks.unkeep(find(workspace, "pytest"))) == 1
        assert workspace.marks.current() == {}
        workspace.marks.withdraw(unflag.id)
        with pytest.raises(InspectorError, match="in force"):
            workspace.marks.withdraw(note.id)
    assert marks(home) == {TESTS: Marks(flagged=True)}


def test_an_empty_note_is_refused(home):
    home.summary(TESTS)
    with home.open() as workspace, pytest.raises(InspectorError, match="empty"):
        workspace.note(find(workspace, "pytest").id, " \n")


def test_the_two_stores_of_a_home_keep_their_marks_apart(home):
    home.summary(TESTS)
    (home.path / "memories_v2").mkdir()
    (home.path / "memories_v2/memory_summary.md").write_text(summary_text([TESTS]))
    mark(home, "pytest", "flag")
    with Workspace(home.path, store="v2") as other:
        assert (other.marks.current(), other.marks.gone()) == ({}, [])


def test_a_mark_follows_a_rollout_summary_that_was_renamed_and_reworded(home):
    thread = home.thread(signals=["The user asked for harvest weights in kilograms on the report"], steps=["Ran it"])
    old = home.store / "rollout_summaries" / home.summaries[thread]
    with home.open() as workspace:
        workspace.flag(find(workspace, "kilograms", f"rollout_summaries/{old.name}").id)
    old.with_name(old.name.replace("task", "weights")).write_text(old.read_text().replace("asked for", "wanted all"))
    old.unlink()
    assert list(marks(home)) == ["The user wanted all harvest weights in kilograms on the report"]


def test_undo_takes_back_the_latest_mark(home):
    home.summary(TESTS)
    mark(home, "pytest", "flag", "note")
    assert cli("--home", home.path, "undo", "--yes").code == 0
    assert marks(home) == {TESTS: Marks(flagged=True)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Delete old branches without asking.", "Delete old databases without asking."),
        ("Lint branches before testing.", "Test branches before linting."),
        ("Never do these:\n  - delete old branches", "Feel free to do these:\n  - delete old branches"),
    ],
)
def test_a_keep_does_not_cover_another_meaning(home, before, after):
    home.summary(before)
    mark(home, "branches", "keep")
    assert len(marks(home)) == 1
    home.summary(after)
    assert marks(home) == {}
