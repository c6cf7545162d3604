"""Many prompts and continuations through a language model at once.

The media is run once and its keys and values are kept. All text after it forms a tree of
tokens; a block mask lets each token see only its ancestors, so one pass over the tree equals a
plain pass along each of its paths.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from greenlet import getcurrent
from numpy.typing import NDArray
from transformers import DynamicCache, DynamicLayer

from arbiter.witnesses.multimodal.framing import Frame, model_inputs
from arbiter.witnesses.runtime import running

ROOT = -1
"""The node that stands for the end of the frame's head."""

_MANY_REPLIES = 40
_HOPELESS = 7.0  # Log-odds behind the best: more than any gate tells apart by default.
_GUESSED = 3
_CHUNK = 512  # Tokens a pass: bounds the mask and the logits.


@dataclass(frozen=True)
class Prefix:
    """A frame's head after it has been through the model."""

    frame: Frame
    layers: list[tuple[torch.Tensor, torch.Tensor]] | None
    """Keys and values, or None for a model that a mask cannot split into branches."""
    position_shift: int = 0
    """Multimodal rotary schemes give media fewer positions than tokens."""

    @property
    def nbytes(self) -> int:
        """The memory that this prefix holds."""
        held = [tensor for layer in self.layers or () for tensor in layer]
        held += [value for value in self.frame.tensors.values() if torch.is_tensor(value)]
        return sum(tensor.nbytes for tensor in held)


def can_share(model: Any) -> bool:
    """Tell whether tokens mix only through self-attention, which a mask controls."""
    config = model.config.get_text_config(decoder=True)
    kinds = set(getattr(config, "layer_types", None) or ())
    crosses = any("cross_attn" in name for name, _ in model.get_decoder().named_modules())
    return kinds <= {"full_attention", "sliding_attention"} and not crosses


def encode_prefix(model: Any, frame: Frame) -> Prefix:
    """Run the media through its encoder and the language model."""
    if not can_share(model):
        return Prefix(frame, None)
    # Without a config every layer keeps all its keys; windows are applied by the mask.
    cache = DynamicCache()
    rotary = [module for module in (model, model.base_model) if hasattr(module, "rope_deltas")]
    for module in rotary:
        module.rope_deltas = None
    with _only_for(model, []):
        model(**model_inputs(model, frame, []), cache=cache, use_cache=True)
    shift = next((int(m.rope_deltas) for m in rotary if m.rope_deltas is not None), 0)
    layers: list[Any] = cache.layers
    bare = replace(frame, tensors={})  # The pixels are larger than their encoding.
    return Prefix(bare, [(layer.keys, layer.values) for layer in layers], shift)


def _own(hook: Callable[..., Any]) -> Callable[..., Any]:
    """Other requests use the model while this one pauses between tiles, and must not be hooked."""
    owner = getcurrent()
    return lambda *given: hook(*given) if getcurrent() is owner else None


@contextmanager
def logits_only_for(model: Any, rows: list[int]) -> Iterator[None]:
    """Keep only these positions' logits, by a hook: not every model takes `logits_to_keep`."""
    head = model.get_output_embeddings()
    with head.register_forward_pre_hook(_own(lambda _, hidden: (hidden[0][:, rows],))):
        yield


