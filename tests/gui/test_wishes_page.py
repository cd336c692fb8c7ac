"""Tell it what to remember, and check that it stuck."""

import inspect
import os
import shlex
import subprocess
import sys

import pytest

from inspector import Workspace
from inspector.model import Action
from inspector.model.plan import Request
from tests.fix.helpers import snapshot
from tests.homes import user
from tests.wishes.test_wishes import ASK, SAID, answer

RULE = "From now on, never deploy the <b>kiln</b> service on a Friday."
AGAINST = "Edit files at once, without asking."


@pytest.fixture
def wished(home):
    home.thread(user(RULE))
    home.file = home.summary("Use metric units.", AGAINST)
    return home


def name_a_model(home):
    script, sent = home.path.parent / "model.py", home.path.parent / "sent"
    script.write_text(
        f"import json, sys\n{inspect.getsource(answer)}\nopen({str(sent)!a}, 'w').close()\n"
        f"print(answer(sys.stdin.buffer.read().decode(), {ASK!a}, {SAID!a}, against={AGAINST!a}))\n"
    )
    with Workspace(home.path) as workspace:
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        workspace.settings.set("judge.command", join([sys.executable, str(script)]))
    return sent


def test_a_wish_is_remembered_in_edited_words_and_put_back_once_codex_drops_it(open_window, wished):
    before = snapshot(wished.path)
    ui = open_window(wished.path, page="wishes")
    assert ui.shows("Possible wishes") and ui.shows("<b>kiln</b>")
    ui.press("R")
    ui.type(" Ever.")
    ui.press("Return")
    assert snapshot(wished.path) == before
    ui.press("Return")
    assert "on a Friday. Ever." in wished.file.read_text()
    assert ui.shows("Codex is told") and not ui.shows("Possible wishes")
    ui.go("decisions")
    assert ui.shows("too early to tell") and ui.shows("Remembered")
    wished.summary("Use metric units.")
    ui.host.reload()
    ui.settle()
    assert ui.shows("Codex dropped it")
    ui.press("A", "Return")
    assert "on a Friday. Ever." in wished.file.read_text() and not ui.shows("Codex dropped it")


def test_a_wish_is_dismissed_and_brought_back(open_window, wished):
    ui = open_window(wished.path, page="wishes")
    ui.press("X")
    assert not ui.shows("Possible wishes")
    ui.click_row("Dismissed")
    if not ui.shows("kiln"):
        ui.press("Right")
    ui.click_row("kiln")
    ui.click("Bring it back")
    assert ui.shows("Possible wishes")


def test_a_model_is_asked_only_after_consent_and_the_contradiction_opens(open_window, wished):
    for day in (1, 2):
        wished.thread(user(f"Look at crash {day}, but {SAID}"), day=day)
    sent = name_a_model(wished)
    ui = open_window(wished.path, page="wishes")
    ui.click("Ask a model")
    assert ui.shows("3 typed turns") and ui.shows("Where it goes")
    ui.press("Escape")
    assert not sent.exists()
    ui.click("Ask a model")
    ui.click("Send")
    ui.click_row(ASK)
    assert ui.shows("Memory says otherwise") and ui.shows("Said in 2 conversations") and ui.shows(SAID)
    ui.click("Fix this memory")
    assert ui.page_name == "memory" and ui.shows(AGAINST)


def test_with_nobody_to_ask_enter_closes(open_window, wished):
    with Workspace(wished.path) as workspace:
        workspace.settings.set("judge.command", "no-such-model")
    ui = open_window(wished.path, page="wishes")
    ui.press("A")
    assert ui.shows("nobody to ask")
    ui.press("Return")
    assert not ui.dialog


def test_free_text_is_remembered_where_there_is_no_wish(open_window, home):
    file = home.summary("Use metric units.")
    ui = open_window(home.path, page="wishes")
    assert ui.shows("No wishes yet")
    ui.press("N")
    ui.type("Answer in Dutch.")
    ui.press("Return", "Return")
    assert "Answer in Dutch." in file.read_text()


def test_an_exclusion_shows_its_new_conversations(open_window, home, tmp_path):
    home.summary("Use metric units.")
    (folder := tmp_path / "diary").mkdir()
    with Workspace(home.path) as workspace:
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.EXCLUDE, project=str(folder))))
    ui = open_window(home.path, page="decisions")
    assert ui.shows("Left out of memory") and not ui.shows("Leave the new ones out")
    home.thread(user("Dear diary"), cwd=str(folder))
    ui.host.reload()
    ui.settle()
    assert ui.shows("1 new conversation") and ui.shows("Leave the new ones out")


def test_a_project_rule_that_still_goes_everywhere_leads_to_the_guard(open_window, home, tmp_path):
    home.summary("Use metric units.")
    (folder := tmp_path / "orchard").mkdir()
    with Workspace(home.path) as workspace:
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.REMEMBER, wording="Use pnpm.", project=str(folder))))
    ui = open_window(home.path, page="decisions")
    assert ui.shows("Still sent to every project: 1 project rule")
    ui.click("Set up the guard")
    assert ui.shows("hooks.json")
    ui.press("Escape")


@pytest.mark.parametrize("page", ["health", "sees"])
def test_a_summary_that_is_cut_offers_trim(open_window, home, page):
    home.summary(*(f"Rule {number} {'x' * 95}" for number in range(110)))
    ui = open_window(home.path, page=page)
    if page == "health":
        assert not ui.shows("Stray files")
        ui.click_row("Summary size")
    ui.click("Trim")
    assert ui.dialog
    ui.press("Escape")
