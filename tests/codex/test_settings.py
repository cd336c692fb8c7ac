"""Codex's settings and its choice of store, from the files alone. tests/rig/test_settings.py asks the real Codex."""

import base64
import json
import os
import plistlib
from datetime import UTC, datetime, timedelta

import pytest

from inspector.codex import config, one_shot
from inspector.codex.home import open_home
from inspector.codex.in_force import in_force
from inspector.codex.pipeline import may_be_at_work
from inspector.model import Action, InspectorError, Layout
from inspector.model.plan import Request
from tests.homes import START, injected, summary_text, user

ON = "[features]\nmemories = true\n"
LONG_AGO = (1e9, 1e9)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def check(workspace, name):
    return next(each for each in workspace.health.checks() if each.name == name)


@pytest.fixture
def system(tmp_path, monkeypatch):
    for name in ("SYSTEM_FOLDER", "DEVICE_PROFILES"):
        monkeypatch.setattr(config, name, tmp_path / "system")
    return tmp_path / "system"


@pytest.mark.parametrize(
    ("text", "is_on"),
    [
        ("features.memory_tool = true", True),
        ("features = {memories = true, memory_tool = false}", False),
        ('features = {\r\n  memories = true, # yes\r\n}\r\nbell = "\\e\\x07"\r\nat = 07:32\r\n', True),
    ],
)
def test_the_switch_is_read_in_each_spelling(home, text, is_on):
    home.summary("Use tabs.")
    write(home.path / "config.toml", text)
    with home.open() as workspace:
        assert (check(workspace, "memory-enabled").ok, bool(workspace.health.sees().summary.text)) == (is_on, is_on)
        assert is_on or "memory_tool = true" in check(workspace, "memory-enabled").advice


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = {\n b = 1,\n}\nc = [1 2]\n", "line 4"),
        (ON + ON, "features"),
        (ON.encode("utf-16"), "utf-8"),
        (ON + '[memories]\nversion = "V2"', "memories.version"),
        ('profile = "work"\n' + ON, "profile"),
        ('features.memories = "true"', "true or false"),
        ("memories = true", "a table"),
    ],
)
def test_broken_settings_are_named_everywhere(home, text, cause):
    home.summary("Use tabs.")
    write(home.path / "config.toml", text)
    with home.open() as workspace:
        (problem,) = workspace.audit().problems
        assert problem.file == "config.toml" and cause in problem.message
        assert cause in check(workspace, "memory-enabled").text and cause in workspace.health.sees().summary.withheld
        assert not any("switched off" in each.text for each in workspace.health.checks())
        with pytest.raises(InspectorError, match=cause):
            one_shot.command("codex", workspace.home)


def test_a_projects_broken_settings_are_named(home, tmp_path):
    broken = write(tmp_path / "shed/.codex/config.toml", "a = [")
    write(home.path / "config.toml", f"{ON}[projects.'{tmp_path / 'shed'}']\ntrust_level = 'trusted'")
    with home.open() as workspace:
        assert str(broken) in workspace.health.sees(tmp_path / "shed").summary.withheld
        assert str(broken) in check(workspace, "memory-enabled").text


def test_each_setting_is_shown_with_its_file_and_no_secret(home, system):
    write(system / "config.toml", 'developer_instructions = "Be brief."\nmemories.max_unused_days = 9')
    write(home.path / "config.toml", 'mcp_servers.a.env.KEY = "hunter2"\nmemories.max_unused_days = 999')
    profile = {"config_toml_base64": base64.b64encode(ON.encode()).decode()}
    write(system / "com.openai.codex.plist", plistlib.dumps(profile))
    found = in_force(open_home(home.path))
    assert [(file.origin, file.settings, file.instructions) for file in found.files] == [
        ("system", ("memories.max_unused_days = 9  # overridden by config.toml",), "Be brief."),
        ("user", ("memories.max_unused_days = 999  # Codex uses 365",), ""),
        ("managed", ("features.memories = true",), ""),
    ]


@pytest.mark.parametrize(
    ("enforced", "is_refused"),
    [
        (ON, False),
        (ON + "[memories]\nuse_memories = true", True),
        ("features.codex_hooks = true", True),
        ("web_search = 'live'", True),
        ("mcp_servers.'a.b'.enabled = true", True),
        ("notify = ['say']", True),
        ("web_search = 'disabled'\nnotify = []\nmcp_servers.a.command = 'a'", False),
    ],
)
def test_no_judge_is_asked_if_an_administrator_overrules_its_switches(home, system, enforced, is_refused):
    write((home.path if os.name == "nt" else system) / "managed_config.toml", enforced)
    if is_refused:
        with pytest.raises(InspectorError, match=r"managed_config\.toml enforces"):
            one_shot.command("codex", open_home(home.path), one_shot.ANSWER_ONLY)
    else:
        assert "exec" in one_shot.command("codex", open_home(home.path), one_shot.ANSWER_ONLY)


