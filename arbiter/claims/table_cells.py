"""The cells and rows of CSV and of Markdown tables that stand anywhere in a passage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from arbiter.claims.sentences import LONGEST
from arbiter.claims.statement import WITHDRAWN, Statement, field_wording

_LINE = re.compile(
    r'(?:(?<=[,;\t])"(?:[^"]|""){0,4000}+"|[^\r\n])++'
)  # A quoted cell may span lines.
_SEPARATORS = "|\t;,"
_NAME = re.compile(r"[^\W\d][^.!?:]{0,40}|")


@dataclass(frozen=True)
class _Cell:
    start: int
    end: int
    value: str


def tables(text: str, start: int, end: int) -> Iterator[tuple[int, int, list[Statement]]]:
    """Yield where each table starts and ends, with its statements."""
    lines, at = list(_LINE.finditer(text, start, end)), 0
    while at < len(lines):
        rows = next(filter(None, (_rows(lines, at, mark) for mark in _SEPARATORS)), [])
        if rows:
            yield lines[at].start(), lines[at + len(rows) - 1].end(), list(_statements(text, rows))
        at += len(rows) or 1


def _rows(lines: list[re.Match[str]], at: int, separator: str) -> list[list[_Cell]]:
    """Return the rows of a table whose header is at this line, or none."""
    line = lines[at][0]
    if separator not in line:
        return []
    header = _cells(lines[at], separator)
    # Phrases with a comma and a space between them are likelier a hurried note.
    is_spaced = separator in ",;" and f"{separator} " in line
    is_prose = len(header) < 2 + is_spaced or (is_spaced and any(" " in c.value for c in header))
    if is_prose or not all(_NAME.fullmatch(cell.value) for cell in header):
        return []
    following = (_cells(lines[later], separator) for later in range(at + 1, len(lines)))
    rows = list(takewhile(lambda row: len(row) == len(header), following))
    return [header, *rows] if rows else []


def _cells(line: re.Match[str], separator: str) -> list[_Cell]:
    """The csv module gives no positions, and a quote must be an exact stretch."""
    mark = re.escape(separator)
    pattern = rf'(?:^|(?<={mark})) *+("(?:[^"]|"")*+"(?= *(?:{mark}|$))|[^{mark}]*)'
    cells: list[_Cell] = []
    for found in re.finditer(pattern, line[0]):
        raw, start = found[1].rstrip(), line.start() + found.start(1)
        if not cells or start > cells[-1].end:
            value = raw[1:-1].replace('""', '"') if re.fullmatch('(?s)".*"', raw) else raw
            cells.append(_Cell(start, start + len(raw), value.strip("\ufeff*` ")))
    bare = line[0].strip()
    return (
        cells[bare.startswith("|") : -1 if bare.endswith("|") else None]
        if separator == "|"
        else cells
    )


def _statements(text: str, rows: list[list[_Cell]]) -> Iterator[Statement]:
    """One record gives a statement for each cell. Among several, a cell needs its whole row."""
    header, *body = rows
    body = [row for row in body if any(cell.value.strip("-: ") for cell in row)]
    for row in body:
        named = [(name.value, cell) for name, cell in zip(header, row, strict=True) if cell.value]
        fields = [field_wording(name, cell.value) for name, cell in named]
        if len(body) == 1 or sum(map(len, fields)) > LONGEST:
            for wording, (_, cell) in zip(fields, named, strict=True):
                inset = text[cell.start] == text[cell.end - 1] == '"' and cell.end - cell.start > 1
                quote = text[cell.start + inset : cell.end - inset]
                yield Statement(
                    start=cell.start + inset, quote=quote, wording=wording, blank=WITHDRAWN
                )
            continue
        gaps = (text[a.end : b.start] for a, b in pairwise(row))
        is_pair = len(row) == len(named) == 2 and any(map(str.isalpha, row[0].value))
        yield Statement(
            start=row[0].start,
            quote=text[row[0].start : row[-1].end],
            wording=field_wording(row[0].value, row[1].value) if is_pair else ", ".join(fields),
            blank=WITHDRAWN + "".join(gaps),
        )
