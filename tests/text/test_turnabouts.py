import pytest

from inspector.text.scope import lost_limits
from inspector.text.turnabouts import turnabout_in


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
