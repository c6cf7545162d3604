"""Dates and times as people, tills and spreadsheets spell them."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names
from dateutil.parser import parse

_FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
_LANGUAGES = ("en", "en_GB", "de", "fr", "es", "it", "nl", "pt")
# A till may print the time straight after the year.
_YEAR = r"(?:(?:19|20)\d\d|\d\d)(?:(?!\d|[:.,]\d)|(?=\d\d?[:.]\d\d[:. ]))"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_NUMERIC = re.compile(
    rf"(?<![\d/])(?<!\d[.,-])(?:(?:19|20)\d\d([-/.])\d\d?\1\d\d?(?!\d)"
    rf"|\d\d?([-/.])\d\d?\2{_YEAR})(?![-/]\d\d\d)"
)
_TIME = re.compile(
    r"(?<![\d:.,])T?(?P<hour>\d\d?)(?:(?:[:h]|\.(?=\d\d ?[ap]\.?m))"
    r"(?P<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)?"
    r"|(?= ?[ap]\.?m\b))(?: ?(?P<half>[ap])(?:m\b|\.m\b\.?))?(?:Z|\+\d\d:\d\d)?(?!\d)",
    re.IGNORECASE,
)


class Day(NamedTuple):
    """A date, as far as it is given."""

    year: int | None
    month: int | None
    day: int | None


def same_day(first: Hashable, second: Hashable) -> bool:
    """Tell whether two dates agree in all the parts that both of them give."""
    assert isinstance(first, Day) and isinstance(second, Day)
    shared = [a == b for a, b in zip(first, second, strict=True) if a and b]
    return bool(shared) and all(shared)


def days_in(text: str) -> Iterator[tuple[re.Match[str], frozenset[Day]]]:
    """Yield each date in a text, with every day that it may mean."""
    for pattern in (_NUMERIC, *_named_patterns()):
        for found in list(pattern.finditer(text)):
            if days := frozenset(_numeric(found[0]) if pattern is _NUMERIC else _named(found)):
                text = text[: found.start()] + "\0" * len(found[0]) + text[found.end() :]
                yield found, days


def days_without_year(text: str) -> frozenset[Day]:
    """Return the days that a text such as "4/14" would mean. It may as well be a fraction."""
    if not re.fullmatch(r"\d\d?/\d\d?", text):
        return frozenset()
    own = set(map(int, text.split("/")))
    days = _numeric(f"{text}/2000")  # A leap year.
    return frozenset(day._replace(year=None) for day in days if {day.month, day.day} == own)


def times_in(text: str) -> Iterator[tuple[re.Match[str], frozenset[int]]]:
    """Yield each time of day in a text, with every minute of the day that it may mean."""
    for found in _TIME.finditer(text):
        hour, half = int(found["hour"]), (found["half"] or "").lower()
        if half and hour <= 12:
            hours = {hour % 12 + 12 * (half == "p")}
        else:
            is_either = 0 < hour < 12 and not found["hour"].startswith("0")
            hours = {hour, hour + 12} if is_either else {hour}
        if hour < 24:
            yield found, frozenset(60 * each + int(found["minute"] or 0) for each in hours)


def parse_date(text: str) -> datetime:
    """Read a date, with or without a time and zone. Raises `ValueError` rather than guess."""
    is_year_first = bool(re.match(r"\s*\d{4}", text))
    try:
        readings = {
            parse(text, default=filler, dayfirst=is_day_first, tzinfos=_zone)
            for filler, is_day_first in zip(_FILLERS, (False, not is_year_first), strict=True)
        }
    except ValueError, ArithmeticError:
        readings = set()
    if len(readings) != 1:
        cause = "could be more than one day" if readings else "is no date"
        raise ValueError(f"{text[:40]!r} {cause}; write it as 2027-01-31 or 2027-01-31 14:05")
    return readings.pop()


def _zone(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError("a zone's abbreviation is ambiguous")
    return seconds


def _numeric(text: str) -> Iterator[Day]:
    is_iso = text[:4].isdigit()
    for day_first, year_first in ((False, True), (not is_iso, False), (False, False)):
        with suppress(ValueError, ArithmeticError):
            read = parse(text, dayfirst=day_first, yearfirst=year_first)
            yield Day(read.year, read.month, read.day)


@cache
def _months() -> dict[str, int]:
    return {
        name.lower().strip("."): month
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for month, name in get_month_names(width, locale=language).items()
    }


@cache
def _named_patterns() -> list[re.Pattern[str]]:
    # Without a year, another language's abbreviation is likelier an English word: "out", "set".
    plain = [name for name in _months() if len(name) > 3 or name in _english_abbreviations()]
    month, alone = (
        rf"(?<![^\W\d])(?P<month>{'|'.join(names)})(?![^\W\d])" for names in (_months(), plain)
    )
    start, long_year = r"(?<![\d:])(?<!\d[.,])", r"(?P<year>(?:19|20)\d\d)(?!\d)"
    before = rf"{start}{_DAY}\.?[ /-]?(?:of |de )?"
    spellings = (
        rf"{before}{month}\.?,?[ /-]?(?:de )?(?P<year>{_YEAR})(?!th| ?[ap]m)",
        rf"{month}\.?[ /-]?(?:the )?{_DAY}(?:, ?|[ /-]){long_year}",
        rf"{before}{alone}",
        rf"{alone}\.? (?:the )?{_DAY}(?!\w|[.,:]\d)",
        rf"{alone}\.?,? {long_year}",
    )
    return [re.compile(spelling, re.IGNORECASE) for spelling in spellings]


def _english_abbreviations() -> set[str]:
    return {name.lower() for name in get_month_names("abbreviated", locale="en").values()}


def _named(found: re.Match[str]) -> Iterator[Day]:
    year, day = (found.groupdict().get(part) for part in ("year", "day"))
    with suppress(ValueError, KeyError):
        month = _months()[found["month"].lower()]
        read = parse(f"{month}/{day or 1}/{year or 2000}")
        if read.month == month and read.day == int(day or 1):
            yield Day(read.year if year else None, month, read.day if day else None)
