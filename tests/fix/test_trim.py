import json

import pytest

from inspector import Workspace
from inspector.codex.injection import as_sent
from inspector.history.graph import Edit, edits_of
from inspector.model import Action, InspectorError
from inspector.model.plan import Request, State
from tests.commandline import cli
from tests.fix.helpers import MONGO, PYTEST, find, notes, snapshot, standing, undo
from tests.homes import HomeBuilder, summary_text, user

TOPIC = "Harvest table: crates, weighing, orchard gate"
DESC = "desc: Crates are weighed at the orchard gate."
LEARNT = "learnings: The scale rounds to whole kilograms, 秤只显示整数."
INDEX = f"\n### /srv/orchard\n\n#### 2026-03-02\n\n- {TOPIC}\n  - {DESC}\n  - {LEARNT}\n"


def overfill(home, over, *preferences, index=INDEX, tips=(), newline="\n", limit=10_000):
    """Write a summary that is `over` bytes too large."""

    def text(padding):
        return summary_text([*preferences, PYTEST], "é" + "x" * padding, tips, index).replace("\n", newline)

    return home.write("memory_summary.md", text(limit + over - len(text(0).strip().encode())))


def trim(workspace, **options):
    workspace.reload()
    return workspace.fixes.plan(Request(Action.TRIM, **options))


def ticked(plan):
    return [twin.text for twin in plan.twins if twin.ticked]


@pytest.fixture
def home(home):
    thread = home.thread(user("Sketch the harvest table."), signals=[])
    home.group("Harvest table", thread, knowledge=["weighing", DESC[6:], LEARNT[11:]])
    return home


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("over", "gone"), [(1, [DESC]), (70, [LEARNT]), (100, [DESC, LEARNT]), (170, [TOPIC, DESC, LEARNT])]
)
def test_no_more_goes_than_is_needed_and_undo_gives_back_the_bytes(home, workspace, newline, over, gone):
    file = overfill(home, over, newline=newline)
    before = snapshot(home.path)
    cut, plan = workspace.room.cut(), trim(workspace)
    assert (cut.over, cut.sent, ticked(plan), plan.over) == (over, as_sent(file.read_bytes()), gone, 0)
    assert [entry.kind for entry in cut.entries] == ["profile"]
    workspace.fixes.apply(plan)
    after = file.read_bytes().decode()
    assert not as_sent(after.encode()).cut and after.count("\n") == after.count(newline)
    assert ("###" in after) == (TOPIC not in gone) and "## What's in Memory" in after
    assert "Nothing was withdrawn" in notes(home.store)[0] and "Harvest" not in notes(home.store)[0]
    undo(workspace)
    assert snapshot(home.path) == before


def test_a_summary_that_fits_needs_nothing(home, workspace):
    overfill(home, 0)
    plan = trim(workspace)
    assert plan.is_empty and not plan.twins and not plan.warnings and "fits" in plan.title


@pytest.mark.parametrize("fact", ["Pears bruise when stacked, so pack them in felt.", f"{LEARNT[11:]} Use `tare_v2`."])
def test_a_topic_stays_while_a_line_under_it_is_held_nowhere_else(home, workspace, fact):
    overfill(home, 170, index=INDEX.replace(LEARNT, f"learnings: {fact}"))
    plan = trim(workspace)
    assert ticked(plan) == [DESC] and plan.over == 170 - len(f"  - {DESC}\n")
    assert f"{plan.over} bytes too large" in plan.warnings[0]


def test_a_preference_goes_only_if_ticked_even_if_it_is_a_repeat(home, workspace):
    file = overfill(home, 60, MONGO, MONGO, tips=[PYTEST, "Read the log first."], index="")
    plan = trim(workspace)
    assert ticked(plan) == [PYTEST] and plan.over
    repeat = next(twin for twin in plan.twins if twin.text == MONGO and "repeats" in twin.reason)
    workspace.fixes.apply(workspace.fixes.replan(plan, also=[repeat.id]))
    assert [file.read_text().count(each) for each in (MONGO, PYTEST, "Read the log")] == [1, 1, 1]
    assert not workspace.room.cut().over


def test_a_repeat_stays_when_the_line_that_it_repeats_is_ticked(home, workspace):
    overfill(home, 500, tips=[PYTEST], index="")
    assert ticked(trim(workspace, also=frozenset([find(workspace, PYTEST).id]))) == [PYTEST]


def test_another_line_goes_in_place_of_a_skipped_one_and_its_topic_stays(home, workspace):
    overfill(home, 170)
    assert ticked(trim(workspace, skip=frozenset([find(workspace, DESC).id]))) == [LEARNT]


def test_the_index_entry_of_a_dead_project_goes_last(home, workspace):
    home.thread(user("Fire the kiln."), cwd="/srv/kiln", day=-200, signals=[])
    index = f"{INDEX}\n### /srv/kiln\n\n#### 2025-08-01\n\n- Glaze chart: cones, firing, cooling\n"
    overfill(home, 10, index=index)
    assert ticked(trim(workspace)) == [DESC]
    overfill(home, 250, index=index)
    assert "kiln is idle" in trim(workspace).twins[-1].reason and not trim(workspace).over


def test_a_line_that_returns_is_no_comeback(home, workspace):
    overfill(home, 100)
    decision = workspace.fixes.apply(trim(workspace))
    overfill(home, 100)
    assert standing(workspace, decision).state is not State.CAME_BACK and not decision.claims
    assert "came-back" not in [finding.rule for finding in workspace.audit().findings]


def test_in_v2_an_entry_goes_only_if_its_rollout_summary_is_there(tmp_path):
    home = HomeBuilder(tmp_path / "v2", "memories_v2")
    thread = home.thread(user("Sketch it."), signals=["Design the harvest table."])
    held = f"rollout_summaries/{home.summaries[thread]} — Harvest table design; thread_id={thread}"
    file = overfill(home, 0, index=f"- {held}\n- rollout_summaries/gone.md — Harvest table design\n", limit=9_999)
    with Workspace(home.path) as workspace:
        plan = trim(workspace)
        assert (file.stat().st_size, plan.cut.over, plan.cut.sent.cut, ticked(plan)) == (10_000, 1, "", [held])


@pytest.mark.parametrize(("data", "cause"), [(None, "no memory_summary.md"), (b"v1\n\xff", "not valid UTF-8")])
def test_a_summary_that_is_not_sent_is_refused(home, workspace, data, cause):
    if data:
        home.write("memory_summary.md", data)
    with pytest.raises(InspectorError, match=cause):
        trim(workspace)


def test_the_command_shows_the_cut_and_refuses_a_bad_id(home):
    file = overfill(home, 100)
    before = file.read_bytes()
    assert cli("--home", home.path, "trim", "--also", "nothing", "--yes").code == 2
    assert "100 cut out" in cli("--home", home.path, "trim").out and file.read_bytes() == before
    result = json.loads(cli("--home", home.path, "trim", "--yes", "--json").out)
    assert (result["cut"]["text"], result["fits"], result["applied"]) == ("x" * 100, True, True)


def test_history_knows_that_a_trimmed_line_was_removed(home, workspace):
    overfill(home, 1)
    decision = workspace.fixes.apply(trim(workspace))
    assert list(edits_of(decision)) == [Edit(decision.time, DESC, None)]
