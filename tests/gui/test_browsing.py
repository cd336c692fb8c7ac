"""Memory, Conversations and search."""

import json
import sys

import pytest
from PySide6.QtGui import QGuiApplication

from inspector.gui.kit import HighlightedText, Picker
from inspector.gui.pages.conversations_jobs import BATCH, TURNS_SHOWN
from inspector.projects.rules import ProjectRule
from tests.gui.orchard import MONGO, PYTEST, SAID_ONCE, SKIP, summary_of
from tests.homes import assistant, memory_block, rolled_back, summary_text, user

HOSTILE = '<img src="x.png"> <b>bold</b> ![shot](file:///etc/hosts) [link](https://example.invalid) &amp; __init__'
APP_SERVER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    messages = [{"id": asked.get("id"), "result": {"thread": {"id": "t"}}}]
    if asked["method"] == "thread/start":
        choice = "MongoDB" if "MongoDB" in asked["params"]["developerInstructions"] else "SQLite"
    if asked["method"] == "turn/start":
        used = {"total": {"inputTokens": 120, "outputTokens": 5}}
        messages.append({"method": "item/completed", "params": {"item": {"type": "agentMessage", "text": choice}}})
        messages.append({"method": "thread/tokenUsage/updated", "params": {"tokenUsage": used}})
        messages.append({"method": "turn/completed", "params": {"turn": {"status": "completed"}}})
    print(*map(json.dumps, messages), sep="\\n", flush=True)
