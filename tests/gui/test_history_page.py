import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from inspector.gui.pages.history_charts import Chart
from tests.homes import find, memory_block, summary_text, user

TESTS = "Run the unit tests with pytest before each commit."
UNITS = "Report harvest weights in kilograms."
BOTH = f"{TESTS[:-1]}; report harvest weights in kilograms."
MARKUP = "Show <img src=x> and <b>tags</b> as typed."


@pytest.fixture
def past(home):
    """Three versions that only rollouts hold, and today's."""
    for day, preferences in enumerate([[TESTS, "Prune in winter."], [TESTS, UNITS], [BOTH]]):
        home.thread(memory_block(summary_text(preferences)), user("Go"), day=day)
    home.summary(BOTH, MARKUP)
    return home


def chosen(ui):
    return ui.find(Chart).old, ui.find(Chart).new


def test_it_back_fills_and_compares_any_two_versions_by_key_mouse_and_list(open_window, past):
    ui = open_window(past.path, page="history", size=(1024, 700))
    assert (chosen(ui), ui.shows(MARKUP), ui.window.width()) == ((3, 4), True, 1024)
    ui.press("Left")
    assert ui.shows("Several memories became one.")
    ui.press("Shift+Left")
    assert (chosen(ui), ui.shows("Prune in winter. | Dropped")) == ((1, 3), True)
    ui.press("]")
    assert not ui.button("Newer").isEnabled()
    chart = ui.find(Chart)
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.slot(2).center().toPoint())
    ui.settle()
    assert (chosen(ui), "1 added, 1 dropped" in chart.accessibleDescription()) == ((1, 2), True)
    ui.find(QComboBox, "Newer version").setFocus()
    ui.press("End")
    assert chosen(ui) == (1, 4)


def test_a_change_on_disk_keeps_the_chosen_versions(open_window, past):
    ui = open_window(past.path, page="history")
    ui.press("Home")
    past.summary(BOTH)
    ui.host.reload()
    ui.settle()
    assert (chosen(ui), len(ui.find(Chart).versions)) == ((1, 2), 5)


def test_a_lineage_tells_a_take_over_from_a_contribution_and_leads_to_memory(open_window, past):
    ui = open_window(past.path, page="history")
    ui.press("[", "L")
    assert ui.text().rindex(TESTS) < ui.text().rindex(UNITS) < ui.text().rindex(BOTH)
    assert ui.shows("Took over from 1.")
    assert ui.shows("Contributed to 3.")
    assert ui.shows("Strength")
    ui.press("O")
    assert ui.page_name == "memory"


def test_a_dropped_entry_has_a_lineage_but_nothing_to_open(open_window, past):
    ui = open_window(past.path, page="history")
    ui.press("Home")
    ui.click_row("Prune")
    ui.press("Return")
    assert ui.page.entries.rows.current().title == "Prune in winter."
    assert not ui.button("Open in Memory").isEnabled()
    ui.click_row("Show <img")
    assert ui.button("Open in Memory").isEnabled()


def test_an_entry_in_memory_leads_to_its_lineage(open_window, past):
    ui = open_window(past.path, page="memory")
    ui.host.go_to_entry(find(past.open(), "pytest").id)
    ui.settle()
    ui.press("H")
    assert (ui.page_name, ui.page.entries.rows.current().title) == ("history", BOTH)
    assert ui.shows("Contributed to")


def test_a_store_with_no_history_or_one_version_says_so(open_window, home):
    ui = open_window(home.path, page="history")
    assert ui.shows("No history yet")
    home.summary(TESTS)
    ui.host.reload()
    ui.settle()
    assert ui.shows("One version so far")
