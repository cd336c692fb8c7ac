"""The days that a text speaks of: "4 March 2026", "in June", "last week", "2026年3月"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple


class Period(NamedTuple):
    """A run of days, as ordinals, with both ends included."""

    first: int
    last: int


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAYS_BACK = {"today": 0, "tonight": 0, "this morning": 0, "yesterday": 1, "last night": 1, "tomorrow": -1}
_DAYS_BACK |= {"今天": 0, "昨天": 1, "前天": 2, "明天": -1}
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