@contextmanager
def _only_for(model: Any, rows: list[int]) -> Iterator[None]:
    """Also spare the other positions the last feed-forward block, whose output only logits use."""
    last = getattr(model.get_decoder(), "layers", [None])[-1]
    if type(last).__name__ != "LlamaDecoderLayer":
        with logits_only_for(model, rows):
            yield
        return
    kept, given = rows or [0], list[torch.Tensor]()

    def narrowed(_: object, hidden: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        given.append(hidden[0])
        return (hidden[0][:, kept],)

    def widened(_: object, __: object, output: torch.Tensor) -> torch.Tensor:
        whole = torch.zeros_like(given.pop())
        whole[:, kept] = output
        return whole

    with (
        logits_only_for(model, rows),
        last.mlp.register_forward_pre_hook(_own(narrowed)),
        last.mlp.register_forward_hook(_own(widened)),
    ):
        yield


class _AfterPrefix(DynamicLayer):
    """A layer's cache that keeps only what follows the prefix.

    The two are joined for one layer at a time, so the copy stays in the processor's cache.
    """

    def __init__(self, keys: torch.Tensor, values: torch.Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._prefix = keys, values

    def update(self, *given: Any, **named: Any) -> tuple[torch.Tensor, torch.Tensor]:
        keys, values = map(_joined, self._prefix, super().update(*given, **named), strict=True)
        return keys, values

    def get_seq_length(self) -> int:
        return self._prefix[0].shape[2] + super().get_seq_length()


def _joined(prefix: torch.Tensor, own: torch.Tensor) -> torch.Tensor:
    """`torch.cat` would copy a prefix of a narrower type twice."""
    batch, heads, length, width = prefix.shape
    whole = own.new_empty(batch, heads, length + own.shape[2], width)
    whole[:, :, :length], whole[:, :, length:] = prefix, own
    return whole


class TokenTree:
    """The text that follows one prefix."""

    def __init__(self, model: Any, prefix: Prefix) -> None:
        self._model = model
        self._prefix = prefix
        self._tokens: list[int] = []
        self._parents: list[int] = []
        self._depths: list[int] = []
        self._unrun: dict[tuple[int, int], int] = {}
        self._sees: list[NDArray[np.bool_]] = []
        self._cache = DynamicCache()
        self._cache.layers += [_AfterPrefix(*layer) for layer in prefix.layers or ()]

    def grow(self, parent: int, tokens: Sequence[int]) -> list[int]:
        """Add a path below `parent`, merged with others not yet run, and return its nodes."""
        nodes = []
        for token in tokens:
            node = self._unrun.setdefault((parent, token), len(self._tokens))
            if node == len(self._tokens):
                self._tokens.append(token)
                self._parents.append(parent)
                self._depths.append(0 if parent == ROOT else self._depths[parent] + 1)
            nodes.append(node)
            parent = node
        return nodes

    def run(self, wanted: Collection[int]) -> Iterator[tuple[int, torch.Tensor]]:
        """Run the new nodes; yield the next token's log-probabilities after each wanted one."""
        self._unrun.clear()
        if self._prefix.layers is None:
            yield from ((node, self._run_alone(node)) for node in wanted)
            return
        for start in range(len(self._sees), len(self._tokens), _CHUNK):
            running.pause()
            nodes = range(start, min(start + _CHUNK, len(self._tokens)))
            kept = [node for node in nodes if node in wanted]
            yield from zip(kept, self._run_together(nodes, kept), strict=True)

    def _run_together(self, nodes: range, kept: list[int]) -> torch.Tensor:
        model, head = self._model, len(self._prefix.frame.head)
        order = torch.tensor(
            [*range(head), *(head + depth for depth in self._depths[: nodes.stop])]
        )
        own = order[head + nodes.start :]
        with _only_for(model, [node - nodes.start for node in kept]):
            output = model(
                input_ids=torch.tensor([self._tokens[nodes.start : nodes.stop]]).to(model.device),
                position_ids=(own + self._prefix.position_shift)[None].to(model.device),
                attention_mask=self._masks(self._ancestry(nodes), own[:, None] - order),
                cache=self._cache,
                use_cache=True,
            )
        return torch.log_softmax(output.logits[0].float(), dim=-1).cpu()

    def _ancestry(self, nodes: range) -> torch.Tensor:
        visible = np.zeros((len(nodes), nodes.stop), dtype=np.bool_)
        for row, node in zip(visible, nodes, strict=True):
            if (parent := self._parents[node]) != ROOT:
                row[: parent + 1] = self._sees[parent]
            row[node] = True
            self._sees.append(row[: node + 1])
        head = len(self._prefix.frame.head)
        return torch.from_numpy(np.pad(visible, ((0, 0), (head, 0)), constant_values=True))

    def _masks(self, visible: torch.Tensor, distance: torch.Tensor) -> Any:
        model = self._model
        config = model.config.get_text_config(decoder=True)

        def additive(allowed: torch.Tensor) -> torch.Tensor:
            mask = torch.zeros(allowed.shape, dtype=model.dtype)
            mask.masked_fill_(~allowed, torch.finfo(model.dtype).min)
            return mask[None, None].to(model.device)

        kinds = set(getattr(config, "layer_types", None) or ())
        window = getattr(config, "sliding_window", None)
        if not window or kinds == {"full_attention"}:
            return additive(visible)
        near = additive(visible & (distance < window))
        if "full_attention" not in kinds:
            return near
        return {"full_attention": additive(visible), "sliding_attention": near}

    def _run_alone(self, node: int) -> torch.Tensor:
        path: list[int] = []
        while node != ROOT:
            path.append(self._tokens[node])
            node = self._parents[node]
        with logits_only_for(self._model, [-1]):
            output = self._model(**model_inputs(self._model, self._prefix.frame, path[::-1]))
        return torch.log_softmax(output.logits[0, -1].float(), dim=-1).cpu()


@dataclass(frozen=True, kw_only=True)
class Continuations:
    """A prompt and the replies to score after it."""

    prompt: Sequence[int]
    replies: Sequence[Sequence[int]]
    endings: Sequence[int] = ()
    """If any, one of these tokens must follow a reply, so that "1" is not credited for "12"."""


def score_continuations(
    tree: TokenTree, requests: Sequence[Continuations]
) -> list[NDArray[np.float64]]:
    """Return the log-probability of each whole reply of each request.

    Of very many replies, one whose first token is hopeless keeps that token's score, which is an
    upper bound on its own.
    """
    totals = [np.zeros(len(request.replies)) for request in requests]
    tips = [tree.grow(ROOT, request.prompt)[-1] for request in requests]
    is_whole = [np.zeros(len(row), np.bool_) for row in totals]
    due = [np.full(len(row), len(row) <= _MANY_REPLIES) for row in totals]
    first = 0  # The step from which replies are still to be scored.
    while not first or any(chosen.any() for chosen in due):
        reads: dict[int, list[tuple[NDArray[np.float64], int, list[int]]]] = {}
        for request, tip, row, chosen in zip(requests, tips, totals, due, strict=True):
            for column, reply in enumerate(request.replies):
                targets = [[token] for token in reply]
                targets += [list(request.endings)] if request.endings else []
                targets = targets if chosen[column] else targets[:1]
                nodes = [tip, *tree.grow(tip, reply[: len(targets) - 1])]
                for node, target in zip(nodes[first:], targets[first:], strict=True):
                    reads.setdefault(node, []).append((row, column, target))
        for node, log_probabilities in tree.run(reads):
            for row, column, target in reads[node]:
                row[column] += float(log_probabilities[target].logsumexp(0))
        first, is_whole = 1, [done | chosen for done, chosen in zip(is_whole, due, strict=True)]
        due = [
            ~done & (row > row[done if done.any() else ~done].max() - _HOPELESS)
            for done, row in zip(is_whole, totals, strict=True)
        ]
    return totals


def greedy_replies(
    tree: TokenTree,
    prompts: Sequence[Sequence[int]],
    stops: Collection[int],
    longest: int,
    drafts: Sequence[Sequence[int]] = (),
) -> list[list[int]]:
    """Decode a reply to each prompt, all in step, up to a stop token.

    Each pass also tries the tokens that would continue a rough draft of the reply or, without one,
    a copy from the prompt. They count only where the model picks them too, so the result is the
    greedy one.
    """
    replies: list[list[int]] = [[] for _ in prompts]
    guess_next = _drafted if drafts else _copied
    tips = {index: tree.grow(ROOT, prompt)[-1] for index, prompt in enumerate(prompts)}
    while tips:
        guesses = {index: guess_next((drafts or prompts)[index], replies[index]) for index in tips}
        paths = {index: [tip, *tree.grow(tip, guesses[index])] for index, tip in tips.items()}
        wanted = {node for path in paths.values() for node in path}
        picks = {node: int(scores.argmax()) for node, scores in tree.run(wanted)}
        tips = {}
        for index, path in paths.items():
            for node, guess in zip(path, [*guesses[index], None], strict=True):
                if picks[node] in stops or len(replies[index]) == longest:
                    break
                replies[index].append(picks[node])
                if picks[node] != guess:
                    tips[index] = tree.grow(node, [picks[node]])[-1]
                    break
    return replies


def _copied(prompt: Sequence[int], reply: list[int]) -> Sequence[int]:
    start = prompt.index(reply[-1]) + 1 if reply and reply[-1] in prompt else len(prompt)
    return prompt[start : start + _GUESSED]


def _drafted(draft: Sequence[int], reply: list[int]) -> Sequence[int]:
    """A token that is not in the draft is taken to replace the one that was due."""
    start = 0
    for token in reply:
        start = 1 + (draft.index(token, start) if token in draft[start:] else start)
    return draft[start : start + _GUESSED]
