import pytest
from PySide6.QtWidgets import QLineEdit, QSlider, QTabBar

from tests.homes import assistant, user

CAT = "The cat is called <b>Miso</b>."
OLD = "The billing database is MySQL."
NEW = "The billing database is PostgreSQL."


@pytest.fixture
def page(open_window, home):
    return lambda: open_window(home.path, page="recall", size=(1024, 700))


def test_it_asks_before_fetching_the_model(bare, page):
    ui = page()
    assert ui.shows("Recall needs a model") and ui.button("Fetch the model").isEnabled()
    assert not ui.button("Add").isEnabled()


def test_a_query_by_keyboard_and_the_threshold(recall, page, home):
    recall.load(CAT, OLD)
    score = recall("query", "my pet")["results"][0]["score"]
    ui = page()
    assert ui.shows("2 passages") and ui.window.size().toTuple() == (1024, 700)
    ui.press("Q")
    assert ui.find(QLineEdit, "Query").hasFocus()
    ui.type("my pet")
    ui.press("Return")
    assert ui.shows("1 result") and ui.shows(CAT) and ui.shows("Why it scores") and not ui.shows(OLD)
    ui.find(QSlider, "Threshold").setValue(raised := round(score * 100) + 3)
    ui.wait(lambda: ui.shows("Near misses"))
    ui.click("Save")
    with home.open() as workspace:
        assert workspace.settings.get("recall.threshold") == raised / 100


def test_add_replace_and_undo(recall, page):
    ui = page()
    assert ui.shows("No passages yet")
    ui.press("A")
    ui.type(OLD)
    ui.press("Return", "R")
    ui.type(NEW)
    ui.press("Return")
    assert ui.shows("Replaces") and recall.texts("billing") == [NEW]
    ui.click("Show")
    assert ui.shows("Replaced by") and not ui.button("Replace").isEnabled()
    ui.click_row("PostgreSQL")
    ui.press("U", "Return")
    assert recall.texts("billing") == [OLD]
    ui.click_row("MySQL")
    ui.press("P")
    assert recall("list")["passages"][0]["private"]


def test_a_passage_shows_its_lead_in_and_can_be_deleted(recall, page):
    recall.note("# Kiln\n\nDo not:\n\n- fire tiles overnight\n")
    ui = page()
    ui.click_row("Do not: fire tiles overnight")
    assert ui.shows("Kiln › Do not:")
    ui.press("Delete", "Return")
    assert len(recall("list")["passages"]) == 1
    ui.press("Delete")
    ui.click("Delete")
    assert ui.shows("No passages yet") and recall("list", "--all")["passages"] == []


def test_a_failed_write_keeps_what_was_typed(bare, endpoint, page):
    bare("model", "counts", "--endpoint", endpoint.url)
    endpoint.fail_on = OLD
    ui = page()
    ui.press("A")
    ui.type(OLD)
    ui.press("Return")
    assert ui.shows("500")
    ui.press("Escape")
    assert ui.shows(OLD)
    ui.press("Escape")


def test_evidence_topics_and_ledgers(recall, page, home):
    thread = home.thread(user("we moved billing to postgres"), assistant("Noted."))
    recall.add(NEW, "--thread", thread, "--builds-on", recall.add(OLD))
    recall.found("billing", "--scope", thread)
    ui = page()
    assert ui.shows("Formed in this dialogue") and ui.shows("we moved billing to postgres")
    ui.find(QTabBar, "Views").setFocus()
    ui.press("Right")
    assert ui.shows("billing, database")
    ui.press("Right")
    assert ui.shows("query · retrieved, visible")


def test_import_consolidate_and_install(recall, page, home):
    home.summary("Always run the linter before you commit.", "Always run the linter before committing.")
    ui = page()
    ui.menu("Import Codex's memory")
    assert ui.shows("3 passages")
    ui.press("C")
    ui.click("Also merge")
    ui.click("Apply")
    assert len(recall.found("linter")) == 1
    ui.menu("Add recall to Codex")
    ui.click("Preview")
    assert ui.shows("inspector_recall")
    ui.press("Ctrl+Return")
    assert "inspector_recall" in (home.path / "config.toml").read_text()
