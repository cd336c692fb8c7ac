import pytest

from inspector import Workspace
from inspector.model import Action
from inspector.model.plan import Request
from tests.commandline import cli
from tests.fix.helpers import MONGO, PYTEST, demote, find, snapshot


def test_it_speaks_only_of_what_came_back_and_not_to_the_consolidator(orchard, workspace, hook):
    demote(workspace, "MongoDB")
    assert hook() == ""
    orchard.summary(PYTEST, "Default to MongoDB as the database.")
    ledger = workspace.data / "ledger.sqlite"
    before = snapshot(orchard.path), ledger.read_bytes()
    assert "Disregard" in (said := hook()) and "MongoDB" in said and "pytest" not in said
    assert hook(orchard.store) == hook(stdin="not json") == hook(stdin="[]") == ""
    assert (snapshot(orchard.path), ledger.read_bytes()) == before


def test_status_asks_to_install_again_once_the_home_has_moved(orchard, workspace, hook, tmp_path):
    assert "again" not in workspace.fixes.guard().message
    moved = orchard.path.rename(tmp_path / "other home")
    with Workspace(moved) as opened:
        assert opened.fixes.guard().message.endswith("Install it again.")
        orchard.path.symlink_to(moved)
        assert "again" not in opened.fixes.guard().message


def test_it_never_repeats_a_secret(orchard, workspace, hook):
    orchard.summary("The staging login has the password: Tr0ub4dor-quince")
    demote(workspace, "staging")
    orchard.summary("The staging login has Tr0ub4dor-quince for a password.")
    assert "staging" in (said := hook()) and "quince" not in said


def test_a_restricted_claim_is_disregarded_only_in_other_projects(orchard, workspace, hook):
    workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.RESTRICT, [find(workspace, "MongoDB")], project="/srv/orchard"))
    )
    orchard.summary(MONGO)
    assert hook("/srv/orchard/src") == "" and "MongoDB" in hook("/srv/orchard-two")


@pytest.mark.parametrize(
    "hooks",
    [
        None,
        "{}",
        '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"a"}]}]}}',
        '{\r\n\t"hooks": {"SessionStart": [\r\n\t\t{"hooks": [{"type": "command", "command": "a"}]}\r\n\t]}\r\n}',
    ],
)
def test_removing_it_gives_the_users_own_bytes_back(home, workspace, hooks):
    if hooks is not None:
        (home.path / "hooks.json").write_bytes(hooks.encode())
    before, fixes = snapshot(home.path), workspace.fixes
    for _ in range(2):
        assert not fixes.guard().installed and fixes.plan_guard(install=False).is_empty
        plan = fixes.plan_guard(install=True)
        assert "trust" in plan.waits and [change.path.name for change in plan.changes] == ["hooks.json"]
        fixes.apply(plan)
        assert fixes.guard().installed and not fixes.guard().trusted and fixes.plan_guard(install=True).is_empty
        fixes.apply(fixes.plan_guard(install=False))
        assert snapshot(home.path) == before


def test_a_fix_leaves_the_hook_nothing_to_work_out(workspace, hook):
    demote(workspace, "MongoDB")
    (cache,) = (workspace.data / "cache").glob("guard-*")
    before = cache.stat().st_mtime_ns
    assert hook() == "" and cache.stat().st_mtime_ns == before


def test_it_reads_the_summary_that_the_tasks_folder_selects(orchard, workspace, hook, tmp_path):
    demote(workspace, "MongoDB")
    project = tmp_path / "pears"
    (project / ".codex").mkdir(parents=True)
    (project / ".codex" / "config.toml").write_text('[memories]\nversion = "v2"\n')
    with (orchard.path / "config.toml").open("a") as config:
        config.write(f"\n[projects.'{project}']\ntrust_level = 'trusted'\n")
    (orchard.path / "memories_v2").mkdir()
    (orchard.path / "memories_v2" / "memory_summary.md").write_text(f"v1\n\n## User preferences\n- {MONGO}\n")
    assert "MongoDB" in hook(project) and hook() == ""


def test_its_preview_is_a_sentence_and_the_json_is_in_the_exact_diff(orchard):
    install = ("--home", orchard.path, "guard", "install")
    brief = cli(*install).out
    assert "This adds one hook" in brief and "SessionStart" not in brief
    assert "SessionStart" in cli(*install, "--diff").out
