"""A passage as statements, and a passage without some of them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from threading import Lock

from cachetools import LRUCache, cached

from arbiter.claims.json_fields import json_fields, json_spans
from arbiter.claims.markup import INLINE, Stretch, untagged
from arbiter.claims.outline import BULLET, Outline
from arbiter.claims.sentences import LONGEST, sentence_spans
from arbiter.claims.statement import WITHDRAWN, Statement, field_wording
from arbiter.claims.table_cells import tables
from arbiter.support.text import encodable

_MARKER = re.compile(rf"(?:#+ +|```\w*)?{BULLET}")
# A label before a whole sentence is its heading, and no part of it.
_LABEL = re.compile(r"[^\W\d][\w' -]{0,40}: +(?=[A-Z][a-z]*(?: \S+){2,}[.!]$)")
_PAIR = re.compile(r"([\w.-]+(?: \w+(?= *=))?) *[:=] *([^\s:=]+?(?: \w+)?)[.,]?")
_REMEMBERED = 2_000_000  # Characters.


def statements(text: str) -> tuple[Statement, ...]:
    """Return the sentences, fields and table rows of a passage, in order."""
    return _sized_statements(text)[1]


@cached(LRUCache(_REMEMBERED, lambda sized: sized[0] + 100 * len(sized[1]) + 100), lock=Lock())
def _sized_statements(text: str) -> tuple[int, tuple[Statement, ...]]:
    outline = Outline(text)
    return len(text), tuple(
        replace(
            found,
            wording=encodable(found.wording[: 2 * LONGEST]),
            headings=tuple(map(encodable, (*outline.headings_at(found.start), *found.headings))),
        )
        for found in _pieces(text)
        if any(map(str.isalpha, found.wording)) and found.wording.rpartition(": ")[2] != WITHDRAWN
    )


def is_structured(text: str) -> bool:
    """Tell whether a passage holds JSON, XML or a table, which cutting it up would break."""
    return any(json_spans(text)) or any(statement.blank for statement in statements(text))


def withdrawn(text: str, claims: Collection[str]) -> str:
    """Return the text without the claims, each named by its wording or its quote.

    A claim that is only a clause leaves the rest of its sentence.
    """
    pieces, position, found = [], 0, statements(text)
    whole = {name for each in found for name in (each.wording, each.quote)}
    left = [s.blank if s.wording in claims or s.quote in claims else s.quote for s in found]
    for clause in sorted(set(claims) - whole, key=len, reverse=True):
        words = r"\s+".join(map(re.escape, clause.split()))
        # Where it stands as a clause by itself, its words within another sentence are spared.
        for pattern in (rf"(?:^|(?<=[,;-] )){words}", words):
            plain = (at for at, each in enumerate(found) if each.blank in ("", WITHDRAWN))
            if hits := [at for at in plain if re.search(pattern, left[at])]:
                for at in hits:
                    left[at] = re.sub(pattern, "", left[at]).lstrip(",; ")
                break
    for statement, rest in zip(found, left, strict=True):
        pieces += [text[position : statement.start], rest]
        position = statement.end
    kept = "".join([*pieces, text[position:]])
    # Providers refuse empty text, and a tool call must keep its result.
    return text if kept == text else kept.strip() or WITHDRAWN


def _pieces(text: str) -> Iterator[Statement]:
    opened: list[str] = []
    position = 0
    for start, end in [*json_spans(text), (len(text), len(text))]:
        for part in untagged(text, position, start, opened):
            yield from _lines(text, part) if isinstance(part, Stretch) else [part]
        yield from (_within(opened, field) for field in json_fields(text, start, end))
        position = end


def _lines(text: str, stretch: Stretch) -> Iterator[Statement]:
    position, last = stretch.start, stretch.end
    for start, end, cells in [*tables(text, position, last), (last, last, [])]:
        for found in (*_sentences(text[position:start], position), *cells):
            is_long = len(found.quote) > LONGEST and found.blank == WITHDRAWN
            for part in _sentences(found.quote, found.start) if is_long else [found]:
                yield _within(stretch.within, part)
        position = end


def _sentences(prose: str, offset: int) -> Iterator[Statement]:
    for start, end in sentence_spans(prose):
        if marker := _MARKER.match(prose, start, end):
            start = marker.end()
        if label := _LABEL.match(prose, start, end):
            start = label.end()
        quote = prose[start:end]
        pair = _PAIR.fullmatch(quote) if quote[:1].isalpha() and "//" not in quote else None
        wording = field_wording(*pair.groups()) if pair else " ".join(INLINE.sub("", quote).split())
        yield Statement(start=offset + start, quote=quote, wording=wording.replace("**", ""))


def _within(elements: Collection[str], statement: Statement) -> Statement:
    return replace(statement, headings=(*elements, *statement.headings))
