"""Dates as people and spreadsheets spell them."""

import re
from datetime import datetime

from dateutil.parser import parse

_FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


def parse_date(text: str) -> datetime:
    """Read a date, with or without a time and zone. Raises `ValueError` rather than guess."""
    is_year_first = bool(re.match(r"\s*\d{4}", text))
    try:
        readings = {
            parse(text, default=filler, dayfirst=is_day_first, tzinfos=_zone)
            for filler, is_day_first in zip(_FILLERS, (False, not is_year_first), strict=True)
        }
    except (ValueError, ArithmeticError):
        readings = set()
    if len(readings) != 1:
        cause = "could be more than one day" if readings else "is no date"
        raise ValueError(f"{text[:40]!r} {cause}; write it as 2027-01-31 or 2027-01-31 14:05")
    return readings.pop()


def _zone(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError("a zone's abbreviation is ambiguous")
    return seconds
