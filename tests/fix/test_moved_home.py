"""Decisions follow a home to another path, and stay with the original when it is copied."""

import shutil

import pytest

from inspector import Workspace
from inspector.storage.folders import PLACE_FILE
from tests.fix.helpers import demote, find, snapshot, undo
from tests.homes import HomeBuilder


@pytest.fixture(params=["recorded", "not recorded"])
def original(request, orchard):
    """The home's files before a demotion. Data folders of the first release have no record of their home's place."""
    before = snapshot(orchard.path)
    with Workspace(orchard.path) as workspace:
        demote(workspace, "MongoDB")
        if request.param == "not recorded":
            (workspace.data / PLACE_FILE).unlink()
    return before


def decided(path):
    with Workspace(path) as workspace:
        return [each.decision.action for each in workspace.fixes.decisions() if not each.decision.undone]


def undo_in(path):
    with Workspace(path) as workspace:
        undo(workspace)


@pytest.mark.parametrize("left", ["nothing", "a link", "a new home"])
def test_a_moved_home_is_undone_at_its_new_place(orchard, original, tmp_path, left):
    moved = orchard.path.rename(tmp_path / "elsewhere")
    if left == "a link":
        orchard.path.symlink_to(moved)
    elif left == "a new home":
        HomeBuilder(orchard.path).summary("Be brief.", profile="Grows figs.")
    undo_in(moved)
    assert snapshot(moved) == original


def test_a_store_that_became_a_link_is_still_undone(orchard, original, tmp_path):
    moved = orchard.store.rename(tmp_path / "synced")
    orchard.store.symlink_to(moved)
    undo_in(moved)
    assert decided(orchard.path) == []
    orchard.store.unlink()
    moved.rename(orchard.store)
    assert snapshot(orchard.path) == original


def test_a_memory_folder_taken_out_of_its_home_is_undone(orchard, original, tmp_path):
    moved = orchard.store.rename(tmp_path / "only-memory")
    undo_in(moved)
    moved.rename(orchard.store)
    assert snapshot(orchard.path) == original


def test_a_copy_gets_the_decisions_only_once_the_original_is_gone(orchard, original, tmp_path):
    copy = shutil.copytree(orchard.path, tmp_path / "copy")
    assert (decided(copy), decided(orchard.path)) == ([], ["demote"])
    shutil.rmtree(orchard.path)
    assert decided(copy) == ["demote"]


def test_an_original_that_was_away_keeps_its_decisions(orchard, original, tmp_path):
    copy = shutil.copytree(orchard.path, tmp_path / "copy")
    away = orchard.path.rename(tmp_path / "unmounted")
    assert decided(copy) == ["demote"]
    away.rename(orchard.path)
    undo_in(orchard.path)
    assert snapshot(orchard.path) == original
    assert decided(copy) == ["demote"] and snapshot(copy) != original


def test_another_home_does_not_inherit_from_a_deleted_one(orchard, original, tmp_path):
    shutil.rmtree(orchard.path)
    other = HomeBuilder(tmp_path / "other")
    other.summary("Be brief.", profile="Grows figs.")
    assert decided(other.path) == []


@pytest.mark.parametrize("recorded", [True, False])
def test_a_flag_alone_follows_its_home(orchard, tmp_path, recorded):
    with Workspace(orchard.path) as workspace:
        workspace.flag(find(workspace, "pytest").id)
        if not recorded:
            (workspace.data / PLACE_FILE).unlink()
    assert decided(orchard.path.rename(tmp_path / "elsewhere")) == ["flag"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_home_and_its_memory_folder_share_their_decisions(home, order):
    home.summary("Be brief.", "Prune in winter.")
    (home.path / "config.toml").unlink()
    before = snapshot(home.path)
    first, second = (home.path, home.store)[::order]
    with Workspace(first) as workspace:
        demote(workspace, "Prune")
    assert decided(second) == decided(first) == ["demote"]
    undo_in(second)
    assert snapshot(home.path) == before
