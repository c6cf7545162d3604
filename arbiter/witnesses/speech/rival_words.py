"""An ordinary word of a claim that nobody said, and the spoken word that stands in its place."""

import re

import numpy as np

from arbiter.claims.values import mentions, numbers_in
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds

_TRIED = 3
_SAME_KIND = 0.42  # The cosine from which a spoken phrase is an alternative to a written one.
_FITS, _GAINS = 0.5, 1.5  # Log-odds.


def rival_words(
    language: Language, premise: str, said: str, claim: str, entailed: float
) -> tuple[str, str] | None:
    """Return words of the claim's, and those that were `said` and would make it true instead."""
    own, spoken = _phrases(claim, premise), _phrases(said, claim)
    if not own or not spoken:
        return None
    likeness = language.embedder.similarity(own, spoken)
    pairs = sorted(
        (-likeness[row, column], own[row], spoken[column])
        for row, column in np.argwhere(likeness > _SAME_KIND).tolist()
        if own[row].count(" ") == spoken[column].count(" ")
    )[:_TRIED]
    changed = [re.sub(rf"\b{re.escape(a)}\b", b, claim, count=1) for _, a, b in pairs]
    found = language.entailment([(premise, each) for each in changed])
    fits = [log_odds(scores, "entailed") for scores in found]
    if not fits or max(fits) < max(_FITS, entailed + _GAINS):
        return None
    return pairs[int(np.argmax(fits))][1:]


def _phrases(text: str, other: str) -> list[str]:
    """Return each word of a text, and each pair of words, that the other text lacks."""
    singles = re.findall(r"[^\W\d]{3,}", text)
    new = {word for word in singles if not mentions(other, word) and not numbers_in(word)}
    pairs = re.findall(r"\b(?=([^\W\d]+ [^\W\d]+))", text)
    return sorted({*new, *(pair for pair in pairs if new.issuperset(pair.split()))})
