"""How well the sound itself, rather than its transcript, bears out each candidate."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from arbiter.claims.values import in_digits, words
from arbiter.witnesses.speech.whisper import Heard, Whisper

UNHEARD = -14.0
"""The floor on a log-probability: a candidate with this score was not spoken."""


def spoken_words(whisper: Whisper, heard: Heard) -> list[tuple[str, float]]:
    """Return each word of the transcript with its log-probability, punctuation aside."""
    spoken: list[tuple[str, float]] = []
    for token, score in zip(heard.tokens, heard.log_probabilities, strict=True):
        piece = whisper.text([token])
        word, total = spoken.pop() if spoken and not piece.startswith(" ") else ("", 0.0)
        spoken.append((word + piece, total + score * any(map(str.isalnum, piece))))
    return spoken


def spoken_scores(
    whisper: Whisper, encoded: torch.Tensor, heard: Heard, candidates: Sequence[str]
) -> NDArray[np.float64]:
    """Return the log-probability that each candidate was spoken in this window."""
    spoken = spoken_words(whisper, heard)
    scores = np.array([_as_transcribed(spoken, candidate) for candidate in candidates])
    missing = [
        (index, spelling)
        for index, candidate in enumerate(candidates)
        if scores[index] == UNHEARD
        for spelling in _spellings(candidate)
    ]
    if missing:
        owners, spellings = zip(*missing, strict=True)
        np.maximum.at(scores, list(owners), whisper.spot(encoded, heard, spellings))
    return scores


def _as_transcribed(spoken: list[tuple[str, float]], candidate: str) -> float:
    wanted = words(candidate)
    # A number takes more words to say than to write.
    for length in range(1, len(wanted) + 5 * any(map(str.isdigit, "".join(wanted))) + 1):
        stretches = (spoken[start : start + length] for start in range(len(spoken) - length + 1))
        found = [
            sum(score for _, score in stretch)
            for stretch in stretches
            if words("".join(word for word, _ in stretch)) == wanted
        ]
        if found:
            return max(*found, UNHEARD / 2)
    return UNHEARD


def _spellings(candidate: str) -> list[str]:
    bare = re.sub(r"^(?:an?|the) ", "", candidate.strip(), flags=re.IGNORECASE)
    return list(dict.fromkeys([bare, in_digits(bare), bare.lower(), bare.title()]))
