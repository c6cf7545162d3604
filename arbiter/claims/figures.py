"""The dates, times, amounts and codes in a text, each in one typed form that code can compare."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal

from babel.numbers import NumberFormatError, parse_decimal

from arbiter.claims import dates
from arbiter.claims.currencies import currencies_of, mark_pattern

type Kind = Literal["date", "time", "number", "code"]

_NUMBER = (
    r"(?:\d{1,3}(?: \d{3})+(?:,\d\d?|\.\d\d)?(?![.,]?\d)|\d+(?:[.,'\u2019]\d+)*|(?<![\w.])\.\d+)"
)
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}  # Powers of ten.
_SCALE = r"(?i:k|m|bn| thousand| million| billion)\b"
_CODE = re.compile(r"(?<!\w)(?<!\d[.,])(?=[\w/-]*\d)[^\W_]++(?:[-/][^\W_]++)*+(?![.,]\d)", re.ASCII)
_GROUPED = re.compile(
    r"(?<![\w.,/-])(?:[A-Z]{2} )?(?:(?=[A-Z]*\d)[A-Z\d]{2,4} ){2,}"
    r"(?=[A-Z]*\d)[A-Z\d]{1,4}(?![\w/-]|[.,]\d)"
)
_WITH_UNIT = re.compile(r"\d+(?:[a-z]{0,3}|[A-Z]{1,2})|[xX]\d+")
_SPACES = str.maketrans("\xa0\u202f\u2009\u2011\uff1a\uff0c", "   -:,")
_LONGEST_NUMBER = 24


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A value as it stands in a text."""

    kind: Kind
    start: int
    text: str
    readings: frozenset[Hashable]
    """All that it may mean: "10/03/18" has several readings."""
    currencies: frozenset[str] = frozenset()
    """Those that its sign may mean."""
    is_percent: bool = False

    @property
    def end(self) -> int:
        """Where it ends in the text."""
        return self.start + len(self.text)

    @property
    def is_amount(self) -> bool:
        """Whether it has decimals or a currency, as a count or a reference number has not."""
        has_decimals = bool(re.search(r"\d[.,]\d", self.text))
        return self.kind == "number" and (has_decimals or bool(self.currencies))

    @property
    def names_a_day(self) -> bool:
        """Whether it is a date that gives its day, as "March 2024" does not."""
        return any(isinstance(reading, dates.Day) and reading.day for reading in self.readings)

    def may_share_currency(self, other: Figure) -> bool:
        """Tell whether nothing in their signs sets two amounts apart."""
        return not (self.currencies and other.currencies) or bool(
            self.currencies & other.currencies
        )

    def matches(self, other: Figure) -> bool:
        """Tell whether some reading of it bears out `other`. Currencies are compared apart."""
        if self.kind == other.kind == "date":
            is_as_exact = self.names_a_day or not other.names_a_day
            return is_as_exact and any(
                dates.same_day(a, b) for a in self.readings for b in other.readings
            )
        if {self.kind, other.kind} == {"code", "date"}:  # "4/14" is either.
            return self.text == other.text
        if {self.kind, other.kind} == {"code", "number"}:
            is_amount = self.is_amount or other.is_amount
            return not is_amount and squeezed(self.text) == squeezed(other.text)
        return self.kind == other.kind and not self.readings.isdisjoint(other.readings)


def squeezed(text: str) -> str:
    """Return only the letters and digits, in one case."""
    return "".join(filter(str.isalnum, text.casefold()))


def same_series(first: Figure, second: Figure) -> bool:
    """Tell whether two codes start alike: both with a digit, or with the same letter."""
    own, other = (squeezed(code.text)[:1] for code in (first, second))
    return own == other or (own + other).isdigit()


@lru_cache(8192)
def figures_in(text: str) -> tuple[Figure, ...]:
    """Return the figures of a short text, in order."""
    found: list[Figure] = []
    left = text.translate(_SPACES)
    finders: tuple[Callable[[str], Iterator[Figure]], ...] = (
        _dates,
        _times,
        _money,
        _grouped_codes,
        _codes,
        _numbers,
    )
    for finder in finders:
        for figure in list(finder(left)):
            found.append(figure)
            left = left[: figure.start] + "\0" * len(figure.text) + left[figure.end :]
    return tuple(sorted(found, key=lambda figure: figure.start))


