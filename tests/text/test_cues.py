import re
import tomllib

from inspector.bundled import resource
from inspector.text.cues import cues


def test_no_two_files_define_one_class():
    names = [name for path in resource("cues").glob("*.toml") for name in tomllib.loads(path.read_text("utf-8"))]

    assert len(names) == len(set(names))


def test_no_cue_has_an_unbounded_repeat():
    phrases = [phrase for phrases in cues.classes.values() for phrase in phrases]

    assert [phrase for phrase in phrases if re.search(r"[\])wWdDsS.][*+]|\{\d*,\}", phrase.replace("\\.", ""))] == []


def test_a_cue_matches_whole_words_with_either_apostrophe():
    assert cues.find("negation", "Please DON’T push") == (7, 12)
    assert not cues.has("negation", "Take notes")
