"""CSV files as people and spreadsheets really save them."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from arbiter.errors import InputError

FILE_SYNONYMS = dict.fromkeys(
    ("file", "file_name", "filename", "path", "image", "photo", "audio", "clip"), "media"
)

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50


class MissingColumnsError(InputError):
    """No row of a table names the columns that are needed."""


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text. Raises `InputError`."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as UTF-8 ("CSV UTF-8").') from None


def column_name(heading: str) -> str:
    """Return a heading in lower case, with underscores between its words."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def read_table(
    path: Path, required: Sequence[str], synonyms: Mapping[str, str]
) -> list[tuple[int, dict[str, str]]]:
    """Return each row that holds anything, with its line number.

    The header is the first row that names all the `required` columns, under whichever separator.
    """
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in _SEPARATORS:
        reader = csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t"
        )
        for _, cells in zip(range(_TITLE_ROWS), reader, strict=False):
            header = [synonyms.get(name, name) for name in map(column_name, cells)]
            if set(required) <= set(header):
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise InputError(
                        f"{path}, line {reader.line_num}: two columns are {twice[0]!r}."
                    )
                rows, ended = [], reader.line_num
                for row in reader:
                    line, ended = ended + 1, reader.line_num
                    values = [cell.strip() for cell in row]
                    if any(values[len(header) :]):
                        raise InputError(
                            f"{path}, line {line}: more cells than columns; "
                            f"put quotes around text that holds {separator!r}."
                        )
                    if any(values) and row != cells:
                        rows.append((line, dict(zip(header, values, strict=False))))
                return rows
    raise MissingColumnsError(f"{path} has no header row with the columns {', '.join(required)}.")


def file_beside(table: Path, name: str) -> Path:
    """Return the file that a cell names, relative to the table, with either kind of slash."""
    return table.parent / name.replace("\\", "/")
