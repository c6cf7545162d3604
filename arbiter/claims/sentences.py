"""Where sentences and clauses end. Only punctuation is read here, never meaning."""

import re
from collections.abc import Iterator
from itertools import pairwise

LONGEST = 400
"""Characters. A longer sentence is cut at a space."""

_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "e.g", "i.e", "vs", "approx", "Fig")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
# A short capitalised word is an abbreviation if the sentence goes on: "Ltd. on", "Dec. 4".
_GOES_ON = re.compile(
    r"\b(?:[A-Z][a-z]{0,2}\. (?:[a-z(&\d]|[A-Z][a-z]{0,3}\.)"
    r"|[A-Z][b-df-hj-np-tv-z]{0,3}\. [A-Z][a-z]+\b(?! [a-z])"
    r"|[A-Z][b-df-hj-np-tv-z]+\. [A-Z][b-df-hj-np-tv-z]+\b|no\. \d)"
)
# A line that goes on in lower case was only wrapped, unless it starts a `key: value`.
_LINE_BREAK = r"\n(?![a-z]+\b(?![\w. -]{0,40}[:=]))\s*"
_BOUNDARY = re.compile(rf"(?:(?<=[.!?])|(?<=[.!?][\"”')])){_NOT_ABBREVIATED}\s+|{_LINE_BREAK}")
_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?=\s|$)|\S{{{LONGEST}}}", re.DOTALL)
_PAUSE = re.compile(r"(?<=[,;] )|(?<= [-\u2013] )|(?<=\u2014)")
_MOST_CLAUSES = 8


def sentences(text: str) -> list[str]:
    """Split `text` at sentence ends and line breaks. Each part occurs verbatim in it."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each sentence starts and ends."""
    start = 0
    gaps = (gap.span() for gap in _BOUNDARY.finditer(text) if not _goes_on(text, gap.start()))
    for end, following in [*gaps, (len(text), 0)]:
        for piece in _PIECE.finditer(text, start, end):
            yield piece.start(), piece.start() + len(piece[0].rstrip())
        start = following


def _goes_on(text: str, gap: int) -> bool:
    starts = (at for at in range(max(0, gap - 5), gap - 1) if text[at : gap - 1].isalpha())
    return any(_GOES_ON.match(text, at) for at in starts)


def clauses(sentence: str) -> list[str]:
    """Cut a sentence after its commas, semicolons and dashes. Joined, the parts are the sentence.

    They are only proposals: a model decides which of them say anything by themselves.
    """
    cuts = [pause.start() for pause in _PAUSE.finditer(sentence)][: _MOST_CLAUSES - 1]
    parts = (sentence[start:end] for start, end in pairwise([0, *cuts, len(sentence)]))
    return [part for part in parts if part]
