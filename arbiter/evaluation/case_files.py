"""Case files in every format that `eval`, `calibrate` and `diagnose` read."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from arbiter.errors import InputError
from arbiter.evaluation.plain_labels import with_contexts
from arbiter.evaluation.published import Fields, Published
from arbiter.evaluation.rows import FieldRow, Row, build_field_row, build_row
from arbiter.intake.tables import (
    FILE_SYNONYMS,
    MissingColumnsError,
    column_name,
    read_table,
    read_text,
)
from arbiter.limits import Limits

_SYNONYMS = FILE_SYNONYMS | {"label": "answer", "right_answer": "answer", "options": "choices"}
# A column that is named like one of these must not be passed over in silence.
_LOOKALIKES = {
    "source": re.compile(r"(?:note|context|text|passage)_source|source_name|sources"),
    "written_at": re.compile(r".*written.*|(?:note|context)_(?:date|time)"),
    "claim": re.compile(r"claim(?:s|ed|ed_answer)|(?:note|context)_(?:says|claims?)"),
    "context": re.compile(r"(?:.*_)?(?:context|note|passage|comment|caption|remark)s?(?:_text)?"),
}
_MOST_REPORTED = 10
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def read_cases(path: Path, limits: Limits, media_folder: Path | None = None) -> list[Row]:
    """Return the file's questions, or raise one `InputError` that names each bad line."""
    anchor = (media_folder or path.parent) / path.name
    records = list(_records(path, ("media", "question", "answer")))
    published = Published([record for _, record in records], anchor)
    build = partial(build_row, anchor=anchor, limits=limits)
    return with_contexts(_built(path, records, published.rows_of, build))


def read_field_cases(
    path: Path, limits: Limits, media_folder: Path | None = None
) -> list[FieldRow]:
    """Return the file's field cases; none if it is a file of questions."""
    try:
        records = list(_records(path, ("media", "context", "false")))
    except MissingColumnsError:
        return []
    if not any("false" in record and "question" not in record for _, record in records):
        return []
    build = partial(
        build_field_row, anchor=(media_folder or path.parent) / path.name, limits=limits
    )
    return _built(path, records, lambda record: [record], build)


def _built[Built](
    path: Path,
    records: Sequence[tuple[int, Fields]],
    expand: Callable[[Fields], Iterable[Fields]],
    build: Callable[[Fields, str], Built],
) -> list[Built]:
    rows: list[Built] = []
    problems = []
    for line, record in records:
        place = f"{path}, line {line}"
        try:
            for fields in expand(record):
                _check_names(fields)
                rows.append(build(fields, place))
        except InputError as error:
            problems.append(f"{place}: {error}")
    if len(problems) > _MOST_REPORTED:
        problems[_MOST_REPORTED:] = [f"... and {len(problems) - _MOST_REPORTED} more bad rows."]
    if problems or not rows:
        raise InputError("\n".join(problems) or f"{path} holds no cases.")
    return rows


def _check_names(record: Mapping[str, Any]) -> None:
    for field, pattern in _LOOKALIKES.items():
        if field not in record and (name := next(filter(pattern.fullmatch, record), None)):
            raise InputError(f"the column {name!r} is not read; name it {field!r}, or drop it.")


def _records(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    text = read_text(path)
    if not re.match(r"\s*(\{|\[\s*[{\]])", text):
        yield from read_table(path, columns, _SYNONYMS)
        return
    # One scan reads JSON Lines and JSON arrays alike, and knows each record's line.
    decoder, line, end = json.JSONDecoder(), 1, 0
    counted = 0
    while (start := _after_gap(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            record, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {line}: not valid JSON: {error.msg}.") from None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {line}: a case must be a JSON object.")
        fields = {column_name(key): value for key, value in record.items()}
        yield line, {_SYNONYMS[key]: fields[key] for key in fields.keys() & _SYNONYMS} | fields


def _after_gap(text: str, start: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, start)
    return gap.end() if gap else start
