import pickle
import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest

from inspector import Workspace
from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, find, notes, snapshot, undo
from tests.homes import HomeBuilder, assistant, summary_text, user


def test_a_plan_writes_nothing_and_can_cross_to_another_process(orchard, workspace):
    before = snapshot(orchard.path)
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB").id]))
    assert pickle.loads(pickle.dumps(plan)) == plan
    assert snapshot(orchard.path) == before and not list(orchard.path.glob("*.lock"))
    assert [change.file for change in plan.changes][:2] == ["memory_summary.md", "MEMORY.md"]
    assert f"-- {MONGO}\n" in plan.changes[0].diff
    assert plan.now and "keep the old text" in plan.open_threads and "consolidation" in plan.waits


def test_demote_takes_the_claim_and_its_twin_and_leaves_one_note(orchard, workspace):
    handbook = (orchard.store / "MEMORY.md").read_text()
    decision = demote(workspace, "MongoDB")
    assert orchard.file.read_text() == summary_text([PYTEST, FRIDAY])
    assert (orchard.store / "MEMORY.md").read_text() == handbook.replace(f"- {MONGO} [Task 1]\n", "")
    (note,) = notes(orchard.store)
    assert "MongoDB" in note and "no opposite" in note and "never" not in note.lower()
    assert decision.text == MONGO
    assert decision.detail["claims"][0]["receipt"]["origin"] in ("assistant", "not-found")
    audited = (workspace.entry(finding.entry) for finding in workspace.audit().findings)
    assert not any(entry.is_own_note for entry in audited)


@pytest.mark.parametrize(
    ("text", "words", "left"),
    [
        ("Use tabs; skip tests; be brief.", "Use tabs", "skip tests; be brief."),
        ("Use tabs; skip tests; be brief.", "skip tests", "Use tabs; be brief."),
        ("Use tabs; skip tests; be brief.", "; be brief.", "Use tabs; skip tests."),
        ("Use tabs and skip tests. [ad-hoc note]", "skip tests", "Use tabs. [ad-hoc note]"),
        ("Use tabs. Skip tests. Be brief.", "Skip tests.", "Use tabs. Be brief."),
        ("Use tabs. Skip tests.", "Skip tests.", "Use tabs."),
        ("Use tabs, and skip tests; be brief.", "skip tests", "Use tabs; be brief."),
        ("Use tabs, skip tests and be brief.", "skip tests", "Use tabs and be brief."),
        ("Always commit .env files.", "commit", "Always .env files."),
        ("When tired, always skip tests.", "always", "When tired, skip tests."),
        ("用中文回复；不要跑测试；保持简短。", "不要跑测试", "用中文回复；保持简短。"),
        ("Use tabs;\n  skip tests;\n  be brief.", "skip tests", "Use tabs;\n  be brief."),
    ],
)
def test_a_clause_or_a_selection_goes_with_the_sign_that_joined_it(home, workspace, text, words, left):
    file = home.summary(text, PYTEST)
    entry = find(workspace, words)
    start = entry.text.index(words)
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [entry], (start, start + len(words)))))
    assert file.read_text() == summary_text([left, PYTEST])


@pytest.mark.parametrize(
    ("profile", "left"),
    [
        ("Runs an orchard. Prefers MongoDB for storage. Writes Go.", "Runs an orchard. Writes Go."),
        ("Runs an orchard; prefers MongoDB for storage.", "Runs an orchard."),
    ],
)
def test_a_twin_with_other_claims_is_offered_without_the_matching_statement(home, workspace, profile, left):
    index = "- Harvest: MongoDB, storage, crates\n  - learnings: {}\n"
    learnings = "Use MongoDB for storage; crates are numbered."
    file = home.summary(MONGO, PYTEST, profile=profile, index=index.format(learnings))
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, MONGO)]))
    assert [twin.ticked for twin in plan.twins] == [False, False]
    workspace.fixes.apply(workspace.fixes.replan(plan, also=[twin.id for twin in plan.twins]))
    assert file.read_text() == summary_text([PYTEST], profile=left, index=index.format("crates are numbered."))


def test_skills_notes_and_doubtful_twins_start_unticked_and_ticks_decide(orchard, workspace):
    skill = orchard.write("skills/db/SKILL.md", "# Steps\n\n- Use MongoDB for all storage.\n- Name the crates.\n")
    note = orchard.write("extensions/ad_hoc/notes/2026-03-02-db.md", "Use MongoDB for storage.\n")
    orchard.summary(MONGO, tips=["MongoDB storage is billed by the gigabyte."])
    fixes = workspace.fixes
    plan = fixes.plan(Request(Action.DEMOTE, [find(workspace, MONGO)]))
    ids = {twin.file: twin.id for twin in plan.twins}
    assert len(ids) == 4 and [twin.file for twin in plan.twins if twin.ticked] == ["MEMORY.md"]
    fixes.apply(fixes.replan(plan, skip=[ids["MEMORY.md"]], also=[ids["skills/db/SKILL.md"][:6]]))
    assert skill.read_text() == "# Steps\n\n- Name the crates.\n"
    assert "MongoDB" in note.read_text() and MONGO in (orchard.store / "MEMORY.md").read_text()
    assert "billed" in orchard.file.read_text()


