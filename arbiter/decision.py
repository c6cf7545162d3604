"""What the caller gets back."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic_core import to_jsonable_python

type Trust = Literal["ignore", "low", "normal", "high", "authoritative"]
type Action = Literal["pass", "repair", "annotate", "hold", "block"]
TRUSTED = ("high", "authoritative")
"""The levels of trust at which a source can win against the media."""
type Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a picture's width and height."""


class Outcome(StrEnum):
    """How a decision fell."""

    AGREED = "agreed"
    """A claim was confirmed in full, or no claim stands against the answer to a question."""
    MEDIA_WINS = "media_wins"
    """There is a conflict, and the answer follows the media."""
    TEXT_WINS = "text_wins"
    """There is a conflict, and the answer follows a source that the policy trusts more."""
    UNRESOLVED = "unresolved"
    """There is a conflict that the evidence cannot settle; the answer is untouched."""
    OUT_OF_SCOPE = "out_of_scope"
    """The media does not settle the question or claim; the answer is untouched."""
    UNCHECKED = "unchecked"
    """The check could not run, and the policy allows passing; the reason gives the cause."""

    @property
    def is_conflict(self) -> bool:
        """Whether a passage, or its effect on the model, stood against the media."""
        return self.has_winner or self is Outcome.UNRESOLVED

    @property
    def has_winner(self) -> bool:
        """Whether a conflict was settled, for the media or for the text."""
        return self in (Outcome.MEDIA_WINS, Outcome.TEXT_WINS)


CONFLICT_OUTCOMES = tuple(outcome.value for outcome in Outcome if outcome.is_conflict)


_GRAVEST_FIRST = (
    Outcome.MEDIA_WINS,
    Outcome.UNRESOLVED,
    Outcome.TEXT_WINS,
    Outcome.UNCHECKED,
    Outcome.AGREED,
    Outcome.OUT_OF_SCOPE,
)


class Status(StrEnum):
    """What the media says of one claim, the gravest first."""

    CONTRADICTED = "contradicted"
    """The media says otherwise."""
    UNCHECKED = "unchecked"
    """It could not be looked for."""
    CONFIRMED = "confirmed"
    """The media bears out the whole claim."""
    NOT_FOUND = "not_found"
    """It was looked for, and the media does not settle it."""


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What was seen or heard, and where."""

    words: str
    """The words as printed or spoken or, for a scene or a sound, what the local model found."""
    media: tuple[str, ...] = ()
    """The SHA-256 of each file that it comes from."""
    span: tuple[float, float] | None = None
    """The seconds of a recording."""
    speaker: str | None = None
    """Who spoke, such as "channel 2", if the recording's channels differ."""
    page: int | None = None
    """The page that the words are printed on, from 1."""
    box: Box | None = None
    """Where they stand on it."""

    def __str__(self) -> str:
        if self.page:
            return f"{self.words} (page {self.page})"
        where = ", ".join(filter(None, [self.speaker, self.span and clock_span(self.span)]))
        return f"{self.words} ({where})" if where else self.words


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One claim, and what the media says of it."""

    quote: str
    """An exact stretch of the passage."""
    claim: str
    """The quote as it was read: a field has its name, and markup is gone."""
    source: str
    status: Status
    evidence: Observation | None = None
    cause: str | None = None
    """Why it is `unchecked` or `not_found`, if that is known."""
    witness: str | None = None
    """The chat model that looked for it. None for the local models."""


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """A passage's claim that stands against the media."""

    passage: int
    """Its index among the request's passages."""
    source: str
    trust: Trust
    quote: str
    claim: str
    """The answer that the quote gives."""


@dataclass(frozen=True)
class ToolCall:
    """One call that a model wants made."""

    name: str
    arguments: str = "{}"
    """As JSON."""
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})"

    def is_same_as(self, other: ToolCall) -> bool:
        """Tell whether both do the same thing, whatever their ids and the order of arguments."""
        return self.name == other.name and json.loads(self.arguments) == json.loads(other.arguments)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One arbitration, as it was committed to the log."""

    id: str
    call: str | None = None
    """Shared by the decisions of one call. `AuditLog.call` finds them all."""
    time: datetime
    question: str
    answer: str | None
    """The answer to use. None if it is held or blocked, or if no model answered."""
    unguarded_answer: str | None
    """What the model said with the context in front of it."""
    outcome: Outcome
    reason: str
    """Why, in one plain sentence."""
    action: Action = "pass"
    """What the policy does about the outcome."""
    check: str | None = None
    """The id of the standing check whose rules applied."""
    holds: tuple[str, ...] = ()
    """The tools that may not run until a person releases them."""
    tool_calls: tuple[ToolCall, ...] = ()
    """The call that it held, or those of a held reply. A release covers these and no others."""
    media_answer: str | None = None
    """What the media alone supports, if it can answer the question."""
    conflicts: tuple[Conflict, ...] = ()
    findings: tuple[Finding, ...] = ()
    """The claims that this decision dealt with."""
    scores: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Each branch's log-probability for each candidate."""
    span: tuple[float, float] | None = None
    """The seconds of a recording that the decision rests on."""
    policy: str
    shadow: bool = False
    """If true, `outcome` is what enforcing would give, and `answer` is the unguarded one."""
    warnings: tuple[str, ...] = ()
    """What limits this decision's worth, such as a calibration made for another model."""

    @property
    def waits(self) -> bool:
        """Whether it holds a tool or a reply for a person."""
        return bool(self.holds) or self.action == "hold"

    def to_dict(self) -> dict[str, Any]:
        """Return the decision as JSON-ready values."""
        return dict(to_jsonable_python(self))


class Report(tuple[Decision, ...]):
    """The decisions of one call."""

    __slots__ = ()

    @property
    def outcome(self) -> Outcome:
        """The gravest of their outcomes."""
        outcomes = (decision.outcome for decision in self)
        return min(outcomes, key=_GRAVEST_FIRST.index, default=Outcome.OUT_OF_SCOPE)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """One finding for every claim: the gravest, if several decisions dealt with it."""
        return _gravest(finding for decision in self for finding in decision.findings)

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON-ready values."""
        fields = {"outcome": self.outcome, "findings": self.findings, "decisions": tuple(self)}
        return dict(to_jsonable_python(fields))


def _gravest(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    kept: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        key = (finding.source, finding.claim)
        kept[key] = min(kept.get(key, finding), finding, key=lambda f: [*Status].index(f.status))
    return tuple(kept.values())


def clock_span(span: tuple[float, float]) -> str:
    """Return seconds as "0:05 to 1:10"."""
    return " to ".join(f"{int(at) // 60}:{int(at) % 60:02}" for at in span)


def ids_in(text: str) -> list[str]:
    """Return whatever in `text` has the form of a decision's id."""
    return re.findall(r"\b[0-9a-f]{32}\b", text)
