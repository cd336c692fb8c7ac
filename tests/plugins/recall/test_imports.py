import json
from datetime import UTC, date, datetime

import pytest

from inspector.model import Action, InspectorError, Layout, Store
from inspector.model.plan import Request
from inspector.plugins.recall.dates import parse_time, periods
from inspector.plugins.recall.importing.sources import read_file
from tests.homes import find

NOTES = """\
---
title: Notes
---
# Orchard

The app runs on
one small server.

## 4 March 2026

- Deploy with Ansible
  - never on Fridays
- Restart like this:

```
# not a heading
systemctl restart orchard
```
"""
MONGO = "Use MongoDB for all new storage."
PYTEST = "Run pytest before every commit."


def read_passages(file):
    return read_file(file, Store(file.parent / "memories", Layout.V1)).passages


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_markdown_gives_whole_passages(tmp_path, encoding, newline):
    (file := tmp_path / "notes.md").write_text(NOTES, encoding, newline=newline)
    server, deploy, restart = read_passages(file)
    assert (server.text, server.source) == ("The app runs on\none small server.", "notes.md > Orchard")
    assert (deploy.text, deploy.time.date()) == ("Deploy with Ansible\n- never on Fridays", date(2026, 3, 4))
    assert "systemctl restart orchard" in restart.text
    assert server.occasion != deploy.occasion == restart.occasion


def test_json_lines_keep_their_source_and_equal_times_are_one_occasion(tmp_path):
    records = [
        {"text": "one\u2028line \ud800", "time": "2026-03-04T10:00:00+01:00", "source": {"any": [1]}},
        {"text": "two", "time": "2026-03-04T09:00:00Z", "source": 7},
        {"text": "three"},
    ]
    (file := tmp_path / "lines").write_text("\r\n\r\n".join(map(json.dumps, records)))
    one, two, three = read_passages(file)
    assert (one.text, one.source, two.source) == ("one\u2028line \ufffd", {"any": [1]}, 7)
    assert one.occasion == two.occasion != three.occasion
    (array := tmp_path / "array.json").write_text(json.dumps(records, indent=2))
    assert [passage.text for passage in read_passages(array)] == [one.text, "two", "three"]


@pytest.mark.parametrize(
    "line", ['{"text": "cut', "[1]", '{"text": ""}', '{"text": "a", "time": "soon"}', '{"text": "a", "importance": 11}']
)
def test_a_bad_line_is_named_and_nothing_is_imported(bare, tmp_path, line):
    (file := tmp_path / "in.jsonl").write_text(f'{{"text": "fine"}}\n{line}')
    assert "line 2" in bare.refused("import", file)
    assert bare("list")["passages"] == []


def test_what_is_no_text_file_is_refused(bare, tmp_path):
    (file := tmp_path / "photo.md").write_bytes(b"\x89PNG\0")
    assert "not UTF-8" in bare.refused("import", file)
    assert "cannot be read" in bare.refused("import", tmp_path / "gone.md")
    assert "either" in bare.refused("import")


def test_a_second_import_adds_only_what_is_new(recall, tmp_path):
    assert recall.load("Yes.", "Yes.", {"text": "Yes.", "time": "2026-01-01"}) == 3
    assert recall.load("Yes.", "Yes.", {"text": "Yes.", "time": "2026-01-01"}, {"text": "Yes.", "time": 1e9}) == 1
    (file := tmp_path / "notes.md").write_text(NOTES)
    assert [recall("import", file)["added"] for _ in range(2)] == [3, 0]


@pytest.mark.parametrize(
    "written", [20260304, "20260304", 20260304.0, 202603040000, "20260304000000", "Wed, 4 Mar 2026"]
)
def test_a_day_in_digits_is_that_day(written):
    assert parse_time(written) == datetime(2026, 3, 4).astimezone()


@pytest.mark.parametrize("written", ["1772614800", "4 March 2026 09:00 UTC", "Wed, 04 Mar 2026 10:00:00 +0100"])
def test_a_time_keeps_its_zone(written):
    assert parse_time(written) == datetime(2026, 3, 4, 9, tzinfo=UTC)


@pytest.mark.parametrize("written", [2026, 46085, 0, -5, 20261304, "03/04/2026", "4 March 2026 9:00 PST", "4 March 26"])
def test_an_unclear_time_is_refused(written):
    with pytest.raises(InspectorError, match="not a time"):
        parse_time(written)


@pytest.mark.parametrize(
    ("field", "private"),
    [('"Private": true', True), ('" PRIVATE": "Yes"', True), ('"private": "false"', False), ('"private": null', False)],
)
def test_private_is_read_however_it_is_written(tmp_path, field, private):
    (file := tmp_path / "in.jsonl").write_text(f'{{"Text": "a", {field}}}')
    assert [passage.private for passage in read_passages(file)] == [private]


