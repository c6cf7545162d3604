"""XML and HTML tags, which name the text between them. They need not be well formed."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from arbiter.claims.json_fields import is_prose
from arbiter.claims.sentences import sentences
from arbiter.claims.statement import WITHDRAWN, Statement, field_wording

INLINE = re.compile(r"</?(?:b|i|u|em|strong|span|mark|a(?= href|>))(?: [^<>]{0,400})?>")
"""HTML's tags for words within a sentence, which do not end it."""
_ATTRIBUTE = re.compile(r"""([\w:.-]++)\s*=\s*("[^"<]*+"|'[^'<]*+')""")
_TAG = re.compile(
    rf"(?!{INLINE.pattern})<(?P<closing>/?)(?P<name>[^\W\d][\w:.-]*+)(?:\s+{_ATTRIBUTE.pattern})*+\s*(?P<empty>/?)>"
    r"|<\?xml[^<>]*>|<!\[CDATA\[|\]\]>|<!--|-->"
)
_DEEPEST = 16


@dataclass(frozen=True)
class Stretch:
    """Text between tags, with the names of the elements around it."""

    start: int
    end: int
    within: tuple[str, ...]


def untagged(text: str, start: int, end: int, opened: list[str]) -> Iterator[Stretch | Statement]:
    """Yield attributes and short elements as fields, and all other text as it is.

    `opened` holds the elements that are open at `start`, and is kept up to date.
    """
    former = None
    for tag in _TAG.finditer(text, start, end):
        name, between = tag["name"], text[start : tag.start()]
        is_leaf = former and tag["closing"] and not former["closing"] and former["name"] == name
        if former and is_leaf and len(sentences(between)) == 1 and not is_prose(between):
            yield Statement(
                start=former.end(),
                quote=between,
                wording=field_wording(" ".join(opened[-2:]), html.unescape(between).strip()),
                headings=tuple(opened[:-1]),
                blank=WITHDRAWN,
            )
        elif between.strip():
            yield Stretch(start, tag.start(), tuple(opened))
        for found in _ATTRIBUTE.finditer(text, tag.end("name"), tag.end()) if name else ():
            yield Statement(
                start=found.start(),
                quote=found[0],
                wording=field_wording(f"{name} {found[1]}", html.unescape(found[2][1:-1])),
                headings=tuple(opened),
                blank=f'{found[1]}="{WITHDRAWN}"',
            )
        if tag["closing"] and name in opened:
            del opened[len(opened) - 1 - opened[::-1].index(name) :]
        elif name and not (tag["closing"] or tag["empty"]) and len(opened) < _DEEPEST:
            opened.append(name)
        former, start = tag, tag.end()
    yield Stretch(start, end, tuple(opened))
