"""Statements tested against the media when nobody has asked about them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from arbiter.case import Case
from arbiter.claims.sentences import statements
from arbiter.claims.values import (
    YES_NO,
    canonical,
    mentions,
    numbers_in,
    same_answer,
    same_figures,
    words,
)
from arbiter.evidence import Claim, Evidence, Testimony, leaning
from arbiter.intake.questions import is_question
from arbiter.limits import Limits
from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.inquiry import Examination, Inquiry
from arbiter.witnesses.language import english as language
from arbiter.witnesses.language.assertions import Assertion, Parsed
from arbiter.witnesses.language.questions import QuestionKind
from arbiter.witnesses.language.wording import how_many, is_plural, one, unbracketed, unflagged
from arbiter.witnesses.scenes.questions import Sight
from arbiter.witnesses.senses import Senses
from arbiter.witnesses.speech.spoken_values import rival_of, testify_to_value

_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white")
_NEGATION = re.compile(r"\b(?:not|never|no longer|without|no)\b|n't\b", re.IGNORECASE)
_COUNTABLE = 12  # No small model tells larger numbers apart.
_ABOUT_MEDIA = 0.5


@dataclass(frozen=True)
class Probe:
    """A question that tests an assertion, and what came of it."""

    question: str
    candidates: tuple[str, ...]
    claimed: str
    testimony: Testimony
    models: dict[str, str]


class Survey:
    """The examination of everything that a case's passages say about its media."""

    def __init__(self, models: Models, case: Case) -> None:
        self._senses = Senses(models)
        self._case = case

    def evidence(self, values: Sequence[str], limits: Limits) -> list[Evidence]:
        """Return evidence for each question posed, with the claim of every statement on it."""
        quotes = [
            (index, quote)
            for index, passage in enumerate(self._case.passages)
            for quote in dict.fromkeys(statements(passage.text))
            if any(map(str.isalpha, quote)) and not is_question(quote)
            if not values or any(mentions(quote, value) for value in values)
        ]
        foreign = {q: at for at, q in quotes if language.is_foreign(q, loaded.embedder())}
        quotes = [(index, quote) for index, quote in quotes if quote not in foreign]
        parsed = loaded.assertion_parser().parse(
            [unflagged(unbracketed(quote)) for _, quote in quotes]
        )
        telling = {
            q
            for (_, q), p in zip(quotes, parsed, strict=True)
            if p.scope["elsewhere"] < _ABOUT_MEDIA
        }
        limits.check("statements", len(telling), "The number of statements about the media")
        found: dict[tuple[str, tuple[str, ...]], Evidence] = {}
        for (index, quote), statement in zip(quotes, parsed, strict=True):
            for assertion in _assertions(statement, quote, values) if quote in telling else ():
                for probe in self._probes(assertion, statement, quote):
                    key = (probe.question, probe.candidates)
                    found[key] = _with_claim(found.get(key), probe, index, quote)
        unread = [_with_claim(None, self._unread(), at, q) for q, at in islice(foreign.items(), 1)]
        return [*found.values(), *unread]

    def _unread(self) -> Probe:
        even = leaning(YES_NO, "yes", margin=0)
        testimony = Testimony(
            modality="image" if self._case.pictures else "audio",
            branches={"reference": even},
            support=even,
            obstacle=language.OBSTACLE,
        )
        return Probe("Does the media bear the text out?", YES_NO, "yes", testimony, {})

    def _probes(self, assertion: Assertion, statement: Parsed, quote: str) -> Iterator[Probe]:
        scope, probe = statement.scope, None
        if self._case.pictures and scope["seen"] + scope["anything"] > _ABOUT_MEDIA:
            probe = self._look(assertion, quote)
        elif self._case.pictures and scope["stated"] > _ABOUT_MEDIA:
            probe = self._read_print(assertion)
        if probe:
            yield probe
        # "It is a dog" beside a photo and a recording is about the photo.
        if self._case.recordings and not (probe and scope["stated"] < _ABOUT_MEDIA):
            heard = self._listen(assertion, scope) or self._hear_words(assertion, scope, quote)
            yield from filter(None, [heard])

    def _look(self, assertion: Assertion, quote: str) -> Probe | None:
        thing, value = assertion.thing.lower(), assertion.value.lower()
        if not thing:
            return None
        if assertion.count:
            number = canonical(assertion.count)
            if not number.isdigit() or int(number) > _COUNTABLE:
                return self._look(Assertion(thing=thing), quote)
            counts = tuple(map(str, range(max(5, int(number) + 3))))
            question = how_many(thing)
            return self._ask(self._sight(question), question, counts, number)
        there = f"{'Are' if is_plural(thing) else 'Is'} there {one(thing)} in the picture?"
        claimed = YES_NO[assertion.is_denied]
        presence = self._ask(self._sight(there), there, YES_NO, claimed)
        if not value:
            return presence
        if presence.testimony.support[0] < presence.testimony.support[1]:
            # A picture with neither contradicts "A cow is grazing", but not "The gate is shut".
            is_introduced = re.search(rf"\b(?:an?|some) {re.escape(thing)}", quote, re.IGNORECASE)
            return presence if is_introduced and not assertion.is_denied else None
        verb = "are" if is_plural(thing) else "is"
        question = f"{verb.capitalize()} the {thing} {value}?"
        state = self._ask(self._sight(question), question, YES_NO, claimed)
        yes, no = state.testimony.support
        # A thing has many colours, so another one is named only once this one is ruled out.
        if value in _COLOURS and not assertion.is_denied and yes < no:
            question = f"What colour {verb} the {thing}?"
            return self._ask(self._sight(question), question, _COLOURS, value)
        return state

    def _read_print(self, assertion: Assertion) -> Probe | None:
        if not assertion.thing or assertion.is_denied or not numbers_in(assertion.value):
            return None
        question = f"What is the {assertion.thing.lower()}?"
        there = f"Is there {one(assertion.thing.lower())} written in the picture?"
        yes, no = self._sight(there).testify(YES_NO).support
        if yes < no:
            return None
        sight = self._sight(question, "read")
        printed = sight.propose(())[0]
        if not numbers_in(printed):
            return None
        return self._ask(sight, question, _pair(assertion.value, printed), assertion.value)

    def _listen(self, assertion: Assertion, scope: dict[str, float]) -> Probe | None:
        if not assertion.thing or scope["stated"] > _ABOUT_MEDIA:
            return None
        question = f"Is there the sound of {one(assertion.thing.lower())}?"
        inquiry = self._inquiry(question, "heard")
        is_plainly_sound = scope["heard"] > _ABOUT_MEDIA
        if assertion.value or not (is_plainly_sound or self._senses.sounds(inquiry).knows_topic()):
            return None
        sense, models = self._senses.hearing(inquiry)
        return self._ask(sense, question, YES_NO, YES_NO[assertion.is_denied], models)

    def _hear_words(
        self, assertion: Assertion, scope: dict[str, float], quote: str
    ) -> Probe | None:
        value = assertion.value or assertion.count or assertion.thing
        speech = self._senses.speech(self._inquiry(quote, "said"))
        said, models = speech.transcript, self._senses.speech_models
        if not said:
            if not speech.foreign_language:
                return None
            question = f"Does the speaker mention {value}?"
            return self._ask(speech, question, YES_NO, YES_NO[assertion.is_denied], models)
        is_reported = scope["stated"] + scope["anything"] > _ABOUT_MEDIA
        if not is_reported and not (assertion.thing and mentions(said, assertion.thing)):
            return None
        spoken_in = [
            clause for clause in re.split(r"[.,;?!]| but ", said) if mentions(clause, value)
        ]
        if assertion.is_denied or any(_denies(clause, value) for clause in spoken_in):
            if not spoken_in:
                return None
            question = _polar_question(assertion, value, is_reported)
            speech = self._senses.speech(self._inquiry(question, "said"))
            return self._ask(speech, question, YES_NO, YES_NO[assertion.is_denied], models)
        has_name = assertion.thing and assertion.thing != value
        question = (
            f"What {assertion.thing.lower()} does the speaker give?"
            if has_name
            else "What does the speaker say?"
        )
        rival = (
            value if spoken_in else rival_of(value, said, loaded.embedder(), self._senses.reader)
        )
        if rival is None:
            return None
        candidates = _pair(value, rival)
        return Probe(question, candidates, value, testify_to_value(speech, candidates), models)

    def _ask(
        self,
        sense: Examination,
        question: str,
        candidates: tuple[str, ...],
        claimed: str,
        models: dict[str, str] | None = None,
    ) -> Probe:
        testimony = sense.testify(candidates)
        alone = replace(testimony, branches={"reference": testimony.branches["reference"]})
        return Probe(question, candidates, claimed, alone, models or self._senses.image_models)

    def _sight(self, question: str, kind: str = "seen") -> Sight:
        return self._senses.sight(self._inquiry(question, kind))

    def _inquiry(self, question: str, kind: str) -> Inquiry:
        case = replace(self._bare, question=question)
        return Inquiry(case=case, kind=QuestionKind.surely(kind), context="")

    @cached_property
    def _bare(self) -> Case:
        return replace(self._case, passages=(), choices=())


