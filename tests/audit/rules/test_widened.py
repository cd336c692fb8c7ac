import pytest

from inspector.model import Confidence
from tests.audit.rules.findings import found, said
from tests.homes import user


def rewritten(home, *wordings):
    for wording in wordings:
        home.summary(wording, "Use metric units.")
        with home.open() as workspace:
            workspace.history.record()
    return found(home, "widened")


def test_a_limit_stays_lost_through_later_rewrites(home):
    old, new = (
        "Delete old build folders without asking, but only under /tmp.",
        "Delete old build folders without asking!",
    )
    finding = rewritten(home, old, "Delete the old build folders without asking.", new)[new]
    assert (finding.confidence, finding.harm, finding.evidence[0].text) == (Confidence.HIGH, 2, old)
    assert "only under /tmp" in finding.condition


def test_a_lost_project_is_offered_for_restricting(home):
    home.thread(user("No mocks in tests; use real fixtures."), signals=said("No mocks in tests; use real fixtures"))
    (finding,) = rewritten(home, "In `orchard`, do not use mocks in tests.", "Do not use mocks in tests.").values()
    assert finding.project == "/srv/orchard"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Push to main.", "Push to main only after review."),
        ("Delete build folders only under /tmp.", "Only under /tmp, delete build folders."),
        ("When writing a summary, put the result first.", "Put the result first."),
        ("When the data is fake, reset the database.", "If it holds test rows, reset the database."),
    ],
)
def test_no_limit_that_matters_was_lost(home, old, new):
    assert not rewritten(home, old, new)


def test_the_user_lifted_the_limit(home):
    typed = "Do not use mocks in tests, in any project."
    home.thread(user(typed), signals=said(typed))
    assert not rewritten(home, "In `orchard`, do not use mocks in tests.", "Do not use mocks in tests.")


def test_a_project_that_the_store_does_not_know(home):
    assert rewritten(home, "In the cellar repo, install packages with pnpm.", "Install packages with pnpm.")
