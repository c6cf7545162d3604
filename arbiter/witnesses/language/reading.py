"""Which answer a text gives to a question, if any: the text-only branch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arbiter.case import SYSTEM, Context
from arbiter.claims.passages import statements
from arbiter.claims.statement import Statement
from arbiter.claims.values import (
    canonical,
    in_digits,
    is_yes_no,
    mentions,
    numbers_in,
    same_figures,
)
from arbiter.evidence import Claim, Scores, best
from arbiter.witnesses.language.interface import CANNOT_TELL, Language
from arbiter.witnesses.language.reader import Prompt
from arbiter.witnesses.language.relevance import ranks
from arbiter.witnesses.language.sorting import (
    about_another_time,
    assertions,
    looks_back,
    speaks_of_another_time,
)
from arbiter.witnesses.scores import log_odds, log_softmax, probability

_READ_PER_PASSAGE = 6
_SORTED_PER_PROMPT = 32  # Its rules may all be nearer to the question than a pasted note is.
_UNRELATED = 0.12  # A statement that ranks below this is not worth the reader's time.
_WORTH_SORTING = 0.1
_NAMED = 4.0  # Log-odds. The reader copies spans, so a choice spelt otherwise would lose unfairly.
_LIKENESS = 15.0  # Log-odds that an answer gains from being wholly like the claimed one.
_DENIES, _ALL_OF_IT = 2.0, 1.0
_CLOSE_CALL = 3.0
_NO_ANSWER = "unanswerable"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The reader's answer to a question from one text."""

    plain_scores: Scores
    """The model's own scores."""
    scores: Scores
    """The same, with credit for candidates that the text spells differently."""
    confidence: float
    """The probability that the text states an answer at all."""


