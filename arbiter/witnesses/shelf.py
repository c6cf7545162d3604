"""Each model, loaded on first use and once in a process. Call within `runtime.running()`."""

from functools import cache
from pathlib import Path

from arbiter.witnesses.heads import Head, built_in
from arbiter.witnesses.hearing.detector import Detector, FeatureCache, FittedDetector
from arbiter.witnesses.hearing.transcripts import Transcriber
from arbiter.witnesses.hearing.whisper import Whisper
from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.revisions import revision
from arbiter.witnesses.text.claims import ClaimReader
from arbiter.witnesses.text.embedder import Embedder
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
def transcriber(name: str) -> Transcriber:
    """Return the transcriber over the Whisper model called `name`."""
    return Transcriber(whisper(name))


@cache
def detectors(name: str | None) -> list[Detector]:
    """Return the detector that a policy names, if any, and then the built-in alarm detector."""
    alarms = _fitted(built_in("alarms"))
    if name is None:
        return [alarms]
    if name.endswith(".safetensors") or Path(name).is_file():
        return [_fitted(Head.load(name)), alarms]
    from arbiter.witnesses.hearing.clap import ClapDetector

    return [ClapDetector(name), alarms]


def _fitted(head: Head) -> FittedDetector:
    return FittedDetector(head, _sound_features(head.notes["whisper"]))


@cache
def _sound_features(name: str) -> FeatureCache:
    return FeatureCache(whisper(name))
