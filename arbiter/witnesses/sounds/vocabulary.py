"""Which detector label a question or choice is about, if any."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbiter.claims.sentences import content_words, coverage
from arbiter.claims.values import words
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.sounds.detector import Detector

# Words that any question about a sound may hold, and so say nothing of which sound.
_GENERAL = words(
    "sound sounding sounded noise hear heard hearing listen audible recording recorded record clip "
    "audio tape file microphone mic background detect detected capture captured pick picked up "
    "contain include present someone somebody anyone anybody person something sign like going go "
    "went gone off triggered trigger activated set raised during night overnight last shift "
    "point time anywhere ever really actually now currently answer briefly confirm verify video "
    "occur happen make making made call site building silent quiet stay stayed remain "
    "morning inaudible"
)
_SAME_SOUND = 0.8


@dataclass(frozen=True)
class Topic:
    """A label of one detector."""

    detector: Detector
    label: str


def subject_of(text: str) -> str:
    """Return the words of `text` that say which sound it is about."""
    return " ".join(content_words(text, _GENERAL))


def find_topic(embedder: Embedder, detectors: Sequence[Detector], text: str) -> Topic | None:
    """Return the label nearest in meaning to `text`; earlier detectors win close calls."""
    if not (subject := subject_of(text)):
        return None
    scored: list[tuple[float, Topic]] = []
    for rank, detector in enumerate(detectors):
        for label, names in (detector.names or {}).items():
            cores = [subject_of(name) or name for name in names]
            similarities = embedder.similarity([subject], cores)[0].tolist()
            for name, core, similarity in zip(names, cores, similarities, strict=True):
                # "Dog" is near "cat" and "chiming" near "ticking", so nearness alone seldom does.
                is_named = coverage(core.split(), subject) == 1
                is_short_for = name == label and coverage(subject.split(), core) == 1
                if is_named or is_short_for or similarity >= _SAME_SOUND:
                    scored.append((is_named + similarity - 0.05 * rank, Topic(detector, label)))
    if scored:
        return max(scored, key=lambda pair: pair[0])[1]
    return next(
        (Topic(detector, subject) for detector in detectors if detector.names is None), None
    )
