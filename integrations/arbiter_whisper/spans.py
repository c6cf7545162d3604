"""Where a prompted transcript departs from an unprompted one by more than spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from jellyfish import metaphone
from rapidfuzz.fuzz import ratio

from arbiter import same_words

_NEGATION = re.compile(r"n['\u2019]t\b|not\b|\b(?:un|non|dis|never)")


@dataclass
class Word:
    """A word's tokens, and where they stand among a window's tokens."""

    text: str
    tokens: list[int]
    start: int

    @property
    def key(self) -> str:
        """The word without case or punctuation."""
        return re.sub(r"\W", "", self.text.casefold())


def split_words(tokenizer: Any, tokens: Sequence[int]) -> list[Word]:
    """Group text tokens into words, passing over timestamps."""
    places = [place for place, token in enumerate(tokens) if token < tokenizer.eot]
    texts, groups = tokenizer.split_to_word_tokens([tokens[place] for place in places])
    words: list[Word] = []
    seen = 0
    for text, group in zip(texts, groups, strict=True):
        adjoins = bool(words) and words[-1].start + len(words[-1].tokens) == places[seen]
        # Whisper splits off punctuation, but "$1,200" and "don't" are each one word.
        if adjoins and not text.startswith(" ") and text[0].isascii():
            words[-1].text += text
            words[-1].tokens += group
        else:
            words.append(Word(text, list(group), places[seen]))
        seen += len(group)
    return words


def text_of(words: Sequence[Word]) -> str:
    """Return the words as text."""
    return "".join(word.text for word in words).strip()


def departures(prompted: Sequence[Word], heard: Sequence[Word]) -> list[tuple[slice, slice]]:
    """Return each pair of stretches, prompted and heard, that differ in what they say."""
    matcher = SequenceMatcher(
        None, [w.key for w in prompted], [w.key for w in heard], autojunk=False
    )
    pairs = [
        (slice(a, b), slice(c, d)) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"
    ]
    return [pair for pair in pairs if not _is_spelling(prompted[pair[0]], heard[pair[1]])]


def _is_spelling(prompted: Sequence[Word], heard: Sequence[Word]) -> bool:
    written, spoken = text_of(prompted), text_of(heard)
    if same_words(written, spoken):
        return True
    if not prompted or not heard or re.search(r"\d", written + spoken):
        return False
    keys = ["".join(word.key for word in words) for words in (prompted, heard)]
    if _NEGATION.findall(written.casefold()) != _NEGATION.findall(spoken.casefold()):
        return False
    likeness = ratio(*(metaphone(key) or key for key in keys))
    # Whisper has one token for any common word; a name that takes several is what prompts are for.
    is_rare = any(len(word.tokens) - (not word.text[-1].isalnum()) > 1 for word in prompted)
    return likeness >= (50 if is_rare else 100)
