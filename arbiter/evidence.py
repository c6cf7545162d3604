"""What the witnesses found: everything that the gate needs, with no model attached."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from arbiter.case import Case
from arbiter.decision import Box

type Scores = tuple[float, ...]
"""Log-probabilities, one for each candidate."""

type Modality = Literal["image", "print", "speech", "sound", "audio"]

PRECISION = "precision"
"""The entry among an evidence's `models` that says how they computed."""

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
    wording: str | None = None
    """The quote as it was read, which tells two equal cells of a table apart."""
    is_whole: bool = True
    """Whether the answer is all that it claims."""

    @property
    def words(self) -> str:
        """The claim as a reader should see it."""
        return self.wording or self.quote


@dataclass(frozen=True, kw_only=True)
class Usage:
    """One request to a chat model. All the accounts that it gave carry the same one."""

    id: str
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0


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
    speaker: str | None = None
    page: int | None = None
    box: Box | None = None
    transcript: str | None = None
    observed: str | None = None
    """What was seen or heard, in words, where there is no transcript."""
    doubt: float = 0.0
    """A lead over a claim of up to this much settles nothing, as with a count."""
    caution: float = 0.0
    """Added to the bar, where a lead is worth less than it is for a plain question."""
    witness: str | None = None
    """The chat model that gave it. None for the local models."""
    usage: tuple[Usage, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that is known about one case."""

    candidates: tuple[str, ...]
    testimonies: tuple[Testimony, ...]
    claims: tuple[Claim, ...] = ()
    models: Mapping[str, str] = field(default_factory=dict)
    """The name and revision of the model in each role."""
    posed: str | None = None
    """The question that the witness put to test a claim, if nobody had asked one."""
    gap: str | None = None
    """Why a claim may have been missed, as a clause: "some of the text is not in English"."""
    other: Evidence | None = None
    """The opinion that was set aside, if two witnesses were asked."""


@dataclass(frozen=True, kw_only=True)
class Ask:
    """What one turn of a conversation asks."""

    questions: tuple[str, ...] = ()
    """Those that have a short answer."""
    choices: tuple[str, ...] = ()
    """Offered for the last question."""
    comparison: str | None = None
    """A question on whether the media matches the text, which means nothing without the text."""
    tasks: tuple[str, ...] = ()
    """The sentences that ask for an action or a longer reply. They stay in the context."""
    verbatim: tuple[str, ...] = ()
    """The stretches of the turn that only ask, and so are not context."""


class Witness(Protocol):
    """Anything that examines a case. `Arbiter(witness=...)` takes one in place of the models."""

    def examine(self, case: Case) -> Evidence:
        """Score the case's branches and read its passages' claims."""

    def check_claims(self, case: Case, values: Sequence[str] = ()) -> Sequence[Evidence]:
        """Find the passages' claims, and put each to the media.

        The case has no question; each piece of evidence names the one that was `posed`. Given
        `values`, only the sentences that hold one of them are checked, even if they are requests.
        """

    def read_request(self, text: str) -> Ask:
        """Find what a turn asks."""

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Learn that these cases are next, in case work on them can be shared."""

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Return the candidate that a reply gives, or None if it gives none."""

    def warm(self) -> None:
        """Load whatever the first case would otherwise wait for."""
