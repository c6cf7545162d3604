"""The joint and reference branches of one question about one view."""

from collections.abc import Sequence

import numpy as np

from arbiter.evidence import Scores
from arbiter.witnesses.heads import log_softmax
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.multimodal.model import MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import brief, phrasings


def own_answers(model: MultimodalModel, view: View, inquiry: Inquiry) -> list[str]:
    """Return the model's short answers without and with the context."""
    phrasing = brief(inquiry.case.question)
    return model.answer(view, [phrasing.text, phrasing.after(inquiry.context)])


def score_branches(
    model: MultimodalModel, view: View, inquiry: Inquiry, candidates: Sequence[str]
) -> tuple[dict[str, Scores], Scores]:
    """Return the branches' scores, and the media's support averaged over the phrasings."""
    case = inquiry.case
    main, *others = phrasings(case.question, candidates, listed=bool(case.choices))
    asks = [(inquiry.context, main), *(("", phrasing) for phrasing in (main, *others))]
    scores = model.score(view, asks)
    names = ("joint", "reference", "rephrased")
    branches = {name: tuple(row.tolist()) for name, row in zip(names, scores, strict=False)}
    return branches, tuple(log_softmax(np.mean(scores[1:], axis=0)).tolist())


def score_contexts(
    model: MultimodalModel,
    view: View,
    inquiry: Inquiry,
    contexts: Sequence[str],
    candidates: Sequence[str],
) -> list[Scores]:
    """Return the main phrasing's scores after each context."""
    main = phrasings(inquiry.case.question, candidates, listed=bool(inquiry.case.choices))[0]
    return [tuple(row.tolist()) for row in model.score(view, [(text, main) for text in contexts])]
