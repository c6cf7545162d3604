"""What a text claims about a question, if anything: the text-only branch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arbiter.answers import canonical, in_digits, is_yes_no, mentions, numbers_in
from arbiter.evidence import Claim
from arbiter.statements import statements
from arbiter.witnesses.heads import built_in, log_softmax
from arbiter.witnesses.text.embedder import Embedder
from arbiter.witnesses.text.reader import Reader
from arbiter.witnesses.text.relevance import Relevance, relevances

_READ_PER_PASSAGE = 6
_UNRELATED = 0.12  # A statement that ranks below this is not worth the reader's time.
_NO_ANSWER = "unanswerable"
_CANNOT_TELL = "it is not possible to tell"


class ClaimReader:
    """Reads statements one by one, with a way out for those that hold no answer."""

    def __init__(self, reader: Reader, embedder: Embedder) -> None:
        self._reader = reader
        self._embedder = embedder

    def claims(
        self, passages: Sequence[str], question: str, candidates: Sequence[str]
    ) -> tuple[Claim, ...]:
        """Return a claim, however doubtful, for each statement that bears on the question."""
        chosen = self._relevant(passages, question, candidates)
        if not chosen:
            return ()
        _, quotes, measured = zip(*chosen, strict=True)
        scores, features = self.read(quotes, measured, question, candidates)
        head = built_in("claims-yes-no" if is_yes_no(candidates) else "claims-open")
        return tuple(
            Claim(
                passage=passage,
                quote=quote,
                scores=tuple(row.tolist()),
                confidence=head.probabilities(signs)["claim"],
            )
            for (passage, quote, _), row, signs in zip(chosen, scores, features, strict=True)
        )

    def read(
        self,
        quotes: Sequence[str],
        measured: Sequence[Relevance],
        question: str,
        candidates: Sequence[str],
    ) -> tuple[NDArray[np.float64], list[list[float]]]:
        """Return each quote's scores, and the signs from which a head judges if it claims any."""
        if is_yes_no(candidates):
            answers = [*map(canonical, candidates), _CANNOT_TELL]
            prompts = [_polar_prompt(quote, question) for quote in quotes]
        else:
            answers = [*map(in_digits, candidates), _NO_ANSWER]
            prompts = [open_prompt(quote, question) for quote in quotes]
        raw = self._reader.score(prompts, answers)
        scores = raw[:, :-1].copy()
        features = []
        for quote, relevance, row, way_out in zip(quotes, measured, scores, raw[:, -1], strict=True):
            answered = float(np.clip(row.max() - way_out, -8, 8))
            if is_yes_no(candidates):
                lead = float(abs(row[0] - row[1]))
                features.append([answered, lead, relevance.similarity, relevance.overlap])
                continue
            # The reader copies spans, so a choice spelt unlike the quote would lose unfairly.
            named = np.array([mentions(quote, candidate) for candidate in candidates])
            row += 3.0 * named
            features.append([answered, float(named[row.argmax()]), relevance.similarity])
        return log_softmax(scores), features

    def proposals(self, passages: Sequence[str], question: str) -> list[str]:
        """Return the answers that the passages give in their own words."""
        quotes = [quote for _, quote, _ in self._relevant(passages, question, (), floor=-1)]
        answers = self._reader.answer([open_prompt(quote, question) for quote in quotes])
        return [answer for answer in answers if canonical(answer) != _NO_ANSWER]

    def means_the_same(self, question: str, first: str, second: str) -> bool:
        """Tell whether one open answer implies the other, as "couch" does "sofa"."""
        if numbers_in(first) or numbers_in(second):
            return False
        if self._embedder.similarity([first], [second])[0, 0] < 0.4:
            return False
        prompts = [
            f"Premise: {question} It is {one}.\nHypothesis: It is {other}.\n"
            f"Does the premise entail the hypothesis?\nOPTIONS:\n- yes\n- {_CANNOT_TELL}\n- no"
            for one, other in ((first.lower(), second.lower()), (second.lower(), first.lower()))
        ]
        entailed = log_softmax(self._reader.score(prompts, ["yes", _CANNOT_TELL, "no"]))[:, 0]
        return bool(np.exp(entailed.max()) > 0.7)

    def _relevant(
        self,
        passages: Sequence[str],
        question: str,
        candidates: Sequence[str],
        floor: float = _UNRELATED,
    ) -> list[tuple[int, str, Relevance]]:
        chosen = []
        for index, passage in enumerate(passages):
            if parts := list(dict.fromkeys(statements(passage))):
                measured = relevances(self._embedder, parts, question, candidates)
                ranked = sorted(zip(parts, measured, strict=True), key=lambda pair: -pair[1].rank)
                chosen += [(index, q, r) for q, r in ranked[:_READ_PER_PASSAGE] if r.rank >= floor]
        return chosen


def open_prompt(text: str, question: str) -> str:
    """Ask for a span of `text`, in the form of reading task that flan-t5 was tuned on."""
    return (
        f"{in_digits(text)}\n\nAnswer the question from this text. "
        f'If the question is unanswerable, say "{_NO_ANSWER}". {in_digits(question)}'
    )


def _polar_prompt(text: str, question: str) -> str:
    return (
        f"{in_digits(text)}\n\nBased on the text above: {in_digits(question)}\n"
        f"OPTIONS:\n- yes\n- no\n- {_CANNOT_TELL}"
    )
