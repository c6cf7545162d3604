"""The parts of a long text that bear on a question."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbiter.claims.sentences import content_words, coverage, statements
from arbiter.claims.values import is_yes_no, words
from arbiter.witnesses.language.embedder import Embedder

_CONTEXT_CHARACTERS = 1500


@dataclass(frozen=True, kw_only=True)
class Relevance:
    """How near one statement comes to a question."""

    similarity: float
    """The cosine of their embeddings."""
    overlap: float
    """The share of the question's words that it holds."""
    names_choice: bool

    @property
    def rank(self) -> float:
        """A single figure to sort by."""
        return self.similarity + 0.3 * self.overlap + 0.3 * self.names_choice


def relevances(
    embedder: Embedder, texts: Sequence[str], question: str, candidates: Sequence[str]
) -> list[Relevance]:
    """Measure every one of `texts` against the question, in time linear in their size."""
    asked = content_words(question)
    named = [] if is_yes_no(candidates) else [set(words(candidate)) for candidate in candidates]
    similarities = embedder.similarity(texts, [question])[:, 0]
    measured = []
    for text, similarity in zip(texts, similarities.tolist(), strict=True):
        present = set(words(text))
        measured.append(
            Relevance(
                similarity=similarity,
                overlap=coverage(asked, text),
                names_choice=any(choice and choice <= present for choice in named),
            )
        )
    return measured


def excerpt(
    embedder: Embedder,
    texts: Sequence[str],
    question: str,
    candidates: Sequence[str],
) -> str:
    """Return `texts` joined or, if they are too long, their most relevant statements."""
    budget = _CONTEXT_CHARACTERS
    if sum(map(len, texts)) <= budget:
        return "\n".join(text.strip() for text in texts)
    parts = list(dict.fromkeys(part for text in texts for part in statements(text)))
    ranks = [relevance.rank for relevance in relevances(embedder, parts, question, candidates)]
    kept = []
    for index in sorted(range(len(parts)), key=lambda index: -ranks[index]):
        if (budget := budget - len(parts[index])) < 0:
            break
        kept.append(index)
    return " ".join(parts[index] for index in sorted(kept))
