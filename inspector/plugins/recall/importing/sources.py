"""What an import reads: a file of Markdown or of JSON lines, or Codex's own memory."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inspector.model import InspectorError, Store
from inspector.plugins.recall.dates import parse_time
from inspector.plugins.recall.importing.markdown import memory_passages, note_passages
from inspector.plugins.recall.passages import CODEX_MEMORY, Passage, Writer, new_passage, now
from inspector.storage.files import decode
from inspector.text.secrets import Secrets
from inspector.text.wording import well_formed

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


@dataclass(frozen=True)
class Source:
    """`origin` is a file's real path, `CODEX_MEMORY`, or None for a pipe. `secrets` are those that it gives away.

    A passage that the source does not date has a `time` equal to its `added`.
    """

    origin: str | None
    passages: list[Passage]
    secrets: Secrets = field(default_factory=Secrets)
    rated: frozenset[str] = frozenset()  # the passages whose importance was given
    marked_private: frozenset[str] = frozenset()  # those that were said to be private, and not just found so
    is_records: bool = False  # JSON lines
    ignored: tuple[str, ...] = ()  # fields of those that mean nothing to us

    @property
    def name(self) -> str:
        return Path(self.origin or "").name

    def with_options(self, *, private: bool, importance: int | None) -> Source:
        """A record's own importance goes before the one that is asked for."""
        passages = [
            replace(
                each,
                private=each.private or private,
                importance=importance if importance and each.id not in self.rated else each.importance,
            )
            for each in self.passages
        ]
        ids = frozenset(each.id for each in passages)
        return replace(
            self,
            passages=passages,
            rated=ids if importance else self.rated,
            marked_private=ids if private else self.marked_private,
        )


def read_codex_memory(store: Store, secrets: Secrets) -> Source:
    """What the summary, MEMORY.md and the notes state, once for each project. No secret is copied."""
    found: dict[object, Passage] = {}
    for passage in memory_passages(store):
        if not passage.private and not secrets.repeats(passage.whole):
            found.setdefault((passage.text, passage.lead_ins, passage.projects), passage)
    return Source(CODEX_MEMORY, list(found.values()), secrets)


def read_file(path: Path, memory: Store) -> Source:
    """All of a file's passages, or an error that names the first bad line."""
    text, suffix = _read(path), path.suffix.lower()
    origin = well_formed(str(path.resolve())) if path.is_file() else None
    if suffix in (".jsonl", ".ndjson", ".json") or (suffix not in (".md", ".markdown") and text.lstrip()[:1] == "{"):
        source = read_records(path, text)
    else:
        source = Source(None, list(note_passages(path, text, memory)), Secrets.of(text))
    return replace(source, origin=origin, passages=[replace(passage, origin=origin) for passage in source.passages])


def _read(path: Path) -> str:
    try:
        text = decode(path.read_bytes(), "strict")  # it may be a pipe
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InspectorError(f"{path} is not UTF-8 text (byte {error.start}). Nothing was imported.") from error
    if "\0" in text:
        raise InspectorError(f"{path} is not a text file. Nothing was imported.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_records(path: Path, text: str) -> Source:
    unit, lines = "line", text.split("\n")
    if text.lstrip().startswith("["):  # the same records, exported as one array
        with suppress(ValueError, RecursionError):
            unit, lines = "item", list(map(json.dumps, json.loads(text)))
    passages, added = [], now()
    rated, marked_private, names = set[str](), set[str](), set[str]()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = _named(json.loads(line, object_pairs_hook=_without_repeats))
            passages.append(_record_passage(record, added))
        except (ValueError, RecursionError, InspectorError) as error:
            cause = f"It is not valid JSON ({error.msg})." if isinstance(error, json.JSONDecodeError) else error
            raise InspectorError(f"{path}, {unit} {number}: {cause} Nothing was imported.") from error
        names.update(record)
        if record.get("importance") not in (None, ""):
            rated.add(passages[-1].id)
        if _is_private(record):
            marked_private.add(passages[-1].id)
    ignored = tuple(sorted(names.difference(_FIELDS)))
    return Source(
        None,
        passages,
        rated=frozenset(rated),
        marked_private=frozenset(marked_private),
        is_records=True,
        ignored=ignored,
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
    for known, lookalike in _LOOKALIKES.items():
        if known not in record and (name := next(filter(lookalike.fullmatch, record), None)):
            raise InspectorError(f'The field "{name}" is not known. Call it "{known}" if you mean that, or drop it.')
    return record


def _is_private(record: dict[str, Any]) -> bool:
    private = _TRUTHS.get(str(record.get("private")).strip().casefold())
    if private is None:
        raise InspectorError(f'"private" is true or false, not {record["private"]!r}.')
    return private


def _record_passage(record: dict[str, Any], added: datetime) -> Passage:
    fields: dict[str, Any] = {"time": added.astimezone()}
    if (importance := record.get("importance")) not in (None, ""):
        is_whole = re.fullmatch(r"\d\d?(?:\.0)?", str(importance).strip())
        fields["importance"] = int(float(importance)) if is_whole else importance
    if record.get("time") not in (None, ""):
        fields["time"] = parse_time(record["time"])
        fields["occasion"] = fields["time"].astimezone(UTC).isoformat()
    source, private = record.get("source"), _is_private(record)
    return new_passage(record["text"], source=source, private=private, writer=Writer.IMPORT, added=added, **fields)
