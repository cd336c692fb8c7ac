"""Memory, Conversations and search."""

from PySide6.QtGui import QGuiApplication

from inspector.gui.kit import HighlightedText, Picker
from inspector.gui.pages.conversations_jobs import BATCH, TURNS_SHOWN
from tests.gui.orchard import MONGO, PYTEST, SAID_ONCE, SKIP
from tests.homes import assistant, memory_block, rolled_back, summary_text, user

HOSTILE = '<img src="x.png"> <b>bold</b> ![shot](file:///etc/hosts) [link](https://example.invalid) &amp; __init__'


def pick(ui, name, text):
    picker = ui.find(Picker, name)
    picker.setFocus()
    ui.press("Home")
    for _ in range(picker.findText(text)):
        ui.press("Down")
    assert picker.currentText() == text


def titles(rows):
    return [row.title for row in rows.rows()]


def test_every_layer_is_in_the_tree_and_read_as_text(open_window, orchard):
    orchard.write("extensions/ad_hoc/notes/2026-03-05T10-00-00-units.md", "Use **kilograms**.\n")
    ui = open_window(orchard.path, page="memory")
    assert [row.title for row in ui.page.tree.row_model.rows] == ["Index", "Summaries", "Raw", "Notes"]
    assert "Always run pytest -q before committing." in titles(ui.page.rows)
    ui.click_row("units.md")
    assert titles(ui.page.rows) == ["Use kilograms."]


def test_links_lead_down_the_chain_and_up_again(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click("↓  Rollout summary")
    assert ui.page_name == "memory"
    assert SAID_ONCE in ui.page.rows.current().title
    ui.click("↑  Summary")
    assert ui.page.rows.current().title == SKIP
    assert ui.page.tree.current().title == "memory_summary.md"


def test_filters_narrow_by_project_kind_and_flag(open_window, orchard):
    ui = open_window(orchard.path, page="memory")
    pick(ui, "Project", "harbour")
    assert titles(ui.page.rows) == [PYTEST.replace("`", "")]
    ui.click("Clear filters")
    pick(ui, "Kind", "Knowledge")
    assert titles(ui.page.rows) == ["Orders are numbered from 1000. [Task 1]"]
    pick(ui, "Flag", "Flagged")
    assert ui.shows("No entry fits these filters")
    ui.click("Clear filters")
    ui.click_row("memory_summary.md")
    ui.click_row(MONGO)
    ui.press("F")
    pick(ui, "Flag", "Flagged")
    assert titles(ui.page.rows) == [MONGO]


def test_markup_in_a_memory_stays_text(open_window, home):
    home.summary(HOSTILE)
    ui = open_window(home.path, page="memory")
    ui.click_row("<img")
    assert ui.page.rows.current().title == HOSTILE
    text = ui.find(HighlightedText, "The memory")
    assert text.toPlainText() == HOSTILE
    assert not any(each.isImageFormat() or each.toCharFormat().isAnchor() for each in text.document().allFormats())
    ui.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == HOSTILE


def test_invalid_bytes_and_a_huge_bullet_are_shown(open_window, home):
    home.write("memory_summary.md", summary_text(["caf@ au lait", "x" * 90_000]).encode().replace(b"@", b"\xe9"))
    ui = open_window(home.path, page="memory")
    ui.click_row("au lait")
    ui.press("Down")
    assert ui.find(HighlightedText, "The memory").toPlainText().endswith("xxx…")
    assert ui.window.width() == 1280


def test_tool_output_and_injected_text_are_folded_until_asked_for(open_window, orchard):
    ui = open_window(orchard.path, page="conversations")
    ui.click_row("Fix the label printer.")
    assert ui.shows("2 tool steps")
    assert not ui.shows("labels.py")
    ui.press("Return", "Home", "Down", "Down", "Return", "Down", "Down", "Return")
    assert ui.page.reader.current().title == "printer.py\nlabels.py"


def test_a_withdrawn_turn_is_marked(open_window, home):
    home.thread(user("Delete it all."), rolled_back(), user("Keep it."))
    ui = open_window(home.path, page="conversations")
    assert ui.shows("Delete it all. | You · withdrawn")
    assert ui.shows("Keep it. | You |")


def test_a_long_transcript_opens_at_the_turn_and_loads_a_stretch(open_window, home):
    thread = home.thread(*((user if n % 2 else assistant)(f"line {n}") for n in range(1, 2001)))
    ui = open_window(home.path)
    ui.host.go_to_turn(thread, 1500)
    ui.settle()
    reader = ui.page.reader
    assert reader.current().title == "line 1500"
    assert reader.viewport().rect().contains(reader.visualRect(reader.currentIndex()).center())
    assert len(reader.rows()) == TURNS_SHOWN + 2
    first = reader.rows()[1].title
    ui.press("Home", "Return")
    assert reader.current().title == first
    assert "line 1400" in titles(reader)


def test_threads_load_in_batches_and_a_link_reaches_any_of_them(open_window, home):
    oldest, *_ = [home.thread(user(f"task {n}")) for n in range(BATCH + 20)]
    ui = open_window(home.path, page="conversations")
    assert len(ui.page.threads.rows()) == BATCH
    ui.host.go_to_turn(oldest)
    ui.settle()
    assert (ui.page.threads.current().key, titles(ui.page.reader)) == (oldest, ["task 0"])
    ui.page.threads.setFocus()
    ui.press("End")
    assert len(ui.page.threads.rows()) == BATCH + 20


def test_a_thread_shows_the_memories_in_play(open_window, orchard):
    orchard.thread(memory_block(summary_text([MONGO])), user("Plan the stock list."), day=5)
    ui = open_window(orchard.path, page="conversations")
    assert ui.shows(f"{MONGO} | Sent")
    ui.click_row(MONGO)
    assert (ui.page_name, ui.page.rows.current().title) == ("memory", MONGO)


def searching(open_window, home):
    ui = open_window(home.path)
    ui.window.session.index()
    ui.settle()
    ui.press("Ctrl+F")
    return ui


def test_search_highlights_and_opens_a_turn_by_keyboard(open_window, orchard):
    ui = searching(open_window, orchard)
    ui.type("schema")
    hit = ui.page.conversations.current()
    assert [hit.title[start:end] for start, end in hit.spans] == ["schema"]
    ui.press("Return", "Return")
    assert "I chose MongoDB" in ui.page.reader.current().title


def test_search_suggests_a_spelling_and_escape_leaves_it(open_window, orchard):
    ui = searching(open_window, orchard)
    ui.type("mongdb")
    ui.click("Search for “mongodb”")
    assert ui.window.search.text() == "mongodb"
    assert ui.shows(MONGO)
    ui.press("Ctrl+F", "Escape")
    assert ui.page_name == "review"
    assert ui.page.rows.hasFocus()
