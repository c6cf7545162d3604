"""Claims about what was said: code compares the values, and entailment judges the rest."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arbiter.claims.values import YES_NO, in_digits, mentions, numbers_in, units_in, words
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.posed import Posed, unchecked, whether, yes_by
from arbiter.witnesses.scores import log_odds, log_softmax
from arbiter.witnesses.speech.questions import WHISPER_TEMPERATURE, Speech

_WORD = re.compile(r"[$€£]?\w+(?:[.:/-]\d+|'\w+)*%?")
_LONGEST_VALUE = 3  # Words.
_RIVALS = 3
_WINDOWS = 3
_SAME_KIND = 0.45  # The cosine from which a spoken phrase is an alternative to a written one.
# The rest are log-odds.
_RIVAL_FITS = 0.5
_RIVAL_GAINS = 1.5
_MISHEARD = 2.0  # What the written value gains, since the rival was picked to fit.
_HASTY = 1.5  # The reader finds contradictions in what was merely never said.


def check_spoken(language: Language, speech: Speech, claim: str) -> Posed:
    """Return what the recording's words say of a claim."""
    if not speech.transcript and (foreign := speech.foreign_language):
        return unchecked(claim, "speech", f"the speech is not in English (it is like {foreign!r})")
    speech.widen(_WINDOWS)
    said, written = in_digits(speech.heard_as(claim)), in_digits(claim)
    scores = _entailment(language, said, [written])[0] if said else None
    entailed = log_odds(scores, "entailed") if scores else 0.0
    unspoken = set(numbers_in(written)) - set(numbers_in(said))
    if said and (unspoken or entailed < 0) and (rival := _rival(language, said, written, entailed)):
        return _by_sound(speech, *rival)
    against = log_odds(scores, "contradicted") - _HASTY if scores else 0.0
    # The reader is careless of digits, so a figure that was not said bears nothing out.
    odds = -against if against > 0 and not unspoken else max(0.0, entailed) * (not unspoken)
    support = yes_by(odds)
    account = speech.account(branches={"reference": support}, support=support, candidates=YES_NO)
    if speech.foreign_language and odds <= 0:
        account = replace(account, obstacle="part of the speech is not in English")
    return Posed(question=whether(claim), testimony=account, role="speech")


def _entailment(language: Language, said: str, claims: list[str]) -> list[dict[str, float]]:
    return language.entailment([(f'In the call, they say: "{said}"', claim) for claim in claims])


def _rival(language: Language, said: str, claim: str, entailed: float) -> tuple[str, str] | None:
    """Return a value of the claim's, and what was said that would make it true in its place."""
    own = [value for value in _spans(claim) if _is_absent(value, said)]
    spoken = [value for value in _spans(said) if _is_absent(value, claim)]
    if not own or not spoken:
        return None
    likeness = language.embedder.similarity(own, spoken)
    pairs = sorted(
        (
            (-likeness[row, column] - bool(numbers_in(own[row])), own[row], spoken[column])
            for row, column in np.argwhere(likeness > _SAME_KIND / 2).tolist()
            if _could_replace(own[row], spoken[column], float(likeness[row, column]))
        ),
    )[:_RIVALS]
    changed = [re.sub(rf"(?<!\w){re.escape(a)}(?!\w)", b, claim, count=1) for _, a, b in pairs]
    fits = [log_odds(scores, "entailed") for scores in _entailment(language, said, changed)]
    if not fits or max(fits) < _RIVAL_FITS:
        return None
    _, value, rival = pairs[int(np.argmax(fits))]
    return (value, rival) if numbers_in(value) or max(fits) - entailed > _RIVAL_GAINS else None


def _spans(text: str) -> Iterator[str]:
    """Yield each figure by itself, and each short run of other words."""
    found = list(_WORD.finditer(text))
    runs = (
        found[at : at + n] for n in range(1, _LONGEST_VALUE) for at in range(len(found) - n + 1)
    )
    spans = (text[run[0].start() : run[-1].end()] for run in runs)
    kept = (s for s in spans if " " not in s or re.fullmatch(r"[^\W\d]+ [^\W\d]+", s))
    yield from dict.fromkeys(kept)


def _is_absent(value: str, text: str) -> bool:
    if figures := numbers_in(value):
        return not set(figures) <= set(numbers_in(text))
    return len(value) > 2 and not any(mentions(text, word) for word in value.split())


def _could_replace(value: str, spoken: str, likeness: float) -> bool:
    """Only a figure replaces a figure, and a sum is no alternative to a time."""
    if not numbers_in(value) or not numbers_in(spoken):
        is_alike = likeness > _SAME_KIND and len(words(value)) == len(words(spoken))
        return is_alike and not numbers_in(value) and not numbers_in(spoken)
    kinds = units_in(value), units_in(spoken)
    own, other = numbers_in(value), numbers_in(spoken)
    is_as_long = len(own) == len(other) and abs(len(own[0]) - len(other[0])) <= 1
    return is_as_long and (not all(kinds) or bool(kinds[0] & kinds[1]))


def _by_sound(speech: Speech, value: str, rival: str) -> Posed:
    """Weigh the written value against its rival by the sound itself, in case it was misheard."""
    candidates = (value, rival)
    spoken = speech.spoken_scores(candidates) / WHISPER_TEMPERATURE
    account = speech.account(
        branches={"reference": tuple(log_softmax(spoken).tolist())},
        support=tuple(log_softmax(spoken + np.array([_MISHEARD, 0])).tolist()),
        candidates=candidates,
    )
    return Posed(
        question=f'Does the recording say "{value}" or "{rival}"?',
        claimed=value,
        candidates=candidates,
        testimony=account,
        is_whole=False,
        role="speech",
    )
