"""What the caller gets back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, TypeAlias

from pydantic_core import to_jsonable_python

Trust: TypeAlias = Literal["low", "normal", "high", "authoritative"]
Action: TypeAlias = Literal["pass", "repair", "annotate", "hold", "block"]


class Outcome(StrEnum):
    """How a decision fell."""

    AGREED = "agreed"
    """No conflict was found; the answer is untouched."""
    MEDIA_WINS = "media_wins"
    """There is a conflict, and the answer follows the media."""
    TEXT_WINS = "text_wins"
    """There is a conflict, and the answer follows a source that the policy trusts more."""
    UNRESOLVED = "unresolved"
    """There is a conflict that the evidence cannot settle; the answer is untouched."""
    OUT_OF_SCOPE = "out_of_scope"
    """The media cannot answer the question; the answer is untouched."""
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


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One arbitration, as it was committed to the log."""

    id: str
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
    media_answer: str | None = None
    """What the media alone supports, if it can answer the question."""
    conflicts: tuple[Conflict, ...] = ()
    scores: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Each branch's log-probability for each candidate."""
    span: tuple[float, float] | None = None
    """The seconds of a recording that the decision rests on."""
    policy: str
    shadow: bool = False
    """If true, `outcome` is what enforcing would give, and `answer` is the unguarded one."""
    warnings: tuple[str, ...] = ()
    """What limits this decision's worth, such as a calibration made for another model."""

    def to_dict(self) -> dict[str, Any]:
        """Return the decision as JSON-ready values."""
        return dict(to_jsonable_python(self))


def ids_in(text: str) -> list[str]:
    """Return whatever in `text` has the form of a decision's id."""
    return re.findall(r"\b[0-9a-f]{32}\b", text)
