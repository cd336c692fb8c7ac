from pathlib import Path
from random import Random

import pytest

from inspector.text.meaning import (
    Candidates,
    Relation,
    at_odds,
    compare,
    contradiction,
    covered,
    fingerprint,
    matches,
    read,
    same,
)

VERDICTS = {
    "surely same": lambda found: found.is_same,
    "restates": lambda found: found.restates and not found.is_same,
    "holds the claim": lambda found: found.holds_claim and not found.is_same,
    "narrower": lambda found: found.relation is Relation.NARROWER,
    "opposed": lambda found: found.relation is Relation.OPPOSED,
    "another claim": lambda found: found.relation in (Relation.RELATED, Relation.OPPOSED),
    "not surely same": lambda found: not found.is_same,
    "not opposed": lambda found: found.relation is not Relation.OPPOSED,
    "related": lambda found: found.is_akin,
    "unrelated": lambda found: found.relation is Relation.UNRELATED,
}


def pairs():
    for line in Path(__file__).with_name("pairs.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            verdict = line.strip("[]")
        elif line and not line.startswith("#"):
            yield verdict, *line.split(" | ")


@pytest.mark.parametrize(("verdict", "claim", "text"), list(pairs()))
def test_the_table_of_pairs(verdict, claim, text):
    found = compare(claim, text)

    assert VERDICTS[verdict](found), found
    assert same(claim, text) is same(text, claim) is (verdict == "surely same")
    assert all(0 <= start < end <= len(text) for start, end in found.spans)
    if verdict in ("restates", "opposed", "another claim", "not opposed", "unrelated"):
        assert VERDICTS[verdict](compare(text, claim))


@pytest.mark.parametrize(
    ("claim", "text", "words"),
    [
        ("Use MongoDB for storage.", "Indent with tabs; use MongoDB for storage.", ["use MongoDB for storage"]),
        ("Label the buckets.", "A potter. Label the buckets. Prices in euros. [Task 1]", ["Label the buckets"]),
        ("用中文回复。", "提交前运行测试；用中文回复。", ["用中文回复"]),
    ],
)
def test_spans_mark_where_the_claim_stands(claim, text, words):
    found = compare(claim, text)

    assert found.relation is Relation.WIDER
    assert [text[start:end] for start, end in found.spans] == words


@pytest.mark.parametrize(
    "text", ["", " ", "[Task 1]", "`", "…", "->", "a, " * 20_000, "不" * 30_000, "never: " * 5_000]
)
def test_odd_text_is_no_statement_of_a_claim(text):
    assert not compare("Never delete the logs.", text).holds_part
    assert not compare(text, "Never delete the logs.").holds_part


def test_long_texts_that_differ_only_at_their_end_are_not_the_same():
    assert not same("word " * 6000 + "keep", "word " * 6000 + "drop")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Squash commits before merging.", "Do not squash commits; keep the history."),
        ("Never skip the tests.", "Skip the tests."),
        ("Commit directly to main.", "Never commit directly to the main branch."),
        ("Keep answers short.", "Give long, detailed answers."),
        ("Use snake_case for variable names.", "Use camelCase for variable names."),
        ("Usa siempre tabuladores para indentar.", "Nunca uses tabuladores para indentar."),
    ],
)
def test_orders_that_cannot_both_be_followed(first, second):
    assert contradiction(first, second) and contradiction(second, first)
    assert not covered(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *(pair for verdict, *pair in pairs() if verdict in ("not opposed", "surely same", "restates")),
        ("Do not commit.", "Run the tests before committing."),
        ("Do not run migrations.", "Write migrations."),
        ("Write code comments in English.", "Write replies in German."),
        ("Disable telemetry.", "Never enable telemetry."),
    ],
)
def test_orders_that_can(first, second):
    assert not contradiction(first, second, loosely=True)


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("Use MongoDB.", "Never use MongoDB for storage.", True),
        ("Install with npm.", "For the shop, install with pnpm.", True),
        ("Never skip the tests.", "Always run the tests.", False),
        ("Never delete files without approval.", "Get approval to delete files.", False),
    ],
)
def test_at_odds(first, second, result):
    assert at_odds(first, second) is at_odds(second, first) is result


def test_steps_in_another_order_are_not_covered():
    assert covered("Lint before testing.", "Write in grams.", "Always lint before testing.")
    assert not covered("Lint before testing.", "Test before linting.")
    assert not covered("Convert CSV to JSON.", "Convert JSON to CSV.")
    assert not covered("Push to main.", "Push tags to main.")


@pytest.mark.parametrize(
    "text",
    [
        "Never:",
        "Ask before deleting logs.",
        "不要删除日志",
        "ログを消さないで",
        "ห้ามลบ",
        "لا تحذف",
        "Evita los mocks",
        "Нельзя удалять",
    ],
)
def test_a_ban(text):
    assert read(text).is_ban


def test_a_reading():
    reading = read("In `kiln`, fire with pnpm at cone 6, not npm.")

    assert (reading.trigger, reading.names, reading.numbers, reading.choices) == (
        "In `kiln`",
        ["kiln"],
        {"6"},
        {"pnpm"},
    )
    assert not read("Write in grams.").is_ban


def test_candidates_hold_the_like_and_the_rival():
    texts = ["Write in grams.", "Install with npm.", "Label the glaze buckets.", "Wash the buckets."]
    candidates = Candidates((text, text) for text in texts)

    assert candidates.near("Use pnpm.") == ["Install with npm."]
    assert candidates.ranked("Label all glaze buckets") == ["Label the glaze buckets.", "Wash the buckets."]


@pytest.mark.parametrize(
    ("claim", "stored"),
    [
        ("Always follow the internal retention policies for databases.", "0c4 90b 953 dbf dfe"),
        ("提交前运行三次测试", "13a 16f 177 397 3e3 455 748 bfe c10 c5e c89 eaa"),
        ("Запускай тесты перед коммитом, después de la configuración", "52c 553 641 777 c53 f3e"),
    ],
)
def test_fingerprints_that_ledgers_hold_still_match(claim, stored):
    assert fingerprint(claim) == stored
    assert matches(f"- {claim} [Task 2]", [stored]) and not matches("Write in grams.", [stored])


@pytest.mark.parametrize("seed", range(20))
def test_no_word_can_go_or_change_places_unnoticed(seed):
    chance = Random(seed)
    for _, claim, _ in chance.sample(list(pairs()), 30):
        words = claim.rstrip(".。").split()
        at, to = chance.randrange(len(words)), chance.randrange(len(words))
        swapped = list(words)
        swapped[at], swapped[to] = words[to], words[at]
        if not {words[at].lower(), words[to].lower()} & {"the", "always", "please", "do", "user"}:
            assert not same(claim, " ".join(words[:at] + words[at + 1 :]))
            assert words[at].lower() == words[to].lower() or not same(claim, " ".join(swapped))
