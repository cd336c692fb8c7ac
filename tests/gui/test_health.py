import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit

from tests.homes import user
from tests.judge.judges import KEY, REPLY, judge, one_off


def test_the_first_problem_is_shown_with_what_to_do(open_window, home):
    home.summary("Use metric units.")
    home.write("MEMORY.md", "")
    (home.path / "config.toml").write_text("")
    ui = open_window(home.path, page="health")
    assert ui.shows("1 of 19 checks found a problem.") and ui.shows("Put `memories = true`")
    assert ui.page.checks.rows.hasFocus()
    ui.press("C")
    assert "switched off" in QGuiApplication.clipboard().text()
    (home.path / "config.toml").write_text("features.memories = true")
    ui.press("G")
    assert ui.shows("No check found a problem.")


def test_from_a_failed_extraction_to_its_conversation(open_window):
    ui = open_window(demo=True, page="health")
    ui.click_row("Extractions")
    ui.click("Show the conversations that failed")
    assert {row.badge for row in ui.page.threads.rows.rows()} == {"Failed"}
    assert ui.shows("Its extraction failed after")
    ui.press("O")
    assert ui.page_name == "conversations"


def test_threads_are_found_by_keyboard(open_window, home):
    home.thread(user("Count the <b>plums</b>"), source="exec")
    pears = home.thread(user("Count the pears"), signals=[])
    ui = open_window(home.path, page="health")
    ui.press("V")
    assert ui.shows("2 conversations") and ui.shows("that account is in the store")
    ui.press("Down")
    assert ui.shows("It ran through `codex exec`") and ui.shows("<b>plums</b>")
    ui.find(QLineEdit, "Filter threads").setFocus()
    ui.type("cherries")
    assert ui.shows("No conversation matches")
    ui.host.go_to_page("health", pears)
    ui.settle()
    assert [row.key for row in ui.page.threads.rows.rows()] == [pears]


def test_what_codex_sees_of_an_oversized_summary(open_window, home, tmp_path):
    home.summary(*(f"Rule {number} 😀 {'x' * 90}" for number in range(110)))
    (tmp_path / "orchard").mkdir()
    (tmp_path / "orchard" / "AGENTS.md").write_text("Use pnpm.")
    home.thread(user("Hello"), cwd=str(tmp_path / "orchard"))
    ui = open_window(home.path, page="sees")
    (marked,) = ui.find(QPlainTextEdit).extraSelections()
    assert marked.cursor.selectedText().strip("…").endswith("tokens truncated")
    assert ui.shows("of 10,000 bytes") and not ui.shows("Rule 55 ")
    ui.press("Down")
    assert ui.shows("Rule 55 ")
    ui.page.project.setFocus()
    ui.press("Down")
    ui.click_row("AGENTS.md")
    ui.press("C")
    assert QGuiApplication.clipboard().text() == "Use pnpm."


def test_what_codex_sees_when_memory_is_off(open_window, home):
    home.summary("Use metric units.")
    (home.path / "config.toml").write_text("")
    ui = open_window(home.path, page="sees")
    assert ui.shows("Memory is switched off") and not ui.shows("metric")


@pytest.fixture
def asking(open_window, home, tmp_path):
    """The dialog, opened from Review, with a scripted judge."""

    def open_it(*script):
        one_off(home)
        with home.open() as workspace:
            workspace.settings.set("judge.command", judge(tmp_path, *script))
        ui = open_window(home.path)
        ui.press("J")
        return ui

    return open_it


def test_a_second_opinion_is_previewed_sent_and_handed_to_reword(asking, home, tmp_path):
    ui = asking()
    shown = ui.find(QPlainTextEdit).toPlainText()
    assert "this time" in shown and KEY not in shown and not (tmp_path / "sent.txt").exists()
    ui.click("Send")
    assert (tmp_path / "sent.txt").read_bytes().decode() == shown
    assert ui.shows("A model's advice") and ui.shows("The memory looks faulty.")
    assert ui.button("Reword").hasFocus()
    ui.press("Escape", "J")
    assert ui.shows(REPLY["reason"])
    ui.press("Return")
    assert ui.find(QPlainTextEdit).toPlainText() == REPLY["wording"]
    assert REPLY["wording"] not in (home.store / "memory_summary.md").read_text()
    ui.press("Return", "Return")
    assert REPLY["wording"] in (home.store / "memory_summary.md").read_text()


def test_a_bad_reply_is_explained_and_can_be_asked_again(asking):
    ui = asking("I would rather not.")
    ui.press("Return")
    assert ui.shows("was discarded")
    ui.click("Ask again")
    assert ui.button("Send").isEnabled()
    ui.press("Escape")


def test_with_no_codex_there_is_nothing_to_send(asking, tmp_path):
    ui = asking()
    ui.host.settings.set("codex.binary", str(tmp_path / "no-codex"))
    ui.find(QComboBox, "Judge").setFocus()
    ui.press("Up")
    assert ui.shows("no-codex was not found") and not ui.button("Send").isEnabled()
    ui.press("Return", "Escape")
    assert not (tmp_path / "sent.txt").exists()


def test_stop_ends_a_judge_that_takes_too_long(asking, tmp_path):
    ui = asking(REPLY, "time.sleep(600)")
    ui.button("Send").click()
    ui.wait((tmp_path / "sent.txt").exists)
    ui.click("Stop")
    assert ui.dialog is None and not ui.host.jobs
