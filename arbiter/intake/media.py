"""One media argument as pictures and recordings. Content decides the kind, never the name."""

import hashlib
import io
import os
import stat
from typing import Literal

from PIL.Image import Image

from arbiter.case import Media, MediaData, Origin, Picture, Recording
from arbiter.errors import MediaError
from arbiter.intake import images
from arbiter.limits import MEGABYTE, Limits

_File = io.BytesIO | io.BufferedReader


def read_media(media: Media, limits: Limits) -> list[Picture | Recording]:
    """Decode `media`, or raise `MediaError` or `LimitError` naming the cause."""
    data = media.data
    if isinstance(data, Image):
        image = images.prepare(data, "The image", limits)
        digest = hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest()
        return [Picture(origin=_origin(media, "image", digest), image=image)]
    if isinstance(data, bytes | bytearray | memoryview):
        return _read_file(media, io.BytesIO(data), "The media", len(data), limits)
    if not isinstance(data, str | os.PathLike):
        raise MediaError(f"Media must be a path, bytes or a PIL image, not {type(data).__name__}.")
    path = os.fspath(data)
    if path.startswith(("data:", "http://", "https://")) or len(path) > 4096:
        raise MediaError("Media given as a string must be a path; pass other content as bytes.")
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise MediaError(f"{path} is not a file.")
        with open(path, "rb") as file:  # noqa: PTH123
            return _read_file(media, file, path, status.st_size, limits)
    except OSError as error:
        raise MediaError(f"{path} cannot be read: {error.strerror}.") from error


def read_recording(data: MediaData, limits: Limits | None = None) -> Recording:
    """Decode a recording or a video's sound track, or raise `MediaError` if there is none."""
    for part in read_media(Media(data), limits or Limits()):
        if isinstance(part, Recording):
            return part
    raise MediaError(
        f"{data if isinstance(data, str | os.PathLike) else 'The file'} holds no sound."
    )


def _read_file(
    media: Media, file: _File, name: str, size: int, limits: Limits
) -> list[Picture | Recording]:
    if not size:
        raise MediaError(f"{name} is empty.")
    if file.read(5) == b"%PDF-":
        raise MediaError(f"{name} is a PDF, which Arbiter cannot read; pass its pages as images.")
    if image := images.open_image(file, name):
        limits.check("image_megabytes", size / MEGABYTE, name)
        limits.check("image_megapixels", image.width * image.height / 1e6, name)
        if not (image.format == "GIF" and getattr(image, "is_animated", False)):
            images.decode_reduced(image)
            decoded = images.prepare(image, name, limits)
            return [Picture(origin=_origin(media, "image", _digest(file)), image=decoded)]

    from arbiter.intake import recordings  # FFmpeg is slow to import, and photos do not need it.

    limits.check("recording_megabytes", size / MEGABYTE, name)
    samples = recordings.read_sound(file, name, limits)
    frames = recordings.read_frames(file, name, limits)
    if samples is None and not frames:
        raise MediaError(f"{name} holds neither sound nor pictures.")
    origin = _origin(media, "video" if frames else "audio", _digest(file))
    parts: list[Picture | Recording] = [
        Picture(origin=origin, image=images.prepare(frame, name, limits), at=at)
        for at, frame in frames
    ]
    return parts if samples is None else [*parts, Recording(origin=origin, samples=samples)]


def _digest(file: _File) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def _origin(media: Media, kind: Literal["image", "audio", "video"], digest: str) -> Origin:
    return Origin(kind=kind, digest=digest, source=media.source, captured_at=media.captured_at)
