"""Rules that match a source by name and age."""

import re
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, WithJsonSchema

from arbiter.case import Context, Origin
from arbiter.decision import Trust

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_557_600}
_UNITS = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?|y(?:ears?)?"
_DURATION = rf"^(\d{{1,10}}(?:\.\d+)?) ?({_UNITS})$"
_CLOCK_SKEW = timedelta(minutes=5)


def parse_duration(value: object) -> timedelta:
    """Read "30s" or "2 weeks". Raises `ValueError`."""
    if isinstance(value, timedelta):
        return value
    if found := re.fullmatch(_DURATION, str(value).lower()):
        return timedelta(seconds=min(float(found[1]) * _SECONDS[found[2][0]], 9e9))
    raise ValueError("write a number and a unit, such as 30s, 15m, 12h, 7d, 2w or 1y")


def _as_word(value: object) -> object:
    """An answer such as 2 is a word, though YAML reads it as a number."""
    return str(value) if type(value) in (int, float) else value


Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration),
    PlainSerializer(
        lambda span: f"{span.total_seconds():.6f}".rstrip("0").rstrip(".") + "s", when_used="json"
    ),
    WithJsonSchema({"type": "string", "pattern": _DURATION}),
]
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Name = Annotated[str, Field(min_length=1)]
Answer = Annotated[
    str, Field(min_length=1), BeforeValidator(_as_word, json_schema_input_type=str | float)
]


def matches(name: str, pattern: str) -> bool:
    """Tell whether a source, tool or host fits a pattern, in any letter case."""
    return fnmatchcase(name.casefold(), pattern.casefold())


class Section(BaseModel):
    """A part of a policy file."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class SourceRule(Section):
    """How far passages from some sources are trusted."""

    match: Name
    """A source name, in any letter case; `*` stands for any characters."""
    trust: Annotated[Trust, AnyCase]
    max_age: Duration | None = None
    """An older, undated or future-dated passage does not match."""

    def covers(self, passage: Context, now: datetime) -> bool:
        """Tell whether this rule sets the passage's trust."""
        is_fresh = self.max_age is None or _is_fresh(passage.written_at, self.max_age, now)
        return is_fresh and matches(passage.source, self.match)


class MediaRule(Section):
    """Media that counts as weak evidence, however clear it is."""

    match: Name
    """A source name, in any letter case; `*` stands for any characters."""
    older_than: Duration | None = None
    """Spares media known to be newer than this."""

    def covers(self, origin: Origin, now: datetime) -> bool:
        """Tell whether this rule distrusts the media."""
        spared = self.older_than is not None and _is_fresh(origin.captured_at, self.older_than, now)
        return not spared and matches(origin.source, self.match)


def _is_fresh(moment: datetime | None, age: timedelta, now: datetime) -> bool:
    return moment is not None and -_CLOCK_SKEW <= now - moment <= age
