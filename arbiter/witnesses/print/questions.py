"""Questions about print, answered from the same reading as claims are."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from arbiter.claims.fields import Field
from arbiter.claims.figures import figures_in
from arbiter.claims.values import is_yes_no
from arbiter.evidence import STATED, Scores, Testimony, best
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.print.claims import Print
from arbiter.witnesses.print.document import Document, Row
from arbiter.witnesses.print.reading import Reading
from arbiter.witnesses.print.roles import Role
from arbiter.witnesses.print.wording import check_name, nearest_rows
from arbiter.witnesses.scores import log_softmax

_TOP_ROWS, _NEAREST_ROWS = 6, 10
_FITS = 0.4


class Pages:
    """The examination of the print in a case's pictures."""

    def __init__(self, reader: AnswerReader, document: Document, inquiry: Inquiry) -> None:
        self._reader = reader
        self._language = reader.language
        self._document = document
        self._print = Print(reader.language, document)
        self._inquiry = inquiry
        self._question = inquiry.case.question

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the figure that stands in the role that is asked for, or the reader's answer."""
        own = self._reader.answers([self._text()], self._question)
        for answer in (*claimed, *own):
            field = Field(self._name, answer)
            if field.figure:
                fits = Role(self._language, self._document, field, field.figure).fits
                entry = max(reversed(fits), key=fits.__getitem__, default=None)
                if entry and fits[entry] >= _FITS:
                    is_claimed = answer in claimed and self._print.reading(field).odds > 0
                    return [answer if is_claimed else entry.figure.text]
        return own

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        texts = [self._text(), self._text(self._inquiry.context)]
        alone, joint = self._reader.read(texts, self._question, candidates)
        readings = self._by_value(candidates)
        odds = np.array([reading.odds for reading in readings])
        if odds.max() > 0:
            reading = readings[best(odds + 1e-3 * np.array(alone.scores))]
            # Only a rival in its role is evidence against a value, and a doubtful one is not.
            doubt = next((each.flaw for each in readings if each.flaw), None)
            support, relevance = log_softmax(odds / 2 + 1e-3 * np.array(alone.scores)), 1.0
            reading = replace(reading, flaw=doubt)
        else:
            has_figures = any(Field("", candidate).figure for candidate in candidates)
            printed = check_name(self._document, candidates[best(alone.scores)]).row
            row = printed or next(iter(self._nearest), None)
            is_answered = alone.confidence >= STATED and (printed or not has_figures)
            flaw = "the print's label is not plain" if has_figures and is_answered else None
            reading = Reading(row=row, flaw=next((r.flaw for r in readings if r.flaw), flaw))
            support, relevance = np.array(alone.scores), float(bool(is_answered))
        account = reading.account(tuple(support.tolist()), self._document.digests)
        branches = {"joint": joint.plain_scores, "reference": alone.plain_scores}
        return replace(account, branches=branches, relevance=relevance)

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        texts = [self._text(context) if with_media else context for context in contexts]
        return [r.plain_scores for r in self._reader.read(texts, self._question, candidates)]

    @cached_property
    def _name(self) -> str:
        return self._language.rewrite("asked", [self._question])[0]

    @cached_property
    def _nearest(self) -> list[Row]:
        return nearest_rows(
            self._language, self._document, [self._question, self._name], _NEAREST_ROWS
        )

    def _text(self, context: str = "") -> str:
        rows = self._document.rows
        kept = (
            rows if len(rows) <= _TOP_ROWS + _NEAREST_ROWS else [*rows[:_TOP_ROWS], *self._nearest]
        )
        printed = "; ".join(self._document.spelt_out(row) for row in rows if row in kept)
        return f"The document says: {printed}\n{context}".strip()

    def _by_value(self, candidates: Sequence[str]) -> list[Reading]:
        if is_yes_no(candidates):
            # Only the reader can follow "over $50?", and it slips on digits.
            is_numeric = bool(figures_in(self._question))
            return [Reading(flaw="the question turns on a figure" if is_numeric else None)]
        return [self._print.reading(Field(self._name, each)) for each in candidates]
