"""A moment as a person or an export writes it."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo

from inspector.model import InspectorError
from inspector.plugins.recall.dates import periods, undated

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_COMPACT = re.compile(r"(?P<day>(?:19|20)\d{6})(?P<clock>\d{4}|\d{6})?")
_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(utc|gmt|z)? ?([+-]\d\d:?\d\d)?", re.IGNORECASE
)
_FILLER = re.compile(r"\b(?:at|on|the|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b|[|,. ]")
_UNIX_SECONDS = (1e8, 1e10)  # from 1973 to 2286; a smaller number is a year, a count or a spreadsheet's day


def parse_time(value: object) -> datetime:
    """ISO 8601, Unix seconds or milliseconds, or a day in words. Without an offset it is this machine's time."""
    written = str(value).strip()
    if type(value) in (str, int, float):
        with suppress(ValueError, OverflowError, OSError):
            moment = _in_digits(written) if _NUMBER.fullmatch(written) else _in_iso(written) or _in_words(written)
            moment.astimezone(UTC)  # it must be possible to compare it
            return moment if moment.tzinfo else moment.astimezone()
    raise InspectorError(
        f"{written[:60]!r} is not a time that can be read for sure. Write it as 2026-03-04 or 2026-03-04T09:30:00Z."
    )


def _in_digits(digits: str) -> datetime:
    if compact := _COMPACT.fullmatch(digits.removesuffix(".0")):
        return datetime.fromisoformat(f"{compact['day']}T{compact['clock'] or '0000'}")
    for seconds in (float(digits), float(digits) / 1000):
        if _UNIX_SECONDS[0] <= seconds < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(seconds, UTC).astimezone()
    raise ValueError("neither a day nor Unix time")


def _in_iso(value: str) -> datetime | None:
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        return None


def _in_words(value: str) -> datetime:
    words = _CLOCK.sub(" ", value, count=1)
    ((first, last),) = periods(words, date.today())
    if first != last or _FILLER.sub("", undated(words)):
        raise ValueError("not one day, or more than a day and a clock")
    clock = _CLOCK.search(value)
    return datetime.combine(date.fromordinal(first), _time_of(clock) if clock else time())


def _time_of(clock: re.Match[str]) -> time:
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    half, universal, offset = clock.groups()[3:]
    if half:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    zone: tzinfo | None = datetime.strptime(offset, "%z").tzinfo if offset else UTC if universal else None
    return time(hour, minute, second, tzinfo=zone)
