import pytest

from inspector.codex.entries import parse_file
from inspector.model import Kind


def summary(heading="## User preferences", body="- Write in grams.", tail="## General Tips\n\n- See kiln.csv.\n"):
    return parse_file(
        "memory_summary.md", f"v1\n\n## User Profile\n\nA potter.\n\n{heading}\n\n{body}\n\n{tail}".encode()
    )


def preferences(parsed):
    return [(entry.text, entry.depth, entry.lead_ins) for entry in parsed.entries if entry.kind is Kind.PREFERENCE]


@pytest.mark.parametrize(
    "heading",
    [
        "## 2. User preferences",
        "## II) **User Preferences:**",
        "## ⭐ User preferences ⚙️",
        "## User preferences {#prefs}",
        "## Preferencias del usuario",
        "## Préférences de l'utilisateur",
        "## Benutzerpräferenzen",
        "## ユーザーの好み",
        "## 二、用户偏好（长期）",
        "## 사용자 선호 사항",
        "## تفضيلات المستخدم",
        "## ความชอบของผู้ใช้",
        "**User preferences**",
        "User preferences\n----------------",
    ],
)
def test_the_heading_is_known_by_its_name(heading):
    assert preferences(summary(heading, tail="")) == [("Write in grams.", 1, ())]


def test_a_heading_in_any_language_is_known_by_its_position_and_may_still_govern():
    assert preferences(summary("## Mapendeleo ya mtumiaji")) == [("Write in grams.", 1, ("Mapendeleo ya mtumiaji",))]
    handbook = "# Kikundi\n## Kazi 1: a\n- x\n## Mapendeleo\n- a\n## Maarifa\n- b\n## Makosa\n- c\n"
    kinds = [entry.kind for entry in parse_file("MEMORY.md", handbook.encode()).entries]
    assert kinds == [Kind.TEXT, Kind.PREFERENCE, Kind.KNOWLEDGE, Kind.FAILURE]


def test_preferences_that_cannot_be_told_are_reported():
    parsed = summary("## Mapendeleo", tail="")
    assert preferences(parsed) == [] and "“Mapendeleo”" in parsed.faults[0]


@pytest.mark.parametrize(
    "marker", ["– ", "1、", "（1）", "(1) ", "a) ", "・", "•", "① ", "一、", "> - ", "> 1. ", "١. "]
)
def test_other_list_markers(marker):
    parsed = summary(body=f"{marker}Write in grams.\n{marker}Keep invoices.")
    assert preferences(parsed) == [("Write in grams.", 1, ()), ("Keep invoices.", 1, ())]


def test_one_space_makes_a_sibling_and_two_a_child():
    parsed = summary(body="- Fire tiles.\n - Keep invoices.\n   - for a year")
    assert [depth for _, depth, _ in preferences(parsed)] == [1, 1, 2]
