"""The parts of a long text that bear on a question."""

from collections.abc import Sequence

from arbiter.claims.sentences import sentences
from arbiter.claims.values import is_yes_no, words
from arbiter.witnesses.language.embedder import Embedder

_CONTEXT_CHARACTERS = 1500
_NAMES_A_CHOICE = 0.3


def ranks(
    embedder: Embedder, texts: Sequence[str], question: str, candidates: Sequence[str] = ()
) -> list[float]:
    """Return how near each text comes to the question, in time linear in their size."""
    if not texts:
        return []
    named = [] if is_yes_no(candidates) else [set(words(candidate)) for candidate in candidates]
    similarities = embedder.similarity(texts, [question])[:, 0].tolist()
    present = (set(words(text)) if named else set() for text in texts)
    return [
        similarity + _NAMES_A_CHOICE * any(choice and choice <= own for choice in named)
        for similarity, own in zip(similarities, present, strict=True)
    ]


def excerpt(
    embedder: Embedder, texts: Sequence[str], question: str, candidates: Sequence[str]
) -> str:
    """Return `texts` joined or, if they are too long, their most relevant sentences."""
    budget = _CONTEXT_CHARACTERS
    if sum(map(len, texts)) <= budget:
        return "\n".join(text.strip() for text in texts)
    parts = list(dict.fromkeys(part for text in texts for part in sentences(text)))
    measured = ranks(embedder, parts, question, candidates)
    kept = []
    for index in sorted(range(len(parts)), key=lambda index: -measured[index]):
        if (budget := budget - len(parts[index])) < 0:
            break
        kept.append(index)
    return " ".join(parts[index] for index in sorted(kept))
