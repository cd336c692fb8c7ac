import pytest

from benchmarks.lineage import HOMES, baseline, ours, score
from inspector.codex.entries import parse_entries
from inspector.history.linking import link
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


def test_a_rule_carried_over_whole_is_linked_despite_a_long_quotation():
    quote = "ช่วยชั่งน้ำหนักดินเหนียวทุกก้อนก่อนนำเข้าเตาเผาแล้วจดลงสมุดด้วยนะครับขอบคุณมาก"
    old, new = (
        parse_entries("memory_summary.md", f"## User preferences\n\n- {text}\n".encode())
        for text in (
            f"Weigh each clay batch: “{quote}” means no guessing from size.",
            "Weigh each clay batch; for porcelain orders, photograph invoices and email the courier manifest.",
        )
    )

    assert [(each.old, each.new) for each in link(old, new, {}, {})] == [(0, 0)]
