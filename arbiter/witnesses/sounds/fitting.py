"""Fitting a sound detector on a team's own few clips."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from sklearn.model_selection import StratifiedGroupKFold

from arbiter.witnesses import loaded
from arbiter.witnesses.runtime import running
from arbiter.witnesses.scores import log_softmax
from arbiter.witnesses.sounds import synthesis
from arbiter.witnesses.sounds.clarity import loudness
from arbiter.witnesses.sounds.detector import OTHER, clip_features, directions, sound_windows
from arbiter.witnesses.sounds.heads import Head, standardisation
from arbiter.witnesses.speech.whisper import Samples

_WINDOWS_PER_CLIP = 4
_BACKGROUND_CLIPS = 48
_REGULARISATION = 30.0
_BACKGROUND = (synthesis.hiss, synthesis.hiss, synthesis.music, synthesis.talk)


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A detector, and how it did on clips that it had not seen."""

    head: Head
    clips: dict[str, int]
    recognised: dict[str, int]
    """Of each label's clips, how many were recognised in cross-validation."""

    @property
    def accuracy(self) -> float:
        """The cross-validated share of clips recognised."""
        return sum(self.recognised.values()) / sum(self.clips.values())


def fit_detector(clips: Iterable[tuple[Samples, str]], whisper_name: str) -> Fit:
    """Fit on labelled clips, against synthesised background that stands for everything else."""
    rng = np.random.default_rng(0)
    rows: list[tuple[int, str, bool, NDArray[np.float32]]] = []
    for clip, (samples, label) in enumerate(_with_background(clips, rng)):
        windows = _loudest_windows(samples)
        copies = [] if label == OTHER else [_altered(rng, windows[0]) for _ in range(2)]
        with running.held():
            features = clip_features(loaded.whisper(whisper_name), [*windows, *copies])
        rows += [(clip, label, index == 0, row) for index, row in enumerate(features)]
    groups, labels, is_first, features = map(np.array, zip(*rows, strict=True))
    is_example = is_first & (labels != OTHER)
    counts = Counter(labels[is_example].tolist())

    names = sorted(set(labels.tolist()))
    held_out = np.zeros((len(rows), len(names)))
    folds = StratifiedGroupKFold(min(5, *counts.values()), shuffle=True, random_state=0)
    for train, test in folds.split(features, labels, groups):
        head = Head.fit(features[train], labels[train].tolist(), _REGULARISATION)
        held_out[test] = head.log_probabilities(features[test])
    truth = np.searchsorted(names, labels)
    hits = Counter(labels[is_example & (held_out.argmax(1) == truth)].tolist())

    head = Head.fit(features, labels.tolist(), _REGULARISATION)
    sharpness = _sharpness(held_out[is_example], truth[is_example])
    arrays = {name: array * np.float32(sharpness) for name, array in head.arrays.items()}
    arrays |= _familiarity(features, is_example)
    return Fit(
        head=replace(head, arrays=arrays, notes={"whisper": whisper_name}),
        clips=dict(counts),
        recognised={label: hits[label] for label in counts},
    )


def _with_background(
    clips: Iterable[tuple[Samples, str]], rng: Generator
) -> Iterator[tuple[Samples, str]]:
    yield from clips
    yield np.zeros(synthesis.LENGTH, np.float32), OTHER
    for index in range(_BACKGROUND_CLIPS):
        wave = _BACKGROUND[index % len(_BACKGROUND)](rng)
        yield (
            (wave / np.abs(wave).max() * synthesis.between(rng, 0.003, 0.8)).astype(np.float32),
            OTHER,
        )


def _loudest_windows(samples: Samples) -> list[Samples]:
    windows = [samples[start:end] for start, end in sound_windows(samples)]
    windows.sort(key=lambda window: -float(loudness(window).sum()))
    loudest = loudness(windows[0]).sum()
    return [w for w in windows[:_WINDOWS_PER_CLIP] if loudness(w).sum() >= 0.5 * loudest]


def _altered(rng: Generator, window: Samples) -> Samples:
    """The same sound at another moment, through another microphone, with a little noise."""
    wave: synthesis.Wave = np.zeros(synthesis.LENGTH)
    wave[: len(window)] = window[: synthesis.LENGTH]
    wave = synthesis.coloured(rng, np.roll(wave, rng.integers(len(wave))), rng.uniform(-0.3, 0.3))
    return (0.1 * (wave + synthesis.between(rng, 0.002, 0.1) * synthesis.noise(rng))).astype(
        np.float32
    )


def _sharpness(scores: NDArray[np.float64], truth: NDArray[np.intp]) -> float:
    """Return the scale at which the head is as sure as it is right, and never surer than fitted."""

    def loss(scale: float) -> float:
        return float(-log_softmax(scores * scale)[np.arange(len(truth)), truth].mean())

    return float(minimize_scalar(loss, bounds=(0.2, 1.0), method="bounded").x)


def _familiarity(
    features: NDArray[np.float32], is_example: NDArray[np.bool_]
) -> dict[str, NDArray[np.float32]]:
    """Keep the examples, and how near to one of them nearly every other example comes."""
    centre, spread = standardisation(features)
    examples = directions(features[is_example], centre, spread)
    similarities = examples @ examples.T
    np.fill_diagonal(similarities, -1)
    familiar = np.array([0.85 * np.percentile(similarities.max(1), 5)], np.float32)
    return {"centre": centre, "spread": spread, "examples": examples, "familiar": familiar}
