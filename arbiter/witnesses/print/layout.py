"""Phrases as the rows that a person reads across, each figure with the heading of its column."""

from collections.abc import Sequence

import numpy as np

from arbiter.witnesses.print.ocr import Phrase

_NEAR = 6  # Line heights within which a bent page is taken to slope alike.


def rows_of(phrases: Sequence[Phrase]) -> list[list[Phrase]]:
    """Group the phrases of one page into rows, from the top, each from the left."""
    if not phrases:
        return []
    middles = np.array([phrase.middle for phrase in phrases])
    widths = np.array([phrase.right - phrase.left for phrase in phrases])
    slopes = np.array([phrase.slope for phrase in phrases])
    centre = (min(p.left for p in phrases) + max(p.right for p in phrases)) / 2

    def level(phrase: Phrase) -> float:
        """Where its line crosses the middle of the page."""
        weights = widths**2 / (1 + ((middles - phrase.middle) / _NEAR / phrase.height) ** 4)
        slope = float(np.average(slopes, weights=weights))
        return phrase.middle + slope * (centre - (phrase.left + phrase.right) / 2)

    rows: list[list[tuple[float, Phrase]]] = []
    for at, phrase in sorted(((level(p), p) for p in phrases), key=lambda pair: pair[0]):
        if not rows or not _continues(rows[-1], at, phrase):
            rows.append([])
        rows[-1].append((at, phrase))
    return [sorted((phrase for _, phrase in row), key=lambda p: p.left) for row in rows]


def _continues(row: list[tuple[float, Phrase]], at: float, phrase: Phrase) -> bool:
    height = min(phrase.height, *(other.height for _, other in row))
    is_level = at - float(np.mean([level for level, _ in row])) < 0.55 * height
    return is_level and all(overlap(phrase, other) < height for _, other in row)


def overlap(first: Phrase, second: Phrase) -> float:
    """Return the width that two phrases share, which is negative if they stand apart."""
    return min(first.right, second.right) - max(first.left, second.left)
