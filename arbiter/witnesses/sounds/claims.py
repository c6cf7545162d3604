"""Claims about sounds, held against what the detectors found."""

from arbiter.claims.values import YES_NO
from arbiter.evidence import STATED, best
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.posed import Posed, unchecked, yes_by
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.sounds.detections import UNKNOWN, Heard, named_sound


def check_sound(language: Language, heard: Heard, claim: str, *, is_sound: bool) -> Posed | None:
    """Return what the detectors say of a claim; None if it is about something else after all."""
    sound = named_sound(language, claim)
    if not sound or not (found := heard.of(sound.name)):
        return unchecked(claim, "sound", UNKNOWN) if is_sound else None
    question, claimed = f"Is there the sound of {sound.name}?", YES_NO[not sound.is_heard]
    # "The alarm was serviced." names a sound, and says nothing of hearing it.
    (reading,) = AnswerReader(language).read([claim], question, YES_NO)
    if YES_NO[best(reading.scores)] != claimed or reading.confidence < STATED:
        return unchecked(claim, "sound", UNKNOWN) if is_sound else None
    support = yes_by(found.log_odds)
    said = f"The sound of {sound.name} {'is' if sound.is_heard else 'is not'} heard."
    (scores,) = language.entailment([(said, claim)])
    return Posed(
        question=question,
        claimed=claimed,
        testimony=heard.account(found, {"reference": support}, support, is_presence=True),
        is_whole=log_odds(scores, "entailed") > -1,
        role="sound",
    )
