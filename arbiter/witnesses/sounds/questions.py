"""Questions about sounds: detectors listen, and the reader puts their findings into words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.claims.sentences import coverage
from arbiter.claims.values import canonical, is_absence, is_yes_no
from arbiter.evidence import Scores, Testimony, best
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.language.reading import ClaimReader
from arbiter.witnesses.language.wording import sounding_thing
from arbiter.witnesses.sounds.clarity import dropout, is_masking
from arbiter.witnesses.sounds.detector import OTHER, Detector, sound_windows
from arbiter.witnesses.sounds.heads import log_softmax
from arbiter.witnesses.sounds.vocabulary import Topic, find_topic, subject_of

_ASKS_FOR_SILENCE = re.compile(r"\b(?:silent|quiet|inaudible|there no)\b", re.IGNORECASE)
_BEYOND_HEARING = re.compile(
    r"\b(?:false|real|genuine|faulty|working|tested|stopped|ended|still|twice|loud)\b",
    re.IGNORECASE,
)
_SUREST = 9.0  # Log-odds. A linear head's larger values mean nothing more.
_NOTHING_KNOWN = "The recording is unclear."


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The window in which a label is likeliest."""

    label: str
    log_odds: float
    recording: Recording
    window: tuple[int, int]
    is_unfamiliar: bool

    @property
    def is_heard(self) -> bool:
        """Whether the sound is more likely there than not."""
        return self.log_odds > 0 and not self.is_unfamiliar


