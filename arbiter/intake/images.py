"""Image files as the upright, opaque RGB that a person would see."""

import io
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence, ImageStat, UnidentifiedImageError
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

register_heif_opener()


def open_image(file: BinaryIO, name: str) -> Image.Image | None:
    """Read an image's header, or return None if the file is no image."""
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name} is past limits.image_megapixels: {error}") from error
    except (OSError, ValueError, EOFError) as error:
        raise MediaError(f"{name} is a damaged image: {error}") from error


def screen_width(opening: bytes) -> int | None:
    """Return the width in a file's first bytes, or None if a camera took it or they do not say."""
    image = open_image(io.BytesIO(opening), "The image")
    return image.width if image and "exif" not in image.info else None


def prepare(image: Image.Image, name: str, limits: Limits) -> Image.Image:
    """Decode `image` into a new RGB image, large enough to read its print."""
    limits.check("image_megapixels", image.width * image.height / 1e6, name)
    if not image.width or not image.height:
        raise MediaError(f"{name} has no pixels.")
    try:
        rgb = _opaque(ImageOps.exif_transpose(image))
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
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
    except (OSError, ValueError, SyntaxError, TypeError, KeyError) as error:
        raise MediaError(f"{name} is a damaged image: {error}") from error
    image.seek(0)
    return indices


def decode_reduced(image: Image.Image) -> None:
    """Let a large JPEG decode at a fraction of its size, which is several times faster."""
    scale = 0.9 * LONGEST_EDGE / max(image.size)
    if scale < 1:
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))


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
