"""Recall with the real model."""

from datetime import date, timedelta

import pytest

from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.search.answer import Method, Query
from tests.commandline import cli

CAT = "The cat is called Miso and she hates the vacuum cleaner."
STAGING = "The staging server is deployed with Ansible every Friday afternoon."
BACKUPS = "Backups go to the NAS in the basement at 03:00 and are kept for 30 days."
FLAKY = "The upload retry test fails when the clock crosses midnight UTC."


@pytest.fixture
def filled(recall):
    recall.load(CAT, STAGING, BACKUPS, FLAKY)
    return recall


def test_an_empty_folder_is_a_home_and_stays_empty(recall, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    added = cli("--home", empty, "recall", "add", CAT, "--json", "--yes").json
    (match,) = cli("--home", empty, "recall", "query", "Miso", "--json", "--yes").json["results"]
    assert (match["id"], match["text"], match["source"]) == (added["id"], CAT, None)
    assert not any(empty.iterdir())


def test_an_empty_store_needs_no_model(bare):
    assert bare("query", "anything") == {"schema": 1, "results": [], "shadow": [], "over_budget": 0}
    assert bare("consolidate")["moves"] == bare("topics")["topics"] == bare("graph")["entities"] == []


def test_a_passage_is_found_by_meaning_and_its_score_is_explained(filled):
    (match,) = filled("query", "what is my pet's name?")["results"]
    assert match["text"] == CAT
    assert match["explanation"]["meaning"] > 0
    assert sum(match["explanation"].values()) == pytest.approx(match["score"], abs=0.001)
    assert "meaning +" in filled.run("query", "what is my pet's name?").out


@pytest.mark.parametrize(
    "query", ["What is the capital of Mongolia?", "the", '" OR * NEAR(', "今天天气怎么样", "\ufffd?"]
)
def test_an_unrelated_query_returns_nothing(filled, query):
    answer = filled("query", query)
    assert answer["results"] == answer["shadow"] == []


def test_a_near_miss_is_a_shadow(filled):
    score = filled("query", "pet")["results"][0]["score"]
    answer = filled("query", "pet", "--threshold", score * 1.1)
    assert (answer["results"], [match["text"] for match in answer["shadow"]]) == ([], [CAT])


def test_everything_above_the_threshold_comes_back_within_the_budget(recall):
    recall.load(*(f"Orchard backup number {n} finished without errors." for n in range(80)), CAT)
    assert len(recall.found("did the orchard backup finish?")) == 80
    answer = recall("query", "did the orchard backup finish?", "--budget", 100)
    assert len(answer["results"]) == 2 and answer["over_budget"] > 50


def test_a_limit_ignores_the_threshold_and_the_budget(filled):
    scores = [match["score"] for match in filled("query", "volcanoes", "--limit", 3, "--budget", 1)["results"]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)
    assert len(filled.found("volcanoes", "--limit", 500)) == 4


def test_each_side_of_a_contact_surface_can_bring_a_passage(filled):
    assert set(filled.texts("the flaky upload test", "--next-action", "deploy to staging")) == {FLAKY, STAGING}


def test_a_request_is_not_drowned_by_a_pasted_log(filled):
    log = "Traceback in module frobnicate line 12: widget index out of range.\n" * 500
    assert BACKUPS in filled.texts(f"{log}How long are the backups kept?")


def test_the_end_of_a_long_passage_counts(recall):
    recall.load("The committee met and went through the agenda. " * 60 + "Our kitten is named Miso.", STAGING)
    assert recall.texts("what is the cat called?", "--limit", 1)[0].endswith("Miso.")


def test_a_date_in_the_query_chooses_between_like_passages(recall):
    days = ["2025-03-04", "2025-06-10", "2025-09-20"]
    recall.load(*({"text": "We deployed the orchard app.", "time": day, "source": day} for day in days))
    for words, day in zip(["on 4 March 2025", "in June", "2025-09-20"], days, strict=True):
        assert recall("query", f"orchard deploy {words}")["results"][0]["source"] == day


def test_a_date_alone_brings_that_day_but_cannot_carry_an_unrelated_passage(recall):
    recall.load({"text": CAT, "time": str(date.today() - timedelta(1))}, {"text": STAGING, "time": "2020-01-01"})
    assert recall.texts("what happened yesterday?") == [CAT]
    assert recall.texts("who won the football match yesterday?") == []


def test_an_unrelated_neighbour_does_not_ride_along(recall):
    recall.load(*({"text": text, "time": "2025-01-01"} for text in (CAT, STAGING, BACKUPS)))
    assert recall.texts("when is the staging server deployed?") == [STAGING]


def test_the_graph_reaches_a_passage_through_a_linked_entity(recall, home):
    linked = "Releases of `ledgerd` are frozen in December."
    recall.load({"text": "Ask Priya about `ledgerd` and src/pay/core.py.", "time": "2025-01-05"}, linked, CAT)
    with home.open() as workspace, Recall(workspace) as memory:
        scores = {match.passage.text: match.score for match in memory.rank(Query("priya", method=Method.GRAPH))}
    assert max(scores.values()) > scores[linked] > scores[CAT]
    entities = {each["name"]: (each["kind"], each["first"]) for each in recall("graph", "Priya")["entities"]}
    assert entities["ledgerd"] == ("tool", "2025-01-05") and entities["src/pay/core.py"][0] == "path"


def test_the_gate_skips_the_reranker_only_for_a_clear_result(filled):
    assert "rerank" not in filled("query", STAGING)["results"][0]["explanation"]
    assert "rerank" in filled("query", "feline afraid of the hoover")["results"][0]["explanation"]


def test_a_script_that_the_model_cannot_read_is_searched_by_its_words(recall):
    recall.load("刷新令牌的有效期是三十天。", "周五下午部署测试服务器。", "Резервные копии хранятся месяц.")
    assert recall.texts("令牌") == ["刷新令牌的有效期是三十天。"]
    assert recall.texts("резервные копии") == ["Резервные копии хранятся месяц."]
    assert recall.texts("蒙古的首都在哪里") == recall.texts("Какая столица Монголии?") == []


def test_a_scope_gets_a_passage_once_and_no_scope_records_nothing(filled):
    assert filled.texts("Miso") == filled.texts("Miso") == [CAT]
    assert filled("ledger")["deliveries"] == []
    assert filled.texts("Miso", "--scope", "a") == [CAT]
    assert filled.texts("Miso", "--scope", "a") == []
    assert CAT not in filled.texts("Miso", "--scope", "a", "--limit", 9)
    assert filled.texts("Miso", "--scope", "b") == [CAT]


def test_a_failed_delivery_stays_pending(filled, monkeypatch):
    def fail(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("inspector.extension.terminal.show", fail)
        assert filled.run("query", "Miso", "--scope", "a", debug=False).code == 2
    assert [row["pending"] for row in filled("ledger", "a")["deliveries"]] == [True]
    assert filled.texts("Miso", "--scope", "a") == [CAT]
    assert [row["pending"] for row in filled("ledger", "a")["deliveries"]] == [False]


def test_a_private_passage_is_only_for_its_owner(recall, monkeypatch):
    private = recall.add(CAT, "--private")
    assert recall.found("Miso") == [private]
    assert recall.found("Miso", "--scope", "a", "--limit", 5) == []
    monkeypatch.setenv("CODEX_THREAD_ID", "a shell that Codex started")
    assert recall.found("Miso", "--all") == recall("list", "--all")["passages"] == []
    assert "No passage" in recall.refused("set", private, "--public")


def test_a_secret_and_the_heir_of_a_private_passage_are_private(recall):
    secret = recall("add", "The database is postgres://app:Zq81xkT0pL2@db.internal/app")
    assert secret["private"]
    assert recall("add", "The database has moved.", "--replaces", secret["id"])["private"]


def test_terminal_escapes_stay_text(recall):
    recall.add("Miso \x1b[2J[bold]the cat")
    for command in (("query", "Miso the cat"), ("list",)):
        out = recall.run(*command).out
        assert "[bold]" in out and "\x1b" not in out


def test_one_shared_word_is_not_enough_when_nothing_is_close_in_meaning(recall):
    limit, backups = "The API rate limit is 100 requests per minute.", "Each night the database is copied to a bucket."
    recall.load(limit, backups, "Redis runs on port 6380 locally.", "I take my coffee black with no sugar.")
    assert recall.texts("port wine from Portugal") == recall.texts("black hole formation") == []
    assert recall.texts("bucket") == [backups]
    assert recall.texts("how many calls can I make before being throttled?") == [limit]


def test_a_text_may_start_with_a_dash(recall):
    passage = recall.add("- Never push with --force.")
    assert recall.found("--force push") == [passage]
