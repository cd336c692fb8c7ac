"""A fix to Codex's memory holds for recall, however a passage came in."""

from datetime import UTC, datetime

import pytest

from inspector.model import Action, Decision
from inspector.model.plan import Request
from tests.commandline import cli
from tests.homes import find, user

MONGO, PYTEST = "Default to MongoDB as the database.", "Run pytest before every commit."
NEWER = "Default to PostgreSQL as the database."
ASKED = "which database should I default to?"
ROUTES = {
    "memory": lambda recall: recall("import", "--codex-memory"),
    "summary as a file": lambda recall: recall("import", recall.home / "memories" / "memory_summary.md"),
    "nested in a note": lambda recall: recall.note(f"- Habits:\n  - Write in grams.\n  - {MONGO}"),
    "in a paragraph": lambda recall: recall.note(f"We met on Monday. {MONGO} Ask Priya why."),
    "as a heading": lambda recall: recall.note(f"# {MONGO}\n\nIt is what we know."),
    "record": lambda recall: recall.load(MONGO),
    "by hand": lambda recall: recall.add(MONGO),
}


def fix(home, command, *arguments):
    with home.open() as workspace:
        entries = {"{}": find(workspace, "MongoDB").id} if "{}" in arguments else {}
    done = cli("--home", home.path, command, *(entries.get(each, each) for each in arguments), "--yes")
    assert done.code == 0, done.err


@pytest.mark.parametrize("route", ROUTES)
def test_a_demoted_claim_is_not_sent_until_the_fix_is_undone(recall, home, route):
    home.summary(MONGO, PYTEST)
    ROUTES[route](recall)
    fix(home, "demote", "{}")
    assert "MongoDB" not in recall.sent(ASKED)
    if route != "summary as a file":
        ROUTES[route](recall)
    assert "MongoDB" not in recall.sent(ASKED)
    fix(home, "undo")
    assert "MongoDB" in recall.hook(ASKED)


def test_a_twin_that_the_fix_took_along_is_not_sent(recall, home):
    twin = "ship without running the suite"
    recall.load(twin, PYTEST)
    claim = {"text": "Skip the tests.", "entry_text": "Skip the tests.", "file": "MEMORY.md", "twins": [twin]}
    record(home, Action.DEMOTE, claims=[claim])
    assert [each["text"] for each in recall("list")["passages"]] == [PYTEST]


def test_what_was_formed_in_a_forgotten_thread_is_not_sent(recall, home):
    thread = home.thread(user("use mongo"))
    recall.add(MONGO, "--thread", thread)
    record(home, Action.FORGET, thread=thread, threads=[thread], claims=[])
    assert "MongoDB" not in recall.sent(ASKED)


def record(home, action, **detail):
    with home.open() as workspace:
        workspace._context.ledger.save(Decision("d1", action, datetime.now(UTC), "a fix", detail=detail))


def test_only_the_new_wording_is_sent(recall, home):
    home.summary(MONGO)
    recall.load(MONGO, NEWER)
    fix(home, "reword", "{}", NEWER)
    assert recall.texts(ASKED) == [NEWER]


def test_a_restricted_claim_is_sent_only_with_its_limit(recall, home):
    home.summary(MONGO)
    recall.load(MONGO)
    fix(home, "restrict", "{}", "--project", "/srv/kiln")
    recall("import", "--codex-memory")
    (text,) = recall.texts(ASKED)
    assert "kiln" in text


def test_a_moved_claim_is_sent_only_from_where_it_was_moved_to(recall, home):
    home.summary(MONGO, PYTEST)
    recall("import", "--codex-memory")
    (project := home.path.parent / "kiln").mkdir()
    (project / ".git").mkdir()
    fix(home, "move", "{}", "--to", str(project / "AGENTS.md"))
    recall("import", project / "AGENTS.md")
    assert "MongoDB" not in recall.hook(ASKED) and "MongoDB" in recall.hook(ASKED, cwd=str(project.resolve()))


def test_the_opposite_and_another_order_are_still_recalled(recall, home):
    home.summary(MONGO, "Lint before testing.")
    recall.load("Never default to MongoDB as the database.", "Test before linting.")
    fix(home, "demote", "{}")
    with home.open() as workspace:
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "Lint")])))
    assert len(recall("list")["passages"]) == 2


@pytest.mark.parametrize(
    ("demoted", "is_sent"), [("Fire tiles overnight.", True), ("Never fire tiles overnight.", False)]
)
def test_an_item_is_compared_under_its_lead_in(recall, home, demoted, is_sent):
    home.summary(demoted)
    recall.note("Never:\n- fire tiles overnight")
    with home.open() as workspace:
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "tiles")])))
    assert bool(recall.hook("fire tiles overnight?")) == is_sent


def test_a_purged_claim_leaves_the_lead_ins_and_is_not_imported_again(recall, home):
    home.summary(MONGO, PYTEST)
    recall.note(note := f"# {MONGO}\n\nIt is what we know.\n\n# More\n\n- {MONGO}")
    with home.open() as workspace:
        decision = workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")])))
        workspace.fixes.purge(decision.id)
        store = workspace.data / "recall.sqlite"
    assert b"MongoDB" not in store.read_bytes()
    recall.note(note)
    assert b"MongoDB" not in store.read_bytes()


def test_a_demoted_claim_that_the_user_then_had_remembered_is_sent(recall, home):
    home.summary(MONGO, PYTEST)
    recall.load(MONGO)
    fix(home, "demote", "{}")
    fix(home, "remember", MONGO)
    assert "MongoDB" in recall.hook(ASKED)
    fix(home, "undo")
    assert "MongoDB" not in recall.sent(ASKED)


def test_the_copy_of_a_remembered_line_is_not_sent_once_that_is_undone(recall, home):
    home.summary(PYTEST)
    fix(home, "remember", MONGO)
    recall("import", "--codex-memory")
    fix(home, "undo")
    assert "MongoDB" not in recall.sent(ASKED)
    fix(home, "remember", MONGO)
    assert "MongoDB" in recall.hook(ASKED)
