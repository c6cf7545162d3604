"""Which of a case's statements are claims, and the evidence that an account of one makes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from arbiter.case import ASSISTANT, SYSTEM, Case, Context
from arbiter.claims.passages import statements
from arbiter.claims.sentences import clauses
from arbiter.claims.statement import Statement
from arbiter.claims.values import mentions
from arbiter.evidence import Claim, Evidence, best, leaning
from arbiter.limits import Limits
from arbiter.witnesses.language import english, sorting
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.relevance import ranks
from arbiter.witnesses.posed import Posed, unchecked
from arbiter.witnesses.scores import log_odds

_WORTH_SORTING = 0.08  # The probability of a topic.
_ECHOES = 4


@dataclass(frozen=True)
class Found:
    """A statement, and the index of its passage."""

    passage: int
    statement: Statement


class ClaimSearch:
    """Reads a case's passages, and none of its media."""

    def __init__(self, language: Language, case: Case, limits: Limits) -> None:
        self._language = language
        self._case = case
        self._limits = limits
        self.unread: dict[Found, Posed] = {}
        """An account of each statement that was left out."""

    def statements(self, values: Sequence[str] = ()) -> tuple[list[Found], list[Found]]:
        """Return those in English and the others; given `values`, only those that hold one."""
        distinct = {
            (passage.source, statement.wording, statement.headings): Found(index, statement)
            for index, passage in enumerate(self._case.passages)
            if passage.source != ASSISTANT and not (values and passage.source == SYSTEM)
            for statement in self._candidates(passage)
            if not values or any(mentions(statement.wording, value) for value in values)
        }
        found = self.within("sentences", list(distinct.values()))
        embedder = self._language.embedder
        foreign = [each for each in found if english.is_foreign(each.statement.wording, embedder)]
        return [each for each in found if each not in foreign], foreign

    def leave_out(self, found: Found, cause: str) -> None:
        """Note that a statement was not checked."""
        self.unread[found] = unchecked(
            found.statement.wording, "image" if self._case.pictures else "audio", cause
        )

    def within(self, limit: str, found: list[Found]) -> list[Found]:
        """Keep the latest text, which is likeliest to be about the media, and report the rest."""
        if len(found) > (most := getattr(self._limits, limit)):
            cause = f"only the last {most} of {len(found)} {limit} were read (limits.{limit})"
            self.leave_out(found[0], cause)
        return found[-most:]

    def on_this_case(self, passage: int, found: list[Statement]) -> list[Statement]:
        """Return those whose values count. A request's do too: "Pay this $40"."""
        if self.is_prompt(passage):
            found = sorting.assertions(self._language, found, is_prompt=True)
        return sorting.under_this_case(self._language, found)

    def assertions(self, found: list[Found], *, has_words: bool) -> list[Found]:
        """Return the reports. Media that `has_words` can bear one out on any topic."""
        kept: dict[int, list[Statement]] = {}
        for each in found if has_words else self._perceptible(found):
            kept.setdefault(each.passage, []).append(each.statement)
        return [
            Found(index, statement)
            for index, near in kept.items()
            for statement in sorting.assertions(
                self._language, near, is_prompt=self.is_prompt(index)
            )
        ]

    def of_this_time(self, found: list[Found], *, has_speech: bool) -> list[Found]:
        """Leave out what is about another occasion."""
        others = sorting.about_another_time(self._language, [f.statement.wording for f in found])
        return [
            each
            for each, is_other in zip(found, others, strict=True)
            if not is_other or (has_speech and self._may_be_arranged(each.statement))
        ]

    def is_prompt(self, passage: int) -> bool:
        """Tell whether a passage is a system prompt."""
        return self._case.passages[passage].source == SYSTEM

    def evidence(self, found: Found, posed: Posed, models: Mapping[str, str]) -> Evidence:
        """Return an account with its claim, wherever that is written or repeated."""
        is_disputed = posed.candidates[best(posed.testimony.support)] != posed.claimed
        claims = (
            Claim(
                passage=each.passage,
                quote=each.statement.quote,
                wording=each.statement.wording,
                scores=leaning(posed.candidates, posed.claimed),
                confidence=1.0,
                is_whole=posed.is_whole,
            )
            for each in (*self._copies(found), *(self._echoes(found) if is_disputed else ()))
        )
        return Evidence(
            candidates=posed.candidates,
            testimonies=(posed.testimony,),
            claims=tuple(claims),
            models=models,
            posed=posed.question,
        )

    def _candidates(self, passage: Context) -> Sequence[Statement]:
        if passage.source != SYSTEM:
            return statements(passage.text)
        return _in_a_prompt(self._language, passage.text, self._limits.sentences)

    def _perceptible(self, found: list[Found]) -> Iterator[Found]:
        """Topics are the cheapest to judge, so they thin the statements out first."""
        topics = sorting.topics(self._language, [each.statement for each in found])
        for each, topic in zip(found, topics, strict=True):
            may_turn = len(clauses(each.statement.wording)) > 1 and not self.is_prompt(each.passage)
            if is_near(topic, "scene", "sound") or may_turn:
                yield each

    def _may_be_arranged(self, statement: Statement) -> bool:
        """A date that is agreed in a call lies ahead, and is of this occasion all the same."""
        (topic,) = sorting.topics(self._language, [statement])
        is_talk = log_odds(topic, "conversation", "admin") > 0
        return is_talk and not sorting.looks_back(self._language, statement.wording)

    def _copies(self, claim: Found) -> Iterator[Found]:
        """Yield a claim in each passage of its source that holds it, since all must go together."""
        source, quote = self._case.passages[claim.passage].source, claim.statement.quote
        for index, passage in enumerate(self._case.passages):
            if passage.source == source and quote in passage.text:
                yield Found(index, claim.statement)

    def _echoes(self, claim: Found) -> Iterator[Found]:
        """Yield the sentences in which the model's later replies repeat a claim."""
        wording = claim.statement.wording
        said = [
            Found(index, statement)
            for index, passage in enumerate(self._case.passages)
            if passage.source == ASSISTANT and index > claim.passage
            for statement in statements(passage.text)
        ]
        near = ranks(self._language.embedder, [each.statement.wording for each in said], wording)
        ranked = [each for _, each in sorted(zip(near, said, strict=True), key=lambda p: -p[0])]
        pairs = [(each.statement.wording, wording) for each in ranked[:_ECHOES]]
        for each, scores in zip(ranked, self._language.entailment(pairs), strict=False):
            if log_odds(scores, "entailed") > 0:
                yield each


@lru_cache(256)
def _in_a_prompt(language: Language, text: str, most: int) -> Sequence[Statement]:
    """Return a system prompt's statements without its rules, which come again with every call."""
    found = statements(text)
    if len(found) > most:
        return found  # Its start is reported as unread.
    own = [each for each in found if not english.is_foreign(each.wording, language.embedder)]
    rules = {*own} - {*sorting.assertions(language, own, is_prompt=True)}
    return [each for each in found if each not in rules]


def is_near(topic: dict[str, float], *labels: str) -> bool:
    """Tell whether a statement may be on one of some topics."""
    return sum(math.exp(topic[label]) for label in labels) > _WORTH_SORTING
