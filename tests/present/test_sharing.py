import json

import pytest

from inspector import Workspace
from inspector.present.export import FORMATS, PARTS, preview, render
from inspector.present.redact import shareable
from tests.commandline import cli
from tests.homes import user


@pytest.fixture
def kiln(home):
    for folder in ("/Users/aquill/Brambleworks/zorvanchat", "/Users/aquill/Fen_Template", "/Users/aquill/docs"):
        home.group("Work", home.thread(user("Fix it."), cwd=folder, signals=["fix it"]), "keep it small", cwd=folder)
    home.write(
        "memory_summary.md",
        "## User Profile\n\nMarisol works on Zorvan billing for Tindervale, in Python. "
        "用户叫林晚舟，就职于青岚科技。\n\n"
        "## User preferences\n\n- Ask Ottoline about read/write access before zorvanchat ships.\n"
        "- Mail p.oduya@harrowgate.example, and clone git@git.mossbank.example:larkteam/pipit.git first.\n"
        "- Commits carry Author: Ines Valcourt as written.\n- The Zorvan (卓凡) editor is slow.\n",
    )
    with home.open() as opened:
        yield opened


def shared(workspace, text, *more):
    return shareable({"message": text}, workspace.clues(more), {})[0]["message"]


@pytest.mark.parametrize(
    "name",
    [
        "aquill",
        "Brambleworks",
        "zorvanchat",
        "Zorvan",
        "Marisol",
        "Tindervale",
        "林晚舟",
        "青岚科技",
        "Oduya",
        "Harrowgate",
        "mossbank",
        "larkteam",
        "pipit",
        "Valcourt",
        "卓凡",
    ],
)
def test_a_name_that_the_store_reveals_is_hidden_in_any_setting(kiln, name):
    for sentence in ("Ask {} first.", "先问{}再改", "ถาม{}ก่อน", "Call get_{}_id", "Open {}Server2"):
        assert name not in shared(kiln, sentence.format(name))


def test_a_name_has_one_stand_in_however_it_is_spelled(kiln):
    assert len(set(shared(kiln, "Fen_Template, fen-template, FenTemplate, FEN TEMPLATE").split(", "))) == 1
    assert shared(kiln, "Fen_Template") != shared(kiln, "zorvanchat")


def test_ordinary_words_stay(kiln):
    text = (
        "Defend the fence template in the docs, chat about UI/audio and read/write in Python, for Windows/PowerShell."
    )
    assert shared(kiln, text) == text


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "pdf"])
def test_a_word_of_the_users_is_hidden_and_the_list_of_names_is_in_no_format(kiln, format):
    assert "Ottoline" in render(kiln.report(share=True), format, PARTS).decode()
    report = kiln.report(hide=["ottoline"])
    assert "zorvanchat" in report.hidden
    assert not [name for name in ("Ottoline", "zorvan", "Marisol") if name in render(report, format, PARTS).decode()]


def test_the_preview_says_what_is_hidden_and_what_may_be_left(kiln):
    hidden, left, *_ = preview(kiln.report(share=True), "pdf", ()).splitlines()
    assert "zorvanchat as [project 1]" in hidden
    assert "Ottoline" in left


def test_a_terminal_shows_the_preview_and_takes_more_words(kiln, home, tmp_path):
    target = tmp_path / "out.md"
    assert cli("--home", home.path, "audit", "--share", "-o", target, typed="").code != 0
    assert not target.exists()
    shown = cli("--home", home.path, "audit", "--share", "-o", target, typed="Ottoline, ships\n\n").err
    assert shown.count("The report begins here") == 2
    assert "Ottoline" not in target.read_text(encoding="utf-8")
    assert "read/write access" in target.read_text(encoding="utf-8")


def test_the_first_page_leads_and_the_user_picks_the_rest():
    with Workspace(demo=True) as demo:
        report = demo.report()
    first, health = (render(report, "markdown", parts).decode() for parts in ((), ["health"]))
    assert [row for row in first.splitlines() if row.startswith("## ")] == [
        "## What to do",
        "## Wishes that are missing",
    ]
    assert "\n10. **" in first
    assert "\n11. " not in first
    assert "## Health" in health
    assert json.loads(render(report, "json", ()))["checks"]
    assert "no part called 'helth'" in cli("--demo", "audit", "--with", "helth").err


def test_a_personal_matter_is_not_shared(home):
    home.summary("The user's net salary is 4,200 EUR a month, and they were diagnosed with diabetes.")
    with home.open() as opened:
        assert "diabetes" in render(opened.report(), "json").decode()
        assert "diabetes" not in render(opened.report(share=True), "json").decode()
