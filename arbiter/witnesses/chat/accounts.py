"""A chat model's answers, held against the claims that they were asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from arbiter.claims.currencies import currencies_of
from arbiter.claims.fields import Field
from arbiter.claims.figures import figures_in, same_series, squeezed
from arbiter.claims.spoken import as_typed, spoken_figures
from arbiter.claims.values import is_absence, mentions, same_answer
from arbiter.evidence import Scores, Testimony, leaning
from arbiter.witnesses.chat.answers import Answer, Question
from arbiter.witnesses.chat.media import Medium
from arbiter.witnesses.chat.questions import HAS_PRINT, ClaimQuestions, Probe
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.posed import Posed, whether, yes_by
from arbiter.witnesses.scores import log_odds

_SIMILAR = 76  # Out of 100.
_SYNONYMS = 0.7  # A cosine.
_SURE = 2.0  # Log-odds.


@dataclass(frozen=True)
class Reply:
    """One medium's answer to one question."""

    medium: Medium
    question: Question
    answer: Answer

    def account(self, support: Scores, witness: str) -> Testimony:
        """Return it as testimony."""
        answer = self.answer
        return Testimony(
            modality=self.medium.modality,
            branches={"reference": support},
            support=support,
            media=(self.medium.origin.digest,),
            flaw=self.medium.flaw(answer.text) if answer.text else None,
            obstacle=answer.failure,
            observed=f"{self.question.text} {answer.text}" if answer.text else None,
            witness=witness,
            usage=(answer.usage,) if answer.usage else (),
        )


@dataclass(frozen=True)
class _Weighed:
    probe: Probe
    reply: Reply
    odds: float
    """For the claim if it is positive, and against it if it is negative."""
    rival: str | None = None


class Accounts:
    """What some media's answers say of claims."""

    def __init__(
        self,
        language: Language,
        witness: str,
        answers: Sequence[tuple[Medium, Mapping[Question, Answer]]],
    ) -> None:
        self._language, self._witness, self._answers = language, witness, answers

    def of(self, claim: ClaimQuestions) -> list[Posed]:
        """Return an account of each part that is wrong, or else one of the whole."""
        able = [
            (medium, answers)
            for medium, answers in self._answers
            if not claim.needs_words or _may_hold_words(medium, answers)
        ]
        if not able:
            return []
        parts = [
            _leading([self._weigh(p, Reply(m, p.question, own[p.question])) for m, own in able])
            for p in claim.probes
        ]
        if wrong := [part for part in parts if part.odds < 0]:
            values = [part for part in wrong if part.rival]
            return [self._disputed(part) for part in values or wrong[:1]]
        least = min(parts, key=lambda part: (not part.reply.answer.failure, part.odds))
        if not claim.is_whole and not least.reply.answer.failure:
            least = replace(least, odds=0)
        if len(parts) == 1 and least.odds and least.probe.field is None:
            return [self._disputed(least)]
        account = least.reply.account(yes_by(least.odds), self._witness)
        return [Posed(question=whether(claim.found.statement.wording), testimony=account)]

    def _disputed(self, part: _Weighed) -> Posed:
        probe, reply = part.probe, part.reply
        candidates = (probe.claimed, part.rival) if part.rival else probe.question.options
        support = leaning(candidates, part.rival or reply.answer.text or "", abs(part.odds))
        return Posed(
            question=f"What is the {probe.field.title}?" if probe.field else probe.question.text,
            claimed=probe.claimed,
            candidates=candidates,
            testimony=reply.account(support, self._witness),
            is_whole=part.odds > 0,
        )

    def _weigh(self, probe: Probe, reply: Reply) -> _Weighed:
        said, margin = reply.answer.text, reply.answer.margin
        if said and probe.field and probe.field.item:
            said = _of_item(said, probe.field.item)
        if said is None:
            return _Weighed(probe, reply, 0)
        if probe.field is None:
            return _Weighed(probe, reply, margin if said == probe.claimed else -margin)
        agrees, rival = self._compared(probe.field, said)
        if rival and rival != probe.claimed and probe.may_dispute:
            return _Weighed(probe, reply, -margin, rival)
        return _Weighed(probe, reply, margin * agrees)

    def _compared(self, field: Field, said: str) -> tuple[bool, str | None]:
        """Return whether an answer gives a field's value and, if it gives another, which."""
        if figure := field.figure:
            given = [*figures_in(said), *spoken_figures(as_typed(said), None)]
            same = [each for each in given if each.matches(figure)]
            if any(each.may_share_currency(figure) for each in same):
                return not field.time or any(each.matches(field.time) for each in given), None
            # A code of another series is the office's own, whatever the field is called.
            rivals = (
                each.text
                for each in given
                if each.kind == figure.kind and each.readings and not figure.matches(each)
                if each.kind != "code" or same_series(each, figure)
            )
            return False, same[0].text if same else next(rivals, None)
        value = field.value
        if squeezed(said) == squeezed(value) or currencies_of(said) & currencies_of(value):
            return True, None
        if same_answer(said, value) and mentions(said, value):
            return True, None
        sentences = [f"The {field.name} is {each}." for each in (said, value)]
        (scores,) = self._language.entailment([(sentences[0], sentences[1])])
        if log_odds(scores, "entailed") > _SURE:
            return True, None
        is_alike = (
            fuzz.partial_ratio(said.lower(), value.lower()) > _SIMILAR
            or self._language.multilingual.similarity([said], [value])[0, 0] > _SYNONYMS
        )
        return False, said if not is_alike and log_odds(scores, "contradicted") > 0 else None


def _may_hold_words(medium: Medium, answers: Mapping[Question, Answer]) -> bool:
    if medium.recordings or medium.modality == "print":
        return True
    return bool(answers[HAS_PRINT].failure) or answers[HAS_PRINT].text == "yes"


def _leading(each: Sequence[_Weighed]) -> _Weighed:
    """What one medium shows is there. Nothing is missing or wrong while another is unread."""

    def rank(part: _Weighed) -> tuple[bool, bool, float]:
        answer = part.reply.answer
        is_found = part.odds > 0 if part.probe.field else not is_absence(answer.text or "no")
        return is_found, bool(answer.failure), abs(part.odds)

    return max(each, key=rank)


def _of_item(said: str, item: str) -> str | None:
    pairs = (line.rpartition(": ") for line in said.split(";"))
    scored = ((fuzz.token_set_ratio(item.lower(), name.lower()), value) for name, _, value in pairs)
    likeness, value = max(scored)
    return value if likeness > _SIMILAR else None
