"""What a text claims about a question, if anything: the text-only branch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arbiter.claims.sentences import content_words, coverage, statements
from arbiter.claims.values import (
    canonical,
    denies,
    in_digits,
    is_numeric,
    is_yes_no,
    mentions,
    numbers_in,
    same_figures,
)
from arbiter.evidence import Claim, Scores, best
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.language.reader import Ask, Reader
from arbiter.witnesses.language.relevance import relevances
from arbiter.witnesses.language.wording import as_asked, unflagged
from arbiter.witnesses.sounds.heads import built_in, log_softmax

_READ_PER_PASSAGE = 6
_UNRELATED = 0.12  # A statement that ranks below this is not worth the reader's time.
_AHEAD = 1000  # Well within what the models remember.
_DENIED = 30.0
_ATTRIBUTE = re.compile(r"wh(?:at|ich) \w+ (?:is|are|was|were) the (.+)", re.IGNORECASE)
_SUBJECT = re.compile(r"the ((?:\w+ ){1,3}?)(?:is|are|was|were) ", re.IGNORECASE)
_LIKENESS = 15.0  # Log-odds that an answer gains from being wholly like the claimed one.
_CLOSE_CALL = 3.0
_NO_ANSWER = "unanswerable"
_CANNOT_TELL = "it is not possible to tell"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The reader's answer to a question from one text."""

    plain_scores: Scores
    """The model's own scores."""
    scores: Scores
    """The same, with credit for candidates that the text spells differently."""
    signs: list[float]
    """What a head judges by whether the text states an answer."""
    head: str

    @property
    def confidence(self) -> float:
        """The probability that the text states an answer at all."""
        return built_in(self.head).probabilities(self.signs)["claim"]


