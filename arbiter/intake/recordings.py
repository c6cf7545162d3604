"""Audio and video files as samples and frames, through the FFmpeg libraries inside PyAV."""

import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray
from PIL.Image import Image

from arbiter.case import SAMPLE_RATE
from arbiter.errors import MediaError
from arbiter.limits import Limits

FRAMES = 8
"""The most frames sampled from a video."""

# Self-contained formats only: a playlist could make FFmpeg open other files or addresses.
_FORMATS = "wav,w64,aiff,au,caf,mp3,aac,flac,ogg,amr,asf,mov,matroska,avi,mpeg,mpegts,flv,gif"


@contextmanager
def _opened(file: BinaryIO, name: str) -> Iterator[InputContainer]:
    file.seek(0)
    try:
        options = {"format_whitelist": _FORMATS}
        with av.open(file, "r", options=options) as container:
            yield container
    except (av.FFmpegError, OSError) as error:
        raise MediaError(
            f"{name} is damaged, or is not an image, PDF, recording or video ({error.strerror})."
        ) from error


def read_channels(file: BinaryIO, name: str, limits: Limits) -> list[NDArray[np.float32]]:
    """Return the samples of every channel of every sound track. A file may have none."""
    with _opened(file, name) as container:
        limits.check("recording_hours", (container.duration or 0) / av.time_base / 3600, name)
        tracks = container.streams.audio
        # A track in an unknown codec states none, and fails below.
        limits.check("channels", sum(getattr(track, "channels", 0) for track in tracks), name)
        resamplers = {
            track.index: av.AudioResampler("fltp", None, SAMPLE_RATE, frame_size=SAMPLE_RATE)
            for track in tracks
        }
        sounds: defaultdict[tuple[int, int], io.BytesIO] = defaultdict(io.BytesIO)

        def add(track: int, frame: av.AudioFrame | None) -> None:
            for block in resamplers[track].resample(frame):
                for at, samples in enumerate(block.to_ndarray()):
                    (sound := sounds[track, at]).write(samples.tobytes())
                    # A header can understate the length.
                    limits.check("recording_hours", sound.tell() / 4 / SAMPLE_RATE / 3600, name)

        for packet in container.demux(tracks) if tracks else ():
            for frame in packet.decode():
                frame.pts = None  # Gaps in a stream's clock are of no interest.
                add(packet.stream_index, frame)
        for track in resamplers:
            add(track, None)
    if tracks and not sounds:
        raise MediaError(f"{name} holds no audio.")
    channels = (np.frombuffer(sounds[key].getbuffer(), np.float32) for key in sorted(sounds))
    return [np.nan_to_num(samples, copy=False, posinf=1, neginf=-1) for samples in channels]


def read_frames(file: BinaryIO, name: str, limits: Limits) -> list[tuple[float, Image]]:
    """Return frames spread over a video, about one a second, each with its time."""
    with _opened(file, name) as container:
        cover_art = av.stream.Disposition.attached_pic
        stream = next((s for s in container.streams.video if not s.disposition & cover_art), None)
        if stream is None:
            return []
        limits.check("image_megapixels", stream.width * stream.height / 1e6, name)
        start = (container.start_time or 0) / av.time_base
        # A live recording, such as a browser's, states no duration.
        length = (container.duration or 0) / av.time_base or max(
            (float(p.pts * p.time_base) for p in container.demux(stream) if p.pts), default=0.0
        )
        count = min(FRAMES, max(1, round(length)))
        frames: dict[float, Image] = {}
        for index in range(count):
            due = start + (index + 0.5) * length / count
            container.seek(int(due * av.time_base))
            shown = None
            for shown in container.decode(stream):
                if (shown.time or 0) >= due:
                    break
            if shown is not None:
                upright = shown.to_image().rotate(shown.rotation, expand=True)
                frames[(shown.time or 0) - start] = upright
        return list(frames.items())
