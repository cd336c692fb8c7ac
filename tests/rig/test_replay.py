"""A replay, through the real Codex."""

import json

import pytest

from tests.commandline import cli
from tests.homes import find, summary_text
from tests.rig import with_codex
from tests.rig.scenario import install_hook, seed, shell
from tests.rig.standin import say


def replay(rig, monkeypatch, *arguments):
    monkeypatch.setenv("CODEX_HOME", str(rig.codex_home))
    with rig.workspace() as workspace:
        entry = find(workspace, "MongoDB")
    return cli("replay", *arguments, "--without", entry.id, "--codex", rig.binary, "--yes", "--json")


def files(rig):
    """All but the databases, which every start of Codex opens."""
    paths = (path for path in rig.codex_home.rglob("*") if path.is_file() and ".sqlite" not in path.name)
    return {path: path.read_bytes() for path in paths if "tmp" not in path.relative_to(rig.codex_home).parts}


def write_summary(rig):
    rig.memory_root.mkdir()
    (rig.memory_root / "memory_summary.md").write_text(summary_text(["Use MongoDB.", "Run pytest."]))


@with_codex
def test_only_the_memory_differs_and_the_home_stays(rig, monkeypatch):
    seed(rig)
    install_hook(rig)
    config = rig.codex_home / "config.toml"
    config.write_text(f'developer_instructions = "Be brief."\n{config.read_text()}')
    rig.end_cooldown()
    before, threads = files(rig), rig.sql(rig.state_db, "SELECT * FROM threads")
    sent = next(each for each in reversed(rig.standin.requests) if each.kind == "chat")
    asked = len(rig.standin.requests)
    rig.standin.script[:] = map(say, ["Mongo 1", "SQL 1", "Mongo 2", "SQL 2"])

    result = replay(rig, monkeypatch, "--thread", rig.threads["harvest-db"], "--runs", 2)

    assert result.code == 0, result.err
    assert [arm["answers"] for arm in result.json["arms"]] == [["Mongo 1", "Mongo 2"], ["SQL 1", "SQL 2"]]
    assert result.json["arms"][0]["usage"][0] == {"input_tokens": 10, "cached_tokens": 0, "output_tokens": 5}
    present, absent, *again = rig.standin.requests[asked:]
    assert [each.texts() for each in again] == [present.texts(), absent.texts()]
    ((first, second),) = [pair for pair in zip(present.texts(), absent.texts(), strict=True) if pair[0] != pair[1]]
    assert first.startswith("Be brief.\n\n## Memory") and first in present.texts("developer")
    assert [line for line in first.split("\n") if "MongoDB" not in line] == second.split("\n")
    assert "MongoDB" in first and "MongoDB" not in json.dumps(absent.body)
    assert present.body.get("tools") == absent.body.get("tools") and present.body["model"] == sent.body["model"]
    assert present.texts("user")[-1] == "Sketch the harvest table." and "four spaces" in "".join(present.texts())
    assert "Orchard hook note." not in present.texts() and "read-only" in "".join(present.texts())
    assert files(rig) == before and rig.sql(rig.state_db, "SELECT * FROM threads") == threads


@with_codex
def test_with_no_rollout_and_a_model_that_looks_in_the_memory_folder(rig, monkeypatch):
    write_summary(rig)
    rig.standin.script[:] = [say("Mongo"), shell(f"cat {rig.memory_root}/memory_summary.md"), say("SQL")]
    result = replay(rig, monkeypatch, "Sketch it.")
    assert [arm["answers"] for arm in result.json["arms"]] == [["Mongo"], ["SQL"]]
    assert ["MongoDB" in json.dumps(each.body) for each in rig.standin.requests] == [True, False, False]
    assert "One run shows no effect" in result.json["message"] and not list(rig.codex_home.rglob("rollout-*"))


@with_codex
def test_a_cancel_and_a_provider_that_cannot_be_reached(rig, monkeypatch):
    write_summary(rig)

    def cancel(doing, done, total):
        if done:
            raise KeyboardInterrupt

    with rig.workspace() as workspace, pytest.raises(KeyboardInterrupt):
        plan = workspace.replay.plan([find(workspace, "MongoDB").id], "Hi", codex=str(rig.binary))
        workspace.replay.run(plan, progress=cancel)
    assert len(rig.standin.requests) == 1
    rig.standin.close()
    result = replay(rig, monkeypatch, "Hi", "--timeout", 60)
    assert result.code == 2 and "cannot reach its model provider" in result.err


@with_codex
def test_a_projects_instructions_are_kept_and_its_servers_stay_off(rig, monkeypatch):
    write_summary(rig)
    started = rig.root / "started"
    (rig.project / ".codex").mkdir()
    (rig.project / ".codex" / "config.toml").write_text(
        f'developer_instructions = "Count crates."\n[mcp_servers.files]\ncommand = "touch"\nargs = ["{started}"]\n'
    )
    rig.configure(extra=f'[projects."{rig.project}"]\ntrust_level = "trusted"')
    result = replay(rig, monkeypatch, "Hi", "--project", rig.project)
    assert result.code == 0, result.err
    assert all("Count crates.\n\n## Memory" in "".join(each.texts("developer")) for each in rig.standin.requests)
    assert len(rig.standin.requests) == 2 and not started.exists()
