"""The policy language."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from arbiter.case import Origin
from arbiter.claims.values import YES_NO, asks_yes_no, canonical
from arbiter.evidence import PRECISION
from arbiter.gate.settings import Bar, GateSettings
from arbiter.limits import Limits
from arbiter.policy.examples import Example
from arbiter.policy.rules import (
    Answer,
    AnyCase,
    Duration,
    MediaRule,
    Name,
    OneOrMore,
    Section,
    SourceRule,
    ToolRule,
    parse_retention,
)

type OnConflict = Annotated[Literal["repair", "annotate", "hold", "block"], AnyCase]
type OnUnresolved = Annotated[Literal["annotate", "hold", "block"], AnyCase]
type Address = Annotated[str, Field(pattern=r"^https?://[^/@\s]+(/\S*)?$")]


class Models(Section):
    """The local model in each role: a hub name or a path."""

    image: Name = "HuggingFaceTB/SmolVLM-500M-Instruct"
    reader: Name = "google/flan-t5-large"
    """A sequence-to-sequence model that reads passages and transcripts."""
    language: Name = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    """A causal language model that sorts sentences, and turns claims into questions."""
    speech: Name = "openai/whisper-small"
    sound: Name | None = None
    """A fitted detector or a CLAP model, used beside the built-in alarm detector."""
    audio: Name | None = None
    """A native audio-language model, used in place of `speech` and `sound`."""


class WitnessSettings(Section):
    """A chat model behind an OpenAI-compatible address, which is shown the media."""

    url: Address
    """Such as `http://localhost:11434/v1`. It is logged, so it may hold no password."""
    model: Name
    key_env: Name | None = None
    """The environment variable that holds its key."""
    timeout: Duration = timedelta(minutes=2)
    use: Annotated[Literal["always", "second_opinion"], AnyCase] = "always"
    """In place of the local models, or only for what they leave unsettled."""


class WebhookSettings(Section):
    """An address that is told of each hold."""

    url: Address
    secret_env: Name
    """The environment variable that holds the secret which signs each message."""
    console: Address
    """Where reviewers reach the server, for the link in each message."""


class Calibration(Section):
    """What `arbiter calibrate` certified, and for which data and models."""

    budget: float
    confidence: float
    media: int
    data: str
    """A digest of the cases."""
    models: dict[str, str]
    gate: GateSettings
    """The certified settings, to notice a later edit."""


class StandingCheck(Section):
    """A question that is put to every request with such media."""

    id: Name
    question: Name
    media: Annotated[Literal["image", "audio", "any"], AnyCase] = "any"
    """The media that it is put to. A video has both kinds."""
    choices: Annotated[tuple[Answer, ...], OneOrMore] = ()
    holds: Annotated[tuple[Name, ...], OneOrMore] = ()
    """Tools that may not run without clear evidence, a winning source or a person's release."""
    presumes: Answer | None = None
    """The answer that those tools take for granted. Any other holds them."""
    sources: tuple[SourceRule, ...] = ()
    """Tried before the policy's own `sources`."""
    bars: Mapping[Answer, Bar] = {}
    """The bar for each answer that the media may give, in place of the gate's."""
    on_conflict: OnConflict | None = None
    on_unresolved: OnUnresolved | None = None

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if len(set(map(canonical, self.choices))) != len(self.choices) or len(self.choices) == 1:
            raise ValueError("give at least two different choices, or none")
        self.require_possible([*self.bars, *filter(None, [self.presumes])])
        return self

    def require_possible(self, named: Iterable[str]) -> None:
        """Raise `ValueError` if one of the `named` is no answer that the question can have."""
        answers = self.choices or (YES_NO if asks_yes_no(self.question) else ())
        for answer in named if answers else ():
            if canonical(answer) not in map(canonical, answers):
                raise ValueError(
                    f"{answer!r} is no answer of the check {self.id}: {', '.join(answers)}"
                )

    def applies_to(self, media: Iterable[Origin]) -> bool:
        """Tell whether some of the media is of the check's kind."""
        kinds = {"image" if origin.kind == "document" else origin.kind for origin in media}
        return self.media == "any" or bool(kinds & {self.media, "video"})


