"""The one place where the meaning of text is judged."""

from collections.abc import Mapping, Sequence
from functools import cache

from arbiter.witnesses.language.embedder import MULTILINGUAL, NAME, Embedder
from arbiter.witnesses.language.few_shot import FewShotModel
from arbiter.witnesses.language.reader import Reader
from arbiter.witnesses.scores import log_softmax

CANNOT_TELL = "it is not possible to tell"
_ENTAILMENT = {"entailed": "yes", "open": CANNOT_TELL, "contradicted": "no"}

_embedder, _reader, _few_shot = cache(Embedder), cache(Reader), cache(FewShotModel)


class Language:
    """Pretrained language models, each loaded on first use. Use it within `running.held()`."""

    def __init__(self, reader: str, few_shot: str) -> None:
        self._names = reader, few_shot

    @property
    def embedder(self) -> Embedder:
        """Ranks texts by how near they are in meaning."""
        return _embedder(NAME)

    @property
    def multilingual(self) -> Embedder:
        """The same across languages, for a record in English beside a document that is not."""
        return _embedder(MULTILINGUAL)

    @property
    def reader(self) -> Reader:
        """Answers questions about a text."""
        return _reader(self._names[0])

    def warm(self) -> None:
        """Load every model."""
        _ = self.embedder, self.multilingual, self.reader
        _few_shot(self._names[1]).warm()

    def label(self, task: str, texts: Sequence[str]) -> list[dict[str, float]]:
        """Return the log-probability of each of a task's labels, for each text."""
        return _few_shot(self._names[1]).label(task, texts) if texts else []

    def rewrite(self, task: str, texts: Sequence[str]) -> list[str]:
        """Return each text as a task's examples would rewrite it."""
        return _few_shot(self._names[1]).rewrite(task, texts) if texts else []

    def choose(self, prompts: Sequence[str], options: Mapping[str, str]) -> list[dict[str, float]]:
        """Put a multiple-choice question to the reader; return each option's log-probability."""
        if not prompts:
            return []
        menu = "".join(f"\n- {option}" for option in options.values())
        scores = self.reader.score([f"{p}\nOPTIONS:{menu}" for p in prompts], [*options.values()])
        return [dict(zip(options, row, strict=True)) for row in log_softmax(scores).tolist()]

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """Score each (premise, hypothesis) as `entailed`, `open` or `contradicted`."""
        prompts = [
            f"Premise: {premise}\nHypothesis: {hypothesis}\nDoes the premise entail the hypothesis?"
            for premise, hypothesis in pairs
        ]
        return self.choose(prompts, _ENTAILMENT)
