"""What the detectors find in a case's recordings, and which of their labels a text means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.evidence import Scores, Testimony
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.sounds.clarity import dropout, is_masking
from arbiter.witnesses.sounds.detector import OTHER, Detector, sound_windows

UNKNOWN = "no sound detector can tell that"

_SUREST = 9.0  # Log-odds. A linear head's larger values mean nothing more.
_SAME_SOUND = 0.8  # A cosine. "Dog" is near "cat", so nearness alone seldom does.
_RELATED = 0.3
_ENTAILED = 1.0


@dataclass(frozen=True)
class Sound:
    """The sound that a text is about, and whether it (or a yes to it) means that one is heard."""

    name: str
    is_heard: bool


@dataclass(frozen=True, kw_only=True)
class Detection:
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


def named_sound(language: Language, text: str) -> Sound | None:
    """Return the sound that a text speaks of."""
    name, _, state = language.rewrite("sound", [text])[0].rpartition(", ")
    return Sound(name, state == "heard") if name and state in ("heard", "absent") else None


class Heard:
    """The sounds in some recordings."""

    def __init__(
        self, detectors: Sequence[Detector], language: Language, recordings: Sequence[Recording]
    ) -> None:
        self._detectors = detectors
        self._language = language
        self._recordings = recordings

    def taught(self, name: str) -> tuple[Detector, str] | None:
        """Return the detector that was taught this sound, with its label. Earlier ones win."""
        for detector in self._detectors:
            known = [(own, label) for label, all_ in (detector.names or {}).items() for own in all_]
            if known:
                near = self._language.embedder.similarity([name], [own for own, _ in known])[0]
                own, label = known[int(near.argmax())]
                if near.max() >= _SAME_SOUND or (near.max() >= _RELATED and self._is_a(name, own)):
                    return detector, label
        return None

    def each(self, names: Sequence[str]) -> list[Detection | None]:
        """Return the best detection of each named sound, or None where no detector can tell."""
        open_ended = next((d for d in self._detectors if d.names is None), None)
        labels = [self.taught(name) or (open_ended and (open_ended, name)) for name in names]
        found = {
            detector: self._detect(detector, [k[1] for k in labels if k and k[0] is detector])
            for detector in {known[0] for known in labels if known}
        }
        return [found[known[0]][known[1]] if known else None for known in labels]

    def of(self, name: str) -> Detection | None:
        """Return the best detection of a sound. An alarm that is heard is also "a noise"."""
        wider = (found for found in self.everything() if self._is_a(found.label, name))
        return self.each([name])[0] or next(wider, None)

    def everything(self) -> list[Detection]:
        """Return the sounds that are heard, the surest first."""
        found = (each for d in self._detectors for each in self._detect(d, []).values())
        return sorted((each for each in found if each.is_heard), key=lambda each: -each.log_odds)

    def account(
        self,
        found: Detection | None,
        branches: Mapping[str, Scores],
        support: Scores,
        *,
        is_presence: bool,
    ) -> Testimony:
        """Return scores as the testimony that rests on a detection."""
        start, end = found.window if found else (0, 0)
        return Testimony(
            modality="sound",
            branches=branches,
            support=support,
            media=tuple(dict.fromkeys(each.origin.digest for each in self._behind(found))),
            flaw=self.flaw(found, is_presence=is_presence),
            obstacle=None if found else UNKNOWN,
            span=(start / SAMPLE_RATE, end / SAMPLE_RATE) if found and found.is_heard else None,
            observed=in_words(found.label, is_heard=found.is_heard) if found else None,
        )

    def flaw(self, found: Detection | None, *, is_presence: bool) -> str | None:
        """Return why a detection, or the lack of one, is weak evidence."""
        recordings = self._behind(found)
        if flaw := next(filter(None, (dropout(r.samples) for r in recordings)), None):
            return flaw
        if found is None or found.is_heard:
            return None
        # Rain is steady noise too, but a recording in which it is recognised is not a spoilt one.
        windows = (r.samples[a:b] for r in recordings for a, b in sound_windows(r.samples))
        if any(map(is_masking, windows)) and not self.everything():
            return "the recording is drowned in noise"
        if is_presence and found.log_odds <= 0:
            return None
        return "the sound is none that the detector knows"

    def _behind(self, found: Detection | None) -> Sequence[Recording]:
        return [found.recording] if found and found.log_odds > 0 else self._recordings

    def _is_a(self, narrow: str, wide: str) -> bool:
        (scores,) = self._language.entailment([(f"I can hear {narrow}.", f"I can hear {wide}.")])
        return log_odds(scores, "entailed") > _ENTAILED

    def _detect(self, detector: Detector, labels: Sequence[str]) -> dict[str, Detection]:
        strongest: dict[str, Detection] = {}
        for recording in self._recordings:
            detections = detector.detect(recording, list(dict.fromkeys(labels)))
            windows = sound_windows(recording.samples)
            scores = detections.log_probabilities.clip(max=-1e-9)
            odds = scores - np.log(-np.expm1(scores))
            for label, column in zip(detections.labels, odds.T, strict=True):
                # A familiar window that holds the sound outranks a surer but unfamiliar one.
                at = int(
                    np.where(detections.is_unfamiliar, np.minimum(column, 1e-6), column).argmax()
                )
                found = Detection(
                    label=label,
                    log_odds=float(np.clip(column[at], -_SUREST, _SUREST)),
                    recording=recording,
                    window=windows[at],
                    is_unfamiliar=bool(detections.is_unfamiliar[at]),
                )
                rivals = [found, strongest.get(label, found)]
                strongest[label] = max(rivals, key=lambda each: (each.is_heard, each.log_odds))
        strongest.pop(OTHER, None)
        return strongest


def in_words(name: str, *, is_heard: bool) -> str:
    """Return what a detector found as a sentence."""
    return f"The sound detector {'heard' if is_heard else 'did not hear'} {name}."
