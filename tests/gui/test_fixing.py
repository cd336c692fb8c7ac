import sys
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from inspector.gui.kit import Button, HighlightedText
from tests.gui.orchard import MONGO, PYTEST, SKIP, files_of, summary_of


@contextmanager
def codex_at_work(home):
    import fcntl

    with (home.path / "memories.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def toggle(ui, words):
    box = next(each for each in ui.visible(QCheckBox) if words in each.accessibleName())
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))
    ui.settle()


needs_flock = pytest.mark.skipif(sys.platform == "win32", reason="the test takes Codex's lock with flock")


def test_demote_previews_applies_moves_on_and_is_undone(open_window, orchard):
    before = files_of(orchard)
    ui = open_window(orchard.path)
    ui.press("D")
    assert ui.shows(f"− {SKIP}")
    assert ui.shows("This removes one memory, and also changes 1 line")
    assert files_of(orchard) == before
    ui.press("Return")
    assert SKIP not in summary_of(orchard) + (orchard.store / "MEMORY.md").read_text()
    assert ui.page.rows.current().title == MONGO
    ui.press("Ctrl+Z", "Return")
    assert files_of(orchard) == before


def test_escape_writes_nothing(open_window, orchard):
    before = files_of(orchard)
    open_window(orchard.path).press("D", "Escape")
    assert files_of(orchard) == before


def test_an_unticked_twin_stays(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click("Remove")
    assert ui.find(QCheckBox).isChecked()
    toggle(ui, SKIP)
    ui.click("Apply")
    assert SKIP not in summary_of(orchard)
    assert SKIP in (orchard.store / "MEMORY.md").read_text()


def test_a_twin_that_says_more_is_named_and_can_be_edited(open_window, orchard):
    handbook = orchard.write("skills/ship/SKILL.md", f"# Steps\n\n- {SKIP.rstrip('.')}, and never touch the tags.\n")
    ui = open_window(orchard.path)
    ui.press("D")
    assert ui.shows("skills/ship/SKILL.md:3")
    next(link for link in ui.window.findChildren(Button) if "SKILL.md" in link.accessibleName()).click()
    ui.find(QPlainTextEdit).setPlainText("Never touch the tags.")
    ui.press("Return")
    ui.click("Apply")
    assert handbook.read_text() == "# Steps\n\n- Never touch the tags.\n"


def test_a_file_that_changed_after_the_preview_is_planned_again(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("D")
    orchard.summary("Write dates in full.", SKIP, MONGO, PYTEST)
    ui.press("Return")
    assert ui.shows("A file changed after the preview")
    assert SKIP in summary_of(orchard)
    ui.press("Return")
    assert SKIP not in summary_of(orchard)
    assert "Write dates in full." in summary_of(orchard)


@needs_flock
def test_a_fix_waits_until_codex_is_free(open_window, orchard):
    ui = open_window(orchard.path)
    with codex_at_work(orchard):
        ui.press("D", "Return")
        ui.click("Apply when Codex is free")
        assert ui.shows("1 fix waits")
        ui.window.close()
        assert ui.shows("A fix is still waiting")
        ui.press("Return")
        orchard.summary(SKIP, MONGO, PYTEST, "Write dates in full.")
    ui.wait(lambda: not ui.host.waiting)
    assert SKIP not in summary_of(orchard)
    assert "Write dates in full." in summary_of(orchard)


def test_reword_starts_from_a_draft(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("E")
    assert "push directly to main" in ui.find(QPlainTextEdit).toPlainText()
    ui.press("Ctrl+A")
    ui.type("Run the tests before a push.")
    ui.press("Return", "Return")
    assert "- Run the tests before a push.\n" in summary_of(orchard)
    assert SKIP not in summary_of(orchard)


def test_a_fix_applies_to_the_selected_clause_only(open_window, orchard):
    orchard.summary("Keep answers short 🙂; never write any tests.", profile="")
    ui = open_window(orchard.path, page="memory")
    ui.click_row("Keep answers short")
    ui.press("C", "C")
    assert "never write any tests" in ui.find(HighlightedText, "The memory").textCursor().selectedText()
    assert ui.shows("the selected words only")
    ui.press("D", "Return")
    assert "Keep answers short 🙂" in summary_of(orchard)
    assert "tests" not in summary_of(orchard)


def test_restrict_offers_the_entrys_own_project_first(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("R", "Return", "Return")
    assert "orchard" in next(line for line in summary_of(orchard).splitlines() if "push directly" in line)


def test_a_projects_row_retires_all_of_its_entries(open_window):
    ui = open_window(demo=True)
    group = next(row for row in ui.page.rows.rows() if row.children and row.data.project)
    ui.page.rows.select(group.key)
    ui.settle()
    ui.press("T", "Return")
    assert not any(ui.page.rows.row_model.path(child.key) for child in group.children)
    assert ui.shows("Done: Remove")


def test_move_writes_the_global_agents_file(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click_row("Not reviewed")
    ui.click_row("pytest -q")
    ui.press("M", "Return", "Return")
    assert PYTEST in (orchard.path / "AGENTS.md").read_text()
    assert PYTEST not in summary_of(orchard)


def test_replace_demotes_the_older_entry(open_window, orchard):
    orchard.summary(SKIP, MONGO, "Use Postgres for storage.")
    ui = open_window(orchard.path)
    ui.click_row(MONGO)
    ui.press("P")
    ui.click_row("Use Postgres")
    ui.press("Return", "Return")
    assert MONGO not in summary_of(orchard)
    assert "Use Postgres" in summary_of(orchard)


def test_forget_explains_a_missing_codex_and_writes_nothing(open_window, orchard):
    before = files_of(orchard)
    ui = open_window(orchard.path)
    ui.host.settings.set("codex.binary", str(orchard.path / "no-such-codex"))
    ui.press("X")
    assert ui.shows("no-such-codex")
    ui.press("Escape")
    assert files_of(orchard) == before


def test_what_came_back_is_on_top_and_one_key_fixes_it_again(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click_row(MONGO)
    ui.press("D", "Return")
    orchard.summary(SKIP, MONGO, PYTEST)
    ui.press("F5", "Home")
    assert ui.page.rows.current().title == MONGO
    assert ui.button("Apply the fix again")
    ui.press("A", "Return")
    assert MONGO not in summary_of(orchard)


def test_another_folder_can_be_chosen_for_a_restriction(open_window, orchard, tmp_path):
    ui = open_window(orchard.path)
    ui.press("W")
    ui.click("Another folder")
    ui.dialog.fileSelected.emit(str(tmp_path / "vineyard"))
    ui.settle()
    ui.click("Apply")
    assert "vineyard" in next(line for line in summary_of(orchard).splitlines() if "push directly" in line)
