"""What a reviewer can do in one root. Each action only drafts its changes: `roots.files.plan` makes the plan."""

from __future__ import annotations

import re
from collections.abc import Set
from pathlib import Path

from inspector.model import InspectorError
from inspector.plugins.curated import markdown
from inspector.plugins.curated.checks import Fault
from inspector.plugins.curated.files import Files, spelled
from inspector.plugins.curated.inbox import Candidate
from inspector.plugins.curated.lessons import Lesson, Promotions, Signature, lessons_in, read_lessons
from inspector.plugins.curated.records import OUR_STATUS, Field, Record, read_records
from inspector.plugins.curated.roots import (
    ARCHIVE,
    ARCHIVE_START,
    INDEX,
    Root,
    Roots,
    first_topics,
    is_topic,
    new_inbox,
    new_index,
    new_topic,
)

_INDEX_LINE = re.compile(rb"^- `[^`\n]{1,200}\.md`: .{0,1600} \((.{1,200})\)\r?(?:\n|\Z)", re.MULTILINE)
_STAYING = ("secret", "rejected", "withdrawn")


class Refused(InspectorError):
    """An action is not allowed for this candidate. Nothing of it was drafted."""


class Curator:
    def __init__(self, roots: Roots, root: Root, signature: Signature) -> None:
        self._roots, self._files, self._root = roots, roots.files, root
        self._secrets = roots.secrets(root)
        self._signature = signature.because(self._secrets.mask(signature.why))

    def promote(self, candidate: Candidate, topic: str | None = None, replaces: Lesson | None = None) -> Path:
        """Move a candidate to a topic file, and list it in the index."""
        _refuse(candidate, "promoted", [fault for fault in candidate.faults if fault.blocks])
        path, log = self._topic(topic), Promotions(self._files, self._root)
        signature = self._signature.or_because(
            "Accepted in spite of warnings." if candidate.faults else "A lesson with evidence."
        )
        if self._is_taken(candidate.id, replaces):
            raise Refused(
                f"A lesson already has the id {candidate.id}. Replace that lesson, or give this candidate another ID."
            )
        log.start(signature)
        if replaces:
            successor = self._signature.because(f"Replaced by {candidate.id}. {self._signature.why}")
            Curator(self._roots, self._root, successor).retire(replaces, "superseded")
        section = self._written(candidate.record) + _line("Promoted", str(signature))
        if len(lessons_in(path, section, self._root)) != 1:
            raise Refused(f"{candidate.id} would not be read back as one lesson. Indent what stands under its labels.")
        self._take(candidate.record)
        append(self._files, self._root, path, section, new_topic(path.name))
        log.record("promoted", lessons_in(path, section, self._root), signature)
        self._list_in_index(path, candidate)
        return path

    def archive(self, candidate: Candidate) -> None:
        signature = self._signature.or_because(candidate.objections or "Not worth keeping as a lesson.")
        self._add_to_archive(self._take(candidate.record), "from the inbox", signature)

    def mark(self, candidate: Candidate, action: str) -> None:
        """Keep a candidate in the inbox, with the status for `leave`, `stale` or `conflict`."""
        conflict = candidate.fault("conflict")
        reasons = {
            "leave": candidate.objections or "To be looked at again.",
            "stale": "No longer true.",
            "conflict": conflict.message if conflict else "It contradicts something that is known.",
        }
        status = "left" if action == "leave" else action
        self._add_status(candidate.record, f"{status} {self._signature.or_because(reasons[action])}")

    def forward(self, candidate: Candidate, to: str | None = None) -> Root:
        """Append a marked copy to another inbox. The original stays, for this root may want the lesson too."""
        record, target = candidate.record, self._target(candidate, to)
        _refuse(candidate, "forwarded", [fault for fault in candidate.faults if fault.name in _STAYING])
        waiting = self._files.read(target.inbox)
        present = read_records(waiting) if record.id.encode() in waiting else []
        is_sent = any(status.startswith(f"forwarded to {target.name} on ") for status in record.all("status"))
        if is_sent or any((each.id, each.lesson) == (record.id, record.lesson) for each in present):
            raise Refused(f"{candidate.id} has already been forwarded to {target.name}.")
        signature = self._signature.or_because(
            f"Its scope is {candidate.shown('scope')}." if to is None else "It applies there."
        )
        origin = f"from {self._root.name} (`{spelled(self._root.inbox)}`) {signature}"
        copy = self._written(record, marks=False) + _line("Forwarded", origin)
        append(self._files, target, target.inbox, copy, new_inbox())
        self._add_status(record, f"forwarded to {target.name} {signature}")
        return target

    def _target(self, candidate: Candidate, to: str | None) -> Root:
        """Where a candidate would be forwarded to, if that is allowed."""
        root, name = self._root, to or candidate.record.target
        if name is None:
            raise Refused(f"The scope of {candidate.id} names no other root. Name the target, with --to.")
        target = self._roots.named(name)
        if target is None:
            raise Refused(f"The registry has no project called {name!r}, so nothing can be forwarded to it.")
        if target.folder == root.folder:
            raise Refused(f"{candidate.id} is already in the inbox of {root.name}.")
        allowed = filter(None, map(self._roots.named, root.targets))
        if all(each.folder != target.folder for each in allowed):
            raise Refused(
                f"{root.name} is not allowed to forward to {target.name}. "
                f"Allow it with `curated allow {root.name} {target.name}`."
            )
        if not target.is_global and not target.folder.is_dir():
            raise Refused(f"The root of {target.name}, {target.folder}, is gone.")
        return target

    def accept(self, lesson: Lesson) -> None:
        """Vouch for a lesson that was written straight into a curated file."""
        if self._secrets.find(self._files.read(lesson.path)[lesson.start : lesson.end].decode("utf-8", "replace")):
            raise InspectorError(f"{lesson.id} holds a secret, so it cannot be accepted.")
        log = Promotions(self._files, self._root)
        log.start(self._signature)
        log.record("accepted", [lesson], self._signature.or_because("Reviewed where it stands."))

    def retire(self, lesson: Lesson, state: str) -> None:
        """Move a lesson to the archive, where Codex does not read it."""
        data = self._files.read(lesson.path)
        text = _closed(data[lesson.start : lesson.end])
        if lesson.record is None:
            following = markdown.lines(data[lesson.end :])[:1]
            if lesson.text.rstrip("*_").endswith((":", "：")) and following and following[0].kind != "heading":
                raise Refused(f"{lesson.id} introduces the lines below it, whose meaning depends on it.")
            heading = f"### {self._signature.time:%Y-%m-%d} - {lesson.title}".rstrip(" -")
            text = f"{heading}\n- ID: {lesson.id}\n".encode() + markdown.nested("Lesson", text)
        self._write(lesson.path, markdown.removed(data, lesson.start, lesson.end))
        signature = self._signature.or_because(
            "No longer true." if state == "stale" else "Not worth keeping as a lesson."
        )
        self._add_to_archive(text, f"as {state}, from {lesson.path.name}", signature)
        index = self._root.file(INDEX)
        if (shorter := unlisted(self._files.read(index), {lesson.id})) != self._files.read(index):
            self._write(index, shorter)

    def _topic(self, name: str | None) -> Path:
        name = name or first_topics(self._root)[0]
        relative = Path(name if Path(name).suffix else f"{name}.md")
        if not is_topic(relative) or re.search(r"[\x00-\x1f`]", name) or len(name) > 120:
            raise InspectorError(
                f"{name!r} cannot be a topic file. Name a Markdown file of the root, such as project.md."
            )
        path = self._root.folder / relative
        known = (each for each in self._root.topics() if each.name.casefold() == str(relative).casefold())
        path = path if self._files.exists(path) else next(known, path)
        if path == self._root.inbox:
            raise InspectorError(f"{name} is the inbox. Name a topic file, such as project.md.")
        return path

    def _written(self, record: Record, *, marks: bool = True) -> bytes:
        """A candidate's own bytes, with a heading, the id that it is known by, and all that stood around it."""
        data = self._files.read(self._root.inbox)
        edges = [*(each.start for each in record.fields), record.end]
        head = data[record.start : edges[0]]
        if not head:
            head = f"### {record.day or self._signature.time:%Y-%m-%d}\n".encode()
        parts = [
            (each.key, data[start:end])
            for each, start, end in zip(record.fields, edges, edges[1:], strict=False)
            if marks or not _is_mark(each)
        ]
        if record.id not in record.get("id"):
            former = _line("Former ID", record.get("id")) if record.get("id") else b""
            parts = [("id", _line("ID", record.id) + former), *(part for part in parts if part[0] != "id")]
        around = [_line("Written under", heading) for heading in record.under]
        if record.tail:
            around.append(markdown.nested("Written with it", record.tail.lstrip(b"\r\n")))
        return b"".join(map(_closed, (head, *(text for _, text in parts), *around)))

    def _take(self, record: Record) -> bytes:
        text = self._written(record)
        data = self._files.read(self._root.inbox)
        self._write(self._root.inbox, markdown.removed(data, record.start, record.end + len(record.tail)))
        return text

    def _add_to_archive(self, text: bytes, origin: str, signature: Signature) -> None:
        """The archive keeps everything but a secret."""
        masked = self._secrets.mask(text.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        append(
            self._files,
            self._root,
            self._root.file(ARCHIVE),
            masked + _line("Archived", f"{origin}, {signature}"),
            ARCHIVE_START,
        )

    def _add_status(self, record: Record, status: str) -> None:
        """Near the top: at the end, a candidate that Codex appends meanwhile could come in between."""
        data = self._files.read(self._root.inbox)
        line = f"- Status: {status}\n"
        if not record.fields:
            body = record.start + len(data[record.start : record.end].splitlines(keepends=True)[0])
            data = markdown.inserted(markdown.inserted(data, record.end, line), body, "- Lesson:\n")
        elif record.fields[-1].key == "status":
            data = markdown.inserted(data, record.end, line)
        else:
            after = max((at for at, each in enumerate(record.fields) if each.key == "status"), default=0)
            at = record.fields[min(after + 1, len(record.fields) - 1)].start
            following = data[at : record.end]
            data = markdown.inserted(data, at, following[: -len(following.lstrip(b" \t"))].decode() + line)
        self._write(self._root.inbox, data)

    def _is_taken(self, identity: str, but: Lesson | None) -> bool:
        is_mentioned = any(identity.encode() in self._files.read(path) for path in self._root.topics())
        lessons = read_lessons(self._files, self._root) if is_mentioned else []
        return any(lesson.id == identity and lesson != but for lesson in lessons)

    def _list_in_index(self, topic: Path, candidate: Candidate) -> None:
        index = self._root.file(INDEX)
        data = self._files.read(index, new_index(self._root))
        is_short = len(candidate.title) <= 400 and not candidate.record.remarks
        title = candidate.title if is_short else "A lesson to read in full"
        line = f"- `{topic.relative_to(self._root.folder).as_posix()}`: {title} ({candidate.id})\n"
        if listed := list(_INDEX_LINE.finditer(data)):
            self._write(index, markdown.inserted(data, listed[-1].end(), line))
        else:
            has_heading = data.rstrip().endswith(b"## Lessons")
            self._write(index, markdown.appended(data, (line if has_heading else f"## Lessons\n\n{line}").encode()))

    def _write(self, path: Path, data: bytes) -> None:
        self._files.write(path, data, self._root.folder)


def append(files: Files, root: Root, path: Path, section: bytes, if_missing: bytes) -> None:
    """A section that closes a fence or comment left open above it would be swallowed, and seem to vanish."""
    data = files.read(path, if_missing)
    joined = markdown.appended(data, section)
    may_close = any(sign in section for sign in (b"```", b"~~~", b"-->"))
    if may_close and all(record.start < len(data) for record in read_records(joined)):
        raise InspectorError(f"An unclosed code fence or comment in {path} would hide this entry. Close it first.")
    files.write(path, joined, root.folder)


def unlisted(index: bytes, identities: Set[str]) -> bytes:
    for line in reversed(list(_INDEX_LINE.finditer(index))):
        if line[1].decode("utf-8", "replace") in identities:
            index = markdown.removed(index, *line.span())
    return index


def _refuse(candidate: Candidate, done: str, faults: list[Fault]) -> None:
    if faults:
        raise Refused(f"{candidate.id} cannot be {done}. {' '.join(fault.message for fault in faults)}")


def _is_mark(field: Field) -> bool:
    return field.key == "status" and bool(OUR_STATUS.match("\n".join(field.parts)))


def _line(label: str, value: str) -> bytes:
    return markdown.encode(f"- {label}: {value}\n", b"")


def _closed(text: bytes) -> bytes:
    """Whole lines, all with one ending, so that pieces can be joined."""
    return b"".join(line + b"\n" for line in text.splitlines())
