"""Audio and video files as samples and frames, through the FFmpeg libraries inside PyAV."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from arbiter.case import SAMPLE_RATE
from arbiter.errors import MediaError
from arbiter.intake import frames
from arbiter.limits import Limits

# Self-contained formats only: a playlist could make FFmpeg open other files or addresses.
_FORMATS = "wav,w64,aiff,au,caf,mp3,aac,flac,ogg,amr,asf,mov,matroska,avi,mpeg,mpegts,flv"
_BARE_FRAMES = ("mp3", "aac")  # They state no length, and what is damaged is passed over silently.
_LARGEST_FRAME = 8192  # Bytes.
_TAG = re.compile(rb"ID3[\x02-\x04]\0.([\0-\x7f]{4})", re.DOTALL)
_OTHER_HEADERS = 1200  # Bytes, for each tag: an encoder's silent first frame, and a closing tag.
_AUDIBLE_LOSS = 0.25  # Seconds. Codecs pad and trim by less.


@dataclass(frozen=True)
class Sound:
    """Every channel of every sound track of a file."""

    channels: list[NDArray[np.float32]]
    is_whole: bool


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


class _Track:
    """One sound track as it is decoded. Its rate and its channels may change at any frame."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.channels: list[io.BytesIO] = []
        self.bytes_read = 0
        self._name, self._limits = name, limits
        self._form: object = None
        self._resampler: av.AudioResampler | None = None

    @property
    def seconds(self) -> float:
        return self.channels[0].tell() / 4 / SAMPLE_RATE if self.channels else 0

    def add(self, packet: Any) -> None:
        try:
            decoded = packet.decode()
        except av.FFmpegError:
            decoded = []
        for frame in decoded:
            if (form := (frame.sample_rate, frame.layout.name, frame.format.name)) != self._form:
                self.flush()
                self._limits.check("channels", frame.layout.nb_channels, self._name)
                self._form = form
                self._resampler = av.AudioResampler("fltp", None, SAMPLE_RATE, SAMPLE_RATE)
            frame.pts = None  # Gaps in a stream's clock are of no interest.
            self._write(frame)
        if decoded and packet.size <= _LARGEST_FRAME:
            self.bytes_read += packet.size

    def flush(self) -> None:
        self._write(None)

    def _write(self, frame: av.AudioFrame | None) -> None:
        for block in self._resampler.resample(frame) if self._resampler else ():
            rows = block.to_ndarray()
            while len(self.channels) < len(rows):
                self.channels.append(io.BytesIO())
                self.channels[-1].write(self.channels[0].getvalue())
            for at, channel in enumerate(self.channels):
                channel.write(rows[min(at, len(rows) - 1)].tobytes())
            # A header can understate the length.
            self._limits.check("recording_hours", self.seconds / 3600, self._name)


def form_of(content: bytes) -> tuple[str, str | None]:
    """Return a file's usual ending, and the codec of its sound if that is all that it holds."""
    with _opened(io.BytesIO(content), "The file") as container:
        names, streams = container.format.name.split(","), container.streams
        is_plain = len(streams) == len(streams.audio) == 1 and streams.audio[0].cctx
        codec = streams.audio[0].cctx.codec.canonical_name if is_plain else None
        return {"mov": "mp4", "matroska": "mkv", "mpegts": "ts"}.get(names[0], names[0]), codec


def read_sound(file: io.BytesIO, name: str, limits: Limits) -> Sound:
    """Decode as much as can be. A file may have no sound."""
    with _opened(file, name) as container:
        limits.check("recording_hours", (container.duration or 0) / av.time_base / 3600, name)
        streams = container.streams.audio
        known = [stream.cctx.layout.nb_channels for stream in streams if stream.cctx is not None]
        limits.check("channels", sum(known), name)
        tracks = {stream.index: _Track(name, limits) for stream in streams}
        is_whole = False
        with suppress(av.FFmpegError):
            for packet in container.demux(streams) if streams else ():
                tracks[packet.stream_index].add(packet)
            is_whole = True
        for stream in streams:
            (track := tracks[stream.index]).flush()
            if container.format.name in _BARE_FRAMES:
                due = track.seconds * _bytes_of_sound(file.getvalue()) / max(1, track.bytes_read)
            else:
                due = _stated_seconds(container, stream)
            is_whole &= due - track.seconds < _AUDIBLE_LOSS
    found = [np.frombuffer(c.getbuffer(), np.float32) for t in tracks.values() for c in t.channels]
    if streams and not found:
        raise MediaError(f"{name} holds no audio.")
    return Sound([np.nan_to_num(each, copy=False, posinf=1, neginf=-1) for each in found], is_whole)


def read_frames(file: BinaryIO, name: str, limits: Limits) -> frames.Frames:
    """Return the frames that are on screen at even intervals, about one a second."""
    with _opened(file, name) as container:
        cover_art = av.stream.Disposition.attached_pic
        stream = next((s for s in container.streams.video if not s.disposition & cover_art), None)
        if stream is None:
            return frames.Frames({})
        if stream.cctx is None:
            raise MediaError(f"{name} is a video in an unknown encoding.")
        size = stream.cctx.width * stream.cctx.height
        limits.check("image_megapixels", size / 1e6, name)
        start = (container.start_time or 0) / av.time_base
        # A live recording, such as a browser's, states no duration.
        length = (container.duration or 0) / av.time_base or max(
            (float(p.pts * p.time_base) for p in container.demux(stream) if p.pts), default=0.0
        )
        taken = {}
        for due in frames.times(length, min(frames.MOST, max(1, round(length)))):
            if frame := _on_screen(container, stream, start + due):
                taken[(frame.time or 0) - start] = frame
        pixels = max(size, 1e5) * length * float(stream.average_rate or 30)
        is_whole = False
        with suppress(av.FFmpegError):
            if taken and pixels <= frames.SURVEYED_PIXELS:
                container.seek(0)
                every = map(_thumbnail, container.decode(stream))
                is_whole = frames.are_alike(every, [*map(_thumbnail, taken.values())])
        upright = {at: f.to_image().rotate(f.rotation, expand=True) for at, f in taken.items()}
        return frames.Frames(upright, is_whole)


def _bytes_of_sound(content: bytes) -> int:
    """Return a file's size without its padding, and the tags of each file that was joined."""
    sizes = (sum(b << 7 * at for at, b in enumerate(size[::-1])) for size in _TAG.findall(content))
    return len(content.rstrip(b"\0")) - sum(size + _OTHER_HEADERS for size in sizes)


def _stated_seconds(container: InputContainer, stream: Any) -> float:
    if stream.duration:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def _on_screen(container: InputContainer, stream: Any, due: float) -> av.VideoFrame | None:
    """Return the last frame that has begun by `due`."""
    shown: av.VideoFrame | None = None
    container.seek(int(due * av.time_base))
    for packet in container.demux(stream):
        with suppress(av.FFmpegError):
            for frame in packet.decode():
                if (frame.time or 0) > due:
                    return shown or frame
                shown = frame
    return shown


def _thumbnail(frame: av.VideoFrame) -> Any:
    return frame.reformat(*frames.THUMBNAIL, "rgb24", interpolation="AREA").to_ndarray()
