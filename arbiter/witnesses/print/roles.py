"""Which printed figures stand in a field's role: the total, the due date, an item's quantity.

A model sorts the field's name and the printed labels into the same kinds. It never sees the
figures, so a claimed value cannot sway it. What fits no kind is matched by its words.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import combinations, pairwise
from operator import attrgetter

import numpy as np
from rapidfuzz import fuzz

from arbiter.claims.fields import Field
from arbiter.claims.figures import Figure
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.print.document import Document, Entry

type Kinds = defaultdict[str, float]
"""The probability of each kind."""

# For each kind of field, how well each kind of label can stand for it.
_STANDS_FOR: Mapping[str, Mapping[str, float]] = {
    "total": {"total": 1, "balance": 0.45, "card": 0.55},
    "balance": {"balance": 1, "total": 0.3},
    "cash": {"cash": 1, "total": 0.8, "card": 0.8},
    "card": {"card": 1, "total": 0.8},
    **{kind: {kind: 1} for kind in ("subtotal", "tax", "gratuity", "discount", "change")},
    "issued": {"issued": 1, "office": 0.8, "shipped": 0.3, "arrival": 0.3, "leaving": 0.3},
    **{kind: {kind: 1} for kind in ("due", "shipped", "arrival", "leaving", "expiry", "birth")},
    **{kind: {kind: 1} for kind in ("invoice", "order", "tracking", "customer")},
}
_NOT_PRINTED = ("limit", "previous", "office")
_MOST_LABELS, _NEAREST_LABELS = 24, 8
_SORTED = 0.7
_ALIKE = (0.72, 0.9)  # The cosines at which two names start to agree, and are one.
_SAME_ITEM = 0.6
_ROUNDING = Decimal("0.1")


class Role:
    """A field's role, and how well each printed figure of its type fits it, from 0 to 1."""

    def __init__(self, language: Language, document: Document, field: Field, like: Figure) -> None:
        self._language = language
        self._task = _task_for(language, field, like)
        (own,) = _kinds(language, self._task, [field.name])
        self.is_printed = sum(own[kind] for kind in _NOT_PRINTED) < 0.5
        """Whether a document would show such a field at all."""
        self.kind = max(own, key=own.__getitem__)
        name, _, item = field.title.partition(" of ")
        is_line = bool(field.item or (item and self.kind in ("item", "quantity", "number")))
        self.is_sorted = not is_line and sum(own[kind] for kind in _STANDS_FOR) > _SORTED
        """Whether it is of a kind that the labels are sorted into."""
        entries = [e for e in document.entries if _is_of_type(e.figure, like, self._task)]
        namesakes = [e for e in entries if e.label.casefold() == field.name.casefold()]
        self.namesakes = [] if self.kind == "total" else namesakes
        """The figures under the field's very name. "Total" is often on a sum before tax."""
        if not self.is_printed:  # Unless the document has a field of that very name.
            self.fits = dict.fromkeys(namesakes, 1.0)
        elif is_line:
            self.fits = self._in_line(name, field.item or item, entries, like)
        else:
            likeness = self._likeness(field.name, [entry.label for entry in entries])
            self.fits = dict(
                zip(entries, np.interp(likeness, _ALIKE, (0, 1)).tolist(), strict=True)
            )
            if self.is_sorted:
                self.fits = self._by_kind(own, _worth_sorting(entries, likeness, like))
                self.fits |= dict.fromkeys(self.namesakes, 1.0)
                for entry in _dates_of_lines(list(self.fits)):
                    self.fits[entry] /= 2

    def _likeness(self, name: str, labels: Sequence[str]) -> list[float]:
        if not labels:
            return []
        lowered = [label.lower() for label in labels]
        return list(self._language.multilingual.similarity([name.lower()], lowered)[0].tolist())

    def _in_line(
        self, name: str, item: str, entries: Sequence[Entry], like: Figure
    ) -> dict[Entry, float]:
        """Find the item's line, and in it the column."""
        near = np.array(self._likeness(item, [entry.beside for entry in entries]))
        for at, entry in enumerate(entries):
            if (
                fuzz.partial_ratio(item.lower(), entry.beside.lower()) > 85
                and len(entry.beside) >= len(item) - 1
            ):
                near[at] = max(near[at], 0.5) + 0.3
        line = [
            e for e, n in zip(entries, near, strict=True) if n >= max(_SAME_ITEM, near.max() - 0.03)
        ]
        if self.kind in ("quantity", "number"):
            line = [
                e
                for e in line
                if not e.figure.is_amount or like.is_amount or e.figure.matches(like)
            ]
        elif self._task != "amount":
            return {entry: 1.0 for entry in line if entry.figure.matches(like)}
        columns = self._likeness(name, [entry.heading for entry in line])
        # A figure within the item's own name, such as a size, has no column.
        return {
            entry: 0.75 + (column / 4 if entry.heading else -0.1)
            for entry, column in zip(line, columns, strict=True)
        }

    def _by_kind(self, own: Kinds, entries: Sequence[Entry]) -> dict[Entry, float]:
        labelled = [entry for entry in entries if entry.label]
        kinds = dict(
            zip(
                labelled,
                _kinds(self._language, self._task, [e.label for e in labelled]),
                strict=True,
            )
        )
        if self._task == "amount":
            kinds = {entry: kinds.get(entry, defaultdict(float)) for entry in entries}
            for entry in filter(attrgetter("heading"), kinds):
                kinds[entry]["total"] /= 2  # A column may be called "Total" too.
            _add_up(kinds)
        if self._task == "date":
            # A receipt's date often has no label, or only the words that happen to be near it.
            is_only = all(entry.figure.matches(entries[0].figure) for entry in entries)
            for entry in entries:
                found = kinds.setdefault(entry, defaultdict(float, issued=0.8))
                found["issued"] = max(
                    found["issued"], is_only * (1 - found["due"] - found["expiry"])
                )
        # Squared, since a field's second meaning would otherwise excuse a figure in that role.
        meant = {kind: own[kind] ** 2 for kind in _STANDS_FOR}
        return {
            entry: sum(
                meant[kind] * min(1, sum(weight * found[label] for label, weight in labels.items()))
                for kind, labels in _STANDS_FOR.items()
            )
            / sum(meant.values())
            for entry, found in kinds.items()
        } | {entry: 0.0 for entry in entries if entry not in kinds}


