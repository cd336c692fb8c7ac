from difflib import unified_diff

import pytest

from inspector.extension.changed_words import changed_words


def changes(old, new):
    edits = changed_words("\n".join(unified_diff(old, new, lineterm="")))
    return [(sign, [text[start:end] for start, end in spans] or text) for sign, text, spans in edits]


@pytest.mark.parametrize(
    ("old", "new", "gone", "come"),
    [
        ("Weigh the crates in pounds.", "Weigh the crates in kilograms.", "pounds", "kilograms"),
        ("修改代码之前先解释原因。", "修改代码之前先询问原因。", "解释", "询问"),
        ("ชั่งลังที่ประตูทุกวัน", "ชั่งลังที่ประตูทุกคืน", "วั", "คื"),
        ("วางลังที่นี่เสมอ", "วางลังที่นี้เสมอ", "นี่", "นี้"),
        ("اكتب الشرح قَبْلَ التعديل", "اكتب الشرح قُبَيْلَ التعديل", "قَبْلَ", "قُبَيْلَ"),
    ],
)
def test_only_the_words_that_change_are_marked_and_no_letter_loses_its_marks(old, new, gone, come):
    assert changes([f"- {old}"], [f"- {new}"]) == [("-", [gone]), ("+", [come])]


def test_a_long_line_is_shown_around_its_change():
    filler = "Keep the crates dry. " * 30
    (edit,) = changed_words(f"@@ -1 +1 @@\n-{filler}Use MongoDB. {filler}\n+{filler}{filler}")
    assert len(edit.text) < 130 and "Use MongoDB" in edit.text and edit.text[0] == edit.text[-1] == "…"


def test_a_removed_line_is_not_taken_for_its_rewritten_neighbour():
    old = ["- Weigh the pears.", "- Weigh the crates in pounds."]
    assert changes(old, ["- Weigh the crates in kilograms."]) == [
        ("-", "Weigh the pears."),
        ("-", ["pounds"]),
        ("+", ["kilograms"]),
    ]


def test_a_change_of_capitals_alone_is_shown():
    assert changes(["- use sql"], ["- Use SQL"]) == [("-", "use sql"), ("+", "Use SQL")]
