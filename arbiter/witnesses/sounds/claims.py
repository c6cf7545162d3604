"""Claims about sounds, held against what the detectors found."""

from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.posed import Posed, unchecked, yes_by
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.sounds.detections import UNKNOWN, Heard, named_sound


def check_sound(language: Language, heard: Heard, claim: str, *, is_sound: bool) -> Posed | None:
    """Return what the detectors say of a claim; None if it is about something else after all."""
    sound = named_sound(language, claim)
    if not sound or not (found := heard.of(sound.name)):
        return unchecked(claim, "sound", UNKNOWN) if is_sound else None
    support = yes_by(found.log_odds)
    said = f"The sound of {sound.name} {'is' if sound.is_heard else 'is not'} heard."
    (scores,) = language.entailment([(said, claim)])
    return Posed(
        question=f"Is there the sound of {sound.name}?",
        claimed="yes" if sound.is_heard else "no",
        testimony=heard.account(found, {"reference": support}, support, is_presence=True),
        is_whole=log_odds(scores, "entailed") > -1,
        role="sound",
    )
