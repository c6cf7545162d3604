"""Claims as questions that give nothing of them away."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from arbiter.claims.fields import Field, holds_value
from arbiter.claims.figures import figures_in, squeezed
from arbiter.claims.statement import Statement
from arbiter.claims.values import YES_NO
from arbiter.witnesses.chat.answers import Question
from arbiter.witnesses.claim_search import ClaimSearch, Found
from arbiter.witnesses.language import english, sorting
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.naming import fields_of, is_asserted
from arbiter.witnesses.posed import as_questions

HAS_PRINT = Question("Is this a document, a label or a screenshot?", YES_NO)

_SAME_MEANING = 0.75  # The cosine between a sentence and its translation.
_NOT_NEUTRAL = "it could not be put as a neutral question"


@dataclass(frozen=True, kw_only=True)
class Probe:
    """One question, and what a claim answers to it."""

    question: Question
    claimed: str
    field: Field | None = None
    """Set if the answer is a value."""
    may_dispute: bool = True
    """False for one of a list, which an answer need not give in full."""


@dataclass(frozen=True, kw_only=True)
class ClaimQuestions:
    """All that is asked about one claim."""

    found: Found
    probes: tuple[Probe, ...]
    is_whole: bool = True
    needs_words: bool = False
    """Whether only print or speech could settle it."""


def questions_on(
    language: Language, search: ClaimSearch, values: Sequence[str], *, has_sound: bool
) -> list[ClaimQuestions]:
    """Return the questions on each claim. `search` is told of those that cannot be asked about."""
    readable, foreign = search.statements(values)
    own = [
        Found(index, statement)
        for index, group in groupby(readable, lambda each: each.passage)
        for statement in search.on_this_case(index, [each.statement for each in group])
    ]
    fields = dict(zip(own, fields_of(language, [each.statement for each in own]), strict=True))
    prose = [each for each in own if all(field.sentence for field in fields[each])]
    reports = search.of_this_time(search.assertions(prose, has_words=True), has_speech=has_sound)
    in_english = {each: each.statement for each in reports}
    asked = _of_foreign(language, search, foreign, in_english)
    asked += _of_prose(language, search, in_english)
    # A request's values count, although it reports nothing.
    requests = [e for e in prose if fields[e] and not any(_overlap(e, r) for r in reports)]
    for each in search.of_this_time(requests, has_speech=has_sound):
        probes = _of_values(language, fields[each])
        asked.append(ClaimQuestions(found=each, probes=probes, is_whole=False, needs_words=True))
    asked += _of_records(language, {each: fields[each] for each in own if each not in prose})
    kept = search.within("statements", [each.found for each in asked if each.probes])
    return [each for each in asked if each.found in kept]


def _of_records(language: Language, records: dict[Found, list[Field]]) -> list[ClaimQuestions]:
    names = Counter((each.passage, f.title) for each, fields in records.items() for f in fields)
    odds = sorting.scene_odds(language, [each.statement.wording for each in records])
    found = []
    for (each, fields), scene in zip(records.items(), odds, strict=True):
        probes = (
            replace(_by_name(language, field), may_dispute=names[each.passage, field.title] == 1)
            for field in fields
            if not sorting.names_an_earlier_time(language, field.name)
        )
        needs_words = scene <= sorting.SCENE and not any(field.figure for field in fields)
        found.append(ClaimQuestions(found=each, probes=tuple(probes), needs_words=needs_words))
    return found


def _by_name(language: Language, field: Field) -> Probe:
    if (claimed := field.value.lower()) in YES_NO:
        ((text, affirmed),) = as_questions(language, [f"{field.name}: yes"])
        if '"' in text:
            text, affirmed = f"{field.name.capitalize()}?", "yes"
        return Probe(question=Question(text, YES_NO), claimed=YES_NO[claimed != affirmed])
    text = f"What is the {field.name}?"
    if field.item:  # The item's name is a claim too.
        text = f"What is the {field.name} of each item? Answer as item: value; item: value."
    return Probe(question=Question(text), claimed=field.value, field=field)


def _of_values(language: Language, fields: Sequence[Field]) -> tuple[Probe, ...]:
    return tuple(
        replace(_by_name(language, field), may_dispute=is_asserted(language, field))
        for field in fields
        if not any(holds_value(field.name, other.value) for other in fields)
    )


def _of_prose(
    language: Language, search: ClaimSearch, claims: dict[Found, Statement]
) -> list[ClaimQuestions]:
    named = fields_of(language, [replace(each, blank="") for each in claims.values()])
    bare = [_without_values(*pair) for pair in zip(claims.values(), named, strict=True)]
    odds = sorting.scene_odds(language, [each.wording for each in claims.values()])
    found = []
    for each, fields, claim, (text, claimed), scene in zip(
        claims, named, bare, as_questions(language, bare), odds, strict=True
    ):
        probes = _of_values(language, fields)
        is_whole = len(probes) == len(fields)
        if squeezed(claim) in squeezed(text) or any(holds_value(text, f.value) for f in fields):
            is_whole = False
        else:
            probes += (Probe(question=Question(text, YES_NO), claimed=claimed),)
        if not probes:
            search.leave_out(each, _NOT_NEUTRAL)
        needs_words = scene <= sorting.SCENE
        found.append(
            ClaimQuestions(found=each, probes=probes, is_whole=is_whole, needs_words=needs_words)
        )
    return found


def _of_foreign(
    language: Language,
    search: ClaimSearch,
    foreign: list[Found],
    in_english: dict[Found, Statement],
) -> list[ClaimQuestions]:
    """Add the translated reports to `in_english`. Ask the others in their own language."""
    for each in foreign:
        if search.is_prompt(each.passage):  # Its rules could not be told from its reports.
            search.leave_out(each, english.OBSTACLE)
    notes = [each for each in foreign if each not in search.unread]
    translations = language.rewrite("english", [each.statement.wording for each in notes])
    found = []
    for each, translation in zip(notes, translations, strict=True):
        words = each.statement.wording
        is_faithful = language.multilingual.similarity([words], [translation])[0, 0] > _SAME_MEANING
        figures = (figure.text for figure in figures_in(words))
        if is_faithful and all(holds_value(translation, figure) for figure in figures):
            if sorting.are_reports(language, [translation])[0]:
                in_english[each] = replace(each.statement, wording=translation)
        elif figures_in(words):
            search.leave_out(each, _NOT_NEUTRAL)
        else:
            question = Question(f"{words.rstrip('.!。')}?", YES_NO)
            found.append(
                ClaimQuestions(found=each, probes=(Probe(question=question, claimed="yes"),))
            )
    return found


def _without_values(statement: Statement, fields: Sequence[Field]) -> str:
    text = next((field.sentence for field in fields if field.sentence), statement.wording)
    for field in fields:
        is_count = field.figure and field.figure.kind == "number" and not field.figure.is_amount
        text = text.replace(field.value, "some" if is_count else f"a certain {field.name}")
    return text


def _overlap(whole: Found, part: Found) -> bool:
    own = whole.statement
    return whole.passage == part.passage and own.start <= part.statement.start < own.end
