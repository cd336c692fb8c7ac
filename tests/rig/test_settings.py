"""Codex's settings, as we resolve them and as the real Codex does."""

import re
import subprocess
import time

import pytest

from inspector.codex import config, one_shot
from inspector.codex.home import open_home
from inspector.codex.hook_states import infer_hooks
from inspector.codex.in_force import in_force
from inspector.model import Action, CodexBusy, InspectorError
from inspector.model.health import Outcome
from inspector.model.plan import Request
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.scenario import install_hook, seed
from tests.rig.test_health import write

STORES = {"memories/memory_summary.md": "first store", "memories_v2/memory_summary.md": "second store"}
HELLO = {"type": "text", "text": "Hello."}


def codex(rig, *words):
    """Run it with the rig's `etc` folder as /etc. Returns its request, or None if it does not start."""
    (rig.root / "etc").mkdir(exist_ok=True)
    command = ["unshare", "-m", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', rig.root / "etc", rig.binary, *words]
    done = subprocess.run(command, env=rig.env, cwd=rig.project, input=b"hello", capture_output=True, timeout=90)
    return None if done.returncode else rig.standin.requests[-1]


def agreed(rig, folder=None):
    """The summary and the marked instructions that a task gets, once we and Codex agree on them."""
    folder = folder or rig.project
    # Read-only, or Codex may record its own trust in the folder.
    request = codex(rig, "exec", "-s", "read-only", "--ephemeral", "--skip-git-repo-check", "-C", folder, "-")
    with rig.workspace() as workspace:
        briefing, settings = workspace.health.sees(folder), in_force(workspace.home, folder)
    assert bool(settings.problems) == (request is None)
    if request is None:
        return None
    ours = " ".join((briefing.instructions, *(file.instructions for file in settings.files)))
    marks = sorted(re.findall(r"MARK-(\w+)", ours))
    assert marks == sorted(re.findall(r"MARK-(\w+)", " ".join(request.texts())))
    assert (briefing.summary.text or None) == request.memory_summary()
    return request.memory_summary(), marks


@with_codex
def test_the_same_settings_are_taken_and_refused(rig):
    write(rig.codex_home, STORES)
    plain = (rig.codex_home / "config.toml").read_text()
    for text, expected in (
        ('a = {\n  b = "\\e",\n}\n' + plain, ("first store", [])),
        (plain.replace("memories = true", "memory_tool = true\nmemories = false"), ("first store", [])),
        (plain.replace("memories = true", "memories = true\nmemory_tool = false"), (None, [])),
        (plain + '[profiles.a]\nmodel = "b"', ("first store", [])),
        ('profile = "a"\n' + plain + '[profiles.a]\nmodel = "b"', None),
        (plain + 'version = "V2"', None),
        (plain + 'use_memories = "no"', None),
    ):
        write(rig.codex_home, {"config.toml": text})
        assert agreed(rig) == expected


@with_codex
def test_projects_worktrees_and_links(rig):
    main, tree = rig.project, rig.root / "tree"
    for words in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", tree]):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *words], cwd=main, env=rig.env, check=True)
    write(rig.codex_home, STORES)
    write(main, {"AGENTS.md": "MARK-agents", ".codex/config.toml": 'memories.version = "v2"', "a/b/keep": ""})
    write(main, {"a/.codex/config.toml": 'developer_instructions = "MARK-inner"'})
    write(tree, {"AGENTS.md": "MARK-agents", ".codex/config.toml": 'developer_instructions = "MARK-tree"'})
    (rig.root / "to-main").symlink_to(main)
    (rig.root / "to-inner").symlink_to(main / "a")
    for levels, folder, expected in (
        ({main: "trusted"}, main, ("second store", ["agents"])),
        ({main: "trusted"}, tree, ("first store", ["agents", "tree"])),
        ({main: "untrusted"}, tree, ("first store", [])),
        ({main: "trusted", tree: "untrusted"}, tree, ("first store", [])),
        ({main / "a": "trusted"}, main / "a/b", ("first store", ["agents", "inner"])),
        ({main: "trusted", main / "a": "untrusted"}, main / "a", ("second store", [])),
        ({main: "trusted"}, rig.root / "to-main", ("second store", ["agents"])),
        ({main: "trusted"}, rig.root / "to-inner", ("first store", [])),
    ):
        rig.configure(extra="".join(f'[projects."{at}"]\ntrust_level = "{level}"\n' for at, level in levels.items()))
        assert agreed(rig, folder) == expected
    write(main, {".codex/config.toml": "a = ["})
    assert agreed(rig) is None


@with_codex
def test_system_and_managed_settings(rig, monkeypatch):
    system = rig.root / "etc/codex"
    monkeypatch.setattr(config, "SYSTEM_FOLDER", system)
    write(rig.codex_home, STORES)
    below = 'developer_instructions = "MARK-system"\nfeatures.memories = false\nmemories.version = "v2"'
    write(system, {"config.toml": below})
    assert agreed(rig) == ("second store", ["system"])

    write(system, {"managed_config.toml": 'developer_instructions = "MARK-managed"\nfeatures.memories = true'})
    assert agreed(rig) == ("second store", ["managed"])
    sealed = one_shot.command("codex", open_home(rig.codex_home))[1:]
    assert codex(rig, *sealed).memory_summary() is None
    write(system, {"managed_config.toml": "features.memories = true\nmemories.use_memories = true"})
    assert codex(rig, *sealed).memory_summary() == "second store"
    with pytest.raises(InspectorError, match="enforces"):
        one_shot.command("codex", open_home(rig.codex_home))

    pinned = 'additional_developer_instructions = "MARK-required"\nfeatures.memories = false'
    write(system, {"requirements.toml": pinned})
    assert agreed(rig) == (None, ["required", "system"])


@with_codex
def test_an_administrator_can_forbid_the_users_hooks(rig, monkeypatch):
    monkeypatch.setattr(config, "SYSTEM_FOLDER", rig.root / "etc/codex")
    install_hook(rig)
    for only, state in (("true", "not_loaded"), ("false", "trusted")):
        write(rig.root, {"etc/codex/requirements.toml": f"allow_managed_hooks_only = {only}"})
        request = codex(rig, "exec", "--ephemeral", "--skip-git-repo-check", "-")
        assert [hook.state for hook in infer_hooks(open_home(rig.codex_home)).hooks] == [state]
        assert ("Orchard hook note." in request.texts()) == (state == "trusted")


@with_codex
def test_the_store_that_a_client_chose_is_believed(rig):
    write(rig.codex_home, STORES)
    for version in ("v2", "v1"):
        with AppServer(rig) as server:
            choice = {"memories.version": version, "memories.generate_memories": False}
            server.turn(server.start_thread(config=choice), "Hello.")
            request = next(each for each in reversed(rig.standin.requests) if each.kind == "chat")
        with rig.workspace() as workspace:
            assert workspace.home.active == version
            assert (workspace.home.store_path().name + "/") in request.memory_blocks()[-1]
        time.sleep(1)  # rollouts are named by the second


@with_codex
def test_numbers_are_clamped(rig):
    rig.standin.on_extract = lambda _: {"rollout_summary": "Plums.", "rollout_slug": "plums", "raw_memory": "Plums."}
    for idle, hours, outcome in ((0, 0.5, Outcome.WAITING), (99, 50, Outcome.REMEMBERED), (6, 95 * 24, Outcome.MISSED)):
        rig.configure(memories=f"min_rollout_idle_hours = {idle}\nmax_rollout_age_days = 200")
        with AppServer(rig) as server:
            thread = server.start_thread()
            server.turn(thread, "Count the plums.")
            rig.wait_for_memory_jobs()
        rig.age(thread, hours)
        rig.next_session()
        extracted = rig.sql(rig.memory_db, "SELECT 1 FROM stage1_outputs WHERE thread_id = ?", thread)
        with rig.workspace() as workspace:
            assert workspace.home.number("min_rollout_idle_hours") == min(max(idle, 1), 48)
            assert bool(extracted) == (outcome is Outcome.REMEMBERED)
            fate = next(each for each in workspace.health.threads() if each.thread.id == thread)
            assert extracted or fate.outcome is outcome


@with_codex
def test_a_memory_expires_after_a_year_at_the_latest(rig):
    seed(rig)
    rig.configure(memories="max_unused_days = 1000")
    for name, days in (("test-runner", 360), ("release-day", 370)):
        used = int(time.time()) - days * 86400
        rig.sql(rig.memory_db, "UPDATE stage1_outputs SET last_usage = ? WHERE thread_id = ?", used, rig.threads[name])
    rig.end_cooldown()
    rig.next_session()
    kept = " ".join(path.name for path in rig.memory_root.glob("rollout_summaries/*"))
    assert "test_runner" in kept and "release_day" not in kept
    assert open_home(rig.codex_home).number("max_unused_days") == 365


@with_codex
def test_a_crashed_consolidation_does_not_hold_up_a_fix_on_v2(rig):
    seed(rig)
    write(rig.memory_root, {"extensions/ad_hoc/notes/2020-01-01T00-00-00-plums.md": "Count plums in dozens."})
    rig.end_cooldown()
    with AppServer(rig) as server:
        rig.standin.on_consolidate = lambda _: server._process.kill()
        thread = server.start_thread()
        server._send({"id": 99, "method": "turn/start", "params": {"threadId": thread, "input": [HELLO]}})
        server._process.wait(30)
    assert rig.sql(rig.memory_db, "SELECT 1 FROM jobs WHERE status = 'running' AND lease_until > ?", time.time())
    with rig.workspace() as workspace:
        entry = next(each for each in workspace.entries() if each.is_sent and "MongoDB" in each.text)
        plan = workspace.fixes.plan(Request(Action.DEMOTE, (entry,)))
        if workspace.home.active == "v1":
            with pytest.raises(CodexBusy):
                workspace.fixes.apply(plan)
        else:
            workspace.fixes.apply(plan)
            assert "MongoDB" not in workspace.health.sees().summary.text
