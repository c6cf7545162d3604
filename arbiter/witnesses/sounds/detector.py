"""Sound detectors fitted on Whisper's encoder, and the protocol that CLAP shares with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.errors import ModelError
from arbiter.witnesses.sounds.heads import Head
from arbiter.witnesses.speech.whisper import Samples, Whisper

WINDOW_SECONDS = 5
OTHER = "(other)"
"""The label of everything that a detector was not taught."""

_BATCH = 4


@dataclass(frozen=True, kw_only=True)
class Detections:
    """What one detector makes of each window of a recording."""

    labels: tuple[str, ...]
    log_probabilities: NDArray[np.float64]
    """Windows by labels."""
    is_unfamiliar: NDArray[np.bool_]
    """For each window, whether it is unlike everything that the detector was fitted on."""


class Detector(Protocol):
    """Finds labelled sounds."""

    @property
    def names(self) -> dict[str, list[str]] | None:
        """Each label with its other names, or None if any description will do."""

    def detect(self, recording: Recording, labels: Sequence[str]) -> Detections:
        """Score at least `labels` in each of `sound_windows`."""


def sound_windows(samples: Samples) -> list[tuple[int, int]]:
    """Return half-overlapping windows that cover the samples."""
    size = WINDOW_SECONDS * SAMPLE_RATE
    if len(samples) <= size * 1.05:
        return [(0, len(samples))]
    last = len(samples) - size
    return [(start, start + size) for start in (*range(0, last, size // 2), last)]


def clip_features(whisper: Whisper, clips: Sequence[Samples]) -> NDArray[np.float32]:
    """Return a feature row for each clip of about one window."""
    batches = (clips[start : start + _BATCH] for start in range(0, len(clips), _BATCH))
    return np.concatenate([whisper.sound_features(batch, WINDOW_SECONDS) for batch in batches])


def directions(
    features: NDArray[np.float32], centre: NDArray[np.float32], spread: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Return standardised features at unit length, whose products are similarities."""
    standard = (features - centre) / spread
    return np.asarray(standard / np.linalg.norm(standard, axis=-1, keepdims=True))


class FittedDetector:
    """A head over Whisper's features."""

    def __init__(self, head: Head, whisper: Whisper) -> None:
        self.names = {label: [label] for label in head.labels if label != OTHER}
        self._head = head
        self._whisper = whisper
        self._recent: LRUCache[object, Detections] = LRUCache(256)

    def detect(self, recording: Recording, labels: Sequence[str]) -> Detections:
        """Score all of the head's labels in each window."""
        if recording.key not in self._recent:
            self._recent[recording.key] = self._listen(recording.samples)
        return self._recent[recording.key]

    def _listen(self, samples: Samples) -> Detections:
        features = clip_features(self._whisper, [samples[a:b] for a, b in sound_windows(samples)])
        arrays = self._head.arrays
        if features.shape[1] != arrays["weights"].shape[1]:
            raise ModelError(
                "The sound detector was fitted on another Whisper model; fit it again."
            )
        heard = directions(features, arrays["centre"], arrays["spread"])
        nearest = np.einsum("wf,ef->we", heard, arrays["examples"]).max(1)
        return Detections(
            labels=self._head.labels,
            log_probabilities=self._head.log_probabilities(features),
            is_unfamiliar=nearest < arrays["familiar"],
        )
