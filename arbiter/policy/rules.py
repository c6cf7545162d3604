"""Rules that match a source by name and age."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    WithJsonSchema,
    model_validator,
)

from arbiter.case import Context, Origin
from arbiter.decision import Trust

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_629_800, "y": 31_557_600}
_UNITS = "s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|mo|months?|y|years?"
_DURATION = rf"^(\d{{1,10}}(?:\.\d+)?) ?({_UNITS})$"
_CLOCK_SKEW = timedelta(minutes=5)
_LONGEST_TOOL = 256


def parse_duration(value: object) -> timedelta:
    """Read "30s" or "2 weeks". Raises `ValueError`."""
    if isinstance(value, timedelta):
        return value
    if found := re.fullmatch(_DURATION, str(value).lower()):
        unit = "mo" if found[2].startswith("mo") else found[2][0]
        if not str(value).endswith("M"):
            return timedelta(seconds=min(float(found[1]) * _SECONDS[unit], 9e9))
    raise ValueError("write a number and a unit, such as 30s, 15min, 12h, 7d, 2w, 6mo or 1y")


def parse_retention(value: object) -> timedelta:
    """Read an age past which records are erased. Raises `ValueError`."""
    if re.fullmatch(r"[\d. ]+[mM]", str(value)):
        raise ValueError("m could be minutes or months: write min or mo")
    return parse_duration(value)


def _listed(value: object) -> object:
    if isinstance(value, list) and len(value) == 1 and ";" in str(value[0]):
        value = value[0]  # YAML reads "[a; b]" as one item.
    return re.split("[,;]", value) if isinstance(value, str) else value


def _as_word(value: object) -> object:
    """An answer such as 2 is a word, though YAML reads it as a number."""
    if isinstance(value, str):  # A word processor's curly quotes are no quotes to YAML.
        return re.sub(r"^[\u201c\u201e\u2018](.*)[\u201d\u201c\u2019]$", r"\1", value.strip())
    return str(value).lower() if isinstance(value, int | float) else value


Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration),
    PlainSerializer(
        lambda span: f"{span.total_seconds():.6f}".rstrip("0").rstrip(".") + "s", when_used="json"
    ),
    WithJsonSchema({"type": "string", "pattern": _DURATION}),
]
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
OneOrMore = BeforeValidator(_listed, json_schema_input_type=str | list[str])
Name = Annotated[str, Field(min_length=1), BeforeValidator(_as_word)]
Answer = Annotated[
    str, Field(min_length=1), BeforeValidator(_as_word, json_schema_input_type=str | float | bool)
]


def matches(name: str, pattern: str) -> bool:
    """Tell whether a source, tool or host fits a pattern, whatever its letter case or spacing."""
    return fnmatchcase(_plain(name), _plain(pattern))


def names_tool(name: str, pattern: str, *, surely: bool = False) -> bool:
    """Tell whether a tool fits a pattern, also behind the prefix of a server or namespace.

    A single underscore or hyphen also joins words: `refund*` fits `billing_refund`, but not
    `surely`, since it fits `get_refund_status` in the same way.
    """
    ends = r"__|[.:/]" if surely and "*" in pattern else r"[_.:/-]"
    starts = [0, *(found.end() for found in re.finditer(ends, name[:_LONGEST_TOOL]))]
    return name == pattern or any(matches(name[start:], pattern) for start in starts)


@lru_cache(4096)
def _plain(name: str) -> str:
    return re.sub(r"\s*:\s*", ":", unicodedata.normalize("NFC", name).strip().casefold())


class Section(BaseModel):
    """A part of a policy file."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_is_default(cls, given: object) -> object:
        if not isinstance(given, Mapping):
            return given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}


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


class ToolRule(Section):
    """How the arguments of some tools are checked."""

    match: Name
    """A tool's name, in any letter case; `*` stands for any characters."""
    confirm: Annotated[tuple[Name, ...], OneOrMore] = ()
    """The tool runs only if the media confirms these arguments."""
    ignore: Annotated[tuple[Name, ...], OneOrMore] = ()
    """Arguments that claim nothing about the media, such as a search's."""

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        if not self.confirm and not self.ignore:
            raise ValueError("name the arguments to confirm or to ignore")
        return self


def _is_fresh(moment: datetime | None, age: timedelta, now: datetime) -> bool:
    return moment is not None and -_CLOCK_SKEW <= now - moment <= age
