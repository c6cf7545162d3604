"""Each model, loaded on first use and once in a process. Call within `runtime.running()`."""

from functools import cache

from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.text.claims import ClaimReader
from arbiter.witnesses.text.embedder import Embedder
from arbiter.witnesses.text.reader import Reader

embedder = cache(Embedder)
reader = cache(Reader)
multimodal = cache(MultimodalModel.load)


def claim_reader(name: str) -> ClaimReader:
    """Return the claim reader over the reader called `name`."""
    return ClaimReader(reader(name), embedder())
