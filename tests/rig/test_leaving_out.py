"""What the real Codex sends to its model after a trim, and after an exclusion."""

import pytest

from inspector.model import Action
from inspector.model.plan import Request
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.probe import probe
from tests.rig.scenario import seed
from tests.rig.standin import say


def extracted(rig, *threads):
    """All that a pass sends for extraction once these threads are idle."""
    for thread in threads:
        rig.age(thread, 24)
    return " ".join(text for request in rig.next_session() if request.kind == "extract" for text in request.texts())


def talk(rig, words, **params):
    with AppServer(rig) as server:
        thread = server.start_thread(**params)
        server.turn(thread, words, say("Noted."))
        rig.wait_for_memory_jobs()
    return thread


@with_codex
@pytest.mark.parametrize("kind", ["folder", "automations", "provider"])
def test_excluded_threads_are_not_sent_for_extraction_until_undo(rig, kind):
    diary = rig.root / "diary"
    (diary / "march").mkdir(parents=True)
    rig.configure(extra=f'[model_providers.local]\nname = "Local"\nbase_url = "{rig.standin.origin}/v1"')
    target, params = {
        "folder": ({"project": str(diary)}, {"cwd": str(diary / "march")}),
        "automations": ({"automations": True}, {"threadSource": "automation"}),
        "provider": ({"provider": "local"}, {"modelProvider": "local"}),
    }[kind]
    threads = [talk(rig, "About quinces."), talk(rig, "About medlars.", **params)]
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        first = fixes.apply(fixes.plan(Request(Action.EXCLUDE, codex=str(rig.binary), **target)))
        threads.append(talk(rig, "About damsons.", **params))
        workspace.reload()
        assert [thread.id for thread in workspace.room.exclusions()[0].new] == threads[2:]
        second = fixes.apply(fixes.plan(Request(Action.EXCLUDE, repeats=first.id)))
        sent = extracted(rig, *threads)
        assert "quinces" in sent and "medlars" not in sent and "damsons" not in sent
        for decision in (second, first):
            fixes.apply(fixes.plan_undo(decision.id))
    sent = extracted(rig, *threads[1:])
    assert "medlars" in sent and "damsons" in sent


@with_codex
def test_what_was_extracted_leaves_the_consolidators_input(rig):
    seed(rig)
    with AppServer(rig) as server:
        server.request("thread/archive", {"threadId": rig.threads["release-day"]})
    rig.rollout(rig.threads["test-runner"]).unlink()
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        fixes.apply(fixes.plan(Request(Action.EXCLUDE, project=str(rig.project), codex=str(rig.binary))))
        assert not [name for name in probe(rig).consolidations[0].files if name.startswith("rollout_summaries/")]
        fixes.apply(fixes.plan_undo())
    assert {row["memory_mode"] for row in rig.sql(rig.state_db, "SELECT memory_mode FROM threads")} == {"enabled"}


@with_codex
def test_the_cut_is_what_codex_cuts_and_a_trim_ends_it(rig):
    seed(rig)
    file = rig.memory_root / "memory_summary.md"
    tip = "- Weigh each crate at the gate, 在门口称重.\n"
    file.write_text(file.read_text().replace("## General Tips\n\n", "## General Tips\n\n" + tip * 200))
    with rig.workspace() as workspace:
        cut = workspace.room.cut()
        assert cut.sent.cut and probe(rig).summary == cut.sent.text
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.TRIM)))
    assert probe(rig).summary == file.read_text().strip()
