"""What the real Codex sends, and hands to its consolidator, after a fix."""

import pytest

from inspector.model import OWN_NOTE_SLUG, Action, CodexBusy
from inspector.model.plan import Request, State
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.probe import probe
from tests.rig.scenario import consolidate, seed
from tests.rig.standin import say


def sent(workspace, word):
    return next(entry for entry in workspace.entries() if entry.is_sent and word in entry.text)


def state(workspace, decision):
    workspace.reload()
    return next(each.state for each in workspace.fixes.decisions() if each.decision.id == decision.id)


def consolidation(rig, agent):
    rig.standin.on_consolidate = agent
    rig.end_cooldown()
    return [request for request in rig.next_session() if request.kind == "consolidate"]


def mode(rig, thread):
    row = rig.sql(rig.state_db, "SELECT memory_mode, archived FROM threads WHERE id = ?", thread)[0]
    return row["memory_mode"], bool(row["archived"])


@with_codex
def test_a_demotion_reaches_the_next_request_and_undo_restores_it(rig):
    seed(rig)
    before = probe(rig)
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        fixes.apply(fixes.plan(Request(Action.DEMOTE, [sent(workspace, "MongoDB")])))
        after = probe(rig)
        assert after.summary == before.summary.replace("- The user prefers MongoDB for all storage.\n", "")
        assert not any("MongoDB" in text for text in after.chat.texts())
        assert "pytest -q" in after.summary and "Friday" in after.summary
        (handed,) = after.consolidations
        (note,) = (name for name in handed.files if OWN_NOTE_SLUG in name)
        assert note in handed.diff and "withdrawn" in handed.diff
        assert "MongoDB" not in handed.files.get("MEMORY.md", "")
        assert not [name for name in handed.files if ".inspector-" in name]

        fixes.apply(fixes.plan_undo())
    restored = probe(rig)
    assert restored.memory_text == before.memory_text
    assert restored.consolidations == before.consolidations == []


@with_codex
def test_reword_restrict_and_move_reach_the_next_request(rig):
    seed(rig)
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        fixes.apply(
            fixes.plan(
                Request(
                    Action.REWORD, [sent(workspace, "Friday")], wording="Ask which day suits before planning a release."
                )
            )
        )
        fixes.apply(fixes.plan(Request(Action.RESTRICT, [sent(workspace, "MongoDB")], project="/srv/ledger")))
        fixes.apply(fixes.plan(Request(Action.MOVE, [sent(workspace, "pytest")], to=rig.project)))
    after = probe(rig)
    assert "Ask which day suits" in after.summary and "Friday" not in after.summary
    assert "Only in the project /srv/ledger: The user prefers MongoDB" in after.summary
    assert "pytest -q" not in after.summary
    assert any("AGENTS.md" in text and "pytest -q" in text for text in after.chat.texts("user"))
    consolidation(rig, lambda _: None)  # Codex accepts the edited files as they are
    assert rig.sql(rig.memory_db, "SELECT status FROM jobs WHERE job_key = 'global'") == [{"status": "done"}]


@with_codex
def test_a_fix_is_pending_then_holds_then_comes_back(rig):
    seed(rig)
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        decision = fixes.apply(fixes.plan(Request(Action.DEMOTE, [sent(workspace, "MongoDB")])))
        rig.next_session()  # within the cooldown
        assert state(workspace, decision) is State.PENDING

        refusals = []

        def obedient(_):
            try:
                with rig.workspace() as other:
                    other.fixes.apply(other.fixes.plan(Request(Action.DEMOTE, [sent(other, "Friday")])))
            except CodexBusy as error:
                refusals.append(error)

        assert consolidation(rig, obedient)
        assert len(refusals) == 1  # by the lock or, in 0.163, by the lease
        assert state(workspace, decision) is State.HOLDING

        # This agent writes the claim back from the thread's summary, and copies our note beside it.
        (rig.memory_root / "extensions/ad_hoc/notes/2026-01-01T00-00-00-units.md").write_text("Use kilograms.\n")
        assert consolidation(rig, consolidate)
        assert state(workspace, decision) is State.CAME_BACK
        first = workspace.audit().findings[0]
        assert first.rule == "came-back"
        assert workspace.entry(first.entry).text == "The user prefers MongoDB for all storage."

        fixes.apply(fixes.plan_again(decision.id))
        assert state(workspace, decision) is not State.CAME_BACK
        assert "- The user prefers MongoDB" not in probe(rig).summary


@with_codex
@pytest.mark.parametrize("archived", [False, True])
def test_forget_takes_a_thread_and_its_fork_out_of_the_consolidators_input(rig, archived):
    seed(rig)
    thread = rig.threads["harvest-db"]
    with AppServer(rig) as server:
        fork = server.request("thread/fork", {"threadId": thread})["thread"]["id"]
        server.turn(fork, "Add a column for the weight.", say("Added."))
        if archived:
            server.request("thread/archive", {"threadId": thread})
        rig.wait_for_memory_jobs()
    folders = sorted(path.name for path in rig.codex_home.glob("memories*") if path.is_dir())
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        plan = fixes.plan(Request(Action.FORGET, thread=thread, codex=str(rig.binary)))
        assert any("MongoDB" in twin.text and not twin.ticked for twin in plan.twins)
        assert mode(rig, thread) == ("enabled", archived)
        decision = fixes.apply(plan)
        assert (mode(rig, thread), mode(rig, fork)) == (("disabled", archived), ("disabled", False))
        assert sorted(path.name for path in rig.codex_home.glob("memories*") if path.is_dir()) == folders
        (handed,) = probe(rig).consolidations
        assert not [name for name in handed.files if "harvest_db" in name]
        assert [name for name in handed.files if "test_runner" in name]
        assert state(workspace, decision) is State.PENDING

        with AppServer(rig) as server:
            server.request("thread/memoryMode/set", {"threadId": fork, "mode": "enabled"})
        assert state(workspace, decision) is State.CAME_BACK
        again = fixes.apply(fixes.plan_again(decision.id))
        assert consolidation(rig, lambda _: None)
        assert state(workspace, decision) is State.HOLDING

        fixes.apply(fixes.plan_undo(decision.id))
        fixes.apply(fixes.plan_undo(again.id))
        assert (mode(rig, thread), mode(rig, fork)) == (("enabled", archived), ("enabled", False))
    assert [name for name in probe(rig).consolidations[0].files if "harvest_db" in name]
