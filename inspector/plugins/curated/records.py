"""Reads candidates, and the lessons and archived entries that they become, as people and agents write them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from hashlib import blake2b

from inspector.model.memory import RESTRICTED
from inspector.plugins.curated.markdown import Line, bare, labelled, lines, unwrapped
from inspector.text.secrets import mask_secrets

_LABELS = {
    "id": "id|candidate id|memory id|identifier|编号",
    "source": "source|sources|source thread|source task|thread|thread id|来源",
    "evidence": "evidence|proof|证据",
    "lesson": "lesson|lesson learned|lesson learnt|learning|takeaway|经验|教训",
    "scope": "scope|范围",
    "confidence": "confidence|置信度",
    "status": "status|curator status|状态",
    "forwarded": "forwarded|forwarded from",
    "promoted": "promoted|promoted by|promoted on",
    "archived": "archived|archived by|archived on",
    "remark": "written with it|written under",
}
_KEYS = {label: key for key, labels in _LABELS.items() for label in labels.split("|")}
_CORE = frozenset({"id", "source", "evidence", "lesson"})
_DATE = re.compile(r"[\[(]?(\d{4})[-/.–‑](\d\d?)[-/.–‑](\d\d?)(?:[T ]\d\d?:\d\d(?::\d\d)?Z?)?[\])*]{0,2}")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_].*\1$")
_ANY_DATE = re.compile(r"\W*(?:mem-)?yyyy-?mm-?dd", re.IGNORECASE)
_ANY_TEXT = re.compile(r"<[^<>]{1,40}>$|the reusable point$", re.IGNORECASE)
_PLAIN_VALUE = re.compile(r"\W*(?:project|global|low|medium|high|(?:possible.)?forward\W{1,5}\S+)?\W*$", re.IGNORECASE)
_PLAIN_LABEL = re.compile(r"\W*(?:tags?|keywords|date|author|files?)\W{0,3}[:：].*$", re.IGNORECASE)
_THREAD = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_THREAD_START = re.compile(r"(?<![\w-])[0-9a-f]{8}[0-9a-f-]{0,27}(?!\w)")
_DASHED_LABEL = re.compile(rf"({'|'.join(_KEYS)}) {{1,3}}[-–—=]{{1,2}} (.*)", re.IGNORECASE)
_FORWARD = re.compile(r"forward(?:[ -]to)?\s{0,3}[:：\s]\s{0,3}(.{1,300})", re.IGNORECASE)
_PROJECT = re.compile(rf"^{RESTRICTED}.{{1,1000}}?: ")
SENT = "Codex's memory"  # how the source of a sent memory starts
MARKS = ("left", "stale", "conflict", "forwarded")
OUR_STATUS = re.compile(rf"(?:{'|'.join(MARKS)})(?: to .{{1,200}})? on [\d: -]{{16}} UTC by .*$")


@dataclass(slots=True)
class Field:
    key: str
    parts: list[str]
    start: int


@dataclass(slots=True)
class Record:
    """A heading with its labelled lines. `start:end` is its byte span, without any prose that follows it.

    In an inbox, `tail` is that prose, `under` holds the headings above it, and `comments` the HTML comments in it.
    `id` is made from its words if it has none, or if an earlier record of the file has the same.
    """

    line: int
    start: int
    end: int
    title: str = ""
    day: date | None = None
    id: str = ""
    prose: str = ""  # what stands between the heading and the first label
    fields: list[Field] = field(default_factory=list)
    tail: bytes = b""
    under: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    def all(self, key: str) -> list[str]:
        return ["\n".join(each.parts).strip() for each in self.fields if each.key == key]

    def get(self, key: str) -> str:
        return unwrapped(" ".join(self.all(key)))

    def shifted(self, by: int) -> Record:
        """The same record, after the text before it grew or shrank."""
        fields = [replace(each, start=each.start + by) for each in self.fields]
        return replace(self, start=self.start + by, end=self.end + by, fields=fields)

    @property
    def lesson(self) -> str:
        return self.get("lesson") or unwrapped(self.prose)

    @property
    def claim(self) -> str:
        """The lesson without the project that `send` put in front of it."""
        return _PROJECT.sub("", self.lesson)

    @property
    def remarks(self) -> list[str]:
        """What it says beyond the usual fields and their usual values."""
        others = [text for text in self.all("other") if not _PLAIN_LABEL.match(text)]
        values = [text for key in ("scope", "confidence") for text in self.all(key) if not _PLAIN_VALUE.match(text)]
        lead, tail = self.prose if self.get("lesson") else "", self.tail.decode("utf-8", "replace").strip()
        return list(filter(None, (*self.under, lead, *self.all("remark"), *others, *values, *self.comments, tail)))

    @property
    def written_statuses(self) -> list[str]:
        """Those that no action of ours wrote."""
        return [text for text in self.all("status") if text and not OUR_STATUS.match(text)]

    @property
    def thread_id(self) -> str | None:
        found = _THREAD.search(self.get("source").lower())
        return found[0] if found else None

    @property
    def thread_starts(self) -> list[str]:
        """Whatever in its source could be the first part of a thread's id."""
        return _THREAD_START.findall(self.get("source").lower())

    @property
    def confidence(self) -> str:
        return _first_word(self.get("confidence"))

    @property
    def target(self) -> str | None:
        """Where its scope says that it belongs, if that is not here."""
        if found := _FORWARD.search(self.get("scope")):
            return bare(re.split(r" \(|[,;|]", found[1])[0].rstrip(". ")).strip("<>") or None
        return "global" if _first_word(self.get("scope")) == "global" else None

    @property
    def mark(self) -> str:
        """The latest thing that a reviewer did with it, of those that leave it in the inbox."""
        marks = [word for word in map(_first_word, self.all("status")) if word in MARKS]
        return marks[-1] if marks else ""

    @property
    def is_sent(self) -> bool:
        return self.get("source").startswith(SENT)

    @property
    def is_forwarded_copy(self) -> bool:
        return bool(self.all("forwarded"))


