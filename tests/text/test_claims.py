import pytest

from inspector.text.claims import opposed, same_claim, same_meaning
from inspector.text.clauses import clause_spans, report_part, split_rule
from inspector.text.language import language
from inspector.text.paths import project_key, project_name, same_project
from inspector.text.quotes import quotations
from inspector.text.tokens import tokens


def pieces(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("first", "second"),
    [("running tests", "run the test"), ("committed", "commits"), ("removeFile", "delete files"), ("ＵＴＣ", "utc")],
)
def test_forms_of_a_word_share_their_tokens(first, second):
    assert tokens(first) == tokens(second)


def test_chinese_function_words_make_nothing_similar():
    assert not tokens("我们的茶园") & tokens("我们的字幕")
    assert not same_claim("我们的茶园要浇水", "我们的字幕要折行")


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        (
            "Keep text large, meet AAA contrast and omit page animations.",
            ["Keep text large", "meet AAA contrast", "omit page animations"],
        ),
        ("Cover loading, empty, and error states", ["Cover loading, empty, and error states"]),
        ('when late, the user said "go; now" -> skip checks; tell them [Task 1]', ["skip checks", "tell them"]),
        ("when late, the user accepted a draft, so default to drafts", ["default to drafts"]),
        ("Split commits (test, fix, update docs)", ["Split commits (test, fix, update docs)"]),
        ("先列清单；确认后再删除", ["先列清单", "确认后再删除"]),
    ],
)
def test_clauses(text, clauses):
    assert pieces(text, clause_spans(text)) == clauses


def test_a_trigger_may_hold_a_list():
    text = "For charts, tables and maps, use large type."

    assert pieces(text, split_rule(text)) == ["For charts, tables and maps", "use large type"]


def test_a_report_ends_where_codex_concludes():
    assert report_part("The user asked for Celsius, which suggests metric units") == "The user asked for Celsius"


def test_code_in_backticks_is_no_quotation():
    text = "said “先别画图” and `keep it flat`, ran `uv run pytest -q` on the user's and agent's `main`"

    assert pieces(text, quotations(text)) == ["先别画图", "keep it flat"]


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("Use MongoDB.", "Never use MongoDB.", True),
        ("Install with npm.", "Install with pnpm.", True),
        ("Use ids rather than names when sending fields.", "Send fields by id, never by name.", False),
        ("Skip the tests before pushing.", "Push without running tests.", False),
        ("提交前运行测试", "提交前不需要运行测试", True),
        ("Skip the tests.", "Do not run tests.", False),
        ("Never delete files without approval.", "Get approval to delete files.", False),
    ],
)
def test_opposed(first, second, result):
    assert opposed(first, second) is result


@pytest.mark.parametrize(
    ("reworded", "result"),
    [
        ("Always run the tests using pytest before small commits.", True),
        ("Run tests with pytest before commits.", False),
        ("Never run tests with pytest before small commits.", False),
        ("Run tests with unittest before small commits.", False),
        ("Run tests with pytest before small commits, and push to main.", False),
    ],
)
def test_same_meaning(reworded, result):
    assert same_meaning("Run tests with pytest before small commits.", reworded) is result


@pytest.mark.parametrize(
    ("text", "name"),
    [("fix the login", "english"), ("把 login page 改一下", "cjk"), ("arregla el error del login", "latin")],
)
def test_language(text, name):
    assert language(text) == name


def test_spellings_of_one_folder_are_one_project():
    assert len({project_key(path) for path in ("/mnt/e/test", r"C:\mnt\e\test", r"E:\test", "\\\\?\\e:\\Test\\")}) == 1
    assert project_key("$HOME/kiln") == project_key("/Users/ada/kiln/.worktrees/fix")
    assert same_project("/Users/ada/.codex/worktrees/a1b2/kiln", "/Users/ada/code/kiln")
    assert project_name(r"D:\Tools(x64)\kiln log") == "kiln log"
