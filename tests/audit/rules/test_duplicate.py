import pytest

from inspector.model import Confidence
from tests.audit.rules.findings import found


@pytest.mark.parametrize(
    ("first", "second", "confidence"),
    [
        ("Keep pull requests small.", "keep pull requests small", Confidence.HIGH),
        ("Keep every pull request to one concern.", "Keep each pull request to one concern.", Confidence.HIGH),
        ("提交信息请使用中文。", "提交信息使用中文。", Confidence.LOW),
    ],
)
def test_the_later_one_is_the_duplicate(home, first, second, confidence):
    home.summary(first, "Use metric units.", second)
    assert {text: (each.confidence, each.harm) for text, each in found(home, "duplicate").items()} == {
        second: (confidence, 0)
    }


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Squash commits.", "Never squash commits."),
        ("Wrap lines at 80 characters.", "Wrap lines at 120 characters."),
        ("For Python, write tests first.", "For Rust, write tests first."),
        ("Run the linter before the tests.", "Run the tests before the linter."),
        ("Run the linter before committing.", "Run the linter after committing."),
        ("Keep pull requests small.", "Keep pull requests small and explain why in the description."),
        ("Be brief.", "Keep answers short and skip the preamble."),
    ],
)
def test_like_words_for_another_claim(home, first, second):
    home.summary(first, second)
    assert not found(home, "duplicate")


def test_another_section_or_layer_holds_a_twin(home):
    home.summary("Keep pull requests small.", tips=["Keep pull requests small."])
    for title in ("one", "two"):
        home.group(title, home.thread(signals=[]), "Keep pull requests small.")
    assert not found(home, "duplicate")
