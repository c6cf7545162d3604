"""Media that Arbiter makes itself, for the demo, examples and your own tests."""

import io
import wave
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from arbiter.case import SAMPLE_RATE


def traffic_light(lit: Literal["red", "yellow", "green"] = "red") -> bytes:
    """Return a PNG of a traffic light with one lamp lit."""
    image = Image.new("RGB", (512, 512), "#cfe3f2")
    draw = ImageDraw.Draw(image)
    draw.rectangle((244, 400, 268, 512), fill="#555555")
    draw.rounded_rectangle((181, 30, 331, 420), 28, fill="#1d1d1d")
    lamps = {"red": "#ff1e14", "yellow": "#ffd60a", "green": "#14e03c"}
    for row, (name, colour) in enumerate(lamps.items()):
        draw.circle((256, 100 + 125 * row), 54, fill=colour if name == lit else "#383838")
    return _encoded(image, "PNG")


def receipt(items: Sequence[tuple[str, float]], size: tuple[int, int] = (3000, 4000)) -> bytes:
    """Return a JPEG of a till receipt lying askew on a table, with small print."""
    unit = size[1] // 100
    lines = [(name, f"{price:.2f}") for name, price in items]
    lines += [("", ""), ("TOTAL", f"{sum(price for _, price in items):.2f}")]
    paper = Image.new("RGBA", (18 * unit, (2 * len(lines) + 10) * unit), "#f4f1e8")
    draw, font = ImageDraw.Draw(paper), ImageFont.load_default(unit)
    draw.text((9 * unit, 2 * unit), "CORNER MARKET", "#222222", font, anchor="mt")
    for row, (name, price) in enumerate(lines):
        top = (2 * row + 6) * unit
        draw.text((2 * unit, top), name, "#222222", font)
        draw.text((16 * unit, top), price, "#222222", font, anchor="ra")
    paper = paper.rotate(2, Image.Resampling.BICUBIC, expand=True)
    photo = Image.new("RGB", size, "#6b4f35")
    photo.paste(paper, ((size[0] - paper.width) // 2, (size[1] - paper.height) // 2), paper)
    return _encoded(photo, "JPEG")


def alarm(seconds: float = 5.0) -> bytes:
    """Return a WAV of an alarm that warbles as it rises, a pattern that no detector was shown."""
    time = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    pitch = 700 + 500 * (time % 1.0) + 25 * np.sign(np.sin(2 * np.pi * 12 * time))
    phase = 2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE
    tone = (np.sin(phase) + 0.3 * np.sin(3 * phase)) * (time % 1.0 < 0.9)
    return wav(0.4 * tone + np.random.default_rng(0).normal(0, 0.01, len(time)))


def wav(samples: NDArray[np.floating]) -> bytes:
    """Return mono samples in -1 to 1, at 16 kHz, as a WAV file."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        writer.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()


def _encoded(image: Image.Image, kind: str) -> bytes:
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()
