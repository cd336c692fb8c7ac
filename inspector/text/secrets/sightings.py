"""Finds the places where a text gives a secret away: by its shape, by its name, or by the label above it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from inspector.model import Entry
from inspector.text.secrets import patterns
from inspector.text.secrets.patterns import CHARACTER, VALUE
from inspector.text.secrets.values import Look, is_stand_in, is_wordy, look_of, trimmed

_SENTENCE_END = r"[.!?;](?:\s|$)|[\n。；！？]"
_NEAR = 60
_SHORTEST_KEY = 20
_SURE_DIGITS = 6
_LONGEST_LABEL = 48


class Found(NamedTuple):
    start: int
    end: int
    is_proven: bool


def sightings(text: str, *, is_labelled: bool = False) -> list[Found]:
    """`is_labelled` says that the text stands under a heading or lead-in such as "Passwords"."""
    lowered = text.lower()
    signs = {sign for sign in patterns.SIGNS if sign in lowered}
    if not signs and not is_labelled:
        return []
    seen = list(_by_shape(text, signs))
    names = _present(patterns.NAMES, signs)
    for name in names:
        seen += _by_name(text, name)
    if is_labelled or ("\n" in text and (names or "login" in signs)):
        seen += _by_layout(text, is_labelled)
    return seen


def sightings_in(entry: Entry) -> list[Found]:
    return sightings(entry.text, is_labelled=any(map(_is_label, (*entry.section[-2:], *entry.lead_ins))))


def _present(table: dict[str, str], signs: set[str]) -> list[str]:
    return [pattern for own, pattern in table.items() if not signs.isdisjoint(own.split())]


def _by_shape(text: str, signs: set[str]) -> Iterator[Found]:
    for pattern in _present(patterns.SHAPES, signs):
        # ASCII mode, so that a key is also found straight after a Chinese or Japanese word.
        for found in re.finditer(pattern, text, re.ASCII):
            if "xxxxxx" not in found[1].lower():
                yield Found(*found.span(1), True)
    if "://" in signs:
        for found in re.finditer(patterns.IN_URL, text):
            if not is_stand_in(found[1]):
                yield Found(*found.span(1), look_of(found[1]) is not Look.NONE)
    for pattern in _present(patterns.IN_COMMAND, signs):
        for found in re.finditer(pattern, text):
            yield from _judged(found[1], found.start(1), masked=Look.MIXED, proven=Look.MIXED)
    for pattern in _present(patterns.HINTS, signs):
        for found in re.finditer(pattern, text):
            if not is_wordy(trimmed(found[1])):
                yield from _judged(found[1], found.start(1), masked=Look.STRONG, proven=None)


def _judged(value: str, start: int, *, masked: Look, proven: Look | None) -> list[Found]:
    """The value, if it has at least the look from which it is `masked` in this place."""
    value = trimmed(value)
    look = look_of(value)
    return [Found(start, start + len(value), proven is not None and look >= proven)] if look >= masked else []


def _by_name(text: str, pattern: str) -> Iterator[Found]:
    is_password = pattern in patterns.PASSWORDS.values()
    names, assignments = re.compile(pattern, re.IGNORECASE), re.compile(patterns.ASSIGNMENT)
    position = 0
    while name := names.search(text, position):
        assignment = assignments.match(text, name.end())
        seen = _assigned(assignment, is_password=is_password) if assignment else []
        yield from seen or _near(text, name, is_password=is_password)
        # Reading a long value again for each name inside it would take quadratic time.
        position = assignment.end() if assignment and len(assignment[0]) > _NEAR else name.end()


def _assigned(found: re.Match[str], *, is_password: bool) -> list[Found]:
    """Prose follows "password:" far more often than a password does, so a plain word needs more to count."""
    group = "quoted" if found["quoted"] else "bare"
    value, start, joint = found[group], found.start(group), found["joint"]
    is_literal = bool(joint and (found["quoted"] or found[0] in (f"={value}", f">{value}")))
    is_phrase = not re.fullmatch(rf"(?:{CHARACTER}|[,;<>|\\])++", value)
    value = trimmed(value)
    if not is_password:
        if is_phrase or (is_wordy(value) and not is_literal):
            return []
        return _judged(value, start, masked=Look.MIXED, proven=None if is_wordy(value) else Look.MIXED)
    if is_phrase:
        return _judged(value, start, masked=Look.PLAIN, proven=None) if is_literal else []
    if value.isdigit():
        return _judged(value, start, masked=Look.PLAIN, proven=Look.PLAIN if len(value) >= _SURE_DIGITS else None)
    is_last = re.compile(r"[ .。]{0,9}+(?:[\r\n]|$)").match(found.string, found.end())
    is_answer = is_last and not value.endswith("ed") and (joint in (":", "：") or value.count("-") > 1)
    return _judged(value, start, masked=Look.PLAIN if is_literal or is_answer else Look.MIXED, proven=Look.MIXED)


def _near(text: str, name: re.Match[str], *, is_password: bool) -> Iterator[Found]:
    """A value in the same sentence: "the password for staging is …", "use … as the password"."""
    is_subject = bool(re.compile(patterns.OWNER).match(text, name.end()))
    for word in _words_around(name):
        value, start = _unwrapped(word)
        value, gap = trimmed(value), text[name.end() : start]
        is_stated = bool(re.search(rf"""(?:{patterns.IS}|\bto|成了?) ?["'`*]{{0,2}}$""", gap))
        is_beside = gap.strip("|`*") in (" ", " | ") or re.fullmatch(
            r"`? as (?:\w+ ){0,2}", text[word.end() : name.start()]
        )
        is_random = not is_wordy(value)
        if not is_password:
            if is_stated and is_random and len(value) >= _SHORTEST_KEY:
                yield from _judged(value, start, masked=Look.STRONG, proven=None)
        elif is_stated and is_subject:
            masked = Look.PLAIN if value.isdigit() and len(value) >= _SURE_DIGITS else Look.MIXED
            yield from _judged(value, start, masked=masked, proven=Look.STRONG)
        elif is_beside:
            masked = Look.STRONG if "-" in value else Look.MIXED
            yield from _judged(value, start, masked=masked, proven=Look.STRONG if is_random else None)
        elif _stands_out(value):
            yield from _judged(value, start, masked=Look.STRONG, proven=None)


