"""Reads the days that a text speaks of ("in June", "last week", "2026年3月"), and a moment that is given as a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from inspector.model import InspectorError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAYS_BACK = {"today": 0, "tonight": 0, "this morning": 0, "yesterday": 1, "last night": 1, "tomorrow": -1}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1, "上个": -1, "上": -1, "去": -1, "本": 0, "今": 0}
_UNITS = {"weekend": "week", "周": "week", "月": "month", "年": "year"}
_PARTS = {  # the days of a month
    **dict.fromkeys(("early", "beginning of", "start of"), (1, 10)),
    **dict.fromkeys(("mid", "middle of"), (11, 20)),
    **dict.fromkeys(("late", "end of"), (21, 31)),
    "first week of": (1, 7),
    "second week of": (8, 14),
    "third week of": (15, 21),
    "last week of": (23, 31),
}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_AND_YEAR = rf"(?:(?:, ?| of | ){_YEAR})?"

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_COMPACT = re.compile(r"(?P<day>(?:19|20)\d{6})(?P<clock>\d{4}|\d{6})?")
_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(utc|gmt|z)? ?([+-]\d\d:?\d\d)?", re.IGNORECASE
)
_FILLER = re.compile(r"\b(?:at|on|the|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b|[|,. ]")
_UNIX_SECONDS = (1e8, 1e10)  # from 1973 to 2286; a smaller number is a year, a count or a spreadsheet's day


class Period(NamedTuple):
    """A run of days, as ordinals, with both ends included."""

    first: int
    last: int


_DAYS_BACK |= {"今天": 0, "昨天": 1, "前天": 2, "明天": -1}

_Reader = Callable[[dict[str, str], date], Period]


def periods(text: str, today: date, years: Sequence[int] = ()) -> list[Period]:
    """Every period that `text` names, as said on `today`. A date without a year stands in each of `years`."""
    found: list[Period] = []
    rest = " ".join(text.casefold().split())
    for pattern, read in _FORMS:
        for match in pattern.finditer(rest):
            parts = {name: value for name, value in match.groupdict().items() if value}
            found += _readings(read, parts, today, years or (today.year,))
        rest = pattern.sub("|", rest)  # so that "4 March 2026" is not read again as all of 2026
    return list(dict.fromkeys(found))


def undated(text: str) -> str:
    """The text in lower case, without the words that `periods` reads."""
    rest = " ".join(text.casefold().split())
    for pattern, _ in _FORMS:
        rest = pattern.sub("|", rest)
    return rest


def _readings(read: _Reader, parts: dict[str, str], today: date, years: Sequence[int]) -> Iterator[Period]:
    for year in years:
        try:
            yield read({"year": str(year), **parts}, today)
        except (ValueError, OverflowError):  # such as 31 February
            continue


def _months(year: int, month: int, count: int) -> Period:
    start, end = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count))
    return Period(date(start[0], start[1] + 1, 1).toordinal(), date(end[0], end[1] + 1, 1).toordinal() - 1)


def _calendar(parts: dict[str, str], today: date) -> Period:
    year, name = int(parts["year"]), parts.get("month")
    if "season" in parts:
        return _months(year, _SEASONS[parts["season"]], 3)
    if not name:
        return _months(year, 1, 12)
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    day = date(year, month, int(parts.get("day", 1))).toordinal()
    if "day" in parts:
        return Period(day, day)
    first, last = _PARTS.get(parts.get("part", ""), (1, 31))
    return Period(day + first - 1, min(day + last - 1, _months(year, month, 1).last))


def _named_day(parts: dict[str, str], today: date) -> Period:
    if "weekday" in parts:
        back = (today.weekday() - _WEEKDAYS.index(parts["weekday"][:3])) % 7 or 7
    else:
        back = _DAYS_BACK[parts["name"]]
    return Period(today.toordinal() - back, today.toordinal() - back)


def _ago(parts: dict[str, str], today: date) -> Period:
    unit = _UNIT_DAYS[parts["unit"]]
    middle = today.toordinal() - unit * (_COUNTS.get(parts["count"]) or int(parts["count"]))
    slack = 2 if parts["count"] == "a few" and unit == 1 else unit // 2
    return Period(middle - slack, middle + slack)


def _step(parts: dict[str, str], today: date) -> Period:
    step, unit = _STEPS[parts["step"]], _UNITS.get(parts["unit"], parts["unit"])
    if unit == "year":
        return _months(today.year + step, 1, 12)
    if unit == "month":
        return _months(today.year, today.month + step, 1)
    monday = (today + timedelta(days=7 * step - today.weekday())).toordinal()
    return Period(monday, monday + 6)


def _any(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_FORMS: list[tuple[re.Pattern[str], _Reader]] = [
    (re.compile(rf"(?<![a-z\d]){pattern}"), read)
    for pattern, read in (
        (rf"{_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)", _calendar),
        (rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}{_AND_YEAR}", _calendar),
        (rf"{_MONTH} {_DAY}{_AND_YEAR}", _calendar),
        (rf"(?P<part>{_any(_PARTS)})[ -]{_MONTH}{_AND_YEAR}", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"(?:in|during|of|since|last|this) {_MONTH}", _calendar),  # a bare "may" or "march" is a verb
        (rf"(?P<season>{_any(_SEASONS)}),? (?:of )?{_YEAR}", _calendar),
        (rf"(?:in|during|of|since|year) {_YEAR}", _calendar),
        (rf"{_YEAR}年", _calendar),
        (rf"(?P<name>{_any(_DAYS_BACK)})(?![a-z])", _named_day),
        (r"(?:last|on) (?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b", _named_day),
        (rf"(?P<count>\d{{1,3}}|{_any(_COUNTS)}) (?P<unit>day|week|month|year)s? ago\b", _ago),
        (r"(?P<step>last|past|this|next) (?P<unit>weekend|week|month|year)\b", _step),
        (r"(?P<step>上个|上|本|去(?=年)|今(?=年))(?P<unit>[周月年])", _step),
    )
]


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