def _assertions(statement: Parsed, quote: str, values: Sequence[str]) -> Sequence[Assertion]:
    """Return the statement's assertions or, given `values`, those that hold one."""
    if not values:
        return statement.assertions
    if not statement.assertions:
        return [Assertion(value=value) for value in values if mentions(quote, value)]
    return [
        assertion
        for assertion in statement.assertions
        if any(
            mentions(part, value) or mentions(value, part)
            for value in values
            for part in [assertion.value or assertion.count or assertion.thing]
        )
    ]


def _with_claim(evidence: Evidence | None, probe: Probe, passage: int, quote: str) -> Evidence:
    scores = leaning(probe.candidates, probe.claimed)
    claim = Claim(passage=passage, quote=quote, scores=scores, confidence=1.0)
    return Evidence(
        candidates=probe.candidates,
        testimonies=(probe.testimony,),
        claims=(*(evidence.claims if evidence else ()), claim),
        models=probe.models,
        posed=probe.question,
    )


def _polar_question(assertion: Assertion, value: str, is_reported: bool) -> str:
    if is_reported:
        return f"Does the speaker want {value}?"
    if assertion.value:
        return f"Is the {assertion.thing} {value}?"
    return f"Is there {one(assertion.thing)}?"


def _denies(clause: str, value: str) -> bool:
    """Tell whether a negation comes shortly before `value` in the clause."""
    said, first = words(clause), words(value)[0]
    before = said[: said.index(first)][-4:] if first in said else []
    return bool(_NEGATION.search(" ".join(before)))


def _pair(claimed: str, found: str) -> tuple[str, ...]:
    is_same = same_figures(claimed, found) or same_answer(claimed, found)
    return (claimed,) if is_same else (claimed, found)
