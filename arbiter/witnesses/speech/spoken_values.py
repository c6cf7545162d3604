"""A value that a note attributes to a speaker, against what was said in its place."""

import re

import numpy as np

from arbiter.claims.sentences import content_words
from arbiter.claims.values import in_digits, mentions, numbers_in, units_in, words
from arbiter.evidence import Testimony
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.language.reading import ClaimReader
from arbiter.witnesses.sounds.heads import log_softmax
from arbiter.witnesses.speech.questions import WHISPER_TEMPERATURE, Speech

_LONGEST_SPAN = 4
_SAME_KIND = 0.2  # The cosine from which a spoken phrase is an alternative to the written one.
_SIBLING = 0.65
_DAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to)day|tomorrow|weekend)", re.IGNORECASE
)
_ASKING = words("the want like need get give make may hello thanks")
_MISHEARD = 2.0  # Log-odds that the written value gains, since the rival was picked to fit.


def rival_of(value: str, transcript: str, embedder: Embedder, reader: ClaimReader) -> str | None:
    """Return what the speaker says in place of `value`: itself, if they only put it differently."""
    spoken = [word.strip('.,?!"') for word in re.findall(r"[^\s-]+", in_digits(transcript))]
    size = min(len(in_digits(value).split()), _LONGEST_SPAN)
    stretches = (
        spoken[at : at + length]
        for length in sorted({max(1, size - 1), size, size + 1})
        for at in range(len(spoken) - length + 1)
    )
    whole = (" ".join(s) for s in stretches if _is_telling(s[0]) and _is_telling(s[-1]))
    if not (spans := [span for span in dict.fromkeys(whole) if _could_replace(value, span)]):
        return None
    likeness = embedder.similarity(spans, [in_digits(value)])[:, 0]
    padding = np.array([abs(len(words(span)) - len(words(value))) for span in spans])
    at = int((likeness - 0.05 * padding).argmax())
    if likeness[at] < _SAME_KIND:
        return None
    if numbers_in(value):
        return spans[at]
    # A note may sum the call up. But of two things of a kind, the speaker wants the likelier.
    is_sibling = likeness[at] > _SIBLING
    enough = max(0.5, 0.9 * reader.wish_for(spans[at], transcript)) if is_sibling else 0.25
    return value if reader.wish_for(value, transcript) > enough else spans[at]


def testify_to_value(speech: Speech, candidates: tuple[str, ...]) -> Testimony:
    """Weigh the written value, which comes first, against its rival by the sound itself."""
    spoken = speech.spoken_scores(candidates) / WHISPER_TEMPERATURE
    support = spoken + _MISHEARD * (np.arange(len(candidates)) == 0)
    return speech.account(
        branches={"reference": tuple(log_softmax(spoken).tolist())},
        support=tuple(log_softmax(support).tolist()),
        candidates=candidates,
    )


def _is_telling(word: str) -> bool:
    return bool(numbers_in(word) or (len(word) > 2 and content_words(word, _ASKING)))


def _could_replace(value: str, span: str) -> bool:
    """Only a figure replaces a figure and a day a day; a sum is no alternative to a time."""
    if not numbers_in(value):
        if _DAY.search(value):
            return bool(_DAY.search(span))
        return not mentions(value, span)  # A part of the value is no rival to it.
    kinds = units_in(value), units_in(span)
    return bool(numbers_in(span)) and (not all(kinds) or bool(kinds[0] & kinds[1]))
