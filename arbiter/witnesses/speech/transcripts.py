"""A whole file transcribed once, turn by turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from cachetools import LRUCache

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.support.workers import stop_if_abandoned
from arbiter.witnesses.speech.pauses import stretches
from arbiter.witnesses.speech.whisper import Heard, Whisper

_TOO_SHORT_TO_PLACE = 4 * SAMPLE_RATE  # Whisper cannot tell the language of a word or two.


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
            self._encodings[key] = self.whisper.encode(recording.samples[start:end])
        return self._encodings[key]

    def _transcribe(self, channels: Sequence[Recording]) -> Iterator[Turn]:
        for channel, spans in zip(channels, stretches([c.samples for c in channels]), strict=True):
            languages: set[str | None] = set()
            for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
                stop_if_abandoned()
                only, *others = languages - {None} or [None]
                usual, is_short = None if others else only, end - start < _TOO_SHORT_TO_PLACE
                encoded = self.encoded(channel, start, end)
                heard = self.whisper.transcribe(encoded, usual=usual, is_short=is_short)
                languages.add(heard.language)
                digest = channel.origin.digest
                yield Turn(
                    digest=digest, channel=channel.channel, start=start, end=end, heard=heard
                )
