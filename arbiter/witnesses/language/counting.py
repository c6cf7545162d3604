"""Requests to count, which a small model follows far better in their plainest form."""

import re
from collections.abc import Callable

from arbiter.witnesses.language.assertions import AssertionParser
from arbiter.witnesses.language.wording import how_many

_COUNTING = re.compile(r"\b(?:count|how many|number of|tally|quantity|qty)\b")
_CONDITION = re.compile(
    r" (?:with|without|that|which|who|\w+ing|(?:are|is) (?!there|in |visible|shown)\w+"
    r"|\w+ (?:the|a) (?!photo|picture|image|frame|shot|scene)\w+)\b"
)


def plain_count(question: str, parser: Callable[[], AssertionParser]) -> str | None:
    """Return "How many bowls ...?" for "Bowl count?", unless that would drop a condition."""
    question = question.casefold()
    if question.startswith("how many") or not _COUNTING.search(question):
        return None
    things = [each.thing for each in parser().parse([question])[0].assertions if each.thing]
    if not things or _CONDITION.match(question.partition(things[-1])[2]):
        return None
    return how_many(things[-1])
