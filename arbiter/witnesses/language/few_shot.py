"""A small language model that labels or rewrites short texts, after a few worked examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from ruamel.yaml import YAML
from transformers import AutoModelForCausalLM, AutoTokenizer

from arbiter.witnesses.language.saved_examples import Layers, SavedExamples
from arbiter.witnesses.multimodal.framing import Frame, plain_tokens
from arbiter.witnesses.multimodal.shared_pass import (
    Continuations,
    Prefix,
    TokenTree,
    can_share,
    encode_prefix,
    greedy_replies,
    score_continuations,
)
from arbiter.witnesses.runtime import memory, revisions, running, text_models
from arbiter.witnesses.runtime.memo import Memo, by_length
from arbiter.witnesses.scores import log_softmax

_BATCH_CHARACTERS = 1400
_LONGEST_REPLY = 64


@dataclass(frozen=True)
class _Task:
    instruction: str
    field: str
    examples: dict[str, str]
    draft: str = ""
    """What a reply roughly looks like, with a gap for the text. It only saves time."""

    def prompt(self) -> str:
        shown = "".join(f"Text:{self.entry(text)} {a}\n\n" for text, a in self.examples.items())
        return f"{self.instruction.strip()}\n\n{shown}Text:"

    def entry(self, text: str) -> str:
        """A field with a gap in it takes what follows the text's last tab."""
        if "{}" not in self.field:
            return f' "{" ".join(text.split())}"\n{self.field}:'
        text, _, part = text.rpartition("\t")
        return f' "{" ".join(text.split())}"\n{self.field.format(part)}'


@cache
def _tasks() -> dict[str, _Task]:
    described = YAML(typ="safe").load(Path(__file__).with_name("tasks.yaml"))
    return {name: _Task(**task) for name, task in described.items()}


class FewShotModel:
    """Does the tasks in tasks.yaml. Each task's examples go through the model once."""

    def __init__(self, name: str) -> None:
        self._tokenizer = running.load(AutoTokenizer, name)
        self._name = name
        self._model = text_models.load(AutoModelForCausalLM, name)
        self._prefix = cache(self._examples)
        identity = f"{revisions.revision(name)} {running.precision()} {self._model.device.type}"
        self._saved = SavedExamples(identity, self._model.device)
        self._labels = Memo[tuple[str, str], dict[str, float]](32_768)
        self._lines = Memo[tuple[str, str], str](4096)
        vocabulary = self._tokenizer.batch_decode([[at] for at in range(len(self._tokenizer))])
        self._line_ends = {at for at, piece in enumerate(vocabulary) if "\n" in piece}
        self._line_ends.add(self._tokenizer.eos_token_id)

    def warm(self) -> None:
        """Encode every task's examples."""
        for task in _tasks():
            self._prefix(task)

    def label(self, task: str, texts: Sequence[str]) -> list[dict[str, float]]:
        """Return, for each text, the log-probability of each label that the task's examples use."""
        labels = list(dict.fromkeys(_tasks()[task].examples.values()))
        replies = [self._tokens(f" {label}")[:1] for label in labels]

        def score(batch: list[tuple[str, str]]) -> Iterator[dict[str, float]]:
            tree, prompts = self._start(task, batch)
            asked = [Continuations(prompt=prompt, replies=replies) for prompt in prompts]
            for row in score_continuations(tree, asked):
                yield dict(zip(labels, log_softmax(row).tolist(), strict=True))

        keys = [(task, text) for text in texts]
        return self._labels.get(keys, lambda new: by_length(new, _size, _BATCH_CHARACTERS, score))

    def rewrite(self, task: str, texts: Sequence[str]) -> list[str]:
        """Return the line that the model writes for each text."""
        draft = _tasks()[task].draft

        def write(batch: list[tuple[str, str]]) -> Iterator[str]:
            inner = (text[:1].lower() + text[1:].rstrip(".") for _, text in batch if draft)
            drafts = [self._tokens(f" {draft.format(text)}") for text in inner]
            tree, prompts = self._start(task, batch)
            replies = greedy_replies(tree, prompts, self._line_ends, _LONGEST_REPLY, drafts)
            return map(str.strip, self._tokenizer.batch_decode(replies))

        keys = [(task, text) for text in texts]
        return self._lines.get(keys, lambda new: by_length(new, _size, _BATCH_CHARACTERS, write))

    def _start(self, task: str, batch: list[tuple[str, str]]) -> tuple[TokenTree, list[list[int]]]:
        running.pause()
        prompts = [self._tokens(_tasks()[task].entry(text)) for _, text in batch]
        return TokenTree(self._model, self._prefix(task)), prompts

    def _examples(self, task: str) -> Prefix:
        tokens = self._tokenizer.encode(_tasks()[task].prompt())
        frame = Frame([tokens], [], {"input_ids": torch.tensor([tokens])})
        if not can_share(self._model):
            return Prefix(frame, None)
        return Prefix(frame, self._saved.get(task, tokens, lambda: self._encode(frame)))

    def _encode(self, frame: Frame) -> Layers:
        layers = encode_prefix(self._unrounded(), frame).layers or []
        memory.return_free_memory()
        if running.precision() != torch.float32:
            return layers
        # In float32 the tasks' examples would take 3 GB. A pass widens them as it copies them.
        return [(keys.half(), values.half()) for keys, values in layers]

    def _unrounded(self) -> Any:
        """Examples that were encoded in int8 would double its effect on every score."""
        if not text_models.is_rounded(self._name):
            return self._model
        return text_models.load_unrounded(AutoModelForCausalLM, self._name)

    def _tokens(self, text: str) -> list[int]:
        return plain_tokens(self._tokenizer, text)


def _size(key: tuple[str, str]) -> int:
    return len(key[1]) + 20