def read_records(data: bytes) -> list[Record]:
    return records_in(lines(data))


def records_in(found: Sequence[Line]) -> list[Record]:
    records = [record for section in _sections(found) for record in _Section(section).records if _is_real(record)]
    seen: Counter[str] = Counter()
    for record in records:
        written = bare(next(iter(record.all("id")), "").partition("\n")[0])
        record.id = written or new_id(record.day, record.title or mask_secrets(record.lesson)[:80], record.lesson)
        record.title = record.title or mask_secrets(record.lesson)  # whole, since half a lesson may say the opposite
        seen[record.id.casefold()] += 1
        if (count := seen[record.id.casefold()]) > 1:
            record.id += f"~{count}"
    return records


def new_id(day: date | None, title: str, text: str) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", mask_secrets(title[:2000]).lower())[:4])[:40]
    digest = blake2b(f"{title} {text}".encode("utf-8", "replace"), digest_size=2).hexdigest()
    return "-".join(filter(None, ("mem", f"{day:%Y%m%d}" if day else "", slug, digest)))


def _first_word(value: str) -> str:
    found = re.search(r"[a-z]+", value[:40].lower())
    return found[0] if found else ""


def _is_real(record: Record) -> bool:
    """Neither a heading with ordinary text under it, nor the template."""
    keys = {each.key for each in record.fields}
    is_undated = _ANY_DATE.match(record.title) and _ANY_DATE.match(record.get("id") or record.title)
    if is_undated or _ANY_TEXT.match(record.get("lesson")):
        return False
    if record.day and record.title:
        return bool(keys or record.prose)
    return len(keys & _CORE) >= 2 or ("lesson" in keys and bool(record.title or record.day))


def _key(text: str) -> str | None:
    return _KEYS.get(bare(text).rstrip(":：").casefold())


def _dashed(text: str) -> tuple[str, str] | None:
    """`Evidence — value`. Prose has dashes too, so only a label that we know counts."""
    found = _DASHED_LABEL.match(text)
    return (found[1].casefold(), found[2].strip()) if found else None


def _sections(found: Sequence[Line]) -> Iterator[list[Line]]:
    section: list[Line] = []
    for line in found:
        if section and is_title(line) and not _is_label_heading(line, section[0]):
            yield section
            section = []
        section.append(line)
    if section:
        yield section


def _is_label_heading(line: Line, title: Line) -> bool:
    """`#### Evidence`, under a candidate's own heading."""
    is_under = line.level > title.level > 0 and (title.level > 1 or bool(_DATE.match(title.text)))
    return is_under and _key(line.text) is not None


