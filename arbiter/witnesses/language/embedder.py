"""Sentence embeddings, for finding what is relevant and telling kinds of question apart."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from arbiter.support.workers import stop_if_abandoned
from arbiter.witnesses.runtime import cpu_kernels, running
from arbiter.witnesses.runtime.memo import Memo, by_length

NAME = "sentence-transformers/all-MiniLM-L6-v2"
"""Not configurable: the built-in heads are fitted on this model's features."""

_BATCH_CHARACTERS = 3000
_LONGEST = 256


class Embedder:
    """all-MiniLM-L6-v2, with a bounded memory of recent texts."""

    def __init__(self) -> None:
        self._tokenizer = running.load(AutoTokenizer, NAME)
        self._model = cpu_kernels.tune(running.load_weights(AutoModel, NAME))
        self._units = Memo[str, NDArray[np.float32]](16_384)

    def features(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return, for each text, its unit embedding followed by its tokens' strongest features.

        The maxima keep a single telling word, such as "yesterday", that the mean would dilute.
        """
        rows = by_length(texts, len, _BATCH_CHARACTERS, self._embed)
        self._units.get(texts, lambda new: [self._unit(rows[texts.index(text)]) for text in new])
        return np.stack(rows)

    def units(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """Return each text's unit embedding."""

        def embed(batch: list[str]) -> list[NDArray[np.float32]]:
            return [self._unit(row) for row in self._embed(batch)]

        return self._units.get(texts, lambda new: by_length(new, len, _BATCH_CHARACTERS, embed))

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> NDArray[np.float32]:
        """Return the cosine of every text in `first` with every text in `second`."""
        vectors = np.stack(self.units([*first, *second]))
        return np.asarray(np.einsum("ad,bd->ab", vectors[: len(first)], vectors[len(first) :]))

    def knows(self, word: str) -> bool:
        """Tell whether a word is among the 20,000 or so that are common in English text."""
        return word.isascii() and len(self._tokenizer.tokenize(word)) == 1

    def _unit(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        return features[: self._model.config.hidden_size].copy()

    def _embed(self, texts: list[str]) -> NDArray[np.float32]:
        stop_if_abandoned()
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
        ).to(self._model.device)
        states = self._model(**inputs, output_hidden_states=True).hidden_states
        layers = [states[depth].float() for depth in (2, 4, 6)]
        padding = inputs.attention_mask[..., None] == 0
        mean = torch.nn.functional.normalize(layers[-1].masked_fill(padding, 0).sum(1), dim=-1)
        peaks = [layer.masked_fill(padding, -torch.inf).amax(1) for layer in layers]
        return torch.cat([mean, *peaks], dim=-1).cpu().numpy()
