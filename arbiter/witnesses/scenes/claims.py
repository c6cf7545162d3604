"""Claims about a scene, each put to the image model whole."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from arbiter.case import Picture
from arbiter.claims.values import YES_NO, in_digits
from arbiter.evidence import Scores, Testimony, best
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.multimodal.prompts import Phrasing, brief, yes_or_no
from arbiter.witnesses.posed import Posed, as_questions, yes_by
from arbiter.witnesses.scenes.clarity import flaw_for
from arbiter.witnesses.scenes.counts import counting_questions
from arbiter.witnesses.scenes.views import view_of
from arbiter.witnesses.scores import log_odds

_COUNT = re.compile(r"(?<![\w$€£.:#/-])(\d\d?)\b(?![.:,/-]?\d|%) ?")
_COUNTABLE = 6  # No small model tells larger numbers apart.
_DESCRIBE = "Describe the image in one short sentence."
_DESCRIPTION_TOKENS = 40
# The rest are log-odds, or factors on them.
_PLAINLY_TRUE = 2.0  # From here on, a description would change nothing.
_DESCRIPTION_WEIGHT = 0.3
_EAGERNESS = 0.2  # The model leans towards yes.
_CAUTION = 1.0
_SURE_COUNT = 4.0


class Scene:
    """The pictures of a case, and what they say of claims."""

    def __init__(
        self, model: MultimodalModel, language: Language, pictures: Sequence[Picture]
    ) -> None:
        self._model = model
        self._language = language
        self._pictures = pictures
        self._view = view_of(model, pictures, detailed=False)

    def check(self, claims: Sequence[str], may_be_out_of_view: Collection[str] = ()) -> list[Posed]:
        """Put all the claims to the pictures in one pass."""
        numbered = [claim for claim in claims if _COUNT.search(in_digits(claim))]
        counting = dict(zip(numbered, counting_questions(self._language, numbered), strict=True))
        # What is counted is looked for without its number, so that a miscount denies nothing else.
        tests = [
            (_uncounted(claim), _uncounted(question), answer)
            if counting.get(claim)
            else (claim, question, answer)
            for claim, (question, answer) in zip(
                claims, as_questions(self._language, claims), strict=True
            )
        ]
        self._odds([form for claim, question, _ in tests for form in _forms(claim, question)])
        found = self._weigh(tests)
        results = []
        for claim, posed in zip(claims, found, strict=True):
            is_denied = YES_NO[best(posed.testimony.support)] != posed.claimed
            if is_denied and claim in may_be_out_of_view and self._lacks_subject(claim):
                results.append(replace(posed, testimony=replace(posed.testimony, relevance=0.0)))
            elif not is_denied and (question := counting.get(claim)):
                results.append(self._with_count(posed, claim, question))
            else:
                results.append(posed)
        return results

    def _lacks_subject(self, claim: str) -> bool:
        """A picture with no hatch contradicts "A hatch is open", but not "The hatch is open"."""
        (thing,) = self._language.rewrite("subject", [claim])
        if thing == "none" or thing.casefold() in claim.casefold():
            return False
        return self._odds([yes_or_no(f"Is there {thing} in the picture?")])[0] < 0

    def _weigh(self, tests: Sequence[tuple[str, str, str]]) -> Iterator[Posed]:
        """Weigh each claim, given with its question and its answer."""
        odds = {test: self._looks_true(*test) for test in tests}
        doubted = [test for test in odds if odds[test] < _PLAINLY_TRUE]
        if doubted and (description := self._description):
            found = self._language.entailment([(description, claim) for claim, _, _ in doubted])
            for test, scores in zip(doubted, found, strict=True):
                # A description seldom says what is absent, so it counts for less against a denial.
                weight = _DESCRIPTION_WEIGHT / (1 if test[2] == "yes" else 3)
                odds[test] -= weight * log_odds(scores, "contradicted")
        for test in tests:
            yield self._posed(*test, odds[test], self._description if test in doubted else None)

    def _looks_true(self, claim: str, question: str, answer: str) -> float:
        *asked, whole = self._odds(_forms(claim, question))
        # The model agrees with a denial whatever the picture shows, so only its question counts.
        return -float(np.mean(asked)) if answer == "no" else float(np.mean([*asked, whole]))

    def _posed(
        self, claim: str, question: str, answer: str, odds: float, description: str | None
    ) -> Posed:
        whole = self._odds(_forms(claim, question))[-1]
        support = yes_by(odds - _EAGERNESS if answer == "yes" else -odds)
        shown = YES_NO[best(support)]
        observed = " ".join(filter(None, [question, f"{shown.capitalize()}.", description]))
        return Posed(
            question=question,
            claimed=answer,
            testimony=self._account(support, shown, observed),
            is_whole=whole > 0,
            role="image",
        )

    def _with_count(self, rest: Posed, claim: str, question: str) -> Posed:
        """A count decides only if the rest of its claim stands, and the model is sure of it."""
        (first, *more) = map(int, _COUNT.findall(in_digits(claim)))
        if more or first > _COUNTABLE or rest.claimed == "no":
            return replace(rest, is_whole=False)
        counts = tuple(map(str, range(_COUNTABLE + 3)))
        support = tuple(self._model.score(self._view, [("", brief(question, counts))])[0].tolist())
        shown = counts[best(support)]
        account = self._account(support, shown, f"{question} {shown}.")
        return replace(
            rest,
            question=question,
            candidates=counts,
            claimed=str(first),
            testimony=replace(account, doubt=_SURE_COUNT),
        )

    @cached_property
    def _description(self) -> str | None:
        """A sentence on the picture, written without the claims. It would leave out a second."""
        if len(self._pictures) > 1:
            return None
        (written,) = self._model.answer(self._view, [_DESCRIBE], _DESCRIPTION_TOKENS)
        return f"{written.rpartition('. ')[0] or written}." if written else None

    def _odds(self, forms: Sequence[Phrasing]) -> list[float]:
        scores = self._model.score(self._view, [("", form) for form in forms])
        return [float(yes - no) for yes, no in scores]

    def _account(self, support: Scores, shown: str, observed: str) -> Testimony:
        return Testimony(
            modality="image",
            branches={"reference": support},
            support=support,
            media=tuple(dict.fromkeys(picture.origin.digest for picture in self._pictures)),
            flaw=flaw_for(shown, self._pictures),
            observed=observed,
            caution=_CAUTION,
        )


def _forms(claim: str, question: str) -> list[Phrasing]:
    """Return two phrasings of the question, and then the claim as it stands."""
    whole = yes_or_no(f"Does the image show this: {claim}")
    return [yes_or_no(question), brief(question, YES_NO), whole]


def _uncounted(text: str) -> str:
    return _COUNT.sub("", in_digits(text))
