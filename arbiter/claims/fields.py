"""A statement's values: with the names that a record gives them, or as they stand in prose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from text_to_num import alpha2digit

from arbiter.claims.dates import days_without_year
from arbiter.claims.figures import Figure, figures_in
from arbiter.claims.statement import WITHDRAWN, Statement
from arbiter.claims.values import mentions, same_answer

_NEXT_CELL = re.compile(r", (?=[^,:]{1,40}: )")
_WORD = r"[^\W\d_a-z][\w&'\u2019./@-]*"
_CAPITALISED = rf"(?:{_WORD}|\({_WORD}\)(?= {_WORD}))"
# Short words join the parts of a name: "Relais des Pins", "Bank of Elmira".
_PROPER_NAME = re.compile(
    rf"(?<![\w'-]){_CAPITALISED}(?:(?: (?:&|of|des?|du|la|von|van|am))? {_CAPITALISED})*"
)
_MOST_WORDS = 6


@dataclass(frozen=True)
class Field:
    """A value, and what it is the value of."""

    name: str
    value: str
    sentence: str | None = None
    """The prose that it stands in, if a model had to name it."""
    item: str | None = None
    """The thing that it describes, in a list of several."""
    is_day: bool = False
    """Whether a value such as "4/14" is a date, which only its context shows."""

    @cached_property
    def figure(self) -> Figure | None:
        """The value in typed form, if it is one figure with at most a unit or a time beside it."""
        if self.is_day:
            readings = days_without_year(self.value)
            return Figure(kind="date", start=0, text=self.value, readings=readings)
        first, *more = figures_in(self.value) or (None,)
        if first is None or (more and [f.kind for f in (first, *more)] != ["date", "time"]):
            return None
        beside = (self.value[: first.start] + self.value[(first, *more)[-1].end :]).split()
        is_alone = (
            not any(map(str.isalpha, self.value[: first.start]))
            and len(beside) < 2
            and "@" not in self.value
        )
        return first if is_alone else None

    @property
    def time(self) -> Figure | None:
        """The time of day that follows a date. Programs write midnight where they know none."""
        times = [f for f in figures_in(self.value)[1:] if f.kind == "time" and f.readings != {0}]
        return times[0] if times else None

    @property
    def title(self) -> str:
        """The name, with the item that it belongs to."""
        return f"{self.name} of {self.item}" if self.item else self.name


def holds_value(text: str, value: str) -> bool:
    """Tell whether a text gives a value: as a figure in any spelling, or else in the same words."""
    if (figure := Field("", value).figure) is None:
        return mentions(text, value)
    return any(found.matches(figure) for found in figures_in(alpha2digit(text, "en", threshold=0)))


def same_value(first: str, second: str) -> bool:
    """Tell whether two values agree, as figures if both are."""
    own, other = Field("", first).figure, Field("", second).figure
    if own and other and own.kind == other.kind:
        return own.matches(other) or other.matches(own)
    return same_answer(first, second)


def without_figures(text: str, values: Sequence[str]) -> str:
    """Return a text with a mark in place of each figure that is one of the values."""
    wanted = [figure for value in values if (figure := Field("", value).figure)]
    for found in reversed(figures_in(text)) if wanted else ():
        if any(found.matches(figure) for figure in wanted):
            text = text[: found.start] + WITHDRAWN + text[found.end :]
    return text


def named_fields(statement: Statement) -> list[Field]:
    """Return the fields of a record's line or a table's row. Prose has none."""
    cells = _NEXT_CELL.split(statement.wording) if statement.blank else [statement.wording]
    pairs = [cell.partition(": ") for cell in cells]
    if not all(value and len(name.split()) <= 2 * _MOST_WORDS for name, _, value in pairs):
        return []
    fields = [Field(name, value.rstrip(".")) for name, _, value in pairs]
    if len(fields) == 1:
        (field,) = fields
        if statement.item:
            return [
                Field(
                    field.name.removesuffix(f" of {statement.item}"),
                    field.value,
                    None,
                    statement.item,
                )
            ]
        # "Note: the caller ordered tea." is a sentence with a label before it.
        is_sentence = statement.wording.endswith(".") and field.value.count(" ") > 2
        is_short = (
            len(field.name.split()) <= _MOST_WORDS >= len(field.value.split()) and not is_sentence
        )
        is_one = field.figure or not any(
            f.kind == "date" or f.is_amount for f in figures_in(field.value)
        )
        return fields if is_one and (is_short or statement.blank) else []
    item = next((field.value for field in fields if not field.figure), None)
    return [Field(f.name, f.value, item=item) if f.figure else f for f in fields]


def loose_values(sentence: str) -> tuple[str, list[str]]:
    """Return a sentence with its numbers in digits, and the figures and proper names in it."""
    sentence = alpha2digit(sentence, "en", threshold=2)
    figures, rest = [], sentence
    for figure in figures_in(sentence):
        if not sentence[: figure.start][-1:].isalpha():
            figures.append(figure.text)
            rest = rest[: figure.start] + "\0" * len(figure.text) + rest[figure.end :]
    # A sentence's first word has a capital in any case.
    names = (
        m[0]
        for m in _PROPER_NAME.finditer(rest)
        if m.start() or (" " in m[0] and m.end() < len(rest))
    )
    kept = (name.strip(".") for name in names if len(name) > 2 and not name.startswith("I'"))
    return sentence, list(dict.fromkeys([*figures, *kept]))
