"""The fields of any statement. A model names the values that stand in prose."""

from collections.abc import Sequence
from dataclasses import replace

from babel.dates import get_month_names

from arbiter.claims.dates import days_without_year
from arbiter.claims.fields import Field, loose_values, named_fields
from arbiter.claims.figures import figures_in
from arbiter.claims.statement import Statement
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.scores import log_odds

_DENIED, _PLAINLY, _NO_MONEY = 1.0, 2.0, -2.0  # Log-odds.
_ANOTHER = -1.5  # A log-probability.
_NUMBERS = {
    "money": "an amount of money",
    "count": "a number of people or things",
    "code": "an account or reference number",
}


def fields_of(language: Language, statements: Sequence[Statement]) -> list[list[Field]]:
    """Return each statement's values, each with a name."""
    fields = [[_dated(language, f, s.wording) for f in _values_in(s)] for s in statements]
    unnamed = [field for own in fields for field in own if field.sentence]
    names = iter(language.rewrite("name", list(map(_to_name, unnamed))))
    return [
        [replace(f, name=next(names).strip(".") or "value") if f.sentence else f for f in own]
        for own in fields
    ]


def _values_in(statement: Statement) -> list[Field]:
    """Return a record's fields, or the values in prose, which have no names yet."""
    if named := named_fields(statement):
        return named
    sentence, values = loose_values(statement.wording)
    return [Field("", value, sentence) for value in values]


def _dated(language: Language, field: Field, text: str) -> Field:
    if not days_without_year(field.value):
        return field
    (scores,) = language.label("slashed", [f"{text}\t{field.value}"])
    return replace(field, is_day=log_odds(scores, "date") > 0)


def _to_name(field: Field) -> str:
    """The model names a date better once it looks like one."""
    spelt = field.value
    if field.is_day:
        _, month, day = min(days_without_year(field.value))
        spelt = f"{day} {get_month_names(locale='en')[month or 1]}"
    return f"{(field.sentence or '').replace(field.value, spelt)}\t{spelt}"


def may_be_money(language: Language, field: Field) -> bool:
    """Tell whether a whole number in prose, with no currency, could be an amount."""
    asked = f'"{field.sentence}"\nIn this text, what is "{field.value}"?'
    return log_odds(language.choose([asked], _NUMBERS)[0], "money") > _NO_MONEY


def is_asserted(language: Language, field: Field) -> bool:
    """Tell whether a sentence gives a value as it is, and does not deny it or bound it."""
    if field.sentence is None:
        return True
    rivals = [v for v in loose_values(field.sentence)[1] if _kind(v) == _kind(field.value)]
    if len(rivals) > 1:  # The model that named it sometimes takes one value for another.
        (reading,) = AnswerReader(language).read(
            [field.sentence], f"What is the {field.name}?", rivals
        )
        if dict(zip(rivals, reading.plain_scores, strict=True)).get(field.value, 0) < _ANOTHER:
            return False
    given = [f"The {field.name} is {field.value}."]
    if field.figure and len(figures_in(field.sentence)) == 1:  # A denied value gets an odd name.
        given.append(f"It is {field.value}.")
    found = language.entailment([(field.sentence, each) for each in given])
    return all(log_odds(scores, "contradicted") < _DENIED for scores in found)


def is_plainly_named(language: Language, field: Field) -> bool:
    """Tell whether a sentence itself gives a value the name that a model chose for it."""
    (scores,) = language.entailment([(field.sentence or "", f"The {field.name} is {field.value}.")])
    return log_odds(scores, "entailed") > _PLAINLY


def _kind(value: str) -> str | None:
    figure = Field("", value).figure
    return figure.kind if figure else None
