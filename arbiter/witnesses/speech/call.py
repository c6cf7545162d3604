"""What was said in a case's recordings, in order, with every figure and name in it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz
from text_to_num import alpha2digit

from arbiter.case import Recording
from arbiter.claims.figures import Figure, figures_in, squeezed
from arbiter.claims.spoken import as_typed, spoken_figures
from arbiter.evidence import Scores, Testimony
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.sounds.clarity import speech_contrast
from arbiter.witnesses.speech.acoustics import spoken_scores, spoken_words
from arbiter.witnesses.speech.transcripts import Transcriber, Turn

READ_AT_ONCE = 1100
"""Characters of a call that the reader follows well."""

SOUNDS_ALIKE = 80  # Out of 100.
_DROWNED_DECIBELS = 12
_AROUND = 8000  # Samples of the pause on each side of a turn.
_MUMBLED, _DOUBTED = -0.7, -0.9  # Log-probabilities: a turn's mean, and a word's.


@dataclass(frozen=True, order=True)
class Mention:
    """A value, and where it was said."""

    turn: int
    start: int
    text: str = field(compare=False)


class Call:
    """A transcript of turns."""

    def __init__(
        self, transcriber: Transcriber, language: Language, recordings: Sequence[Recording]
    ) -> None:
        self._transcriber = transcriber
        self._language = language
        self._recordings = {recording.key: recording for recording in recordings}
        heard = transcriber.turns(recordings)
        self.languages = {turn.heard.language for turn in heard} - {None}
        self._unheard = {turn.heard.language for turn in heard if not turn.heard.text} - {None}
        self.turns = [turn for turn in heard if turn.heard.text]
        self.lines = [as_typed(turn.heard.text) for turn in self.turns]

    @property
    def foreign_language(self) -> str | None:
        """A language other than English that is spoken."""
        return min((str(language) for language in self.languages - {"en"}), default=None)

    @property
    def is_heard_whole(self) -> bool:
        """Whether every turn is in English, or has been translated."""
        return not self._unheard

    def as_spoken(self, turn: int) -> str:
        """Return a translated turn in its own language, with digits. Empty for any other."""
        heard = self.turns[turn].heard
        return heard.original and as_typed(alpha2digit(heard.original, heard.language, threshold=2))

    @cached_property
    def figures(self) -> list[tuple[Mention, Figure]]:
        """Every figure that was said. One that can be heard in several ways is listed for each."""
        found = []
        for at, (turn, line) in enumerate(zip(self.turns, self.lines, strict=True)):
            when = self.recording(turn).origin.captured_at
            figures = spoken_figures(line, when.date() if when else None)
            if original := self.as_spoken(at):  # A translation may change a figure, or lose it.
                own = figures_in(original)
                figures = [f for f in figures if not f.readings or any(map(_may_be(f), own))]
                figures += [f for f in own if not any(map(_may_be(f), figures))]
            found += [(Mention(at, figure.start, figure.text), figure) for figure in figures]
        return found

    def recording(self, turn: Turn) -> Recording:
        """Return the channel that a turn is on."""
        return self._recordings[turn.digest, turn.channel]

    def mentions_of(self, name: str, least: float = SOUNDS_ALIKE) -> list[Mention]:
        """Return where some words were said, or words that sound like them."""
        size, found = len(name.split()), []
        originals = ((at, self.as_spoken(at)) for at in range(len(self.lines)))
        for at, line in sorted([*enumerate(self.lines), *originals]):
            words = list(re.finditer(r"[\w'-]+", line))
            runs = (
                (first.start(), line[first.start() : last.end()])
                for place, first in enumerate(words)
                for last in words[place + max(0, size - 2) : place + size + 1]
            )
            likeness, start, text = max(
                ((sounds_alike(name, t), s, t) for s, t in runs), default=(0, 0, "")
            )
            if likeness >= least:
                found.append(Mention(at, start, text))
        return found

    def nearest(self, text: str) -> list[tuple[float, int]]:
        """Return each turn's likeness in meaning to a text, with its index, the nearest first."""
        if not self.lines:
            return []
        likeness = self._language.embedder.similarity([text], self.lines)[0].tolist()
        return sorted(zip(likeness, range(len(likeness)), strict=True), reverse=True)

    def around(self, anchors: Iterable[int]) -> list[int]:
        """Return the whole of a short call, or as many turns as fit, each with its neighbours."""
        if sum(map(len, self.lines)) <= READ_AT_ONCE:
            return list(range(len(self.lines)))
        kept: set[int] = set()
        for anchor in anchors:
            more = kept | set(range(max(0, anchor - 1), min(len(self.lines), anchor + 3)))
            if kept and sum(len(self.lines[at]) for at in more) > READ_AT_ONCE:
                break
            kept = more
        return sorted(kept)

    def text(self, turns: Iterable[int]) -> str:
        """Return some turns as the reader gets them."""
        return " ".join(self.lines[at] for at in turns)

    def by_sound(self, turn: int, phrases: Sequence[str]) -> list[float]:
        """Return the log-probability that each phrase was spoken in a turn."""
        own = self.turns[turn]
        encoded = self._transcriber.encoded(self.recording(own), own.start, own.end)
        return list(spoken_scores(self._transcriber.whisper, encoded, own.heard, phrases).tolist())

    def doubted_words(self, turn: int) -> list[str]:
        """Return the words of a turn that Whisper was unsure of."""
        spoken = spoken_words(self._transcriber.whisper, self.turns[turn].heard)
        return [word for word, score in spoken if score < _DOUBTED]

    def with_reply(self, turns: Sequence[int]) -> list[int]:
        """Return turns, each after the one that answers it if it is a question."""
        asks = (at for at in turns if self.lines[at].endswith("?") and at + 1 < len(self.lines))
        return [*(at + 1 for at in asks), *turns]

    def account(
        self, support: Scores, turns: Sequence[int], *, is_weighed: bool = False
    ) -> Testimony:
        """Return scores as the testimony of some turns, the first of which settles it.

        If the words that matter are `weighed` already, mumbling around them is no flaw.
        """
        own = [self.turns[at] for at in sorted(turns)]
        digests = (turn.digest for turn in own) if own else (key[0] for key in self._recordings)
        return Testimony(
            modality="speech",
            branches={"reference": support},
            support=support,
            media=tuple(dict.fromkeys(digests)),
            flaw=self._flaw(self.turns[turns[0]], is_weighed=is_weighed) if turns else None,
            span=(own[0].span[0], own[-1].span[1]) if own else None,
            speaker=self.turns[turns[0]].speaker if turns else None,
            transcript=" ".join(turn.heard.original or turn.heard.text for turn in own) or None,
        )

    def _flaw(self, turn: Turn, *, is_weighed: bool) -> str | None:
        samples = self.recording(turn).samples[max(0, turn.start - _AROUND) : turn.end + _AROUND]
        if speech_contrast(samples) < _DROWNED_DECIBELS:
            return "the speech is drowned in noise"
        is_mumbled = not is_weighed and np.mean(turn.heard.log_probabilities) < _MUMBLED
        return "the words are hard to make out" if is_mumbled else None


def _may_be(figure: Figure) -> Callable[[Figure], bool]:
    return lambda other: figure.matches(other) or other.matches(figure)


def sounds_alike(first: str, second: str) -> float:
    """Return how alike two names are in spelling or in sound, out of 100."""
    if (digits := re.findall(r"\d+", first)) and re.findall(r"\d+", second) not in ([], digits):
        return 0
    letters = fuzz.ratio(squeezed(first), squeezed(second))
    if letters < 45 or letters == 100:
        return letters
    words = [squeezed(word) for word in first.split() if len(word) > 3]
    if " " in first and any(fuzz.partial_ratio(word, squeezed(second)) < 50 for word in words):
        return 0  # Many names share one of their words.
    sounds = fuzz.ratio(*(metaphone(squeezed(name)) for name in (first, second)))
    return max(letters, (letters + 2 * sounds) / 3)
