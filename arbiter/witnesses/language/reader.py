"""A sequence-to-sequence model that answers questions about text."""

import logging
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from arbiter.errors import ModelError
from arbiter.witnesses.runtime import running, text_models
from arbiter.witnesses.runtime.memo import Memo, by_length

type Prompt = tuple[str, tuple[str, ...]]
"""A prompt, and the answers to score after it."""
type Pack = list[list[int]]

_BATCH = 8
_BATCH_CHARACTERS = 2400
_PACKED_TOKENS = 96
_ANSWER_TOKENS = 16

# transformers overrides flan-t5's own setting on load, and then warns that the two differ.
logging.getLogger("transformers.modeling_utils").addFilter(
    lambda record: "shared.weight to lm_head.weight" not in record.getMessage()
)


class Reader:
    """Scores or writes short answers to prompts."""

    def __init__(self, name: str) -> None:
        self._tokenizer = running.load(AutoTokenizer, name)
        self._model = text_models.load(AutoModelForSeq2SeqLM, name)
        if "relative_attention_num_buckets" not in self._model.config.to_dict():
            raise ModelError(f"The reader {name!r} must be a T5 model, such as flan-t5.")
        self._scores = Memo[Prompt, list[float]](4096)
        self._answers = Memo[tuple[str, str], str](1024)

    def score(self, prompts: Sequence[str], answers: Sequence[str]) -> NDArray[np.float64]:
        """Return the log-probability of each whole answer to each prompt."""
        return np.array(self.score_each([(prompt, tuple(answers)) for prompt in prompts]))

    def score_each(self, asks: Sequence[Prompt]) -> list[list[float]]:
        """`score`, for prompts that each have their own answers."""
        return self._scores.get(
            asks,
            lambda new: by_length(
                new, lambda ask: len(ask[0]), _BATCH_CHARACTERS, self._score_batch
            ),
        )

    def answer(self, prompts: Sequence[str], avoiding: str = "") -> list[str]:
        """Return the greedy answer to each prompt; none starts as `avoiding` does."""
        keys = [(prompt, avoiding) for prompt in prompts]
        return self._answers.get(keys, lambda new: self._answer([p for p, _ in new], avoiding))

    def _answer(self, prompts: Sequence[str], avoiding: str) -> list[str]:
        opening = self._tokenizer.encode(avoiding, add_special_tokens=False)[:1] or None
        answers: list[str] = []
        for start in range(0, len(prompts), _BATCH):
            running.pause()
            inputs = self._inputs(prompts[start : start + _BATCH])
            tokens = self._model.generate(
                **inputs,
                max_new_tokens=_ANSWER_TOKENS,
                do_sample=False,
                begin_suppress_tokens=opening,
            )
            answers += self._tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [answer.strip() for answer in answers]

    def _inputs(self, prompts: Sequence[str]) -> Any:
        return self._tokenizer(
            list(prompts), padding=True, split_special_tokens=True, return_tensors="pt"
        ).to(self._model.device)

    def _score_batch(self, asks: list[Prompt]) -> list[list[float]]:
        running.pause()
        inputs = self._inputs([prompt for prompt, _ in asks])
        encoded = self._model.get_encoder()(**inputs).last_hidden_state
        packed = {answers: self._packs(answers) for _, answers in asks}
        scores: list[list[float]] = [[] for _ in asks]
        for turn in range(max(map(len, packed.values()))):
            rows = [row for row, (_, answers) in enumerate(asks) if turn < len(packed[answers])]
            packs = [packed[asks[row][1]][turn] for row in rows]
            found = self._score_packs(encoded[rows], inputs.attention_mask[rows], packs)
            for row, totals in zip(rows, found, strict=True):
                scores[row] += totals
        return scores

    def _packs(self, answers: Sequence[str]) -> list[Pack]:
        packs: list[Pack] = [[]]
        for tokens in self._tokenizer(list(answers), split_special_tokens=True).input_ids:
            if packs[-1] and sum(map(len, packs[-1])) + len(tokens) > _PACKED_TOKENS:
                packs.append([])
            packs[-1].append(tokens)
        return packs

    def _score_packs(
        self, encoded: torch.Tensor, mask: torch.Tensor, packs: list[Pack]
    ) -> list[list[float]]:
        """Score answers laid end to end: T5's positions are relative, so a mask separates them."""
        model, start = self._model, self._model.config.decoder_start_token_id
        steps = [
            torch.tensor(
                [
                    (at, fed, due)
                    for at, ids in enumerate(pack, 1)
                    for fed, due in pairwise([start, *ids])
                ]
            )
            for pack in packs
        ]
        owner, fed, targets = torch.nn.utils.rnn.pad_sequence(steps, batch_first=True).unbind(-1)
        hidden = ~(owner[:, :, None] == owner[:, None]).tril()
        logits = model(
            encoder_outputs=(encoded,),
            attention_mask=mask,
            decoder_input_ids=fed.to(model.device),
            decoder_attention_mask=(hidden * torch.finfo(model.dtype).min).to(encoded)[:, None],
            use_cache=False,
        ).logits
        totals = []
        for row, pack, owners, due in zip(logits, packs, owner, targets, strict=True):
            per_token = row.float().log_softmax(-1)[torch.arange(len(due)), due].cpu()
            totals.append(torch.zeros(len(pack) + 1).index_add(0, owners, per_token)[1:].tolist())
        return totals
