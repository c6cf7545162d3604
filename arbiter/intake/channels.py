"""Which channels of a recording hold something of their own."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arbiter.case import SAMPLE_RATE

Samples = NDArray[np.float32]

_COPY = 0.02  # The share of a second's energy by which a codec may make a copy differ.
_SILENCE = 1e-9 * SAMPLE_RATE


def distinct_channels(channels: Sequence[Samples]) -> dict[int, Samples]:
    """Return the channels by their number from 1, without silent ones and copies of louder ones."""
    kept: dict[int, Samples] = {}
    for number, samples in sorted(enumerate(channels, 1), key=lambda pair: -_dot(pair[1], pair[1])):
        if not any(_is_copy(samples, other) for other in kept.values()):
            kept[number] = samples
    return dict(sorted(kept.items()))


def mixed(channels: Sequence[Samples]) -> Samples:
    """Return one channel for playing, with any that is in opposite phase turned round."""
    if len(channels) == 1:
        return channels[0]
    total = np.zeros(max(map(len, channels)), np.float32)
    for samples in channels:
        part = total[: len(samples)]
        part += samples * ((-1 if _dot(part, samples) < 0 else 1) / len(channels))
    return total


def _is_copy(samples: Samples, louder: Samples) -> bool:
    """Every second must match, or a short alarm on one channel would be lost."""
    if len(samples) > len(louder):
        return False
    for start in range(0, len(samples), SAMPLE_RATE):
        own = samples[start : start + SAMPLE_RATE]
        other = louder[start : start + len(own)]
        energy, others = _dot(own, own), _dot(other, other)
        unexplained = energy - _dot(own, other) ** 2 / max(others, _SILENCE)
        if unexplained > max(_SILENCE, _COPY * energy) or energy > 2 * others + _SILENCE:
            return False
    return True


def _dot(first: Samples, second: Samples) -> float:
    return float(np.einsum("t,t->", first, second))
