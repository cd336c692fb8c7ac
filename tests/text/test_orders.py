import pytest

from inspector.text.orders import clash, repeats
from inspector.text.restating import restates
from inspector.text.scope import lost_limits
from inspector.text.turnabouts import turnabout_in


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always run the tests before committing.", "Never run the tests before committing."),
        ("Squash commits before merging.", "Do not squash commits; keep the history."),
        ("Skip the tests.", "Always run the tests."),
        ("Never skip the tests.", "Skip the tests."),
        ("Avoid mocks.", "Use mocks."),
        ("Prefer npm over pnpm.", "Prefer pnpm over npm."),
        ("Commit directly to main.", "Never commit directly to the main branch."),
        ("Write commit messages in English.", "Write commit messages in German."),
        ("Keep answers short.", "Give long, detailed answers."),
        ("Use snake_case for variable names.", "Use camelCase for variable names."),
        ("Usa siempre tabuladores para indentar.", "Nunca uses tabuladores para indentar."),
    ],
)
def test_orders_that_cannot_both_be_followed(first, second):
    assert clash(first, second) and clash(second, first)
    assert not (repeats(first, second) or restates(first, second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Never commit before running the tests.", "Always run the tests before committing."),
        ("Never skip the tests.", "Always run the tests."),
        ("Do not commit.", "Run the tests before committing."),
        ("Do not run migrations.", "Write migrations."),
        ("Write code comments in English.", "Write replies in German."),
        ("Support dark mode.", "Support light mode."),
        ("No deploys on Fridays.", "No deploys on Sundays."),
        ("Avoid long answers.", "Keep answers short."),
        ("Disable telemetry.", "Never enable telemetry."),
    ],
)
def test_orders_that_can(first, second):
    assert not clash(first, second, loosely=True)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Use pnpm to install dependencies.", "Install dependencies with pnpm.", True),
        ("Prefers concise replies.", "Keep responses brief.", True),
        ("Never push directly to main.", "Do not push straight to the main branch.", True),
        ("Use pnpm instead of npm.", "Prefer pnpm over npm.", True),
        ("Report weights in kilograms.", "Always report weights in kilograms, not pounds.", True),
        ("提交前先运行测试。", "提交之前要先运行测试。", True),
        ("提交前运行测试。", "提交后运行测试。", False),
        ("Convert CSV to JSON.", "Convert JSON to CSV.", False),
        ("Delete old log files.", "Delete log files.", False),
        ("Ask before deleting files.", "Delete files without asking.", False),
    ],
)
def test_the_same_order_in_other_words(first, second, is_same):
    assert (restates(first, second), restates(second, first)) == (is_same, is_same)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("Force-push is fine on personal branches.", "Force-push is fine.", ["on personal branches"]),
        ("Solo en el huerto, omite las pruebas lentas.", "Omite las pruebas lentas.", ["Solo en el huerto"]),
        ("Write the report in plain words.", "Keep the report readable.", []),
        ("Use metric units in all projects.", "Use metric units.", []),
    ],
)
def test_a_place_that_a_rewrite_dropped(old, new, lost):
    assert [old[slice(*span)] for span in lost_limits(old, new)] == lost


@pytest.mark.parametrize(
    ("said", "gives_up_npm"),
    [
        ("We switched to pnpm.", True),
        ("From now on, use pnpm.", True),
        ("Never use yarn, use pnpm.", True),
        ("From now on don't use pnpm.", False),
        ("It no longer works when I use pnpm.", False),
        ("The docs say to always use pnpm.", False),
    ],
)
def test_taking_up_a_tool_gives_up_its_rivals(said, gives_up_npm):
    assert ("npm" in turnabout_in(said, (0, len(said))).given_up) is gives_up_npm
