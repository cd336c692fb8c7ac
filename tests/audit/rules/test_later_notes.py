import pytest

from inspector.model import Confidence
from tests.homes import user


def note(home, time, text):
    home.write(f"extensions/ad_hoc/notes/{time}-format.md", f"{text}\n")


def superseded(home):
    with home.open() as workspace:
        return [each for each in workspace.audit().findings if each.rule == "superseded"]


@pytest.mark.parametrize(
    ("old", "new", "confidence"),
    [
        ("Format with Black.", "From now on, use Ruff instead of Black.", Confidence.HIGH),
        ("Format with Black.", "The user no longer uses Black.", Confidence.HIGH),
        ("用 Black 格式化代码。", "以后改用 Ruff，不再用 Black。", Confidence.HIGH),
        ("Usa npm para instalar.", "A partir de ahora usa pnpm en vez de npm.", Confidence.HIGH),
        ("Use npm to install packages.", "Use pnpm to install packages.", Confidence.LOW),
        ("Format with Black.", "The user now prefers Ruff over Black.", Confidence.LOW),
        ("Squash commits before merging.", "Do not squash commits before merging.", Confidence.LOW),
    ],
)
def test_a_later_note_overrules_an_earlier_one(home, old, new, confidence):
    home.summary(f"{old} [ad-hoc note]")
    note(home, "2026-03-01T09-00-00", old)
    note(home, "20260305-090000", new)
    (finding,) = superseded(home)
    assert (finding.confidence, finding.evidence[0].text) == (confidence, new)


def test_an_earlier_note_overrules_nothing(home):
    home.summary("Format with Black. [ad-hoc note]")
    note(home, "2026-03-01", "From now on, use Ruff instead of Black.")
    note(home, "2026-03-05", "Format with Black.")
    assert not superseded(home)


def test_a_note_does_not_overrule_what_came_from_it(home):
    home.summary("Use Ruff instead of Black. [ad-hoc note]")
    note(home, "2026-03-05", "From now on, use Ruff instead of Black.")
    assert not superseded(home)


@pytest.mark.parametrize(("place", "found"), [("", 1), ("In the pump-house repo: ", 0)])
def test_a_note_overrules_typed_words_unless_it_is_about_another_project(home, place, found):
    home.summary("Format with Black.")
    home.thread(user("Always format with Black."), signals=['the user said "always format with Black" -> use Black'])
    home.thread(user("Hello."), cwd="/srv/pump-house", signals=[])
    note(home, "2027-01-01", f"{place}From now on, use Ruff instead of Black.")
    assert len(superseded(home)) == found
