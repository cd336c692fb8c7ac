"""The flows that other pages start, and how a preview reads."""

import pytest
from PySide6.QtWidgets import QCheckBox

from inspector.gui.entries import fixes
from inspector.gui.kit import Picker, Selection
from tests.fix.helpers import trust_guard
from tests.fix.test_forget import Forked
from tests.gui.orchard import MONGO, PYTEST, SKIP, files_of, summary_of
from tests.gui.test_fixing import toggle
from tests.homes import HomeBuilder, find, summary_text


def start(ui, flow, *arguments, **options):
    flow(ui.host, *arguments, **options)
    ui.settle()


def selected(home, words):
    with home.open() as workspace:
        return Selection((find(workspace, words),))


def test_the_exact_diff_and_the_note_are_one_click_away(open_window, orchard):
    ui = open_window(orchard.path)
    start(ui, fixes.demote, selected(orchard, "Skip"))
    assert ui.shows("A note tells Codex") and not ui.shows("has withdrawn") and not ui.shows("@@")
    ui.click("Exact diff")
    assert ui.shows("has withdrawn") and ui.shows(f"− - {SKIP}")
    ui.press("Escape")


def test_remember_offers_to_replace_what_it_contradicts(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("Ctrl+N")
    ui.type("Never run `pytest -q` before committing.")
    ui.press("Return")
    assert ui.shows("contradicts it") and ui.shows("in every project")
    toggle(ui, PYTEST)
    ui.click("Apply")
    assert "Never run `pytest -q`" in summary_of(orchard) and PYTEST not in summary_of(orchard)


def test_remember_keeps_the_project_that_it_is_given(open_window, orchard):
    ui = open_window(orchard.path)
    start(ui, fixes.remember, "Weigh in kilograms.", "/srv/harbour")
    assert ui.find(Picker).currentText().startswith("Only in harbour")
    ui.press("Return", "Return")
    assert "/srv/harbour: Weigh in kilograms." in summary_of(orchard)


def test_a_full_summary_leads_on_to_a_trim_and_back(open_window, tmp_path):
    home = HomeBuilder(tmp_path / "second", "memories_v2")
    home.summary(MONGO, "x" * (9990 - len(summary_text([MONGO, ""]))))
    ui = open_window(home.path)
    start(ui, fixes.remember, "Weigh in kilograms.")
    ui.press("Return")
    ui.click("Make room")
    toggle(ui, MONGO)
    assert ui.shows("so that it fits")
    ui.click("Apply")
    assert ui.shows("+ Weigh in kilograms.")
    ui.click("Apply")
    assert "kilograms" in summary_of(home) and MONGO not in summary_of(home)


def test_trim_shows_the_cut_and_folds_a_long_list(open_window, orchard):
    orchard.summary(*(f"Rule {number}: " + "keep crates dry, " * 20 for number in range(30)))
    before = files_of(orchard)
    ui = open_window(orchard.path)
    start(ui, fixes.trim)
    assert ui.shows("No task is sent this part") and len(ui.visible(QCheckBox)) == 8
    ui.button("more, none of them ticked").click()
    ui.settle()
    order = [box.accessibleName() for box in ui.visible(QCheckBox)]
    ui.visible(QCheckBox)[20].click()
    ui.settle()
    assert len(order) > 30 and [box.accessibleName() for box in ui.visible(QCheckBox)] == order
    assert ui.shows("This takes 1 line out of the summary") and ui.shows("− Rule")
    ui.press("Escape")
    assert files_of(orchard) == before


def test_a_picked_folder_is_left_out(open_window, tmp_path):
    home = Forked(tmp_path / "second")
    ui = open_window(home.path)
    ui.host.settings.set("codex.binary", home.codex())
    start(ui, fixes.leave_out)
    ui.click_row("orchard")
    ui.press("Return")
    assert ui.shows("This leaves the folder /srv/orchard out of memory, starting with 2 conversations")
    ui.press("Return")
    assert home.modes() == ["disabled", "disabled"]


@pytest.mark.parametrize("spares", [False, True])
def test_a_whole_project_is_restricted_but_for_what_is_unticked(open_window, orchard, spares):
    ui = open_window(orchard.path)
    start(ui, fixes.restrict, selected(orchard, "Skip"))
    ui.click("Also the other memories")
    ui.click("Preview")
    if spares:
        toggle(ui, MONGO)
    ui.click("Preview")
    ui.click("Apply")
    assert f"- {SKIP}" not in summary_of(orchard) and (f"- {MONGO}" in summary_of(orchard)) is spares


def test_a_restriction_leads_through_the_guard_until_the_line_is_withheld(open_window, orchard, tmp_path):
    (pears := tmp_path / "pears").mkdir()
    ui = open_window(orchard.path)
    ui.host.settings.set("codex.binary", str(tmp_path / "no-codex"))
    start(ui, fixes.restrict, selected(orchard, "pytest"))
    ui.click("Another folder")
    ui.dialog.fileSelected.emit(str(pears))
    ui.settle()
    for button in ("Apply", "Set up the guard", "Apply", "Check again"):
        ui.click(button)
    assert ui.shows("until you trust it") and "pytest" in summary_of(orchard)
    trust_guard(orchard.path)
    ui.click("Check again")
    ui.click("Apply")
    assert "pytest" not in summary_of(orchard)

    (orchard.path / "config.toml").write_text("[features]\nmemories = true\n")
    ui.press("F5")
    start(ui, fixes.set_up_guard)
    ui.click("Put them back")
    ui.click("Apply")
    assert "pytest" in summary_of(orchard)


@pytest.mark.parametrize("pick", [False, True])
def test_a_known_project_needs_no_picker(open_window, orchard, pick):
    ui = open_window(orchard.path)
    start(ui, fixes.restrict, Selection(selected(orchard, "Skip").entries, project="/srv/orchard"), pick=pick)
    assert ui.shows("This limits one memory") is not pick
    ui.press("Escape")
