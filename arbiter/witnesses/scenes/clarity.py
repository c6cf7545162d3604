"""Whether a picture is good enough to overrule anything, judged from its pixels alone.

A model answers as confidently about a black frame as about a sharp one, so it cannot be asked.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from PIL import Image

from arbiter.case import Picture
from arbiter.claims.values import canonical, is_absence

_EDGE = 384  # Judged at about the size at which a model sees it.
_DARK = 36  # Of 255: the brightest pixels.
_FLAT = 24  # Of 255: the range from darkest to brightest.
_SOFT = 0.11  # The sharpest step between neighbours, as a share of that range.
_GRAINY = 1.0  # Pixel noise, as a multiple of the contrast that is left when it is averaged away.
_FRAME_GAP = 1.5  # Seconds.


def flaw_for(answer: str, pictures: Sequence[Picture]) -> str | None:
    """Return why the pictures are weak evidence for an answer, or None."""
    flaws = list(map(_flaw_of, pictures))
    frames = [picture.at for picture in pictures if picture.at is not None]
    if is_absence(answer):
        if any(later - earlier > _FRAME_GAP for earlier, later in pairwise(frames)):
            return "only sampled frames of the video were seen"
    elif (frames or canonical(answer) == "yes") and None in flaws:
        return None  # One good picture can show that something is there.
    return next(filter(None, flaws), None)


@cached(LRUCache(4096), lambda picture: picture.key)
def _flaw_of(picture: Picture) -> str | None:
    return picture_flaw(picture.image)


def picture_flaw(image: Image.Image) -> str | None:
    """Return what is wrong with the picture, or None."""
    scale = _EDGE / max(image.size)
    size = (max(8, round(image.width * scale)), max(8, round(image.height * scale)))
    small = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    pixels = np.asarray(small, np.int16)
    # Near-extremes, so that a few words on a blank page count but a hot pixel does not.
    darkest, brightest = np.percentile(pixels.reshape(-1, 3), [0.05, 99.95], axis=0)
    contrast = float((brightest - darkest).max())
    if brightest.max() < _DARK:
        return "the picture is too dark"
    if contrast < _FLAT:
        return "the picture is blank or washed out"
    across, down = _steps(pixels, 1), _steps(pixels, 0)
    # The softer direction decides, because motion smears only one; plain stripes have but one.
    edges = [float(np.percentile(steps, 99.9)) / contrast for steps in (across, down)]
    if max(edges) < _SOFT or (min(edges) < _SOFT * 0.6 and max(edges) < 0.4):
        return "the picture is too blurred"
    structure = float(np.asarray(small.reduce(8)).std(axis=(0, 1)).max())
    if min(np.median(across), np.median(down)) > _GRAINY * structure:
        return "the picture is drowned in noise"
    return None


def _steps(pixels: NDArray[np.int16], axis: int) -> NDArray[np.int16]:
    red, green, blue = np.moveaxis(np.abs(np.diff(pixels, axis=axis)), -1, 0)
    return np.asarray(np.maximum(np.maximum(red, green), blue))
