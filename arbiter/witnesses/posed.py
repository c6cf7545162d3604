"""A claim put to the media: the question that tests it, and the evidence that comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbiter.claims.values import YES_NO
from arbiter.evidence import Modality, Scores, Testimony, leaning
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.reading import AnswerReader

_PLAINLY_YES = 2.0  # Log-odds.


@dataclass(frozen=True, kw_only=True)
class Posed:
    """A question, the answer that a claim gives to it, and the media's account."""

    question: str
    claimed: str = "yes"
    candidates: tuple[str, ...] = YES_NO
    testimony: Testimony
    is_whole: bool = True
    """Whether that answer bears out all of the claim."""
    role: str | None = None
    """The role of the model that examined the media."""


def as_questions(language: Language, claims: Sequence[str]) -> list[tuple[str, str]]:
    """Return a yes/no question for each claim, with the claim's answer.

    The question holds no denial, since a small model reads past one.
    """
    lines = [line.rpartition("? ") for line in language.rewrite("question", claims)]
    found = []
    for claim, (words, _, answer) in zip(claims, lines, strict=True):
        question = f"{words}?"
        if answer == "no":  # The writer sometimes answers for itself, so the reader checks.
            yes, no = AnswerReader(language).read([claim], question, YES_NO)[0].scores
            answer = YES_NO[yes - no < _PLAINLY_YES]
        found.append((question, answer) if answer in YES_NO else (whether(claim), "yes"))
    return found


def whether(claim: str) -> str:
    """Return the question that puts a claim as it stands."""
    return f'Is it true that "{claim.rstrip(".")}"?'


def yes_by(odds: float) -> Scores:
    """Return the scores of yes and no, with yes ahead by `odds`."""
    return leaning(YES_NO, YES_NO[odds < 0], abs(odds))


def unchecked(claim: str, modality: Modality, obstacle: str) -> Posed:
    """Return the account of a claim that could not be looked for."""
    even = yes_by(0)
    account = Testimony(
        modality=modality, branches={"reference": even}, support=even, obstacle=obstacle
    )
    return Posed(question=whether(claim), testimony=account)
