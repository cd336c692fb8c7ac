import pytest

from inspector.codex.home import open_home
from inspector.health.configuration import notices
from inspector.model import InspectorError, Layout
from tests.homes import user


@pytest.mark.parametrize(
    ("folders", "config", "active"),
    [
        (["memories", "memories_v2"], "", "v1"),
        (["memories_v2"], "", "v2"),
        ([], "", "v2"),
        (["memories", "memories_v2"], 'version = "v2"', "v2"),
        (["memories_v2"], "dual_write = false", "v1"),
        (["memories"], "version = [1]", "v1"),
    ],
)
def test_the_active_layout(tmp_path, folders, config, active):
    for folder in folders:
        (tmp_path / folder).mkdir()
    (tmp_path / "config.toml").write_text(f"\ufeff[memories]\r\n{config}\r\n", encoding="utf-8", newline="")
    assert open_home(tmp_path).active == active
    assert f"The active store is {active}" in notices(open_home(tmp_path))[0]


def test_a_memory_folder_opens_its_home_or_stands_alone(home, tmp_path):
    home.summary("Use tabs.")
    assert open_home(home.store).path == home.path
    copy = open_home(home.store.rename(tmp_path / "copy"))
    assert (copy.bare, copy.store_path()) == (True, tmp_path / "copy")
    assert "no conversations" in notices(copy)[-1]


def test_what_is_no_home_is_refused_with_its_cause(home):
    with pytest.raises(InspectorError, match="does not exist"):
        open_home(home.path / "missing")
    with pytest.raises(InspectorError, match="is not a folder"):
        open_home(home.path / "config.toml")
    with pytest.raises(InspectorError, match="has no v2 store"):
        open_home(home.path, Layout.V2)


def test_a_sound_home_has_one_notice(home):
    home.summary("Use tabs.")
    home.thread(user("hi"))
    assert notices(open_home(home.path)) == ["The active store is v1 (memories/)."]


def test_memory_that_is_off_comes_with_the_lines_that_switch_it_on(home):
    (home.path / "config.toml").unlink()
    assert f"`memories = true` under [features] in {home.path / 'config.toml'}" in notices(open_home(home.path))[1]


@pytest.mark.parametrize("config", ["[features", "a = " + "[" * 5000])
def test_unreadable_settings_are_a_problem_and_do_not_count_as_off(home, config):
    (home.path / "config.toml").write_text(config)
    opened = open_home(home.path)
    assert [problem.file for problem in opened.problems] == ["config.toml"]
    assert "switched off" not in " ".join(notices(opened))


def test_an_empty_v1_folder_hides_v2(home):
    (home.path / "memories_v2").mkdir()
    (home.path / "memories_v2" / "memory_summary.md").write_text("v1\n")
    assert "memories_v2/ is hidden from Codex, because the folder memories/ exists" in notices(open_home(home.path))[1]


def test_a_store_without_a_summary_opens_and_says_that_consolidation_has_not_finished(home):
    home.thread(user("hi"), signals=["The user said hi."])
    home.write("raw_memories.md", "# Raw Memories\n\nNo raw memories yet.\n")
    with home.open() as workspace:
        assert "The user said hi." in [entry.text for entry in workspace.entries()]
        assert "Consolidation has not finished" in workspace.notices()[1]
