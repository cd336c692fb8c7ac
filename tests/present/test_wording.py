import pytest

from inspector import Workspace
from inspector.model import Confidence, Finding, Origin, Receipt
from inspector.present.wording import instruction, judgements, origin_words


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('when the user said "a -> b" -> ask first [Task 2]', 'ask first (when the user said "a -> b")'),
        ("When the user wants a plan, write no code.", "write no code (When the user wants a plan)"),
        ("For releases, tag first.", "For releases, tag first."),
        ("parse -> check -> save", "parse -> check -> save"),
    ],
)
def test_a_row_leads_with_the_instruction(text, row):
    assert instruction(text) == row


def test_the_origin_agrees_with_a_doubt_about_who_said_it():
    doubt = [Finding("inferred", "a", Confidence.HIGH, 2, "")]
    assert "your own words" in origin_words(Receipt("a", Origin.USER))
    assert "your own words" not in origin_words(Receipt("a", Origin.USER), doubt)
    assert "only on Codex’s own account" in origin_words(Receipt("a", Origin.UNAVAILABLE), doubt)


def test_nothing_harmful_is_strong_and_nothing_doubted_is_for_agents_md():
    with Workspace(demo=True) as workspace:
        audit = workspace.audit()
        strengths, verdicts = workspace.usage.strengths(audit=audit), judgements(audit)
    harmful = [each.score for each in strengths if verdicts[each.entry].harm]
    assert harmful and max(harmful) <= 0.3
    assert all(each.suggestion != "move" for each in strengths if verdicts[each.entry].findings)
