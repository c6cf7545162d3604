"""Stored media in a form that every browser plays. Only a download has the bytes as they came."""

import io
import re

from PIL import Image
from starlette.responses import Response

from arbiter.case import Media, Picture, Recording
from arbiter.errors import MediaError
from arbiter.intake.channels import mixed
from arbiter.intake.media import read_media
from arbiter.limits import Limits
from arbiter.samples import wav

_ANY_SIZE = Limits(
    image_megabytes=1e6, image_megapixels=1e6, recording_megabytes=1e6, recording_hours=1e3
)
_EDGE = 1280


def playable(data: bytes, form: str, wanted_range: str | None) -> Response:
    """Return a file as a `picture` (a video's frames side by side), as `sound`, or to download."""
    if form not in ("picture", "sound"):
        return Response(
            data,
            headers={"Content-Disposition": "attachment"},
            media_type="application/octet-stream",
        )
    parts = read_media(Media(data), _ANY_SIZE)  # It was within the limits of its own policy.
    frames = [part.image for part in parts if isinstance(part, Picture)]
    sounds = [part.samples for part in parts if isinstance(part, Recording)]
    if not (frames if form == "picture" else sounds):
        raise MediaError(f"This file holds no {form}.")
    if form == "picture":
        return Response(_sheet(frames), media_type="image/jpeg")
    sound, headers = wav(mixed(sounds)), {"Accept-Ranges": "bytes"}
    # A player can only seek if the server takes ranges.
    if (found := re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", wanted_range or "")) and int(
        found[1]
    ) < len(sound):
        start, end = int(found[1]), min(int(found[2] or len(sound)), len(sound) - 1)
        headers["Content-Range"] = f"bytes {start}-{end}/{len(sound)}"
        return Response(sound[start : end + 1], 206, headers, "audio/wav")
    return Response(sound, headers=headers, media_type="audio/wav")


def _sheet(frames: list[Image.Image]) -> bytes:
    across = min(len(frames), 3)
    scale = min(1, _EDGE / across / frames[0].width)
    width, height = (max(1, round(side * scale)) for side in frames[0].size)
    sheet = Image.new("RGB", (width * across, height * -(-len(frames) // across)))
    for at, frame in enumerate(frames):
        sheet.paste(frame.resize((width, height)), (at % across * width, at // across * height))
    sheet.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()