def is_title(line: Line) -> bool:
    if line.kind == "heading":
        return True
    is_marked = line.text.startswith("#") or _BOLD_LINE.match(line.text[:400])
    return line.kind != "code" and not line.indent and bool(is_marked and _DATE.match(line.text.lstrip("#*_ ")))


class _Section:
    """The records under one title. There are several where someone left a heading out."""

    def __init__(self, section: Sequence[Line]) -> None:
        first = section[0]
        self.records = [Record(first.number, first.start, first.end)]
        self._opener: Line | None = None  # the line of the latest label
        self._loose: list[Line] = []  # these belong to the record only if another label follows
        self._keys: set[str] = set()
        self._last, self._is_titled = first, is_title(first)
        if self._is_titled:
            self._read_title(first.text)
        for line in section[self._is_titled :]:
            self._take(line)
        if not self.records[-1].fields:
            self._keep_loose()

    def _read_title(self, text: str) -> None:
        record, title = self.records[0], unwrapped(text).lstrip("# ")
        if found := _DATE.match(title.lstrip("*_")):
            title = title.lstrip("*_")[found.end() :].lstrip(" \t-–—−－:：|·").rstrip("*")
            with suppress(ValueError):
                record.day = date(*map(int, found.groups()))
        record.title = title[2:-2] if _BOLD_LINE.match(title[:400]) else title

    def _take(self, line: Line) -> None:
        key, value = self._label(line)
        is_next = not self._loose and line.number == self._last.number + 1
        if key and self._starts_another(key, is_next=is_next):
            self.records.append(Record(line.number, line.start, line.end))
            self._loose, self._keys, self._is_titled = [], set(), False
        record = self.records[-1]
        if key or (is_next and self._is_other_label(line)):
            self._keep_loose()
            record.fields.append(Field(key or "other", [value if key else line.text], line.start))
            self._keys.add(record.fields[-1].key)
            self._opener, self._last, record.end = line, line, line.end
        else:
            continues = not self._loose and self._continues(line, is_next=is_next)
            self._loose.append(line)
            if continues:
                self._keep_loose()

    def _label(self, line: Line) -> tuple[str | None, str]:
        opener = self._opener
        if line.kind == "heading":
            return _key(line.text), ""
        is_within = opener is not None and opener.kind == "bullet" and line.indent > opener.indent + 1
        found = None if line.kind == "code" else _dashed(line.text) or labelled(line.text)
        key = _KEYS.get(found[0]) if found else None
        # Some writers hang every other label under the ID.
        if not found or (is_within and (self.records[-1].fields[-1].key != "id" or line.kind != "bullet")):
            return None, ""
        return key, found[1]

    def _starts_another(self, key: str, *, is_next: bool) -> bool:
        record = self.records[-1]
        if not record.fields:
            return not self._is_titled
        is_list = self._keys == {"lesson"}
        is_repeat = key in self._keys and (key == "id" or is_list or (key in _CORE and not is_next))
        return is_repeat or (key in _CORE and self._is_closed)

    @property
    def _is_closed(self) -> bool:
        """A promotion is the last line of a lesson. What follows it came some other way."""
        return "lesson" in self._keys and self.records[-1].fields[-1].key == "promoted"

    def _is_other_label(self, line: Line) -> bool:
        opener = self._opener
        is_sibling = opener is not None and (line.kind, line.indent) == ("bullet", opener.indent)
        return is_sibling and not self._is_closed and bool(labelled(line.text))

    def _continues(self, line: Line, *, is_next: bool) -> bool:
        opener = self._opener
        if opener is None:
            return False
        if line.indent > opener.indent:
            return True
        if self._is_closed:
            return False
        is_wrapped = is_next and (line.kind != "bullet" or self._last is not opener)
        return is_wrapped or line.kind == "code" or self.records[-1].fields[-1].parts == [""]

    def _keep_loose(self) -> None:
        record = self.records[-1]
        if self._loose:
            text = "\n".join(line.text for line in self._loose)
            if record.fields:
                record.fields[-1].parts.append(text)
            else:
                record.prose = text
            self._last, record.end = self._loose[-1], self._loose[-1].end
            self._loose = []