"""


def pick(ui, name, text):
    picker = ui.find(Picker, name)
    picker.setFocus()
    ui.press("Home")
    for _ in range(picker.findText(text)):
        ui.press("Down")
    assert picker.currentText() == text


def titles(rows):
    return [row.title for row in rows.rows()]


def test_memory_opens_on_what_is_sent_and_holds_all_the_rest(open_window, orchard):
    orchard.write("extensions/ad_hoc/notes/2026-03-05T10-00-00-units.md", "Use **kilograms**.\n")
    ui = open_window(orchard.path, page="memory")
    sent = ui.page.tree.current()
    assert (sent.title, sent.badge) == ("Sent to every task", str(len(titles(ui.page.rows))))
    assert "Always run pytest -q before committing." in titles(ui.page.rows)
    with orchard.open() as workspace:
        assert sum(int(row.badge) for row in ui.page.tree.row_model.rows) == len(workspace.entries())
    ui.click_row("units.md")
    assert titles(ui.page.rows) == ["Use kilograms."]


def test_a_task_group_is_one_row_whose_count_matches(open_window, orchard):
    ui = open_window(orchard.path, page="memory")
    ui.click_row("Looked up when needed")
    assert [row.title for row in ui.page.tree.current().children] == ["Labels", "Orders", "Checks"]
    ui.click_row("Orders")
    assert ui.page.tree.current().badge == str(len(titles(ui.page.rows)))


def test_links_lead_down_the_chain_and_up_again(open_window, orchard):
    ui = open_window(orchard.path)
    ui.click("↓  Codex’s summary")
    assert ui.page_name == "memory"
    assert SAID_ONCE in ui.page.rows.current().title
    ui.click("↑  Summary")
    assert ui.page.rows.current().title == SKIP
    assert ui.page.tree.current().title == "Sent to every task"


def test_filters_narrow_by_project_kind_and_flag(open_window, orchard):
    ui = open_window(orchard.path, page="memory")
    pick(ui, "Project", "harbour")
    assert titles(ui.page.rows) == [PYTEST.replace("`", "")]
    ui.click("Clear filters")
    pick(ui, "Kind", "Knowledge")
    assert titles(ui.page.rows) == ["Orders are numbered from 1000. [Task 1]"]
    pick(ui, "Flag", "Flagged")
    assert ui.shows("No memory fits these filters")
    ui.click("Clear filters")
    ui.click_row("Sent to every task")
    ui.click_row(MONGO)
    ui.press("F")
    pick(ui, "Flag", "Flagged")
    assert titles(ui.page.rows) == [MONGO]


def test_a_withheld_rule_stands_under_its_project(open_window, orchard):
    rule = ProjectRule("/srv/harbour", "- Moor at the east quay.")
    with orchard.open() as workspace:
        (workspace.data / rule.file).parent.mkdir(parents=True)
        (workspace.data / rule.file).write_bytes(rule.data)
    ui = open_window(orchard.path, page="memory")
    ui.click_row("harbour")
    assert ui.shows("Sent only in harbour · 1 memory")
    assert ui.find(HighlightedText, "The memory").toPlainText() == "Moor at the east quay."


def test_a_project_filter_takes_in_its_worktrees(open_window, orchard):
    orchard.thread(user("Paint the buoys."), cwd=str(orchard.path / "worktrees" / "1a2b" / "harbour"), day=4)
    ui = open_window(orchard.path, page="conversations")
    pick(ui, "Project", "harbour")
    assert titles(ui.page.threads) == ["Paint the buoys.", "From now on, always run pytest -q before committing."]
    assert ui.shows("2 conversations")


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


def test_each_voice_in_a_message_is_named(open_window, home):
    home.thread(user("PLEASE IMPLEMENT THIS PLAN:\nDig the pond."), assistant("Dug."))
    ui = open_window(home.path, page="conversations")
    assert ui.shows("Dig the pond. | Codex’s own words, quoted in your message")
    assert ui.shows("Dug. | Codex |")


def test_a_threads_memories_lead_with_what_mattered(open_window, orchard):
    orchard.thread(memory_block(summary_text([PYTEST, SKIP])), user("Plan the stock list."), day=5)
    ui = open_window(orchard.path, page="conversations")
    first, *_, last = ui.page.influences.rows.row_model.rows
    assert (first.subtitle, first.badge, first.children[0].title) == ("Worth a look", "1", SKIP)
    assert last.subtitle == "Sent, with no sign of use" and last.children[0] not in ui.page.influences.rows.rows()
    ui.click_row(SKIP)
    assert ui.find(HighlightedText, "The memory").toPlainText() == SKIP


def blamed(open_window, orchard):
    """Asked about the first of two answers."""
    turns = user("Plan the stock list."), assistant("It goes into MongoDB."), user("Thanks."), assistant("Welcome.")
    orchard.thread(memory_block(summary_text([MONGO, PYTEST])), *turns, day=5)
    ui = open_window(orchard.path, page="conversations")
    ui.click_row("It goes into MongoDB.")
    ui.click("Why did it do that?")
    return ui


def test_a_turn_is_explained_and_its_cause_removed(open_window, orchard):
    ui = blamed(open_window, orchard)
    (suspect,) = ui.page.influences.rows.rows()
    assert suspect.title.startswith(MONGO) and "uses “MongoDB” from it" in suspect.title
    ui.click_row(MONGO)
    ui.press("D", "Return")
    assert MONGO not in summary_of(orchard)
    assert ui.shows("It is no longer in memory") and not ui.page.influences.memory.isVisible()
    ui.click_row("Welcome.")
    ui.press("Y")
    assert ui.shows("Nothing explains it")


def test_a_model_ranks_the_suspects_after_consent(open_window, orchard, tmp_path):
    answer = {"suspects": [{"line": 1, "reason": "It names the database.", "quotes": ["It goes into MongoDB."]}]}
    (judge := tmp_path / "judge.py").write_text(f"import sys; sys.stdin.read(); print({json.dumps(answer)!r})")
    with orchard.open() as workspace:
        workspace.settings.set("judge.command", f'"{sys.executable}" "{judge}"')
    ui = blamed(open_window, orchard)
    ui.click("Ask a model why")
    assert ui.shows("Where it goes")
    ui.click("Send")
    assert ui.shows("It names the database.")
    ui.press("F5")
    assert ui.shows("It names the database.")


def with_codex(orchard, program, script):
    if sys.platform == "win32":
        pytest.skip("the stand-in for Codex is a script")
    program.write_text(f"#!{sys.executable}{script}")
    program.chmod(0o755)
    with orchard.open() as workspace:
        workspace.settings.set("codex.binary", str(program))


def test_stopping_a_replay_keeps_the_prompt(open_window, orchard, tmp_path):
    with_codex(orchard, tmp_path / "program", APP_SERVER.replace("turn/completed", "turn/pondering"))
    ui = open_window(orchard.path)
    ui.click("Try without it")
    ui.type("Ship the fix.")
    ui.click("Continue")
    ui.button("Send").click()
    ui.wait(lambda: ui.shows("Waiting for Codex: 1 of 6"))
    ui.click("Stop")
    assert ui.shows("Ship the fix.") and not ui.host.is_running("replay")
    ui.click("Cancel")


def test_a_suspect_is_replayed_side_by_side(open_window, orchard, tmp_path):
    with_codex(orchard, tmp_path / "program", APP_SERVER)
    ui = blamed(open_window, orchard)
    ui.click_row(MONGO)
    ui.click("Try this task without")
    pick(ui, "Runs", "1 run of each")
    ui.click("Continue")
    assert ui.shows("Plan the stock list.") and ui.shows("tokens, plus the answers")
    ui.click("Send")
    assert ui.shows("Run 1, with it\nMongoDB\n120 tokens in, 5 out\nRun 1, without it\nSQLite")
    assert ui.shows("One run shows no effect")
    pick(ui, "Task", "A prompt that I type")
    assert not ui.button("Run again").isEnabled()
    ui.click("Close")


def test_a_conversations_folder_can_be_left_out(open_window, orchard):
    with orchard.open() as workspace:
        workspace.settings.set("codex.binary", sys.executable)
    ui = open_window(orchard.path, page="conversations")
    ui.click("Leave this folder out")
    assert ui.shows("harbour")
    ui.press("Escape")


def searching(open_window, home):
    ui = open_window(home.path)
    ui.window.session.index()
    ui.settle()
    ui.press("Ctrl+F")
    return ui


def test_search_highlights_and_opens_a_turn_by_keyboard(open_window, orchard):
    ui = searching(open_window, orchard)
    ui.type("schema")
    hit = ui.page.rows.current()
    assert [hit.title[start:end] for start, end in hit.spans] == ["schema"]
    ui.press("Return", "Return")
    assert "I chose MongoDB" in ui.page.reader.current().title


def test_search_leads_with_what_is_sent_and_a_result_can_be_removed(open_window, orchard):
    ui = searching(open_window, orchard)
    ui.type("mongodb")
    groups = [row.title for row in ui.page.rows.row_model.rows]
    assert groups == ["Sent to every task", "Elsewhere in memory", "In conversations"]
    ui.press("Return", "D", "Return")
    assert MONGO not in summary_of(orchard)
    assert not ui.shows("Sent to every task")


def test_search_suggests_a_spelling_and_escape_leaves_it(open_window, orchard):
    ui = searching(open_window, orchard)
    ui.type("mongdb")
    ui.click("Search for “mongodb”")
    assert ui.window.search.text() == "mongodb"
    assert ui.shows(MONGO)
    ui.press("Ctrl+F", "Escape")
    assert ui.page_name == "review"
    assert ui.page.rows.hasFocus()
