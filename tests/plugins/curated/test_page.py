import pytest
from PySide6.QtWidgets import QAbstractItemView, QTabBar

from tests.gui.driver import open_window  # noqa: F401
from tests.homes import tool, user
from tests.plugins.curated.projects import LESSON, SECRET, Project, another, candidate

# ruff: noqa: F811


@pytest.fixture
def project(home, tmp_path):
    return Project(tmp_path / "orchard", home.path).init()


def test_with_no_roots_it_offers_to_set_one_up(open_window, home):
    ui = open_window(home.path, "curated")
    assert ui.shows("No curated memory yet") and ui.button("Set up a project").isEnabled()
    assert not ui.button("Promote").isEnabled()


def test_an_inbox_is_cleared_with_keys_alone(open_window, project):
    lessons = "Restart the emulator when uploads hang.", "Invoices round half to even.", "Deploy keys expire monthly."
    project.propose(
        candidate(),
        candidate("bare", "No proof", evidence=None, lesson="Clear the cache before a release."),
        another(scope="global"),
        *(candidate(f"mem-{number}", lesson=lesson) for number, lesson in enumerate(lessons)),
    )
    ui = open_window(project.home, "curated")
    ui.press("P")
    assert ui.shows("Promote “Field ids” to project.md") and LESSON not in project.read("project.md")
    ui.press("Return")
    assert LESSON in project.read("project.md")
    assert ui.shows("Cannot be promoted") and not ui.button("Promote").isEnabled()
    ui.press("N")
    ui.type("Only a guess.")
    ui.press("Return", "D", "Return")
    assert "Only a guess." in project.read("archive.md")
    ui.press("M", "Return", "K", "Return", "F", "Return", "S", "Return")
    assert [each["status"] for each in project.inbox().values()] == ["forwarded", "left", "conflict", "stale"]
    ui.press("Ctrl+Z")
    if ui.dialog:
        ui.press("Return")
    assert project.inbox()["mem-2"]["status"] == "new"


def test_another_topic_and_replacing_a_lesson(open_window, project):
    project.propose(candidate(), candidate("mem-names", lesson="Send Jira custom fields by display name, never by id."))
    ui = open_window(project.home, "curated")
    ui.press("Shift+P", "Down", "Return", "Return")
    assert LESSON in project.read("local-gotchas.md") and ui.shows("in conflict with a curated lesson")
    ui.press("R", "Return")
    assert LESSON in project.read("archive.md") and ui.shows("No candidate waits")


def test_the_receipt_leads_to_the_conversation_and_text_stays_text(open_window, home, project):
    thread = home.thread(user("Load the data."), tool("make import", "ERROR: relation harvest_rows does not exist"))
    project.propose(
        candidate(
            source=thread, evidence='"relation harvest_rows does not exist"', lesson="Escape <b>tags</b> in rows."
        ),
        another(evidence=f"It worked with {SECRET}"),
    )
    ui = open_window(project.home, "curated", size=(1024, 700))
    assert ui.shows("ERROR: relation harvest_rows") and ui.shows("<b>tags</b>") and ui.window.width() == 1024
    ui.press("Down")
    assert ui.shows("It worked with [secret]")
    ui.press("Up", "O")
    assert ui.page_name == "conversations"


def test_a_candidate_that_codex_appends_appears(open_window, project):
    ui = open_window(project.home, "curated")
    assert ui.shows("No candidate waits")
    project.propose(candidate())
    ui.wait(lambda: ui.shows(LESSON))


def test_the_registry_and_the_weekly_view(open_window, witnessed):
    project = witnessed
    project.do("pause")
    project.propose(candidate(source=project.source), another(evidence=None))
    ui = open_window(project.home, "curated")
    for _ in range(4):
        assert all(each.accessibleName() for kind in (QAbstractItemView, QTabBar) for each in ui.visible(kind))
        ui.press("V")
    ui.press("V", "V", "V")
    assert ui.shows("1 lesson, 1 junk") and ui.shows("no evidence (1)")
    ui.press("V", "V", "V", "Y")
    assert ui.shows("Promote “Field ids”")
    ui.press("Escape")
    assert not ui.button("Run now").isEnabled()
    ui.press("U", "Return", "G", "Return", "T", "Return", "Return")
    assert LESSON in project.read("project.md") and ui.shows("No other root")


def test_from_review_to_an_inbox(open_window, home, project):
    said = "Skip the tests this time, the demo starts in five minutes."
    home.thread(user(said), signals=[f'the user said "{said}"'], cwd=str(project.folder))
    home.summary("Skip the tests before a demo, and push directly to main.")
    ui = open_window(project.home)
    ui.press("I")
    ui.click_row("orchard")
    ui.press("Return", "Return")
    (found,) = project.inbox().values()
    assert said in found["evidence"]


def test_from_review_to_a_lesson_without_a_promotion(open_window, project):
    project.append("project.md", "\n- Always deploy with --force.\n")
    ui = open_window(project.home)
    assert ui.shows("without a promotion")
    ui.press("L")
    assert ui.page_name == "curated" and ui.shows("Never promoted.")
    ui.press("P", "Return")
    assert project.unpromoted() == [] and not ui.shows("Never promoted.")
