"""Activation patching: the reference branch's residual stream, copied into the joint pass."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import torch

from arbiter.case import Case
from arbiter.errors import InputError
from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.multimodal.framing import build_frame, model_inputs
from arbiter.witnesses.multimodal.model import MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import Phrasing, phrasings
from arbiter.witnesses.multimodal.shared_pass import logits_only_for
from arbiter.witnesses.runtime import running
from arbiter.witnesses.runtime.revisions import revision
from arbiter.witnesses.scenes.views import view_of
from arbiter.witnesses.speech.listening import audio_view

SITES = ("answer position", "media span", "instruction")


@dataclass(frozen=True, kw_only=True)
class Patched:
    """The right answer's lead over the claim, in log-odds of their first tokens."""

    model: str
    layers: list[int]
    joint: float
    reference: float
    patched: dict[str, list[float]]
    """By site, one lead for each of `layers`."""


def patch(
    models: Models, case: Case, answer: str, claim: str, layers: int, context_first: bool
) -> Patched | None:
    """Patch each site at `layers` even depths; None if the two answers start alike."""
    name = models.image if case.pictures else models.audio
    if name is None:
        raise InputError("Patching needs one model that takes the media: set models.audio.")
    with running.held():
        model = loaded.multimodal(name)
        view = (
            view_of(model, case.pictures, detailed=False)
            if case.pictures
            else audio_view(model, case.recordings[0])
        )
        candidates = case.choices or (answer, claim)
        phrasing = phrasings(case.question, candidates, listed=bool(case.choices))[0]
        pair = replace(
            phrasing, replies=tuple(phrasing.replies[candidates.index(c)] for c in (answer, claim))
        )
        context = "\n".join(passage.text for passage in case.passages)
        result = patch_view(model, view, context, pair, layers, context_first)
    return result and replace(result, model=revision(name))


def patch_view(
    model: MultimodalModel,
    view: View,
    context: str,
    pair: Phrasing,
    layers: int,
    context_first: bool,
) -> Patched | None:
    """Patch one prompt; `pair` holds the replies for the right answer and then the claim."""
    network = model.network
    bare = build_frame(model.processor, media=view.blocks, options=view.options)
    noted = bare
    if context_first:
        blocks = [{"type": "text", "text": f"{context}\n"}, *view.blocks]
        noted, context = build_frame(model.processor, media=blocks, options=view.options), ""
    asked = model.continuations(bare, "", pair)
    shared, right, wrong = _first_tokens(asked.replies, len(pair.replies[0]))
    if not right or not wrong:
        return None
    reference = model_inputs(network, bare, [*asked.prompt, *shared])
    joint = model_inputs(
        network, noted, [*model.continuations(noted, context, pair).prompt, *shared]
    )

    def sites(inputs: dict[str, Any]) -> dict[str, list[int]]:
        ids = inputs["input_ids"][0].tolist()
        media = {getattr(network.config, f"{kind}_token_id", None) for kind in ("image", "audio")}
        # The question's first token is left out: after the context it may be split differently.
        instruction = range(len(ids) - len(asked.prompt) - len(shared) + 1, len(ids) - 1)
        places = (
            [len(ids) - 1],
            [at for at, token in enumerate(ids) if token in media],
            list(instruction),
        )
        return dict(zip(SITES, places, strict=True))

    def lead(inputs: dict[str, Any], hooks: Sequence[tuple[Any, Callable[..., Any]]] = ()) -> float:
        with ExitStack() as stack, logits_only_for(network, [-1]):
            for layer, hook in hooks:
                stack.enter_context(layer.register_forward_hook(hook))
            logits = network(**inputs, use_cache=False).logits[0, -1].float()
        return float(logits[right].logsumexp(0) - logits[wrong].logsumexp(0))

    stack = network.get_decoder().layers
    depths = sorted({int(np.ceil(len(stack) * step / layers)) for step in range(1, layers + 1)})
    streams: dict[int, torch.Tensor] = {}

    def keep(depth: int, _layer: Any, _inputs: Any, output: Any) -> None:
        streams[depth] = _stream(output).clone()

    source, target = sites(reference), sites(joint)

    def paste(depth: int, site: str, _layer: Any, _inputs: Any, output: Any) -> None:
        _stream(output)[..., target[site], :] = streams[depth][..., source[site], :]

    with _encoded_once(network):
        without_text = lead(reference, [(stack[d - 1], partial(keep, d)) for d in depths])
        patched = {
            site: [lead(joint, [(stack[d - 1], partial(paste, d, site))]) for d in depths]
            for site in SITES
        }
        return Patched(
            model="", layers=depths, joint=lead(joint), reference=without_text, patched=patched
        )


def _first_tokens(
    replies: Sequence[Sequence[int]], split: int
) -> tuple[list[int], list[int], list[int]]:
    """Return the tokens that both answers open with, and those that then tell them apart."""
    sides = replies[:split], replies[split:]
    pairs = zip(sides[0][0], sides[1][0], strict=False)
    shared = [first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    at = len(shared)
    right, wrong = (
        {r[at] for r in side if len(r) > at and list(r[:at]) == shared} for side in sides
    )
    return shared, sorted(right - wrong), sorted(wrong - right)


def _stream(output: Any) -> torch.Tensor:
    return torch.as_tensor(output[0] if isinstance(output, tuple) else output)


@contextmanager
def _encoded_once(network: Any) -> Iterator[None]:
    """Every pass holds the same media, so the encoder's first result serves them all."""
    base = network.base_model

    def once(encode: Callable[..., Any]) -> Callable[..., Any]:
        results: list[Any] = []

        def remembered(*arguments: Any, **options: Any) -> Any:
            if not results:
                results.append(encode(*arguments, **options))
            return results[0]

        return remembered

    with ExitStack() as stack:
        for name in ("get_image_features", "get_audio_features"):
            if hasattr(base, name):
                setattr(base, name, once(getattr(base, name)))
                stack.callback(delattr, base, name)
        yield
