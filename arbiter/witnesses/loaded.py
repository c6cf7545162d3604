"""Each model of the media, loaded on first use and once in a process. Use `running.held()`."""

from functools import cache
from pathlib import Path

from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.print.ocr import Ocr
from arbiter.witnesses.runtime import revisions
from arbiter.witnesses.sounds.alarms import AlarmDetector
from arbiter.witnesses.sounds.detector import Detector, FittedDetector
from arbiter.witnesses.sounds.heads import Head
from arbiter.witnesses.speech.transcripts import Transcriber
from arbiter.witnesses.speech.whisper import Whisper

multimodal = cache(MultimodalModel.load)
ocr = cache(Ocr)
whisper = cache(Whisper)
revision = cache(revisions.revision)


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
