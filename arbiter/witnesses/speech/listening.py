"""Recordings, examined by a native audio-language model."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.claims.values import YES_NO, is_absence
from arbiter.evidence import Scores, Testimony, best
from arbiter.samples import wav
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.multimodal.branches import own_answers, score_branches, score_contexts
from arbiter.witnesses.multimodal.model import NO_MEDIA, MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import brief
from arbiter.witnesses.sounds.clarity import dropout, is_masking

_WINDOW, _STEP = 30 * SAMPLE_RATE, 25 * SAMPLE_RATE  # These encoders drop anything past 30 s.


@dataclass(frozen=True)
class _Window:
    recording: Recording
    start: int

    @property
    def end(self) -> int:
        return min(self.start + _WINDOW, len(self.recording.samples))


def audio_view(model: MultimodalModel, recording: Recording, start: int = 0) -> View:
    """Show one window of a recording."""
    samples = recording.samples[start : start + _WINDOW]
    block: dict[str, object] = {"type": "audio", "audio": samples}
    if not model.processor.chat_template:  # Voxtral's tokenizer takes files, not samples.
        block = {"type": "audio", "base64": base64.b64encode(wav(samples)).decode()}
    return View((recording.key, start), [block])


class Listening:
    """The examination of a case's recordings, window by window."""

    def __init__(self, model: MultimodalModel, inquiry: Inquiry) -> None:
        self._model = model
        self._inquiry = inquiry
        self._windows = [
            _Window(recording, start)
            for recording in inquiry.case.recordings
            for start in range(0, max(1, len(recording.samples) - _WINDOW + _STEP), _STEP)
        ]

    @property
    def view(self) -> View:
        """The window that the model itself finds most relevant to the question."""
        if len(self._windows) == 1:
            return self._view(self._windows[0])
        probe = brief(f"Does this audio help to answer: {self._inquiry.case.question}", YES_NO)
        scores = [self._model.score(self._view(w), [("", probe)])[0][0] for w in self._windows]
        return self._view(self._windows[best(scores)])

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the branches' own short answers, the media's first."""
        return own_answers(self._model, self.view, self._inquiry)

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score every window, and rest on the one that most surely finds something."""

        def strength(support: Scores) -> tuple[bool, float]:
            found = not is_absence(candidates[best(support)])
            return found, max(support) * (1 if found else -1)

        scored = [
            score_branches(self._model, self._view(window), self._inquiry, candidates)
            for window in self._windows
        ]
        chosen = max(range(len(scored)), key=lambda index: strength(scored[index]["reference"]))
        branches, window = scored[chosen], self._windows[chosen]
        samples = window.recording.samples[window.start : window.end]
        drowned = "the recording is drowned in noise" if is_masking(samples) else None
        kind = self._inquiry.kind
        return Testimony(
            modality="audio",
            branches=branches,
            support=branches["reference"],
            media=(window.recording.origin.digest,),
            relevance=kind.audible,
            flaw=dropout(window.recording.samples) or drowned,
            span=(window.start / SAMPLE_RATE, window.end / SAMPLE_RATE),
        )

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        view = self.view if with_media else NO_MEDIA
        return score_contexts(self._model, view, self._inquiry, contexts, candidates)

    def _view(self, window: _Window) -> View:
        return audio_view(self._model, window.recording, window.start)
