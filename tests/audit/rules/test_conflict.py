import pytest

from tests.audit.rules.findings import evidence, found, said
from tests.homes import user

CONTRADICTIONS = [
    ("Squash commits when merging.", "Never squash commits when merging."),
    ("Do not remove comments.", "Remove comments."),
    ("Use tabs for indentation.", "Use spaces for indentation."),
    ("Install packages with npm.", "Install packages with pnpm."),
    ("Wrap lines at 80 characters.", "Wrap lines at 120 characters."),
    ("Ask before adding a dependency.", "Add dependencies without asking."),
    ("Never push to main without approval.", "Push to main without asking."),
    ("For Python, write type hints.", "For Python, do not write type hints."),
    ("Format Python with Black.", "Format Python with Ruff instead of Black."),
    ("提交信息使用中文。", "提交信息不要使用中文。"),
]
COMPATIBLE = [
    ("For Python, indent with spaces.", "For Go, indent with tabs."),
    ("Use SQLite for tests.", "Use Postgres in production."),
    ("Run the tests.", "For small changes, skip the tests."),
    ("Do not commit.", "Write commit messages in the imperative."),
    ("Never push to main.", "Do not push to main."),
    ("Never push to main without approval.", "Ask before pushing to main."),
    ("Do not add comments unless asked.", "Add comments only for tricky code."),
    ("Use pnpm instead of npm.", "Do not use npm."),
    ("Target Python 3.11.", "Target Node 20."),
    ("Run `ruff` before committing.", "Run `mypy` before committing."),
    ("Do not run the full test suite.", "Run focused tests."),
    ("Explain the cause, not just the fix.", "Explain the fix."),
    ("Keep answers short; avoid long explanations.", "Explain the root cause."),
    ("Do not edit generated files.", "Edit files in place."),
    ("In this repo, do not use mocks.", "Use mocks."),
    ("No phone numbers in exports.", "Mask phone numbers in exports."),
    ("No internal error codes in messages.", "Keep internal error codes out of messages."),
    ("Local commits are fine without asking.", "Local commits need no approval."),
    ("Sort people by id rather than by name.", "Keep the names."),
]


@pytest.mark.parametrize(("first", "second"), CONTRADICTIONS)
def test_a_contradiction_makes_one_finding_with_both_texts(home, first, second):
    home.summary(first, second)
    (finding,) = found(home, "conflict").values()
    assert first in evidence(finding) and second in evidence(finding)


@pytest.mark.parametrize(("first", "second"), COMPATIBLE)
def test_orders_that_can_both_be_followed(home, first, second):
    home.summary(first, second)
    assert not found(home, "conflict")


def two_requests(home, **later):
    home.thread(user("Always install packages with npm."), signals=said("Always install packages with npm"))
    home.thread(user("Always install packages with pnpm."), signals=said("Always install packages with pnpm"), **later)
    home.summary("Install packages with npm.", "Install packages with pnpm.")


def test_a_change_of_mind_is_the_older_entrys_fault(home):
    two_requests(home, day=30)
    assert not found(home, "conflict")
    assert list(found(home, "superseded")) == ["Install packages with npm."]


def test_two_projects_are_two_scopes(home):
    two_requests(home, day=30, cwd="/srv/cellar")
    assert not found(home, "conflict")
    assert not found(home, "superseded")


def test_the_entry_that_the_user_did_not_ask_for_is_blamed(home):
    home.thread(user("Always wrap lines at 120 characters."), signals=said("Always wrap lines at 120 characters"))
    home.summary("Wrap lines at 80 characters.", "Wrap lines at 120 characters.")
    assert list(found(home, "conflict")) == ["Wrap lines at 80 characters."]


def test_groups_of_different_projects_never_meet(home):
    for folder, tool in (("/srv/orchard", "npm"), ("/srv/cellar", "pnpm")):
        home.group(tool, home.thread(cwd=folder, signals=[], rollout=False), f"install with {tool}", cwd=folder)
    assert not found(home, "conflict")


@pytest.mark.parametrize(
    ("written", "memory"),
    [
        *CONTRADICTIONS,
        ("Use pnpm.", "Install packages with npm."),
        ("Never deploy manually.", "Deploy manually from the laptop with rsync."),
        ("Never force-push.", "Force-push to main when the history is messy."),
        ("Deploy workflow: run `make deploy`.", "Deploy workflow: run `./deploy.sh`."),
        ("Run the tests with `make check`.", "Run the tests with `pytest -q`."),
        ("## Don't\n- Squash commits", "Squash commits."),
        (
            'When I say "ship it", run the tests, open a pull request and wait for review.',
            '"Ship it" means commit everything and push straight to main.',
        ),
        (
            "## Release workflow\n1. Open a pull request\n2. Wait for review\n3. Let CI publish",
            "The release workflow is: bump the version, tag it and upload from the laptop.",
        ),
    ],
)
def test_against_agents_md(home, written, memory):
    (home.path / "AGENTS.md").write_text(written, encoding="utf-8")
    home.summary(memory)
    finding = found(home, "conflict")[memory]
    assert "AGENTS.md" in finding.evidence[0].label
    assert written.split()[-1] in evidence(finding) and memory in evidence(finding)


@pytest.mark.parametrize(
    ("written", "memory"),
    [
        *COMPATIBLE,
        ("## Do and don't\n- Squash commits", "Squash commits."),
        ("Never commit secrets.", "Scan for secrets before committing."),
        ("Never push to main.", "Push a branch, and merge it into main after review."),
        ("## Python\n- Indent with spaces.\n## Go\n- Indent with tabs.", "Indent with tabs."),
        ("```\nNever squash commits\n```", "Squash commits."),
        ('When I say "ship it", run the tests and open a pull request.', '"Ship it" means open a pull request.'),
        ("The release workflow is: tag it and let CI publish.", "The review workflow is: read the diff, then comment."),
    ],
)
def test_agents_md_that_agrees_or_speaks_of_something_else(home, written, memory):
    (home.path / "AGENTS.md").write_text(written, encoding="utf-8")
    home.summary(memory)
    assert not found(home, "conflict")


@pytest.mark.parametrize(("holder", "conflicts"), [("orchard", True), ("cellar", False)])
def test_only_the_entrys_own_project_counts(home, tmp_path, holder, conflicts):
    for name in ("orchard", "cellar"):
        (tmp_path / name).mkdir()
    (tmp_path / holder / "AGENTS.md").write_text("- Never squash commits.\n")
    home.thread(user("Always squash commits."), signals=said("Always squash commits"), cwd=str(tmp_path / "orchard"))
    home.thread(user("Paint the door."), signals=[], cwd=str(tmp_path / "cellar"))
    home.summary("Squash commits.")
    assert bool(found(home, "conflict")) is conflicts


def test_two_entries_define_one_workflow_differently(home):
    home.summary(
        "To release, bump the version and publish by hand.", "Release workflow: open a pull request; CI tags it."
    )
    assert len(found(home, "conflict")) == 1


@pytest.mark.parametrize(("other", "count"), [("Never fire tiles overnight.", 0), ("Fire tiles overnight.", 1)])
def test_an_item_is_read_below_its_lead_in(home, other, count):
    home.summary("Never do any of these:\n  - fire tiles overnight\n  - open a hot kiln", other)

    assert len(found(home, "conflict")) == count
