"""Claims about what was said: code compares the values, and entailment judges the rest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from arbiter.claims.currencies import currencies_of
from arbiter.claims.fields import Field, named_fields
from arbiter.claims.statement import Statement
from arbiter.claims.values import YES_NO
from arbiter.evidence import leaning
from arbiter.witnesses.language import sorting
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.naming import fields_of, is_asserted
from arbiter.witnesses.posed import Posed, unchecked, whether, yes_by
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.speech.call import Call, Mention
from arbiter.witnesses.speech.rival_words import rival_words
from arbiter.witnesses.speech.values import CLEAR, Hearing, SpokenValues

_RELATED, _SAME_MATTER, _SAME_EVENT = 0.25, 0.3, 0.55  # Cosines.
_DENIES = 2.0  # Log-odds.


class Spoken:
    """The words in a case's recordings, and what they say of claims."""

    def __init__(self, language: Language, call: Call) -> None:
        self._language = language
        self._call = call
        self._values = SpokenValues(language, call)
        self._heard: dict[str, dict[Field, Hearing]] = {}

    def check_values(self, statements: Sequence[Statement]) -> list[list[Posed]]:
        """Return, for each statement of one passage, what its values alone settle."""
        named = [
            [field for field in fields if _is_value(field)]
            for fields in fields_of(self._language, statements)
        ]
        said = {
            field: self._values.mentions(field)
            for fields in named
            for field in fields
            if not self._is_past(field)
        }
        found = []
        for statement, fields in zip(statements, named, strict=True):
            heard = {field: self._hearing(field, fields, said) for field in fields}
            self._heard[statement.wording] = heard
            found.append(self._settled(statement.wording, heard))
        return found

    def check(self, statement: Statement) -> Posed | None:
        """Judge a whole claim, none of whose values is contradicted. None if it is of the past."""
        call, claim = self._call, statement.wording
        if any(map(self._is_past, named_fields(statement))):
            return None
        known = self._heard.get(statement.sentence or claim, {})
        heard = {
            field: each
            for field, each in known.items()
            if field.value in claim or not statement.sentence
        }
        if not call.turns and (foreign := call.foreign_language):
            return unchecked(
                claim, "speech", f"the speech is not in English (it is like {foreign!r})"
            )
        # The reader is careless of digits, so it is not asked about an address or an unsaid value.
        is_whole = all(field.sentence and each.said for field, each in heard.items())
        if is_whole and call.turns and "@" not in claim:
            posed = self._by_meaning(claim, heard)
        else:
            flaw = next((each.flaw for each in heard.values() if each.flaw), None)
            account = replace(call.account(yes_by(0), []), flaw=flaw)
            posed = Posed(question=whether(claim), testimony=account, role="speech")
        yes, no = posed.testimony.support
        # A translation is good for values, and too loose to deny the rest.
        if call.foreign_language and (yes < no or (yes == no and not call.is_heard_whole)):
            obstacle = "part of the speech is not in English"
            return replace(posed, testimony=replace(posed.testimony, obstacle=obstacle))
        return posed

    def unsaid(self, statement: Statement) -> Posed | None:
        """Return the call's silence on a record's figure or name, which `check_values` left."""
        has_value = statement.is_datum and self._heard.get(statement.wording)
        return self.check(statement) if has_value else None

    def _by_meaning(self, claim: str, heard: dict[Field, Hearing]) -> Posed:
        call, hypothesis = self._call, self._as_sentence(claim)
        name = "" if hypothesis == claim else claim.rpartition(": ")[0]
        likeness, near = zip(*call.nearest(claim), strict=True)
        for field, each in heard.items():  # The reader takes another spelling for another value.
            if each.said and not (field.figure and field.figure.kind == "number"):
                hypothesis = hypothesis.replace(field.value, each.said.text)
        anchors = [*(each.said.turn for each in heard.values() if each.said), *near]
        # The whole call shows what stood at the end, and one exchange shows who refused what.
        stretches = call.around(anchors), range(near[0], min(near[0] + 3, len(call.lines)))
        premises = [_quoted(call.text(turns)) for turns in stretches]
        whole, exchange = self._language.entailment([(each, hypothesis) for each in premises])
        entailed = log_odds(whole, "entailed")
        if entailed > 0 and (later := self._taken_back(hypothesis, near)) is not None:
            account = call.account(yes_by(-CLEAR), [later])
            return Posed(question=whether(claim), testimony=account, role="speech")
        said = call.text(sorted(near[:3]))
        is_discussed = likeness[0] >= _RELATED
        may_differ = entailed < 0 and is_discussed and not call.foreign_language
        if may_differ and (
            pair := rival_words(self._language, premises[0], said, hypothesis, entailed, name)
        ):
            field, places = Field("word", pair[0]), call.mentions_of(pair[1], 100)
            if places and (rival := self._values.by_sound(field, places[-1]).rival):
                return self._against(
                    f'Does the recording say "{pair[0]}" or "{rival.text}"?', field, rival
                )
            return Posed(
                question=whether(claim), testimony=call.account(yes_by(0), []), role="speech"
            )
        overall, nearby = (log_odds(scores, "contradicted") for scores in (whole, exchange))
        against = (overall + max(nearby, overall - 1)) / 2
        if not is_discussed:  # The reader finds contradictions in what was merely never said.
            against -= _DENIES
        # One exchange may have been taken back, so the whole call must not bear the claim out.
        odds = -against if against > 0 > entailed else max(0.0, entailed) * (nearby < 0)
        account = call.account(yes_by(odds), call.with_reply(near[:1]) if odds else [])
        return Posed(question=whether(claim), testimony=account, role="speech")

    def _taken_back(self, claim: str, near: Sequence[int]) -> int | None:
        """Return a later turn on the same matter that denies what an earlier one bears out."""
        if len(near) < 2 or near[1] < near[0] or self._call.nearest(claim)[1][0] < _SAME_MATTER:
            return None
        # What follows it counts too, in case that turn is taken back as well.
        turns = range(near[1], min(near[1] + 3, len(self._call.lines)))
        (scores,) = self._language.entailment([(_quoted(self._call.text(turns)), claim)])
        return near[1] if log_odds(scores, "contradicted") > _DENIES else None

    def _against(self, question: str, field: Field, rival: Mention) -> Posed:
        candidates = (field.value, rival.text)
        support = leaning(candidates, rival.text, CLEAR)
        return Posed(
            question=question,
            claimed=field.value,
            candidates=candidates,
            testimony=self._call.account(support, [rival.turn]),
            is_whole=False,
            role="speech",
        )

    def _as_sentence(self, claim: str) -> str:
        name, _, value = claim.rpartition(": ")
        if not name or value.count(" ") > 3 or value.endswith("."):
            return claim
        if value.lower() in YES_NO:
            return self._language.rewrite("sentence", [claim])[0]
        words = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", value).lower()
        return f"The {name} is {words}."

    def _is_past(self, field: Field) -> bool:
        """A call may well say when an earlier event was, so the date of one is still checked."""
        is_date = field.figure is not None and field.figure.kind == "date"
        return not is_date and sorting.names_an_earlier_time(self._language, field.name)

    def _is_of_another_event(self, field: Field, rival: Mention) -> bool:
        if not sorting.names_an_earlier_time(self._language, field.name):
            return False
        turn = self._call.lines[rival.turn]
        return bool(self._language.embedder.similarity([field.title], [turn])[0, 0] < _SAME_EVENT)

    def _hearing(
        self, field: Field, beside: Sequence[Field], said: Mapping[Field, Sequence[Mention]]
    ) -> Hearing:
        """Judge one of a statement's values, given where each value of its passage was `said`."""
        if self._is_past(field):
            return Hearing()
        taken = [m for other, own in said.items() if other.value != field.value for m in own]
        heard = self._values.hearing(field, taken)
        if heard.rival and self._is_of_another_event(field, heard.rival):
            return Hearing()
        if heard.rival is None or field.sentence is None:
            return heard
        if field.figure is None and self._values.holds_as_written(field, heard.rival):
            return Hearing()
        # Prose also holds bookkeeping, so a disputed sentence must be about the call.
        is_of_call = any(map(said.get, beside)) or self._values.would_hold(field, heard.rival)
        return heard if is_of_call and is_asserted(self._language, field) else Hearing()

    def _settled(self, claim: str, heard: dict[Field, Hearing]) -> list[Posed]:
        posed = [
            self._against(f"What is the {field.title}?", field, each.rival)
            for field, each in heard.items()
            if each.rival and each.rival.text != field.value
        ]
        said = [
            each.said.turn
            for field, each in heard.items()
            if each.said and not field.sentence and not field.time
        ]
        if not posed and said and len(said) == len(heard) == claim.count(": "):
            account = self._call.account(yes_by(CLEAR), said[-1:], is_weighed=True)
            return [Posed(question=whether(claim), testimony=account, role="speech")]
        return posed


def _quoted(speech: str) -> str:
    return f'In the call, they say: "{speech}"'


def _is_value(field: Field) -> bool:
    """Whether it is a figure or a proper name. Anything else is a matter of meaning."""
    if field.figure or field.sentence:
        return True
    is_label = re.search("[a-z][A-Z][a-z]|_", field.value) or currencies_of(field.value)
    is_named = field.value[:1].isupper() or field.value[:1].isdigit()
    return is_named and not is_label and field.value.lower() not in YES_NO
