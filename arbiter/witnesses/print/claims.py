"""Claims about a document: code compares each value in its role, and entailment judges the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from arbiter.claims.currencies import currencies_of
from arbiter.claims.fields import Field
from arbiter.claims.figures import figures_in
from arbiter.claims.sentences import clauses
from arbiter.claims.statement import Statement
from arbiter.evidence import leaning
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.naming import fields_of, is_asserted, is_plainly_named, may_be_money
from arbiter.witnesses.language.reading import AnswerReader
from arbiter.witnesses.posed import Posed, whether, yes_by
from arbiter.witnesses.print import wording
from arbiter.witnesses.print.currency import check_currency
from arbiter.witnesses.print.document import Document, Row
from arbiter.witnesses.print.figures import check_figure
from arbiter.witnesses.print.reading import Reading
from arbiter.witnesses.print.roles import role_of
from arbiter.witnesses.scores import log_odds

_NAMED = 80  # Out of 100.
_PAYING = 0.3  # The cosine from which a sentence may say how something was paid.


class Print:
    """The print in a case's pictures, and what it says of claims."""

    def __init__(self, language: Language, document: Document) -> None:
        self._language = language
        self._document = document

    def check(self, statements: Sequence[Statement]) -> list[list[Posed]]:
        """Return, for each statement of one passage, an account of each wrong value, or of all."""
        named = fields_of(self._language, statements)
        for statement, fields in zip(statements, named, strict=True):
            if all(field.sentence for field in fields) and self._document.has_pages:
                fields += self._payment(statement.wording, fields)
        read = [{field: self.reading(field) for field in fields} for fields in named]
        shown = [(f, r.row) for each in read for f, r in each.items() if r.odds > 0]
        for each in read:
            for field, reading in each.items():
                if (
                    reading.odds < 0
                    and field.sentence
                    and not self._is_meant(field, reading, shown)
                ):
                    each[field] = Reading()
        return [self._posed(s.wording, each) for s, each in zip(statements, read, strict=True)]

    def _payment(self, sentence: str, known: Sequence[Field]) -> list[Field]:
        """Find a way of paying, which has neither digits nor capitals to be known by."""
        parts = clauses(sentence)
        if self._language.embedder.similarity(["paid in cash or by card"], parts).max() < _PAYING:
            return []
        found = AnswerReader(self._language).answers([sentence], "What is the payment method?")
        new = [a for a in found if not figures_in(a) and all(f.value not in a for f in known)]
        return [
            Field("payment method", answer, sentence)
            for answer, kinds in zip(new, self._language.label("amount", new), strict=True)
            if log_odds(kinds, "cash", "card") > 0
        ]

    def silence(self, claim: str) -> Posed:
        """Return the account of a claim that the print does not settle."""
        return self._whole(claim, Reading())

    def reading(self, field: Field) -> Reading:
        """Return what the print says of one value."""
        language, document = self._language, self._document
        if (figure := field.figure) is None:
            return self._of_words(field)
        found = check_figure(language, document, field, figure)
        if found.odds > 0 and (time := field.time):  # It may be in another time zone.
            is_printed = any(entry.figure.matches(time) for entry in document.entries)
            return found if is_printed else Reading(row=found.row)
        if found.odds > 0 and figure.currencies:
            currency = check_currency(language, document, figure.currencies)
            return currency if currency.odds < 0 else found
        return found

    def _of_words(self, field: Field) -> Reading:
        language, document = self._language, self._document
        (kinds,) = language.label("party", [field.name])
        kind = max(kinds, key=kinds.__getitem__)
        if kind == "currency" and (codes := currencies_of(field.value)):
            return check_currency(language, document, codes)
        if kind == "seller" and math.exp(kinds[kind]) > 0.65:
            return wording.check_issuer(language, document, field.value)
        if kind not in ("status", "payment"):
            return wording.check_name(document, field.value)
        return wording.check_state(language, document, field.name, field.value, kind)

    def _is_meant(
        self, field: Field, reading: Reading, shown: Sequence[tuple[Field, Row | None]]
    ) -> bool:
        """Tell whether a value in prose, which the print does not show, is given as its own.

        A text that has the document's total right and names another sum is on another matter.
        """
        figure, rival = field.figure, Field("", reading.rival or "").figure
        # A date that is printed is likelier to have been misnamed than misplaced.
        is_printed_date = figure and figure.kind == "date" and reading.is_misplaced
        if is_printed_date and not is_plainly_named(self._language, field):
            return False
        is_bare = figure and not figure.is_amount and rival and rival.is_amount
        if is_bare and not may_be_money(self._language, field):
            return False
        if item := field.name.partition(" of ")[2]:
            # The model that names a list's values often slips to the neighbouring item.
            is_named = fuzz.partial_ratio(item.lower(), (field.sentence or "").lower()) > _NAMED
            if reading.is_misplaced or not is_named:
                return False
        role = role_of(self._language, field)
        for other, row in shown:
            is_alike = (other.figure and other.figure.kind) == (figure and figure.kind)
            is_same_place = (
                figure
                and row is reading.row
                and other.figure
                and rival
                and other.figure.matches(rival)
            )
            if is_alike and (is_same_place or role == role_of(self._language, other)):
                return False
        return is_asserted(self._language, field)

    def _posed(self, claim: str, read: dict[Field, Reading]) -> list[Posed]:
        if wrong := [(field, r) for field, r in read.items() if r.odds < 0]:
            return [self._disputed(claim, field, reading) for field, reading in wrong]
        whole = min(read.values(), key=lambda reading: reading.odds, default=Reading())
        if all(field.sentence for field in read):
            whole = self._of_prose(claim, read)
        if not whole.odds and not whole.flaw:
            whole = Reading(row=next((r.row for r in read.values() if r.odds > 0), None))
        return [self._whole(claim, whole)]

    def _whole(self, claim: str, reading: Reading) -> Posed:
        account = reading.account(yes_by(reading.odds), self._document.digests)
        return Posed(question=whether(claim), testimony=account, role="print")

    def _of_prose(self, claim: str, read: dict[Field, Reading]) -> Reading:
        """A sentence says more than its values, and they are no reason to believe the rest."""
        language, document = self._language, self._document
        if unsettled := [r for field, r in read.items() if field.figure and r.odds <= 0]:
            rest = [
                part.strip(" ,;")
                for part in clauses(claim)
                if " " in part.strip() and not figures_in(part)
            ]
            found = (
                wording.check_statement(
                    language, document, part, wording.nearest_rows(language, document, [part])
                )
                for part in rest
            )
            return next((reading for reading in found if reading.odds < 0), unsettled[0])
        shown = {field: reading.row for field, reading in read.items() if reading.odds > 0}
        known = " ".join(f"The {field.name} is {field.value}." for field in shown)
        # The reader is careless of digits, so it gets the values as code has confirmed them.
        bare = claim
        for field in shown:
            bare = bare.replace(field.value, "")
        rows = [
            r
            for r in wording.nearest_rows(language, document, [bare, *clauses(bare)])
            if r not in shown.values()
        ]
        whole = wording.check_statement(language, document, claim, rows, known)
        return replace(whole, row=next(iter(shown.values()))) if whole.odds > 0 and shown else whole

    def _disputed(self, claim: str, field: Field, reading: Reading) -> Posed:
        if reading.rival is None or reading.rival == field.value:
            return self._whole(claim, reading)
        candidates = (field.value, reading.rival)
        return Posed(
            question=f"What is the {field.title}?",
            claimed=field.value,
            candidates=candidates,
            testimony=reading.account(
                leaning(candidates, reading.rival, -reading.odds), self._document.digests
            ),
            is_whole=False,
            role="print",
        )
