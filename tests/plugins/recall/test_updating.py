"""Importing again makes the passages say what their source says now."""

import json

import pytest

OLD, NEW = "The staging port is 8080.", "The staging port is 9090."
CAT = "The cat is called Miso."
ASKED = "what is the staging port?"


def write(name, *texts):
    return "\n".join(json.dumps({"text": text}) if name.endswith("l") else f"- {text}" for text in texts)


@pytest.mark.parametrize("suffix", [".md", ".jsonl"])
@pytest.mark.parametrize("name", ["a", "renamed", "moved/a"])
def test_a_corrected_line_takes_the_place_of_the_old(recall, home, suffix, name):
    recall.note(write(suffix, OLD, CAT), name=f"a{suffix}")
    cat = recall.id_of("Miso")
    (home.path.parent / f"a{suffix}").unlink()
    counts = recall.note(write(suffix, NEW, CAT), name=name + suffix)
    assert (counts["added"], counts["known"], counts["outdated"]) == (1, 1, 1)
    sent = recall.sent(ASKED)
    assert NEW in sent and OLD not in sent and recall.found("Miso") == [cat]
    assert recall("show", recall.id_of("8080"))["state"] == "outdated"


def test_codex_memory_is_brought_up_to_date_and_a_line_that_returns_is_recalled_again(recall, home):
    for text in (OLD, NEW, OLD):
        home.summary(text)
        recall("import", "--codex-memory")
        assert recall.texts(ASKED) == [text]
    assert len(recall("list", "--all")["passages"]) == 3


def test_a_changed_lead_in_reaches_the_passage(recall):
    recall.note("Always:\n- fire tiles overnight")
    assert recall.note("Never:\n- fire tiles overnight")["updated"] == 1
    assert "Never" in recall.hook("fire tiles") and "Always" not in recall.sent("fire tiles")


def test_another_file_or_another_batch_leaves_the_first_alone(recall):
    recall.note(f"- {OLD}", name="one/notes.md")
    recall.note(f"- {NEW}", name="two/notes.md")
    recall.load(CAT)
    recall.load("Invoices go out on Monday.")
    recall.load("Invoices go out on Monday.", "Glaze needs a day to dry.")
    assert len(recall("list")["passages"]) == 5


def test_exports_that_overlap_are_stored_once(recall):
    recall.note(write("l", CAT), name="march.jsonl")
    assert recall.note(write("l", CAT, OLD), name="april.jsonl")["added"] == 1


def test_importance_and_time_are_updated_only_where_they_are_given(recall):
    recall.load(CAT)
    recall("set", recall.id_of("Miso"), "--importance", 9)
    recall.load({"text": CAT, "time": "2026-03-04"})
    assert [(each["importance"], each["time"][:10]) for each in recall("list")["passages"]] == [(9, "2026-03-04")]
    recall.load({"text": CAT, "importance": 5})
    assert [(each["importance"], each["time"][:10]) for each in recall("list")["passages"]] == [(5, "2026-03-04")]


def test_what_the_user_replaced_is_not_sent_from_any_file(recall):
    recall.note(f"- {OLD}", name="a.md")
    recall.note(f"# Hosts\n\n{OLD}", name="b.md")
    recall.add(NEW, "--replaces", recall.id_of("8080"))
    recall.note(f"- {OLD}", name="a.md")
    recall.note(f"- Hosts:\n  - {OLD}", name="c.md")
    assert OLD not in recall.sent(ASKED)


def test_what_the_user_archived_stays_so(recall):
    recall.note(f"- {OLD}")
    recall("set", recall.id_of("8080"), "--archived")
    recall.note(f"# Hosts\n\n- {OLD}")
    recall.load(OLD)
    assert OLD not in recall.sent(ASKED)


def test_a_rejected_record_is_not_sent(recall):
    recall.note(f"### Ports\n- Lesson: {OLD}\n- Status: rejected on 2026-03-04\n\n### Pets\n- Lesson: {CAT}\n")
    sent = recall.sent(ASKED)
    assert CAT in sent and OLD not in sent


def test_a_deleted_passage_leaves_no_word_and_no_import_brings_it_back(recall, home):
    recall.note(f"- {CAT}\n- {OLD}")
    cat = recall.found("Miso", "--scope", "a")[0]
    assert not recall("delete", cat)["applied"] and recall.found("Miso") == [cat]
    assert recall("delete", cat, "--yes")["applied"]
    with home.open() as workspace:
        assert [path for path in workspace.data.rglob("*.sqlite") if b"miso" in path.read_bytes().lower()] == []
    assert recall.note(f"- {CAT}\n- {OLD}")["left_out"] == 1
    assert recall.texts(ASKED) == [OLD] and recall("ledger")["deliveries"] == []


def test_deleting_a_correction_does_not_bring_back_what_it_corrected(recall):
    old = recall.add(OLD)
    recall("delete", recall.add(NEW, "--replaces", old), "--yes")
    assert recall("show", old)["state"] == "archived"
