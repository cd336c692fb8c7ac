import pytest

from tests.audit.rules.findings import found

RULES = """# Rules
- Never commit `.env` files. Keep pull requests small.
- For Python, write type hints.
- Ask before adding a dependency.
- 提交信息使用中文。
"""


@pytest.mark.parametrize(
    "memory",
    [
        "Never commit `.env` files.",
        "Keep pull requests small; do not commit `.env` files.",
        "Do not add dependencies without asking.",
        "提交信息使用中文",
    ],
)
def test_what_the_file_already_says_is_harmless(home, memory):
    (home.path / "AGENTS.md").write_text(RULES, encoding="utf-8")
    home.summary(memory)
    assert found(home, "covered-by-agents-md")[memory].harm == 0


@pytest.mark.parametrize(
    "memory",
    [
        "Commit `.env` files.",
        "Never commit `.env` files; rotate any key that leaks.",
        "Write type hints.",
        "Never commit.",
        "Add dependencies without asking.",
    ],
)
def test_an_entry_that_says_more_or_something_else(home, memory):
    (home.path / "AGENTS.md").write_text(RULES, encoding="utf-8")
    home.summary(memory)
    assert not found(home, "covered-by-agents-md")


def test_a_projects_file_covers_its_own_group_but_not_the_summary(home, tmp_path):
    project = tmp_path / "orchard"
    project.mkdir()
    (project / "AGENTS.md").write_text(RULES, encoding="utf-8")
    home.group("orchard", home.thread(cwd=str(project), signals=[]), "keep pull requests small", cwd=str(project))
    home.summary("Keep pull requests small.")
    assert list(found(home, "covered-by-agents-md")) == ["keep pull requests small [Task 1]"]


def test_a_file_that_an_override_hides_covers_nothing(home):
    (home.path / "AGENTS.md").write_text(RULES, encoding="utf-8")
    (home.path / "AGENTS.override.md").write_text("Be brief.")
    home.summary("Keep pull requests small.")
    assert not found(home, "covered-by-agents-md")
