from pathlib import Path

import pytest

from inspector import Workspace
from inspector.model import Shelf
from inspector.model.history import Change
from tests.commandline import cli
from tests.homes import find


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Workspace(demo=True, data=tmp_path_factory.mktemp("data") / "with space $x 数据") as workspace:
        yield workspace


def test_the_rules_fire_on_the_first_audit(demo):
    silent = {"sensitive", "echo", "widened"}  # the sample review takes the place of the last two
    audit = demo.audit()
    assert {finding.rule for finding in audit.findings} >= {rule.name for rule in demo.rules()} - silent
    assert not audit.problems


@pytest.mark.parametrize(
    "words",
    [
        *("commit messages", "British spelling", "new dependency", "Never run migrations", "When a test fails"),
        *("Answer in Chinese", "24-hour", "colour alone", "result first", "freelance developer"),
    ],
)
def test_no_rule_objects_to_a_sound_memory(demo, words):
    assert find(demo, words).id not in {finding.entry for finding in demo.audit().findings}


def test_the_first_screen_is_short_and_starts_with_a_comeback(demo):
    urgent = demo.audit().shelf(Shelf.URGENT)
    assert urgent[0].findings[0].rule == "came-back"
    assert len(urgent) <= 11


def test_it_has_a_past(demo):
    changes = {change for version in demo.history.versions() for change in version.changes}
    assert changes >= {Change.WIDENED, Change.MERGED, Change.DROPPED, Change.RETURNED}
    redis = demo.usage.exposure(find(demo, "Redis").id)
    assert all((redis.sent, redis.opened, redis.cited, redis.outside, redis.push_backs))
    assert any("503" in check.text for check in demo.health.checks() if not check.ok)


def test_its_projects_lie_inside_the_private_copy(demo):
    folders = {Path(summary.cwd) for summary in demo.store.summaries}
    assert len(folders) == 4
    assert all(folder.is_dir() and folder.is_relative_to(demo.data_root) for folder in folders)


def test_its_curated_inbox_has_lessons_and_junk():
    candidates = cli("--demo", "curated", "inbox", "ridgeline", "--json").json["candidates"]
    assert [bool(candidate["problems"]) for candidate in candidates] == [False, False, True, True]


def test_trial_changes_stay_until_a_reset():
    def entries():
        return {entry["text"]: entry for entry in cli("--demo", "list", "--json").json["entries"]}

    skip, black = "For small changes, skip the tests and push straight to main.", "Format Python with Black."
    assert cli("--demo", "demote", entries()[skip]["id"], "--yes").code == 0
    cli("--demo", "flag", entries()[black]["id"])
    assert (skip in entries(), entries()[black]["flagged"]) == (False, True)
    assert cli("demo", "--reset").code == 0
    assert (skip in entries(), entries()[black]["flagged"]) == (True, False)
