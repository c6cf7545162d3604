"""Whether a picture is good enough to overrule anything, judged from its pixels alone.

A model answers as confidently about a black frame as about a sharp one, so it cannot be asked.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_EDGE = 384  # Judged at about the size at which a model sees it.
_DARK = 36  # Of 255: the brightest pixels.
_FLAT = 24  # Of 255: the range from darkest to brightest.
_SOFT = 0.11  # The sharpest step between neighbours, as a share of that range.
_GRAINY = 1.0  # Pixel noise, as a multiple of the contrast that is left when it is averaged away.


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
