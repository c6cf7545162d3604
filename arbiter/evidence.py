"""What the witnesses found: everything that the gate needs, with no model attached."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from arbiter.case import Case

Scores: TypeAlias = tuple[float, ...]
"""Log-probabilities, one for each candidate."""

Modality: TypeAlias = Literal["image", "speech", "sound", "audio"]

STATED = 0.5
"""The confidence from which a statement is taken to claim something."""


def best(scores: Iterable[float]) -> int:
    """Return the index of the highest score, the first in a tie."""
    return max(enumerate(scores), key=lambda pair: pair[1])[0]


def leaning(candidates: Sequence[str], answer: str, margin: float = 9.0) -> Scores:
    """Return scores in which `answer` leads every other candidate by `margin`."""
    total = math.log1p((len(candidates) - 1) * math.exp(-margin))
    return tuple(-total - margin * (candidate != answer) for candidate in candidates)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """What one stretch of a passage says about the question, read without the media."""

    passage: int
    """Its index in the case."""
    quote: str
    """The passage's own words that carry the claim."""
    scores: Scores
    confidence: float
    """The probability that it states an answer at all."""


@dataclass(frozen=True, kw_only=True)
class Testimony:
    """One witness's account of the media."""

    modality: Modality
    branches: Mapping[str, Scores]
    """Every branch that was run: `reference` and, if a question was asked, `joint`."""
    support: Scores
    """The best estimate of what the media alone shows."""
    media: tuple[str, ...] = ()
    """Digests of the media examined."""
    relevance: float = 1.0
    """The probability that this media can answer the question."""
    flaw: str | None = None
    """Why the media is weak evidence, as a clause: "the picture is too dark"."""
    obstacle: str | None = None
    """Why this witness could not check, as a clause: "the speech is not in English"."""
    span: tuple[float, float] | None = None
    """The seconds of a recording that the account rests on."""
    transcript: str | None = None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that is known about one case."""

    candidates: tuple[str, ...]
    testimonies: tuple[Testimony, ...]
    claims: tuple[Claim, ...] = ()
    models: Mapping[str, str] = field(default_factory=dict)
    """The name and revision of the model in each role."""
    posed: str | None = None
    """The question that the witness put to test a statement, if nobody had asked one."""
    gap: str | None = None
    """Why a claim may have been missed, as a clause: "some of the text is not in English"."""


class Witness(Protocol):
    """Anything that examines a case. `Arbiter(witness=...)` takes one in place of the models."""

    def examine(self, case: Case) -> Evidence:
        """Score the case's branches and read its passages' claims."""

    def survey(self, case: Case, values: Sequence[str] = ()) -> Sequence[Evidence]:
        """Test what the passages say about the media; with `values`, only what holds one of them.

        The case has no question. Each piece of evidence names the one that was `posed`.
        """

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Learn that these cases are next, in case work on them can be shared."""

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Return the candidate that a reply gives, or None if it gives none."""

    def warm(self) -> None:
        """Load whatever the first case would otherwise wait for."""