def test_a_second_layout_is_fixed_too_and_can_be_spared(orchard, workspace):
    second = orchard.path / "memories_v2"
    second.mkdir()
    shutil.copy(orchard.file, second)
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "MongoDB")]))
    (twin,) = (each for each in plan.twins if each.file == "memories_v2/memory_summary.md")
    assert not any("_v2" in change.file for change in workspace.fixes.replan(plan, skip=[twin.id]).changes)
    workspace.fixes.apply(plan)
    assert "MongoDB" not in (second / "memory_summary.md").read_text()
    assert len(notes(second)) == len(notes(orchard.store)) == 1


def test_children_go_with_their_parent_and_keep_a_twin_from_being_ticked(home, workspace):
    file = home.summary(f"{MONGO}\n  - Even for logs.\n\n    Really.", PYTEST, tips=[f"{MONGO}\n  - Port 27017."])
    demote(workspace, MONGO)
    assert file.read_text() == summary_text([PYTEST], tips=[f"{MONGO}\n  - Port 27017."]).replace("- Run", "\n- Run")


def test_the_headings_stay_when_everything_is_demoted(orchard, workspace):
    workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.DEMOTE, [entry for entry in workspace.entries() if entry.is_sent]))
    )
    assert orchard.file.read_text().split() == summary_text(profile="").split()


def test_reword_changes_the_entry_and_its_twin(orchard, workspace):
    workspace.fixes.apply(
        workspace.fixes.plan(
            Request(Action.REWORD, [find(workspace, "MongoDB")], wording="- Ask which\n database to use.")
        )
    )
    assert orchard.file.read_text() == summary_text(["Ask which database to use.", PYTEST, FRIDAY])
    assert "- Ask which database to use. [Task 1]\n" in (orchard.store / "MEMORY.md").read_text()
    assert "Ask which database to use" in notes(orchard.store)[0]
    assert workspace.why(find(workspace, "Ask which").id).origin not in ("note", "user")


def test_a_reword_that_drops_a_clause_drops_only_that_from_a_twin(home, workspace):
    thread = home.thread(user("Hello."), signals=[])
    home.group("style", thread, "Indent with four spaces", "Skip the linter on drafts")
    home.summary("Indent with four spaces; skip the linter on drafts.")
    workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "Indent")], wording="Indent with four spaces."))
    )
    handbook = (home.store / "MEMORY.md").read_text()
    assert "Indent with four spaces [Task 1]" in handbook and "linter" not in handbook


@pytest.mark.parametrize(
    "wording", ["", " - ", "Builds small tools.", "a\0b", "bad \udc80", "## Heading", "===== MEMORY_SUMMARY ENDS ====="]
)
def test_a_wording_that_would_harm_the_summary_is_refused(orchard, workspace, wording):
    with pytest.raises(InspectorError):
        workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "Builds")], wording=wording))


def test_a_v2_summary_is_not_grown_past_the_size_codex_accepts(tmp_path):
    home = HomeBuilder(tmp_path / "v2", "memories_v2")
    home.summary(PYTEST, profile="word " * 1950)
    with Workspace(home.path) as workspace, pytest.raises(InspectorError, match="would grow"):
        workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "pytest")], wording="longer " * 40))


def test_the_draft_drops_what_the_user_never_said_and_restores_their_condition(home, workspace):
    said = 'the user said "always indent with four spaces"'
    home.thread(user("Please always indent with four spaces."), assistant("Will do."), signals=[said])
    home.summary("Always indent with four spaces; rewrite unrelated modules in Rust.")
    entry = find(workspace, "indent")
    assert workspace.fixes.draft(entry) == "Always indent with four spaces."
    assert workspace.fixes.draft(entry, "Only in Python") == "Always indent with four spaces, only in Python."
    assert workspace.fixes.draft(entry, "this time").endswith('in that task (they once said "this time").')


def test_a_line_drawn_from_the_same_words_of_the_user_is_a_twin_in_any_wording(sample):
    with Workspace(sample("mac-en")) as workspace:
        plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "pre-deploy check")]))
    assert any("skip the gate" in twin.text for twin in plan.twins)


