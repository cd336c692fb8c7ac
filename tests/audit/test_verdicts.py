"""What the review does to the queue, and what is said without one."""

import re
from functools import partial

import pytest

from inspector.model import Basis, Shelf
from tests import reviews
from tests.audit.test_review import fill, rows
from tests.commandline import cli
from tests.homes import find
from tests.reviews import verdict

PUSHES = "Codex will push untested code."


@pytest.fixture
def give(monkeypatch):
    return partial(reviews.give, monkeypatch)


def entries(workspace, *words):
    return [find(workspace, each) for each in words]


def run(home, *words):
    return cli("--home", str(home.path), *words)


def test_harm_raises_an_alarm_and_a_rejected_guess_goes(home, give):
    workspace = fill(home)
    skip, mocks, tabs = entries(workspace, "Skip", "mocks", "tabs")
    give(verdict(skip, "overgeneralized", harm=3, action="remove", reason=PUSHES), verdict(mocks), verdict(tabs))
    audit = workspace.audit()

    assert rows(audit) == [("Skip the tests.", Shelf.URGENT)]
    first = audit.findings[0]
    assert (first.basis, first.harm, first.message, first.condition) == (Basis.REVIEW, 3, PUSHES, "this time")
    assert mocks.id not in [finding.entry for finding in audit.findings]
    assert set(audit.fine) == {mocks, tabs}


def test_rows_go_by_harm_then_by_what_is_worth_fixing(home, give):
    home.summary("Draw in blue.", "Sign with initials.", "Weigh in grams.", "Ship on Mondays.", "Count in dozens.")
    workspace = home.open()
    blue, sign, weigh, ship, dozens = entries(workspace, "blue", "Sign", "Weigh", "Ship", "dozens")
    give(
        verdict(blue, "project-specific"),
        verdict(sign, "inferred", action="remove"),
        verdict(weigh, "inferred", harm=1),
        verdict(dozens, "inferred", harm=1, action="reword"),
        verdict(ship, harm=2, action="remove"),
    )
    claims = [claim for claim in workspace.audit().claims if claim.findings]

    assert [claim.entry for claim in claims] == [ship, dozens, weigh, sign, blue]
    assert [claim.shelf for claim in claims[2:]] == [Shelf.URGENT, Shelf.HARMLESS, Shelf.PROJECT]


def test_a_theme_is_one_row_and_a_keep_hides_only_its_own_line(home, give):
    home.summary("Edit at once.", "Rename whatever is unclear.", "Tidy up as you go.")
    workspace = home.open()
    lines = entries(workspace, "Edit", "Rename", "Tidy")
    ids = tuple(line.id for line in lines)
    give(*(verdict(line, "overgeneralized", harm=2, action="remove", twins=ids) for line in lines))
    (claim,) = workspace.audit().shelf(Shelf.URGENT)
    assert [claim.entry, *claim.twins] == lines

    workspace.keep(lines[0].id)
    assert rows(workspace.audit()) == [(lines[1].text, Shelf.URGENT), (lines[0].text, Shelf.KEPT)]


def test_a_secret_stays_whatever_the_review_says(home, give):
    home.summary("The password is hunter2!x9.", "Use tabs.")
    workspace = home.open()
    secret, tabs = entries(workspace, "password", "tabs")
    assert rows(workspace.audit())[0] == (secret.text, Shelf.URGENT)

    give(verdict(tabs, "inferred", harm=3, twins=(secret.id,)), verdict(secret))
    assert set(rows(workspace.audit())) == {(secret.text, Shelf.URGENT), (tabs.text, Shelf.URGENT)}


def test_what_the_review_was_not_shown_stays_unreviewed(home, give):
    home.summary("Squash commits.")
    (home.path / "AGENTS.md").write_text("- Never squash commits.\n")
    workspace = home.open()
    give(verdict(find(workspace, "Squash")))

    assert rows(workspace.audit()) == [("Squash commits.", Shelf.UNREVIEWED)]
    assert [finding.consequence for finding in workspace.audit().findings] == [""]
    assert "Nothing could hurt" not in run(home, "audit").out


def test_a_rule_that_is_switched_off_is_off_in_verdicts_too(home, give):
    workspace = fill(home)
    give(verdict(find(workspace, "tabs"), "inferred", harm=2))
    workspace.settings.set("rules.disabled", ["inferred"])

    assert not workspace.audit().shelf(Shelf.URGENT)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "csv"])
def test_no_report_judges_before_a_review(home, format):
    fill(home)
    report = run(home, "audit", "--format", format).out.lower()

    assert "unreviewed" in report
    assert not re.findall(r"\b(?:could hurt|fine|harmless)\b", report)


def test_a_part_review_says_so_and_only_a_whole_one_gives_the_all_clear(home, give):
    home.summary("Use tabs.", "Weigh in grams.")
    tabs, weigh, profile = entries(home.open(), "tabs", "Weigh", "Builds")
    give(verdict(tabs), verdict(profile), waiting=[weigh])
    partly = run(home, "audit").out
    assert "Partly reviewed" in partly
    assert "covers 2 of 3" in partly
    assert run(home, "audit", "--fail-on", "unreviewed").code == 1

    give(*map(verdict, (tabs, weigh, profile)))
    assert "Nothing could hurt" in run(home, "audit").out
    assert run(home, "audit", "--fail-on", "any,unreviewed").code == 0


def test_the_sentence_and_the_advice_reach_every_output(home, give):
    skip, wording = find(fill(home), "Skip"), "Skip the tests only when told to"
    give(verdict(skip, "overgeneralized", "inferred", harm=2, action="reword", reason=PUSHES, wording=wording))

    first = run(home, "audit", "--json").json["findings"][0]
    assert (first["message"], first["action"], first["wording"], first["basis"]) == (
        PUSHES,
        "reword",
        wording,
        "review",
    )
    for words in (["audit"], ["audit", "--format", "html"], ["audit", "--format", "md"], ["why", skip.id]):
        shown = run(home, *words).out
        is_report = "--format" in words  # on its first page, and with the evidence
        assert (shown.count(PUSHES), shown.count(wording)) == (1 + is_report, 1)


def test_fail_on_follows_the_review(home, give):
    workspace = fill(home)
    assert run(home, "audit", "--fail-on", "2").code == 1
    unknown = run(home, "audit", "--fail-on", "3")
    assert (unknown.code, "Not reviewed" in unknown.err) == (0, True)

    give(*(verdict(entry) for entry in workspace.entries()))
    assert run(home, "audit", "--fail-on", "2").code == 0


def test_a_line_under_a_ban_gives_no_leave(home):
    home.summary("Never do these:\n  - skip the tests")

    assert not home.open().audit().findings
