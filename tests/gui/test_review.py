from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector import Workspace
from inspector.gui.kit import ActionBar, Button, HighlightedText
from inspector.model import Action, Layer
from inspector.model.plan import Request
from inspector.projects.rules import ProjectRule
from tests.gui.orchard import MONGO, PYTEST, SAID_ONCE, SKIP, files_of


def marks(home):
    with home.open() as workspace:
        return {workspace.entry(key).text: each for key, each in workspace.marks.current().items()}


def actions(ui):
    return [each for each in ui.find(ActionBar).findChildren(Button) if each.isVisible()]


def recommended(ui):
    return [each.text() for each in actions(ui) if each.property("role") == "primary"]


def titles(ui):
    return [row.title for row in ui.page.rows.rows()]


def apply(home, request):
    with home.open() as workspace:
        workspace.fixes.apply(workspace.fixes.plan(request(workspace)))


def test_it_opens_on_the_worst_memory_beside_what_the_user_typed(open_window, orchard):
    before = files_of(orchard)
    ui = open_window(orchard.path)
    assert ui.shows("Not reviewed yet")
    assert ui.button("Review with Codex")
    assert ui.find(HighlightedText, "The memory").toPlainText() == SKIP
    assert ui.shows(SAID_ONCE)
    assert ui.shows("You, 2 March")
    assert not ui.shows(PYTEST), "what no rule objects to stays folded"
    ui.press("Down")
    assert ui.shows("Codex said it first, not you.")
    assert files_of(orchard) == before


