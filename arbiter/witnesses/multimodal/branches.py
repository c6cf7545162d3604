"""The joint and reference branches of one question about one view."""

from collections.abc import Sequence

import numpy as np

from arbiter.evidence import Scores
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.multimodal.model import MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import Phrasing, brief, phrasings
from arbiter.witnesses.scores import log_softmax


def own_answers(model: MultimodalModel, view: View, inquiry: Inquiry) -> list[str]:
    """Return the model's short answers without and with the context."""
    phrasing = brief(inquiry.case.question)
    return model.answer(view, [phrasing.text, phrasing.after(inquiry.context)])


def asks(
    inquiry: Inquiry, contexts: Sequence[str], candidates: Sequence[str]
) -> list[tuple[str, Phrasing]]:
    """Return every phrasing of the question after each context."""
    forms = phrasings(inquiry.case.question, candidates, listed=bool(inquiry.case.choices))
    return [(context, form) for context in contexts for form in forms]


def score_contexts(
    model: MultimodalModel,
    view: View,
    inquiry: Inquiry,
    contexts: Sequence[str],
    candidates: Sequence[str],
) -> list[Scores]:
    """Return the candidates' scores after each context, averaged over the phrasings."""
    scores = model.score(view, asks(inquiry, contexts, candidates))
    averaged = log_softmax(np.reshape(scores, (len(contexts), -1, len(candidates))).mean(1))
    return [tuple(row) for row in averaged.tolist()]


def score_branches(
    model: MultimodalModel, view: View, inquiry: Inquiry, candidates: Sequence[str]
) -> dict[str, Scores]:
    """Return the scores with and without the context, from one pass."""
    joint, reference = score_contexts(model, view, inquiry, [inquiry.context, ""], candidates)
    return {"joint": joint, "reference": reference}
