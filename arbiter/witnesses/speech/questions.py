"""Questions about what was said: Whisper hears once, and the reader answers from its words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arbiter.claims.fields import Field
from arbiter.claims.values import is_absence, is_yes_no, mentions, numbers_in
from arbiter.evidence import STATED, Scores, Testimony, best, leaning
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language.reading import AnswerReader, Reading
from arbiter.witnesses.language.sorting import speaks_of_another_time
from arbiter.witnesses.scores import log_softmax
from arbiter.witnesses.speech.call import Call
from arbiter.witnesses.speech.open_answers import respelt, spans_like
from arbiter.witnesses.speech.values import CLEAR, SpokenValues, is_typed

_PLAUSIBLE = -6.0  # From this log-probability, a candidate may well have been spoken.
_IN_OTHER_WORDS = -1.0  # For a figure that was spoken, but not as it is written.
_TEMPERATURE = 1.5  # Whisper is surer of its words than it is right.
_LISTENED_TO = 3  # Turns.


class Speech:
    """The examination of the words in a case's recordings."""

    def __init__(self, call: Call, reader: AnswerReader, inquiry: Inquiry) -> None:
        self._call = call
        self._reader = reader
        self._values = SpokenValues(reader.language, call)
        self._inquiry = inquiry
        self._question = inquiry.case.question

    @property
    def hears_speech(self) -> bool:
        """Whether anyone speaks, in any language."""
        return bool(self._call.languages)

    @cached_property
    def transcript(self) -> str:
        """The turns that bear most on the question, in order."""
        return self._call.text(self._call.around(self._nearest))

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the transcript's short answer, then the reader's given the context."""
        if not self.transcript:
            return self._reader.answers([_quoted("", self._inquiry.context)], self._question)
        text = respelt(
            self.transcript,
            [*claimed, self._question],
            lambda words: self._by_sound(words).tolist(),
        )
        own = self._reader.answers([_quoted(text)], self._question)
        if claimed:
            spans = spans_like(text, claimed[0])
            own = self._reader.best_of_kind(_quoted(text), self._question, own, spans, claimed[0])
        own = [self._correction(answer) or answer for answer in own]
        # A note's spelling of the same figure is the same answer: "18:15" for "6:15".
        own = [next((c for c in claimed if self._is_same(c, answer)), answer) for answer in own]
        joint = self._reader.answers([_quoted(text, self._inquiry.context)], self._question)
        # The transcript has had its say; another span of it would be a rival to itself.
        return [*own, *(a for a in joint if not claimed or not mentions(text, a))]

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        text = self.transcript
        reading, joint = self._read(
            [_quoted(text), _quoted(text, self._inquiry.context)], candidates
        )
        scores, is_answered = self._support(reading, candidates)
        support = tuple(scores.tolist())
        if later := self._correction(candidates[best(support)]):
            standing = next((c for c in candidates if self._is_same(c, later)), None)
            support, is_answered = (
                leaning(candidates, standing, CLEAR) if standing else support,
                bool(standing),
            )
        answer = candidates[best(support)]
        foreign = self._call.foreign_language
        missed_some = foreign is not None and (not is_answered or is_absence(answer))
        # An answer that nobody gave is "no" only to a question about what was said.
        is_answered |= (
            bool(text)
            and is_yes_no(candidates)
            and is_absence(answer)
            and self._inquiry.kind.noise < 0.5
        )
        said = [] if is_yes_no(candidates) else self._values.mentions(Field("", answer))
        turns = [said[-1].turn] if said else self._call.with_reply(self._nearest[:1])
        account = self._call.account(support, turns, is_weighed=bool(said))
        obstacle = f"the speech is not in English (it sounds like {foreign!r})"
        return replace(
            account,
            branches={"joint": joint.plain_scores, "reference": reading.plain_scores},
            relevance=self._relevance(text) * (is_answered or missed_some),
            flaw=account.flaw or self._flaw(turns, candidates),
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
    def _nearest(self) -> list[int]:
        asked = " ".join([self._question, *self._inquiry.case.choices[:8]])
        return [at for _, at in self._call.nearest(asked)]

    def _correction(self, answer: str) -> str | None:
        """Return what took an answer's place later in the call, if anything did."""
        field = Field("", answer)
        if not is_typed(field) or not self._values.mentions(field) or len(self._call.figures) < 2:
            return None
        (name,) = self._reader.language.rewrite("asked", [self._question])
        rival = self._values.hearing(Field(name, answer)).rival
        return rival.text if rival else None

    def _is_same(self, written: str, spoken: str) -> bool:
        own, other = (set(self._values.mentions(Field("", text))) for text in (written, spoken))
        return is_typed(Field("", written)) and bool(own & other)

    def _read(self, texts: Sequence[str], candidates: Sequence[str]) -> list[Reading]:
        return self._reader.read(texts, self._question, candidates)

    def _support(
        self, reading: Reading, candidates: Sequence[str]
    ) -> tuple[NDArray[np.float64], bool]:
        """Return what the speech supports, and whether it answers the question at all."""
        read = np.array(reading.scores)
        if not self.transcript:
            return log_softmax(np.zeros(len(candidates))), False
        if is_yes_no(candidates):
            return read, reading.confidence >= STATED
        fields = [Field("", candidate) for candidate in candidates]
        is_said = np.array([bool(f.figure and self._values.mentions(f)) for f in fields])
        spoken = self._by_sound(candidates)
        spoken = np.where(is_said & (spoken < _PLAUSIBLE), _IN_OTHER_WORDS, spoken)
        if spoken.max() < _PLAUSIBLE:  # If there is an answer, it is in other words.
            return read, reading.confidence >= STATED and not numbers_in(candidates[best(read)])
        spoken /= _TEMPERATURE
        written = is_said | [mentions(self.transcript, candidate) for candidate in candidates]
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

    def _by_sound(self, phrases: Sequence[str]) -> NDArray[np.float64]:
        """Score phrases in the turns that hold one of them, and in those nearest the question."""
        lines = self._call.lines
        read = set(self._call.around(self._nearest))
        near = [at for at in self._nearest if at in read]
        holding = {next((at for at in near if mentions(lines[at], p)), near[0]) for p in phrases}
        turns = holding.union(near[:_LISTENED_TO])
        return np.asarray(np.max([self._call.by_sound(at, phrases) for at in turns], axis=0))

    def _relevance(self, transcript: str) -> float:
        kind = self._inquiry.kind
        # People can talk about anything: last month's order is in scope if they speak of it.
        texts = [self._question, transcript]
        if kind.audible >= 0.5:
            return kind.audible
        is_spoken_of = all(speaks_of_another_time(self._reader.language, text) for text in texts)
        return 1.0 if is_spoken_of else kind.audible

    def _flaw(self, turns: Sequence[int], candidates: Sequence[str]) -> str | None:
        if not turns:
            return "no words can be made out"
        doubted = (word for at in turns for word in self._call.doubted_words(at))
        telling = (
            w for w in doubted if numbers_in(w) or (len(w) > 4 and mentions(self._question, w))
        )
        return "the words are hard to make out" if is_yes_no(candidates) and any(telling) else None


def _quoted(transcript: str, context: str = "") -> str:
    said = f'The speaker says: "{transcript}"' if transcript else "The recording holds no words."
    return f"{said}\n{context}".strip()
