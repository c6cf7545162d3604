"""Where a question's answer is to be found."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arbiter.claims.sentences import content_words
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.language.reader import Reader
from arbiter.witnesses.runtime.memo import Memo
from arbiter.witnesses.sounds.heads import built_in

ENCODER = "google/flan-t5-base"
"""The head is fitted on this model's features, whichever reader a policy names."""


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

    @classmethod
    def surely(cls, kind: str) -> Self:
        """Return the kind of a question that Arbiter wrote itself."""
        return cls(**{field.name: float(field.name == kind) for field in fields(cls)})


class QuestionClassifier:
    """Classifies questions by meaning, with the head that `training/fit_questions.py` fits."""

    def __init__(self, embedder: Embedder, encoder: Reader) -> None:
        self._embedder = embedder
        self._encoder = encoder
        self._kinds = Memo[str, QuestionKind](4096)

    def classify(self, *questions: str) -> list[QuestionKind]:
        """Return each question's kind."""
        head = built_in("questions")
        return self._kinds.get(
            questions,
            lambda new: (QuestionKind(**head.probabilities(row)) for row in self.features(new)),
        )

    def features(self, questions: Sequence[str]) -> NDArray[np.float32]:
        """Join two views: the embedder's is of the topic, the encoder's of what is being asked."""
        return np.hstack([self._embedder.features(questions), self._encoder.features(questions)])

    def displacing_word(self, question: str) -> str | None:
        """Return the word that most makes `question` about something else, such as "yesterday"."""
        parts, head = question.split(), built_in("questions")
        places = [place for place, part in enumerate(parts) if content_words(part)][-24:]
        if not places:
            return None
        shortened = [" ".join(parts[:place] + parts[place + 1 :]) for place in places]
        scores = head.log_probabilities(self.features(shortened))
        return parts[places[int(scores[:, head.labels.index("elsewhere")].argmin())]]
