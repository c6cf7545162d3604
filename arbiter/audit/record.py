"""What the log keeps about one decision, and about a person's review of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Self

from arbiter.case import Context, Origin
from arbiter.decision import Action, Decision, Outcome, ToolCall
from arbiter.evidence import Evidence, Usage
from arbiter.gate.verdict import Verdict

type ReviewVerdict = Literal["upheld", "overturned", "released", "refused"]
ANSWERS = ("released", "refused")
"""The verdicts that answer a hold. The others judge a decision, and leave its hold as it is."""


@dataclass(frozen=True)
class Ruling:
    """What the policy made of the evidence, before a wrapped model or a person had a say."""

    outcome: Outcome
    action: Action
    winner: str | None
    holds: tuple[str, ...]

    @classmethod
    def of(cls, verdict: Verdict) -> Self:
        """Return the part of a verdict that a change of policy could change."""
        winner = verdict.answer if verdict.outcome.has_winner else None
        return cls(verdict.outcome, verdict.action, winner, verdict.holds)


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """What became of a wrapped model's call."""

    text: str = ""
    """What the caller got of the model's words."""
    let_through: tuple[ToolCall, ...] = ()
    held: tuple[ToolCall, ...] = ()
    is_complete: bool = True
    """False if a stream broke or was closed early, or if the call failed."""
    withdrawn: tuple[str, ...] = ()
    """What was taken out of the last request: claims, or "the media"."""
    told: str | None = None
    """What was added to it."""


@dataclass(frozen=True, kw_only=True)
class Record:
    """A decision with everything that it was made from, except the media itself."""

    decision: Decision
    policy_revision: str
    subject: str | None = None
    caller: str | None = None
    trace_id: str | None = None
    media: tuple[Origin, ...] = ()
    unread: tuple[str, ...] = ()
    """A digest of each attachment, if they could not be read."""
    passages: tuple[Context, ...] = ()
    choices: tuple[str, ...] = ()
    evidence: Evidence | None = None
    gate: Mapping[str, float] = field(default_factory=dict)
    ruling: Ruling | None = None
    wrapped: bool = False
    """Whether the answer came from someone else's model."""
    replies: tuple[str, ...] = ()
    """A wrapped model's first reply and, if it was asked again, its second."""
    delivery: Delivery | None = None
    seconds: float = 0.0
    timings: Mapping[str, float] = field(default_factory=dict)
    """The seconds that each step took."""

    @property
    def usage(self) -> tuple[Usage, ...]:
        """The requests to a chat witness that it rests on. Other records may share them."""
        opinions = filter(None, [self.evidence, self.evidence and self.evidence.other])
        return tuple({each: 0 for e in opinions for t in e.testimonies for each in t.usage})


@dataclass(frozen=True, kw_only=True)
class Review:
    """A person's verdict on a decision. It is appended; the decision stays as it was."""

    decision_id: str
    reviewer: str
    verdict: ReviewVerdict
    time: datetime
    note: str = ""
    answer: str | None = None
    """The right answer, if the reviewer gave one."""
    claim: str | None = None
    """The one finding that it settles, by its `claim`. `answer` is then "true" or "false"."""
