"""Without a Codex to ask, the guard's state is read from its files. tests/rig/test_guard.py asks the real one."""

import pytest

from inspector import InspectorError
from inspector.health.guard import project_rules
from inspector.model import Action, Origin
from inspector.model.plan import Request, State
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, notes, snapshot, standing, trust_guard, undo
from tests.homes import memory_block, user

NESTED = "Never do these:\n  - fire tiles overnight\n    - not even in winter\n  - leave the kiln open"


@pytest.fixture
def pears(tmp_path):
    (tmp_path / "pears" / "src").mkdir(parents=True)
    return tmp_path / "pears"


@pytest.fixture
def trust(orchard, workspace, hook):
    workspace.settings.set("codex.binary", str(orchard.path / "no-codex"))

    def record():
        trust_guard(orchard.path)
        workspace.reload()

    return record


def do(workspace, action, *entries, **more):
    return workspace.fixes.apply(workspace.fixes.plan(Request(action, entries, **more)))


def restrict(workspace, words, project):
    return do(workspace, Action.RESTRICT, find(workspace, words), project=str(project))


def test_a_rule_reaches_only_its_project_with_all_that_belongs_to_it(orchard, workspace, hook, trust, pears):
    trust()
    orchard.summary(PYTEST, NESTED)
    before = snapshot(orchard.path)
    restrict(workspace, "tiles", pears)
    assert hook(pears / "src").endswith("- Never do these:\n  - fire tiles overnight\n    - not even in winter")
    assert hook(pears.parent) == "" and "tiles" not in orchard.file.read_text()
    assert "must stay out" in notes(orchard.store)[0] and project_rules(workspace._context).ok
    undo(workspace)
    assert snapshot(orchard.path) == before and hook(pears) == ""


@pytest.mark.parametrize("state", ["untrusted", "modified", "off", "unknown key", "absent", "too long", "elsewhere"])
def test_the_line_stays_unless_the_guard_will_deliver_it(orchard, workspace, trust, pears, state):
    if state != "untrusted":
        trust()
    hooks, config = orchard.path / "hooks.json", orchard.path / "config.toml"
    if state == "modified":
        edit(hooks, '"timeout": 5', '"timeout": 6')
    elif state == "off":
        edit(config, "[features]", "[features]\ncodex_hooks = false")
    elif state == "unknown key":
        edit(hooks, "{", '{"mine": 1,')
    elif state == "absent":
        hooks.unlink()
    elif state == "too long":
        do(workspace, Action.REMEMBER, wording="梨" * 3125, project=str(pears))
    project = "/srv/gone" if state == "elsewhere" else str(pears)
    plan = workspace.fixes.plan(Request(Action.RESTRICT, [find(workspace, "Friday")], project=project))
    workspace.fixes.apply(plan)
    assert f"Only in the project {project}: {FRIDAY}" in orchard.file.read_text()
    assert any("stays in the summary" in warning for warning in plan.warnings)


def test_a_withheld_rule_is_visible_and_editable(orchard, workspace, hook, trust, pears, tmp_path):
    trust()
    origin = workspace.why(find(workspace, "MongoDB").id).origin
    restrict(workspace, "MongoDB", pears)
    (rule,) = workspace.withheld()
    assert rule in workspace.entries() and rule.projects == (str(pears),)
    assert rule.id in {hit.entry for hit in workspace.search("MongoDB").hits}
    assert workspace.why(rule.id).origin is origin is not Origin.UNAVAILABLE
    workspace.flag(rule.id)
    assert workspace.marks.current()[rule.id].flagged

    reword = do(workspace, Action.REWORD, rule.id, wording="Use SQLite for all storage.")
    assert "SQLite" in hook(pears) and "SQLite" not in orchard.file.read_text() + "".join(notes(orchard.store))
    undo(workspace, reword)
    (tmp_path / "plums").mkdir()
    do(workspace, Action.RESTRICT, rule.id, project=str(tmp_path / "plums"))
    assert hook(pears) == "" and MONGO in hook(tmp_path / "plums")
    undo(workspace)
    do(workspace, Action.DEMOTE, rule.id)
    assert hook(pears) == "" and not workspace.withheld()
    undo(workspace)
    assert MONGO in hook(pears)


def test_a_rule_outlasts_purge_erase_a_damaged_ledger_and_an_undo_of_the_guard(workspace, hook, trust, pears):
    trust()
    restrict(workspace, "Friday", pears)
    workspace.fixes.purge(demote(workspace, "pytest").id)
    with pytest.raises(InspectorError, match="guard remove"):
        undo(workspace, workspace.fixes.recorded()[0])
    with pytest.raises(InspectorError, match="guard remove"):
        workspace.erase(everything=True)
    workspace.erase()
    (workspace.data / "ledger.sqlite").write_bytes(b"damaged" * 999)
    assert FRIDAY in hook(pears)


