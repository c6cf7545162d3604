"""An ordinary word of a claim that nobody said, and the spoken word that stands in its place."""

import re

import numpy as np

from arbiter.claims.values import mentions, numbers_in
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.speech.call import SOUNDS_ALIKE, sounds_alike

_TRIED = 3
_SAME_KIND = 0.42  # The cosine from which a spoken phrase is an alternative to a written one.
_MISHEARD = 0.5  # The cosine that a like sound counts as.
_FITS, _GAINS = 0.5, 1.5  # Log-odds.


def rival_words(
    language: Language, premise: str, said: str, claim: str, entailed: float, name: str
) -> tuple[str, str] | None:
    """Return words of the claim's, and those that were `said` and would make it true instead.

    With another `name`, a field would be another field, so those words have no rivals.
    """
    own, spoken = _phrases(claim, f"{premise} {name}"), _phrases(said, claim)
    if not own or not spoken:
        return None
    # A word that only sounds like the claim's may have been misheard, which the sound will tell.
    by_ear = np.array([[sounds_alike(a, b) >= SOUNDS_ALIKE for b in spoken] for a in own])
    likeness = np.maximum(language.embedder.similarity(own, spoken), by_ear * _MISHEARD)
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
    # No text counts as mentioning an article, so one would always seem new.
    words = {word for word in singles if mentions(text, word) and not numbers_in(word)}
    new = {word for word in words if not mentions(other, word)}
    pairs = re.findall(r"\b(?=([^\W\d]+ [^\W\d]+))", text)
    return sorted({*new, *(pair for pair in pairs if new.issuperset(pair.split()))})