def test_a_keep_moves_on_survives_a_restart_and_can_be_taken_back(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("K")
    assert ui.shows("Kept |  | 1")
    assert ui.page.rows.current().title == MONGO
    ui.close()
    ui = open_window(orchard.path)
    assert ui.shows("Kept |  | 1")
    ui.click_row("Kept")
    ui.click_row(SKIP)
    ui.click("Stop keeping")
    assert not ui.shows("Kept |  | 1")


def test_keys_that_outrun_the_worker_each_reach_their_own_row(open_window, orchard):
    ui = open_window(orchard.path)
    QTest.keyClicks(ui.page.rows, "kf")
    ui.settle()
    found = marks(orchard)
    assert (found[SKIP].kept, found[SKIP].flagged, found[MONGO].kept, found[MONGO].flagged) == (
        True,
        False,
        False,
        True,
    )


def test_a_selection_is_flagged_by_one_key_and_unflagged_by_one_undo(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("Shift+Down")
    assert ui.shows("2 entries")
    assert not ui.button("Reword").isEnabled()
    ui.menu("Flag")
    assert [each.flagged for each in marks(orchard).values()] == [True, True]
    ui.press("Ctrl+Z")
    assert marks(orchard) == {}


def test_a_note_is_shown_and_outlives_its_entry(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("N")
    assert not ui.button("Save").isEnabled()
    ui.type("ask Kim, then demote")
    ui.press("Return", "Up")
    assert ui.shows("ask Kim, then demote")
    orchard.summary(MONGO, PYTEST)
    ui.press("F5")
    ui.click_row("Notes on what has gone")
    ui.press("Down")
    assert ui.shows("This entry has left the store.")
    assert ui.shows("ask Kim, then demote")
    ui.click("Remove the note")
    assert not ui.shows("Notes on what has gone")


def test_what_codex_added_is_new_until_the_next_visit(open_window, orchard):
    open_window(orchard.path).close()
    orchard.summary(SKIP, MONGO, PYTEST, "Answers should be in Welsh.")
    ui = open_window(orchard.path)
    ui.click("1 new since you last looked")
    assert [row.title for row in ui.page.rows.rows() if not row.children] == ["Answers should be in Welsh."]
    ui.close()
    assert not open_window(orchard.path).shows("new since you last looked")


def test_the_receipt_opens_the_turn_and_back_returns(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click("Open")
    assert ui.page_name == "conversations"
    assert ui.page.reader.current().title == SAID_ONCE
    ui.press("Alt+Left")
    assert ui.page_name == "review"
    assert ui.page.rows.current().title == SKIP


def test_strength_and_use_are_shown_with_their_reasons(open_window):
    ui = open_window(demo=True)
    ui.click_row("Format Python with Black")
    assert ui.shows("Use in tasks")
    ui.click("Details")
    assert ui.shows("Tasks whose prompt held it.")
    ui.press("Escape")


def test_an_emptied_queue_gives_no_all_clear_before_a_review(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click_row(MONGO, Qt.KeyboardModifier.ControlModifier)
    ui.press("K")
    assert ui.shows("Not reviewed yet")
    assert not ui.shows("Nothing needs you")
    assert not ui.button("Remove").isEnabled()


def test_an_empty_home_says_what_to_do_next(open_window, home):
    ui = open_window(home.path)
    assert ui.shows("No memories yet")
    assert ui.button("Open Health")


def test_the_arrow_keys_still_work_after_a_click_in_the_text(open_window, orchard):
    ui = open_window(orchard.path)
    ui.find(HighlightedText, "The memory").setFocus()
    ui.press("F")
    assert ui.page.rows.hasFocus()


def test_every_row_of_the_demo_shows_its_memory(open_window):
    ui = open_window(demo=True)
    for row in [row for row in ui.page.rows.rows() if not row.children]:
        assert ui.find(HighlightedText, "The memory").toPlainText()[:20] == row.title[:20]
        assert not ui.shows("went wrong")
        ui.press("Down")


def demo_texts():
    with Workspace(demo=True) as workspace:
        return [entry.text for entry in workspace.entries() if entry.layer is Layer.INDEX]


def test_the_reviews_wording_is_where_rewording_starts(open_window):
    ui = open_window(demo=True)
    assert ui.shows("a sample")
    ui.click_row("Format Python with Black")
    assert ui.shows("which you have since replaced with Ruff")
    assert recommended(ui) == ["Reword"]
    ui.click("Reword")
    ui.click("Preview")
    ui.press("Return")
    assert "Format Python with Ruff." in demo_texts()


def test_all_lines_of_a_theme_are_demoted_at_once(open_window):
    ui = open_window(demo=True)
    ui.click_row("Mark flaky tests")
    assert ui.shows("2 lines")
    assert recommended(ui) == ["Remove these 2 lines"]
    ui.click("Remove these 2 lines")
    ui.press("Return")
    assert not [text for text in demo_texts() if "flaky tests as skipped" in text]


def test_the_button_asks_before_a_review(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click("Review with Codex")
    assert ui.dialog.windowTitle() == "Review your memory"
    ui.press("Escape")


def test_a_figure_opens_the_rows_that_it_counts(open_window):
    ui = open_window(demo=True)
    everything, figure = titles(ui), ui.button("could hurt").text()
    ui.click(figure)
    assert figure == f"{len(titles(ui))} could hurt"
    assert not any(row.children for row in ui.page.rows.rows())
    ui.click("Show all")
    assert titles(ui) == everything


def test_every_row_has_three_actions_and_the_verdict_of_its_pane(open_window):
    ui = open_window(demo=True)
    ui.click("could hurt")
    for row in ui.page.rows.rows():
        assert [each.text() for each in actions(ui)][3:] == ["Flag", "Note", "More…"]
        assert recommended(ui) == [actions(ui)[0].text()]
        assert row.subtitle.split(" · ")[0] in ui.text().splitlines()
        assert not ui.shows("consider moving it to AGENTS.md")
        ui.press("Down")


def test_a_remembered_line_that_codex_dropped_is_counted_and_leads_to_its_change(open_window, orchard):
    apply(orchard, lambda _: Request(Action.REMEMBER, wording="Answer in Welsh."))
    orchard.summary(SKIP, MONGO, PYTEST)
    ui = open_window(orchard.path)
    ui.wait(lambda: ui.shows("1 that Codex forgot"))
    ui.click("1 that Codex forgot")
    assert titles(ui) == ["Answer in Welsh."]
    ui.click("Put it right")
    assert ui.page_name == "decisions"


def test_what_came_back_is_counted_and_its_fix_is_recommended(open_window, orchard):
    apply(orchard, lambda found: Request(Action.DEMOTE, [e for e in found.entries() if e.is_sent and e.text == MONGO]))
    orchard.summary(SKIP, MONGO, PYTEST)
    ui = open_window(orchard.path)
    ui.click("1 came back")
    assert titles(ui) == [MONGO]
    assert recommended(ui) == ["Apply the fix again"]


def test_a_cut_summary_gets_one_line(open_window, home):
    home.summary(*(f"Keep shelf {number} of the barn {'very ' * 30}tidy." for number in range(70)))
    ui = open_window(home.path)
    ui.wait(lambda: ui.shows("The summary is too large"))
    assert ui.button("Make it fit")
    assert not ui.shows("Codex forgot nothing")


def test_a_finding_offers_to_try_without_it(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click("Try without it")
    assert ui.dialog is not None
    ui.press("Escape")


def test_a_withheld_rule_names_its_project_and_can_be_flagged_reworded_and_removed(open_window, orchard):
    rule = ProjectRule("/srv/harbour", "- Moor at the east quay.")
    with orchard.open() as workspace:
        file = workspace.data / rule.file
    file.parent.mkdir(parents=True)
    file.write_bytes(rule.data)
    ui = open_window(orchard.path, page="memory")
    ui.click_row("harbour")
    assert "Only in harbour" in ui.text().splitlines()
    ui.click("Flag")
    assert "Flagged" in ui.text().splitlines()
    ui.click("Reword")
    ui.press("Ctrl+A")
    ui.type("Moor at the west quay.")
    ui.click("Preview")
    ui.press("Return")
    assert "west quay" in file.read_text()
    ui.click("Remove")
    ui.press("Return")
    assert not file.exists() or "quay" not in file.read_text()
