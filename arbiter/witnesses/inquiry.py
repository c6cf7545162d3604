"""What the local witness asks of each kind of media, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from arbiter.case import Case
from arbiter.evidence import Scores, Testimony
from arbiter.witnesses.language.requests import QuestionKind


@dataclass(frozen=True, kw_only=True)
class Inquiry:
    """A case, prepared for examination."""

    case: Case
    kind: QuestionKind
    context: str
    """The passages as the joint branch sees them."""


class Examination(Protocol):
    """One kind of media at work on one inquiry."""

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the branches' own short answers, the media's first, given those claimed."""

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
