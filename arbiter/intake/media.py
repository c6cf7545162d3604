"""One media argument as pictures and recordings. Content decides the kind, never the name."""

import hashlib
import io
import os
import stat
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cachetools import LRUCache
from PIL.Image import Image

from arbiter.case import Media, MediaData, Origin, Picture, Recording
from arbiter.errors import InputError, MediaError
from arbiter.intake import channels, frames, images, pdf
from arbiter.limits import MEGABYTE, Limits

type Parts = list[Picture | Recording]

_CACHE_BYTES = 64 * MEGABYTE
_PAGE_EDGE = 512  # Pages wait as compressed files, and only this much of each is kept decoded.


@dataclass(frozen=True)
class Decoded:
    """A file, as it was given and as the witnesses take it."""

    file: bytes | Image
    parts: Parts


def _size(decoded: Decoded) -> int:
    return len(file_bytes(decoded.file)) + sum(
        4 * p.image.width * p.image.height if isinstance(p, Picture) else p.samples.nbytes
        for p in decoded.parts
    )


_recent: LRUCache[tuple[str, Limits], Decoded] = LRUCache(_CACHE_BYTES, _size)
_recent_lock = threading.Lock()


def decode(media: Media, limits: Limits) -> Decoded:
    """Decode `media`, or raise `MediaError` or `LimitError` naming the cause."""
    file: bytes | Image
    if isinstance(media.data, Image):
        file = images.prepare(media.data, "The image", limits).copy()
        digest = hashlib.sha256(repr(file.size).encode() + file.tobytes()).hexdigest()
        origin = Origin(kind="image", digest=digest)
        parts: Parts = [Picture(origin=origin, image=images.shrunk(file), enlarge=file.copy)]
    else:
        file, name = _bytes_of(media.data, limits)
        key = (hashlib.sha256(file).hexdigest(), limits)
        with _recent_lock:
            known = _recent.get(key)
        known = known or Decoded(file, _read_file(file, name, key[0], limits))
        parts = known.parts
        if _size(known) <= _CACHE_BYTES:
            with _recent_lock:
                _recent[key] = known
    origin = replace(parts[0].origin, source=media.source, captured_at=media.captured_at)
    return Decoded(file, [replace(part, origin=origin) for part in parts])


def read_media(media: Media, limits: Limits) -> Parts:
    """Return the pictures and recordings in `media`. Raises `MediaError` or `LimitError`."""
    return decode(media, limits).parts


def read_recording(data: MediaData, limits: Limits | None = None) -> Recording:
    """Decode a file's sound as one channel, or raise `MediaError` if there is none."""
    parts = [p for p in read_media(Media(data), limits or Limits()) if isinstance(p, Recording)]
    if parts:
        return Recording(origin=parts[0].origin, samples=channels.mixed([p.samples for p in parts]))
    raise MediaError(
        f"{data if isinstance(data, str | os.PathLike) else 'The file'} holds no sound."
    )


def file_bytes(file: bytes | Image) -> bytes:
    """Return media as a file: a PIL image becomes a PNG."""
    if isinstance(file, bytes):
        return file
    file.save(encoded := io.BytesIO(), "PNG", compress_level=1)
    return encoded.getvalue()


def _bytes_of(data: object, limits: Limits) -> tuple[bytes, str]:
    """Read a file once, so that the bytes examined are the bytes logged, if it is small enough."""
    if isinstance(data, bytes | bytearray | memoryview):
        content = bytes(data)
        _check_size(io.BytesIO(content), "The media", len(content), limits)
        return content, "The media"
    if not isinstance(data, str | os.PathLike):
        raise MediaError(f"Media must be a path, bytes or a PIL image, not {type(data).__name__}.")
    path = os.fspath(data)
    if path.startswith(("data:", "http://", "https://")) or len(path) > 1024 or "\0" in path:
        raise MediaError("Media given as a string must be a path; pass other content as bytes.")
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise MediaError(f"{path} is not a file.")
        with open(path, "rb") as file:  # noqa: PTH123
            _check_size(file, path, status.st_size, limits)
            file.seek(0)
            return file.read(), path
    except OSError as error:
        raise MediaError(f"{path} cannot be read: {error.strerror}.") from None


def _check_size(file: io.BytesIO | io.BufferedReader, name: str, size: int, limits: Limits) -> None:
    if not size:
        raise MediaError(f"{name} is empty.")
    if size / MEGABYTE > min(limits.image_megabytes, limits.recording_megabytes):
        is_still = pdf.is_pdf(file.read(pdf.HEADER)) or images.open_image(file, name)
        limits.check(
            "image_megabytes" if is_still else "recording_megabytes", size / MEGABYTE, name
        )


def _read_file(content: bytes, name: str, digest: str, limits: Limits) -> Parts:
    file = io.BytesIO(content)
    if image := images.open_image(file, name):
        limits.check("image_megapixels", image.width * image.height / 1e6, name)
        try:
            return _read_image(image, content, name, digest, limits)
        except InputError:
            raise
        except images.DAMAGE as error:
            raise MediaError(f"{name} is a damaged image: {error}") from error
    if pdf.is_pdf(content):
        pages = pdf.rendered_pages(content, name, limits)
        return _pages(digest, [partial(images.read_page, page, name, limits) for page in pages])

    from arbiter.intake import recordings  # FFmpeg is slow to import, and photos do not need it.

    sound = recordings.read_sound(file, name, limits)
    sounds = channels.distinct_channels(sound.channels)
    taken = recordings.read_frames(file, name, limits)
    if not sounds and not taken.shown:
        raise MediaError(f"{name} holds neither sound nor pictures.")
    origin = Origin(kind="video" if taken.shown else "audio", digest=digest)
    unread = None if sound.is_whole else "a stretch of the recording could not be read"
    return _frames(origin, taken) + [
        Recording(origin=origin, samples=s, channel=n if len(sounds) > 1 else None, unread=unread)
        for n, s in sounds.items()
    ]


def _read_image(image: Image, content: bytes, name: str, digest: str, limits: Limits) -> Parts:
    if image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False):
        return _frames(
            Origin(kind="video", digest=digest), frames.of_animation(image, name, limits)
        )
    unread = None
    if image.format == "JPEG":
        content, is_whole = images.ended(content, name, limits)
        image = images.open_image(io.BytesIO(content), name) or image
        unread = None if is_whole else "the picture is cut off"
    read = partial(images.read_page, content, name, limits)
    if len(indices := images.page_indices(image, name, limits)) > 1:
        return _pages(digest, [partial(read, index) for index in indices])
    enlarge = read if max(image.size) > images.LONGEST_EDGE else None
    images.decode_reduced(image)
    shown = images.shrunk(images.prepare(image, name, limits))
    origin = Origin(kind="image", digest=digest)
    return [Picture(origin=origin, image=shown, enlarge=enlarge, unread=unread)]


def _frames(origin: Origin, taken: frames.Frames) -> Parts:
    unread = None if taken.is_whole else "only some of the video's frames were examined"
    return [
        Picture(origin=origin, image=images.shrunk(frame), at=at, unread=unread)
        for at, frame in taken.shown.items()
    ]


def _pages(digest: str, pages: Sequence[Callable[[], Image]]) -> Parts:
    origin = Origin(kind="document", digest=digest)
    return [
        Picture(origin=origin, image=images.shrunk(read(), _PAGE_EDGE), page=number, enlarge=read)
        for number, read in enumerate(pages, 1)
    ]
