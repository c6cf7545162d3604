"""Counts, which a small model gets wrong more often than anything else that it sees."""

from collections.abc import Sequence

from arbiter.witnesses.language.interface import Language

DOUBT = 1.0
"""The lead over a claimed count, in log-odds, up to which the model's own settles nothing."""


def counting_questions(language: Language, texts: Sequence[str]) -> list[str | None]:
    """Return the plainest question for what each text counts, or None if it counts nothing."""
    return [
        None if things in ("none", "") else f"How many {things} are there in the picture?"
        for things in language.rewrite("counted", texts)
    ]
