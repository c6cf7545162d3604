"""The default witness: the policy's local models, each given the media that it can examine."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from arbiter.case import Case
from arbiter.claims.passages import statements
from arbiter.claims.values import YES_NO, canonical, distinct, is_yes_no, named_in
from arbiter.evidence import STATED, Ask, Claim, Evidence, Testimony, best
from arbiter.limits import Limits
from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.claim_checks import ClaimChecks
from arbiter.witnesses.contrasts import contrast_branches, noised
from arbiter.witnesses.examiners import Examiners
from arbiter.witnesses.inquiry import Examination, Inquiry
from arbiter.witnesses.language import english, requests, sorting
from arbiter.witnesses.language.relevance import excerpt
from arbiter.witnesses.multimodal.branches import asks
from arbiter.witnesses.multimodal.model import View
from arbiter.witnesses.multimodal.prompts import Phrasing
from arbiter.witnesses.runtime import running
from arbiter.witnesses.scores import probability

_MOST_OPEN_ANSWERS = 12
_MOST_BATCHED = 16
_MOST_AGAINST = -0.6  # Log-odds. A true report of a scene can read like paperwork.
_COMPARISON = "the question asks for a comparison, which cannot be made without the text"

_waiting: dict[object, tuple[Models, Case]] = {}


class LocalWitness:
    """Examines cases with local models. Safe to call from many threads."""

    def __init__(self, models: Models, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._models = models
        self.examiners = Examiners(models)
        self._language = self.examiners.language
        self._reader = self.examiners.reader

    def warm(self) -> None:
        """Load every model that the policy names."""
        running.run(self._load)

    def examine(self, case: Case, *, contrasts: bool = False) -> Evidence:
        """Score the case's branches and read its claims; `contrasts` adds the baselines' too."""
        ticket = object()

        def work() -> Evidence:
            self._batch_the_waiting(ticket, case)
            return self._examine(case, contrasts)

        _waiting[ticket] = (self._models, case)
        try:
            return running.run(work)
        finally:
            _waiting.pop(ticket, None)

    def check_claims(self, case: Case, values: Sequence[str] = ()) -> list[Evidence]:
        """Find the passages' claims, and put each to the media."""
        return running.run(lambda: ClaimChecks(self.examiners, case, self._limits).evidence(values))

    def read_request(self, text: str) -> Ask:
        """Find what a turn asks."""
        return running.run(lambda: requests.read_request(self._language, text))

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Score at once what can be known of these cases in advance, for `examine` to find."""
        running.run(lambda: self._anticipate(cases, cases))

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Return the candidate that a reply gives, or None if it gives none."""
        if (named := named_in(text, candidates)) is not None:
            return named
        answer = running.run(lambda: self._reader.answer_in(text, question, candidates))
        return candidates[best(answer.scores)] if answer and answer.confidence >= STATED else None

    def prepare(self, case: Case) -> Inquiry:
        """Classify the question and fit the passages into a prompt."""
        passages = [passage.text for passage in case.passages]
        return Inquiry(
            case=case,
            kind=requests.question_kinds(self._language, [case])[0],
            context=excerpt(self._language.embedder, passages, case.question, case.choices),
        )

    def _load(self) -> None:
        self._language.warm()
        loaded.multimodal(self._models.image)
        loaded.ocr()
        if self._models.audio:
            loaded.multimodal(self._models.audio)
        else:
            loaded.transcriber(self._models.speech)
            loaded.detectors(self._models.sound)

    def _examine(self, case: Case, contrasts: bool) -> Evidence:
        inquiry = self.prepare(case)
        examinations = self.examiners.all(inquiry)
        each = examinations.values()
        candidates = self._closed_candidates(case) or self._open_candidates(case, each)
        testimonies = [examination.testify(candidates) for examination in each]
        if obstacle := self._obstacle_in(case):
            testimonies = [replace(t, relevance=1.0, obstacle=obstacle) for t in testimonies]
        if contrasts:
            pairs = zip(each, self.examiners.all(noised(inquiry)).values(), strict=True)
            extras = [contrast_branches(*pair, inquiry.context, candidates) for pair in pairs]
            testimonies = [
                replace(testimony, branches={**testimony.branches, **extra})
                for testimony, extra in zip(testimonies, extras, strict=True)
            ]
        said = next(filter(None, (testimony.transcript for testimony in testimonies)), None)
        claims = self._reader.claims(case.passages, case.question, candidates, said)
        testimonies = [self._in_view_of(claims, testimony) for testimony in testimonies]
        written = (found.wording for passage in case.passages for found in statements(passage.text))
        is_unread = any(english.is_foreign(words, self._language.embedder) for words in written)
        return Evidence(
            gap=english.OBSTACLE if is_unread else None,
            candidates=candidates,
            testimonies=tuple(testimonies),
            claims=claims,
            models=self.examiners.revisions(*examinations),
        )

    def _in_view_of(self, claims: Sequence[Claim], testimony: Testimony) -> Testimony:
        """A terse question may not show what it is about, and the note that answers it does."""
        stated = [claim.words for claim in claims if claim.confidence >= STATED]
        if testimony.modality != "image" or not stated or not 0.02 < testimony.relevance < 0.95:
            return testimony
        odds = math.log(testimony.relevance / (1 - testimony.relevance))
        told = max(sorting.scene_odds(self._language, stated)) / 4
        return replace(testimony, relevance=probability(odds + max(told, _MOST_AGAINST)))

    def _batch_the_waiting(self, ticket: object, case: Case) -> None:
        """Let other threads' cases, which are waiting for the models, share this one's passes."""
        if _waiting.pop(ticket, None) is None:
            return  # It has shared an earlier one's.
        peers = [other for other, (models, _) in _waiting.copy().items() if models == self._models]
        taken = (_waiting.pop(other, None) for other in peers[:_MOST_BATCHED])
        if cases := [entry[1] for entry in taken if entry]:
            # Encoding the others' media now would only delay this case.
            alike = [other for other in cases if other.origins == case.origins]
            with suppress(Exception):  # A case that fails here fails again in its own turn.
                self._anticipate([case, *cases], [case, *alike])

    def _anticipate(self, to_read: Sequence[Case], to_see: Sequence[Case]) -> None:
        requests.question_kinds(self._language, to_read)
        requests.comparisons(self._language, [case.question for case in to_read])
        self._reader.anticipate(
            [
                (case.passages, case.question, candidates)
                for case in to_read
                if (candidates := self._closed_candidates(case))
            ]
        )
        by_view: dict[object, tuple[View, list[tuple[str, Phrasing]]]] = {}
        for case in to_see:
            if case.pictures and (candidates := self._closed_candidates(case)):
                view = self.examiners.sight(inquiry := self.prepare(case)).view
                by_view.setdefault(view.key, (view, []))[1].extend(
                    asks(inquiry, [inquiry.context, ""], candidates)
                )
        for view, wanted in by_view.values():
            running.pause()
            loaded.multimodal(self._models.image).score(
                view, sorted(wanted, key=lambda ask: ask[0])
            )

    def _open_candidates(self, case: Case, examinations: Iterable[Examination]) -> tuple[str, ...]:
        """Pool the answers of the media, the joint branch and the passages."""
        reader = self._reader
        claimed = reader.proposals(case.passages, case.question)
        own = [answer for each in examinations for answer in each.propose(claimed)]
        if own and canonical(own[0]) in YES_NO:
            return YES_NO
        candidates: list[str] = []
        pool = distinct([*own, *claimed])[:_MOST_OPEN_ANSWERS]
        for answer in pool:
            if not any(reader.means_the_same(case.question, answer, kept) for kept in candidates):
                candidates.append(answer)
        if len(candidates) == 1 and pool[-1] in claimed:
            return (pool[-1],)  # All agree, and a note spells a name better than a transcript.
        return tuple(candidates) or ("unknown",)

    def _closed_candidates(self, case: Case) -> tuple[str, ...]:
        if case.choices:
            return case.choices
        return YES_NO if requests.forms(self._language, [case.question]) == ["yesno"] else ()

    def _obstacle_in(self, case: Case) -> str | None:
        if english.is_foreign(case.question, self._language.embedder):
            return "the question is not in English"
        if case.choices and not is_yes_no(case.choices):
            return None
        return _COMPARISON if requests.comparisons(self._language, [case.question])[0] else None