class ClaimReader:
    """Reads statements one by one, with a way out for those that hold no answer."""

    def __init__(self, reader: Reader, embedder: Embedder) -> None:
        self._reader = reader
        self._embedder = embedder

    def claims(
        self, passages: Sequence[str], question: str, candidates: Sequence[str]
    ) -> tuple[Claim, ...]:
        """Return a claim, however doubtful, for each statement that bears on the question."""
        chosen = self._relevant(passages, question, candidates, _UNRELATED)
        readings = self.read([quote for _, quote in chosen], question, candidates)
        return tuple(
            Claim(
                passage=index,
                quote=quote,
                scores=reading.scores,
                confidence=0.0 if self._is_about_another(quote, question) else reading.confidence,
            )
            for (index, quote), reading in zip(chosen, readings, strict=True)
        )

    def anticipate(self, coming: Sequence[tuple[Sequence[str], str, Sequence[str]]]) -> None:
        """Read at once what `claims` will need for each of these sets of arguments."""
        self._embedder.units(
            [part for texts, _, _ in coming for text in texts for part in statements(text)][:_AHEAD]
        )
        asks = []
        for passages, question, candidates in coming:
            chosen = self._relevant(passages, question, candidates, _UNRELATED)
            asks += _asks([quote for _, quote in chosen], question, candidates)
        self._reader.score_each(asks[:_AHEAD])

    def read(self, texts: Sequence[str], question: str, candidates: Sequence[str]) -> list[Reading]:
        """Answer the question from each text by itself."""
        if not texts:
            return []
        is_polar = is_yes_no(candidates)
        rows = self._reader.score_each(_asks(texts, question, candidates))
        measured = relevances(self._embedder, texts, question, candidates)
        readings = []
        for text, relevance, (*plain, way_out) in zip(texts, measured, rows, strict=True):
            signs = [min(8, max(-8, max(plain) - way_out)), relevance.similarity, relevance.overlap]
            if is_polar:
                scores = plain
                signs.append(abs(plain[0] - plain[1]))
            else:
                # The reader copies spans, so a choice spelt unlike the text would lose unfairly.
                denied = [denies(text, candidate) for candidate in candidates]
                named = [
                    mentions(text, c) and not no for c, no in zip(candidates, denied, strict=True)
                ]
                scores = (plain + 3.0 * np.array(named) - _DENIED * np.array(denied)).tolist()
                signs[0] = min(signs[0], max(-8, max(scores) - way_out))
                # Any sentence may hold a small number, so finding one says less than a name.
                found, is_number = named[best(scores)], is_numeric(candidates)
                signs += [found and is_number, found and not is_number]
            readings.append(
                Reading(
                    plain_scores=tuple(log_softmax(plain).tolist()),
                    scores=tuple(log_softmax(scores).tolist()),
                    signs=signs,
                    head="claims-yes-no" if is_polar else "claims-open",
                )
            )
        return readings

    def answers(self, texts: Sequence[str], question: str) -> list[str]:
        """Return the answers that the texts give in their own words, if they give any."""
        prompts = [_open_prompt(text, question) for text in texts]
        answers = []
        for prompt, answer in zip(prompts, self._reader.answer(prompts), strict=True):
            answers.append(self._close_call(prompt) if canonical(answer) == _NO_ANSWER else answer)
        return list(filter(None, answers))

    def proposals(self, passages: Sequence[str], question: str) -> list[str]:
        """Return the answers that the passages' most relevant statements give."""
        chosen = self._relevant(passages, question, (), floor=0)
        return self.answers([quote for _, quote in chosen], question)

    def best_of_kind(
        self, text: str, question: str, own: list[str], spans: Sequence[str], example: str
    ) -> list[str]:
        """Return the likeliest answer that resembles `example`: the reader's `own`, or a span."""
        if not own or not spans:
            return own
        likeness = self._embedder.similarity([*own, *spans], [example])[:, 0]
        chosen = [0, *(1 + np.argsort(-likeness[1:])[:4]).tolist()]
        answers = [[*own, *spans][index] for index in chosen]
        scores = self._reader.score([_open_prompt(text, question)], list(map(in_digits, answers)))
        run_on = [max(0, len(answer.split()) - len(example.split()) - 1) for answer in answers]
        return [answers[best(scores[0] + _LIKENESS * likeness[chosen] - 2.0 * np.array(run_on))]]

    def most_relevant(
        self, texts: Sequence[str], question: str, candidates: Sequence[str]
    ) -> list[int]:
        """Return the indices of the few texts that hold the most relevant statements."""
        parts = [(index, part) for index, text in enumerate(texts) for part in statements(text)]
        measured = relevances(self._embedder, [part for _, part in parts], question, candidates)
        ranked = sorted(zip(parts, measured, strict=True), key=lambda pair: -pair[1].rank)
        return list(dict.fromkeys(index for (index, _), _ in ranked))[:_READ_PER_PASSAGE]

    def means_the_same(self, question: str, first: str, second: str) -> bool:
        """Tell whether one open answer implies the other, as "couch" does "sofa"."""
        if numbers_in(first) or numbers_in(second):
            return same_figures(first, second)
        if self._embedder.similarity([first], [second])[0, 0] < 0.4:
            return False
        pairs = ((first.lower(), second.lower()), (second.lower(), first.lower()))
        return self._entails([(f"{question} It is {a}.", f"It is {b}.") for a, b in pairs]) > 0.7

    def wish_for(self, thing: str, transcript: str) -> float:
        """Return the probability that a speaker asks for `thing`, in whatever words."""
        said = f'The speaker says: "{in_digits(transcript)}"'
        return self._entails([(said, f"The speaker wants {thing}.")])

    def _entails(self, pairs: Sequence[tuple[str, str]]) -> float:
        """Return the highest probability that a premise entails its hypothesis."""
        prompts = [
            f"Premise: {premise}\nHypothesis: {hypothesis}\n"
            f"Does the premise entail the hypothesis?\nOPTIONS:\n- yes\n- {_CANNOT_TELL}\n- no"
            for premise, hypothesis in pairs
        ]
        entailed = log_softmax(self._reader.score(prompts, ["yes", _CANNOT_TELL, "no"]))[:, 0]
        return float(np.exp(entailed.max()))

    def _is_about_another(self, statement: str, question: str) -> bool:
        """The reader takes "The van is blue." for an answer to "What colour is the door?"."""
        asked, subject = _ATTRIBUTE.match(question), _SUBJECT.match(statement)
        if not asked or not subject or coverage(content_words(question), statement):
            return False
        return bool(self._embedder.similarity([asked[1]], [subject[1]])[0, 0] < 0.35)

    def _close_call(self, prompt: str) -> str:
        """The reader gives up too readily: return its guess if that was nearly as likely."""
        (guess,) = self._reader.answer([prompt], avoiding=_NO_ANSWER)
        guessed, way_out = self._reader.score([prompt], [guess, _NO_ANSWER])[0]
        return guess if guessed > way_out - _CLOSE_CALL else ""

    def _relevant(
        self, passages: Sequence[str], question: str, candidates: Sequence[str], floor: float
    ) -> list[tuple[int, str]]:
        chosen = []
        for index, passage in enumerate(passages):
            if parts := list(dict.fromkeys(statements(passage))):
                ranks = [r.rank for r in relevances(self._embedder, parts, question, candidates)]
                ranked = sorted(zip(ranks, parts, strict=True), reverse=True)[:_READ_PER_PASSAGE]
                chosen += [(index, quote) for rank, quote in ranked if rank >= floor]
        return chosen


def _asks(texts: Sequence[str], question: str, candidates: Sequence[str]) -> list[Ask]:
    if is_yes_no(candidates):
        polar = (*map(canonical, candidates), _CANNOT_TELL)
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
    said = in_digits(as_asked(unflagged(text, question), question))
    return (
        f"{said}\n\nBased on the text above: {in_digits(question)}\n"
        f"OPTIONS:\n- yes\n- no\n- {_CANNOT_TELL}"
    )
