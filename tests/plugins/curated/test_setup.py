import pytest

from tests.commandline import cli
from tests.plugins.curated.projects import Project, candidate, snapshot


def test_init_makes_both_roots_and_a_paused_curator(bare):
    result = bare.do("init")
    names = {"Memory.md", "inbox.md", "project.md", "local-gotchas.md", "archive.md", "curator-prompt.md"}
    assert result["candidates"] == [] and names <= {path.name for path in bare.root.iterdir()}
    assert [path.name for path in bare.home.iterdir()] == ["memory"]
    own, shared = bare.cli("curated", "registry", "--json").json["projects"]
    assert (own["project"], own["status"], own["targets"], own["state"]) == ("orchard", "paused", ["global"], "ok")
    assert (shared["project"], shared["status"]) == ("global", "paused")
    assert bare.inbox() == bare.global_inbox() == {} and bare.do("lessons")["lessons"] == []


def test_a_second_init_changes_nothing(project):
    before = snapshot(project.folder), snapshot(project.home)
    assert project.do("init")["changes"] == []
    assert (snapshot(project.folder), snapshot(project.home)) == before


def test_without_yes_nothing_is_written(bare):
    assert bare.cli("curated", "init", bare.folder, "--json").json["changes"]
    assert snapshot(bare.folder) == snapshot(bare.home) == {}


def test_undo_takes_it_all_back(bare):
    (bare.folder / "AGENTS.md").write_bytes(b"Use tabs.")
    before = snapshot(bare.folder)
    assert bare.init().cli("undo", "--yes").code == 0
    assert (snapshot(bare.folder), snapshot(bare.home)) == (before, {})


def test_the_users_text_stays(bare):
    agents, own = bare.folder / "AGENTS.md", b"\xef\xbb\xbf# Rules\r\n\r\nUse tabs."
    agents.write_bytes(own)
    files = {"MEMORY.md": "# Mine\n", "inbox.md": candidate(), "project.md": "- Old lesson here.\n"}
    for name, text in files.items():
        bare.write(name, text)
    assert [each["id"] for each in bare.do("init")["candidates"]] == ["mem-ids"]
    assert {name: bare.read(name) for name in files} == files
    assert "Memory.md" not in [path.name for path in bare.root.iterdir()]
    data = agents.read_bytes()
    assert data.startswith(own + b"\r\n\r\n<!--") and data.count(b"\n") == data.count(b"\r\n")
    assert b".codex/memory/MEMORY.md" in data and bare.do("init")["changes"] == []


def test_an_edited_block_is_left_alone(project):
    agents = project.folder / "AGENTS.md"
    agents.write_text(agents.read_text().replace("Before a task", "Before a big task"))
    result = project.do("init")
    assert result["changes"] == [] and "was edited" in result["warnings"][0]


def test_the_block_follows_the_global_root(project, tmp_path):
    project.cli("settings", "curated.global_root", tmp_path / "shared")
    project.init()
    text = (project.folder / "AGENTS.md").read_text()
    assert text.count("## Curated memory") == 1 and "shared/Memory.md" in text


def test_the_block_goes_where_codex_reads(bare):
    (bare.folder / "AGENTS.override.md").write_text("Use tabs.\n")
    bare.init()
    assert "inbox.md" in (bare.folder / "AGENTS.override.md").read_text() and not (bare.folder / "AGENTS.md").exists()


@pytest.mark.parametrize("place", ["memories", "memories_v2/lessons", ".", "~/.codex/memories"])
def test_the_global_root_is_never_a_store(bare, place):
    bare.cli("settings", "curated.global_root", place)
    assert "cannot be a root" in bare.refusal("init")


def test_a_bare_store_gets_no_files(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "memory_summary.md").write_text("v1\n")
    Project(tmp_path / "orchard", tmp_path / "store").init()
    assert [path.name for path in (tmp_path / "store").iterdir()] == ["memory_summary.md"]


def test_a_trial_with_other_data_leaves_the_real_home_alone(scratch_user, tmp_path):
    (scratch_user / ".codex").mkdir()
    assert cli("--data", tmp_path / "data", "curated", "init", tmp_path, "--yes").code == 0
    assert list(snapshot(scratch_user).values()) == [False]


def test_a_home_in_use_has_one_global_root_and_a_trial_cannot_write_there(scratch_user, tmp_path):
    home = scratch_user / ".codex"
    (home / "sessions").mkdir(parents=True)
    (tmp_path / "orchard").mkdir()
    data, init = ("--data", tmp_path / "data"), ("curated", "init", tmp_path / "orchard", "--yes", "--json")
    assert "--home" in cli(*data, *init).json["error"]
    assert not (home / "memory").exists() and snapshot(tmp_path / "orchard") == {}
    assert cli(*data, "--home", home, *init).json["applied"]
    for options in ((), data):
        assert cli(*options, "curated", "registry", "--json").json["registry"] == str(home / "memory" / "registry.md")


def test_it_needs_no_codex_home(tmp_path):
    project = Project(tmp_path / "orchard", tmp_path / "absent").init()
    project.propose(candidate())
    assert project.do("promote", "mem-ids")["applied"] and project.cli("undo", "--yes").code == 0
    assert list(project.inbox()) == ["mem-ids"]


def test_the_demo_ignores_the_setting(bare, tmp_path):
    bare.cli("settings", "curated.global_root", tmp_path / "real")
    assert cli("--demo", "curated", "init", bare.folder, "--yes").code == 0
    assert not (tmp_path / "real").exists()


def test_two_projects_with_one_name(project, tmp_path):
    Project(tmp_path / "other" / "orchard", project.home).init()
    rows = project.cli("curated", "registry", "--json").json["projects"]
    assert [row["project"] for row in rows] == ["orchard", "orchard-2", "global"]


@pytest.mark.parametrize("name", ["果园 app", "a|b", "global", "it's [new]"])
def test_odd_folder_names(bare, name):
    odd = Project(bare.folder / name, bare.home).init()
    assert odd.do("init")["changes"] == [] and odd.do("resume")["applied"]


def test_a_missing_folder_is_not_made(bare):
    bare.folder.rmdir()
    assert "neither a folder" in bare.refusal("init")


def test_the_skill_comes_and_goes_but_an_edited_one_stays(bare):
    def skill(*options):
        return bare.cli("curated", "skill", *options, "--yes", "--json")

    path = bare.home / "skills" / "curated-memory" / "SKILL.md"
    assert skill().json["applied"] and skill().json["changes"] == []
    assert skill("--remove").json["applied"] and not path.exists()
    skill()
    path.write_text(path.read_text().replace("Tell the user", "Ask"))
    assert skill().code == skill("--remove").code == 2 and "Ask" in path.read_text()
