"""Questions about sounds: detectors listen, and the reader puts their findings into words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arbiter.claims.values import YES_NO, canonical, is_absence, is_yes_no
from arbiter.evidence import Scores, Testimony
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.scores import log_softmax
from arbiter.witnesses.sounds.detections import Detection, Heard, in_words, named_sound
from arbiter.witnesses.sounds.detector import Detector

_ANSWERS = 0.12  # The probability from which an account answers the question.
_LEANS, _PLAINLY_NO = 0.5, 2.0  # Log-odds.
_NOTHING_KNOWN = "The recording is unclear."


class Sounds:
    """The examination of the sounds in a case's recordings."""

    def __init__(
        self, detectors: Sequence[Detector], reader: AnswerReader, inquiry: Inquiry
    ) -> None:
        self.detections = Heard(detectors, reader.language, inquiry.case.recordings)
        self._reader = reader
        self._inquiry = inquiry
        self._question = inquiry.case.question

    def knows_topic(self) -> bool:
        """Tell whether the question or its choices name a sound that a detector was taught."""
        names = self._inquiry.case.choices
        if not names or is_yes_no(names):
            sound = named_sound(self._reader.language, self._question)
            names = (sound.name,) if sound else ()
        return any(map(self.detections.taught, names))

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the most prominent known sound, then the reader's answer given the context."""
        labels = [found.label for found in self.detections.everything()[:1]]
        account = _account(labels)
        # A label says what a sound is, and not when, where or how often.
        own = [
            a
            for a in labels
            if self._reader.read([account], self._question, [a])[0].confidence > _ANSWERS
        ]
        joint = f"{_account(own)}\n{self._inquiry.context}"
        return [*own, *self._reader.answers([joint], self._question)]

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        support, found, account = self._weigh(candidates)
        is_presence = is_yes_no(candidates)
        if self.detections.flaw(found, is_presence=is_presence):
            account = _NOTHING_KNOWN
        texts = [account, f"{account}\n{self._inquiry.context}"]
        reference, joint = self._reader.read(texts, self._question, candidates)
        branches = {"joint": joint.plain_scores, "reference": reference.plain_scores}
        scores = tuple(log_softmax(support).tolist())
        testimony = self.detections.account(found, branches, scores, is_presence=is_presence)
        return replace(testimony, relevance=self._inquiry.kind.audible)

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        account = f"{self._weigh(candidates)[2]}\n" if with_media else ""
        readings = self._reader.read(
            [account + text for text in contexts], self._question, candidates
        )
        return [reading.plain_scores for reading in readings]

    def _weigh(self, candidates: Sequence[str]) -> tuple[list[float], Detection | None, str]:
        """Return the candidates' support, the detection behind it, and that in words."""
        return (self._weigh_presence if is_yes_no(candidates) else self._weigh_kinds)(candidates)

    def _weigh_presence(
        self, candidates: Sequence[str]
    ) -> tuple[list[float], Detection | None, str]:
        sound = named_sound(self._reader.language, self._question)
        if not sound or not (found := self.detections.of(sound.name)):
            return [0.0, 0.0], None, _NOTHING_KNOWN
        if (there := self._answer_if_heard(sound.name, found.label)) is None:
            return [0.0, 0.0], None, _NOTHING_KNOWN
        support = [found.log_odds * (canonical(candidate) == there) for candidate in candidates]
        return support, found, in_words(sound.name, is_heard=found.is_heard)

    def _answer_if_heard(self, name: str, label: str) -> str | None:
        """Return what hearing the sound answers, if the question asks only whether it is there.

        A detector can say that an alarm sounds, not that it is broken, false or has stopped.
        """
        accounts = [f"The sound of {own} can be heard." for own in (name, label)]
        readings = self._reader.read(
            [*accounts, f"There is no sound of {name}."], self._question, YES_NO
        )
        named, labelled, absent = (yes - no for yes, no in (r.scores for r in readings))
        if (
            min(named, labelled) > _LEANS
            and absent < named / 2
            and readings[0].confidence > _ANSWERS
        ):
            return "yes"
        return "no" if named < -_PLAINLY_NO and absent > 0 else None

    def _weigh_kinds(self, candidates: Sequence[str]) -> tuple[list[float], Detection | None, str]:
        names = [candidate for candidate in candidates if not is_absence(candidate)]
        found = {n: f for n, f in zip(names, self.detections.each(names), strict=True) if f}
        if not found:
            return [0.0] * len(candidates), None, _NOTHING_KNOWN
        leading = max(found.values(), key=lambda each: each.log_odds)
        # A sound that no detector knows is as likely as the known ones are not.
        odds = (-found[c].log_odds if c in found else leading.log_odds for c in candidates)
        heard = [*(f for f in found.values() if f.is_heard), *self.detections.everything()]
        labels = list(dict.fromkeys(each.label for each in heard))
        return [-np.logaddexp(0, against) for against in odds], leading, _account(labels)


def _account(labels: Sequence[str]) -> str:
    return in_words(" and ".join(labels), is_heard=True) if labels else _NOTHING_KNOWN
