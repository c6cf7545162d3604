"""Questions about what was said: Whisper hears once, and the reader answers from its words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arbiter.claims.values import is_absence, is_yes_no, mentions, numbers_in
from arbiter.evidence import STATED, Scores, Testimony, best
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language.reading import AnswerReader, Reading
from arbiter.witnesses.language.sorting import speaks_of_another_time
from arbiter.witnesses.scores import log_softmax
from arbiter.witnesses.sounds.clarity import speech_contrast
from arbiter.witnesses.speech.acoustics import spoken_scores, spoken_words
from arbiter.witnesses.speech.open_answers import respelt, spans_like
from arbiter.witnesses.speech.transcripts import Segment, Transcriber

_READ_AT_ONCE = 500  # Characters of transcript.
_PLAUSIBLE = -6.0  # From this log-probability, a candidate may well have been spoken.
WHISPER_TEMPERATURE = 1.5  # Whisper is surer of its words than it is right.
_MUMBLED = -0.6
_DROWNED_DECIBELS = 12
_DISPUTED = "the recording says different things at different times"


class Speech:
    """The examination of the words in a case's recordings."""

    def __init__(
        self,
        transcriber: Transcriber,
        reader: AnswerReader,
        inquiry: Inquiry,
    ) -> None:
        self._transcriber = transcriber
        self._reader = reader
        self._inquiry = inquiry
        self._question = inquiry.case.question
        self._recordings = {r.origin.digest: r for r in inquiry.case.recordings}
        self._segments = [s for r in self._recordings.values() for s in transcriber.segments(r)]
        self._spoken = [segment for segment in self._segments if segment.heard.text]

    @property
    def hears_speech(self) -> bool:
        """Whether anyone speaks, in any language."""
        return any(segment.heard.language for segment in self._segments)

    @property
    def foreign_language(self) -> str | None:
        """The first language other than English that is spoken."""
        languages = (segment.heard.language for segment in self._segments)
        return next((language for language in languages if language not in (None, "en")), None)

    @property
    def transcript(self) -> str:
        """The stretch of speech that bears most on the question."""
        return _text(self._passages[0]) if self._passages else ""

    def widen(self, windows: int) -> None:
        """Read the most relevant few windows of one recording as a single stretch, in order."""
        near = [segment for passage in self._passages for segment in passage]
        own = [segment for segment in near if segment.digest == near[0].digest][:windows]
        self._passages = [sorted(own, key=lambda segment: segment.start)] if own else []

    def heard_as(self, *written: str) -> str:
        """Return that stretch, with misheard words spelt as written if the sound agrees."""
        passage = self._passages[0] if self._passages else []
        return respelt(
            _text(passage), written, lambda words: self._spoken_scores(passage, words).tolist()
        )

    def spoken_scores(self, phrases: Sequence[str]) -> NDArray[np.float64]:
        """Return the log-probability that each phrase was spoken in a relevant stretch."""
        scores = [self._spoken_scores(passage, phrases) for passage in self._passages[:2]]
        return np.asarray(np.max(scores, axis=0))

    def account(
        self,
        *,
        branches: Mapping[str, Scores],
        support: Scores,
        candidates: Sequence[str],
        passage: Sequence[Segment] | None = None,
    ) -> Testimony:
        """Return scores as the testimony of one stretch, by default the most relevant."""
        passage = (self._passages or [[]])[0] if passage is None else passage
        return Testimony(
            modality="speech",
            branches=branches,
            support=support,
            media=(passage[0].digest,) if passage else tuple(self._recordings),
            flaw=self._flaw(passage, candidates[best(support)], candidates),
            span=(passage[0].span[0], passage[-1].span[1]) if passage else None,
            transcript=_text(passage) or None,
        )

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the transcript's short answer, then the reader's given the context."""
        if not self._passages:
            return self._reader.answers([_quoted("", self._inquiry.context)], self._question)
        text = self.heard_as(*claimed, self._question)
        own = self._reader.answers([_quoted(text)], self._question)
        if claimed:
            spans = spans_like(text, claimed[0])
            own = self._reader.best_of_kind(_quoted(text), self._question, own, spans, claimed[0])
        joint = self._reader.answers([_quoted(text, self._inquiry.context)], self._question)
        # The transcript has had its say; another span of it would be a rival to itself.
        return [*own, *(a for a in joint if not claimed or not mentions(text, a))]

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        passages = self._passages or [[]]
        texts = [_text(passage) for passage in passages]
        *readings, joint = self._read(
            [*map(_quoted, texts), _quoted(texts[0], self._inquiry.context)], candidates
        )
        chosen = best([reading.confidence for reading in readings])
        if chosen:
            (joint,) = self._read([_quoted(texts[chosen], self._inquiry.context)], candidates)
        passage, reading = passages[chosen], readings[chosen]
        support, is_answered = self._support(passage, reading, candidates)
        answer = candidates[best(support)]
        is_disputed = any(
            other.confidence >= 0.9 and best(other.scores) != best(support)
            for other in readings
            if other is not reading
        )
        foreign = self.foreign_language
        missed_some = foreign is not None and (not is_answered or is_absence(answer))
        # An answer that nobody gave is "no" only to a question about what was said.
        is_answered |= (
            bool(passage)
            and is_yes_no(candidates)
            and is_absence(answer)
            and self._inquiry.kind.noise < 0.5
        )
        account = self.account(
            branches={"joint": joint.plain_scores, "reference": reading.plain_scores},
            support=tuple(support.tolist()),
            candidates=candidates,
            passage=passage,
        )
        obstacle = f"the speech is not in English (it sounds like {foreign!r})"
        return replace(
            account,
            relevance=self._relevance(texts[chosen]) * (is_answered or missed_some),
            flaw=_DISPUTED if is_disputed else account.flaw,
            obstacle=obstacle if missed_some else None,
        )

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        texts = [
            _quoted(self.transcript, context) if with_media else context for context in contexts
        ]
        return [reading.plain_scores for reading in self._read(texts, candidates)]

    @cached_property
    def _passages(self) -> list[list[Segment]]:
        """The stretches of speech most worth reading, the likeliest first."""
        whole = [[s for s in self._spoken if s.digest == digest] for digest in self._recordings]
        stretches = []
        for segments in filter(None, whole):
            is_short = len(_text(segments)) <= _READ_AT_ONCE and len(segments) <= 2
            stretches += [segments] if is_short else [[segment] for segment in segments]
        if len(stretches) < 2:
            return stretches
        texts = [_text(stretch) for stretch in stretches]
        order = self._reader.most_relevant(texts, self._question, self._inquiry.case.choices)
        return [stretches[index] for index in order]

    def _read(self, texts: Sequence[str], candidates: Sequence[str]) -> list[Reading]:
        return self._reader.read(texts, self._question, candidates)

    def _support(
        self, passage: Sequence[Segment], reading: Reading, candidates: Sequence[str]
    ) -> tuple[NDArray[np.float64], bool]:
        """Return what the speech supports, and whether it answers the question at all."""
        read = np.array(reading.scores)
        if not passage:
            return log_softmax(np.zeros(len(candidates))), False
        if is_yes_no(candidates):
            return read, reading.confidence >= STATED
        spoken = self._spoken_scores(passage, candidates)
        if spoken.max() < _PLAUSIBLE:  # If there is an answer, it is in other words.
            return read, reading.confidence >= STATED and not numbers_in(candidates[best(read)])
        spoken /= WHISPER_TEMPERATURE
        written = np.array([mentions(_text(passage), candidate) for candidate in candidates])
        if not written.any():
            return log_softmax(spoken), True
        # The reader says which written candidate answers; the sound caps its lead over the rest.
        top = int(np.where(written, read, -np.inf).argmax())
        leads = read[top] - read
        audible = spoken[top] - spoken
        if not self._inquiry.case.choices:
            # An answer copied from the transcript leads by construction, so its doubt counts twice.
            audible = np.maximum(audible + spoken[top], 1e-3)
        leads = np.where(written, leads, np.minimum(leads, audible))
        # The reader may not see that "sixteen ounce" is a size, but the caller offered it as one.
        names_one_choice = bool(self._inquiry.case.choices) and written.sum() == 1
        return log_softmax(-leads), bool(names_one_choice or reading.confidence >= STATED / 5)

    def _spoken_scores(
        self, passage: Sequence[Segment], phrases: Sequence[str]
    ) -> NDArray[np.float64]:
        scores = []
        for segment in passage:
            recording = self._recordings[segment.digest]
            encoded = self._transcriber.encoded(recording, segment.start, segment.end)
            scores.append(spoken_scores(self._transcriber.whisper, encoded, segment.heard, phrases))
        return np.asarray(np.max(scores, axis=0))

    def _relevance(self, transcript: str) -> float:
        kind = self._inquiry.kind
        # People can talk about anything: last month's order is in scope if they speak of it.
        texts = [self._question, transcript]
        if kind.audible >= 0.5:
            return kind.audible
        is_spoken_of = all(speaks_of_another_time(self._reader.language, text) for text in texts)
        return 1.0 if is_spoken_of else kind.audible

    def _flaw(
        self, passage: Sequence[Segment], answer: str, candidates: Sequence[str]
    ) -> str | None:
        if not passage:
            return "no words can be made out"
        samples = self._recordings[passage[0].digest].samples
        if speech_contrast(samples[passage[0].start : passage[-1].end]) < _DROWNED_DECIBELS:
            return "the speech is drowned in noise"
        if not is_yes_no(candidates) and mentions(_text(passage), answer):
            return None  # Its own words have been weighed already.
        if is_absence(answer) and any(segment.heard.is_garbled for segment in self._segments):
            return "part of the recording cannot be made out"
        whisper = self._transcriber.whisper
        spoken = [word for segment in passage for word in spoken_words(whisper, segment.heard)]
        asked = (pair for pair in spoken if len(pair[0]) > 4 and mentions(self._question, pair[0]))
        telling = [score for _, score in (*asked, *(p for p in spoken if numbers_in(p[0])))]
        doubts_a_word = is_yes_no(candidates) and min(telling, default=0) < math.log(0.4)
        is_mumbled = (
            np.mean([s for segment in passage for s in segment.heard.log_probabilities]) < _MUMBLED
        )
        return "the words are hard to make out" if doubts_a_word or is_mumbled else None


def _text(segments: Sequence[Segment]) -> str:
    return " ".join(segment.heard.text for segment in segments)


def _quoted(transcript: str, context: str = "") -> str:
    said = f'The speaker says: "{transcript}"' if transcript else "The recording holds no words."
    return f"{said}\n{context}".strip()
