"""A whole file transcribed once, turn by turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from cachetools import LRUCache

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.witnesses.runtime import running
from arbiter.witnesses.speech.pauses import stretches
from arbiter.witnesses.speech.whisper import Heard, Whisper

_MOST_TOGETHER, _BATCH_SAMPLES = 16, 140 * SAMPLE_RATE


@dataclass(frozen=True, kw_only=True)
class Turn:
    """One stretch of speech between pauses, and what was heard in it."""

    digest: str
    channel: int | None
    start: int
    end: int
    heard: Heard

    @property
    def span(self) -> tuple[float, float]:
        """Its place in the recording, in seconds."""
        return self.start / SAMPLE_RATE, self.end / SAMPLE_RATE

    @property
    def speaker(self) -> str | None:
        """Who spoke, as far as the channels tell."""
        return f"channel {self.channel}" if self.channel else None


class Transcriber:
    """Hears with no written context, and remembers recent recordings."""

    def __init__(self, whisper: Whisper) -> None:
        self.whisper = whisper
        self._transcripts: LRUCache[str, list[Turn]] = LRUCache(16_384, lambda t: len(t) + 1)
        self._encodings: LRUCache[object, torch.Tensor] = LRUCache(24)

    def turns(self, recordings: Sequence[Recording]) -> list[Turn]:
        """Return the turns of each file in order, whichever channel they are on."""
        found = []
        distinct = {recording.key: recording for recording in recordings}.values()
        for digest, channels in groupby(distinct, lambda recording: recording.origin.digest):
            if (turns := self._transcripts.get(digest)) is None:
                turns = sorted(self._transcribe(list(channels)), key=lambda turn: turn.start)
                if len(turns) < self._transcripts.maxsize:
                    self._transcripts[digest] = turns
            found += turns
        return found

    def encoded(self, recording: Recording, start: int, end: int) -> torch.Tensor:
        """Return one turn's encoding."""
        key = (recording.key, start)
        if key not in self._encodings:
            running.pause()
            self._encodings[key] = self.whisper.encode(recording.samples[start:end])
        return self._encodings[key]

    def _transcribe(self, channels: Sequence[Recording]) -> Iterator[Turn]:
        for channel, spans in zip(channels, stretches([c.samples for c in channels]), strict=True):
            spoken: set[str] = set()
            for batch in _batches(spans):
                encoded = [self.encoded(channel, *span) for span in batch]
                seconds = [(end - start) / SAMPLE_RATE for start, end in batch]
                found = self.whisper.transcribe(encoded, seconds, spoken)
                digest, number = channel.origin.digest, channel.channel
                for (start, end), heard in zip(batch, found, strict=True):
                    yield Turn(digest=digest, channel=number, start=start, end=end, heard=heard)


def _batches(spans: Sequence[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """Yield spans of like length together, the longest first."""
    waiting = sorted(spans, key=lambda span: span[0] - span[1])
    while waiting:
        size = max(1, min(_MOST_TOGETHER, _BATCH_SAMPLES // (waiting[0][1] - waiting[0][0] + 1)))
        yield waiting[:size]
        del waiting[:size]
