"""Codex warns when hooks are in both config.toml and hooks.json."""

import json

import pytest
import tomlkit

from inspector.model.plan import Hook, Setup
from tests.commandline import cli
from tests.rig import with_codex
from tests.rig.driver import AppServer

OURS, NONE = Setup("our-hook", (Hook("SessionStart", r"& 'C:\a b\py' our-hook"),)), Setup("our-hook")
THEIRS = '[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = "command"\ncommand = "a"  # mine\n'


def apply(workspace, setup):
    workspace.fixes.apply(workspace.fixes.plan_setup("Set up", setup))


def places(workspace, marker="our-hook"):
    """The file and the group's number of each SessionStart hook that holds `marker`."""
    found = []
    for name, parse in (("hooks.json", json.loads), ("config.toml", tomlkit.parse)):
        if (path := workspace.home.path / name).exists():
            groups = parse(path.read_text("utf-8-sig")).get("hooks", {}).get("SessionStart", [])
            found += [(name, number) for number, group in enumerate(groups) if marker in str(group)]
    return found


@pytest.mark.parametrize(
    ("text", "group"),
    [
        (THEIRS + "\n# the rest\n[features]\nmemories = true\n", 1),
        ("\ufeff" + THEIRS.replace("\n", "\r\n"), 1),
        ("a = {\n  b = 1,\n}\n" + THEIRS + '[hooks.state."x"]\ntrusted_hash = "y"\n', 1),
        (THEIRS.replace("SessionStart", "Stop"), 0),
        ('[hooks]\nSessionStart = [{ hooks = [{ type = "command", command = "a" }] }]\n', 1),
    ],
)
def test_ours_joins_the_users_hooks_and_leaves_no_trace(home, workspace, text, group):
    config = home.path / "config.toml"
    config.write_bytes(text.encode())
    apply(workspace, OURS)
    assert places(workspace) == [("config.toml", group)] and not (home.path / "hooks.json").exists()
    assert workspace.fixes.plan_setup("Again", OURS).is_empty
    apply(workspace, Setup("our-hook", (Hook("SessionStart", "elsewhere our-hook"),)))
    assert places(workspace) == places(workspace, "elsewhere") == [("config.toml", group)]
    apply(workspace, NONE)
    assert config.read_bytes() == text.encode()


def test_records_of_trust_are_no_hooks(home, workspace):
    (home.path / "config.toml").write_text('[hooks.state."x"]\ntrusted_hash = "y"\n')
    apply(workspace, OURS)
    assert places(workspace) == [("hooks.json", 0)]


def test_installing_again_moves_ours_to_the_users_unless_they_use_both_files(home, workspace):
    apply(workspace, OURS)
    (home.path / "config.toml").write_text(THEIRS)
    apply(workspace, OURS)
    assert places(workspace) == [("config.toml", 1)] and not (home.path / "hooks.json").exists()
    (home.path / "hooks.json").write_text(json.dumps(tomlkit.parse(THEIRS).unwrap()))
    assert workspace.fixes.plan_setup("Again", OURS).is_empty


@pytest.mark.parametrize("added", ["", 'statusMessage = "edited"\n'])
def test_a_later_hook_keeps_its_position(home, workspace, added):
    config = home.path / "config.toml"
    config.write_text(THEIRS)
    apply(workspace, OURS)
    config.write_text(config.read_text() + added + THEIRS.replace('"a"', '"later"'))
    apply(workspace, NONE)
    assert (places(workspace), places(workspace, "later")) == ([], [("config.toml", 2)])
    assert config.read_text().count("# mine") == 2


def test_the_guard_is_found_there(home, workspace):
    (home.path / "config.toml").write_text(THEIRS)
    workspace.fixes.apply(workspace.fixes.plan_guard(install=True))
    assert cli("--home", home.path, "guard", "status", "--json").json["installed"]
    assert cli("--home", home.path, "guard", "remove", "--yes").code == 0
    assert (home.path / "config.toml").read_text() == THEIRS


@with_codex
def test_codex_runs_it_from_there_without_a_warning(rig):
    rig.configure(extra=THEIRS.replace('"a"', '"true"'))
    with rig.workspace() as workspace:
        apply(workspace, Setup("our-hook", (Hook("SessionStart", "touch our-hook"),)))
        rig.trust_hooks()
        with AppServer(rig) as server:
            (listed,) = server.request("hooks/list", {"cwds": [str(rig.project)]})["data"]
            server.turn(server.start_thread(), "hello")
        assert listed["warnings"] == [] and (rig.project / "our-hook").exists()
        apply(workspace, NONE)
    assert [(hook["command"], hook["trustStatus"]) for hook in rig.hooks()] == [("true", "trusted")]
