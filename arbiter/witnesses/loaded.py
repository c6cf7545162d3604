"""Each model, loaded on first use and once in a process. Call within `running.held()`."""

from functools import cache
from pathlib import Path

from arbiter.witnesses.language.assertions import AssertionParser
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.language.questions import ENCODER, QuestionClassifier
from arbiter.witnesses.language.reader import Reader
from arbiter.witnesses.language.reading import ClaimReader
from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.runtime.revisions import revision
from arbiter.witnesses.sounds.alarms import AlarmDetector
from arbiter.witnesses.sounds.detector import Detector, FittedDetector
from arbiter.witnesses.sounds.heads import Head
from arbiter.witnesses.speech.transcripts import Transcriber
from arbiter.witnesses.speech.whisper import Whisper

embedder = cache(Embedder)
reader = cache(Reader)
multimodal = cache(MultimodalModel.load)
whisper = cache(Whisper)
loaded_revision = cache(revision)


def claim_reader(name: str) -> ClaimReader:
    """Return the claim reader over the reader called `name`."""
    return ClaimReader(reader(name), embedder())


@cache
def classifier() -> QuestionClassifier:
    """Return the question classifier."""
    return QuestionClassifier(embedder(), reader(ENCODER))


@cache
def assertion_parser() -> AssertionParser:
    """Return the parser of statements."""
    return AssertionParser(reader(ENCODER))


@cache
def transcriber(name: str) -> Transcriber:
    """Return the transcriber over the Whisper model called `name`."""
    return Transcriber(whisper(name))


@cache
def detectors(name: str | None) -> list[Detector]:
    """Return the detector that a policy names, if any, and then the built-in alarm detector."""
    if name is None:
        return [AlarmDetector()]
    if name.endswith(".safetensors") or Path(name).is_file():
        head = Head.load(name)
        return [FittedDetector(head, whisper(head.notes["whisper"])), AlarmDetector()]
    from arbiter.witnesses.sounds.clap import ClapDetector

    return [ClapDetector(name), AlarmDetector()]
