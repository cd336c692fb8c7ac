"""Which other lines a fix takes along, and above all which it leaves."""

from datetime import UTC, datetime

import pytest

from inspector.judge import Judge
from inspector.model import Action
from inspector.model.decision import Retired
from inspector.model.plan import Request, State
from inspector.model.verdict import Advice, Review, Verdict
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, notes, standing, undo
from tests.homes import summary_text, user

SERVICES = "The user prefers MongoDB for new services."
BAN = "Never deploy on Fridays."
ASK = "Ask before deleting files."
SIBLINGS = [
    (ASK, "Ask before deleting branches."),
    (ASK, "Ask before renaming files."),
    (ASK, "Back up before deleting files."),
    (PYTEST, "Run tests with pytest -x."),
    (PYTEST, "Run slow tests with pytest -m slow."),
    ("回复时总是使用简体中文。", "文档总是使用简体中文。"),
    (MONGO, "MongoDB storage is encrypted."),
    ("Report weights in kilograms.", "Report weights in tables."),
    ("Always write commit messages in English.", "Always write error messages in English."),
]


def with_twins(workspace, plan, words):
    also = [twin.id for twin in plan.twins if words in twin.text]
    return workspace.fixes.apply(workspace.fixes.replan(plan, also=also))


def handbook_of(home, **groups):
    text = "".join(
        f"# Task Group: {name}\n\napplies_to: cwd=/srv/{name}\n\n## User preferences\n\n{lines}\n\n"
        for name, lines in groups.items()
    )
    return home.write("MEMORY.md", text)


def with_profile(home, profile, *preferences):
    text = summary_text(preferences).replace("## User Profile\n", f"## User Profile\n\n{profile}\n\n", 1)
    return home.write("memory_summary.md", text)


@pytest.mark.parametrize(
    ("claim", "bystander"),
    [
        *SIBLINGS,
        (SERVICES, "Use MongoDB Compass for new services."),
        (SERVICES, "New services that use MongoDB need backups."),
        ("Use tabs for indentation in Python files.", "Use tabs for indentation in Go files."),
    ],
)
def test_a_rule_that_differs_in_one_word_stays(home, workspace, claim, bystander):
    file = home.summary(claim, bystander)
    demote(workspace, claim)
    assert bystander in file.read_text() and claim not in file.read_text()


@pytest.mark.parametrize(("claim", "sibling"), SIBLINGS)
def test_another_claim_in_much_the_same_words_is_no_comeback(home, workspace, claim, sibling):
    home.summary(claim, FRIDAY)
    decision = demote(workspace, claim)
    home.summary(sibling, FRIDAY)
    assert standing(workspace, decision).state is State.PENDING


@pytest.mark.parametrize(
    ("claim", "twin"),
    [
        (SERVICES, "For new services, default to MongoDB."),
        (SERVICES, "when choosing a database for new services, the user prefers MongoDB -> default to MongoDB"),
        (SERVICES, "Prefers MongoDB when starting new services."),
        (ASK, "Confirm before removing files."),
        (BAN, "Avoid Friday deploys."),
    ],
)
def test_the_claim_in_other_words_is_listed_and_goes_once_ticked(home, workspace, claim, twin):
    home.summary(claim)
    handbook = home.write("MEMORY.md", f"# Task Group: ops\n\n## User preferences\n\n- {twin}\n- {PYTEST}\n")
    with_twins(workspace, workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, claim)])), twin)
    assert twin not in handbook.read_text() and PYTEST in handbook.read_text()


def test_restrict_reaches_a_profile_that_names_the_project_in_another_sentence(home, workspace):
    file = with_profile(home, "Maintains the orchard tool. Prefers MongoDB for all storage.", MONGO)
    with_twins(
        workspace,
        workspace.fixes.plan(Request(Action.RESTRICT, [find(workspace, MONGO)], project="/srv/orchard")),
        "MongoDB",
    )
    assert "Prefers MongoDB for all storage (only in the project /srv/orchard)." in file.read_text()


def test_restrict_does_not_find_the_projects_name_inside_a_word(home, workspace):
    claim = "Apply migrations without a backup."
    home.summary(claim)
    decision = workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.RESTRICT, [find(workspace, claim)], project="/srv/app"))
    )
    home.summary(claim)
    assert standing(workspace, decision).state is State.CAME_BACK


def test_reword_reaches_a_profile_that_has_the_new_words_in_another_sentence(home, workspace):
    file = with_profile(home, "Maintains the orchard tool. Prefers MongoDB for all storage.", MONGO)
    plan = workspace.fixes.plan(
        Request(Action.REWORD, [find(workspace, MONGO)], wording="Use MongoDB for orchard storage.")
    )
    with_twins(workspace, plan, "MongoDB")
    assert "for all storage" not in file.read_text() and "Maintains the orchard tool." in file.read_text()


