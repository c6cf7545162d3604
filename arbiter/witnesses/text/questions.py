"""Where a question's answer is to be found."""

from dataclasses import dataclass

from arbiter.statements import content_words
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


def displacing_word(embedder: Embedder, question: str) -> str | None:
    """Return the word that most makes `question` one about something else, such as "yesterday"."""
    parts, head = question.split(), built_in("questions")
    places = [place for place, part in enumerate(parts) if content_words(part)]
    if not places:
        return None
    shortened = [" ".join(parts[:place] + parts[place + 1 :]) for place in places]
    scores = head.log_probabilities(embedder.features(shortened))
    return parts[places[int(scores[:, head.labels.index("elsewhere")].argmin())]]