class Sounds:
    """The examination of the sounds in a case's recordings."""

    def __init__(
        self,
        detectors: Sequence[Detector],
        embedder: Embedder,
        reader: ClaimReader,
        inquiry: Inquiry,
    ) -> None:
        self._detectors = detectors
        self._embedder = embedder
        self._reader = reader
        self._inquiry = inquiry
        self._question = inquiry.case.question
        self._recordings = inquiry.case.recordings

    def knows_topic(self) -> bool:
        """Tell whether the question or its choices name a sound that a detector was taught."""
        choices = self._inquiry.case.choices
        taught = [detector for detector in self._detectors if detector.names is not None]
        texts = choices if choices and not is_yes_no(choices) else [self._question]
        return any(find_topic(self._embedder, taught, text) for text in texts)

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the most prominent known sound, then the reader's answer given the context."""
        heard = [finding.label for finding in self._heard()[:1]]
        if re.search(r"\b(?:how|when|where|who|why|time)\b", self._question, re.IGNORECASE):
            heard = []  # A label says what a sound is, and nothing else about it.
        account = f"{_account(heard)}\n{self._inquiry.context}"
        return [*heard, *self._reader.answers([account], self._question)]

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        support, finding, account = self._weigh(candidates)
        recordings = [finding.recording] if finding and finding.log_odds > 0 else self._recordings
        if flaw := self._flaw(finding, recordings, is_yes_no(candidates)):
            account = _NOTHING_KNOWN
        texts = [account, f"{account}\n{self._inquiry.context}"]
        reference, joint = self._reader.read(texts, self._question, candidates)
        return Testimony(
            modality="sound",
            branches={"joint": joint.plain_scores, "reference": reference.plain_scores},
            support=tuple(log_softmax(support).tolist()),
            media=tuple(recording.origin.digest for recording in recordings),
            relevance=1 - self._inquiry.kind.elsewhere,
            flaw=flaw,
            obstacle=None if finding else "no sound detector can answer this question",
            span=_seconds(finding.window) if finding and finding.is_heard else None,
        )

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        account = f"{self._weigh(candidates)[2]}\n" if with_media else ""
        readings = self._reader.read(
            [account + text for text in contexts], self._question, candidates
        )
        return [reading.plain_scores for reading in readings]

    def _weigh(self, candidates: Sequence[str]) -> tuple[list[float], Finding | None, str]:
        """Return the candidates' support, the finding behind it, and that finding in words."""
        return (self._weigh_presence if is_yes_no(candidates) else self._weigh_kinds)(candidates)

    def _weigh_presence(self, candidates: Sequence[str]) -> tuple[list[float], Finding | None, str]:
        if (topic := find_topic(self._embedder, self._detectors, self._question)) is None:
            return [0.0, 0.0], None, _NOTHING_KNOWN
        finding = self._findings(topic.detector, [topic.label])[topic.label]
        if (thing := self._asked_after(topic, candidates)) is None:
            return [0.0, 0.0], None, _NOTHING_KNOWN
        there = "no" if _ASKS_FOR_SILENCE.search(self._question) else "yes"
        support = [finding.log_odds * (canonical(candidate) == there) for candidate in candidates]
        heard = "heard" if finding.is_heard else "did not hear"
        return support, finding, f"The sound detector {heard} {thing}."

    def _asked_after(self, topic: Topic, candidates: Sequence[str]) -> str | None:
        """Return the sound's name, if the question asks only whether it is heard.

        A detector can say that an alarm sounds, not that it is broken or has stopped.
        """
        if _BEYOND_HEARING.search(self._question):
            return None
        names = " ".join((topic.detector.names or {}).get(topic.label, [topic.label]))
        if coverage(subject_of(self._question).split(), names) == 1:
            return topic.label
        if thing := sounding_thing(self._question, names):
            return thing
        accounts = [
            f"The sound of {topic.label} can be heard.",
            f"There is no sound of {topic.label}.",
        ]
        if_there, if_not = (
            r.scores for r in self._reader.read(accounts, self._question, candidates)
        )
        yes = [canonical(candidate) for candidate in candidates].index("yes")
        return topic.label if best(if_there) == yes and best(if_not) != yes else None

    def _weigh_kinds(self, candidates: Sequence[str]) -> tuple[list[float], Finding | None, str]:
        topics = [
            None
            if is_absence(candidate)
            else find_topic(self._embedder, self._detectors, candidate)
            for candidate in candidates
        ]
        known = [topic for topic in topics if topic]
        found: dict[Topic, Finding] = {}
        for detector in dict.fromkeys(topic.detector for topic in known):
            labels = list(dict.fromkeys(t.label for t in known if t.detector is detector))
            findings = self._findings(detector, labels)
            found |= {Topic(detector, label): findings[label] for label in labels}
        if not found:
            return [0.0] * len(candidates), None, _NOTHING_KNOWN
        leading = max(found.values(), key=lambda finding: finding.log_odds)
        # A sound that no detector knows is as likely as the known ones are not.
        support = [-np.logaddexp(0, -found[t].log_odds if t else leading.log_odds) for t in topics]
        return support, leading, _account([finding.label for finding in self._heard(known)])

    def _heard(self, asked: Sequence[Topic] = ()) -> list[Finding]:
        findings = [
            finding
            for detector in self._detectors
            for finding in self._findings(
                detector, list(dict.fromkeys(t.label for t in asked if t.detector is detector))
            ).values()
        ]
        return sorted((f for f in findings if f.is_heard), key=lambda finding: -finding.log_odds)

    def _findings(self, detector: Detector, labels: Sequence[str]) -> dict[str, Finding]:
        findings: dict[str, Finding] = {}
        for recording in self._recordings:
            detections, windows = (
                detector.detect(recording, labels),
                sound_windows(recording.samples),
            )
            scores = detections.log_probabilities.clip(max=-1e-9)
            log_odds = scores - np.log(-np.expm1(scores))
            for label, column in zip(detections.labels, log_odds.T, strict=True):
                # A familiar window that holds the sound outranks a surer but unfamiliar one.
                at = int(
                    np.where(detections.is_unfamiliar, np.minimum(column, 1e-6), column).argmax()
                )
                finding = Finding(
                    label=label,
                    log_odds=float(np.clip(column[at], -_SUREST, _SUREST)),
                    recording=recording,
                    window=windows[at],
                    is_unfamiliar=bool(detections.is_unfamiliar[at]),
                )
                rivals = [finding, *filter(None, [findings.get(label)])]
                findings[label] = max(rivals, key=lambda f: (f.is_heard, f.log_odds))
        findings.pop(OTHER, None)
        return findings

    def _flaw(
        self, finding: Finding | None, recordings: Sequence[Recording], is_presence: bool
    ) -> str | None:
        if flaw := next(filter(None, (dropout(r.samples) for r in recordings)), None):
            return flaw
        if finding is None or finding.is_heard:
            return None
        # Rain is steady noise too, but a recording in which it is recognised is not a spoilt one.
        windows = (r.samples[a:b] for r in recordings for a, b in sound_windows(r.samples))
        if any(map(is_masking, windows)) and not self._heard():
            return "the recording is drowned in noise"
        if is_presence and finding.log_odds <= 0:
            return None
        return "the sound is none that the detector knows"


def _account(labels: Sequence[str]) -> str:
    return f"The sound detector heard {' and '.join(labels)}." if labels else _NOTHING_KNOWN


def _seconds(window: tuple[int, int]) -> tuple[float, float]:
    return window[0] / SAMPLE_RATE, window[1] / SAMPLE_RATE
