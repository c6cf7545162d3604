"""Whether a recording is good enough to overrule anything, judged from its samples alone."""

import numpy as np
from numpy.typing import NDArray

from arbiter.case import SAMPLE_RATE

FRAME = SAMPLE_RATE // 50
DEAD = 3e-5  # About one step of 16-bit audio: no live microphone is this quiet.
_LOUD = 0.01
_SPECTRUM = 512


def loudness(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the root mean square of each 20 ms frame."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    return np.asarray(np.sqrt(np.einsum("ft,ft->f", frames, frames) / FRAME))


def dropout(samples: NDArray[np.float32]) -> str | None:
    """Return a flaw if the recording is silent, or stops almost as soon as it starts."""
    levels = loudness(samples)
    live = levels[levels > max(DEAD, float(levels.max(initial=0)) * 1e-3)]
    if not len(live):
        return "the recording is silent"
    seconds = len(live) * FRAME / SAMPLE_RATE
    # A short sound that dies away is whole; one that is still loud as it ends was cut.
    stops_short = seconds < 1 and live[-5:].max() > 0.5 * live.max()
    return "the recording is cut off" if seconds < 0.2 or stops_short else None


def is_masking(samples: NDArray[np.float32]) -> bool:
    """Tell whether this is loud, steady, toneless noise, under which anything could hide."""
    if len(samples) < SAMPLE_RATE or np.median(loudness(samples)) < _LOUD:
        return False
    frames = samples[: len(samples) // _SPECTRUM * _SPECTRUM].reshape(-1, _SPECTRUM)
    power = np.abs(np.fft.rfft(frames * np.hanning(_SPECTRUM))[:, 8:232]) ** 2 + 1e-12
    # In pure noise, a band of 16 bins varies by about a third from frame to frame.
    bands = power.reshape(len(power), -1, 16).sum(-1)
    unsteadiness = np.median(bands.std(0) / bands.mean(0))
    tones = np.abs(np.diff(np.log10(power.mean(0)), 2)).max()
    return bool(unsteadiness < 0.45 and tones < 0.8)


def speech_contrast(samples: NDArray[np.float32]) -> float:
    """Return how many decibels the loud moments stand above the quiet ones, in the speech band."""
    from scipy import signal  # It is slow to import, and photos do not need it.

    band = signal.butter(2, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")
    levels = loudness(signal.sosfilt(band, samples).astype(np.float32))
    quiet, loud = np.percentile(levels, [10, 98]) + DEAD
    return float(20 * np.log10(loud / quiet))
