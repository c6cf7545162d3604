"""A whole recording transcribed once, window by window."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from cachetools import LRUCache

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.support.workers import stop_if_abandoned
from arbiter.witnesses.sounds.clarity import FRAME, is_dead, loudness
from arbiter.witnesses.speech.whisper import Heard, Samples, Whisper

_SHORTEST, _LONGEST = 10 * SAMPLE_RATE, 20 * SAMPLE_RATE
_PAUSE_FRAMES = 20


@dataclass(frozen=True, kw_only=True)
class Segment:
    """One window of a recording, and what was heard in it."""

    digest: str
    start: int
    end: int
    heard: Heard

    @property
    def span(self) -> tuple[float, float]:
        """Its place in the recording, in seconds."""
        return self.start / SAMPLE_RATE, self.end / SAMPLE_RATE


def speech_windows(samples: Samples) -> Iterator[tuple[int, int]]:
    """Cut at the quietest moment of every 10 to 20 seconds, so that words stay whole."""
    start = 0
    while len(samples) - start > _LONGEST:
        levels = loudness(samples[start + _SHORTEST : start + _LONGEST])
        pauses = np.convolve(levels, np.ones(_PAUSE_FRAMES), "valid")
        end = start + _SHORTEST + (int(pauses.argmin()) + _PAUSE_FRAMES // 2) * FRAME
        yield start, end
        start = end
    yield start, len(samples)


class Transcriber:
    """Hears with no written context, and remembers recent recordings."""

    def __init__(self, whisper: Whisper) -> None:
        self.whisper = whisper
        self._transcripts: LRUCache[str, list[Segment]] = LRUCache(4096, len)
        self._encodings: LRUCache[tuple[str, int], torch.Tensor] = LRUCache(8)

    def segments(self, recording: Recording) -> list[Segment]:
        """Return every window of the recording."""
        digest = recording.origin.digest
        if (segments := self._transcripts.get(digest)) is None:
            segments = []
            for start, end in speech_windows(recording.samples):
                stop_if_abandoned()
                heard = Heard()
                if not is_dead(recording.samples[start:end]):
                    heard = self.whisper.transcribe(self.encoded(recording, start, end))
                segments.append(Segment(digest=digest, start=start, end=end, heard=heard))
            if len(segments) <= self._transcripts.maxsize:
                self._transcripts[digest] = segments
        return segments

    def encoded(self, recording: Recording, start: int, end: int) -> torch.Tensor:
        """Return one window's encoding."""
        key = (recording.origin.digest, start)
        if key not in self._encodings:
            self._encodings[key] = self.whisper.encode(recording.samples[start:end])
        return self._encodings[key]
