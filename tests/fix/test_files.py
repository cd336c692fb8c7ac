"""Plans for files outside any store, Codex's settings among them."""

import json
import tomllib

import pytest

from inspector.fix.write.swap import Swap
from inspector.model import InspectorError
from inspector.model.plan import Hook, PlanOutdated, Setup
from tests.fix.helpers import edit, snapshot, undo

OURS = Setup("our-hook", (Hook("SessionStart", "run our-hook"),), {"ours": {"command": "x", "env": {"A": "b"}}})
NONE = Setup("our-hook", servers={"ours": None})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "inbox.md").write_text("# Inbox\n\n- first\n- second\n")
    return tmp_path / "project"


def test_files_are_edited_created_and_removed_and_all_of_it_is_undone(workspace, folder):
    (folder / "old.md").write_text("old\n")
    (folder / "old.md").chmod(0o640)
    before = snapshot(folder)
    files = {folder / "inbox.md": b"# Inbox\n", folder / "a/b/new.md": b"new\n", folder / "old.md": None}
    plan = workspace.fixes.plan_files("Tidy", files)
    assert plan.stores == () and snapshot(folder) == before
    workspace.fixes.apply(plan)
    assert {path: path.read_bytes() if path.exists() else None for path in files} == files
    assert workspace.fixes.plan_files("Tidy", files).is_empty and not list(workspace.home.path.glob("*.lock"))
    with pytest.raises(PlanOutdated):
        workspace.fixes.apply(plan)
    undo(workspace)
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    ("planned", "expected"),
    [("- second\n", "- second\n- theirs\n"), ("- first\n- second\n- ours\n", "- first\n- second\n- theirs\n- ours\n")],
)
def test_text_appended_after_the_preview_is_kept_also_by_undo(workspace, folder, planned, expected):
    inbox = folder / "inbox.md"
    plan = workspace.fixes.plan_files("Curate", {inbox: f"# Inbox\n\n{planned}".encode()})
    with inbox.open("a") as file:
        file.write("- theirs\n")
    workspace.fixes.apply(plan)
    assert inbox.read_text() == f"# Inbox\n\n{expected}"
    undo(workspace)
    assert inbox.read_text() == "# Inbox\n\n- first\n- second\n- theirs\n"


@pytest.mark.parametrize("step", ["stage", "swap", "finish"])
def test_text_appended_through_an_open_handle_while_we_write_is_kept(workspace, folder, monkeypatch, step):
    inbox, real = folder / "inbox.md", getattr(Swap, step)
    with inbox.open("ab", buffering=0) as handle:
        monkeypatch.setattr(Swap, step, lambda self: (handle.write(b"- theirs\n"), real(self)))
        workspace.fixes.apply(workspace.fixes.plan_files("Curate", {inbox: b"# Inbox\n"}))
    assert inbox.read_text() == "# Inbox\n- theirs\n" and list(folder.iterdir()) == [inbox]


@pytest.mark.parametrize("after", [b"ours\n", None])
def test_any_other_change_since_the_caller_read_the_file_is_refused(workspace, folder, after):
    inbox = folder / "inbox.md"
    read = inbox.read_bytes()
    edit(inbox, "first", "1st")
    with pytest.raises(PlanOutdated):
        workspace.fixes.apply(workspace.fixes.plan_files("Curate", {inbox: after}, {inbox: read}))
    assert "1st" in inbox.read_text()


def test_undoing_a_creation_keeps_what_others_added(workspace, folder):
    workspace.fixes.apply(workspace.fixes.plan_files("Start", {folder / "new" / "a.md": b"- ours\n"}))
    with (folder / "new" / "a.md").open("a") as file:
        file.write("- a line of their own\n")
    undo(workspace)
    assert (folder / "new" / "a.md").read_text() == "- a line of their own\n"


def test_a_folder_in_a_files_place_is_refused(workspace, folder):
    with pytest.raises(InspectorError, match="not a regular file"):
        workspace.fixes.plan_files("Oops", {folder: b"x"})


@pytest.mark.parametrize(
    "config",
    [
        "",
        '# mine\r\nmodel = "m"  # why\r\n',
        '\ufeff[mcp_servers.theirs]\ncommand = "y"\n\n[features]\nmemories = true\n',
    ],
)
def test_a_server_and_a_hook_come_and_go_without_a_trace(home, workspace, config):
    (home.path / "config.toml").write_bytes(config.encode())
    before, fixes = snapshot(home.path), workspace.fixes
    fixes.apply(fixes.plan_setup("Install", OURS))
    text = (home.path / "config.toml").read_bytes().decode()
    assert text.startswith(config) and tomllib.loads(text.lstrip("\ufeff"))["mcp_servers"]["ours"]["env"] == {"A": "b"}
    assert fixes.plan_setup("Install", OURS).is_empty
    fixes.apply(fixes.plan_setup("Remove", NONE))
    assert snapshot(home.path) == before


def test_a_server_that_the_user_reformatted_is_still_removed(home, workspace):
    config = home.path / "config.toml"
    config.write_text('[mcp_servers.ours]\ncommand   = "x"\n\n[features]\n# keep\nmemories = true\n')
    workspace.fixes.apply(workspace.fixes.plan_setup("Remove", NONE))
    assert config.read_text().strip() == "[features]\n# keep\nmemories = true"


def test_the_users_hooks_keep_the_positions_that_their_trust_is_tied_to(home, workspace):
    path, fixes = home.path / "hooks.json", workspace.fixes
    first, later = ({"matcher": "startup", "hooks": [{"type": "command", "command": name}]} for name in "ab")
    path.write_text(json.dumps({"note": "é", "hooks": {"SessionStart": [first]}}))
    fixes.apply(fixes.plan_setup("Install", OURS))
    document = json.loads(path.read_text())
    document["hooks"]["SessionStart"].append(later)
    path.write_text(json.dumps(document))
    fixes.apply(fixes.plan_setup("Remove", NONE))
    assert json.loads(path.read_text()) == {"note": "é", "hooks": {"SessionStart": [first, {"hooks": []}, later]}}


def test_an_undo_that_would_break_json_is_refused(home, workspace):
    path = home.path / "hooks.json"
    workspace.fixes.apply(workspace.fixes.plan_setup("Install", Setup("our-hook", OURS.hooks)))
    edit(path, '"hooks": {\n', '"hooks": {\n    "Stop": [],\n')
    with pytest.raises(InspectorError, match="would break it"):
        workspace.fixes.plan_undo()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(
            ("hooks.json", text)
            for text in ("{", "[]", '{"hooks": []}', '{"hooks": {"Stop": [1]}}', '{"hooks": {"S": {}}}')
        ),
        *(("config.toml", text) for text in ("= 1", "mcp_servers = 3", 'mcp_servers = { a = { command = "y" } }')),
    ],
)
def test_settings_that_cannot_be_edited_safely_are_refused(home, workspace, name, content):
    (home.path / name).write_text(content)
    with pytest.raises(InspectorError, match=name):
        workspace.fixes.plan_setup("Install", OURS)
