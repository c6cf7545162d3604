"""Each model, loaded on first use and once in a process. Call within `runtime.running()`."""

from functools import cache
from pathlib import Path

from arbiter.witnesses.heads import Head
from arbiter.witnesses.hearing.alarms import AlarmDetector
from arbiter.witnesses.hearing.detector import Detector, FittedDetector
from arbiter.witnesses.hearing.transcripts import Transcriber
from arbiter.witnesses.hearing.whisper import Whisper
from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.revisions import revision
from arbiter.witnesses.text.assertions import AssertionParser
from arbiter.witnesses.text.claims import ClaimReader
from arbiter.witnesses.text.embedder import Embedder
from arbiter.witnesses.text.questions import ENCODER, QuestionClassifier
from arbiter.witnesses.text.reader import Reader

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
    from arbiter.witnesses.hearing.clap import ClapDetector

    return [ClapDetector(name), AlarmDetector()]