class Retention(Section):
    """What the log keeps, and for how long. `arbiter audit prune` applies the ages."""

    media: Annotated[Literal["conflicts", "all", "none"], AnyCase] = "conflicts"
    """The decisions whose media is stored."""
    keep_for: Annotated[Duration, BeforeValidator(parse_retention)] | None = None
    """Forever if left out."""
    keep_conflicts_for: Annotated[Duration, BeforeValidator(parse_retention)] | None = None
    """The same, for decisions that found a conflict. By default `keep_for`."""


class Policy(Section):
    """A validated policy. Load one with `load_policy`, or build it from keywords."""

    name: Annotated[Name, Field(max_length=200)] = "default"
    description: str = ""
    mode: Annotated[Literal["enforce", "shadow"], AnyCase] = "enforce"
    """Shadow mode decides and records, and changes nothing."""
    models: Models = Models()
    witness: WitnessSettings | None = None
    sources: tuple[SourceRule, ...] = ()
    """The first match wins; a passage that matches none has normal trust."""
    distrust_media: tuple[MediaRule, ...] = ()
    """Media that counts as weak evidence."""
    checks: tuple[StandingCheck, ...] = ()
    tools: tuple[ToolRule, ...] = ()
    """Every rule that matches a tool applies."""
    gate: GateSettings = GateSettings()
    on_conflict: OnConflict = "repair"
    """When the media wins a conflict."""
    on_unresolved: OnUnresolved = "annotate"
    """When a conflict cannot be settled."""
    on_error: Annotated[Literal["raise", "pass"], AnyCase] = "raise"
    """When the media or a model fails: raise, or record the call as unchecked and go on."""
    on_unsupported: Annotated[Literal["raise", "pass"], AnyCase] = "pass"
    """The same, for a language, sound or kind of request that cannot be checked."""
    deadline: Duration | None = None
    """A check that takes longer is an error."""
    allow_hosts: Annotated[tuple[Name, ...], OneOrMore] = ()
    """Hosts from which media may be fetched although their addresses are not public."""
    webhook: WebhookSettings | None = None
    retention: Retention = Retention()
    limits: Limits = Limits()
    calibration: Calibration | None = None
    tests: tuple[Example, ...] = Field(default=(), exclude=True)
    """Run by `arbiter policy test`. They are neither inherited nor part of the revision."""

    _text: str = ""
    _files: tuple[Path, ...] = ()

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        per_check = any(check.sources or check.bars for check in self.checks)
        if self.gate.rule == "gacl" and (self.sources or self.distrust_media or per_check):
            raise ValueError("the gacl rule ignores trust: remove sources, distrust_media and bars")
        ids = [check.id for check in self.checks]
        if twice := next((name for name in ids if ids.count(name) > 1), None):
            raise ValueError(f"two checks have the id {twice!r}")
        if len({canonical(check.question) for check in self.checks}) < len(self.checks):
            raise ValueError("two checks ask the same question; use one, with `media: any`")
        for test in self.tests:
            if check := self.check_for("", test.check):
                said = (test.media.shows, test.expect.answer, *(p.says for p in test.passages))
                check.require_possible(filter(None, said))
            if test.check not in (None, *ids):
                raise ValueError(f"the test {test.name!r} names no check of this policy")
        return self

    @property
    def revision(self) -> str:
        """A digest of every setting, inherited ones included."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @property
    def text(self) -> str:
        """The file that the policy was loaded from, if any."""
        return self._text

    @property
    def files(self) -> tuple[Path, ...]:
        """That file, and those that it extends."""
        return self._files

    def check_for(self, question: str, check_id: str | None = None) -> StandingCheck | None:
        """Return the standing check with this id or, failing that, this very question."""
        named = next((check for check in self.checks if check.id == check_id), None)
        alike = (c for c in self.checks if canonical(c.question) == canonical(question))
        return named or next(alike, None)

    def calibration_mismatches(self, models: Mapping[str, str]) -> tuple[str, ...]:
        """Say why the calibration's guarantee does not cover a decision made with `models`."""
        if self.calibration is None:
            return ()
        known = self.calibration.models
        causes = ["the gate was changed"] * (self.gate != self.calibration.gate) + [
            f"the {role} model is {name}, not {known.get(role, 'one that was measured')}"
            for role, name in models.items()
            if role != PRECISION
            and name.rpartition("@")[2] != known.get(role, "").rpartition("@")[2]
        ]
        return tuple(f"The policy's calibration does not apply: {cause}." for cause in causes)
