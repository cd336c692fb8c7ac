import os
from contextlib import closing

import pytest

from inspector.ledger.ledger import Ledger
from inspector.ledger.verdicts import Row, VerdictTable
from inspector.model import Action, InspectorError
from inspector.model.plan import Request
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
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [entry], (entry.text.index(SECRET), len(entry.text))))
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


@pytest.mark.parametrize(
    "telling", ["- Deploy the shop with DB_PASSWORD={} always.", "## Passwords\n\n- Deploy account: {}"]
)
def test_a_purged_secret_leaves_other_saved_lines_and_does_not_return_with_a_later_version(home, workspace, telling):
    home.write("memory_summary.md", f"{summary_text([PYTEST])}\n{telling.format('Gl4ze-quince7')}\n")
    home.write("MEMORY.md", "# Task Group: shop\n\n- The shop login Gl4ze-quince7 opens the till\n")
    workspace.reload()
    workspace.audit()
    workspace.fixes.purge(demote(workspace, "Deploy").id)
    assert traces(workspace) == []
    assert b"login [purged] opens the till" in (workspace.data / "ledger.sqlite").read_bytes()

    home.write("MEMORY.md", "# Task Group: shop\n\n- 用Gl4ze-quince7打开收银机\n")
    workspace.reload()
    workspace.audit()
    assert "用[purged]打开".encode() in (workspace.data / "ledger.sqlite").read_bytes()
    assert "ledger.sqlite" not in traces(workspace)


def test_purge_reaches_verdicts_and_free_pages(leaky, workspace):
    decision = demote(workspace, "staging")
    answer = {"reason": "Said once.", "wording": None, "quotes": [{"text": f"Use {SECRET}."}]}
    with closing(Ledger(workspace.data / "ledger.sqlite")) as ledger:
        verdicts = VerdictTable(ledger)
        verdicts.save(Row("v1", "review", str(n), "", text, answer, [], {}) for n, text in enumerate([CLAIM, FRIDAY]))
        ledger.rows("PRAGMA secure_delete = OFF")
        with ledger.transaction() as db:
            db.execute("INSERT INTO meta VALUES ('old', ?)", (CLAIM * 9000,))
        with ledger.transaction() as db:
            db.execute("DELETE FROM meta WHERE key = 'old'")
        workspace.fixes.purge(decision.id)
        assert traces(workspace) == []
        assert [row.text for row in verdicts.rows("v1", "review")] == [FRIDAY]


def test_a_longer_word_in_another_decision_is_not_taken_for_the_claim(home, workspace):
    home.summary("Merge hotfixes into maintenance branches once a week, after review.", "Merge hotfixes into main.")
    earlier = demote(workspace, "maintenance")
    workspace.fixes.purge(demote(workspace, "into main.").id)
    undo(workspace, earlier)
    assert "Merge hotfixes into maintenance" in (home.store / "memory_summary.md").read_text()


def test_purging_a_remember_erases_its_text_from_the_saved_versions(home, workspace):
    home.summary(PYTEST)
    decision = workspace.fixes.apply(workspace.fixes.plan(Request(Action.REMEMBER, wording=CLAIM)))
    workspace.history.backfill()
    undo(workspace)
    workspace.fixes.purge(decision.id)
    assert traces(workspace) == []
