from datetime import datetime, timedelta

import pytest

from inspector.plugins.recall import ageing
from inspector.plugins.recall.passages import Passage, now

OLD = "The billing database is MySQL."
NEW = "The billing database is PostgreSQL since the migration."
BASE = "The billing database is backed up every night."
ASKED = "billing database"


def test_the_closed_loop(recall):
    old, base = recall.add(OLD), recall.add(BASE)
    assert set(recall.found(ASKED, "--scope", "before")) == {old, base}
    new = recall.add(NEW, "--replaces", old[:8], "--builds-on", base)
    assert set(recall.found(ASKED, "--scope", "fresh")) == {new, base}
    assert old not in recall.found(OLD, "--limit", 9)
    assert old in recall.found(OLD, "--all")
    shown = recall("show", old)
    assert (shown["text"], shown["state"], len(shown["lineage"])) == (OLD, "replaced", 2)
    assert f"{new} replaces {old}" in recall.run("show", old).out


@pytest.mark.parametrize("option", ["--replaces", "--builds-on"])
def test_both_can_be_undone(recall, option):
    old = recall.add(OLD)
    new = recall.add(NEW, option, old)
    assert recall("undo")["archived"] == [new]
    assert recall.found(ASKED) == [old]
    assert recall("show", new)["lineage"][0]["undone"]
    assert "nothing to undo" in recall.refused("undo", new)
    recall("set", new, "--active")
    assert set(recall.found(ASKED)) == {old, new}


def test_a_chain_is_undone_from_its_end(recall):
    first = recall.add(OLD)
    second = recall.add(NEW, "--replaces", first)
    third = recall.add("The billing database is SQLite.", "--replaces", second)
    assert second in recall.refused("add", BASE, "--replaces", first)
    assert third in recall.refused("undo", second)
    recall("undo", third, "--keep")
    assert set(recall.found(ASKED)) == {second, third}


def test_bad_requests_store_nothing(recall):
    old = recall.add(OLD)
    assert "No passage" in recall.refused("add", NEW, "--replaces", old, "--replaces", "zzz")
    assert "both" in recall.refused("add", NEW, "--replaces", old, "--builds-on", old)
    assert "needs some text" in recall.refused("add", " ")
    assert "at most" in recall.refused("add", "x" * 20_001)
    assert "not a time" in recall.refused("add", NEW, "--time", "soon")
    assert "No messages" in recall.refused("add", NEW, "--thread", "nowhere")
    assert [passage["state"] for passage in recall("list", "--all")["passages"]] == ["working"]


def test_a_failure_to_embed_leaves_the_old_passage_active(bare, endpoint):
    bare("model", "counts", "--endpoint", endpoint.url)
    old = bare.add(OLD)
    endpoint.fail_on = NEW
    assert "500" in bare.refused("add", NEW, "--replaces", old)
    assert bare.found(ASKED, "--all") == bare.found(ASKED) == [old]


def test_importance_recency_and_use_each_settle_a_tie(recall):
    def first(*records):
        recall.load(*records)
        return recall("query", records[0]["text"])["results"][0]["source"]

    assert first({"text": OLD}, {"text": OLD, "importance": 9, "source": "important"}) == "important"
    assert first({"text": "Miso purrs.", "time": "2020-01-01"}, {"text": "Miso purrs.", "source": "new"}) == "new"
    (used,) = recall.found("Tyres need changing.", "--limit", 1, "--scope", "a")
    assert recall("show", used)["uses"] == 1
    passage = Passage("text")
    assert ageing.tilts(Passage("text", strength=0.9), now())["use"] > ageing.tilts(passage, now())["use"]


def test_strength_decays_more_slowly_for_what_is_important():
    later = now() + timedelta(150)
    assert ageing.strength(Passage("text"), later) == pytest.approx(0.55 / 2, abs=0.001)
    assert ageing.strength(Passage("text", importance=10), later) > 0.5


def test_consolidate_previews_then_promotes_and_archives(recall, monkeypatch):
    recall.load({"text": "Tyres need changing.", "time": "2015-01-01", "importance": 1})
    assert recall("consolidate")["moves"] == []  # an old date alone archives nothing
    used = recall.add(OLD)
    for scope in "abcdef":
        recall.found(ASKED, "--scope", scope)
    assert not recall("consolidate", "--in-days", 400, "--yes")["applied"]
    monkeypatch.setattr("inspector.plugins.recall.passages.datetime", _clock(now() + timedelta(days=10)))
    preview = recall("consolidate")
    assert (preview["applied"], [move["to"] for move in preview["moves"]]) == (False, ["archived", "long-term"])
    assert recall.found("Tyres need changing.")

    assert "Applied" in recall.run("consolidate", typed="y\n").out
    assert recall.found("Tyres need changing.") == recall("consolidate")["moves"] == []
    assert recall("show", used)["state"] == "long-term"
    (archived,) = recall.found("Tyres need changing.", "--all")
    recall("set", archived, "--active")
    assert recall("consolidate")["moves"] == []


def _clock(moment):
    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return moment

    return Clock


def test_near_duplicates_are_proposed_and_a_merge_is_undone(recall):
    first = recall.add("Always run the linter before you commit.")
    second = recall.add("Always run the linter before committing.")
    recall.load("Backups are kept for 30 days.", "Backups are kept for 60 days.")
    recall.load("Use mocks in the payment tests.", "Do not use mocks in the payment tests.")
    assert recall("consolidate", "--yes")["merges"] == [{"keep": second, "duplicates": [first]}]
    assert set(recall.found("linter")) == {first, second}
    recall("merge", second, first)
    assert recall.found("linter") == [second]
    assert "replaced" in recall.refused("merge", first, second)
    recall("undo")
    assert set(recall.found("linter")) == {first, second}


def test_a_topic_has_a_timeline(recall):
    recall.load({"text": NEW, "time": "2025-06-01"}, {"text": OLD, "time": "2025-01-01"}, "Miso hates the vacuum.")
    (topic,) = recall("topics")["topics"]
    assert "billing" in topic["title"]
    assert [passage["text"] for passage in topic["timeline"]] == [OLD, NEW]


def test_undo_says_when_the_link_was_undone(recall):
    recall.add("Deploy on Mondays.", "--replaces", recall.add("Deploy on Fridays."))
    (link,) = recall("undo")["undone"]
    assert link["undone"] > link["time"]
