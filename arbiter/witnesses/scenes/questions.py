"""Questions about pictures and video frames, put to an image-language model."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from arbiter.claims.values import YES_NO, canonical, is_numeric
from arbiter.evidence import Scores, Testimony, best
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.multimodal.branches import own_answers, score_branches, score_contexts
from arbiter.witnesses.multimodal.model import NO_MEDIA, MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import brief
from arbiter.witnesses.scenes import counts
from arbiter.witnesses.scenes.clarity import flaw_for
from arbiter.witnesses.scenes.views import view_of
from arbiter.witnesses.scores import log_softmax

_READING = 0.3  # From this probability that a question is about print, look closely.
_ZERO_BIAS = 1.0  # Log-odds. A model counts none of whatever it is slow to recognise.


class Sight:
    """The examination of a case's pictures."""

    def __init__(self, model: MultimodalModel, language: Language, inquiry: Inquiry) -> None:
        self._model = model
        self._language = language
        self._inquiry = inquiry
        self._pictures = inquiry.case.pictures

    @cached_property
    def _reads_print(self) -> bool:
        """Whether the question is about print, and an overview shows that there is some."""
        if self._inquiry.kind.printed < _READING:
            return False
        probe = brief("Are there any words or numbers written in the image?", YES_NO)
        overview = view_of(self._model, self._pictures, detailed=False)
        return bool(self._model.score(overview, [("", probe)])[0][0] > math.log(0.2))

    @cached_property
    def view(self) -> View:
        """The pictures, at the resolution that the question needs."""
        return view_of(self._model, self._pictures, detailed=self._reads_print)

    @cached_property
    def _counting_question(self) -> str | None:
        """A small model follows a request to count far better in its plainest form."""
        return counts.counting_questions(self._language, [self._inquiry.case.question])[0]

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the branches' own short answers, the media's first."""
        answers = own_answers(self._model, self.view, self._inquiry)
        return [*answers, "1"] if canonical(answers[0]) == "0" else answers

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        branches = score_branches(self._model, self.view, self._inquiry, candidates)
        is_zero = np.array([canonical(candidate) == "0" for candidate in candidates])
        seen = np.array(branches["reference"])
        if plain := is_numeric(candidates) and self._counting_question:
            seen = (seen + self._model.score(self.view, [("", brief(plain, candidates))])[0]) / 2
        support = tuple(log_softmax(seen - _ZERO_BIAS * is_zero).tolist())
        kind = self._inquiry.kind
        return Testimony(
            modality="image",
            branches=branches,
            support=support,
            media=tuple(dict.fromkeys(picture.origin.digest for picture in self._pictures)),
            relevance=kind.visible,
            flaw=flaw_for(candidates[best(support)], self._pictures),
            doubt=counts.DOUBT if plain else 0,
        )

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        view = self.view if with_media else NO_MEDIA
        return score_contexts(self._model, view, self._inquiry, contexts, candidates)
