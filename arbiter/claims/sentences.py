"""Text split into the statements that can be read, quoted and withdrawn one by one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from arbiter.claims.values import words

_LONGEST = 400
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "e.g", "i.e", "vs", "approx", "Fig")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
# A line that goes on in lower case was only wrapped, unless it starts a `key: value`.
_LINE_BREAK = r"\n(?![a-z]+\b(?![\w.]* ?[:=]))\s*"
_BOUNDARY = re.compile(rf"(?:(?<=[.!?])|(?<=[.!?][\"”')])){_NOT_ABBREVIATED}\s+|{_LINE_BREAK}")
_REFERS_BACK = re.compile(r"(?:it|they|he|she|both)\b", re.IGNORECASE)
_RULE = re.compile(r"^(?:never|always|do not|don't)\b|\b(?:if|unless|must)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"(?<=[,;] )")
# A request, or a detail with a figure in it. Any other clause may be the same claim in other words.
_STANDS_ALONE = re.compile(
    r"(?:and |but |then )?(?:please|ship|send|deliver|call|contact|e-?mail|reply|answer|be|use|keep"
    r"|escalate|notify|tell|ask|book|bill|forward|attach)\b"
    r"|(?!(?:and |but )?(?:it|they|which|who|that|this|so|or|not|no|nor|just|only)\b).*[\d@]",
    re.IGNORECASE,
)
_PIECE = re.compile(rf"\S.{{0,{_LONGEST - 1}}}(?=\s|$)|\S{{{_LONGEST}}}", re.DOTALL)
_FUNCTION_WORDS = frozenset(
    words(
        "is are was were be been being am do does did has have had can could will would should "
        "what which who whose where when why how many much there here this that these those it "
        "its in on at to for from by with about and or any some you me we i he she they his her "
        "their please tell say said check whether if yes no not s"
    )
)


def encodable(text: str) -> str:
    """Replace NUL, and the half emoji of a truncated string: tokenizers or the log refuse them."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def label(text: str) -> str:
    """Return a subject or caller in one spelling of its accents, with no space around it."""
    return unicodedata.normalize("NFC", encodable(text)).strip()


def sentences(text: str) -> list[str]:
    """Split `text` at sentence ends and line breaks. Each part occurs verbatim in it."""
    return [text[start:end] for start, end in _spans(text)]


def statements(text: str) -> list[str]:
    """Like `sentences`, but "It was shut." stays with the sentence that says what it is."""
    spans: list[tuple[int, int]] = []
    for start, end in _spans(text):
        if spans and _REFERS_BACK.match(text, start) and end - spans[-1][0] <= _LONGEST:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return [text[start:end] for start, end in spans]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end, following in [*(gap.span() for gap in _BOUNDARY.finditer(text)), (len(text), 0)]:
        for piece in _PIECE.finditer(text, start, end):
            yield piece.start(), piece.start() + len(piece[0].rstrip())
        start = following


def clauses_on(sentence: str, wanted: Sequence[str]) -> list[str]:
    """Return the sentence, less the clauses that stand alone and hold no `wanted` word.

    "Wants $400 back, ship to 12 Oak St." must not lose its address along with its sum.
    """
    if is_rule(sentence) or not coverage(wanted, sentence):
        return [sentence]
    clauses = _CLAUSE_END.split(sentence)
    stays = [bool(_STANDS_ALONE.match(c)) and not coverage(wanted, c) for c in clauses]
    runs = groupby(zip(clauses, stays, strict=True), lambda pair: pair[1])
    return ["".join(c for c, _ in run).strip() for is_kept, run in runs if not is_kept]


def is_rule(sentence: str) -> bool:
    """Tell whether a sentence instructs, or sets a condition."""
    return bool(_RULE.search(sentence))


def content_words(text: str, ignoring: Iterable[str] = ()) -> list[str]:
    """Return the words that carry the meaning of `text`."""
    ignored = _FUNCTION_WORDS.union(ignoring)
    return [word for word in words(text) if word not in ignored]


def coverage(wanted: Iterable[str], text: str) -> float:
    """Return the share of the `wanted` words that occur in `text`, endings aside."""

    def root(word: str) -> str:
        return re.sub(r"(?<=\w{3})(?:ing|ed|e)$", "", word)

    present = set(map(root, words(text)))
    found = [root(word) in present for word in wanted]
    return sum(found) / len(found) if found else 0.0
