"""Which headings and labels each line of a passage stands under, judged by layout alone."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

BULLET = r"[ \t]*+(?:(?:[-*+\u2022>]|\(?\w{1,2}[.)]) +)?"

_PARAGRAPH = re.compile(r"(?m)(?:^[^\S\n]*+\S[^\n]*+\n?)+")
_LINE = re.compile(r"[^\n]+")
_TITLE = re.compile(r" *(#{1,6}) +(.{1,200})")
_LABEL = re.compile(rf"{BULLET}[*_]*([^\W\d][^:.!?{{\"]{{0,60}}?)[*_]*:(?=[\s*_]|$)")
_LEAD_IN = re.compile(r"([^.!?]{1,200}):[*_\s]*$")
_BARE_TITLE = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,3}\s*")
_UNRANKED = 7


@dataclass
class _Heading:
    words: str
    rank: int
    has_body: bool = False


class Outline:
    """A passage's layout.

    A title or a line that ends in a colon heads what follows. A label ("Example: ...") or a short
    first line heads its paragraph. Notes are often pasted below a prompt's last section, so a
    paragraph leaves its section if it opens with a label of its own, or is the last and has none.
    """

    def __init__(self, text: str) -> None:
        self._starts: list[int] = [0]
        self._headings: list[tuple[str, ...]] = [()]
        uses = Counter(_label(line) for line in _LINE.findall(text))
        paragraphs = list(_PARAGRAPH.finditer(text))
        section: list[_Heading] = []
        name = first[2].strip() if (first := _TITLE.match(text)) and first[1] == "#" else None
        for paragraph in paragraphs:
            lines = list(_LINE.finditer(text, *paragraph.span()))
            opening = _label(lines[0][0])
            is_plain = lines[0][0][0].isalpha() and paragraph is paragraphs[-1]
            is_apart = uses[opening] == 1 if opening else is_plain
            above = [] if is_apart and section and section[-1].has_body else section
            if len(lines) > 1 and _BARE_TITLE.fullmatch(lines[0][0]):
                opening = lines[0][0].strip()
            for line in lines:
                if title := _TITLE.match(line[0]):
                    # The title of the whole text says nothing of its sections.
                    section = [heading for heading in section if heading.words != name]
                    above = section = _under(section, _Heading(title[2].strip(), len(title[1])))
                    opening = ""
                    continue
                if lead_in := _LEAD_IN.search(line[0][-240:]):
                    heading = _Heading(lead_in[1].strip("*_- "), _UNRANKED)
                    above = _under(above, heading)
                    if uses[_label(line[0])] == 1 or not _label(line[0]):
                        section = _under(section, heading)
                elif section:
                    section[-1].has_body = True
                names = (*(heading.words for heading in above), opening, _label(line[0]))
                self._starts.append(line.start())
                self._headings.append(tuple(dict.fromkeys(filter(None, names))))

    def headings_at(self, position: int) -> tuple[str, ...]:
        """Return what a place in the text stands under, the outermost first."""
        return self._headings[bisect_right(self._starts, position) - 1]


def _label(line: str) -> str:
    found = _LABEL.match(line)
    return found[1].rstrip("0123456789 #") if found else ""


def _under(section: list[_Heading], heading: _Heading) -> list[_Heading]:
    """A heading ends those of its own rank, unless it comes straight after one."""
    kept = [h for h in section if h.rank < heading.rank or (h.rank == _UNRANKED and not h.has_body)]
    return [*kept[-6:], heading]
