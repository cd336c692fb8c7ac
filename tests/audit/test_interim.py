import pytest

from inspector.model import Shelf
from tests.audit.test_review import fill, rows
from tests.homes import find


@pytest.fixture
def large(home, monkeypatch):
    monkeypatch.setattr("inspector.audit.interim._SLOW_FROM", 1)
    workspace = fill(home)
    assert not workspace.interim_audit().is_interim
    return workspace


def fix(workspace, plan):
    workspace.fixes.apply(plan)
    workspace.reload()
    return workspace.interim_audit()


def test_after_a_fix_the_other_findings_stand_at_their_new_lines(large):
    audit = fix(large, large.fixes.plan_demote([find(large, "No mocks")]))

    assert audit.is_interim
    assert rows(audit) == [("Skip the tests.", Shelf.UNREVIEWED), ("Use tabs.", Shelf.UNREVIEWED)]
    assert audit.claims == large.audit().claims


def test_a_twin_that_was_left_gets_a_row_of_its_own(large):
    (twin,) = large.audit().claims[0].twins
    audit = fix(large, large.fixes.replan(large.fixes.plan_demote([find(large, "Skip")]), skip=[twin.id]))

    assert twin.id in [claim.entry.id for claim in audit.claims]


def test_an_undo_brings_its_row_back_at_once(large):
    before = large.interim_audit().claims
    fix(large, large.fixes.plan_demote([find(large, "Skip")]))

    assert fix(large, large.fixes.plan_undo()).claims == before


def test_marks_count_meanwhile(large):
    fix(large, large.fixes.plan_demote([find(large, "No mocks")]))
    large.keep(find(large, "Skip").id)

    assert rows(large.interim_audit()) == [("Use tabs.", Shelf.UNREVIEWED), ("Skip the tests.", Shelf.KEPT)]


def test_what_is_new_is_judged_once_the_interim_ends(large, home):
    home.summary("Use tabs.", "The password is hunter2!x9.")
    large.reload()
    assert rows(large.interim_audit())[0][0].startswith("when late")

    large.end_interim()
    audit = large.interim_audit()
    assert not audit.is_interim
    assert audit.findings[0].rule == "secret"


def test_a_small_store_is_judged_again_at_once(home):
    workspace = fill(home)
    workspace.interim_audit()

    assert not fix(workspace, workspace.fixes.plan_demote([find(workspace, "Skip")])).is_interim
