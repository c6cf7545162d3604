"""Free replies from a local model, decoded under the gate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arbiter.case import Case, Context
from arbiter.evidence import Ask, best
from arbiter.policy.schema import Models
from arbiter.witnesses import loaded
from arbiter.witnesses.local import LocalWitness
from arbiter.witnesses.multimodal.model import NO_MEDIA, MultimodalModel, View
from arbiter.witnesses.runtime import running
from arbiter.witnesses.speech.listening import Listening

Turns = Sequence[tuple[str, str]]
"""A conversation as (role, text)."""


def short_replies(models: Models, media: Case, ask: Ask, context: str) -> list[str]:
    """Return the witnesses' unguarded answer to each question."""
    answers = []
    for question in ask.questions or ("What is this?",):
        choices = ask.choices if question in ask.questions[-1:] else ()
        passages = (Context(context),) if context else ()
        evidence = LocalWitness(models).examine(
            replace(media, question=question, passages=passages, choices=choices)
        )
        account = max(evidence.testimonies, key=lambda testimony: testimony.relevance)
        answers.append(evidence.candidates[best(account.branches["joint"])])
    return answers


def write_reply(
    models: Models,
    case: Case | None,
    branches: Sequence[Turns],
    *,
    mix: Callable[[Sequence[ArrayLike]], NDArray[np.float64]],
    opening: str,
    max_tokens: int,
) -> Iterator[str]:
    """Yield the reply's text; each token is the best under `mix` of the branches' scores."""

    witness = LocalWitness(models)

    def prepared() -> tuple[MultimodalModel, View]:
        inquiry = witness.prepare(case) if case else None
        if inquiry and models.audio and not inquiry.case.pictures:
            model = loaded.multimodal(models.audio)
            return model, Listening(model, inquiry).view
        model = loaded.multimodal(models.image)
        return model, witness.examiners.sight(inquiry).view if inquiry else NO_MEDIA

    model, view = running.run(prepared)
    tokens: list[int] = []
    written = ""
    for token in model.decode(view, branches, lambda s: int(mix(s).argmax()), opening, max_tokens):
        tokens.append(token)
        text = running.run(
            lambda: model.tokenizer.decode(tokens, skip_special_tokens=True)
        ).lstrip()
        if not text.endswith("\ufffd"):  # Otherwise a character is still half decoded.
            yield text[len(written) :]
            written = text
