"""The lessons of a root, and the log that says who let each in, when and why."""

from __future__ import annotations

import getpass
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path

from inspector.model import Entry, InspectorError, Kind, Layer, Problem
from inspector.plugins.curated.files import Files
from inspector.plugins.curated.markdown import Line, inserted, lines, unwrapped
from inspector.plugins.curated.records import Record, new_id, records_in
from inspector.plugins.curated.roots import INDEX, PROMOTIONS, Root, Roots
from inspector.plugins.curated.unpromoted import ACCEPTED, CHANGED, UNPROMOTED
from inspector.text.secrets import Secrets, mask_secrets
from inspector.text.tokens import tokens
from inspector.workspace import Workspace

FORMAT = 1
_BEGINNING = "adopted"
_PLACEHOLDER = re.compile(
    r"\W*(?:no(?:ne|thing| \w+(?: \w+)?)(?: \w+){0,2} yet|none|empty|tbd|todo)\W*$", re.IGNORECASE
)
_POINTER = re.compile(r"\.md\b|\]\(")


@dataclass(frozen=True, slots=True)
class Lesson:
    """A promoted record, or a plain bullet or paragraph of a topic file.

    `fingerprint` stands for its words, whatever their wrapping, bullets or file.
    """

    id: str
    path: Path
    line: int
    start: int
    end: int
    title: str
    text: str
    fingerprint: str
    record: Record | None = None
    item_prints: tuple[str, ...] = ()  # of a hand-written record's bullets, which the log may hold one by one

    @property
    def entry_id(self) -> str:
        """The id that search and the audit know it by."""
        return blake2b(f"{self.path}\0{self.fingerprint}".encode("utf-8", "replace"), digest_size=5).hexdigest()


@dataclass(frozen=True, slots=True)
class Reviewed:
    """A lesson for people to read, with how it got into its file."""

    lesson: Lesson
    standing: str
    secrets: Secrets

    @property
    def text(self) -> str:
        return self.secrets.mask(self.lesson.text)

    @property
    def where(self) -> str:
        return f"{self.lesson.path.name}:{self.lesson.line}"

    @property
    def warning(self) -> str:
        return {UNPROMOTED: "Never promoted.", CHANGED: "Changed since its promotion."}.get(self.standing, "")

    def fields(self) -> dict[str, object]:
        lesson = self.lesson
        place = {"file": str(lesson.path), "line": lesson.line}
        return {"id": lesson.id, "entry": lesson.entry_id, **place, "text": self.text, "reviewed": not self.warning}


def reviewed_lessons(roots: Roots, root: Root) -> list[Reviewed]:
    log, secrets = Promotions(roots.files, root), roots.secrets(root)
    return [Reviewed(lesson, log.standing(lesson), secrets) for lesson in read_lessons(roots.files, root)]


def read_lessons(files: Files, root: Root) -> list[Lesson]:
    return [lesson for path in lesson_files(root) for lesson in lessons_in(path, files.read(path), root)]


def lesson_files(root: Root) -> list[Path]:
    """The index too: it should only point to other files, but Codex believes whatever it says."""
    return [*root.topics(), root.file(INDEX)]


def lessons_in(path: Path, data: bytes, root: Root) -> list[Lesson]:
    found = lines(data)
    records = records_in(found)
    lessons = [
        Lesson(
            each.id,
            path,
            each.line,
            each.start,
            each.end,
            each.title,
            unwrapped(" ".join([each.lesson, *each.remarks])),
            _print(data, each.start, each.end),
            each,
            () if each.all("promoted") else _item_prints(data[each.start : each.end]),
        )
        for each in records
    ]
    is_index = path == root.file(INDEX)
    for heading, item in _items(found, records):
        text, start, end = unwrapped(" ".join(line.text for line in item)), item[0].start, item[-1].end
        if len(text) > 3 and not _PLACEHOLDER.match(text[:80]) and not (is_index and _POINTER.search(text)):
            identity = new_id(None, text, path.name)
            lessons.append(Lesson(identity, path, item[0].number, start, end, heading, text, _print(data, start, end)))
    return sorted(lessons, key=lambda lesson: lesson.start)


def _items(found: Sequence[Line], records: Sequence[Record]) -> Iterator[tuple[str, list[Line]]]:
    """The bullets and paragraphs outside any record, each with its heading. The file's description is left out."""
    starts = [record.start for record in records]
    items: list[tuple[str, list[Line]]] = []
    previous: Line | None = None
    heading, description = "", None
    for position, line in enumerate(found):
        if (at := bisect_right(starts, line.start)) and line.start < records[at - 1].end:
            heading, previous = "", None
        elif line.kind == "heading":
            heading, previous = line.text if line.level > 1 else "", None
        else:
            is_wrapped = previous and line.kind == "text" and line.number == previous.number + 1
            if previous and (is_wrapped or line.kind == "code" or line.indent > items[-1][1][0].indent):
                items[-1][1].append(line)
            else:
                items.append((heading, [line]))
            description = line if position == 1 and found[0].level == 1 and line.kind == "text" else description
            previous = line
    return (item for item in items if item[1][0] is not description)


