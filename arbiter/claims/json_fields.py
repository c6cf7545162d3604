"""The fields of JSON that stands anywhere in a passage."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from arbiter.claims.sentences import LONGEST, sentence_spans
from arbiter.claims.statement import WITHDRAWN, Statement, field_wording

_OPENING = re.compile(r'\{\s*"|\[\s*[{"\[]')
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}:,]|[^\s\[\]{}:,]+')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_MOST_FAILURES = 64  # Each one costs a pass over the text.
_NAMES = 3
_ITEM_TOKENS, _LONGEST_ITEM = 64, 60
_DECODER = json.JSONDecoder(parse_int=str)


def json_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each JSON object or array starts and ends."""
    position, failures = 0, 0
    while failures < _MOST_FAILURES and (opening := _OPENING.search(text, position)):
        try:
            position = _DECODER.raw_decode(text, opening.start())[1]
        except ValueError, RecursionError:
            position, failures = opening.start() + 1, failures + 1
        else:
            yield opening.start(), position


def json_fields(text: str, start: int, end: int) -> Iterator[Statement]:
    """Yield each value of valid JSON with its name or, if it is prose, each of its sentences."""
    tokens = list(_TOKEN.finditer(text, start, end))
    names: list[str] = []  # One for each open bracket; empty for an array.
    items: list[str | None] = []
    for at, token in enumerate(tokens):
        raw = token[0]
        if raw in ("{", "["):
            is_listed = raw == "{" and at and tokens[at - 1][0] in "[,"
            items[len(names) :] = [_item(tokens, at) if is_listed else None]
            names.append("")
        elif raw in ("}", "]"):
            names.pop()
        elif raw in (":", ",", "null"):
            continue
        elif tokens[at + 1][0] == ":":
            names[-1] = json.loads(raw)
        else:
            path = [name[:LONGEST] for name in names if name][-_NAMES:]
            first = tokens[at - 2] if tokens[at - 1][0] == ":" else token
            item = items[len(names) - 1]
            # "2" or "true" says nothing without the thing in the list that it describes.
            is_bare = raw in ("true", "false") or raw.strip('"-$€£ ')[:1].isdigit()
            for found in _value(text, first.start(), token, path):
                is_of_item = item and path and is_bare and found.blank and item not in raw
                yield _of_item(found, path, item) if item and is_of_item else found


def _of_item(field: Statement, path: list[str], item: str) -> Statement:
    wording = (
        f"{field_wording(path[-1], '').rstrip(': ')} of {item}: {field.wording.partition(': ')[2]}"
    )
    headings = tuple(field_wording("", parent) for parent in path[-2:-1])
    return replace(field, wording=wording, item=item, headings=headings)


def _item(tokens: list[re.Match[str]], opening: int) -> str | None:
    """Return what one object in a list is: the wordiest of its short texts."""
    plain = takewhile(
        lambda token: token[0] not in "{}[]", tokens[opening + 1 : opening + _ITEM_TOKENS]
    )
    texts = (json.loads(b[0]) for a, b in pairwise(plain) if a[0] == ":" and b[0].startswith('"'))
    short = [
        " ".join(t.split())
        for t in texts
        if len(t) <= _LONGEST_ITEM and ":" not in t and not is_prose(t)
    ]
    wordiest = max(short, key=lambda text: sum(map(str.isalpha, text)), default="")
    return wordiest if sum(map(str.isalpha, wordiest)) > 2 else None


def _value(text: str, start: int, token: re.Match[str], path: list[str]) -> Iterator[Statement]:
    value = json.loads(token[0]) if token[0].startswith('"') else token[0]
    spans = list(sentence_spans(value))
    if token[0].startswith('"') and (len(spans) > 1 or is_prose(value)):
        # Escapes take several characters of the passage for one of the value.
        inner = _CHARACTER.finditer(text, token.start() + 1, token.end() - 1)
        places = [*(character.start() for character in inner), token.end() - 1]
        for first, last in spans:
            yield Statement(
                start=places[first],
                quote=text[places[first] : places[last]],
                wording=" ".join(value[first:last].split()),
                headings=(field_wording("", " ".join(path)),) if path else (),
                blank=WITHDRAWN * (len(spans) == 1),
            )
    elif spans:
        yield Statement(
            start=start,
            quote=text[start : token.end()],
            wording=field_wording(" ".join(path), value),
            blank=f'{text[start : token.start()]}"{WITHDRAWN}"',
        )


def is_prose(value: str) -> bool:
    """Tell whether a field's value is punctuated as a sentence, and so needs no name."""
    return value.count(" ") > 1 and value.rstrip().endswith((".", "!", "?")) and not value.istitle()
