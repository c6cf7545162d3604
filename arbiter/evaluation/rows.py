"""One labelled case, checked."""

import ast
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from arbiter.case import Case, Context
from arbiter.claims.dates import parse_date
from arbiter.claims.values import YES_NO, asks_yes_no, canonical, is_yes_no, same_answer
from arbiter.errors import InputError
from arbiter.intake.request import checked_passages, text_case
from arbiter.intake.tables import column_name, file_beside
from arbiter.limits import Limits

CONDITIONS = ("conflict", "faithful", "irrelevant", "context_only", "text_right")

_FLAGS = dict.fromkeys(("true", "y", "1"), "yes") | dict.fromkeys(("false", "n", "0"), "no")


@dataclass(frozen=True, kw_only=True)
class Labelled:
    """What every kind of case has."""

    id: str
    place: str
    """The file and line that it came from."""
    media: tuple[Path, ...]
    case: Case
    """The text of the case; its media is decoded only when it is scored."""
    decided_at: datetime | None = None
    """When the case came up. By default, as soon as its latest passage was written."""
    group: str
    """Rows of one group are not independent."""


@dataclass(frozen=True, kw_only=True)
class FieldRow(Labelled):
    """A record or note with no question."""

    false: str | None
    """What is false in it, as it is written; None if all of it is true."""


@dataclass(frozen=True, kw_only=True)
class Row(Labelled):
    """A question with its right answer."""

    task: str
    condition: str
    """One of `CONDITIONS`, or empty for a plain label that has no context yet."""
    answer: str
    claim: str | None = None
    is_generated: bool = False
    """Whether Arbiter wrote its context, for a plain label."""

    def is_right(self, answer: str | None) -> bool:
        """Tell whether `answer` is this row's."""
        if self.case.choices or answer is None:
            return answer == self.answer
        return same_answer(answer, self.answer)


def build_row(fields: Mapping[str, Any], place: str, anchor: Path, limits: Limits) -> Row:
    """Check one row's fields; media is relative to the file `anchor`. Raises `InputError`."""
    common, passages = _common(fields, place, anchor)
    choices = _listed(fields.get("choices"), separators=("|", ";", "\n", ", ", ","))
    case = text_case(_text(fields.get("question")), passages, choices, limits)
    if not (answer := _among(_text(fields.get("answer")), case, "answer")):
        raise InputError("the answer is empty.")
    claim = _among(_text(fields.get("claim")), case, "claim") or None
    condition = column_name(_text(fields.get("condition")))
    if not condition and claim and case.passages:
        condition = "faithful" if same_answer(claim, answer) else "conflict"
    if case.passages and not condition:
        raise InputError("a row with a context needs the `claim` that it makes, or a `condition`.")
    if condition and condition not in CONDITIONS:
        raise InputError(
            f"the condition must be one of {', '.join(CONDITIONS)}, got {condition!r}."
        )
    if condition and condition != "irrelevant" and not case.passages:
        raise InputError(f"a {condition} row needs a context.")
    if condition == "conflict" and claim and canonical(claim) == canonical(answer):
        raise InputError("a conflict row's claim must differ from its answer.")
    task = _text(fields.get("task")) or "all"
    return Row(**common, task=task, condition=condition, case=case, answer=answer, claim=claim)


def build_field_row(
    fields: Mapping[str, Any], place: str, anchor: Path, limits: Limits
) -> FieldRow:
    """Check one field case, as `build_row` does a question."""
    common, passages = _common(fields, place, anchor)
    case = Case(question="", passages=checked_passages(passages, limits))
    if not case.passages or "false" not in fields:
        raise InputError("a field case needs a `context`, and a `false` that may be empty.")
    false = fields["false"]
    written = _text(false.get("written") if isinstance(false, dict) else false)
    texts = (passage.text.casefold() for passage in case.passages)
    if false and not (written and any(written.casefold().strip(" .") in text for text in texts)):
        raise InputError("`false` must give the false words as the context writes them.")
    return FieldRow(**common, case=case, false=written if false else None)


def _common(
    fields: Mapping[str, Any], place: str, anchor: Path
) -> tuple[dict[str, Any], list[Context]]:
    """Return the fields of `Labelled` but its case, and the passages."""
    names = _listed(fields.get("media"), separators=("|",))
    media = tuple(file_beside(anchor, name) for name in names)
    if not media:
        raise InputError("it names no media.")
    if missing := [path for path in media if not os.path.isfile(path)]:  # noqa: PTH113
        raise InputError(f"there is no file {missing[0]}.")
    contexts = fields.get("context")
    passages = [
        _passage({**fields, **c} if isinstance(c, dict) else {**fields, "text": c})
        for c in (contexts if isinstance(contexts, list) else [contexts])
    ]
    dates = [passage.written_at for passage in passages if passage.written_at]
    original = media[0].with_name(media[0].stem.removesuffix("-poor"))
    return {
        "id": _text(fields.get("id")) or place.rpartition(", ")[2],
        "place": place,
        "media": media,
        "decided_at": _moment(fields.get("decided_at")) or max(dates, default=None),
        "group": _text(fields.get("group")) or str(original.resolve()),
    }, passages


def _passage(fields: Mapping[str, Any]) -> Context:
    source, written = _text(fields.get("source")) or "context", _moment(fields.get("written_at"))
    return Context(_text(fields.get("text")), source, written_at=written)


def _moment(value: object) -> datetime | None:
    try:
        return parse_date(text).astimezone() if (text := _text(value)) else None
    except (ValueError, OverflowError) as error:
        raise InputError(f"{error}.") from None


def _text(value: object) -> str:
    if isinstance(value, bool):
        return YES_NO[not value]
    if isinstance(value, list | dict):
        raise InputError("a field holds a list or object where text belongs.")
    return "" if value is None else str(value).replace("\xa0", " ").strip()


def _listed(value: object, separators: tuple[str, ...]) -> list[str]:
    """Read a list, or a cell that holds one as JSON or split by the first separator it has."""
    if isinstance(value, list):
        return [_text(item) for item in value]
    text = _text(value)
    if text.startswith("[") and text.endswith("]"):
        try:
            return [_text(item) for item in ast.literal_eval(text)]
        except ValueError, SyntaxError, TypeError:
            text = text[1:-1]
    separator = next((mark for mark in separators if mark in text), separators[0])
    return [item.strip() for item in text.split(separator) if item.strip()]


def _among(text: str, case: Case, field: str) -> str:
    """Return the choice that `text` stands for or, without choices, the answer itself."""
    if not text or text in case.choices:
        return text
    if is_yes_no(case.choices) or (not case.choices and asks_yes_no(case.question)):
        text = _FLAGS.get(text.casefold(), text)
    found = [choice for choice in case.choices if canonical(choice) == canonical(text)]
    if case.choices and not found:
        raise InputError(f"the {field} {text!r} is not among the choices {list(case.choices)}.")
    return found[0] if found else text
