"""The policy language."""

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from arbiter.case import Case, Context, Origin
from arbiter.decision import Trust
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing
from arbiter.limits import Limits

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_CLOCK_SKEW = timedelta(minutes=5)


def _parse_duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    units = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?"
    if found := re.fullmatch(rf"(\d{{1,9}}(?:\.\d+)?) ?({units})", str(value).lower()):
        return timedelta(seconds=min(float(found[1]) * _SECONDS[found[2][0]], 1e10))
    raise ValueError("write a number and a unit, such as 30s, 15m, 12h, 7d or 2w")


Duration = Annotated[
    timedelta,
    BeforeValidator(_parse_duration),
    PlainSerializer(lambda span: f"{span.total_seconds():.10g}s", when_used="json"),
]
_AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Name = Annotated[str, Field(min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Rule(_Section):
    match: _Name
    """A source name, in any letter case; `*` stands for any characters."""

    def _names(self, source: str) -> bool:
        return fnmatchcase(source.casefold(), self.match.casefold())


def _is_fresh(moment: datetime | None, age: timedelta, now: datetime) -> bool:
    return moment is not None and -_CLOCK_SKEW <= now - moment <= age


class SourceRule(_Rule):
    """How far passages from some sources are trusted."""

    trust: Annotated[Trust, _AnyCase]
    max_age: Duration | None = None
    """An older, undated or future-dated passage does not match."""

    def matches(self, passage: Context, now: datetime) -> bool:
        """Tell whether this rule sets the passage's trust."""
        is_fresh = self.max_age is None or _is_fresh(passage.written_at, self.max_age, now)
        return is_fresh and self._names(passage.source)


class MediaRule(_Rule):
    """Media that counts as weak evidence, however clear it is."""

    older_than: Duration | None = None
    """Spares media known to be newer than this."""

    def matches(self, origin: Origin, now: datetime) -> bool:
        """Tell whether this rule distrusts the media."""
        spared = self.older_than is not None and _is_fresh(origin.captured_at, self.older_than, now)
        return not spared and self._names(origin.source)


class Models(_Section):
    """The local model in each role: a hub name or a path."""

    image: _Name = "HuggingFaceTB/SmolVLM-500M-Instruct"
    reader: _Name = "google/flan-t5-base"
    """A sequence-to-sequence model that reads passages and transcripts."""
    speech: _Name = "openai/whisper-base"
    sound: _Name | None = None
    """A fitted detector or a CLAP model, used beside the built-in alarm detector."""
    audio: _Name | None = None
    """A native audio-language model, used in place of `speech` and `sound`."""


class Calibration(_Section):
    """What `arbiter calibrate` certified, and for which data and models."""

    budget: float
    confidence: float
    media: int
    data: str
    """A digest of the cases."""
    models: dict[str, str]
    gate: GateSettings
    """The certified settings, to notice a later edit."""


class Policy(_Section):
    """A validated policy. Load one with `load_policy`, or build it from keywords."""

    name: _Name = "default"
    description: str = ""
    mode: Annotated[Literal["enforce", "shadow"], _AnyCase] = "enforce"
    """Shadow mode decides and records, and changes nothing."""
    models: Models = Models()
    sources: tuple[SourceRule, ...] = ()
    """The first match wins; a passage that matches none has normal trust."""
    distrust_media: tuple[MediaRule, ...] = ()
    gate: GateSettings = GateSettings()
    on_error: Annotated[Literal["raise", "pass"], _AnyCase] = "raise"
    """When the media or a model fails: raise, or record the call as unchecked and go on."""
    on_unsupported: Annotated[Literal["raise", "pass"], _AnyCase] = "pass"
    """The same, for a language, sound or kind of request that cannot be checked."""
    limits: Limits = Limits()
    calibration: Calibration | None = None

    @model_validator(mode="after")
    def _gacl_has_no_trust(self) -> Self:
        if self.gate.rule == "gacl" and (self.sources or self.distrust_media):
            raise ValueError("the gacl rule ignores trust: remove sources and distrust_media")
        return self

    @property
    def revision(self) -> str:
        """A digest of every setting, inherited ones included."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def calibration_mismatches(self, models: Mapping[str, str]) -> tuple[str, ...]:
        """Say why the calibration's guarantee does not cover a decision made with `models`."""
        if self.calibration is None:
            return ()
        known = self.calibration.models
        causes = ["the gate was changed"] * (self.gate != self.calibration.gate) + [
            f"the {role} model is {name}, not {known.get(role, 'one that was measured')}"
            for role, name in models.items()
            if name.rpartition("@")[2] != known.get(role, "").rpartition("@")[2]
        ]
        return tuple(f"The policy's calibration does not apply: {cause}." for cause in causes)

    def standing(self, case: Case, now: datetime) -> Standing:
        """Look up the trust of each of the case's sources."""

        def trust(passage: Context) -> Trust:
            return next((r.trust for r in self.sources if r.matches(passage, now)), "normal")

        return Standing(
            passages=tuple((passage.source, trust(passage)) for passage in case.passages),
            distrusted_media=frozenset(
                origin.digest
                for origin in case.origins
                if any(rule.matches(origin, now) for rule in self.distrust_media)
            ),
        )
