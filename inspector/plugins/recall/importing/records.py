"""Passages from JSON lines."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inspector.model import InspectorError
from inspector.plugins.recall.importing.source import Source
from inspector.plugins.recall.passages import Passage, Writer, new_passage, now
from inspector.plugins.recall.times import parse_time

_FIELDS = ("text", "time", "source", "importance", "private")
# Other names for a field, which it would do harm to pass over.
_LOOKALIKES = {
    "private": re.compile(r".*(?:priv|pirv|prvi|secret|confidential|sensitiv|visib|hidden|public).*"),
    "time": re.compile(r"ts|when|day|(?:date|time|created)[ _-]?(?:time|stamp|at|on)?"),
}
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "none", ""), False),
}


def read_records(path: Path, text: str) -> Source:
    unit, lines = "line", text.split("\n")
    if text.lstrip().startswith("["):  # the same records, exported as one array
        with suppress(ValueError, RecursionError):
            unit, lines = "item", list(map(json.dumps, json.loads(text)))
    passages, added = [], now()
    rated, secluded, names = set[str](), set[str](), set[str]()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = _named(json.loads(line, object_pairs_hook=_without_repeats))
            passages.append(_passage(record, added))
        except (ValueError, RecursionError, InspectorError) as error:
            cause = f"It is not valid JSON ({error.msg})." if isinstance(error, json.JSONDecodeError) else error
            raise InspectorError(f"{path}, {unit} {number}: {cause} Nothing was imported.") from error
        names.update(record)
        if record.get("importance") not in (None, ""):
            rated.add(passages[-1].id)
        if _is_private(record):
            secluded.add(passages[-1].id)
    ignored = tuple(sorted(names.difference(_FIELDS)))
    return Source(
        None, passages, rated=frozenset(rated), secluded=frozenset(secluded), is_records=True, ignored=ignored
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, value in pairs:
        if record.setdefault(name, value) is not value and record[name] != value:
            raise InspectorError(f"The field {name!r} is given twice, with different values.")
    return record


def _named(given: object) -> dict[str, Any]:
    """The record with its names in lower case."""
    pairs = given.items() if isinstance(given, dict) else ()
    record = _without_repeats([(name.strip().casefold(), value) for name, value in pairs])
    if not isinstance(record.get("text"), str):
        raise InspectorError('Each line must be an object with a "text" string.')
    for field, lookalike in _LOOKALIKES.items():
        if field not in record and (name := next(filter(lookalike.fullmatch, record), None)):
            raise InspectorError(f'The field "{name}" is not known. Call it "{field}" if you mean that, or drop it.')
    return record


def _is_private(record: dict[str, Any]) -> bool:
    private = _TRUTHS.get(str(record.get("private")).strip().casefold())
    if private is None:
        raise InspectorError(f'"private" is true or false, not {record["private"]!r}.')
    return private


def _passage(record: dict[str, Any], added: datetime) -> Passage:
    fields: dict[str, Any] = {"time": added.astimezone()}
    if (importance := record.get("importance")) not in (None, ""):
        is_whole = re.fullmatch(r"\d\d?(?:\.0)?", str(importance).strip())
        fields["importance"] = int(float(importance)) if is_whole else importance
    if record.get("time") not in (None, ""):
        fields["time"] = parse_time(record["time"])
        fields["occasion"] = fields["time"].astimezone(UTC).isoformat()
    source, private = record.get("source"), _is_private(record)
    return new_passage(record["text"], source=source, private=private, writer=Writer.IMPORT, added=added, **fields)