def _words_around(name: re.Match[str]) -> Iterator[re.Match[str]]:
    text = name.string
    start, end = max(name.start() - _NEAR, 0), min(name.end() + _NEAR, len(text))
    start += max((stop.end() for stop in re.finditer(_SENTENCE_END, text[start : name.start()] + "x")), default=0)
    if stop := re.search(_SENTENCE_END, text[name.end() : end] + "x"):
        end = name.end() + stop.start()
    for word in re.compile(VALUE).finditer(text, start, end + _NEAR * 4):
        if word.start() >= end:
            break
        is_cut = word.start() == start > 0 and re.match(CHARACTER, text[start - 1])
        is_name = word.start() < name.end() and name.start() < word.end()
        if not (is_cut or is_name or word[0].isalpha() or "=" in word[0].rstrip("=")):
            yield word


def _stands_out(value: str) -> bool:
    """Whether it is random enough to count with no joint before it. A commit or a name from code is not."""
    return not is_wordy(trimmed(value)) and not re.search(r"^[\da-f-]++$|[_:\\]", trimmed(value))


def _unwrapped(word: re.Match[str]) -> tuple[str, int]:
    value = word[0].lstrip("(").removeprefix("**")
    return value, word.end() - len(value)


@lru_cache(maxsize=4096)
def _is_label(text: str) -> bool:
    """Whether a heading, lead-in or column announces secrets: "Staging passwords", but not "Password reset flow"."""
    label = text.strip(' \t\r#*_`:：-"')
    is_short = len(label) <= _LONGEST_LABEL and len(label.split()) <= 5
    return is_short and bool(re.search(patterns.LABEL, label, re.IGNORECASE))


def _by_layout(text: str, is_labelled: bool) -> Iterator[Found]:
    """The lines under a label, and the cells of a table's labelled columns."""
    heading_level = 0  # of the label that we are under
    lead_in_indent: int | None = None
    table: tuple[str, list[int]] | None = None  # its separator and its labelled columns
    follows_label = False
    for line in re.finditer(r"[^\r\n]++", text):
        body = line[0].strip()
        if not body.strip("=-") or body.startswith(("```", "~~~")):
            continue
        is_item = bool(re.match(r"(?:[-*+•]|\d{1,9}[.)])\s", body))
        indent = len(line[0]) - len(line[0].lstrip()) + is_item
        if lead_in_indent is not None and indent <= lead_in_indent and not follows_label:
            lead_in_indent = None
        if table and table[0] not in body:
            table = None
        if heading := re.match(r"#{1,6}(?=\s)", body):
            if not heading_level or len(heading[0]) <= heading_level:
                heading_level = len(heading[0]) if _is_label(body) else 0
            lead_in_indent = None
            continue
        is_under_label = is_labelled or heading_level or lead_in_indent is not None
        if table:
            yield from _in_cells(line, *table)
        elif not (table := _header(line[0])) and is_under_label:
            found = list(_in_labelled_line(line))
            follows_label = follows_label and bool(found)  # a run of lines may stand level with its label
            yield from found
        if lead_in_indent is None and _is_label(body):
            lead_in_indent, follows_label = indent, not is_item


def _header(line: str) -> tuple[str, list[int]] | None:
    for separator in "|\t,":
        cells = line.split(separator)
        if len(cells) > 1 and (separator != "," or all(len(cell.split()) <= 2 for cell in cells)):
            columns = [number for number, cell in enumerate(cells) if _is_label(cell)]
            return (separator, columns) if columns else None
    return None


def _in_cells(row: re.Match[str], separator: str, columns: list[int]) -> Iterator[Found]:
    start = row.start()
    for number, cell in enumerate(row[0].split(separator)):
        value = cell.strip(" \t`*\"'")
        if number in columns and re.fullmatch(VALUE, value):
            yield from _judged(value, start + cell.index(value), masked=Look.PLAIN, proven=Look.STRONG)
        start += len(cell) + 1


def _in_labelled_line(line: re.Match[str]) -> Iterator[Found]:
    """A strong value counts anywhere in the line. A lesser one must end it, alone or after what it belongs to."""
    ending = len(line[0].rstrip(" \t`*\"'.。|")) + line.start()
    for word in re.compile(VALUE).finditer(line.string, *line.span()):
        value, start = _unwrapped(word)
        before = line.string[max(start - 30, line.start()) : start]
        if re.search(patterns.DESCRIPTION, before, re.IGNORECASE):
            continue
        if word.end() >= ending and (joint := re.search(r"""(^|[:：=/|→–—-])[ `*"']*+$""", before)):
            masked = Look.PLAIN if joint[1] in (":", "：", "=") else Look.MIXED
            yield from _judged(value, start, masked=masked, proven=Look.STRONG)
        else:
            yield from _judged(value, start, masked=Look.STRONG, proven=Look.STRONG if _stands_out(value) else None)
