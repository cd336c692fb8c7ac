import pytest

from inspector.model import InspectorError
from inspector.projects.catalogue import projects_of
from inspector.text.paths import is_project
from tests.homes import find, user
from tests.projects.test_checkouts import URL, clone, git

SSH = "git@example.invalid:kim/orchard"


def work(home, cwd, url=None, day=0):
    return home.thread(user("Fix the pump."), cwd=str(cwd), day=day, signals=[], git={"repository_url": url})


@pytest.fixture
def projects(home):
    with home.open() as workspace:
        yield lambda: projects_of(workspace.home, workspace.store, workspace.conversations)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/Users/kim/trees/a1b2/orchard", "/Users/kim/code/orchard"),
        ("/Users/kim/code/orchard", "/Users/kim/code/grove"),
        ("\\\\?\\D:\\果园\\orchard-2", "C:\\Users\\kim\\orchard"),
    ],
    ids=["worktree", "renamed", "second clone on Windows"],
)
def test_folders_of_one_repository_are_one_live_project(home, projects, old, new):
    work(home, old, URL)
    work(home, new, SSH, day=150)
    (project,) = projects().all()
    assert (project.folder, project.idle_days) == (new, 0)
    assert projects().of(old) == project
    assert projects().folder_for(project.name.upper()) == new


def test_namesakes_of_two_repositories_stay_apart(home, projects):
    work(home, "/Users/kim/.codex/worktrees/a1/orchard", "https://example.invalid/lee/orchard")
    work(home, "/Users/kim/code/orchard", URL, day=150)
    assert sorted(each.idle_days for each in projects().all()) == [0, 150]
    with pytest.raises(InspectorError, match="fits"):
        projects().folder_for("orchard")


def test_a_worktree_under_the_chosen_root_goes_by_its_name_if_it_has_no_remote(home):
    (home.path / "config.toml").write_text("[desktop]\ngit-worktree-root = 'D:\\trees'\n")
    work(home, "D:\\code\\orchard")
    work(home, "\\\\?\\D:\\trees\\a1b2\\orchard", day=150)
    with home.open() as workspace:
        (project,) = projects_of(workspace.home, workspace.store, workspace.conversations).known()
    assert (project.folder, project.idle_days) == ("D:\\code\\orchard", 0)


def test_the_disk_ties_a_worktree_and_a_renamed_folder(home, projects, tmp_path):
    now, tree = clone(tmp_path / "code/grove"), tmp_path / "elsewhere"
    git(now, "worktree", "add", str(tree))
    work(home, tmp_path / "code/orchard", URL, day=9)
    work(home, tree)
    work(home, now, day=1)
    (project,) = projects().all()
    assert (project.folder, project.gone) == (str(now), False)


def test_a_repository_of_the_whole_user_folder_ties_nothing(home, projects):
    for cwd in ("/Users/kim", "/Users/kim/orchard", "/Users/kim/pump"):
        work(home, cwd, "https://example.invalid/kim/dotfiles")
    assert sorted(each.name for each in projects().all()) == ["orchard", "pump"]


@pytest.mark.parametrize(
    "cwd",
    [
        "/Users/kim/Documents/Codex/2026-03-02/quick-question",
        "\\\\?\\C:\\Users\\kim\\OneDrive\\文档\\Codex\\2026-03-02-new-chat",
        "D:\\Dokumente\\Codex\\2026-03-02\\frage",
    ],
)
def test_a_chat_is_no_dead_project(home, cwd):
    home.summary("Keep answers short.")
    home.thread(user("Keep answers short."), cwd=cwd, signals=['the user said "keep answers short" -> short answers'])
    work(home, "/Users/kim/code/pump", day=150)
    with home.open() as workspace:
        entry = find(workspace, "short")
        assert [each.rule for each in workspace.audit().findings if each.entry == entry.id] == []
    assert not is_project(cwd)
    assert is_project("/Users/kim/Documents/Codex/orchard")


def test_a_rule_from_a_worktree_belongs_to_the_live_checkout(home):
    home.summary("Label every crate.")
    said, signal = user("In this repo, label every crate."), 'the user said "label every crate" -> Label every crate.'
    home.thread(said, cwd="/Users/kim/trees/a1b2/orchard", signals=[signal], git={"repository_url": URL})
    work(home, "/Users/kim/code/orchard", SSH, day=150)
    with home.open() as workspace:
        found = [(each.rule, each.project) for each in workspace.audit().findings]
        assert found == [("project-specific", "/Users/kim/code/orchard")]
        assert workspace.fixes.group("orchard") == [find(workspace, "crate")]
