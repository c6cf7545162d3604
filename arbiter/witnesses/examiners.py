"""Which of a policy's models examines which media."""

from collections.abc import Mapping, Sequence

from arbiter.case import Picture, Recording
from arbiter.claims.values import YES_NO, is_yes_no
from arbiter.evidence import PRECISION
from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.inquiry import Examination, Inquiry
from arbiter.witnesses.language import embedder
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.print import ocr
from arbiter.witnesses.print.document import Document
from arbiter.witnesses.print.questions import Pages
from arbiter.witnesses.runtime import cpu_kernels
from arbiter.witnesses.scenes.questions import Sight
from arbiter.witnesses.scenes.views import is_mostly_print
from arbiter.witnesses.sounds.questions import Sounds
from arbiter.witnesses.speech.call import Call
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
        if pictures := inquiry.case.pictures:
            document = self.document(pictures)
            if document.rows and (
                inquiry.kind.printed > 0.5 or not self.scenes(pictures, document)
            ):
                found["print"] = Pages(self.reader, document, inquiry)
            else:
                found["image"] = self.sight(inquiry)
        return found | self._hearing(inquiry) if inquiry.case.recordings else found

    def document(self, pictures: Sequence[Picture]) -> Document:
        """Read the print in the pictures."""
        return Document(lambda picture: loaded.ocr().phrases(picture), pictures)

    def scenes(self, pictures: Sequence[Picture], document: Document) -> list[Picture]:
        """Return the pictures that show something besides print."""
        return [
            picture
            for picture in pictures
            if not document.is_page(picture)
            or (
                picture.origin.kind != "document"
                and not is_mostly_print(loaded.multimodal(self.models.image), picture)
            )
        ]

    def sight(self, inquiry: Inquiry) -> Sight:
        """Examine the pictures."""
        return Sight(loaded.multimodal(self.models.image), self.language, inquiry)

    def call(self, recordings: Sequence[Recording]) -> Call:
        """Transcribe the recordings."""
        return Call(loaded.transcriber(self.models.speech), self.language, recordings)

    def speech(self, inquiry: Inquiry) -> Speech:
        """Examine the words."""
        return Speech(self.call(inquiry.case.recordings), self.reader, inquiry)

    def sounds(self, inquiry: Inquiry) -> Sounds:
        """Examine the sounds."""
        return Sounds(loaded.detectors(self.models.sound), self.reader, inquiry)

    def revisions(self, *roles: str) -> Mapping[str, str]:
        """Return the exact model in these roles, and in those that read the text."""
        names = self.models.model_dump() | {"embedder": embedder.NAME}
        return {
            role: ocr.REVISION
            if role == "print"
            else loaded.revision(names[role] or "built-in alarm detector")
            for role in (*roles, "reader", "language", "embedder")
        } | {PRECISION: cpu_kernels.arithmetic()}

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
