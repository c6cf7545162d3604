"""Sentence embeddings, for finding what is relevant."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from arbiter.witnesses.runtime import cpu_kernels, running
from arbiter.witnesses.runtime.memo import Memo, by_length

NAME = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_BATCH_CHARACTERS = 3000
_LONGEST = 256


class Embedder:
    """A sentence-transformers model, with a bounded memory of recent texts."""

    def __init__(self, name: str) -> None:
        self._tokenizer = running.load(AutoTokenizer, name)
        self._model = cpu_kernels.tune(running.load_weights(AutoModel, name))
        self._units = Memo[str, NDArray[np.float32]](16_384)

    def units(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """Return each text's unit embedding."""
        return self._units.get(
            texts, lambda new: by_length(new, len, _BATCH_CHARACTERS, self._embed)
        )

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> NDArray[np.float32]:
        """Return the cosine of every text in `first` with every text in `second`."""
        vectors = np.stack(self.units([*first, *second]))
        return np.asarray(np.einsum("ad,bd->ab", vectors[: len(first)], vectors[len(first) :]))

    def knows(self, word: str) -> bool:
        """Tell whether a word is among the 20,000 or so that are common in English text."""
        return word.isascii() and len(self._tokenizer.tokenize(word)) == 1

    def _embed(self, texts: list[str]) -> NDArray[np.float32]:
        running.pause()
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
        ).to(self._model.device)
        states = self._model(**inputs).last_hidden_state.float()
        total = states.masked_fill(inputs.attention_mask[..., None] == 0, 0).sum(1)
        return torch.nn.functional.normalize(total, dim=-1).cpu().numpy()
