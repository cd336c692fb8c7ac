"""How the window, the command line and the reports write dates, counts and places."""

from __future__ import annotations

from datetime import datetime

from inspector.model import SUMMARIES_FOLDER, Entry, Layer, Span

_AROUND_MATCH = 200


def day(time: datetime | None) -> str:
    """`4 March`, in the user's time zone, with the year unless it is this one."""
    if time is None:
        return ""
    try:
        time = time.astimezone()
    except (OverflowError, OSError, ValueError):
        return time.date().isoformat()
    return f"{time.day} {time:%B}" + ("" if time.year == datetime.now().year else f" {time.year}")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dotted(*parts: str | None) -> str:
    """The parts that are not empty, with a dot between them."""
    return " · ".join(part for part in parts if part)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def one_line(text: str, length: int = 160) -> str:
    return clip(" ".join(text[: length * 4].split()), length)


def excerpt(text: str, span: Span | None) -> tuple[str, list[Span]]:
    """The part of a long text around `span`, and where the span is within it."""
    if span is None:
        return clip(text, 2 * _AROUND_MATCH), []
    start, end = max(0, span[0] - _AROUND_MATCH), span[1] + _AROUND_MATCH
    before, after = "…" if start else "", "…" if end < len(text) else ""
    shift = len(before) - start
    return before + text[start:end] + after, [(span[0] + shift, span[1] + shift)]


def place(entry: Entry) -> str:
    """Where an entry stands, without the long generated file names."""
    heading = one_line(entry.section[0].removeprefix("Task Group:"), 60) if entry.section else ""
    if entry.is_sent:
        return dotted("Summary", heading)
    if entry.layer is Layer.NOTES:
        return dotted("Extension", entry.extension) if entry.extension else "Ad-hoc note"
    return dotted("Codex’s summary" if entry.file.startswith(SUMMARIES_FOLDER) else entry.file, heading)


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which JSON and file names allow but UTF-8 does not."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
