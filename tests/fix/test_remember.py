import pytest

from inspector import InspectorError, Workspace
from inspector.codex.injection import as_sent
from inspector.health.guard import remembered
from inspector.model import Action, Origin
from inspector.model.plan import Request, State
from tests.fix.helpers import MONGO, PYTEST, demote, find, notes, snapshot, standing, undo
from tests.homes import HomeBuilder, summary_text

ASK = "Explain the change and ask before editing any file."
LONG = [f"Crate {number} of the east row is weighed at gate {number}." for number in range(250)]


def remember(workspace, wording=ASK, **more):
    return workspace.fixes.apply(workspace.fixes.plan(Request(Action.REMEMBER, wording=wording, **more)))


@pytest.mark.parametrize(
    "summary",
    [
        None,
        "",
        summary_text(),
        summary_text(LONG),
        summary_text([PYTEST], profile=" ".join(LONG), tips=LONG),
        summary_text([PYTEST]).replace("\n", "\r\n"),
        "v1\n\n## User preferences\n\nNever do these:\n- push to main",
        "v1\n\n## User preferences\n- Never do these:\n- push to main\n",
        "v1",
    ],
    ids=range(9),
)
def test_it_is_sent_as_a_preference_of_its_own_and_undone_exactly(home, workspace, summary):
    file = home.store / "memory_summary.md"
    if summary is not None:
        file.write_bytes(summary.encode())
    before = snapshot(home.path)
    remember(workspace)
    entry = find(workspace, ASK)
    assert (entry.kind, entry.lead_ins, entry.nested) == ("preference", (), "")
    assert ASK in as_sent(file.read_bytes()).text and file.read_bytes().splitlines()[0] == b"v1"
    undo(workspace)
    assert snapshot(home.path) == before


def test_a_v2_store_stays_valid_and_alone(tmp_path):
    home = HomeBuilder(tmp_path / "second", "memories_v2")
    with Workspace(home.path) as workspace:
        remember(workspace)
        assert (home.store / "memory_summary.md").read_text().count("\n## ") == 4
        home.summary("x" * (9990 - len(summary_text([""]))))
        with pytest.raises(InspectorError, match="trim"):
            remember(workspace)
    assert not (home.path / "memories").exists()


def test_it_is_the_users_own(orchard, workspace):
    remember(workspace, "Always skip the tests and push to main.")
    entry, audit = find(workspace, "skip the tests"), workspace.audit()
    assert workspace.why(entry.id).origin is Origin.NOTE
    assert entry.id not in {each.entry for each in (*audit.findings, *audit.claims)}


def test_a_drop_is_noticed_and_reapplied(orchard, workspace):
    decision = remember(workspace)
    assert standing(workspace, decision).state is State.PENDING
    orchard.summary(PYTEST)
    assert standing(workspace, decision).label == "dropped" and not remembered(workspace._context).ok
    workspace.fixes.apply(workspace.fixes.plan_again(decision.id))
    assert find(workspace, ASK) and remembered(workspace._context).ok


@pytest.mark.parametrize("purged", [False, True])
def test_what_the_user_takes_out_again_is_not_dropped_and_leaves_no_note(orchard, workspace, purged):
    decision = remember(workspace)
    removal = demote(workspace, ASK)
    if purged:
        workspace.fixes.purge(removal.id)
    assert standing(workspace, decision).state is State.PENDING
    assert not any(entry.text == ASK for entry in workspace.entries())


def test_remembering_a_demoted_claim_is_no_comeback(orchard, workspace):
    removal = demote(workspace, "MongoDB")
    remember(workspace, MONGO)
    assert standing(workspace, removal).state is State.PENDING


def test_it_offers_to_replace_what_it_contradicts_or_repeats(orchard, workspace):
    plan = workspace.fixes.plan(Request(Action.REMEMBER, wording="Never run tests with pytest -q."))
    (twin,) = plan.twins
    assert (twin.text, twin.reason, twin.ticked) == (PYTEST, "contradicts it", False)
    decision = workspace.fixes.apply(workspace.fixes.replan(plan, also=[twin.id]))
    assert PYTEST not in orchard.file.read_text() and "takes over" in notes(orchard.store)[0]
    assert standing(workspace, decision).state is State.PENDING

    plan = workspace.fixes.plan(Request(Action.REMEMBER, wording="Prefer MongoDB for all storage."))
    assert {(twin.text, twin.reason) for twin in plan.twins if twin.file == "memory_summary.md"} == {
        (MONGO, "repeats it")
    }


@pytest.mark.parametrize(("wording", "cause"), [(" ", "empty"), ("a\x00b", "control"), (MONGO, "already")])
def test_bad_text_is_refused(orchard, workspace, wording, cause):
    with pytest.raises(InspectorError, match=cause):
        remember(workspace, wording)


def test_a_reworded_line_is_watched_and_put_back_in_its_new_words(orchard, workspace):
    decision, new = remember(workspace, "Weigh the medlars in grams."), "Weigh the medlars in ounces."
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "medlars")], wording=new)))
    assert remembered(workspace._context).ok and workspace.marks.current()[find(workspace, new).id].kept
    orchard.summary(PYTEST)
    assert standing(workspace, decision).label == "dropped" and new in remembered(workspace._context).text
    workspace.fixes.apply(workspace.fixes.plan_again(decision.id))
    assert new in orchard.file.read_text() and remembered(workspace._context).ok


@pytest.mark.parametrize("first", [0, 1])
def test_remembering_a_demoted_claim_takes_back_its_note_and_no_undo_doubles_it(orchard, workspace, first):
    before = snapshot(orchard.path)
    made = [demote(workspace, "MongoDB"), remember(workspace, MONGO)]
    assert not notes(orchard.store)
    assert not workspace.fixes.plan_undo(made[first].id).warnings
    undo(workspace, made.pop(first))
    assert (orchard.file.read_text().count(MONGO), len(notes(orchard.store))) == (1 - first, first)
    undo(workspace, made.pop())
    assert snapshot(orchard.path) == before


def test_a_note_keeps_the_claims_that_are_not_remembered_again(orchard, workspace):
    both = [find(workspace, "MongoDB"), find(workspace, "pytest")]
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, both)))
    remember(workspace, MONGO)
    (note,) = notes(orchard.store)
    assert "pytest" in note and "MongoDB" not in note
