"""Which of a policy's models examines which media."""

from collections.abc import Mapping

from arbiter.claims.values import YES_NO, is_yes_no
from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.inquiry import Examination, Inquiry
from arbiter.witnesses.language import embedder
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.scenes.questions import Sight
from arbiter.witnesses.sounds.questions import Sounds
from arbiter.witnesses.speech.listening import Listening
from arbiter.witnesses.speech.questions import Speech

_PLAINLY_WORDS, _PLAINLY_NOISE = 0.02, 0.9995


class Examiners:
    """Starts examinations. Each model loads when it is first needed."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self.language = Language(models.reader, models.language)
        self.reader = AnswerReader(self.language)

    def all(self, inquiry: Inquiry) -> dict[str, Examination]:
        """Return an examination for each kind of media, by its model's role."""
        found: dict[str, Examination] = {}
        if inquiry.case.pictures:
            found["image"] = self.sight(inquiry)
        return found | self._hearing(inquiry) if inquiry.case.recordings else found

    def sight(self, inquiry: Inquiry) -> Sight:
        """Examine the pictures."""
        return Sight(loaded.multimodal(self.models.image), self.language, inquiry)

    def speech(self, inquiry: Inquiry) -> Speech:
        """Examine the words."""
        return Speech(loaded.transcriber(self.models.speech), self.reader, inquiry)

    def sounds(self, inquiry: Inquiry) -> Sounds:
        """Examine the sounds."""
        return Sounds(loaded.detectors(self.models.sound), self.reader, inquiry)

    def revisions(self, *roles: str) -> Mapping[str, str]:
        """Return the exact model in these roles, and in those that read the text."""
        names = self.models.model_dump() | {"embedder": embedder.NAME}
        return {
            role: loaded.revision(names[role] or "built-in alarm detector")
            for role in (*roles, "reader", "language", "embedder")
        }

    def _hearing(self, inquiry: Inquiry) -> dict[str, Examination]:
        """Choose between words and sounds. A sound is never judged from a transcript."""
        kind = inquiry.kind
        if self.models.audio:
            return {"audio": Listening(loaded.multimodal(self.models.audio), inquiry)}
        # A choice among things that no detector knows is likelier to be a choice among words.
        if kind.noise < (0.5 if is_yes_no(inquiry.case.choices or YES_NO) else _PLAINLY_NOISE):
            speech, is_plain = self.speech(inquiry), kind.noise < _PLAINLY_WORDS
            if is_plain and speech.transcript:
                return {"speech": speech}
            if (is_plain or speech.hears_speech) and not self.sounds(inquiry).knows_topic():
                return {"speech": speech}
        return {"sound": self.sounds(inquiry)}
