"""The registry of the global root: a Markdown table, or one section of labelled lines for each project."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from inspector.model import Span
from inspector.plugins.curated.markdown import Line, appended, bare, encode, inserted, labelled, lines

HEADERS = {
    "project": "Project",
    "root": "Root",
    "inbox": "Inbox",
    "curator": "Curator automation",
    "status": "Status",
    "cadence": "Cadence",
    "last_run": "Last run",
    "targets": "Allowed forwarding targets",
}
# The first that fits a header wins, so "Curator status" is a status and "Project root" a root.
_WORDS = {
    "targets": "forward|target|may send|转发",
    "last_run": r"last\W?(?:run|ran|curat|review)|^last$|上次",
    "cadence": "cadence|schedule|frequen|interval|how often|频率",
    "status": "status|state|状态",
    "inbox": "inbox|收件",
    "curator": "curator|automation|job",
    "root": "root|path|folder|director|location|^memory$|目录|路径",
    "project": "project|name|repo|workspace|项目",
}
_BAR = re.compile(rb"(?<!\\)\|")
_RULE = re.compile(r"[\s|:–—-]+$")
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\(<?([^()<>]{1,600})>?\)$")
_PATHS = ("folder", "root", "inbox")
_EMPTY = ("-", "–", "—", "n/a")


@dataclass
class Row:
    """`spans` says where each value stands in the file, and `start:end` where the whole row or section does."""

    start: int
    end: int
    values: dict[str, str] = field(default_factory=dict)
    spans: dict[str, Span] = field(default_factory=dict)
    table: Table | None = None

    def get(self, key: str) -> str:
        value = bare(self.values.get(key, ""))
        if link := _LINK.match(value):
            value = bare(link[2] if key in _PATHS else link[1])
        return "" if value.casefold() in _EMPTY else value


@dataclass
class Table:
    keys: list[str | None]
    lines: list[Line]  # the header, the rule and the rows


def read_rows(data: bytes) -> list[Row]:
    found = [line for line in lines(data) if line.kind != "code"]
    rows = [_table_row(data, table, line) for table in _tables(data, found) for line in table.lines[2:]]
    return [row for row in (*rows, *_section_rows(data, found)) if _is_real(row)]


def with_row(data: bytes, values: Mapping[str, str]) -> bytes:
    """With one more project, written as the others are."""
    tables = _tables(data, [line for line in lines(data) if line.kind != "code"])
    if not tables and read_rows(data):
        labels = "".join(f"- {HEADERS[key]}: {value}\n" for key, value in values.items() if key != "project")
        return appended(data, encode(f"## {values['project']}\n\n{labels}", b""))
    if not tables:
        head = f"| {' | '.join(HEADERS.values())} |\n|{'---|' * len(HEADERS)}\n"
        return with_row(appended(data, head.encode()), values)
    table = tables[0]
    if missing := [key for key in ("root", "status") if key not in table.keys]:
        return with_row(_with_column(data, table, missing[0]), values)
    cells = [_escaped(values.get(key or "", "")) for key in table.keys]
    return inserted(data, table.lines[-1].end, f"| {' | '.join(cells)} |\n")


def with_value(data: bytes, position: int, key: str, value: str) -> bytes:
    """With one value of the row at `position` replaced. A missing column or line is added."""
    row = read_rows(data)[position]
    if key in row.spans:
        start, end = row.spans[key]
        old = data[start:end]
        if old.strip():
            start, end = end - len(old.lstrip()), start + len(old.rstrip())
            text = _escaped(value) if row.table else value
        else:
            text = f" {_escaped(value)} " if row.table else f" {value}"
        return data[:start] + encode(text, data) + data[end:]
    if row.table is None:
        return inserted(data, row.end, f"- {HEADERS[key]}: {value}\n")
    if key not in row.table.keys:
        return with_value(_with_column(data, row.table, key), position, key, value)
    return with_value(_with_cells(data, (row.start, row.end), len(row.table.keys), ""), position, key, value)


def _with_column(data: bytes, table: Table, key: str) -> bytes:
    for number, line in reversed(list(enumerate(table.lines))):
        text = (HEADERS[key], "---", "")[min(number, 2)]
        data = _with_cells(data, (line.start, line.end), len(table.keys) + 1, text)
    return data


def _with_cells(data: bytes, line: Span, count: int, last: str) -> bytes:
    """With a line of a table filled up to `count` cells."""
    cells = _cells(data, *line)
    is_closed = data.startswith(b"|", cells[-1][1])
    more = ("" if is_closed else " |") + "  |" * (count - len(cells) - 1) + f" {last} |"
    at = cells[-1][1] + is_closed
    return data if len(cells) >= count else data[:at] + more.encode() + data[at:]


def _escaped(value: str) -> str:
    return value.replace("|", "\\|")


def _keys(labels: Sequence[str]) -> list[str | None]:
    """What each header or label means. Of a project's folder and its memory folder, the root is the second."""
    names = [bare(label).casefold().replace("_", " ") for label in labels]
    keys = [next((key for key, words in _WORDS.items() if re.search(words, name)), None) for name in names]
    roots = [at for at, key in enumerate(keys) if key == "root"]
    if len(roots) > 1 and (chosen := [at for at in roots if "memory" in names[at]] or roots[-1:]):
        keys = [("folder" if key == "root" and at != chosen[0] else key) for at, key in enumerate(keys)]
    first = {key: keys.index(key) for key in set(keys)}
    return [key if first[key] == at else None for at, key in enumerate(keys)]


