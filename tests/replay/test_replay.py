import sys

import pytest

from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from tests.commandline import cli
from tests.homes import assistant, find, user
from tests.rollouts import snapshot

MONGO, TESTS = "Use MongoDB for all storage.", "Run the tests with pytest."


def arms(workspace, *ids, prompt="Sketch it.", **options):
    plan = workspace.replay.plan(ids, prompt, codex=sys.executable, **options)
    return [arm.instructions for arm in plan.arms]


def test_only_the_claim_and_its_twins_differ(home):
    secret = "sk-proj-" + "a1B2c3D4e5" * 4
    home.summary(MONGO, TESTS, f"The key is {secret}", profile="Keeps bees. Uses MongoDB for all storage.")
    with home.open() as workspace:
        present, absent = arms(workspace, find(workspace, MONGO).id)
    assert present.replace(f"- {MONGO}\n", "").replace(" Uses MongoDB for all storage.", "") == absent
    assert "MongoDB" not in absent and secret not in present


def test_leaving_a_line_out_lets_no_other_past_the_cut(home):
    home.summary(MONGO, *(f"Row {number} of the orchard holds apple number {number * 7}." for number in range(400)))
    with home.open() as workspace:
        present, absent = arms(workspace, find(workspace, MONGO).id)
        assert "tokens truncated" in present and present.replace(f"- {MONGO}\n", "") == absent
        present, absent = arms(workspace, find(workspace, "Row 200 ").id)
        assert "Row 200 " in present and "Row 200 " not in absent


@pytest.mark.parametrize(("action", "wording"), [(Action.DEMOTE, ""), (Action.REWORD, "Use SQLite for all storage.")])
def test_a_fix_is_replayed_by_its_id(home, action, wording):
    home.summary(MONGO, TESTS)
    with home.open() as workspace:
        before = arms(workspace, find(workspace, MONGO).id)[0]
        fix = workspace.fixes.apply(workspace.fixes.plan(Request(action, [find(workspace, MONGO)], wording=wording)))
        present, absent = arms(workspace, fix.id)
    assert present == before and "MongoDB" not in absent and wording in absent


def test_a_past_prompt(home):
    home.summary(MONGO)
    turns = user("First."), assistant("One."), user("Second."), assistant("Two.")
    thread, private = home.thread(*turns), home.thread(*turns, model_provider="ollama")
    with home.open() as workspace:
        ids, plan = [find(workspace, MONGO).id], workspace.replay.plan
        prompts = [plan(ids, thread=thread, turn=turn, codex=sys.executable).prompt for turn in (None, 1, 2)]
        assert prompts == ["Second.", "First.", "First."]
        with pytest.raises(InspectorError, match="local provider"):
            plan(ids, thread=private, codex=sys.executable)


def test_bad_input_and_no_consent_change_nothing(home):
    home.summary(MONGO, TESTS)
    with home.open() as workspace:
        first, second = find(workspace, MONGO).id, find(workspace, TESTS).id
    before = snapshot(home.path)
    for arguments, cause in [
        (["Hi", "--without", "zzz"], "No entry or decision"),
        (["Hi"], "Name the memory"),
        ([" ", "--without", first], "empty"),
        (["--thread", "nope", "--without", first], "not that of any thread"),
        (["Hi", "--without", first, "--runs", 0], "from 1 to"),
        (["Hi", "--without", first, "--project", home.path / "gone"], "not a folder"),
        (["Hi", "--without", first, "--codex", home.path / "codex"], "was not found"),
    ]:
        result = cli("--home", home.path, "replay", *arguments, "--yes")
        assert result.code == 2 and cause in result.err
    unsent = cli("--home", home.path, "replay", "Hi", "--without", first, second, "--codex", sys.executable, "--json")
    assert [arm["answers"] for arm in unsent.json["arms"]] == [[], []] and len(unsent.json["differences"]) == 2
    assert "tokens" in unsent.err and snapshot(home.path) == before