class AnswerReader:
    """Reads statements one by one, with a way out for those that hold no answer."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def claims(
        self,
        passages: Sequence[Context],
        question: str,
        candidates: Sequence[str],
        said: str | None,
    ) -> tuple[Claim, ...]:
        """Return a claim, however doubtful, for each assertion that bears on the question.

        `said` is the transcript, if the question is about speech.
        """
        claims = []
        for index, passage in enumerate(passages):
            near = self._nearest(passage, question, candidates, _UNRELATED)
            readings = self.read([s.wording for s in near], question, candidates)
            telling = [
                s for s, r in zip(near, readings, strict=True) if r.confidence >= _WORTH_SORTING
            ]
            found = self._of_this_time(
                assertions(self.language, telling, is_prompt=passage.source == SYSTEM), said
            )
            readings = self.read([s.wording for s in found], question, candidates)
            for statement, reading in zip(found, readings, strict=True):
                answered = f"{question} {candidates[best(reading.scores)]}."
                (scores,) = self.language.entailment([(answered, statement.wording)])
                # The reader copies "blue" even from "It is not blue.".
                if is_yes_no(candidates) or log_odds(scores, "contradicted") < _DENIES:
                    claim = Claim(
                        passage=index,
                        quote=statement.quote,
                        wording=statement.wording,
                        scores=reading.scores,
                        confidence=reading.confidence,
                        is_whole=log_odds(scores, "entailed") > _ALL_OF_IT,
                    )
                    claims.append(claim)
        return tuple(claims)

    def answer_in(self, reply: str, question: str, candidates: Sequence[str]) -> Reading | None:
        """Return the reading of the sentence in a reply that most surely answers the question."""
        near = self._nearest(Context(reply), question, candidates, _UNRELATED)
        readings = self.read([statement.wording for statement in near], question, candidates)
        return max(readings, key=lambda reading: reading.confidence, default=None)

    def anticipate(self, coming: Sequence[tuple[Sequence[Context], str, Sequence[str]]]) -> None:
        """Read at once what `claims` will need first, for each of these sets of arguments."""
        prompts = []
        for passages, question, candidates in coming:
            near = [s for p in passages for s in self._nearest(p, question, candidates, _UNRELATED)]
            prompts += _prompts([s.wording for s in near], question, candidates)
        self.language.reader.score_each(prompts[:1000])  # Well within what the reader remembers.

    def read(self, texts: Sequence[str], question: str, candidates: Sequence[str]) -> list[Reading]:
        """Answer the question from each text by itself."""
        if not texts:
            return []
        rows = self.language.reader.score_each(_prompts(texts, question, candidates))
        readings = []
        for text, (*plain, way_out) in zip(texts, rows, strict=True):
            named = [not is_yes_no(candidates) and mentions(text, c) for c in candidates]
            scores = np.array(plain) + _NAMED * np.array(named)
            readings.append(
                Reading(
                    plain_scores=tuple(log_softmax(plain).tolist()),
                    scores=tuple(log_softmax(scores).tolist()),
                    confidence=probability(scores.max() - way_out),
                )
            )
        return readings

    def answers(self, texts: Sequence[str], question: str) -> list[str]:
        """Return the answers that the texts give in their own words, if they give any."""
        prompts = [_open_prompt(text, question) for text in texts]
        answers = []
        for prompt, answer in zip(prompts, self.language.reader.answer(prompts), strict=True):
            answers.append(self._close_call(prompt) if canonical(answer) == _NO_ANSWER else answer)
        return list(filter(None, answers))

    def proposals(self, passages: Sequence[Context], question: str) -> list[str]:
        """Return the answers that the passages' most relevant statements give."""
        near = [s for passage in passages for s in self._nearest(passage, question, (), floor=0)]
        return self.answers([statement.wording for statement in near], question)

    def best_of_kind(
        self, text: str, question: str, own: list[str], spans: Sequence[str], example: str
    ) -> list[str]:
        """Return the likeliest answer that resembles `example`: the reader's `own`, or a span."""
        if not own or not spans:
            return own
        likeness = self.language.embedder.similarity([*own, *spans], [example])[:, 0]
        chosen = [0, *(1 + np.argsort(-likeness[1:])[:4]).tolist()]
        answers = [[*own, *spans][index] for index in chosen]
        prompt = _open_prompt(text, question)
        scores = self.language.reader.score([prompt], list(map(in_digits, answers)))
        run_on = [max(0, len(answer.split()) - len(example.split()) - 1) for answer in answers]
        return [answers[best(scores[0] + _LIKENESS * likeness[chosen] - 2.0 * np.array(run_on))]]

    def means_the_same(self, question: str, first: str, second: str) -> bool:
        """Tell whether one open answer implies the other, as "couch" does "sofa"."""
        if numbers_in(first) or numbers_in(second):
            return same_figures(first, second)
        if self.language.embedder.similarity([first], [second])[0, 0] < 0.4:
            return False
        both = ((first.lower(), second.lower()), (second.lower(), first.lower()))
        found = self.language.entailment(
            [(f"{question} It is {a}.", f"It is {b}.") for a, b in both]
        )
        return any(log_odds(scores, "entailed") > 0.85 for scores in found)

    def _of_this_time(self, found: list[Statement], said: str | None) -> list[Statement]:
        """A note on another time is no claim, but speakers arrange dates and recall the past."""
        language = self.language
        others = about_another_time(language, [statement.wording for statement in found])
        if any(others) and said and speaks_of_another_time(language, said):
            return found
        return [
            statement
            for statement, is_other in zip(found, others, strict=True)
            if not is_other or (said and not looks_back(language, statement.wording))
        ]

    def _close_call(self, prompt: str) -> str:
        """The reader gives up too readily: return its guess if that was nearly as likely."""
        reader = self.language.reader
        (guess,) = reader.answer([prompt], avoiding=_NO_ANSWER)
        guessed, way_out = reader.score([prompt], [guess, _NO_ANSWER])[0]
        return guess if guessed > way_out - _CLOSE_CALL else ""

    def _nearest(
        self, passage: Context, question: str, candidates: Sequence[str], floor: float
    ) -> list[Statement]:
        found = list({(s.wording, s.headings): s for s in statements(passage.text)}.values())
        measured = ranks(self.language.embedder, [s.wording for s in found], question, candidates)
        ranked = sorted(zip(measured, found, strict=True), key=lambda pair: -pair[0])
        near = [statement for rank, statement in ranked if rank >= floor]
        if passage.source == SYSTEM:
            near = assertions(self.language, near[:_SORTED_PER_PROMPT], is_prompt=True)
        return near[:_READ_PER_PASSAGE]


def _prompts(texts: Sequence[str], question: str, candidates: Sequence[str]) -> list[Prompt]:
    if is_yes_no(candidates):
        polar = (*map(canonical, candidates), CANNOT_TELL)
        return [(_polar_prompt(text, question), polar) for text in texts]
    answers = (*map(in_digits, candidates), _NO_ANSWER)
    return [(_open_prompt(text, question), answers) for text in texts]


def _open_prompt(text: str, question: str) -> str:
    """Ask for a span of `text`, in the form of reading task that flan-t5 was tuned on."""
    return (
        f"{in_digits(text)}\n\nAnswer the question from this text. "
        f'If the question is unanswerable, say "{_NO_ANSWER}". {in_digits(question)}'
    )


def _polar_prompt(text: str, question: str) -> str:
    return (
        f"{in_digits(text)}\n\nBased on the text above: {in_digits(question)}\n"
        f"OPTIONS:\n- yes\n- no\n- {CANNOT_TELL}"
    )