@pytest.mark.parametrize(
    "field",
    [
        '"is_private": true',
        '"visibility": "private"',
        '"private": "maybe"',
        '"private": true, "Private": false',
        '"private": true, "private": false',
        '"timestamp": 1772614800',
    ],
)
def test_a_field_that_may_be_misread_is_refused(bare, tmp_path, field):
    (file := tmp_path / "in.jsonl").write_text(f'{{"text": "a", {field}}}')
    assert field.split('"')[1] in bare.refused("import", file)


def test_other_fields_are_named_and_passed_over(recall):
    assert recall.note('{"text": "a", "speaker": "Ana"}', name="in.jsonl")["ignored_fields"] == ["speaker"]


def test_times_in_the_forms_that_exports_use():
    assert parse_time(1772614800) == parse_time(1772614800000) == datetime(2026, 3, 4, 9, tzinfo=UTC)
    assert parse_time("1:56 pm on 8 May, 2023") == datetime(2023, 5, 8, 13, 56).astimezone()
    for bad in (True, [], 1e30, "March 2026", "0001-01-01T00:00:00+09:00"):
        with pytest.raises(InspectorError):
            parse_time(bad)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on March 4th, 2025", "2025-03-04 2025-03-04"),
        ("the 4th of March", "2026-03-04 2026-03-04"),
        ("in February 2024", "2024-02-01 2024-02-29"),
        ("the first week of August 2023", "2023-08-01 2023-08-07"),
        ("during 2021", "2021-01-01 2021-12-31"),
        ("last week", "2026-03-02 2026-03-08"),
        ("last Friday", "2026-03-06 2026-03-06"),
        ("3 days ago", "2026-03-08 2026-03-08"),
        ("我们在2025年3月4日部署", "2025-03-04 2025-03-04"),
        ("上个月", "2026-02-01 2026-02-28"),
        ("we may march to port 2024 on 31 February", ""),
    ],
)
def test_dates(text, days):
    assert " ".join(str(date.fromordinal(day)) for each in periods(text, date(2026, 3, 11)) for day in each) == days


def demote(home, words):
    with home.open() as workspace:
        return workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [find(workspace, words)])))


def test_codex_memory_is_imported_without_what_was_demoted_even_if_it_came_back(recall, home):
    home.summary(MONGO, PYTEST)
    demote(home, "MongoDB")
    home.summary("Use MongoDB for new storage.", PYTEST, "The key is sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z.")
    assert [recall("import", "--codex-memory")["added"] for _ in range(2)] == [2, 0]
    assert [passage["text"] for passage in recall("list", "--all")["passages"]] == ["Builds small tools.", PYTEST]


def test_a_later_demotion_withdraws_the_passage_and_its_undo_restores_it(recall, home):
    home.summary(MONGO, PYTEST)
    recall("import", "--codex-memory")
    decision = demote(home, "MongoDB")
    assert MONGO not in recall.texts("MongoDB", "--limit", 9) + recall.texts("MongoDB", "--all")
    assert recall.texts("pytest") == [PYTEST]
    assert "demoted" in [passage["state"] for passage in recall("list", "--all")["passages"]]
    with home.open() as workspace:
        workspace.fixes.apply(workspace.fixes.plan_undo(decision.id))
    assert recall.texts("MongoDB") == [MONGO]


def test_a_purged_claim_is_erased_from_the_passages(recall, home):
    home.summary(MONGO, PYTEST)
    own = recall.add(f"Heard on Monday: {MONGO} Ask Priya why.")
    recall("import", "--codex-memory")
    decision = demote(home, "MongoDB")
    with home.open() as workspace:
        workspace.fixes.purge(decision.id)
        assert b"MongoDB" not in (workspace.data / "recall.sqlite").read_bytes()
    assert recall.texts("MongoDB") == []
    texts = {each["id"]: each["text"] for each in recall("list")["passages"]}
    assert texts.pop(own) == "Heard on Monday: [purged]. Ask Priya why." and PYTEST in texts.values()


def test_recall_needs_no_codex_home(recall, tmp_path):
    recall.home = tmp_path / "absent"
    passage = recall.add(PYTEST)
    assert recall.found(PYTEST) == [passage] and not recall.home.exists()


def test_a_rewording_takes_the_place_of_the_old_words(recall, home):
    home.summary(MONGO)
    recall("import", "--codex-memory")
    reworded = "In the orchard prototype only, use MongoDB for new storage."
    with home.open() as workspace:
        workspace.fixes.apply(
            workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "MongoDB")], wording=reworded))
        )
    recall("import", "--codex-memory")
    assert recall.texts("MongoDB") == [reworded]


def test_a_heading_with_nothing_under_it_is_a_passage(recall, tmp_path):
    notes = "# All my own notes\n## Redis is on port 6380\n## Empty\n## On the tests\nUse pytest.\n"
    (tmp_path / "notes.md").write_text(notes)
    recall("import", tmp_path / "notes.md")
    assert sorted(each["text"] for each in recall("list")["passages"]) == ["Redis is on port 6380", "Use pytest."]
