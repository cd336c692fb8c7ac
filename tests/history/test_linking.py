import pytest

from benchmarks.lineage import HOMES, baseline, ours, score
from inspector.codex.entries import parse_entries
from tests.homes import summary_text


@pytest.mark.parametrize("name", ["mac-en-history", "firmware-history"])
def test_the_linker_finds_more_than_plain_similarity_and_is_right(name):
    found, plain = score(HOMES / name, ours), score(HOMES / name, baseline)
    assert found["right"] > plain["right"]
    assert found["right"] >= 0.9 * found["links"]
    assert found["invented"] <= 0.1 * found["changed"]


@pytest.mark.parametrize(
    ("old", "new", "is_linked"),
    [
        ("Run pytest before every commit.", "Write commit messages in English.", False),
        ("Keep answers short.", "Keep functions short.", False),
        ("Use Redis.", "Prefer Redis for background jobs.", True),
    ],
)
def test_one_shared_word_links_only_if_it_is_the_subject(old, new, is_linked):
    texts = (summary_text(["Use metric units.", each, "Be kind."]) for each in (old, new))
    assert bool(ours(*(parse_entries("memory_summary.md", text.encode()) for text in texts))) is is_linked
