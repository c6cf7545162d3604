"""One image- or audio-language model, with its recent media kept encoded."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from transformers import (
    AutoConfig,
    AutoModelForImageTextToText,
    AutoModelForMultimodalLM,
    AutoProcessor,
)

from arbiter.errors import LimitError, ModelError
from arbiter.witnesses.multimodal.framing import Frame, build_frame, fill, plain_tokens
from arbiter.witnesses.multimodal.prompts import Phrasing
from arbiter.witnesses.multimodal.shared_pass import (
    ROOT,
    Continuations,
    Prefix,
    TokenTree,
    encode_prefix,
    greedy_replies,
    score_continuations,
)
from arbiter.witnesses.runtime import cpu_kernels, running
from arbiter.witnesses.runtime.memo import Memo
from arbiter.witnesses.scores import log_softmax

_CACHE_BYTES = 64_000_000
_TREE_TOKENS = 320


@dataclass(frozen=True)
class View:
    """Media as it is shown to the model."""

    key: Hashable = None
    """Equal for views with equal content."""
    blocks: Sequence[Mapping[str, Any]] = ()
    """Chat-template content blocks."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Processor settings, such as tiling."""


NO_MEDIA = View()


class MultimodalModel:
    """Scores and decodes text that follows a view. Call it within `running.held()`."""

    def __init__(self, network: Any, processor: Any) -> None:
        self.network = network
        self.processor = processor
        self.tokenizer = processor.tokenizer
        self._prefixes: LRUCache[Hashable, Prefix] = LRUCache(_CACHE_BYTES, lambda p: p.nbytes)
        self._scores = Memo[tuple[Hashable, str, Phrasing], NDArray[np.float64]](4096)
        self._answers = Memo[tuple[Hashable, str, int], str](1024)
        self._bare = build_frame(processor)
        ends = network.generation_config.eos_token_id
        self._stops = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._stops.discard(None)
        # "Assistant:" is followed by a space; a template that ends in a line break is not.
        self._gap = " " if self.tokenizer.decode(self._bare.segments[-1]).endswith(":") else ""

    @classmethod
    def load(cls, name: str, *, tuned: bool = True) -> MultimodalModel:
        """Load a hub model or folder."""
        config = running.load(AutoConfig, name)
        if config.is_encoder_decoder:
            raise ModelError(f"The model {name!r} is not a chat model with image or audio input.")
        # Omni models also hold a speech synthesiser; only their thinker is needed.
        if thinker := getattr(config, "thinker_config", None):
            network = running.load_weights(AutoModelForImageTextToText, name, config=thinker)
        else:
            network = running.load_weights(AutoModelForMultimodalLM, name)
        processor = running.load(AutoProcessor, name)
        try:
            return cls(cpu_kernels.tune(network) if tuned else network, processor)
        except ValueError as error:
            raise ModelError(f"The model {name!r} has no usable chat template: {error}") from error

    def prefix(self, view: View) -> Prefix:
        """Encode the view, or recall it."""
        if (prefix := self._prefixes.get(view.key)) is None:
            frame = build_frame(self.processor, media=view.blocks, options=view.options)
            self._check_fits(len(frame.head))
            prefix = encode_prefix(self.network, frame)
            if prefix.nbytes <= _CACHE_BYTES:
                self._prefixes[view.key] = prefix
        return prefix

    def continuations(self, frame: Frame, context: str, phrasing: Phrasing) -> Continuations:
        """Tokenise a prompt and the replies that count for its candidates."""
        replies = [reply for spellings in phrasing.replies for reply in spellings]
        marks = {plain_tokens(self.tokenizer, f"x{mark}")[-1] for mark in ".,\n"}
        return Continuations(
            prompt=fill(self.tokenizer, frame, [phrasing.after(context)]),
            replies=[plain_tokens(self.tokenizer, self._gap + reply) for reply in replies],
            endings=sorted(self._stops | marks) if phrasing.must_end else [],
        )

    def score(self, view: View, asks: Sequence[tuple[str, Phrasing]]) -> list[NDArray[np.float64]]:
        """Return the candidates' log-probabilities for each context and phrasing, in one pass."""
        keys = [(view.key, *ask) for ask in asks]
        return self._scores.get(keys, lambda new: self._score(view, [key[1:] for key in new]))

    def _score(self, view: View, asks: Sequence[tuple[str, Phrasing]]) -> list[NDArray[np.float64]]:
        prefix = self.prefix(view)
        requests = [self.continuations(prefix.frame, *ask) for ask in asks]
        self._check_fits(len(prefix.frame.head) + max(len(r.prompt) for r in requests))
        # Every token of a tree attends over all the rest, so a very large one costs more than two.
        groups: list[list[Continuations]] = [[]]
        for request in requests:
            if len(groups[-1]) >= 4 and sum(len(r.prompt) for r in groups[-1]) > _TREE_TOKENS:
                groups.append([])
            groups[-1].append(request)
        totals = [
            row
            for group in groups
            for row in score_continuations(TokenTree(self.network, prefix), group)
        ]
        return [by_candidate(row, ask[1]) for row, ask in zip(totals, asks, strict=True)]

    def answer(self, view: View, prompts: Sequence[str], longest: int = 16) -> list[str]:
        """Return the greedy answer to each prompt, of at most `longest` tokens."""
        keys = [(view.key, prompt, longest) for prompt in prompts]
        return self._answers.get(keys, lambda new: self._answer(view, [k[1] for k in new], longest))

    def _answer(self, view: View, prompts: Sequence[str], longest: int) -> list[str]:
        prefix = self.prefix(view)
        filled = [fill(self.tokenizer, prefix.frame, [text]) for text in prompts]
        answers = greedy_replies(TokenTree(self.network, prefix), filled, self._stops, longest)
        texts = self.tokenizer.batch_decode(answers, skip_special_tokens=True)
        return [text.strip().removeprefix("Answer: ").split("\n")[0].rstrip(".") for text in texts]

    def decode(
        self,
        view: View,
        branches: Sequence[Sequence[tuple[str, str]]],
        choose: Callable[[Sequence[torch.Tensor]], int],
        opening: str,
        max_tokens: int,
    ) -> Iterator[int]:
        """Yield a reply that continues every branch, a list of (role, text) turns, in step.

        It starts with `opening`; then `choose` picks each token from the branches'
        log-probabilities. The models are held only during a step, so a slow consumer blocks nobody.
        """

        def start() -> tuple[TokenTree, list[int], list[int]]:
            prefix = self.prefix(view)
            tree = TokenTree(self.network, prefix)
            given = plain_tokens(self.tokenizer, self._gap + opening) if opening else []
            prompts = [self._conversation(prefix.frame, turns) + given for turns in branches]
            self._check_fits(len(prefix.frame.head) + max(map(len, prompts)) + max_tokens)
            return tree, given, [tree.grow(ROOT, prompt)[-1] for prompt in prompts]

        def step() -> int:
            following = dict(tree.run(set(tips)))
            return choose([following[tip] for tip in tips])

        tree, given, tips = running.run(start)
        yield from given
        for _ in range(max_tokens - len(given)):
            if (token := running.run(step)) in self._stops:
                return
            yield token
            tips = [tree.grow(tip, [token])[-1] for tip in tips]

    def _conversation(self, framed: Frame, turns: Sequence[tuple[str, str]]) -> list[int]:
        roles, texts = zip(*turns, strict=True)
        later = build_frame(self.processor, roles)
        frame = Frame(later.segments, [framed.padding[0], *later.padding[1:]], {})
        return fill(self.tokenizer, frame, texts)

    def _check_fits(self, tokens: int) -> None:
        config = self.network.config.get_text_config(decoder=True)
        if tokens > (room := getattr(config, "max_position_embeddings", tokens)):
            raise LimitError(f"The request needs {tokens} tokens; the local model holds {room}.")


def by_candidate(totals: NDArray[np.float64], phrasing: Phrasing) -> NDArray[np.float64]:
    """Pool the scores of each candidate's spellings, and normalise over the candidates."""
    starts = np.cumsum([0, *map(len, phrasing.replies)])[:-1]
    return log_softmax(np.logaddexp.reduceat(totals, starts))
