from inspector import Workspace
from tests.homes import memory_block, summary_text, user

REDIS = "Use Redis for background jobs."


def checkouts(tmp_path):
    """A project, and a worktree of it with another name."""
    project, worktree = tmp_path / "pears", tmp_path / "hotfix"
    (git := project / ".git" / "worktrees" / "hotfix").mkdir(parents=True)
    (git / "commondir").write_text("../..")
    worktree.mkdir()
    (worktree / ".git").write_text(f"gitdir: {git}")
    return str(project), str(worktree)


def test_a_task_in_a_deleted_worktree_is_not_outside_the_project(home):
    git, block = {"repository_url": "git@example.invalid:kim/orchard"}, memory_block(summary_text([REDIS]))
    home.group("jobs", home.thread(user("use Redis for background jobs"), signals=[REDIS], git=git), REDIS)
    home.thread(block, user("Hi"), day=1, cwd="/srv/hotfix", git=git)
    home.thread(block, user("Hi"), day=1, cwd="/srv/bakery")
    home.summary(REDIS)
    with Workspace(home.path) as workspace:
        found = workspace.usage.exposure(
            next(each.id for each in workspace.entries() if each.is_sent and each.text == REDIS)
        )
    assert (len(found.sent), [use.project for use in found.outside]) == (2, ["/srv/bakery"])


def test_a_projects_line_holds_a_wish_that_was_made_in_its_worktree(home, tmp_path):
    project, worktree = checkouts(tmp_path)
    home.thread(user("Always use Redis for background jobs."), cwd=worktree)
    home.summary(f"Only in the project {project}: Always use Redis for background jobs.")
    with Workspace(home.path) as workspace:
        assert [wish.state for wish in workspace.wishes.list().wishes] == ["held"]
