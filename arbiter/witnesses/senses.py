"""Which of a policy's models examines which media."""

from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.inquiry import Examination, Inquiry
from arbiter.witnesses.language.reading import ClaimReader
from arbiter.witnesses.scenes.questions import Sight
from arbiter.witnesses.sounds.questions import Sounds
from arbiter.witnesses.speech.listening import Listening
from arbiter.witnesses.speech.questions import Speech


class Senses:
    """Starts examinations. Each model loads when it is first needed."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self.image_models = {"image": models.image}
        self.speech_models = {"speech": models.speech}

    @property
    def reader(self) -> ClaimReader:
        """The reader of passages and transcripts."""
        return loaded.claim_reader(self._models.reader)

    def all(self, inquiry: Inquiry) -> tuple[list[Examination], dict[str, str]]:
        """Return an examination for each kind of media, and the model in each role."""
        examinations: list[Examination] = []
        models: dict[str, str] = {}
        if inquiry.case.pictures:
            examinations.append(self.sight(inquiry))
            models |= self.image_models
        if inquiry.case.recordings:
            examination, roles = self.hearing(inquiry)
            examinations.append(examination)
            models |= roles
        return examinations, models

    def sight(self, inquiry: Inquiry) -> Sight:
        """Examine the pictures."""
        return Sight(loaded.multimodal(self._models.image), inquiry)

    def speech(self, inquiry: Inquiry) -> Speech:
        """Examine the words."""
        return Speech(
            loaded.transcriber(self._models.speech), loaded.classifier(), self.reader, inquiry
        )

    def sounds(self, inquiry: Inquiry) -> Sounds:
        """Examine the sounds."""
        return Sounds(loaded.detectors(self._models.sound), loaded.embedder(), self.reader, inquiry)

    def hearing(self, inquiry: Inquiry) -> tuple[Examination, dict[str, str]]:
        """Choose between words and sounds. A sound is never judged from a transcript."""
        models, kind = self._models, inquiry.kind
        if models.audio:
            return Listening(loaded.multimodal(models.audio), inquiry), {"audio": models.audio}
        if kind.heard < 0.5 and (kind.said > 0.5 or not self.sounds(inquiry).knows_topic()):
            speech = self.speech(inquiry)
            if speech.hears_speech or kind.heard + kind.anything < 0.5:
                return speech, self.speech_models
        return self.sounds(inquiry), {"sound": models.sound or "built-in alarm detector"}