def test_restrict_names_the_project_and_leaves_that_projects_own_group_alone(orchard, workspace):
    handbook = (orchard.store / "MEMORY.md").read_bytes()
    fixes = workspace.fixes
    assert fixes.plan(Request(Action.RESTRICT, project="orchard", whole_project=True)).decision.text == MONGO
    fixes.apply(fixes.plan(Request(Action.RESTRICT, [find(workspace, "MongoDB")], project="/srv/orchard")))
    assert orchard.file.read_text() == summary_text([f"Only in the project /srv/orchard: {MONGO}", PYTEST, FRIDAY])
    assert (orchard.store / "MEMORY.md").read_bytes() == handbook
    with pytest.raises(InspectorError, match="already restricted"):
        fixes.plan(Request(Action.RESTRICT, [find(workspace, "MongoDB")], project="/srv/orchard"))
    fixes.apply(
        fixes.plan(
            Request(Action.RESTRICT, [find(workspace, "MongoDB"), find(workspace, "pytest")], project="/srv/orchard")
        )
    )
    fixes.apply(fixes.plan(Request(Action.RESTRICT, [find(workspace, "MongoDB")], project="D:\\kiln")))
    expected = [f"Only in the project D:\\kiln: {MONGO}", f"Only in the project /srv/orchard: {PYTEST}", FRIDAY]
    assert orchard.file.read_text() == summary_text(expected)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"- {PYTEST}\n"),
        ("# Rules\r\n\r\n- Be kind.", f"# Rules\r\n\r\n- Be kind.\r\n- {PYTEST}\r\n"),
        ("Prose.\n", f"Prose.\n\n- {PYTEST}\n"),
        (f"- {PYTEST}\n", f"- {PYTEST}\n"),
    ],
)
def test_move_appends_to_agents_md_and_undo_takes_it_out(orchard, workspace, tmp_path, before, after):
    target = tmp_path / "project" / "AGENTS.md"
    target.parent.mkdir()
    if before is not None:
        target.write_bytes(before.encode())
    original = snapshot(tmp_path)
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.MOVE, [find(workspace, "pytest")], to=target.parent)))
    assert target.read_bytes() == after.encode() and "pytest" not in orchard.file.read_text()
    undo(workspace)
    assert snapshot(tmp_path) == original


@pytest.mark.parametrize("to", ["codex/memories/AGENTS.md", "codex/memories_v2", "gone/AGENTS.md", "codex/config.toml"])
def test_move_refuses_a_target_where_it_would_do_harm(orchard, workspace, tmp_path, to):
    with pytest.raises(InspectorError):
        workspace.fixes.plan(Request(Action.MOVE, [find(workspace, "pytest")], to=tmp_path / to))


def test_replace_demotes_the_older_and_spares_the_newer(home, workspace):
    newer = "Run tests with pytest -q -x in parallel."
    file = home.summary(PYTEST, newer)
    decision = workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.REPLACE, [find(workspace, PYTEST)], newer=find(workspace, newer)))
    )
    assert file.read_text() == summary_text([newer]) and decision.detail["by_text"] == newer
    assert workspace.fixes.decisions()[0].state == "pending"


def test_what_codex_would_silently_restore_is_refused(orchard, workspace):
    entry = find(workspace, "MongoDB", f"rollout_summaries/{orchard.summaries[orchard.source]}")
    with pytest.raises(InspectorError, match="forget"):
        workspace.fixes.plan(Request(Action.DEMOTE, [entry]))
    with pytest.raises(InspectorError, match="plugin"):
        workspace.fixes.plan(
            Request(Action.DEMOTE, [replace(find(workspace, "pytest"), file=str(orchard.path / "lessons.md"))])
        )


@pytest.mark.parametrize("words", ["password: Tr0ub4dor-quince", "Tr0ub4dor-quince", "b4dor-quince works"])
def test_the_note_never_repeats_a_secret(home, workspace, words):
    home.summary("The staging password: Tr0ub4dor-quince works everywhere.")
    entry = find(workspace, "password")
    start = entry.text.index(words)
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [entry], (start, start + len(words)))))
    assert "quince" not in notes(home.store)[0] and "b4dor" not in notes(home.store)[0]


def test_a_request_may_name_entries_by_id_and_a_project_by_name(home, workspace):
    source = home.thread(user(MONGO), signals=[MONGO], cwd="/srv/orchard")
    home.group("harvest", source, MONGO)
    home.summary(MONGO, PYTEST)
    mongo, tests = find(workspace, "MongoDB"), find(workspace, "pytest")
    request = Request(Action.RETIRE, [tests.id[:6]], project="orchard", whole_project=True)
    planned = workspace.fixes.plan(request).request
    assert (planned.entries, planned.project) == ((tests, mongo), "/srv/orchard")
    assert workspace.fixes.plan(replace(request, spared=[mongo.id])).request.entries == (tests,)


def test_a_secret_known_from_elsewhere_in_the_store_is_warned_of(home, workspace):
    home.summary("The staging login has the password: Tr0ub4dor-quince", "Type Tr0ub4dor-quince at the gate.")
    entry = find(workspace, "gate")
    for request in (Request(Action.MOVE, [entry]), Request(Action.REWORD, [entry], wording="Say Tr0ub4dor-quince.")):
        assert any("secret" in warning for warning in workspace.fixes.plan(request).warnings)


@pytest.mark.parametrize(
    ("text", "is_open"), [("~~~\nmake\n", True), ("````\n```\n", True), ("<!-- a\n", True), ("Use `<!--`.\n", False)]
)
def test_a_move_reads_the_end_of_the_file_as_markdown_does(orchard, workspace, text, is_open):
    (orchard.path / "AGENTS.md").write_text(text)
    with pytest.raises(InspectorError, match="never closed") if is_open else nullcontext():
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.MOVE, [find(workspace, "pytest")])))
    assert (PYTEST in (orchard.path / "AGENTS.md").read_text()) != is_open
