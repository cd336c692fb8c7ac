import pytest

from inspector import Workspace
from tests.fix.helpers import MONGO, PYTEST, demote, find, snapshot
from tests.homes import assistant, memory_block, summary_text, user

MARKUP = "<b>Bold</b> <img src='x.png'> claims about pears."


@pytest.fixture
def fixed(home):
    """One demotion, of a claim that one earlier task was sent."""
    home.thread(user("Sketch the harvest table."), assistant("I would use MongoDB for all storage."), signals=[MONGO])
    home.thread(memory_block(summary_text([MONGO, PYTEST, MARKUP])), user("Add a column."), day=1)
    home.file = home.summary(MONGO, PYTEST, MARKUP)
    home.before = snapshot(home.path)
    with Workspace(home.path) as workspace:
        workspace.usage.update()
        home.decision = demote(workspace, "MongoDB")
    return home


def test_with_no_decisions_it_leads_to_review(open_window, home):
    ui = open_window(home.path, page="decisions")
    assert ui.shows("No changes yet") and not ui.button("Undo").isEnabled()
    ui.click("Go to Review")
    assert ui.page_name == "review"


def test_a_fix_shows_its_state_its_receipt_and_before_and_after(open_window, fixed):
    ui = open_window(fixed.path, page="decisions")
    assert ui.shows("too early to tell") and ui.shows(MONGO) and ui.shows("I would use MongoDB")
    assert "Before\n1\n1\n0\n0\n0\nAfter\n0\n0" in ui.text()
    assert ui.shows("Removed") and not ui.shows("Apply again")


def test_undo_previews_and_then_restores_the_bytes(open_window, fixed):
    ui = open_window(fixed.path, page="decisions")
    ui.press("U")
    assert ui.dialog and ui.shows(MONGO) and MONGO not in fixed.file.read_text()
    ui.press("Return")
    assert snapshot(fixed.path) == fixed.before
    assert ui.shows("Undone") and not ui.button("Undo").isEnabled()


def test_what_came_back_is_fixed_again_with_one_key(open_window, fixed):
    fixed.summary(PYTEST, "Default to MongoDB as the database.")
    ui = open_window(fixed.path, page="decisions")
    assert ui.shows("What came back") and ui.shows("Default to MongoDB")
    ui.press("A", "Return")
    assert "MongoDB" not in fixed.file.read_text() and not ui.shows("Came back")


def test_purge_asks_first_and_enter_alone_does_not_agree(open_window, fixed):
    ui = open_window(fixed.path, page="decisions")
    ui.press("P", "Return")
    assert ui.shows(MONGO)
    ui.press("P")
    ui.click("Purge")
    assert ui.shows("[purged]") and not ui.shows("MongoDB") and not ui.button("Undo").isEnabled()


def test_the_guard_is_switched_on_and_off(open_window, fixed):
    ui = open_window(fixed.path, page="decisions")
    assert ui.shows("Guard off")
    ui.press("G")
    assert ui.shows("trust") and not (fixed.path / "hooks.json").exists()
    ui.press("Return")
    ui.click("Later")
    assert ui.shows("Guard waiting") and (fixed.path / "hooks.json").exists()
    ui.press("G", "Return")
    assert ui.shows("Guard off") and not (fixed.path / "hooks.json").exists()


def test_marks_are_listed_and_memory_text_stays_text(open_window, fixed):
    with Workspace(fixed.path) as workspace:
        workspace.note(find(workspace, "pears").id, "Ask <i>why</i>.")
    (fixed.path / "hooks.json").write_text("{")
    ui = open_window(fixed.path, page="decisions")
    ui.click_row("pears")
    assert ui.shows(MARKUP) and ui.shows("Ask <i>why</i>.") and ui.shows("In force") and ui.shows("hooks.json")
