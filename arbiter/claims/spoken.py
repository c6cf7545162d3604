"""Figures as people say them, in the same typed form as written ones."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from babel.dates import get_day_names
from text_to_num import alpha2digit

from arbiter.claims.dates import Day
from arbiter.claims.figures import Figure, figures_in

_SIGN = r"(?:\d|[A-Z](?![a-z'])|[Oo]h\b)"
_SPELT = re.compile(
    rf"(?<![\w$£€'.:-])(?<!\d,){_SIGN}(?:(?:[,.]? |-){_SIGN}){{2,}}(?![\w:]|[.,]\d)"
)
_REPEATED = re.compile(r"\b(double|triple) (\d|oh)\b", re.IGNORECASE)
_CLOCK = re.compile(
    r"\b(?:a )?(quarter|half|\d?[05](?: minutes)?)[ -](past|after|to)[ -]"
    r"(1[0-2]|[1-9])\b(?![.,:]\d)",
    re.IGNORECASE,
)
_HOUR = r"(?<![\d$£€.,:])(1[0-2]|[1-9])(?:[ .:]?([0-5]\d))?"
_PART_OF_DAY = re.compile(
    rf"{_HOUR}(?: o'clock)? (?:in the|at|this) (morning|afternoon|evening)", re.IGNORECASE
)
_IN_PAIRS = re.compile(
    r"(?<![\d.,:-])(\d\d?) ([1-9]\d|0\d)(?![\d:-]|[.,]\d|th|st|nd|rd| ?[ap]\.?m)"
)
# A first, second or third that has a word after it is seldom a day.
_ORDINAL = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b(?! [A-Z1])(?:(?<![\D][123]..)|(?! (?!of)[a-z]))")
WEEKDAYS = tuple(get_day_names("wide", locale="en")[day] for day in range(7))
_OFFSETS = {"day after tomorrow": 2, "tomorrow": 1, "today": 0, "tonight": 0, "yesterday": -1}
_RELATIVE = re.compile(rf"\b(?:{'|'.join((*WEEKDAYS, *_OFFSETS))})\b", re.IGNORECASE)


def as_typed(speech: str) -> str:
    """Return a transcript with its numbers, codes and times as a person would type them."""
    text = re.sub(r"\b[Aa] (?=hundred|thousand)", "one ", speech)
    text = re.sub(
        r"(?i)\b(zero|oh)\b(?=,? (?:one|two|three|four|five|six|seven|eight|nine)\b)", r"\1,", text
    ).replace(",,", ",")
    text = alpha2digit(text, "en", threshold=0)
    text = re.sub(r"(\d+\.\d+) (10{6}|10{9})\b", lambda m: f"{Decimal(m[1]) * int(m[2]):.0f}", text)
    text = re.sub(r"(?i)(?<=\b(?:this|that) )1\b(?![.,:]?\d)", "one", text)
    text = _REPEATED.sub(lambda m: " ".join([m[2]] * (2 + (m[1].lower() == "triple"))), text)
    text = _SPELT.sub(_joined, text)
    text = _CLOCK.sub(_clock, text)
    text = _PART_OF_DAY.sub(
        lambda m: f"{m[1]}:{m[2] or '00'} {'am' if m[3] == 'morning' else 'pm'}", text
    )
    text = re.sub(
        rf"{_HOUR} ?([ap])\.? ?m\b\.?",
        lambda m: f"{m[1]}:{m[2] or '00'} {m[3]}m",
        text,
        flags=re.IGNORECASE,
    )
    text = re.sub(r"\b(\d\d?) o'clock", r"\1:00", text)
    text = re.sub(
        r"\$?(\d[\d,]*) (?:dollar|buck)s? (?:and )?(\d\d?) cents?",
        lambda m: f"${m[1]}.{int(m[2]):02}",
        text,
    )
    text = re.sub(r"\$?(\d[\d,.]*) (?:dollar|buck)s?\b", r"$\1", text)
    text = re.sub(r"(?<=\d)-(?=[a-z]{3})", " ", text)
    days = {
        at for day in figures_in(text) if day.kind == "date" for at in range(day.start, day.end)
    }
    return _IN_PAIRS.sub(lambda m: m[0] if m.start() in days else m[1] + m[2], text)


def spoken_figures(typed: str, today: date | None) -> list[Figure]:
    """Return the figures in a transcript. "Tuesday" has no reading unless `today` is known."""
    found = list(_days(typed, today))
    for figure in figures_in(typed):
        if (
            not any(day.start <= figure.start < day.end for day in found if day.text[0].isdigit())
            or figure.kind == "date"
        ):
            found = [f for f in found if not figure.start <= f.start < figure.end]
            found += [figure, *_other_hearings(figure)]
    return sorted(found, key=lambda figure: figure.start)


def _joined(found: re.Match[str]) -> str:
    code = re.sub(r"\W", "", re.sub("[Oo]h", "0", found[0]))
    return code if any(map(str.isdigit, found[0])) else found[0]


def _clock(found: re.Match[str]) -> str:
    word, hour = found[1].lower(), int(found[3])
    minutes = {"quarter": 15, "half": 30}.get(word) or int(word.split()[0])
    if found[2].lower() != "to":
        return f"{hour}:{minutes:02}"
    # "5 to 7" is likelier a range.
    is_range = word.isdigit() and minutes < hour
    return found[0] if is_range or not 0 < minutes < 30 else f"{hour - 1 or 12}:{60 - minutes}"


def _days(text: str, today: date | None) -> Iterator[Figure]:
    for found in _ORDINAL.finditer(text):
        if 1 <= int(found[1]) <= 31:
            readings = frozenset({Day(None, None, int(found[1]))})
            yield (
                day := Figure(kind="date", start=found.start(), text=found[0], readings=readings)
            )
            yield replace(day, kind="number", readings=frozenset({Decimal(found[1])}))
    for found in _RELATIVE.finditer(text):
        days: list[date] = []
        if today and found[0].title() in WEEKDAYS:
            # People differ on which week "next Tuesday" is in, and "on Tuesday" may be past.
            near = (today + timedelta(offset) for offset in range(-7, 15))
            days = [day for day in near if WEEKDAYS[day.weekday()] == found[0].title()]
            if text[: found.start()].lower().endswith(("next ", "this ")):
                days = [day for day in days if day >= today]
        elif today:
            days = [today + timedelta(_OFFSETS[found[0].lower()])]
        readings = frozenset(Day(day.year, day.month, day.day) for day in days)
        yield Figure(kind="date", start=found.start(), text=found[0], readings=readings)


def _other_hearings(figure: Figure) -> Iterator[Figure]:
    """Nothing in the sound of "twelve fifty" tells 1250 from 12.50 or 12:50."""
    if figure.currencies or not (found := re.fullmatch(r"(\d\d?)[.:]?(\d\d)", figure.text)):
        return
    first, second = int(found[1]), int(found[2])
    amounts: frozenset[Hashable] = frozenset({Decimal(100 * first + second) / n for n in (1, 100)})
    if second:
        yield replace(figure, kind="number", readings=amounts)
    if figure.kind == "number" and first <= 12 and second < 60:
        minutes = frozenset(60 * hour + second for hour in (first % 12, first % 12 + 12))
        yield replace(figure, kind="time", readings=minutes)