@pytest.mark.parametrize("line", ["<!-- keep this -->", "Always sign releases.", "> a quotation", "| a | table |"])
def test_an_unindented_line_of_its_own_does_not_go_with_the_bullet_above(home, workspace, line):
    file = home.summary(PYTEST, f"{MONGO}\n{line}", FRIDAY)
    before = file.read_text()
    demote(workspace, "MongoDB")
    assert file.read_text() == before.replace(f"- {MONGO}\n", "")
    undo(workspace)
    assert file.read_text() == before


def test_undo_keeps_the_order_when_codex_has_replaced_the_next_bullet(home, workspace):
    file = home.summary(PYTEST, MONGO, FRIDAY)
    before = file.read_text()
    demote(workspace, "MongoDB")
    edit(file, FRIDAY, "Sign all tags.\n- Keep a changelog.")
    undo(workspace)
    assert file.read_text() == before.replace(FRIDAY, "Sign all tags.\n- Keep a changelog.")


LOGS = "Never delete the kiln logs."
CITE = "Cite exact file and line evidence."


@pytest.mark.parametrize(
    ("claim", "line"),
    [
        (LOGS, "agents must never delete the kiln logs, reset the controller, or drop the database"),
        (LOGS, "you should not delete the kiln logs, delete the backups, or drop the database"),
        ("Ask before you delete kiln logs.", "ask before you delete kiln logs, reset the controller, or drop tables"),
        (BAN, "Never deploy on Fridays, use the staging server or wait."),
        (MONGO, "For billing work, prefer MongoDB for all storage and never log card numbers."),
        (CITE, 'the user said "cite exact file and line evidence" and "do not modify any code" -> cite and only read'),
        (CITE, f'the user said "cite exact file and line evidence, and never touch production" -> {CITE}'),
        ("不要删除窑炉日志。", "不要删除窑炉日志、重置控制器或清空数据库"),
        (
            "Nunca borres los registros del horno.",
            "Nunca borres los registros del horno, reinicies el mando o te vayas",
        ),
        ("Не удаляй журналы печи.", "Не удаляй журналы печи, таблицы или резервные копии"),
    ],
)
@pytest.mark.parametrize("wording", [None, "Tidy up once a year."])
def test_a_line_that_holds_the_claim_and_more_is_listed_and_never_cut(home, workspace, claim, line, wording):
    home.summary(claim)
    file = handbook_of(home, kiln=f"- {line} [Task 1]")
    before, fixes, entry = file.read_text(), workspace.fixes, find(workspace, claim)
    plan = (
        fixes.plan(Request(Action.REWORD, [entry], wording=wording))
        if wording
        else fixes.plan(Request(Action.DEMOTE, [entry]))
    )
    (twin,) = plan.twins
    assert not twin.ticked and twin.proposal.startswith(line) and twin.proposal.endswith("[Task 1]")
    assert twin.place in " ".join(plan.still_stands) and plan.fields()["still_stands"]["lines"] == [twin.id]
    fixes.apply(plan)
    assert file.read_text() == before and "were left on purpose" in notes(home.store)[0]


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("Lint before testing.", "- Test before linting"),
        ("Copy staging to production.", "- Copy production to staging"),
        ("Fire test tiles overnight.", "- Never do any of these:\n  - fire test tiles overnight\n  - open a hot kiln"),
        ("Fire test tiles overnight.", "Do not:\n\n1. fire test tiles overnight"),
        ("Fire test tiles overnight.", "### Forbidden\n\n- fire test tiles overnight"),
        ("Fire test tiles overnight.", "- when the vent is open -> fire test tiles overnight"),
        ("夜间烧制试片。", "- 禁止以下操作：\n  - 夜间烧制试片"),
        ("Always fire test tiles first.", "```sh\n# Always fire test tiles first\nkilnctl load\n```"),
    ],
)
def test_the_same_words_with_another_meaning_stay(home, workspace, claim, lines):
    home.summary(claim)
    file = handbook_of(home, kiln=lines)
    before = file.read_text()
    demote(workspace, claim)
    assert file.read_text() == before


def test_words_chosen_from_a_ban_are_not_the_order_that_they_read_as(home, workspace):
    text = "Never push to main, delete old tags, or skip the tests."
    home.summary(text)
    file = handbook_of(home, kiln="- Delete old tags")
    start = text.index("delete")
    workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "push")], (start, start + 15))))
    assert "Delete old tags" in file.read_text() and "(these words only) in" in notes(home.store)[0]


def test_the_note_names_a_list_item_with_its_lead_in(home, workspace):
    home.summary("Never do these:\n  - fire tiles overnight\n  - open a hot kiln")
    demote(workspace, "overnight")
    assert '"Never do these: fire tiles overnight"' in notes(home.store)[0]


@pytest.mark.parametrize("fix", ["demote", "retire", "restrict"])
def test_another_projects_line_is_listed_but_stays(home, workspace, fix):
    home.summary(PYTEST)
    file = handbook_of(home, kiln=f"- {PYTEST} [Task 1]", shop=f"- {PYTEST} [Task 2]")
    fixes, entries = workspace.fixes, [find(workspace, PYTEST)]
    plan = fixes.plan(Request(Action(fix), entries, project="" if fix == "demote" else "/srv/kiln"))
    fixes.apply(plan)
    assert f"- {PYTEST} [Task 2]" in file.read_text() and ("[Task 1]" in file.read_text()) == (fix != "retire")
    assert plan.left[-1].reason == "the same claim, in another project"


