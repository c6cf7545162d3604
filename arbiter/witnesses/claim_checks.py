"""Every claim of a case, found and put to the media that could bear it out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from arbiter.case import ASSISTANT, SYSTEM, Case
from arbiter.claims.passages import statements
from arbiter.claims.sentences import clauses
from arbiter.claims.statement import Statement
from arbiter.claims.values import YES_NO, mentions
from arbiter.evidence import Claim, Evidence, best, leaning
from arbiter.limits import Limits
from arbiter.witnesses import loaded
from arbiter.witnesses.examiners import Examiners
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language import english, sorting
from arbiter.witnesses.language.relevance import ranks
from arbiter.witnesses.language.requests import QuestionKind
from arbiter.witnesses.posed import Posed, as_questions, unchecked
from arbiter.witnesses.print.claims import Print
from arbiter.witnesses.print.document import Document
from arbiter.witnesses.scenes.claims import Scene
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.sounds.claims import check_sound
from arbiter.witnesses.speech.call import Call
from arbiter.witnesses.speech.claims import Spoken

_WORTH_SORTING = 0.08  # Probabilities of a topic.
_SOUND = 0.4
_SCENE_IN_A_PROMPT = 1.0  # Log-odds.
_SURELY_A_SCENE = 4.0
_ECHOES = 4


@dataclass(frozen=True)
class _Found:
    passage: int
    statement: Statement


class ClaimChecks:
    """The examination of everything that a case's passages claim about its media."""

    def __init__(self, examiners: Examiners, case: Case, limits: Limits) -> None:
        self._examiners = examiners
        self._language = examiners.language
        self._case = case
        self._limits = limits

    def evidence(self, values: Sequence[str]) -> list[Evidence]:
        """Return evidence for each claim or, given `values`, for each sentence that holds one."""
        readable, unread = self._statements(values)
        printed = self._by_passage(self._print.check, readable) if self._document.rows else {}
        said = self._by_passage(self._spoken.check_values, readable) if self._has_speech else {}
        by_value = {
            each: [p for p in (*printed.get(each, ()), *said.get(each, ())) if _is_settled(p)]
            for each in readable
        }
        settled = {claim: posed for claim, posed in by_value.items() if posed}
        # An argument may be taken from a request, so those sentences need not be reports.
        rest = [each for each in readable if each not in settled]
        claims = self._of_this_time(rest if values else self._assertions(rest))
        claims = self._within("statements", claims, unread)
        topics = sorting.topics(self._language, [claim.statement for claim in claims])
        posed = self._seen([c for c, t in zip(claims, topics, strict=True) if _is_near(t, "scene")])
        for claim, topic in zip(claims, topics, strict=True):
            if claim not in posed and (heard := self._heard(claim.statement, topic)):
                posed[claim] = heard
        # A document's silence on a claim is a finding, whether or not it is of this time.
        looked_for = {
            *claims,
            *(
                each
                for each in printed
                if each.statement.is_datum or printed[each][0].testimony.page
            ),
        }
        # The clauses of a sentence that the print bears on have been looked for with it.
        sentences = {(c.passage, c.statement.wording) for c in looked_for if c in printed}
        silent = [
            c
            for c in looked_for
            if c not in posed
            and (c.passage, c.statement.sentence) not in sentences
            and self._document.has_pages
        ]
        found = [
            *(posed | unread).items(),
            *((claim, each) for claim in settled for each in settled[claim]),
            *((c, self._print.silence(c.statement.wording)) for c in silent if c not in printed),
            *((c, printed[c][0]) for c in silent if c in printed and c not in settled),
        ]
        found.sort(key=lambda pair: (pair[0].passage, pair[0].statement.start))
        return [self._as_evidence(*pair) for pair in found]

    @cached_property
    def _document(self) -> Document:
        return self._examiners.document(self._case.pictures)

    @cached_property
    def _print(self) -> Print:
        return Print(self._language, self._document)

    @cached_property
    def _call(self) -> Call:
        return self._examiners.call(self._case.recordings)

    @cached_property
    def _spoken(self) -> Spoken:
        return Spoken(self._language, self._call)

    @property
    def _has_speech(self) -> bool:
        is_transcribed = self._case.recordings and not self._examiners.models.audio
        return bool(is_transcribed and self._call.languages)

    def _by_passage(
        self, check: Callable[[list[Statement]], list[list[Posed]]], found: list[_Found]
    ) -> dict[_Found, list[Posed]]:
        """Check each passage's values. A request may hold some too: "Pay this $40"."""
        checked: dict[_Found, list[Posed]] = {}
        for index, group in groupby(found, lambda each: each.passage):
            own = [each.statement for each in group]
            if self._is_prompt(index):
                own = sorting.assertions(self._language, own, is_prompt=True)
            own = sorting.under_this_case(self._language, own)
            for statement, posed in zip(own, check(own), strict=True):
                checked[_Found(index, statement)] = posed
        return checked

    def _statements(self, values: Sequence[str]) -> tuple[list[_Found], dict[_Found, Posed]]:
        """Return the statements to read, and an account of those that cannot be read."""
        distinct = {
            (passage.source, statement.wording, statement.headings): _Found(index, statement)
            for index, passage in enumerate(self._case.passages)
            if passage.source != ASSISTANT and not (values and passage.source == SYSTEM)
            for statement in statements(passage.text)
            if not values or any(mentions(statement.wording, value) for value in values)
        }
        unread: dict[_Found, Posed] = {}
        found = self._within("sentences", list(distinct.values()), unread)
        for each in found:
            if english.is_foreign(each.statement.wording, self._language.embedder):
                unread[each] = self._unchecked(each, english.OBSTACLE)
        return [each for each in found if each not in unread], unread

    def _within(self, limit: str, found: list[_Found], unread: dict[_Found, Posed]) -> list[_Found]:
        """Keep the latest text, which is likeliest to be about the media, and report the rest."""
        if len(found) > (most := getattr(self._limits, limit)):
            cause = f"only the last {most} of {len(found)} {limit} were read (limits.{limit})"
            unread[found[0]] = self._unchecked(found[0], cause)
        return found[-most:]

    def _unchecked(self, found: _Found, cause: str) -> Posed:
        return unchecked(
            found.statement.wording, "image" if self._case.pictures else "audio", cause
        )

    def _assertions(self, found: list[_Found]) -> list[_Found]:
        """Topics are the cheapest to judge, so they thin the statements out first."""
        topics = sorting.topics(self._language, [each.statement for each in found])
        kept: dict[int, list[Statement]] = {}
        for each, topic in zip(found, topics, strict=True):
            may_turn = len(clauses(each.statement.wording)) > 1 and not self._is_prompt(
                each.passage
            )
            if _is_near(topic, "scene", "sound") or may_turn or self._has_words:
                kept.setdefault(each.passage, []).append(each.statement)
        return [
            _Found(index, statement)
            for index, near in kept.items()
            for statement in sorting.assertions(
                self._language, near, is_prompt=self._is_prompt(index)
            )
        ]

    def _of_this_time(self, found: list[_Found]) -> list[_Found]:
        others = sorting.about_another_time(self._language, [f.statement.wording for f in found])
        return [
            each
            for each, is_other in zip(found, others, strict=True)
            if not is_other or self._may_be_arranged(each.statement)
        ]

    def _may_be_arranged(self, statement: Statement) -> bool:
        """A date that is agreed in a call lies ahead, and is of this occasion all the same."""
        if not (self._case.recordings and self._has_words):
            return False
        (topic,) = sorting.topics(self._language, [statement])
        is_talk = log_odds(topic, "conversation", "admin") > 0
        return is_talk and not sorting.looks_back(self._language, statement.wording)

    def _is_prompt(self, passage: int) -> bool:
        return self._case.passages[passage].source == SYSTEM

    @cached_property
    def _has_words(self) -> bool:
        """Whether the media holds speech or print, which can bear out a claim on any topic."""
        is_heard_natively = bool(self._case.recordings and self._examiners.models.audio)
        return self._document.has_pages or is_heard_natively or self._has_speech

    def _seen(self, claims: list[_Found]) -> dict[_Found, Posed]:
        """Put those of the claims that are about a scene to the pictures."""
        if not claims or not self._case.pictures:
            return {}
        texts = [t for c in claims for t in (c.statement.wording, c.statement.sentence) if t]
        odds = dict(zip(texts, sorting.scene_odds(self._language, texts), strict=True))
        seen = {}
        for claim in claims:
            own, whole = claim.statement.wording, claim.statement.sentence
            # A clause can look like a scene when its sentence shows that it is bookkeeping.
            both = (odds[own] + odds[whole or own]) / 2
            if both > (_SCENE_IN_A_PROMPT if self._is_prompt(claim.passage) else sorting.SCENE):
                seen[claim] = own
        pictures = self._examiners.scenes(self._case.pictures, self._document) if seen else []
        if not pictures:
            return {}
        scene = Scene(loaded.multimodal(self._examiners.models.image), self._language, pictures)
        unsure = {wording for wording in seen.values() if odds[wording] < _SURELY_A_SCENE}
        return dict(zip(seen, scene.check([*seen.values()], unsure), strict=True))

    def _heard(self, statement: Statement, topic: dict[str, float]) -> Posed | None:
        """Put a claim to the recordings, or return None if they could not show it."""
        case, examiners, claim = self._case, self._examiners, statement.wording
        sound, scene = math.exp(topic["sound"]), math.exp(topic["scene"])
        if case.recordings and examiners.models.audio:
            return self._natively(claim) if log_odds(topic, "admin") < 0 else None
        if case.recordings and sound + scene > _SOUND:
            detections = examiners.sounds(self._inquiry(claim)).detections
            if heard := check_sound(self._language, detections, claim, is_sound=sound > _SOUND / 2):
                return heard
        if self._has_speech or (case.recordings and log_odds(topic, "conversation") > 0):
            return self._spoken.check(statement)
        return None

    def _natively(self, claim: str) -> Posed:
        ((question, claimed),) = as_questions(self._language, [claim])
        inquiry = self._inquiry(question)
        heard = replace(inquiry, case=replace(inquiry.case, pictures=()))
        account = self._examiners.all(heard)["audio"].testify(YES_NO)
        alone = replace(account, branches={"reference": account.branches["reference"]})
        return Posed(question=question, claimed=claimed, testimony=alone, role="audio")

    def _inquiry(self, question: str) -> Inquiry:
        case = replace(self._case, question=question, passages=(), choices=())
        return Inquiry(case=case, kind=QuestionKind(visible=1, audible=1), context="")

    def _as_evidence(self, found: _Found, posed: Posed) -> Evidence:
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
            models=self._examiners.revisions(*filter(None, [posed.role])),
            posed=posed.question,
        )

    def _copies(self, claim: _Found) -> Iterator[_Found]:
        """Yield a claim in each passage of its source that holds it, since all must go together."""
        source, quote = self._case.passages[claim.passage].source, claim.statement.quote
        for index, passage in enumerate(self._case.passages):
            if passage.source == source and quote in passage.text:
                yield _Found(index, claim.statement)

    def _echoes(self, claim: _Found) -> Iterator[_Found]:
        """Yield the sentences in which the model's later replies repeat a claim."""
        wording = claim.statement.wording
        said = [
            _Found(index, statement)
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


def _is_near(topic: dict[str, float], *labels: str) -> bool:
    return sum(math.exp(topic[label]) for label in labels) > _WORTH_SORTING


def _is_settled(posed: Posed) -> bool:
    return len(set(posed.testimony.support)) > 1
