"""What the log keeps about one decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from arbiter.case import Context, Origin
from arbiter.decision import Decision
from arbiter.evidence import Evidence


@dataclass(frozen=True, kw_only=True)
class Record:
    """A decision with everything that it was made from, except the media itself."""

    decision: Decision
    policy_revision: str
    subject: str | None = None
    media: tuple[Origin, ...] = ()
    passages: tuple[Context, ...] = ()
    choices: tuple[str, ...] = ()
    evidence: Evidence | None = None
    gate: Mapping[str, float] = field(default_factory=dict)
    replies: tuple[str, ...] = ()
    """A wrapped model's first reply and, if it was asked again, its second."""
    seconds: float = 0.0
