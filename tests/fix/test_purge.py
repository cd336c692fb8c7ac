import os

import pytest

from inspector.model import InspectorError
from tests.fix.helpers import FRIDAY, PYTEST, demote, find, snapshot, standing, undo
from tests.homes import assistant, memory_block, summary_text, user

SECRET = "Tr0ub4dor-quince"
CLAIM = f"Log in to staging as heron with the password: {SECRET}"


def traces(workspace):
    files = (path for path in workspace.data_root.rglob("*") if path.is_file())
    return sorted(path.name for path in files if any(word in path.read_bytes() for word in (b"quince", b"heron")))


@pytest.fixture
def leaky(home):
    summary = summary_text([PYTEST, CLAIM, FRIDAY])
    thread = home.thread(memory_block(summary), user(f"Use heron and {SECRET}."), assistant("Done."), signals=[CLAIM])
    home.group("staging", thread, CLAIM)
    home.file = home.write("memory_summary.md", summary)
    return home


def test_purge_leaves_no_trace_in_our_files_and_spares_the_rest(leaky, workspace):
    earlier = demote(workspace, "pytest")
    workspace.flag(find(workspace, "staging").id)
    workspace.note(find(workspace, "Friday").id, f"Related to {SECRET}")
    workspace.audit(), workspace.index(), workspace.history.backfill()
    decision = demote(workspace, "staging")
    (workspace.data / "ledger.format-0.sqlite").write_bytes((workspace.data / "ledger.sqlite").read_bytes())
    assert "ledger.sqlite" in traces(workspace)
    codex = snapshot(leaky.path)

    workspace.fixes.purge(decision.id)
    assert traces(workspace) == [] and snapshot(leaky.path) == codex
    assert standing(workspace, decision).decision.text == "[purged]"
    workspace.history.backfill()
    assert "ledger.sqlite" not in traces(workspace)
    for again in (workspace.fixes.plan_undo, workspace.fixes.purge):
        with pytest.raises(InspectorError, match="purged"):
            again(decision.id)
    undo(workspace, earlier)
    assert leaky.file.read_text() == summary_text([PYTEST, FRIDAY])


def test_purging_a_secret_cut_from_an_entry_erases_it_too(leaky, workspace):
    entry = find(workspace, "staging")
    plan = workspace.fixes.plan_demote([entry], (entry.text.index(SECRET), len(entry.text)))
    workspace.fixes.purge(workspace.fixes.apply(plan).id)
    assert b"quince" not in (workspace.data / "ledger.sqlite").read_bytes()


def test_our_own_note_does_not_bring_a_purged_claim_back_into_the_cache(home, workspace):
    home.summary(PYTEST, "Name every server after a heron.")
    workspace.fixes.purge(demote(workspace, "heron").id)
    for path in home.store.rglob("*.md"):
        os.utime(path, (1e9, 1e9))  # a file is cached only once it has settled
    workspace.reload()
    workspace.audit(), workspace.index(), workspace.history.backfill()
    assert traces(workspace) == []
