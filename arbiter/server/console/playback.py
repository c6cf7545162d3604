"""Stored media in a form that a browser shows or plays."""

import hashlib
import io
import re
import threading
from collections.abc import Callable, Hashable

from cachetools import TTLCache
from PIL import Image
from starlette.responses import Response

from arbiter.audit.log import AuditLog
from arbiter.case import Media, Picture, Recording
from arbiter.errors import AuditError, MediaError
from arbiter.intake import images, pdf, recordings
from arbiter.intake.channels import mixed
from arbiter.intake.media import read_media
from arbiter.limits import Limits
from arbiter.samples import wav

# It was within the limits of its own policy.
_ANY_SIZE = Limits(
    image_megabytes=1e6,
    image_megapixels=1e6,
    recording_megabytes=1e6,
    recording_hours=1e3,
    pages=10**4,
)
_SHEET_EDGE, _PAGE_EDGE = 1280, 2600
_KEPT_BYTES, _KEPT_SECONDS = 600_000_000, 600
_RANGE_BYTES = 4_000_000
_PLAYED_AS_IT_IS: dict[tuple[str, str | None], str] = {
    ("wav", "pcm_s16le"): "audio/wav",
    ("mp3", "mp3"): "audio/mpeg",
    ("flac", "flac"): "audio/flac",
    ("ogg", "opus"): "audio/ogg",
    ("ogg", "vorbis"): "audio/ogg",
    ("mp4", "aac"): "audio/mp4",
}


class AlteredMediaError(AuditError):
    """A stored file is not the one that was logged."""


class Playback:
    """Keeps recent files for a few minutes, so that a seek reads and decodes nothing."""

    def __init__(self, log: AuditLog) -> None:
        self._log = log
        self._kept: TTLCache[Hashable, tuple[bytes, str]] = TTLCache(
            _KEPT_BYTES, _KEPT_SECONDS, getsizeof=lambda kept: min(len(kept[0]), _KEPT_BYTES)
        )
        self._lock = threading.Lock()

    def download(self, digest: str, name: str) -> Response:
        """Return the bytes as they came, under a name that says what they are."""
        data = self._file(digest)
        image = images.open_image(io.BytesIO(data), "The file")
        kind = image.format if image else "pdf" if pdf.is_pdf(data) else recordings.form_of(data)[0]
        headers = {"Content-Disposition": f'attachment; filename="{name}.{str(kind).lower()}"'}
        return Response(data, headers=headers, media_type="application/octet-stream")

    def picture(self, digest: str, page: int | None) -> Response:
        """Return one page, large enough to read, or else all pages or frames side by side."""

        def draw() -> tuple[bytes, str]:
            parts = read_media(Media(self._file(digest)), _ANY_SIZE)
            found = [p for p in parts if isinstance(p, Picture) and page in (None, p.page)]
            if not found:
                raise MediaError("This file holds no such picture.")
            whole = images.shrunk(found[0].legible(), _PAGE_EDGE) if len(found) == 1 else None
            (whole or _sheet([p.image for p in found])).save(
                file := io.BytesIO(), "JPEG", quality=88
            )
            return file.getvalue(), "image/jpeg"

        data, kind = self._once((digest, page), draw)
        return Response(data, media_type=kind)

    def sound(self, digest: str, wanted_range: str | None) -> Response:
        """Return a stretch of a recording. A player can only seek if the server takes ranges."""

        def playable() -> tuple[bytes, str]:
            data = self._file(digest)
            if kind := _PLAYED_AS_IT_IS.get(recordings.form_of(data)):
                return data, kind
            sounds = [
                p.samples for p in read_media(Media(data), _ANY_SIZE) if isinstance(p, Recording)
            ]
            if not sounds:
                raise MediaError("This file holds no sound.")
            return wav(mixed(sounds)), "audio/wav"

        (data, kind), headers = self._once((digest, "sound"), playable), {"Accept-Ranges": "bytes"}
        found = re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", wanted_range or "")
        if not found or (start := int(found[1])) >= len(data):
            return Response(data, headers=headers, media_type=kind)
        end = max(start, min(int(found[2] or start + _RANGE_BYTES), len(data) - 1))
        headers["Content-Range"] = f"bytes {start}-{end}/{len(data)}"
        return Response(data[start : end + 1], 206, headers, kind)

    def _file(self, digest: str) -> bytes:
        if hashlib.sha256(data := self._log.media(digest)).hexdigest() != digest:
            raise AlteredMediaError("has media that was edited")
        return data

    def _once(self, key: Hashable, make: Callable[[], tuple[bytes, str]]) -> tuple[bytes, str]:
        with self._lock:
            known = self._kept.get(key)
        known = known or make()
        with self._lock:
            self._kept[key] = known
        return known


def _sheet(frames: list[Image.Image]) -> Image.Image:
    across = min(len(frames), 3)
    scale = min(1, _SHEET_EDGE / across / frames[0].width)
    width, height = (max(1, round(side * scale)) for side in frames[0].size)
    sheet = Image.new("RGB", (width * across, height * -(-len(frames) // across)))
    for at, frame in enumerate(frames):
        sheet.paste(frame.resize((width, height)), (at % across * width, at // across * height))
    return images.shrunk(sheet, 16_000)
