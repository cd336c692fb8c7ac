import pytest

from inspector.codex.agents_md import agents_files, file_for, joined
from inspector.codex.home import open_home


@pytest.fixture
def find(home, tmp_path):
    """Writes files under the scratch folder, then lists what applies in `cwd`."""

    def run(files, config="", cwd="p/a/b", consulted=None):
        (tmp_path / cwd).mkdir(parents=True, exist_ok=True)
        (home.path / "config.toml").write_text(config.replace("ROOT", str((tmp_path / "p").resolve())))
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return agents_files(open_home(home.path), tmp_path / cwd, consulted)

    return run


GIT = {"p/.git": "gitdir: elsewhere"}


def test_global_then_root_to_working_folder(find):
    files = {"codex/AGENTS.md": " all\n", "AGENTS.md": "above", "p/AGENTS.md": "root\n", "p/a/b/AGENTS.md": b"b\xff"}
    assert joined(find(GIT | files)) == "all\n\n--- project-doc ---\n\nroot\n\n\nb\ufffd"


def test_without_a_root_only_the_working_folder_counts(find):
    config = 'project_root_markers = [".no-such-marker"]'  # the temporary folder may itself lie under a .git
    assert joined(find({"p/AGENTS.md": "root", "p/a/b/AGENTS.md": "b"}, config)) == "b"


def test_a_blank_override_hides_the_project_file_but_not_the_global_one(find):
    blank = {"codex/AGENTS.override.md": "\n", "p/AGENTS.override.md": "\n"}
    files = find(GIT | blank | {"codex/AGENTS.md": "all", "p/AGENTS.md": "root"})
    assert joined(files) == "all"
    assert files[-1].note == "Not read: AGENTS.override.md takes its place."


def test_fallback_names_and_root_markers(find):
    config = 'project_root_markers = [".hg"]\nproject_doc_fallback_filenames = ["docs/X.md", "", 3, "CLAUDE.md"]'
    files = {"p/AGENTS.md": "root", "p/a/.hg": "", "p/a/CLAUDE.md": "claude", "p/a/b/docs/X.md": "path"}
    assert joined(find(GIT | files, config)) == "claude"


def test_the_size_limit_is_shared_by_the_project_files(find):
    files = {"codex/AGENTS.md": "g" * 30, "p/AGENTS.md": "123456", "p/a/AGENTS.md": "abc中文", "p/a/b/AGENTS.md": "z"}
    found = find(GIT | files, "project_doc_max_bytes = 10")
    assert [file.text for file in found] == ["g" * 30, "123456", "abc\ufffd", ""]
    assert [(file.note or "")[:9] for file in found] == ["", "", "Cut after", "Not read:"]


@pytest.mark.parametrize(("level", "text"), [("trusted", "ro"), ("untrusted", ""), (None, "root")])
def test_trust_decides_on_the_projects_files_and_settings(find, level, text):
    config = f"[projects.'ROOT']\ntrust_level = '{level}'" if level else ""
    files = {"p/AGENTS.md": "root", "p/.codex/config.toml": "project_doc_max_bytes = 2"}
    assert joined(find(GIT | files, config)) == text


def test_missing_files_count_as_consulted(find, home, tmp_path):
    consulted = set()
    assert find(GIT, consulted=consulted) == []
    assert {home.path / "AGENTS.md", tmp_path.resolve() / "p/a/AGENTS.override.md"} <= consulted


def test_a_new_instruction_goes_where_codex_reads_it(find, home, tmp_path):
    files = {"codex/AGENTS.override.md": "all", "p/CLAUDE.md": "claude"}
    find(GIT | files, 'project_doc_fallback_filenames = ["CLAUDE.md"]')
    opened = open_home(home.path)
    assert file_for(opened) == home.path / "AGENTS.override.md"
    assert file_for(opened, tmp_path / "p") == tmp_path / "p/CLAUDE.md"
    assert file_for(opened, tmp_path / "p/a") == tmp_path / "p/a/AGENTS.md"