def sent(home, folder, **options):
    marks = "========= MEMORY_SUMMARY BEGINS =========\nv1\n========= MEMORY_SUMMARY ENDS ========="
    block = f"## Memory\n\n{home.path / folder / 'memory_summary.md'}\n\n{marks}"
    home.thread(injected(block, "developer"), user("Mend the gate."), **options)


@pytest.fixture
def both(home):
    """The settings choose v1, and a thread was sent v2."""
    home.summary("Oil the hinges.")
    write(home.path / "memories_v2/memory_summary.md", summary_text(["Paint the gate green."]))
    sent(home, "memories_v2")
    return home


def test_the_store_that_was_sent_is_shown_and_fixed(both):
    with both.open() as workspace:
        assert "green" in workspace.health.sees().summary.text and check(workspace, "active-store").ok
        entry = next(each for each in workspace.entries() if "green" in each.text)
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, (entry,))))
        assert "green" not in workspace.health.sees().summary.text
    assert [path.parts[-5] for path in both.path.glob("*/extensions/ad_hoc/notes/*")] == ["memories_v2"]


@pytest.mark.parametrize(
    ("meta", "active"),
    [({}, "v1"), ({"source": "exec"}, "v2"), ({"forked_from_id": "a"}, "v2"), ({"source": {"subagent": "x"}}, "v2")],
)
def test_the_newest_thread_of_the_users_own_decides(both, meta, active):
    sent(both, "memories", day=40, **meta)
    both.thread(user("No memory here."), day=41)
    write(both.path / "sessions/2099/01/01/rollout-2099-01-01T00-00-00-half.jsonl", '{"timest')
    assert open_home(both.path).active == active


@pytest.mark.parametrize("setting", ['version = "v1"', "dual_write = false"])
def test_a_setting_wins_only_if_it_is_newer(both, setting):
    file = write(both.path / "config.toml", f"{ON}[memories]\n{setting}")
    os.utime(file, (START.timestamp() + 86400,) * 2)
    assert open_home(both.path).active == "v1"
    os.utime(file, LONG_AGO)
    assert open_home(both.path).active == "v2"


def test_a_folder_that_an_older_codex_made_since_still_hides_the_store(both):
    (both.store / "memory_summary.md").unlink()
    os.utime(both.store, (START.timestamp() + 86400,) * 2)
    with both.open() as workspace:
        assert "hidden" in check(workspace, "active-store").message
    os.utime(both.store, LONG_AGO)
    assert open_home(both.path).active == "v2"


def test_a_projects_choice_holds_only_there(both, tmp_path):
    shed = write(tmp_path / "shed/.codex/config.toml", "memories.version = 'v2'").parents[1]
    write(both.path / "config.toml", f"{ON}[projects.{json.dumps(str(shed))}]\ntrust_level = 'trusted'")
    sent(both, "memories", day=1)
    sent(both, "memories_v2", day=2, cwd=str(shed))
    with both.open() as workspace:
        assert "hinges" in workspace.health.sees().summary.text and "green" in workspace.health.sees(shed).summary.text
        assert check(workspace, "active-store").ok


HERE, ACROSS = ("C:\\shed", "/srv/shed") if os.name == "nt" else ("/srv/shed", "C:\\shed")


@pytest.mark.parametrize(
    ("layout", "minutes", "cwd", "version", "is_at_work"),
    [
        (Layout.V1, 15, HERE, "0.169.0", True),
        (Layout.V2, 60, HERE, "0.169.0", False),
        (Layout.V2, 59, HERE, "0.163.0", True),
        (Layout.V2, 59, ACROSS, "0.169.0", True),
        (Layout.V2, 50, ACROSS, "0.163.0", False),
    ],
)
def test_a_lease_counts_only_where_the_lock_may_not(home, layout, minutes, cwd, version, is_at_work):
    write(home.path / "config.toml", f"memories.version = '{layout}'")
    home.thread(user("Hello."), cwd=cwd, cli_version=version)
    assert may_be_at_work(open_home(home.path), layout, datetime.now(UTC) + timedelta(minutes=minutes)) is is_at_work