def _cells(data: bytes, start: int, end: int) -> list[Span]:
    line = data[start:end]
    first, last = start + len(line) - len(line.lstrip()), start + len(line.rstrip())
    bars = [found.start() for found in _BAR.finditer(data, first, last)]
    edges = [*([] if bars[:1] == [first] else [first - 1]), *bars, *([] if bars[-1:] == [last - 1] else [last])]
    return [(left + 1, right) for left, right in pairwise(edges)] or [(last, last)]


def _text(data: bytes, span: Span) -> str:
    return data[slice(*span)].decode("utf-8", "replace").strip().replace("\\|", "|")


def _tables(data: bytes, found: Sequence[Line]) -> list[Table]:
    """A blank line does not end a table: people leave them between the rows that they add."""
    tables, table = [], None
    for at, line in enumerate(found):
        following = found[at + 1].text if at + 1 < len(found) else ""
        if "|" in line.text and "|" in following and "-" in following and _RULE.match(following):
            keys = _keys([_text(data, span) for span in _cells(data, line.start, line.end)])
            table = Table(keys, [line])
            if {"project", "root"} & {*keys} and len({*keys} - {None}) >= 2:
                tables.append(table)
        elif table and "|" in line.text and (line.text[0] == "|" or line.number == table.lines[-1].number + 1):
            table.lines.append(line)
        else:
            table = None
    return tables


def _table_row(data: bytes, table: Table, line: Line) -> Row:
    spans = {key: span for key, span in zip(table.keys, _cells(data, line.start, line.end), strict=False) if key}
    return Row(line.start, line.end, {key: _text(data, span) for key, span in spans.items()}, spans, table)


def _section_rows(data: bytes, found: Sequence[Line]) -> Iterator[Row]:
    for title, section in _sections(found):
        items = _items(section)
        row = Row(section[0].start, section[0].end, {"project": title})
        for key, (_, value, first, last) in zip(_keys([item[0] for item in items]), items, strict=True):
            row.end = last.end
            if key == "project" and title and re.search(r"[/\\]", value):
                row.values["folder"] = value
            elif key:
                row.values[key] = value
                row.spans[key] = _value_start(data, first), last.start + len(data[last.start : last.end].rstrip())
        if row.values.keys() & _PATHS:
            yield row


def _sections(found: Sequence[Line]) -> Iterator[tuple[str, list[Line]]]:
    """A section starts at a heading, at a `Project:` line that comes again, or at an item with no label."""
    title, section, is_named = "", list[Line](), False
    for line in found:
        label = labelled(line.text)
        names = bool(label and label[0] in ("project", "name"))
        is_title = line.kind == "heading" or (line.kind == "bullet" and not line.indent and not label)
        if is_title or (names and is_named):
            if section:
                yield title, section
            title, section, is_named = (label[1] if label and names else line.text), [], False
        if not is_title and not line.text.startswith("|"):
            section.append(line)
            is_named |= names
    if section:
        yield title, section


def _items(section: Sequence[Line]) -> list[tuple[str, str, Line, Line]]:
    """Each label and its value, with the first and last line. A list under a label is its value."""
    items: list[tuple[str, str, Line, Line]] = []
    for line in section:
        found = labelled(line.text)
        if found and len(found[0]) > 1:  # one letter is a drive
            items.append((*found, line, line))
        elif items and line.indent > items[-1][2].indent and len(items[-1][1]) < 2000:
            label, value, first, _ = items[-1]
            items[-1] = label, f"{value}, {line.text}" if value else line.text, first, line
    return items


def _value_start(data: bytes, line: Line) -> int:
    raw, label = data[line.start : line.end].rstrip(), labelled(line.text)
    value = label[1].encode() if label else b""
    at = raw.rfind(value)
    return line.start + len(raw[: at if at >= 0 else raw.find(b":") + 1].rstrip())


def _is_real(row: Row) -> bool:
    """Neither blank, nor an example such as `<project>`."""
    names = [row.get(key) for key in ("project", *_PATHS)]
    return any(names) and not any(re.search(r"<[\w -]{1,40}>", name) for name in names)
