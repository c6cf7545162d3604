"""A claim put to the media: the question that tests it, and the evidence that comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbiter.claims.values import YES_NO
from arbiter.evidence import Modality, Scores, Testimony, leaning
from arbiter.witnesses.language.interface import Language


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
    found = []
    for claim, line in zip(claims, language.rewrite("question", claims), strict=True):
        question, _, answer = line.rpartition("? ")
        found.append((f"{question}?", answer) if answer in YES_NO else (whether(claim), "yes"))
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
