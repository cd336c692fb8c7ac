import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.plugins.curated.records import read_records
from tests.plugins.curated.projects import EVIDENCE, LESSON, another, candidate

PLAIN = candidate()


def labels(replacement):
    return re.sub(r"(?m)^- (\w+): (.*)", replacement, PLAIN)


WRITINGS = {
    "plain": PLAIN,
    "bold label": labels(r"- **\1**: \2"),
    "bold label and colon": labels(r"- **\1:** \2"),
    "bold line": labels(r"- **\1: \2**"),
    "bold label and dash": labels(r"- **\1** — \2"),
    "underscores": labels(r"* __\1__: \2"),
    "italics": labels(r"+ *\1:* \2"),
    "upper case": labels(lambda found: f"- {found[1].upper()} : {found[2]}"),
    "no bullets": labels(r"\1: \2"),
    "no bullets, bold, full-width": labels(r"**\1**：\2  "),
    "dots": labels(r"• \1：\2"),
    "en dashes": labels(r"– \1: \2"),
    "tight dashes": labels(r"-\1:\2"),
    "numbers": labels(r"1. \1: \2"),
    "indented": labels(r"  - \1: \2"),
    "under the id": labels(r"  - \1: \2").replace("  - ID", "- ID"),
    "blank lines": labels("\n- \\1: \\2\n"),
    "value below": labels("- \\1:\n  \\2"),
    "value in a list": labels("- \\1:\n  - \\2"),
    "headings": labels("\n#### \\1\n\n\\2"),
    "wrapped": PLAIN.replace("; with", ";\n  with").replace(", never", ",\nnever"),
    "em dash": PLAIN.replace("04 - ", "04 — "),
    "colon in the title": PLAIN.replace("### 2026-03-04 - ", "## [2026/3/4]: "),
    "bold title": PLAIN.replace("### 2026-03-04 - Field ids", "**2026-03-04 – Field ids**"),
    "no space after the hashes": PLAIN.replace("### ", "###"),
    "id in backticks": PLAIN.replace("mem-ids", "`mem-ids`"),
    "another label": PLAIN.replace("- Scope", "- Tags: jira\n- Scope"),
    "no-break spaces": PLAIN.replace(" ", "\xa0").replace("###\xa0", "### "),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "bom": "\ufeff" + PLAIN,
    "no last newline": PLAIN.rstrip(),
}


@pytest.mark.parametrize("text", WRITINGS.values(), ids=WRITINGS)
def test_each_way_of_writing_reads_the_same(text):
    (record,) = read_records(text.encode())
    assert (record.id, record.title, record.day) == ("mem-ids", "Field ids", date(2026, 3, 4))
    assert (record.get("evidence"), record.lesson, record.confidence) == (EVIDENCE, LESSON, "high")


@pytest.mark.parametrize(
    "text",
    [
        f"```markdown\n{PLAIN}```\n",
        f"~~~\n{PLAIN}\n~~~\n",
        f"<!--\n{PLAIN}\n{another()}-->\n",
        f"<!-- Like this:\n\n{PLAIN}\n-->\n",
        candidate("mem-YYYYMMDD-slug", day="YYYY-MM-DD"),
        "## Rules\n\n- Append only.\n- Evidence: is required.\n",
        "## 2026-03-04\n",
    ],
)
def test_a_template_or_a_rule_is_no_candidate(text):
    assert [each.id for each in read_records(f"# Inbox\n\n{text}\n{another('real')}".encode())] == ["real"]


def test_a_record_ends_with_its_last_field():
    data = f"{PLAIN}\nThe next is from Tuesday.\n\n---\n\n{another()}- a stray bullet\n".encode()
    assert [data[each.start : each.end].decode() for each in read_records(data)] == [PLAIN, another()]


def test_output_under_the_evidence_stays_in_it():
    output = "it failed:\n\n  ```\n  ### not a heading\n  - Lesson: not a label\n  ```\n\nIt passed on the second try."
    (record,) = read_records(candidate(evidence=output).encode())
    assert record.lesson == LESSON
    assert "not a label" in record.get("evidence") and record.get("evidence").endswith("second try.")


def test_a_missing_id_is_made_and_stays_when_the_candidate_moves():
    (alone,) = read_records(candidate(None).encode())
    assert alone.id.startswith("mem-20260304-field-ids-")
    assert read_records(f"{another()}\n{candidate(None)}".encode())[1].id == alone.id


def test_a_repeated_id_gets_a_counter():
    assert [each.id for each in read_records((PLAIN + another("mem-ids")).encode())] == ["mem-ids", "mem-ids~2"]


def test_a_forgotten_heading_does_not_merge_two_candidates():
    first, second = read_records((PLAIN + another().partition("\n")[2]).encode())
    assert (first.lesson, second.id) == (LESSON, "mem-npm")


@pytest.mark.parametrize(
    ("scope", "target"),
    [
        ("project", None),
        ("Global", "global"),
        ("possible-forward:billing", "billing"),
        ("`Possible forward: billing-api` (same Jira)", "billing-api"),
        ("possible-forward：<billing>", "billing"),
    ],
)
def test_the_scope_names_the_target(scope, target):
    assert read_records(candidate(scope=scope).encode())[0].target == target


PIECES = [*PLAIN.encode().splitlines(), b"```", b"<!--", b"-->", b"", b"  text", b"#### Lesson", b"\xff\r", b"-", b"#"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_spans_are_in_order_whatever_the_file(pieces):
    data = b"\n".join(pieces)
    edges = [edge for record in read_records(data) for edge in (record.start, record.end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(data) for edge in edges)
