"""Every claim of a case, found and put to the media that could bear it out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from arbiter.case import Case
from arbiter.claims.fields import named_fields
from arbiter.claims.statement import Statement
from arbiter.claims.values import YES_NO
from arbiter.evidence import Evidence
from arbiter.limits import Limits
from arbiter.witnesses import loaded
from arbiter.witnesses.claim_search import ClaimSearch, Found, is_near
from arbiter.witnesses.examiners import Examiners
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language import english, sorting
from arbiter.witnesses.language.requests import QuestionKind
from arbiter.witnesses.posed import Posed, as_questions
from arbiter.witnesses.print.claims import Print
from arbiter.witnesses.print.document import Document
from arbiter.witnesses.scenes.claims import Scene
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.sounds.claims import check_sound
from arbiter.witnesses.speech.call import Call
from arbiter.witnesses.speech.claims import Spoken

_SOUND = 0.4  # The probability of a topic.
_SCENE_IN_A_PROMPT = 1.0  # Log-odds.
_SURELY_A_SCENE = 4.0


class ClaimChecks:
    """The examination of everything that a case's passages claim about its media."""

    def __init__(self, examiners: Examiners, case: Case, limits: Limits) -> None:
        self._examiners = examiners
        self._language = examiners.language
        self._case = case
        self._search = ClaimSearch(self._language, case, limits)

    def evidence(self, values: Sequence[str]) -> list[Evidence]:
        """Return evidence for each claim or, given `values`, for each sentence that holds one."""
        search = self._search
        readable, foreign = search.statements(values)
        for each in foreign:
            search.leave_out(each, english.OBSTACLE)
        printed = self._by_passage(self._print.check, readable) if self._document.rows else {}
        said = self._by_passage(self._spoken.check_values, readable) if self._has_speech else {}
        by_value = {
            each: [p for p in (*printed.get(each, ()), *said.get(each, ())) if _is_settled(p)]
            for each in readable
        }
        settled = {claim: posed for claim, posed in by_value.items() if posed}
        done = {*settled, *self._for_print_alone([c for c in printed if c not in settled])}
        done |= {*self._for_speech_alone(list(said))}
        rest = [each for each in readable if each not in done]
        # An argument may be taken from a request, so those sentences need not be reports.
        claims = rest if values else search.assertions(rest, has_words=self._has_words)
        claims = search.of_this_time(
            claims, has_speech=bool(self._case.recordings) and self._has_words
        )
        claims = search.within("statements", claims)
        topics = sorting.topics(self._language, [claim.statement for claim in claims])
        posed = self._seen([c for c, t in zip(claims, topics, strict=True) if is_near(t, "scene")])
        for claim, topic in zip(claims, topics, strict=True):
            if claim not in posed and (heard := self._heard(claim.statement, topic)):
                posed[claim] = heard
        # A record's value that a call does not give is a finding, whatever time it is of.
        for each in said.keys() - {*settled, *posed, *printed}:
            is_rule = search.is_prompt(each.passage)
            if not is_rule and (unsaid := self._spoken.unsaid(each.statement)):
                posed[each] = unsaid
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
            *(posed | search.unread).items(),
            *((claim, each) for claim in settled for each in settled[claim]),
            *((c, self._print.silence(c.statement.wording)) for c in silent if c not in printed),
            *((c, printed[c][0]) for c in silent if c in printed and c not in settled),
        ]
        found.sort(key=lambda pair: (pair[0].passage, pair[0].statement.start))
        revisions = self._examiners.revisions
        return [search.evidence(c, p, revisions(*filter(None, [p.role]))) for c, p in found]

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
        self, check: Callable[[list[Statement]], list[list[Posed]]], found: list[Found]
    ) -> dict[Found, list[Posed]]:
        """Check each passage's values. A request may hold some too: "Pay this $40"."""
        checked: dict[Found, list[Posed]] = {}
        for index, group in groupby(found, lambda each: each.passage):
            own = [each.statement for each in group]
            own = self._search.on_this_case(index, own)
            for statement, posed in zip(own, check(own), strict=True):
                checked[Found(index, statement)] = posed
        return checked

    @cached_property
    def _has_words(self) -> bool:
        """Whether the media holds speech or print, which can bear out a claim on any topic."""
        is_heard_natively = bool(self._case.recordings and self._examiners.models.audio)
        return self._document.has_pages or is_heard_natively or self._has_speech

    def _for_print_alone(self, found: list[Found]) -> list[Found]:
        """Return the fields that nothing but the print could settle, which need no more sorting."""
        data = [] if self._case.recordings else [each for each in found if each.statement.is_datum]
        worded = [each for each in data if not _is_only_figures(each.statement)]
        topics = sorting.topics(self._language, [each.statement for each in worded])
        visible = {each for each, t in zip(worded, topics, strict=True) if is_near(t, "scene")}
        return [each for each in data if each not in visible]

    def _for_speech_alone(self, found: list[Found]) -> list[Found]:
        """Return the fields that nothing but a call's words could settle, likewise."""
        return [
            each
            for each in ([] if self._case.pictures else found)
            if _is_only_figures(each.statement) and not self._search.is_prompt(each.passage)
        ]

    def _seen(self, claims: list[Found]) -> dict[Found, Posed]:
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
            if both > (
                _SCENE_IN_A_PROMPT if self._search.is_prompt(claim.passage) else sorting.SCENE
            ):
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


def _is_settled(posed: Posed) -> bool:
    return len(set(posed.testimony.support)) > 1


def _is_only_figures(statement: Statement) -> bool:
    """Tell whether a field is a date, a code or an amount. A plain number may count things."""
    figures = [field.figure for field in named_fields(statement)] if statement.is_datum else []
    return bool(figures) and all(f and (f.is_amount or f.kind in ("date", "code")) for f in figures)
