"""Passages from a Markdown file or from JSON lines."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from inspector.model import InspectorError
from inspector.plugins.recall.dates import periods
from inspector.plugins.recall.passages import USUAL_IMPORTANCE, Passage, Writer, new_passage, now
from inspector.text.blocks import Block, scan
from inspector.text.decoding import utf16_codec
from inspector.text.tokens import LONGEST_TEXT
from inspector.text.unicode import well_formed

_CLOCK = re.compile(r"\b(\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?", re.IGNORECASE)
_SHORTEST_STATEMENT = 3  # words, in a heading that has nothing under it
_FRONT_MATTER = re.compile(r"---\r?\n(?=[\w-]+:)")


def read_passages(path: Path, *, private: bool = False, importance: int = USUAL_IMPORTANCE) -> list[Passage]:
    """All of a file's passages, or an error that names the first bad line."""
    text, suffix = _read(path), path.suffix.lower()
    usual = {"private": private, "importance": importance, "writer": Writer.IMPORT}
    if suffix in (".jsonl", ".ndjson", ".json") or (suffix not in (".md", ".markdown") and text.lstrip()[:1] == "{"):
        return list(_json_lines(path, text, usual))
    return list(_markdown(path, text, usual))


def unknown_to(stored: Iterable[Passage], passages: Iterable[Passage]) -> list[Passage]:
    """Those of `passages` that no earlier import brought."""
    known, new = Counter(map(_identity, stored)), []
    for passage in passages:
        identity = _identity(passage)
        known[identity] -= 1
        if known[identity] < 0:
            new.append(passage)
    return new


def _identity(passage: Passage) -> object:
    """A time counts only if the file gave it. Codex moves its bullets about, so their place does not count."""
    if passage.writer is Writer.CODEX_MEMORY:
        return passage.text
    is_dated = passage.occasion == _occasion(passage.time)
    return passage.text, json.dumps(passage.source), is_dated and passage.occasion


def parse_time(value: object) -> datetime:
    """ISO 8601, Unix seconds or milliseconds, or a day in words. Without an offset it is this machine's time."""
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC).astimezone()
        if isinstance(value, str):
            moment = _in_iso(value) or _in_words(value)
            moment.astimezone(UTC)  # it must be possible to compare it
            return moment if moment.tzinfo else moment.astimezone()
    except (ValueError, OverflowError, OSError):
        pass
    raise InspectorError(f"{str(value)[:60]!r} is not a time. Write it as 2026-03-04 or 2026-03-04T09:30:00Z.")


def _in_iso(value: str) -> datetime | None:
    try:
        return datetime.fromisoformat(value.strip())
    except ValueError:
        return None


def _in_words(value: str) -> datetime:
    ((first, last),) = periods(_CLOCK.sub(" ", value), date.today())
    if first != last:
        raise ValueError("not one day")
    clock = _CLOCK.search(value)
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3]) if clock else (0, 0, 0)
    if clock and clock[4]:
        hour = hour % 12 + (12 if clock[4].lower() == "pm" else 0)
    return datetime.combine(date.fromordinal(first), time(hour, minute, second))


def _occasion(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat()


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
        text = data.decode(utf16_codec(data) or "utf-8").removeprefix("\ufeff")
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InspectorError(f"{path} is not UTF-8 text (byte {error.start}). Nothing was imported.") from error
    if "\0" in text:
        raise InspectorError(f"{path} is not a text file. Nothing was imported.")
    return text


def _json_lines(path: Path, text: str, usual: dict[str, Any]) -> Iterator[Passage]:
    unit, lines = "line", text.split("\n" if "\n" in text else "\r")
    if text.lstrip().startswith("["):  # the same records, exported as one array
        with suppress(ValueError, RecursionError):
            unit, lines = "item", list(map(json.dumps, json.loads(text)))
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield _record(json.loads(line), usual)
        except (ValueError, RecursionError, InspectorError) as error:
            cause = f"It is not valid JSON ({error.msg})." if isinstance(error, json.JSONDecodeError) else error
            raise InspectorError(f"{path}, {unit} {number}: {cause} Nothing was imported.") from error


def _record(record: object, usual: dict[str, Any]) -> Passage:
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise InspectorError('Each line must be an object with a "text" string.')
    fields = {**usual, "source": record.get("source"), "private": usual["private"] or bool(record.get("private"))}
    if record.get("importance") is not None:
        fields["importance"] = record["importance"]
    if record.get("time") not in (None, ""):
        fields["time"] = parse_time(record["time"])
        fields["occasion"] = _occasion(fields["time"])
    return new_passage(record["text"], **fields)


def _markdown(path: Path, text: str, usual: dict[str, Any]) -> Iterator[Passage]:
    """A paragraph, or a bullet with all that is under it. A section is an occasion, and its heading may date it."""
    if _FRONT_MATTER.match(text) and (end := text.find("\n---", 3)) > 0:
        text = text[end + 4 :]
    imported, headings = now().astimezone(), dict[int, str]()
    pieces = list(_pieces(scan(text.encode())))
    for at, (first, body) in enumerate(pieces):
        if first.type == "heading":
            headings = {level: title for level, title in headings.items() if level < first.level} | {first.level: body}
            is_empty = all(each.type == "heading" and each.level <= first.level for each, _ in pieces[at + 1 : at + 2])
            if not is_empty or len(body.split()) < _SHORTEST_STATEMENT:
                continue
        section = " > ".join(title[:100] for title in headings.values())
        day = _day_in(f"{path.stem} > {section}")
        moment = datetime.combine(day, time()).astimezone() if day else imported
        source = f"{path.name} > {section}" if section else path.name
        occasion = well_formed(f"{imported.isoformat()} {source}")
        for start in range(0, len(body), LONGEST_TEXT):
            if (piece := body[start : start + LONGEST_TEXT]).strip():
                yield new_passage(piece, time=moment, source=source, occasion=occasion, **usual)


def _pieces(blocks: list[Block]) -> Iterator[tuple[Block, str]]:
    groups: list[list[Block]] = []
    for block in blocks:
        belongs_above = block.type == "code" or (block.type == "bullet" and block.level > 1)
        if belongs_above and groups and groups[-1][0].type != "heading":
            groups[-1].append(block)
        else:
            groups.append([block])
    for first, *rest in groups:
        under = (f"- {block.text}" if block.type == "bullet" else block.text for block in rest)
        yield first, "\n".join([first.text, *under])


def _day_in(title: str) -> date | None:
    """The last whole date, with its year, that a title holds."""
    for part in reversed(title.split(" > ")):
        for first, last in periods(part, date.min):
            if first == last and first > 366 * 1900:
                return date.fromordinal(first)
    return None
