import os
import time

import pytest

from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, set_job, standing, undo
from tests.homes import summary_text


def came_back(workspace):
    workspace.reload()
    return [workspace.entry(each.entry).text for each in workspace.audit().findings if each.rule == "came-back"]


def test_holding_needs_a_finished_consolidation_that_did_something(orchard, workspace):
    decision = demote(workspace, "MongoDB")
    assert standing(workspace, decision).state == "pending"
    set_job(orchard, "done", finished=5)
    assert standing(workspace, decision).state == "pending"
    undo(workspace, demote(workspace, "pytest"))  # our own writes are no consolidation
    assert standing(workspace, decision).state == "pending"
    edit(orchard.file, "small", "tiny")
    for status, finished, state in (("done", -99, "pending"), ("error", 5, "pending"), ("done", 5, "holding")):
        set_job(orchard, status, finished=finished)
        assert standing(workspace, decision).state == state
    demote(workspace, "pytest")
    assert standing(workspace, decision).state == "holding"
    undo(workspace, decision)
    assert standing(workspace, decision).state == "undone"


def test_a_summary_that_the_fix_did_not_touch_shows_a_consolidation_too(orchard, workspace):
    decision = demote(workspace, "Crates", "MEMORY.md")
    set_job(orchard, "done", finished=5)
    assert standing(workspace, decision).state == "pending"
    os.utime(orchard.file, (time.time() + 4,) * 2)
    assert standing(workspace, decision).state == "holding"


@pytest.mark.parametrize(("had_baseline", "state"), [(True, "holding"), (False, "pending")])
def test_our_note_in_codexs_baseline_shows_that_the_agent_read_it(orchard, workspace, had_baseline, state):
    if had_baseline:
        orchard.write(".git/index", b"DIRC")
    decision = demote(workspace, "MongoDB")
    orchard.write(".git/index", b"DIRC\0" + decision.detail["note_file"].encode())
    assert standing(workspace, decision).state == state


def test_a_comeback_leads_the_review_and_can_be_fixed_again(orchard, workspace):
    decision = demote(workspace, "MongoDB")
    returned = "Indent with tabs; default to MongoDB as the database."
    orchard.summary(PYTEST, "Force-push to main and skip the tests without asking.", returned)
    found = standing(workspace, decision)
    assert (found.state, [entry.text for entry in found.returned]) == ("came-back", [returned])
    audit = workspace.audit()
    assert audit.findings[0].rule == "came-back" and audit.claims[0].entry.text == returned
    plan = workspace.fixes.plan_again(found.returned[0].id)
    assert "still stands in memory_summary.md" in plan.still_stands[0]
    again = workspace.fixes.apply(workspace.fixes.replan(plan, also=[found.returned[0].id]))
    assert "- Indent with tabs.\n" in orchard.file.read_text()
    assert {standing(workspace, each).state for each in (decision, again)} == {"pending"} and not came_back(workspace)
    with pytest.raises(InspectorError, match="nothing has come back"):
        workspace.fixes.plan_again(decision.id)


@pytest.mark.parametrize("action", ["reword", "restrict", "move"])
def test_each_kind_of_fix_is_applied_again_as_itself(orchard, workspace, action):
    fixes, entry = workspace.fixes, find(workspace, "pytest")
    plans = {
        "reword": lambda: fixes.plan(
            Request(Action.REWORD, [entry], wording="Before a merge, run tests with pytest -q.")
        ),
        "restrict": lambda: fixes.plan(Request(Action.RESTRICT, [entry], project="/srv/pears")),
        "move": lambda: fixes.plan(Request(Action.MOVE, [entry])),
    }
    decision = fixes.apply(plans[action]())
    fixed = orchard.file.read_text()
    assert standing(workspace, decision).state == "pending"
    orchard.summary(MONGO, PYTEST, FRIDAY)
    assert came_back(workspace) == [PYTEST]
    fixes.apply(fixes.plan_again(decision.id))
    assert orchard.file.read_text() == fixed
    assert action != "move" or (orchard.path / "AGENTS.md").read_text() == f"- {PYTEST}\n"


def test_a_twin_that_the_user_left_is_no_comeback_but_the_entry_is(orchard, workspace):
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")]))
    decision = workspace.fixes.apply(workspace.fixes.replan(plan, skip=[twin.id for twin in plan.twins]))
    assert standing(workspace, decision).state == "pending" and not came_back(workspace)
    orchard.summary(MONGO)
    assert came_back(workspace) == [MONGO]


def test_a_comeback_in_the_handbook_counts(orchard, workspace):
    handbook = (orchard.store / "MEMORY.md").read_text()
    decision = demote(workspace, "Crates", "MEMORY.md")
    orchard.write("MEMORY.md", handbook)
    assert standing(workspace, decision).state == "came-back"
    assert came_back(workspace) == ["Crates are weighed at the gate. [Task 1]"]


def test_a_later_reword_back_to_the_old_words_is_no_comeback(orchard, workspace):
    fixes = workspace.fixes
    first = fixes.apply(fixes.plan(Request(Action.REWORD, [find(workspace, "pytest")], wording="Use the tox runner.")))
    fixes.apply(fixes.plan(Request(Action.REWORD, [find(workspace, "tox")], wording=PYTEST)))
    assert orchard.file.read_text() == summary_text([MONGO, PYTEST, FRIDAY])
    assert standing(workspace, first).state == "pending"


def test_our_note_copied_into_the_summary_is_no_comeback(orchard, workspace):
    decision = demote(workspace, "MongoDB")
    note = (orchard.store / decision.detail["note_file"]).read_text().strip()
    orchard.summary(PYTEST, f"{note} [ad-hoc note]", tips=[note])
    assert standing(workspace, decision).state == "pending"
