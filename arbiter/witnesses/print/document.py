"""Everything that is printed in a case's pictures: its rows, and each figure with its label."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from arbiter.case import Picture
from arbiter.claims.currencies import mark_pattern
from arbiter.claims.figures import Figure, figures_in, in_one_order
from arbiter.decision import Box
from arbiter.witnesses.print.layout import overlap, rows_of
from arbiter.witnesses.print.ocr import Phrase

_FEWEST_ROWS = 4  # A sign or a number plate has fewer.
_FARTHEST_HEADING = 60  # Rows.
_LONGEST_LABEL = 60


@dataclass(frozen=True, eq=False)
class Row:
    """One line across a page."""

    digest: str
    page: int
    phrases: Sequence[Phrase]

    @cached_property
    def text(self) -> str:
        """The words as they are printed."""
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def box(self) -> Box:
        """The rectangle around it."""
        lefts, tops, rights, bottoms = zip(*(phrase.box for phrase in self.phrases), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    @property
    def certainty(self) -> float:
        """The mean probability that a character was read rightly."""
        each = [certainty for phrase in self.phrases for certainty in phrase.certainties]
        return sum(each) / len(each)


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry:
    """A printed figure."""

    figure: Figure
    certainties: tuple[float, ...]
    row: Row
    beside: str
    """The words in its row that say what it is."""
    heading: str
    """The words above it that do."""

    @property
    def label(self) -> str:
        """What it is called. In a table, only an amount takes its row's name as well."""
        if self.heading and self.figure.kind != "number":
            return self.heading
        return f"{self.beside} {self.heading}".strip()


class Document:
    """The print in some pictures, in reading order."""

    def __init__(
        self, read: Callable[[Picture], Sequence[Phrase]], pictures: Sequence[Picture]
    ) -> None:
        self._pages = {
            picture: [Row(picture.origin.digest, picture.page, r) for r in rows_of(read(picture))]
            for picture in pictures
        }
        self.rows = [row for rows in self._pages.values() for row in rows]
        self.digests = tuple(dict.fromkeys(picture.origin.digest for picture in pictures))

    def is_page(self, picture: Picture) -> bool:
        """Tell whether a picture holds enough print to be a document."""
        return len(self._pages[picture]) >= _FEWEST_ROWS

    @property
    def has_pages(self) -> bool:
        """Whether any picture does."""
        return any(map(self.is_page, self._pages))

    @cached_property
    def entries(self) -> list[Entry]:
        """Every figure."""
        found = [
            e
            for rows in self._pages.values()
            for at in range(len(rows))
            for e in _entries(rows, at)
        ]
        by_file = (list(own) for _, own in groupby(found, lambda entry: entry.row.digest))
        return [
            replace(entry, figure=figure)
            for own in by_file
            for entry, figure in zip(own, in_one_order([e.figure for e in own]), strict=True)
        ]

    def spelt_out(self, row: Row) -> str:
        """Return a row with each cell's heading, so that it can be read by itself."""
        rows = next(rows for rows in self._pages.values() if row in rows)
        above = rows[max(0, rows.index(row) - _FARTHEST_HEADING) : rows.index(row)]
        if len(row.phrases) < 3 or not any(map(_is_figure, row.phrases)):
            return row.text
        cells = ((_column_heading(phrase, above), phrase.text) for phrase in row.phrases)
        return ", ".join(f"{heading}: {text}" if heading else text for heading, text in cells)


def _entries(rows: Sequence[Row], at: int) -> Iterator[Entry]:
    row, above = rows[at], rows[max(0, at - _FARTHEST_HEADING) : at]
    is_tabular = sum(map(_is_figure, row.phrases)) > 1
    for place, phrase in enumerate(row.phrases):
        for figure in figures_in(phrase.text):
            before = [phrase.text[: figure.start], *(p.text for p in row.phrases[:place][::-1])]
            after = [phrase.text[figure.end :], *(p.text for p in row.phrases[place + 1 :])]
            beside = next(filter(None, map(_words, before)), "")
            heading = ""
            ends_pair = place == len(row.phrases) - 1 and not _is_figure(row.phrases[place - 1])
            if _is_figure(phrase) and ((is_tabular and not ends_pair) or not beside):
                heading = _column_heading(phrase, above) if len(row.phrases) > 1 else ""
            if not beside and figure.kind == "number" and not figure.is_amount:
                beside = next(filter(None, map(_words, after)), "")
            if not beside and above and (figure.kind == "number" or not heading):
                # A label may stand on the line before, as an item's name often does.
                lines = (
                    p
                    for p in above[-1].phrases
                    if len(above[-1].phrases) == 1 or overlap(p, phrase) > 0
                )
                own = next((_words(p.text) for p in lines if not _has_value(p)), "")
                beside = own if own != heading else ""
            yield Entry(
                figure=figure,
                certainties=phrase.certainties[figure.start : figure.end],
                row=row,
                beside=beside,
                heading=heading,
            )


def _is_value(figure: Figure) -> bool:
    """A rate or a size is part of a label: "VAT 20%", "27 inch monitor"."""
    return not figure.is_percent and (
        figure.is_amount or figure.kind != "number" or len(figure.text) > 4
    )


def _has_value(phrase: Phrase) -> bool:
    return any(figure.is_amount or figure.kind == "date" for figure in figures_in(phrase.text))


def _words(text: str) -> str:
    """Return the last words of a text that no value interrupts, without any currency."""
    for figure in filter(_is_value, figures_in(text)):
        text = text[: figure.start] + "\0" * len(figure.text) + text[figure.end :]
    parts = (" ".join(re.sub(mark_pattern(), "", part).split()) for part in text.split("\0")[::-1])
    words = next((part for part in parts if sum(map(str.isalpha, part)) > 2), "")
    return words.replace("()", "").strip(" :\uff1a=-*@.,")[-_LONGEST_LABEL:]


def _is_figure(phrase: Phrase) -> bool:
    """Whether it is a cell that holds a figure, with at most a unit or a mark beside it."""
    figures = figures_in(phrase.text)
    letters = sum(map(str.isalpha, phrase.text))
    return bool(figures) and letters - sum(c.isalpha() for f in figures for c in f.text) <= 3


def _column_heading(phrase: Phrase, above: Sequence[Row]) -> str:
    for row in reversed(above):
        if len(row.phrases) > 1 and not any(_is_figure(p) or _has_value(p) for p in row.phrases):
            nearest = max(row.phrases, key=lambda other: overlap(phrase, other))
            if overlap(phrase, nearest) > -phrase.height and (words := _words(nearest.text)):
                return words
    return ""