def _item_prints(data: bytes) -> tuple[str, ...]:
    return tuple(_print(data, item[0].start, item[-1].end) for _, item in _items(lines(data), ()))


def _print(data: bytes, start: int, end: int) -> str:
    """Signs count, since `--force` is not `force`; list marks and spacing do not."""
    words = "".join("".join(line.text.split()) for line in lines(data[start:end]))
    return blake2b(words.encode(), digest_size=8).hexdigest()


class Promotions:
    """One JSON object a line. A root that has no log yet was kept by hand, and all that it holds counts as reviewed."""

    def __init__(self, files: Files, root: Root) -> None:
        self._files, self._root, self.path = files, root, root.folder / PROMOTIONS
        self._has_begun = False
        self._known: dict[str, str] = {}
        for number, line in enumerate(files.read(self.path).decode("utf-8-sig", "replace").split("\n"), 1):
            if line.strip():
                self._known |= self._parse(number, line)
        self._ids = set(self._known.values())

    def standing(self, lesson: Lesson) -> str:
        is_known_in_parts = lesson.item_prints and all(each in self._known for each in lesson.item_prints)
        if not self._has_begun or lesson.fingerprint in self._known or is_known_in_parts:
            return ACCEPTED
        return CHANGED if lesson.id in self._ids else UNPROMOTED

    def start(self, signature: Signature) -> None:
        """Begin the log, if there is none, by taking on what the root already holds."""
        if not self._has_begun:
            self.record(
                _BEGINNING, read_lessons(self._files, self._root), signature.because("Here before the log began.")
            )

    def record(self, action: str, lessons: Sequence[Lesson], signature: Signature) -> None:
        known = {lesson.fingerprint: lesson.id for lesson in lessons}
        fields = {
            "format": FORMAT,
            "action": action,
            "time": signature.time.isoformat(),
            "by": signature.by,
            "why": signature.why,
        }
        data = self._files.read(self.path)
        line = json.dumps({**fields, "lessons": known})
        self._files.write(self.path, inserted(data, len(data), f"{line}\n"), self._root.folder)
        self._has_begun |= action == _BEGINNING

    def _parse(self, number: int, line: str) -> dict[str, str]:
        try:
            fields = json.loads(line)
            if fields["format"] > FORMAT:
                raise InspectorError(f"{self.path} was written by a newer release. Upgrade to use this root.")
            self._has_begun |= fields["action"] == _BEGINNING
            return {fingerprint: str(identity) for fingerprint, identity in fields["lessons"].items()}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InspectorError(f"Line {number} of {self.path} is damaged. Mend or remove that line.") from error


@dataclass(frozen=True, slots=True)
class Signature:
    by: str
    time: datetime
    why: str

    @classmethod
    def now(cls, by: str | None = None, why: str | None = None) -> Signature:
        time = datetime.now(UTC).replace(microsecond=0)
        return cls(_safe(by or "") or _login(), time, _safe(why or ""))

    def because(self, why: str) -> Signature:
        return replace(self, why=_safe(why))

    def or_because(self, why: str) -> Signature:
        """With our own reason, where the reviewer gave none."""
        return self if self.why else self.because(why)

    @property
    def when(self) -> str:
        return f"{self.time:%Y-%m-%d %H:%M} UTC"

    def __str__(self) -> str:
        return f"on {self.when} by {self.by}. {self.why}".rstrip()


def _safe(text: str) -> str:
    return mask_secrets(unwrapped(text))


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "the user"


def entries(workspace: Workspace) -> Iterator[Entry | Problem]:
    """A file that cannot be read is reported, and the others are still covered."""
    roots = Roots(workspace)
    for root in roots.all():
        try:
            log, paths = Promotions(roots.files, root), lesson_files(root)
        except InspectorError as error:
            yield Problem(str(root.folder), str(error))
            continue
        for path in paths:
            try:
                lessons = {each.entry_id: each for each in lessons_in(path, roots.files.read(path), root)}
            except InspectorError as error:
                yield Problem(str(path), str(error))
            else:
                yield from (_entry(root, lesson, log.standing(lesson)) for lesson in lessons.values())


def _entry(root: Root, lesson: Lesson, standing: str) -> Entry:
    says_more = lesson.record is not None and not tokens(lesson.title) <= tokens(lesson.text)
    return Entry(
        lesson.entry_id,
        Layer.INDEX,
        Kind.KNOWLEDGE,
        str(lesson.path),
        lesson.line,
        f"{lesson.title}: {lesson.text}" if says_more else lesson.text,
        (standing, root.name),
        lesson.start,
        lesson.end,
        thread_id=lesson.record.thread_id if lesson.record else None,
        projects=(str(root.project),) if root.project else (),
    )
