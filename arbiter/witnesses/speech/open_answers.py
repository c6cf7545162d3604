"""The transcript's own answer to a question without choices.

The reader often copies too much, or the wrong detail. What a passage claims shows which kind of
thing is being asked for, so spans of that kind are weighed against the reader's choice.
"""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from arbiter.claims.values import mentions, numbers_in

_LONGEST_SPAN = 4
_SOUNDS_LIKE = -4.5  # The log-probability from which a written word may be the one that was spoken.


def respelt(
    transcript: str, written: Sequence[str], spoken: Callable[[Sequence[str]], Sequence[float]]
) -> str:
    """Spell a misheard word as it is `written`, if the sound bears that out: "rose" as "roast"."""
    words = dict.fromkeys(word.lower() for text in written for word in re.findall(r"\w{4,}", text))
    heard = re.findall(r"\w+", transcript.lower())
    near = {
        word: found[0]
        for word in words
        if not numbers_in(word) and not mentions(transcript, word)
        if (found := get_close_matches(word, heard, n=1, cutoff=0.5))
    }
    for word, score in zip(near, spoken(list(near)) if near else (), strict=True):
        if score > _SOUNDS_LIKE:
            transcript = re.sub(rf"\b{near[word]}\b", word, transcript, flags=re.IGNORECASE)
    return transcript


def spans_like(transcript: str, claim: str) -> list[str]:
    """Return the stretches of the transcript that have as many words as `claim`."""
    words = [word.strip(".,?!") for word in re.findall(r"[^\s-]+", transcript)]
    size = min(len(claim.split()), _LONGEST_SPAN)
    return list(
        dict.fromkeys(" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
    )
