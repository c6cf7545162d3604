"""The default witness: the policy's local models, each given the media that it can examine."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from arbiter.case import Case
from arbiter.claims.sentences import statements
from arbiter.claims.values import (
    YES_NO,
    asks_to_compare,
    asks_yes_no,
    canonical,
    distinct,
    named_in,
)
from arbiter.evidence import STATED, Evidence, best
from arbiter.limits import Limits
from arbiter.policy.schema import Models
from arbiter.support.workers import stop_if_abandoned
from arbiter.witnesses import loaded
from arbiter.witnesses.contrasts import contrast_branches, noised
from arbiter.witnesses.inquiry import Examination, Inquiry
from arbiter.witnesses.language import embedder
from arbiter.witnesses.language import english as language
from arbiter.witnesses.language.counting import plain_count
from arbiter.witnesses.language.relevance import excerpt
from arbiter.witnesses.multimodal.branches import asks
from arbiter.witnesses.multimodal.model import View
from arbiter.witnesses.multimodal.prompts import Phrasing
from arbiter.witnesses.runtime import running
from arbiter.witnesses.senses import Senses
from arbiter.witnesses.survey import Survey

_MOST_OPEN_ANSWERS = 12
_MOST_BATCHED = 16
_COMPARISON = "the question asks for a comparison, which cannot be made without the text"

_waiting: dict[object, tuple[Models, Case]] = {}


class LocalWitness:
    """Examines cases with local models. Safe to call from many threads."""

    def __init__(self, models: Models, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._models = models
        self.senses = Senses(models)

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

    def survey(self, case: Case, values: Sequence[str] = ()) -> list[Evidence]:
        """Test what the passages say about the media."""
        found = running.run(lambda: Survey(self._models, case).evidence(values, self._limits))
        return [replace(each, models=self._revisions(each.models)) for each in found]

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Score at once what can be known of these cases in advance, for `examine` to find."""
        running.run(lambda: self._anticipate(cases, cases))

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Return the candidate that a reply gives, or None if it gives none."""
        if (named := named_in(text, candidates)) is not None:
            return named
        claims = running.run(lambda: self.senses.reader.claims([text], question, candidates))
        surest = max(claims, key=lambda claim: claim.confidence, default=None)
        return candidates[best(surest.scores)] if surest and surest.confidence >= STATED else None

    def prepare(self, case: Case) -> Inquiry:
        """Classify the question and fit the passages into a prompt."""
        passages = [passage.text for passage in case.passages]
        return Inquiry(
            case=case,
            kind=loaded.classifier().classify(case.question)[0],
            context=excerpt(loaded.embedder(), passages, case.question, case.choices),
            plain_count=plain_count(case.question, loaded.assertion_parser)
            if case.pictures
            else None,
        )

    def _load(self) -> None:
        loaded.classifier()
        loaded.assertion_parser()
        loaded.claim_reader(self._models.reader)
        loaded.multimodal(self._models.image)
        if self._models.audio:
            loaded.multimodal(self._models.audio)
        else:
            loaded.transcriber(self._models.speech)
            loaded.detectors(self._models.sound)

    def _examine(self, case: Case, contrasts: bool) -> Evidence:
        inquiry = self.prepare(case)
        examinations, models = self.senses.all(inquiry)
        candidates = _closed_candidates(case) or self._open_candidates(case, examinations)
        testimonies = [sense.testify(candidates) for sense in examinations]
        if obstacle := _obstacle_in(case.question):
            testimonies = [replace(t, relevance=1.0, obstacle=obstacle) for t in testimonies]
        if contrasts:
            pairs = zip(examinations, self.senses.all(noised(inquiry))[0], strict=True)
            extras = [contrast_branches(*pair, inquiry.context, candidates) for pair in pairs]
            testimonies = [
                replace(testimony, branches={**testimony.branches, **extra})
                for testimony, extra in zip(testimonies, extras, strict=True)
            ]
        passages = [passage.text for passage in case.passages]
        said = (statement for passage in passages for statement in statements(passage))
        is_unread = any(language.is_foreign(statement, loaded.embedder()) for statement in said)
        return Evidence(
            gap=language.OBSTACLE if is_unread else None,
            candidates=candidates,
            testimonies=tuple(testimonies),
            claims=self.senses.reader.claims(passages, case.question, candidates),
            models=self._revisions(models),
        )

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
        loaded.classifier().classify(*(case.question for case in to_read))
        self.senses.reader.anticipate(
            [
                ([passage.text for passage in case.passages], case.question, candidates)
                for case in to_read
                if (candidates := _closed_candidates(case))
            ]
        )
        by_view: dict[object, tuple[View, list[tuple[str, Phrasing]]]] = {}
        for case in to_see:
            if case.pictures and (candidates := _closed_candidates(case)):
                view = self.senses.sight(inquiry := self.prepare(case)).view
                by_view.setdefault(view.key, (view, []))[1].extend(
                    asks(inquiry, [inquiry.context, ""], candidates)
                )
        for view, wanted in by_view.values():
            stop_if_abandoned()
            loaded.multimodal(self._models.image).score(
                view, sorted(wanted, key=lambda ask: ask[0])
            )

    def _revisions(self, models: Mapping[str, str]) -> dict[str, str]:
        used = {**models, "reader": self._models.reader, "embedder": embedder.NAME}
        return {role: loaded.loaded_revision(name) for role, name in used.items()}

    def _open_candidates(self, case: Case, examinations: Sequence[Examination]) -> tuple[str, ...]:
        """Pool the answers of the media, the joint branch and the passages."""
        reader = loaded.claim_reader(self._models.reader)
        claimed = reader.proposals([passage.text for passage in case.passages], case.question)
        own = [answer for sense in examinations for answer in sense.propose(claimed)]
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


def _closed_candidates(case: Case) -> tuple[str, ...]:
    return case.choices or (YES_NO if asks_yes_no(case.question) else ())


def _obstacle_in(question: str) -> str | None:
    if language.is_foreign(question, loaded.embedder()):
        return "the question is not in English"
    return _COMPARISON if asks_to_compare(question) else None
