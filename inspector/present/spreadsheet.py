"""The report as CSV: one row for each finding, then one for each other entry, flag and note."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator

from inspector.extension.terminal import clean
from inspector.present.serialise import Json

COLUMNS = (
    *("status", "entry", "file", "line", "text", "rule", "confidence", "harm", "message", "consequence", "evidence"),
    *("origin", "quotes", "threads", "projects", "flagged", "notes"),
    *("sent", "outside", "opened", "cited", "strength", "opinion", "basis", "action", "wording"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_LONGEST_CELL = 32_000  # Excel spills a longer one into the next row, where it could start a formula


def render_csv(document: Json) -> str:
    """It starts with a byte order mark, without which Excel does not read UTF-8."""
    output = io.StringIO()
    output.write(f"\ufeff{','.join(COLUMNS)}\r\n")
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerows([_cell(row.get(column)) for column in COLUMNS] for row in _rows(document))
    return output.getvalue()


def _rows(document: Json) -> Iterator[Json]:
    shelves = {each: claim["shelf"] for claim in document["claims"] for each in (claim["entry"], *claim["twins"])}
    shelves |= dict.fromkeys(document["fine"], "fine")
    rows = {
        entry["id"]: {**entry, "entry": entry["id"], "status": shelves.get(entry["id"], "marked")}
        for entry in document["entries"]
    }
    for receipt in document["receipts"]:
        quotes = [f"{quote['speaker']}: {quote['text']}" for quote in receipt["quotes"]]
        rows[receipt["entry"]] |= {**receipt, "quotes": quotes}
    for exposure in document.get("exposures", ()):
        rows.get(exposure["entry"], {}).update(exposure)
    for strength in document.get("strengths", ()):
        rows.get(strength["entry"], {}).update(strength=strength["score"])
    for opinion in document.get("opinions", ()):
        rows.get(opinion["entry"], {}).update(opinion=[opinion["verdict"], opinion["reason"], opinion["label"]])
    for finding in document["findings"]:
        evidence = [": ".join(filter(None, (each["label"], each["text"]))) for each in finding["evidence"]]
        yield {**rows[finding["entry"]], **finding, "evidence": evidence}
    found = {finding["entry"] for finding in document["findings"]}
    yield from (row for entry_id, row in rows.items() if entry_id not in found)
    for mark in document["gone"]:
        yield {**mark, "status": "gone", "flagged": mark["action"] == "flag", "notes": mark["note"]}
    yield from ({**problem, "status": "unreadable"} for problem in document["problems"])


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "\n".join(value) if isinstance(value, list) else "" if value is None else str(value)
    text = clean(text[:_LONGEST_CELL])
    return f"'{text}" if text.lstrip("\ufeff \t\n\u00a0\u3000").startswith(_FORMULA_STARTS) else text
