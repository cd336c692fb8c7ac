import pytest

from inspector.text.clauses import clause_spans, report_part, split_rule
from inspector.text.language import language
from inspector.text.paths import project_key, project_name, same_project
from inspector.text.quotes import quotations
from inspector.text.tokens import stem, tokens


def pieces(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("policies", "policy"),
        ("adding", "add"),
        ("ветки", "ветку"),
        ("running tests", "run the test"),
        ("committed", "commits"),
        ("removeFile", "delete files"),
        ("ＵＴＣ", "utc"),
    ],
)
def test_forms_of_a_word_share_their_tokens(first, second):
    assert tokens(first) == tokens(second)


def test_words_that_only_begin_alike_are_two():
    assert tokens("internal") != tokens("internet")


@pytest.mark.parametrize(
    "forms", [("policy", "policies"), ("making", "make"), ("deleted", "deletes"), ("copy", "copied")]
)
def test_a_stem_finds_every_form_by_prefix(forms):
    assert all(form.startswith(stem(other)) for form in forms for other in forms)


def test_chinese_function_words_make_nothing_similar():
    assert not tokens("我们的茶园") & tokens("我们的字幕")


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
