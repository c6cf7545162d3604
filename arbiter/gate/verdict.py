"""The gate's inputs from the policy, and its output."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from arbiter.decision import Action, Conflict, Finding, Outcome, Trust
from arbiter.evidence import Testimony


@dataclass(frozen=True, kw_only=True)
class Standing:
    """What the policy makes of one case's sources."""

    passages: tuple[tuple[str, Trust], ...] = ()
    """Each passage's source and trust."""
    written: Mapping[int, datetime] = field(default_factory=dict)
    """When each dated passage was written."""
    distrusted_media: frozenset[str] = frozenset()
    """Digests of media that may not overrule anything."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Who wins, before it is given an id and logged."""

    outcome: Outcome
    reason: str
    answer: str | None = None
    unguarded_answer: str | None = None
    media_answer: str | None = None
    conflicts: tuple[Conflict, ...] = ()
    findings: tuple[Finding, ...] = ()
    is_firm: bool = False
    """Whether an agreement rests on clear evidence, or on a source that would win without it."""
    testimony: Testimony | None = None
    """The account that the verdict rests on."""
    values: Mapping[str, float] = field(default_factory=dict)
    """The gate's working, for the log."""
    action: Action = "pass"
    holds: tuple[str, ...] = ()
