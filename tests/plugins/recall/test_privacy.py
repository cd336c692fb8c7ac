"""Nothing private reaches Codex, by any way in or out."""

import shutil

import pytest

from tests.homes import assistant, user

VALE, ASKED = "My therapist is Dr Vale.", "who is my therapist?"
CAT = "The cat is called Miso."
PASSWORD = "Gl4zePot77x"


def test_a_second_import_can_make_a_passage_private_but_not_public(recall):
    recall.note(VALE)
    assert "Vale" in recall.sent(ASKED)
    assert recall.note(VALE, "--private")["private"] == 1
    recall.note(f"{VALE}\n\nI see her on Mondays, at Vale House.")
    assert "Vale" not in recall.sent(ASKED)


def test_a_record_that_becomes_private(recall):
    for record in (VALE, {"text": VALE, "private": True}, {"text": VALE, "private": False}):
        recall.load(record, CAT)
    assert recall.texts(ASKED) == [VALE] and "Vale" not in recall.sent(ASKED)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.md", f"# Health notes\n\n{VALE}"),
        ("notes.md", "# Wellbeing\n\nMy therapist is now Dr Vale, in Leeds."),
        ("notes.md", "# Health\n\nSessions with Vale go on."),
        ("copy.md", f"- Contacts:\n  - {VALE}"),
        ("copy.md", f"Remember this. {VALE} Call her."),
        ("copy.jsonl", f'{{"text": "{VALE.upper()}"}}'),
    ],
)
def test_a_private_passage_stays_so_when_it_is_edited_or_copied(recall, name, text):
    recall.note(f"# Pets\n\n{CAT}\n\n# Health\n\n{VALE}")
    recall("set", recall.id_of("Vale"), "--private")
    recall.note(f"# Pets\n\n{CAT}\n\n{text}" if name == "notes.md" else text, name=name)
    sent = recall.sent(ASKED)
    assert CAT in sent and "vale" not in sent.lower()


def test_making_a_passage_private_covers_its_copies(recall):
    recall.note(VALE)
    recall("set", recall.add(VALE), "--private")
    assert "Vale" not in recall.sent(ASKED)


def test_front_matter_can_make_a_note_private(recall):
    assert recall.note(f"---\nprivate: true\n---\n{VALE}")["private"] == 1


@pytest.mark.parametrize(
    "note",
    [
        f"## Passwords\n\n- shop admin: {PASSWORD}",
        f"Passwords:\n\n- shop admin: {PASSWORD}",
        f"| host | password |\n|---|---|\n| shop admin | {PASSWORD} |",
    ],
)
def test_a_password_is_private_wherever_else_it_stands(recall, note):
    recall.add(f"The shop admin logs in with {PASSWORD} too.")
    recall.note(f"{CAT}\n\n# Till\n\nThe till takes {PASSWORD} as well.\n\n# Shop\n\n{note}")
    recall.add(f"Try {PASSWORD} for the shop.")
    sent = recall.sent("log in to the shop admin")
    assert CAT in sent and PASSWORD not in sent


def test_what_the_user_made_public_stays_so(recall):
    recall.note(note := f"The demo password: {PASSWORD}")
    recall("set", recall.id_of("demo"), "--public")
    recall.note(note)
    assert PASSWORD in recall.hook("the demo password")
    recall.note(note, "--private")
    assert recall.hook("the demo password") == ""


def test_a_conversations_words_are_never_stored_and_go_with_it(recall, home):
    thread = home.thread(user("My salary is 91000."), assistant("Noted."))
    passage = recall.add(CAT, "--thread", thread)
    assert [said["text"] for said in recall("show", passage)["evidence"]] == ["My salary is 91000.", "Noted."]
    assert "salary" not in recall.sent(CAT)
    with home.open() as workspace:
        assert b"salary" not in (workspace.data / "recall.sqlite").read_bytes()
    shutil.rmtree(home.path / "sessions")
    assert recall("show", passage)["evidence"] == []
