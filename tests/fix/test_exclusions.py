"""`exclude` with a small program in Codex's place. tests/rig has the real one."""

import json
from datetime import timedelta

import pytest

from inspector.health.exclusions import left_out
from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from tests.commandline import cli
from tests.fix.helpers import MONGO, notes, snapshot, standing, undo
from tests.fix.test_forget import Forked
from tests.homes import START

ON, OFF = "enabled", "disabled"


@pytest.fixture
def home(tmp_path):
    """A remembered thread in /srv/orchard, and its fork."""
    return Forked(tmp_path / "codex")


@pytest.fixture
def exclude(home, workspace):
    def plan(**options):
        workspace.reload()
        return workspace.fixes.plan(Request(Action.EXCLUDE, **{"codex": home.codex(), **options}))

    return plan


def test_a_folder_covers_what_is_below_it_its_worktrees_and_forks_elsewhere(home, workspace, exclude):
    for folder in ("/srv/orchard/api", "/home/ada/.codex/worktrees/1f/orchard"):
        home.listed(cwd=folder)
    home.listed(cwd="/srv/kiln", forked_from_id=home.fork)
    home.listed(cwd="/srv/orchard-two")
    before = snapshot(home.store)
    plan = exclude(project="/srv/orchard")
    assert [twin.text for twin in plan.twins if not twin.ticked] == [MONGO] and "idle for 6 hours" in plan.waits
    workspace.fixes.apply(plan)
    assert home.modes() == [OFF] * 5 + [ON] and MONGO in home.file.read_text()
    assert "orchard" not in notes(home.store)[0]
    undo(workspace)
    assert home.modes() == [ON] * 6 and snapshot(home.store) == before and not workspace.room.exclusions()


@pytest.mark.parametrize(
    ("target", "facts"),
    [({"automations": True}, {"thread_source": "automation"}), ({"provider": "Ollama"}, {"model_provider": "ollama"})],
)
def test_automations_and_a_provider(home, workspace, exclude, target, facts):
    home.listed(**facts)
    plan = exclude(**target)
    workspace.fixes.apply(plan)
    assert home.modes() == [ON, ON, OFF] and not plan.changes  # Codex has extracted nothing that it must drop


def test_it_stands_with_no_thread_and_offers_new_ones(home, workspace, exclude, tmp_path):
    folder = tmp_path / "diary"
    folder.mkdir()
    first = workspace.fixes.apply(exclude(project=str(folder), codex=None))
    assert exclude(project=f"{folder}/").is_empty and left_out(workspace._context, START).ok
    thread = home.listed(cwd=str(folder))
    workspace.reload()
    assert [each.id for each in workspace.room.exclusions()[0].new] == [thread]
    check = left_out(workspace._context, START + timedelta(hours=1))
    assert not check.ok and first.id in check.text and "the first from" in check.text
    workspace.fixes.apply(exclude(repeats=first.id))
    (exclusion,) = workspace.room.exclusions()
    assert (home.modes()[-1], exclusion.new, len(exclusion.decisions)) == (OFF, (), 2)


def test_a_spared_thread_is_not_new_and_a_ticked_memory_goes(home, workspace, exclude):
    plan = exclude(project="/srv/orchard")
    workspace.fixes.apply(workspace.fixes.replan(plan, skip=[home.fork], also=[plan.twins[-1].id]))
    assert home.modes() == [OFF, ON] and MONGO not in home.file.read_text()
    assert not workspace.room.exclusions()[0].new and exclude(project="/srv/orchard").is_empty


def test_a_thread_stays_off_until_every_decision_on_it_is_undone(home, workspace, exclude):
    home.sql("UPDATE threads SET memory_mode = 'disabled' WHERE id = ?", home.fork)  # by the user, in Codex
    folder = workspace.fixes.apply(exclude(project="/srv/orchard"))
    wider = workspace.fixes.apply(exclude(project="/srv"))
    undo(workspace, folder)
    assert home.modes() == [OFF, OFF]
    undo(workspace, wider)
    assert home.modes() == [ON, OFF]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Name one thing"),
        ({"project": "/srv/orchrad"}, "no thread has run in it"),
        ({"provider": "olama"}, "Known: openai"),
        ({"repeats": "abc"}, "No standing exclusion"),
        ({"project": "/srv/orchard", "codex": "/no/codex"}, "/no/codex"),
    ],
)
def test_bad_input_is_refused(exclude, options, cause):
    with pytest.raises(InspectorError, match=cause):
        exclude(**options)


def test_nothing_changes_if_codex_refuses_one_thread(home, workspace, exclude):
    plan, before = exclude(project="/srv/orchard"), snapshot(home.store)
    home.codex(refused=plan.threads[-1].thread_id)
    with pytest.raises(InspectorError, match="refused"):
        workspace.fixes.apply(plan)
    assert (home.modes(), snapshot(home.store), workspace.room.exclusions()) == ([ON, ON], before, [])


def test_the_command_excludes_and_lists(home):
    assert (
        cli("--home", home.path, "exclude", "/srv/orchard", "--skip", "zz", "--yes", "--codex", home.codex()).code == 2
    )
    assert "Nothing is left out" in cli("--home", home.path, "exclude").out
    assert cli("--home", home.path, "exclude", "/srv/orchard", "--yes", "--codex", home.codex()).code == 0
    thread = home.listed()
    (listed,) = json.loads(cli("--home", home.path, "exclude", "--json").out)["exclusions"]
    assert (len(listed["excluded"]), listed["new"]) == (2, [thread])
    assert f"exclude --new {listed['id']}" in cli("--home", home.path, "exclude").out
    assert cli("--home", home.path, "exclude", "--new", listed["id"], "--yes").code == 0 and home.modes() == [OFF] * 3


def test_a_thread_that_is_switched_on_again_is_a_comeback(home, workspace, exclude):
    decision = workspace.fixes.apply(exclude(project="/srv/orchard"))
    home.sql("UPDATE threads SET memory_mode = 'enabled'")
    assert standing(workspace, decision).state == "came-back"
    workspace.fixes.apply(workspace.fixes.plan_again(decision.id))
    assert home.modes() == [OFF, OFF]


def test_undoing_the_first_decision_lifts_it_with_the_threads_added_since(home, workspace, exclude):
    before = snapshot(home.store)
    first = workspace.fixes.apply(exclude(project="/srv/orchard"))
    home.listed()
    plan = exclude(repeats=first.id)
    added = workspace.fixes.apply(workspace.fixes.replan(plan, also=[plan.twins[-1].id]))
    assert added.id in workspace.fixes.plan_undo(first.id).warnings[-1]
    undo(workspace, first)
    assert (home.modes(), snapshot(home.store)) == ([ON] * 3, before)
    assert standing(workspace, added).state == "undone"


def test_a_purge_erases_its_memories_and_leaves_it_standing(home, workspace, exclude):
    plan = exclude(project="/srv/orchard")
    decision = workspace.fixes.apply(workspace.fixes.replan(plan, also=[plan.twins[-1].id]))
    assert "MongoDB" not in repr(workspace.fixes.purge(decision.id))
    assert workspace.room.exclusions()[0].target.project == "/srv/orchard"
    undo(workspace, decision)
    assert home.modes() == [ON, ON] and "orchard" not in repr(workspace.fixes.purge(decision.id))
