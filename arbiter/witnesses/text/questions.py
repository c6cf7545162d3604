"""Where a question's answer is to be found."""

from dataclasses import dataclass

from arbiter.witnesses.heads import built_in
from arbiter.witnesses.text.embedder import Embedder


@dataclass(frozen=True, kw_only=True)
class QuestionKind:
    """Probabilities that sum to one."""

    seen: float
    """In what a picture shows."""
    read: float
    """In print within a picture, which needs high resolution."""
    said: float
    """In a recording's words."""
    heard: float
    """In a recording's sounds."""
    anything: float
    """In whichever media is attached: "What is this?"."""
    elsewhere: float
    """In no media: a record, a rule, another time or place."""


def classify(embedder: Embedder, question: str) -> QuestionKind:
    """Classify `question` by its meaning, with the head that `training/fit_questions.py` fits."""
    return QuestionKind(**built_in("questions").probabilities(embedder.features([question])[0]))
