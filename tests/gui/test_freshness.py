"""After a fix, an undo or a change on disk, an open window says just what a newly opened one would."""

import pytest

from inspector.gui.kit import RowList
from tests.gui.orchard import MONGO, PYTEST, SKIP

VIEWS = ("review", "memory", "sees", "decisions", "wishes", "health", "conversations")


def titles(rows):
    return [each for row in rows for each in ((row.title, row.subtitle), *titles(row.children))]


def found(ui, words):
    ui.press("Ctrl+F")
    ui.type(words)
    return ui.text()


def state(ui):
    """The badge, and the rows of each view's first list: the others follow what is selected."""
    seen = {}
    for name in VIEWS:
        ui.go(name)
        seen[name] = [titles(rows.row_model.rows) for rows in ui.visible(RowList)[:1]]
    return seen, ui.window.sidebar.buttons["review"].accessibleDescription()


def afresh(open_window, orchard):
    other = open_window(orchard.path)
    seen = state(other)
    other.close()
    return seen


@pytest.fixture
def ui(open_window, orchard):
    with orchard.open() as workspace:
        workspace.index()
    ui = open_window(orchard.path)
    ui.before = state(ui)
    ui.go("review")
    return ui


def test_every_view_and_the_badge_follow_a_fix_and_its_undo(ui, open_window, orchard):
    ui.press("D", "Return")
    fixed = state(ui)
    assert fixed != ui.before
    assert fixed == afresh(open_window, orchard)
    ui.settle()
    ui.press("Ctrl+Z", "Return")
    undone = state(ui)
    assert undone != fixed
    assert undone == afresh(open_window, orchard)


def test_the_next_rows_pane_ends_up_current_although_it_shows_before_the_new_audit(ui, open_window, orchard):
    ui.press("D", "Return")
    fresh = open_window(orchard.path)
    fresh.page.rows.select(ui.page.rows.current().key)
    fresh.settle()
    assert ui.page._detail == fresh.page._detail


def test_search_results_follow_a_fix_and_its_undo(ui):
    def hits():
        rows = ui.find(RowList).rows()
        return sum(bool(row.data.entry) for row in rows if not row.children)

    found(ui, "skip")
    before = hits()
    ui.press("Ctrl+1", "D", "Return")
    found(ui, "skip")
    assert hits() < before
    ui.press("Down", "Ctrl+Z", "Return")
    assert hits() == before


def test_open_search_results_and_every_view_follow_a_change_on_disk(open_window, orchard):
    ui = open_window(orchard.path, live=True)
    before = state(ui)
    assert "Nothing found" in found(ui, "furlongs")
    orchard.summary("Give distances in furlongs.", MONGO, PYTEST, SKIP)
    ui.wait(lambda: ui.shows("Give distances in furlongs"))
    ui.settle()
    after = state(ui)
    assert after != before
    assert "furlongs" in str(after[0]["memory"])
    assert after[0]["sees"] == afresh(open_window, orchard)[0]["sees"]
