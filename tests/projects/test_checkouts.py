import subprocess

import pytest

from inspector.projects.checkouts import is_inside, repository_of
from inspector.text.paths import repository_key

URL = "https://example.invalid/kim/orchard.git"


def git(folder, *words):
    who = ["-c", "user.name=Kim", "-c", "user.email=kim@example.invalid"]
    subprocess.run(["git", *who, "-C", str(folder), *words], check=True, capture_output=True)


def clone(folder, url=URL):
    (folder / "app").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    if url:
        git(folder, "remote", "add", "origin", url)
    return folder


@pytest.mark.parametrize(
    "url",
    [
        "git@example.invalid:kim/orchard.git",
        "ssh://git@ssh.example.invalid:443/kim/orchard",
        "https://kim:hunter2@Example.invalid/Kim/Orchard/",
        "git+ssh://git@example.invalid/kim/orchard.git/",
        "example.invalid/kim/orchard",
    ],
)
def test_addresses_of_one_repository_have_one_key(url):
    assert repository_key(url) == repository_key(URL) == "example.invalid/kim/orchard"


def test_sub_folders_links_worktrees_and_clones_are_inside(tmp_path):
    project = clone(tmp_path / "orchard")
    git(project, "worktree", "add", str(tmp_path / "trees/a1"))
    (tmp_path / "link").symlink_to(project)
    second = clone(tmp_path / "copy", "git@example.invalid:kim/orchard")
    for cwd in (project, project / "app", tmp_path / "link/app", tmp_path / "trees/a1", second / "app"):
        assert is_inside(str(cwd), str(project)), cwd


def test_a_namesake_a_neighbour_and_the_parent_are_outside(tmp_path):
    project = clone(tmp_path / "orchard", None)
    namesake = clone(tmp_path / ".codex/worktrees/a1/orchard", None)
    for cwd in (namesake, clone(tmp_path / "orchard-2"), tmp_path):
        assert not is_inside(str(cwd), str(project)), cwd


def test_a_part_of_a_repository_is_that_part_of_each_clone(tmp_path):
    project, second = clone(tmp_path / "orchard"), clone(tmp_path / "copy")
    assert is_inside(str(second / "app"), str(project / "app"))
    assert not is_inside(str(second), str(project / "app"))
    assert repository_of(str(project / "app")) is None


def test_a_renamed_project_is_found_by_its_repository(tmp_path):
    project = clone(tmp_path / "orchard")
    repository = repository_of(str(project))
    assert is_inside(str(project.rename(tmp_path / "grove") / "app"), str(project), repository)
    assert not is_inside(str(clone(tmp_path / "pump", "https://example.invalid/kim/pump")), str(project), repository)


def test_windows_spellings_are_compared_as_folders():
    assert is_inside("\\\\?\\Q:\\Work\\Orchard\\app", "q:/work/orchard")
    assert not is_inside("\\\\?\\Q:\\Work\\Orchard2", "q:/work/orchard")
