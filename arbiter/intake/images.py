"""Image files as the upright, opaque RGB that a person would see."""

import io
import struct
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageSequence, ImageStat, UnidentifiedImageError
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile
from pillow_heif import register_heif_opener

from arbiter.errors import LimitError, MediaError
from arbiter.limits import Limits

LONGEST_EDGE = 2048
"""No supported image model looks at more pixels than this."""

_LEGIBLE_WIDTH = 3000  # The shorter side, so that a long screenshot keeps its size.

# Not every format Pillow knows: some run other programs, and MPEG is a video.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "PPM", "JPEG2000")

DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    struct.error,
)
"""What Pillow's decoders raise on a damaged file."""

_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()


def open_image(file: BinaryIO, name: str) -> Image.Image | None:
    """Read an image's header, or return None if the file is no image."""
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name} is past limits.image_megapixels: {error}") from error
    except DAMAGE as error:
        raise MediaError(f"{name} is a damaged image: {error}") from error


def header_of(opening: bytes) -> Image.Image | None:
    """Return what a file's first bytes say of its picture, if they say enough."""
    with suppress(LimitError):
        return open_image(io.BytesIO(opening), "The image")
    return None


def ended(content: bytes, name: str, limits: Limits) -> tuple[bytes, bool]:
    """Return a JPEG with its end marker, and whether all of the picture came before that."""
    if content.rfind(_JPEG_END) > content.rfind(_JPEG_SCAN):
        return content, True
    # The decoder makes up what is missing, so only a whole picture is the same whatever follows.
    start = content.removesuffix(b"\xff")
    plain, padded = (
        read_page(start + more + _JPEG_END, name, limits) for more in (b"", b"\xaa" * 64)
    )
    return start + _JPEG_END, plain.tobytes() == padded.tobytes()


def prepare(image: Image.Image, name: str, limits: Limits) -> Image.Image:
    """Decode `image` into a new RGB image, large enough to read its print."""
    limits.check("image_megapixels", image.width * image.height / 1e6, name)
    if not image.width or not image.height:
        raise MediaError(f"{name} has no pixels.")
    try:
        image.load()
        rgb = _opaque(_upright(image))
    except DAMAGE as error:
        raise MediaError(f"{name} is a damaged image: {error}") from error
    return shrunk(rgb, max(rgb.size) * _LEGIBLE_WIDTH // min(rgb.size))


def shrunk(image: Image.Image, edge: int = LONGEST_EDGE) -> Image.Image:
    """Return `image`, or a copy whose longer side is `edge` if that is smaller."""
    if (scale := edge / max(image.size)) >= 1:
        return image
    width, height = (max(1, round(side * scale)) for side in image.size)
    return image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)


def read_page(content: bytes, name: str, limits: Limits, index: int = 0) -> Image.Image:
    """Decode one page of an image file, large enough to read its print."""
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    if index:
        image.seek(index)
    return prepare(image, name, limits)


def page_indices(image: Image.Image, name: str, limits: Limits) -> list[int]:
    """Return which of a TIFF's images are pages, and not previews. Other formats have one."""
    if not isinstance(image, TiffImageFile):
        return [image.tell()]
    indices = []
    try:
        for index, _ in enumerate(ImageSequence.Iterator(image)):
            limits.check("pages", index + 1, name)
            if not index or not image.tag_v2.get(Base.NewSubfileType, 0) & 1:
                indices.append(index)
    except LimitError:
        raise
    except DAMAGE as error:
        raise MediaError(f"{name} is a damaged image: {error}") from error
    image.seek(0)
    return indices


def decode_reduced(image: Image.Image) -> None:
    """Let a large JPEG decode at a fraction of its size, which is several times faster."""
    scale = 0.9 * LONGEST_EDGE / max(image.size)
    if scale < 1:
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's own way also rewrites the other tags, and fails on an odd value in any of them."""
    with suppress(*DAMAGE):
        return image.transpose(_TURNS[image.getexif()[Base.Orientation]])
    return image.copy()


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow clips these to 8 bits, which turns a 16-bit picture white.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        white = float(values.max())
        white = 1.0 if image.mode == "F" and white <= 1 else max(white, 255.0)
        return Image.fromarray((values.clip(0) * 255 / white).astype(np.uint8)).convert("RGB")
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    layer = image.convert("RGBA")
    alpha = layer.getchannel("A")
    is_light = alpha.getbbox() and ImageStat.Stat(layer.convert("L"), alpha).mean[0] > 200
    ground = Image.new("RGB", layer.size, "black" if is_light else "white")
    ground.paste(layer, mask=alpha)
    return ground
