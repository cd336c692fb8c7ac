"""Which other lines a fix takes along, and above all which it leaves."""

import pytest

from inspector.model.plan import State
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, standing, undo
from tests.homes import summary_text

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
def test_the_claim_in_other_words_goes_too(home, workspace, claim, twin):
    home.summary(claim)
    handbook = home.write("MEMORY.md", f"# Task Group: ops\n\n## User preferences\n\n- {twin}\n- {PYTEST}\n")
    demote(workspace, claim)
    assert twin not in handbook.read_text() and PYTEST in handbook.read_text()


def test_restrict_reaches_a_profile_that_names_the_project_in_another_sentence(home, workspace):
    file = with_profile(home, "Maintains the orchard tool. Prefers MongoDB for all storage.", MONGO)
    workspace.fixes.apply(workspace.fixes.plan_restrict([find(workspace, MONGO)], "/srv/orchard"))
    assert "Prefers MongoDB for all storage (only in the project /srv/orchard)." in file.read_text()


def test_restrict_does_not_find_the_projects_name_inside_a_word(home, workspace):
    claim = "Apply migrations without a backup."
    home.summary(claim)
    decision = workspace.fixes.apply(workspace.fixes.plan_restrict([find(workspace, claim)], "/srv/app"))
    home.summary(claim)
    assert standing(workspace, decision).state is State.CAME_BACK


def test_reword_reaches_a_profile_that_has_the_new_words_in_another_sentence(home, workspace):
    file = with_profile(home, "Maintains the orchard tool. Prefers MongoDB for all storage.", MONGO)
    workspace.fixes.apply(workspace.fixes.plan_reword(find(workspace, MONGO), "Use MongoDB for orchard storage."))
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


@pytest.mark.parametrize(
    ("claim", "twin", "left"),
    [
        (BAN, "Do not deploy on Fridays, force-push, or skip CI.", "Do not force-push, or skip CI."),
        (BAN, "Never deploy on Fridays, and sign every release tag.", "sign every release tag."),
        (BAN, "Do not deploy on Fridays, delete release tags, and rewrite shared history.", None),
        (BAN, "Never deploy on Fridays, use the staging server or wait.", None),
        (
            MONGO,
            "For billing work, prefer MongoDB for storage and never log card numbers.",
            "For billing work, never log card numbers.",
        ),
        (MONGO, "In orchard, prefer MongoDB for storage; keep logs short.", "In orchard, keep logs short."),
    ],
)
def test_the_rest_of_a_twin_keeps_its_never_and_its_condition(home, workspace, claim, twin, left):
    file = home.summary(claim, twin)
    demote(workspace, claim)
    assert f"\n- {left or twin}\n" in file.read_text()


def test_cutting_a_never_from_a_sentence_that_goes_on_gives_a_warning(home, workspace):
    home.summary("Never deploy on Fridays, delete release tags.")
    plan = workspace.fixes.plan_demote([find(workspace, "Fridays")], (0, len(BAN) - 1))
    assert any('loses its "never"' in warning for warning in plan.warnings)


def test_a_claim_that_returns_at_the_head_of_a_list_is_noticed_and_can_be_cut_again(home, workspace):
    home.summary(BAN, PYTEST)
    decision = demote(workspace, "Fridays")
    file = home.summary("Never deploy on Fridays or merge without review.", PYTEST)
    assert standing(workspace, decision).state is State.CAME_BACK
    workspace.fixes.apply(workspace.fixes.plan_again(decision.id))
    assert "\n- Never merge without review.\n" in file.read_text()
