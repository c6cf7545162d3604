"""The print in a picture, read once by RapidOCR, with its place and each character's certainty."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import cv2
import numpy as np
from cachetools import cached
from numpy.typing import NDArray
from PIL import Image, ImageOps
from rapidocr import RapidOCR

from arbiter.case import Picture
from arbiter.decision import Box
from arbiter.witnesses.print.detection import LineFinder
from arbiter.witnesses.runtime import running
from arbiter.witnesses.runtime.memo import Memo

REVISION = f"rapidocr@{version('rapidocr')}"

Corners = NDArray[np.float32]
"""Four points, clockwise from where the text starts at its top."""
_Line = tuple[str, tuple[float, ...]]
"""Text, and a probability for each character."""

_GLANCE = 448  # Pixels, as are the next three. The shorter side while looking for any print.
_NARROWEST, _WIDEST = 800, 2400
_LINE_HEIGHT = 24
_TILE, _OVERLAP = 2048, 256
_MOST_PIXELS = 40e6
_LEGIBLE = 0.6
_UPRIGHT = 0.97
# A till's wide decimal point is read with a space after it.
_STRAY_SPACES = re.compile(r"^\s+|\s+$|(?<=\d\.) (?=\d\d(?![\d.:/]))")
_SETTINGS = {
    "Global.log_level": "error",
    "Global.use_preprocess_img": False,
    "Global.use_vertical_padding": False,
    "Global.return_word_box": True,
    "Det.limit_type": "max",
    "Det.limit_side_len": 2 * _TILE,
    "Det.max_candidates": 4000,
    # Nothing is padded, which is faster than batches on a CPU.
    "Rec.rec_batch_num": 1,
    "Rec.rec_img_shape": [3, 48, 48],
}


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """Words that stand together on one line."""

    text: str
    certainties: tuple[float, ...]
    """A probability for each character."""
    box: Box
    """Its place in the picture as it was given."""
    left: float
    """This and the rest are pixels on the page once it is turned upright."""
    right: float
    middle: float
    height: float
    slope: float


class Ocr:
    """Reads pictures, and remembers recent ones. Use it within `running.held()`."""

    def __init__(self) -> None:
        self._engine: Any = RapidOCR(params=_SETTINGS)
        self._finder = LineFinder(self._engine.cfg)
        self._read = Memo[object, tuple[Phrase, ...]](512)

    def phrases(self, picture: Picture) -> tuple[Phrase, ...]:
        """Return all the print in a picture. One that has none costs only a glance."""
        return self._read.get([picture.key], lambda _: [tuple(self._phrases(picture))])[0]

    def _phrases(self, picture: Picture) -> Iterator[Phrase]:
        is_too_small = picture.enlarge and min(picture.image.size) < 1.5 * _GLANCE
        image = picture.legible() if is_too_small else picture.image
        if not (glimpsed := self._find(image, min(1, _GLANCE / min(image.size)))):
            return
        small = float(np.percentile([min(_sides(c)) for c in glimpsed], 25)) / min(image.size)
        image = image if is_too_small else picture.legible()
        width = min(max(_LINE_HEIGHT / small, _NARROWEST), _WIDEST)
        if not (found := self._find(image, min(1.5, width / min(image.size)))):
            return
        pixels = np.asarray(image)[..., ::-1]

        @cached({}, key=np.ndarray.tobytes)  # The lines that show the direction are read once.
        def read(corners: Corners) -> _Line:
            return self._recognise(pixels, corners)

        angle = _reading_angle(read, found)
        for corners in (_from_start(each, angle) for each in found):
            text, certainties = read(corners)
            if text and np.mean(certainties) >= _LEGIBLE:
                yield _phrase(text, certainties, corners, angle, image.size)

    def _find(self, image: Image.Image, scale: float) -> list[Corners]:
        """Return where there is print. A long picture is searched in overlapping tiles."""
        scale = min(scale, math.sqrt(_MOST_PIXELS / image.width / image.height))
        width, height = (max(32, round(side * scale)) for side in image.size)
        resized = image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
        pixels = np.asarray(ImageOps.autocontrast(resized, preserve_tone=True))[..., ::-1]
        axis = int(height >= width)
        length, tile = max(width, height), max(_TILE, 3 * min(width, height) // 2)
        enlarged = np.array([image.width / width, image.height / height], np.float32)
        found = []
        for start in range(0, max(1, length - _OVERLAP), tile - _OVERLAP):
            running.pause()
            part = pixels[start : start + tile] if axis else pixels[:, start : start + tile]
            first = start + _OVERLAP / 2 if start else 0
            last = start + tile - _OVERLAP / 2 if start + tile < length else length
            for corners in self._finder.lines(part):
                corners[:, axis] += start
                if first <= corners[:, axis].mean() < last:
                    found.append(corners * enlarged)
        return found

    def _recognise(self, pixels: NDArray[np.uint8], corners: Corners) -> _Line:
        running.pause()
        read = self._engine.recognize_txt([_straightened(pixels, corners)])
        text, details = read.txts[0], read.word_results[0]
        stray = {at for gap in _STRAY_SPACES.finditer(text) for at in range(*gap.span())}
        kept = [at for at in range(len(text)) if at not in stray]
        return "".join(text[at] for at in kept), tuple(details.confs[at] for at in kept)


def _reading_angle(read: Callable[[Corners], _Line], found: list[Corners]) -> float:
    """Return the direction in which most lines run, trying their longest both ways round."""
    edges = [max(np.diff(c[:3], axis=0), key=lambda e: math.hypot(*e)) for c in found]
    angle = float(np.angle(sum(complex(*edge) ** 2 for edge in edges))) / 2
    longest = sorted(found, key=lambda corners: -max(_sides(corners)))[:5]

    def certainty(direction: float) -> list[float]:
        lines = (read(_from_start(corners, direction)) for corners in longest)
        return [each for _, certainties in lines for each in certainties or [0]]

    upright = certainty(angle)
    # Upside down, the model reads fewer characters, and is less sure of them.
    is_upright = np.mean(upright) > _UPRIGHT or sum(upright) >= sum(certainty(angle + math.pi))
    return angle if is_upright else angle + math.pi


def _sides(corners: Corners) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[1], corners[2])


def _from_start(corners: Corners, angle: float) -> Corners:
    """Renumber the corners so that the first edge runs in the reading direction."""
    edges = np.roll(corners, -1, axis=0) - corners
    along = np.cos(np.arctan2(edges[:, 1], edges[:, 0]) - angle)
    return np.roll(corners, -int(along.argmax()), axis=0)


def _straightened(pixels: NDArray[np.uint8], corners: Corners) -> NDArray[np.uint8]:
    width, height = (max(2, round(side)) for side in _sides(corners))
    # OpenCV warps nothing longer than 32,767 pixels, and would copy the whole picture.
    left, top = np.maximum(0, corners.min(0).astype(int) - 2)
    right, bottom = corners.max(0).astype(int) + 3
    target = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform((corners - [left, top]).astype(np.float32), target)
    near = np.ascontiguousarray(pixels[top:bottom, left:right])
    line = cv2.warpPerspective(
        near, warp, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(line, np.uint8)


def _phrase(
    text: str, certainties: tuple[float, ...], corners: Corners, angle: float, size: tuple[int, int]
) -> Phrase:
    upright = (corners[:, 0] + 1j * corners[:, 1]) * np.exp(-1j * angle)
    shares = (corners / size).clip(0, 1).astype(float).round(4)
    (left, top), (right, bottom) = shares.min(0).tolist(), shares.max(0).tolist()
    return Phrase(
        text=text,
        certainties=certainties,
        box=(left, top, right, bottom),
        left=float(upright.real.min()),
        right=float(upright.real.max()),
        middle=float(upright.imag.mean()),
        height=_sides(corners)[1],
        slope=math.tan(np.angle(upright[1] - upright[0])),
    )