def in_one_order(figures: Sequence[Figure]) -> list[Figure]:
    """Return one document's figures, without the readings of dates that the others rule out."""
    numeric = {
        f: int(m[1])
        for f in figures
        if f.kind == "date" and (m := re.fullmatch(r"(\d\d?)\W\d+\W\d+", f.text))
    }

    def readings(figure: Figure, *, day_first: bool) -> frozenset[Hashable]:
        days = (day for day in figure.readings if isinstance(day, dates.Day))
        return frozenset(d for d in days if (d.day if day_first else d.month) == numeric[figure])

    orders = [o for o in (True, False) if all(readings(f, day_first=o) for f in numeric)]
    points = [
        m[1] for f in figures if f.is_amount and (m := re.search(r"\d([.,])\d\d(?!\d)", f.text))
    ]
    if True in orders and points.count(",") > max(1, 2 * points.count(".")):
        orders = [True]  # No country that writes a decimal comma puts the month first.
    if len(orders) != 1:
        return list(figures)
    # A short date may also start with its year, so only the other order is ruled out.
    others = {
        f: readings(f, day_first=not orders[0]) - readings(f, day_first=orders[0]) for f in numeric
    }
    return [replace(f, readings=f.readings - others[f]) if f in others else f for f in figures]


def _dates(text: str) -> Iterator[Figure]:
    for found, days in dates.days_in(text):
        yield Figure(kind="date", start=found.start(), text=found[0], readings=days)


def _times(text: str) -> Iterator[Figure]:
    for found, minutes in dates.times_in(text):
        yield Figure(kind="time", start=found.start(), text=found[0], readings=minutes)


@cache
def _money_pattern() -> re.Pattern[str]:
    mark = mark_pattern()
    # In "2 $5.00" the sign belongs to the number after it.
    return re.compile(
        rf"({mark})(?:(?<=[^\W\d])\.)? ?-?({_NUMBER})({_SCALE})?"
        rf"|(?<![\d.,])({_NUMBER}) ?({mark})(?!\d)"
    )


def _money(text: str) -> Iterator[Figure]:
    for found in _money_pattern().finditer(text):
        sign, digits = found[1] or found[5], found[2] or found[4]
        readings = _amounts(digits.replace(" ", "") if found[1] else digits)
        if re.fullmatch(r"\d+,\d{3}" if found[1] else r"\d+\.\d{3}", digits):
            readings = frozenset(sorted(readings)[-1:])  # "$1,250" and "1.250 €" are thousands.
        if power := _SCALES.get((found[3] or "").strip().lower()):
            readings = frozenset(reading.scaleb(power) for reading in readings)
        if readings:
            yield Figure(
                kind="number",
                start=found.start(),
                text=found[0],
                readings=readings,
                currencies=currencies_of(sign),
            )


def _grouped_codes(text: str) -> Iterator[Figure]:
    for found in _GROUPED.finditer(text):
        if sum(map(str.isdigit, found[0])) >= 8 and re.search(r"\b(?=\w*\d)\w{4}\b", found[0]):
            yield _code(found)


def _codes(text: str) -> Iterator[Figure]:
    for found in _CODE.finditer(text):
        if len(found[0]) > 2 and not _WITH_UNIT.fullmatch(found[0]):
            yield _code(found)


def _code(found: re.Match[str]) -> Figure:
    readings = frozenset({squeezed(found[0])})
    return Figure(kind="code", start=found.start(), text=found[0], readings=readings)


def _numbers(text: str) -> Iterator[Figure]:
    for found in re.finditer(rf"({_NUMBER})( ?%)?", text):
        if readings := _amounts(found[1]):
            yield Figure(
                kind="number",
                start=found.start(),
                text=found[0],
                readings=readings,
                is_percent=bool(found[2]),
            )
        else:
            yield _code(found)


def _amounts(digits: str) -> frozenset[Decimal]:
    """Read a number in each convention that it fits. "2 150.00" may also be two numbers."""
    readings: set[Decimal] = set()
    spellings = {re.sub("[ '\u2019]", "", digits)}
    if "," not in digits:
        spellings.add(digits.rpartition(" ")[2])
    for spelling in spellings if len(digits) <= _LONGEST_NUMBER else ():
        whole, mark, decimals = re.split(r"([.,])(?=\d+$)|$", spelling, maxsplit=1)
        for locale, point in (("en", "."), ("de", ","), ("en_IN", ".")):
            if point in whole:
                continue
            with suppress(NumberFormatError):
                # Strict parsing checks the grouping, and would refuse a leading zero.
                grouped = (whole if mark == point else spelling).lstrip("0") or "0"
                number = parse_decimal(grouped, locale, strict=True)
                readings.add(number + Decimal(f"0.{decimals}" if mark == point else 0))
    return frozenset(readings)