@pytest.mark.parametrize("line", [FRIDAY, "Only in the project {}: " + FRIDAY])
def test_a_comeback_in_the_summary_is_noticed_and_fixed(orchard, workspace, hook, trust, pears, line):
    trust()
    decision = restrict(workspace, "Friday", pears)
    orchard.summary(PYTEST, line.format(pears))
    assert standing(workspace, decision).state is State.CAME_BACK
    assert "Disregard" in hook() and "Disregard" not in hook(pears)
    workspace.fixes.apply(workspace.fixes.plan_again(decision.id))
    assert "Friday" not in orchard.file.read_text() and hook(pears).count(FRIDAY) == 1


def test_earlier_lines_are_withheld_once_it_is_trusted_and_return_when_it_goes(orchard, workspace, hook, trust, pears):
    orchard.summary(FRIDAY, NESTED)
    first, _ = restrict(workspace, "Friday", pears), restrict(workspace, "tiles", pears)
    with pytest.raises(InspectorError, match="trust"):
        do(workspace, Action.WITHHOLD)
    trust()
    assert "guard withhold" in project_rules(workspace._context).advice
    do(workspace, Action.WITHHOLD)
    delivered = hook(pears)
    assert FRIDAY in delivered and "Never do these:\n  - fire tiles" in delivered
    assert "Only in" not in orchard.file.read_text()

    workspace.fixes.apply(workspace.fixes.plan_guard(install=False))
    assert f"- Only in the project {pears}: Never do these:\n  - fire tiles overnight" in orchard.file.read_text()
    assert not workspace.withheld() and standing(workspace, first).state is State.PENDING
    undo(workspace)
    assert hook(pears) == delivered and workspace.fixes.guard().runs


def test_health_notices_that_delivery_stopped(orchard, workspace, trust, pears):
    trust()
    restrict(workspace, "Friday", pears)
    edit(orchard.path / "hooks.json", '"timeout": 5', '"timeout": 6')
    check = project_rules(workspace._context)
    assert check.state == "problem" and "guard restore" in check.advice
    do(workspace, Action.RESTORE)
    assert FRIDAY in orchard.file.read_text()
    with pytest.raises(InspectorError, match="reach no project"):
        undo(workspace)


@pytest.mark.parametrize("carry", [Action.WITHHOLD, Action.RESTORE])
def test_a_restriction_is_undone_wherever_its_rule_is_now(orchard, workspace, trust, pears, carry):
    if carry is Action.RESTORE:
        trust()
    decision = restrict(workspace, "Friday", pears)
    if carry is Action.WITHHOLD:
        trust()
    do(workspace, carry)
    undo(workspace, decision)
    assert [each.text for each in workspace.entries() if "Friday" in each.text and not each.is_own_note] == [FRIDAY]
    assert find(workspace, "Friday")
    undo(workspace)
    assert orchard.file.read_text().count(FRIDAY) == 1


def test_a_memory_for_one_project_is_delivered_the_same_way(orchard, workspace, hook, trust, pears):
    trust()
    before = snapshot(orchard.path)
    decision = do(workspace, Action.REMEMBER, wording="Weigh in stones.", project=str(pears))
    assert "Weigh in stones." in hook(pears) and hook() == "" and snapshot(orchard.path) == before
    assert standing(workspace, decision).state is State.HOLDING
    edit(orchard.path / "config.toml", "memories = true", "memories = false")
    assert hook(pears) == ""


def test_a_remembered_line_leaves_its_note_when_it_is_withheld(orchard, workspace, hook, trust, pears):
    trust()
    before = snapshot(orchard.path)
    do(workspace, Action.REMEMBER, wording="Weigh medlars in grams.")
    restrict(workspace, "medlars", pears)
    assert "medlars" in hook(pears)
    (note,) = orchard.store.rglob("*-inspector-remember-*.md")
    assert "medlars" not in note.read_text()
    undo(workspace), undo(workspace)
    assert snapshot(orchard.path) == before


def test_a_rule_is_purged_only_once_it_is_removed(orchard, workspace, hook, trust, pears):
    trust()
    decision = restrict(workspace, "Friday", pears)
    (rule,) = workspace.withheld()
    with pytest.raises(InspectorError, match=f"demote {rule.id}"):
        workspace.fixes.purge(decision.id)
    assert FRIDAY in hook(pears)
    workspace.fixes.purge(do(workspace, Action.DEMOTE, rule.id).id)
    assert not any(b"on a Friday" in path.read_bytes() for path in workspace.data.rglob("*") if path.is_file())


def test_a_withheld_rule_has_a_history_and_an_exposure(orchard, workspace, trust, pears):
    trust()
    sent = orchard.thread(memory_block(orchard.file.read_text()), user("Hi"), day=1)
    restrict(workspace, "Friday", pears)
    do(workspace, Action.REMEMBER, wording="Peel the quinces first.", project=str(pears))
    rules = {rule.text: rule.id for rule in workspace.withheld()}
    assert all(workspace.history.lineage(id_).steps[0].text == text for text, id_ in rules.items())
    found = {text: [use.thread_id for use in workspace.usage.exposure(id_).outside] for text, id_ in rules.items()}
    assert found == {FRIDAY: [sent], "Peel the quinces first.": []}
