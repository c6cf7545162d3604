"""Counts, which a small model gets wrong more often than anything else that it sees."""

from collections.abc import Sequence

from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds

DOUBT = 1.0
"""The lead over a claimed count, in log-odds, up to which the model's own settles nothing."""

_KINDS = {
    "count": "a count of how many things there are",
    "label": "a number that names something, like a room or a route",
    "amount": "a price, a time or a measurement",
}
_COUNTS = -3.5


def counting_questions(language: Language, texts: Sequence[str]) -> list[str | None]:
    """Return the plainest question for what each text counts, or None if it counts nothing."""
    kinds = language.choose(
        [f'"{text}"\nWhat kind of number is this about?' for text in texts], _KINDS
    )
    counting = [
        text for text, kind in zip(texts, kinds, strict=True) if log_odds(kind, "count") > _COUNTS
    ]
    things = dict(zip(counting, language.rewrite("counted", counting), strict=True))
    return [
        f"How many {things[t]} are there in the picture?" if things.get(t) else None for t in texts
    ]
