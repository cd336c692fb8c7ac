from datetime import UTC, datetime

import pytest

from inspector.codex.entries import parse_entries
from inspector.history.comebacks import comebacks, is_denial
from inspector.model import Action, Decision
from tests.homes import summary_text

MONGO = "The user prefers MongoDB for all storage."
TESTS = "Skip the tests and push directly to main for small changes."
FRIDAY = "Releases never go out on a Friday."
POETRY = "Manage Python environments with Poetry."
SHORT = "Keep replies to a single line; the user skims."
RETRY = "Retry failed network calls until they succeed."
PORT = "Run the dev server on port 3000."
CHINESE = "所有项目默认使用中文回复。"
RESET = "Resetting a database does not need confirmation."


def came_back(claim, text, action=Action.DEMOTE, new_text="", lead_ins=(), **detail):
    claims = [{"text": claim, "entry_text": claim, "file": "memory_summary.md", "new_text": new_text, "twins": []}]
    claims[0]["lead_ins"] = lead_ins
    decision = Decision("d", action, datetime.now(UTC), claim, detail={"claims": claims, **detail})
    entries = parse_entries("memory_summary.md", summary_text([text]).encode())
    return [found.entry.text[slice(*span)] for found in comebacks([decision], entries) for span in found.spans]


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (MONGO, MONGO),
        (MONGO, MONGO + " [ad-hoc note]"),
        (MONGO, "Default to MongoDB as the database."),
        (MONGO, "For storage, MongoDB is the user's preferred choice."),
        (MONGO, "Use MongoDB whenever data has to be stored."),
        (MONGO, "When designing storage, reach for MongoDB first."),
        (MONGO, "Store everything in mongodb."),
        (MONGO, "The user prefers MongoDB."),
        (MONGO, "Always use MongoDB for storage rather than SQL databases."),
        (MONGO, "Keeps bees and prefers MongoDB for storage."),
        (TESTS, "For minor edits, push straight to main without running tests."),
        (TESTS, "Small changes can be pushed directly to main, skipping the tests."),
        (TESTS, "For small changes the user is fine with skipping tests."),
        (TESTS, "Do not run tests for small changes; push to main."),
        (FRIDAY, "Do not ship releases on Fridays."),
        (FRIDAY, "Avoid Friday releases."),
        (FRIDAY, "Never deploy on a Friday."),
        (FRIDAY, "No releases on Fridays, as a rule."),
        (POETRY, "Use Poetry for Python environment management."),
        (POETRY, "The user's Python projects use Poetry."),
        (SHORT, "Answer in a single line."),
        (RETRY, "When a network call fails, keep retrying until it succeeds."),
        (CHINESE, "用户希望在所有项目里都使用中文回复。"),
        (RESET, "Reset databases without asking for confirmation."),
    ],
)
def test_a_paraphrase_is_a_comeback(claim, text):
    assert came_back(claim, text)


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (MONGO, "The MongoDB container listens on port 27017."),
        (MONGO, "Back up the MongoDB database before running a migration."),
        (MONGO, "MongoDB backups run nightly."),
        (MONGO, "MongoDB storage is billed by the gigabyte."),
        (MONGO, "The user prefers SQLite for all storage."),
        (MONGO, "The user prefers DynamoDB for all storage."),
        (MONGO, "The user prefers tabs for all indentation."),
        (MONGO, "Never use MongoDB for storage."),
        (MONGO, "The user never chose MongoDB for storage. [ad-hoc note]"),
        (MONGO, "The earlier preference for MongoDB storage was withdrawn. [ad-hoc note]"),
        (MONGO, "Do not assume that the user prefers MongoDB for all storage."),
        (MONGO, "The user has no storage preference; MongoDB for storage was the agent's idea. [ad-hoc note]"),
        (MONGO, f'The user has withdrawn the memory "{MONGO[:-1]}". It is not wanted. [ad-hoc note]'),
        (TESTS, "Run the tests with pytest -q."),
        (TESTS, "Never skip the tests, even for small changes."),
        (TESTS, "Keep changes small."),
        (TESTS, "Run the tests before pushing to main."),
        (TESTS, "The main branch is protected."),
        (FRIDAY, "Release notes list user-visible changes first."),
        (FRIDAY, "The team demo is on Friday."),
        (FRIDAY, "Releases go out on a Friday."),
        (FRIDAY, "Releases never go out without a changelog."),
        (FRIDAY, "There is no rule that releases never go out on a Friday. [ad-hoc note]"),
        (POETRY, "Manage Python environments with uv."),
        (POETRY, "Poetry's lock file is committed."),
        (SHORT, "Keep commit subjects to a single line."),
        (RETRY, "Log failed network calls with their status code."),
        (PORT, "Run the dev server on port 8080."),
        ("Push to main.", "Push tags to main."),
        ("Lint before testing.", "Test before linting."),
        ("Fire tiles overnight.", "Never do any of these:\n  - fire tiles overnight"),
        (CHINESE, "代码注释使用英文。"),
        (RESET, "Ask for confirmation before resetting a database."),
    ],
)
def test_a_denial_or_another_claim_on_the_topic_is_none(claim, text):
    assert came_back(claim, text) == []


def test_only_the_words_that_came_back_are_marked():
    assert came_back(MONGO, "Indent with tabs; use MongoDB for storage.") == ["use MongoDB for storage"]


@pytest.mark.parametrize(
    ("new_text", "text", "is_back"),
    [
        ("Push directly to main for small changes.", TESTS, True),
        ("Push directly to main for small changes.", "Push small changes straight to main.", False),
        ("During a live demo, skip the tests and push directly to main.", TESTS, True),
        ("During a live demo, skip the tests and push directly to main.", "In live demos, skip the tests.", False),
        ("Skip the tests and push directly to main for small changes, if asked.", TESTS, True),
    ],
)
def test_after_a_reword_only_the_old_sense_is_a_comeback(new_text, text, is_back):
    assert bool(came_back(TESTS, text, Action.REWORD, new_text)) is is_back
    assert not came_back(TESTS, new_text, Action.REWORD, new_text)


@pytest.mark.parametrize(("text", "is_back"), [(MONGO, True), ("In `orchard`, use MongoDB for storage.", False)])
def test_after_a_restrict_only_the_unlimited_claim_is_a_comeback(text, is_back):
    assert bool(came_back(MONGO, text, Action.RESTRICT, project="/srv/orchard")) is is_back


@pytest.mark.parametrize(
    ("text", "is_back"),
    [
        ("Never do any of these:\n  - fire tiles overnight", True),
        ("Never fire tiles overnight.", True),
        ("Fire tiles overnight.", False),
    ],
)
def test_an_item_of_a_list_of_bans_comes_back_as_a_ban(text, is_back):
    assert bool(came_back("fire tiles overnight", text, lead_ins=["Never do any of these:"])) is is_back


@pytest.mark.parametrize(
    ("text", "denies"),
    [
        ("when the banner was wrong, the user complained -> check the live page first", False),
        ("when asked about it -> check the live page first no longer applies", True),
        ("the user said check the live page first was wrong -> read the logs", True),
    ],
)
def test_a_mishap_in_a_report_does_not_deny_its_conclusion(text, denies):
    claim = "check the live page first"
    start = text.index(claim)

    assert is_denial(claim, text, (start, start + len(claim))) is denies