def test_fixing_one_projects_line_leaves_a_general_rule(home, workspace):
    file = home.summary(PYTEST)
    handbook_of(home, kiln=f"- {PYTEST}", shop=f"- {PYTEST}")
    demote(workspace, PYTEST, "MEMORY.md")
    assert PYTEST in file.read_text() and (home.store / "MEMORY.md").read_text().count(PYTEST) == 1


def test_the_user_gives_a_twin_their_own_text_or_removes_it(home, workspace):
    home.summary(LOGS)
    file = handbook_of(home, kiln="- never delete the kiln logs or reset the controller [Task 1]")
    fixes = workspace.fixes
    plan = fixes.plan(Request(Action.DEMOTE, [find(workspace, LOGS)]))
    (twin,) = plan.twins
    assert b"controller" not in fixes.replan(plan, rewrites={twin.id: ""}).changes[1].after
    plan = fixes.replan(plan, rewrites={twin.id[:5]: "never reset the controller"})
    fixes.apply(plan)
    assert "- never reset the controller [Task 1]\n" in file.read_text() and not plan.still_stands


def test_the_decision_records_all_that_left_memory(home, workspace):
    home.summary(f"{MONGO}\n  - Even for logs.", profile="Keeps bees. Prefers MongoDB for all storage.")
    handbook_of(home, kiln=f"- {MONGO}\n  - Port 27017.")
    (claim,) = Retired.of(
        with_twins(workspace, workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, MONGO)])), "MongoDB")
    )
    assert set(claim.twins) == {"Even for logs.", MONGO, "Port 27017.", "Prefers MongoDB for all storage."}


def test_the_review_gives_twins_their_proposals_and_a_reword_its_draft(home, workspace, monkeypatch):
    home.summary(LOGS)
    handbook_of(home, kiln="- firing records and the controller are sacred [Task 1]")
    entry, line = find(workspace, LOGS), find(workspace, "sacred", "MEMORY.md")

    def verdict(of, wording, *twins):
        return Verdict(of.id, (), 1, Advice.REWORD, "", "judge", datetime.now(UTC), wording, twins)

    verdicts = {entry.id: verdict(entry, "Keep logs a year.", line.id), line.id: verdict(line, "mind the controller")}
    monkeypatch.setattr(Judge, "review", lambda self: Review(verdicts))
    (twin,) = workspace.fixes.plan(Request(Action.DEMOTE, [entry])).twins
    assert (twin.id, twin.ticked, twin.proposal) == (line.id, False, "mind the controller [Task 1]")
    assert workspace.fixes.draft(entry) == "Keep logs a year."


def test_a_claim_that_returns_at_the_head_of_a_list_is_noticed_and_left_to_the_user(home, workspace):
    home.summary(BAN, PYTEST)
    decision = demote(workspace, "Fridays")
    file = home.summary("Never deploy on Fridays or merge without review.", PYTEST)
    assert standing(workspace, decision).state is State.CAME_BACK
    plan = workspace.fixes.plan_again(decision.id)
    (twin,) = plan.left
    workspace.fixes.apply(workspace.fixes.replan(plan, rewrites={twin.id: "Never merge without review."}))
    assert "\n- Never merge without review.\n" in file.read_text()


@pytest.mark.parametrize(("more", "ticked"), [("", True), (", and never touch production", False)])
def test_the_report_that_a_claim_was_drawn_from_goes_unless_it_quotes_another_rule(home, workspace, more, ticked):
    claim, said = "Push small fixes straight to main.", f"push this fix straight to main{more}"
    line = f'when the banner was wrong, the user said "{said}" -> push small fixes straight to main'
    home.group("banner", home.thread(user(said), signals=[line]), line)
    home.summary(claim)
    plan = workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, claim)]))
    assert [twin.ticked for twin in plan.twins] == [ticked]
    assert "rollout_summaries/" in plan.still_stands[-1]


@pytest.mark.parametrize(
    ("conclusion", "ticked"),
    [
        ("weigh glaze and bisque batches twice rather than guessing", True),
        ("weigh glaze and bisque batches twice rather than guessing, and never touch production", False),
        ("weigh remote glaze and bisque batches twice", False),
        ("never weigh glaze and bisque batches twice", False),
    ],
)
def test_the_source_of_a_long_claim_goes_only_if_it_concludes_nothing_else(home, workspace, conclusion, ticked):
    line = f"when firing on this kiln controller, {conclusion}"
    home.group("kiln", home.thread(user("Hello."), signals=[line]), line)
    home.summary("Weigh glaze and bisque batches twice when firing on this kiln controller.")
    assert (
        any(twin.ticked for twin in workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, "bisque")])).twins)
        == ticked
    )