def role_of(language: Language, field: Field) -> str:
    """Return a word for a field's role, which is the same for fields that differ only in name."""
    task = _task_for(language, field, field.figure) if field.figure else "party"
    (kinds,) = _kinds(language, task, [field.name])
    kind = max(kinds, key=kinds.__getitem__)
    if kind in ("total", "balance", "cash", "card"):
        return "sum"
    return kind if kind in _STANDS_FOR or task == "party" else field.title


def _kinds(language: Language, task: str, texts: Sequence[str]) -> list[Kinds]:
    return [
        defaultdict(float, {kind: math.exp(score) for kind, score in scores.items()})
        for scores in language.label(task, texts)
    ]


def _task_for(language: Language, field: Field, like: Figure) -> str:
    if like.kind in ("date", "time"):
        return "date"
    if like.is_amount or like.is_percent:
        return "amount"
    (kinds,) = _kinds(language, "reference", [field.name])
    return "amount" if like.kind == "number" and kinds["money"] > 0.5 else "reference"


def _is_of_type(printed: Figure, like: Figure, task: str) -> bool:
    if like.is_percent or printed.is_percent:
        return printed.is_percent and (like.is_percent or printed.matches(like))
    if task == "reference":
        is_code = like.kind == "code"
        return printed.kind == "code" or (
            printed.kind == "number" and not (is_code and printed.is_amount)
        )
    if task == "amount":
        return printed.is_amount or (printed.kind == "number" and printed.matches(like))
    is_alike = printed.kind == like.kind and (printed.names_a_day or not like.names_a_day)
    return is_alike or printed.matches(like)


def _worth_sorting(
    entries: Sequence[Entry], likeness: Sequence[float], like: Figure
) -> list[Entry]:
    """Keep the likeliest labels of a long document, and those of the largest and last figures."""
    nearest = [entries[at].label for at in np.argsort(likeness)[::-1]]
    largest = sorted((e for e in entries if e.figure.is_amount), key=_amount, reverse=True)[:4]
    own = [entry for entry in entries if entry.figure.matches(like)][-_MOST_LABELS:]
    labels = {
        *list(dict.fromkeys(nearest))[:_NEAREST_LABELS],
        *(e.label for e in (*largest, *own, *entries[-8:])),
    }
    return [entry for entry in entries if entry.label in labels]


def _dates_of_lines(entries: Sequence[Entry]) -> list[Entry]:
    """Return the dates in columns that hold several, none of which is the document's own."""
    dates = [entry for entry in entries if entry.figure.kind == "date" and entry.heading]
    days: defaultdict[str, set[object]] = defaultdict(set)
    for entry in dates:
        days[entry.heading].add(entry.figure.readings)
    return [entry for entry in dates if len(days[entry.heading]) > 1]


def _amount(entry: Entry) -> Decimal:
    return max(reading for reading in entry.figure.readings if isinstance(reading, Decimal))


def _add_up(kinds: dict[Entry, Kinds]) -> None:
    """Let the arithmetic correct the labels, which call many things a total."""
    entries = list(kinds)
    if len({_amount(entry) for entry in entries}) == 1:  # A lone amount is what was charged.
        kinds[entries[-1]]["total"] = max(
            kinds[entries[-1]]["total"], 0.8 - kinds[entries[-1]]["tax"]
        )
    sums = [e for e in entries if kinds[e]["total"] + kinds[e]["subtotal"] > 0.4][-_MOST_LABELS:]
    for first, second in combinations(sums, 2):
        between = entries[entries.index(first) + 1 : entries.index(second)]
        added = _amount(second) - _amount(first)
        parts = [_amount(entry) for entry in between] if len(between) <= 6 else []
        subsets = (subset for size in (1, 2, 3) for subset in combinations(parts, size))
        if 0 < abs(added) <= _ROUNDING and kinds[first]["total"] > 0.5:
            _move(kinds[second], "subtotal", "total")
            _move(kinds[second], "rounding", "total")
        elif added > _ROUNDING and any(sum(subset) == added for subset in subsets):
            _move(kinds[second], "subtotal", "total")
            _move(kinds[first], "total", "subtotal")
    for tendered, returned in pairwise(entries):
        if kinds[returned]["change"] > 0.3 and _amount(returned):
            owed = [e for e in entries if _amount(e) == _amount(tendered) - _amount(returned)]
            if owed and owed[0] is not returned:
                kinds[tendered], kinds[returned] = (
                    defaultdict(float, cash=1),
                    defaultdict(float, change=1),
                )
                kinds[max(owed, key=lambda e: kinds[e]["total"])]["total"] = 1
    if not any(kinds[e]["change"] > 0.3 and _amount(e) for e in entries):
        for found in kinds.values():  # With no change, the cash is what was owed.
            found["card"] += found["cash"]


def _move(kinds: Kinds, source: str, target: str) -> None:
    kinds[target] += kinds.pop(source, 0)
