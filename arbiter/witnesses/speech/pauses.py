"""Where each channel of a recording is cut into stretches of speech."""

from collections.abc import Iterator, Sequence

import numpy as np

from arbiter.case import SAMPLE_RATE
from arbiter.witnesses.sounds.clarity import DEAD, FRAME, loudness
from arbiter.witnesses.speech.whisper import Samples

_PER_SECOND = SAMPLE_RATE // FRAME
# In frames.
_PAUSE = 0.4 * _PER_SECOND
_HESITATION = 1.3 * _PER_SECOND
_BREATH = 0.6 * _PER_SECOND
_BRIEF = 1.2 * _PER_SECOND
_MARGIN = 8
_SHORTEST, _LONGEST = 10 * _PER_SECOND, 20 * _PER_SECOND
_QUIET_FRAMES = 20
_LEAK = 0.8  # How alike in loudness over time one voice is on two microphones.


def stretches(channels: Sequence[Samples]) -> list[list[tuple[int, int]]]:
    """Return the first and last sample of each stretch, for each channel of one file."""
    levels = [loudness(samples) for samples in channels]
    runs = [
        [
            run
            for run in _runs(own)
            if not any(_leaks(run, levels, at, o) for o in range(len(levels)))
        ]
        for at, own in enumerate(levels)
    ]
    found = []
    for at, own in enumerate(runs):
        others = np.sort([start for other in runs if other is not own for start, _ in other])
        cut = (part for run in _joined(own, others) for part in _windows(levels[at], *run))
        found.append([(start * FRAME, min(end * FRAME, len(channels[at]))) for start, end in cut])
    return found


def _runs(levels: Samples) -> list[tuple[int, int]]:
    """Whatever rises above the background is kept, and so is all of a steady noise."""
    if not len(levels):
        return []
    floor, peak = np.percentile(levels, [10, 99.5])
    active = np.flatnonzero(levels > max(DEAD, min(2 * floor, peak / 8), peak / 200))
    groups = np.split(active, np.flatnonzero(np.diff(active) > _PAUSE) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if len(group) > 3]


def _leaks(run: tuple[int, int], levels: Sequence[Samples], own: int, other: int) -> bool:
    """Tell whether a run is only what another channel holds more loudly."""
    here, there = (levels[at][slice(*run)] for at in (own, other))
    if own == other or len(here) != len(there) or not here.std() or not there.std():
        return False
    return (here.sum(), other) < (there.sum(), own) and np.corrcoef(here, there)[0, 1] > _LEAK


def _joined(runs: Sequence[tuple[int, int]], others: np.ndarray) -> list[tuple[int, int]]:
    """Keep a voice together until another speaks or, on one channel, keep single words together."""
    joined: list[tuple[int, int]] = []
    for at, (start, end) in enumerate(runs):
        if joined and start - joined[-1][1] < _HESITATION and end - joined[-1][0] < _LONGEST:
            is_answered = np.ptp(np.searchsorted(others, [joined[-1][0], start])) > 0
            is_brief = max(end - start, runs[at - 1][1] - runs[at - 1][0]) < _BRIEF
            trails = end - start < _BRIEF and start - joined[-1][1] < _BREATH
            if not is_answered if len(others) else is_brief or trails:
                start = joined.pop()[0]
        joined.append((start, end))
    return [(max(0, start - _MARGIN), end + _MARGIN) for start, end in joined]


def _windows(levels: Samples, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a long run at the quietest moment of every 10 to 20 seconds, so that words stay whole."""
    while end - start > _LONGEST + _PER_SECOND:
        quiet = np.convolve(
            levels[start + _SHORTEST : start + _LONGEST], np.ones(_QUIET_FRAMES), "valid"
        )
        cut = start + _SHORTEST + int(quiet.argmin()) + _QUIET_FRAMES // 2
        yield start, cut
        start = cut
    yield start, end
