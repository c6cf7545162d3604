"""Which frames stand for a video or an animation, and whether they show all that it does."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from arbiter.intake import images
from arbiter.limits import Limits

MOST = 8
"""The most frames that are taken."""
THUMBNAIL = (16, 16)
SURVEYED_PIXELS = 1e9
"""How much is decoded to see whether the frames between those taken differ from them."""

_CHANGE = 48  # Of 255, in one cell of a thumbnail.
_USUAL_MILLISECONDS = 100  # What browsers make of a frame with no duration.


@dataclass(frozen=True)
class Frames:
    """Some frames, by the second at which each appears."""

    shown: dict[float, Image.Image]
    is_whole: bool = True


def times(length: float, count: int) -> list[float]:
    """Return the middle of each of `count` equal stretches."""
    return [(index + 0.5) * length / count for index in range(count)]


def are_alike(every: Iterable[NDArray[np.uint8]], taken: Sequence[NDArray[np.uint8]]) -> bool:
    """Tell whether each thumbnail looks like one of those that were taken."""
    known = np.array(taken, np.int16)
    return all(np.abs(known - each).max(axis=(1, 2, 3)).min() <= _CHANGE for each in every)


def of_animation(image: Image.Image, name: str, limits: Limits) -> Frames:
    """Return the frames of a GIF, PNG, WebP or AVIF that are on screen at even intervals."""
    thumbnails, durations, is_read = [], [], False
    with suppress(*images.DAMAGE):
        for frame in ImageSequence.Iterator(image):
            rgb = images.prepare(frame, name, limits)
            thumbnails.append(np.asarray(rgb.resize(THUMBNAIL, Image.Resampling.BOX)))
            durations.append((frame.info.get("duration") or _USUAL_MILLISECONDS) / 1000)
            if len(durations) * max(rgb.width * rgb.height, 1e5) > SURVEYED_PIXELS:
                break
        else:
            is_read = True
    *starts, length = accumulate(durations or [1], initial=0.0)
    taken = sorted({bisect_right(starts, due) - 1 for due in times(length, MOST)})
    shown = {}
    for index in taken:
        image.seek(index)
        shown[starts[index]] = images.prepare(image, name, limits)
    return Frames(shown, is_read and are_alike(thumbnails, [thumbnails[at] for at in taken]))
