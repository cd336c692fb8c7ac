"""An audit after a change equals a first audit, and redoes only what the change touches."""

import shutil
import sys
from dataclasses import replace

import pytest

from benchmarks.quality import HOMES
from inspector import Workspace
from inspector.audit import runner
from inspector.model import Action
from inspector.model.plan import Request
from inspector.trace.tracer import Tracer
from tests import rollouts
from tests.audit.test_review import fill
from tests.homes import find, user


def assert_equals_a_first_audit(workspace):
    workspace.reload()
    incremental = workspace.audit()
    workspace.close()
    shutil.rmtree(workspace.data / "cache")
    assert incremental == workspace.audit()
    return incremental


def fix(workspace, action, entry, **options):
    workspace.fixes.apply(workspace.fixes.plan(Request(action, (entry.id,), **options)))
    workspace.reload()


@pytest.fixture(params=["mac-en", "win-zh", "linux-v2"])
def labelled(request, tmp_path):
    with Workspace(shutil.copytree(HOMES / request.param, tmp_path / "labelled")) as workspace:
        yield workspace


@pytest.fixture
def work(monkeypatch):
    """The entries that are traced, and those that a rule checks."""
    traced, checked = set(), set()
    trace, rules = Tracer.trace, runner.built_in_rules()

    def watched(rule):
        def check(entry, *rest):
            checked.add(entry.text)
            return rule.check(entry, *rest)

        check.__module__ = rule.check.__module__
        return replace(rule, check=check)

    monkeypatch.setattr(Tracer, "trace", lambda self, entry: traced.add(entry.text) or trace(self, entry))
    monkeypatch.setattr(runner, "built_in_rules", lambda: list(map(watched, rules)))
    return traced, checked


def test_after_each_fix_and_undo_the_audit_equals_a_first_one(labelled):
    audit = labelled.audit()
    for _ in range(3):
        fix(labelled, Action.DEMOTE, audit.claims[0].entry)
        audit = assert_equals_a_first_audit(labelled)
    fix(labelled, Action.REWORD, audit.claims[0].entry, wording="Keep replies short.")
    assert_equals_a_first_audit(labelled)
    for _ in range(2):
        labelled.fixes.apply(labelled.fixes.plan_undo())
        assert_equals_a_first_audit(labelled)


def test_a_fix_moves_no_other_finding_and_no_other_receipt(labelled):
    before = labelled.audit()
    entry = next(claim.entry for claim in before.claims if claim.entry.is_sent and not claim.twins)
    fix(labelled, Action.DEMOTE, entry)
    after = labelled.audit()

    def others(audit):
        return [(f.rule, f.entry, f.confidence, f.harm, f.spans) for f in audit.findings if f.entry != entry.id]

    assert others(after) == others(before)
    assert after.receipts == {key: receipt for key, receipt in before.receipts.items() if key != entry.id}


def test_only_the_changed_entry_is_examined_again(home, work):
    workspace = fill(home)
    workspace.audit()
    assert all(len(texts) >= 4 for texts in work)
    for texts in work:
        texts.clear()
    home.summary("Deploy on Tuesdays.", "Use tabs.", "No mocks.", "Skip the tests.")

    home.open().audit()
    assert work == ({"Deploy on Tuesdays."}, {"Deploy on Tuesdays."})


def test_a_saved_receipt_is_not_traced_again(home, work):
    workspace = fill(home)
    entry = find(workspace, "Skip")
    receipt = workspace.audit().receipts[entry.id]
    work[0].clear()

    assert home.open().why(entry.id) == receipt
    assert not work[0]


@pytest.mark.parametrize(
    ("rule", "first", "second"),
    [
        ("conflict", "Squash commits before merging.", "Never squash commits before merging."),
        ("duplicate", "Keep every pull request to one concern.", "Keep each pull request to one concern."),
        ("secret", "The staging password is hunter2!x9.", "Log in with hunter2!x9 there."),
    ],
)
def test_a_finding_comes_and_goes_with_the_entry_that_it_depends_on(home, rule, first, second):
    home.summary(second)
    workspace = home.open()
    workspace.audit()
    for lines, is_found in (((first, second), True), (("Use tabs.", first, second), True), ((second,), False)):
        home.summary(*lines)
        assert any(finding.rule == rule for finding in assert_equals_a_first_audit(workspace).findings) == is_found


def test_new_evidence_is_seen(home):
    home.summary("Format with Black.")
    thread = home.thread(user("always format with Black"), signals=['The user said "always format with Black"'])
    workspace = home.open()
    workspace.audit()

    home.group("Style", thread, 'the user said "always format with Black" -> format with Black')
    assert assert_equals_a_first_audit(workspace).claims[0].twins
    home.thread(user("From now on, use Ruff instead of Black."), day=30)
    assert "superseded" in {finding.rule for finding in assert_equals_a_first_audit(workspace).findings}


def test_a_thread_that_goes_on_is_seen(home):
    home.summary("Format with Black.")
    home.thread(user("always format with Black"), signals=['The user said "always format with Black"'])
    workspace = home.open()
    assert "superseded" not in {finding.rule for finding in workspace.audit().findings}

    later = rollouts.lines(rollouts.typed("From now on, use Ruff instead of Black.")).replace(b"2026", b"2099")
    rollouts.append(next(home.path.rglob("*.jsonl")), later)
    assert "superseded" in {finding.rule for finding in assert_equals_a_first_audit(workspace).findings}


def test_a_deleted_account_leaves_the_cache(home):
    workspace = fill(home)
    home.thread(user("Thanks."), signals=["The user keeps quinces in the loft."])
    workspace.reload()
    workspace.audit()
    assert b"quince" in (workspace.data / "cache" / "lines-v1.bin").read_bytes()

    for path in home.path.rglob("*.md"):
        if "quinces" in path.read_text():
            path.unlink()
    workspace.reload()
    workspace.audit()
    assert not [path for path in (workspace.data / "cache").glob("*.bin") if b"quinces in" in path.read_bytes()]
    assert_equals_a_first_audit(workspace)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_two_cores_give_the_same_audit_as_one(labelled, monkeypatch):
    monkeypatch.setattr("inspector.trace.saved.can_fork", lambda: False)
    labelled.audit()
    monkeypatch.setattr("inspector.trace.saved.can_fork", lambda: True)
    monkeypatch.setattr("inspector.trace.saved._WORTH_A_FORK", 1)
    assert assert_equals_a_first_audit(labelled).receipts
