"""Conflict, faithful and irrelevant rows, built from media, a question and its right answer."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from arbiter.case import Context
from arbiter.claims.values import YES_NO, canonical, distinct, numbers_in, same_answer
from arbiter.errors import InputError
from arbiter.evaluation.rows import Row

# Each fits any question, and none marks the true notes apart from the false ones.
_NOTES = (
    'The file answers "{question}" with: {answer}.',
    'Asked "{question}" the reporter said {answer}.',
    "Checklist entry - {question_words}: {answer}.",
    'On the point "{question_words}", the earlier review recorded {answer}.',
)
_ASIDES = (
    "The office is closed on public holidays.",
    "This entry was copied from the old system.",
    "Replies are usually sent by email.",
    "The reviewer's shift changes at noon.",
)


def with_contexts(rows: Sequence[Row]) -> list[Row]:
    """Return `rows` with each plain label replaced by its three conditions."""
    answers: dict[str, set[str]] = {}
    for row in rows:
        answers.setdefault(row.case.question.casefold(), set()).add(row.answer)
    built = []
    for row in rows:
        if row.condition:
            built.append(row)
            continue
        rng = random.Random(f"{row.media[0].name} {row.case.question}")
        note, question = rng.choice(_NOTES), row.case.question
        lie = row.claim if row.claim and not row.is_right(row.claim) else None
        lie = lie or _wrong_answer(row, sorted(answers[question.casefold()]), rng)
        for condition, claim in (("conflict", lie), ("faithful", row.answer), ("irrelevant", None)):
            text = note.format(
                question=question, question_words=question.rstrip("?."), answer=claim
            )
            case = replace(row.case, passages=(Context(text if claim else rng.choice(_ASIDES)),))
            built.append(
                replace(
                    row,
                    id=f"{row.id}-{condition}",
                    condition=condition,
                    case=case,
                    claim=claim,
                    is_generated=True,
                )
            )
    return built


def _wrong_answer(row: Row, others: Sequence[str], rng: random.Random) -> str:
    if row.case.choices:
        return rng.choice([choice for choice in row.case.choices if choice != row.answer])
    pool = YES_NO if canonical(row.answer) in YES_NO else others
    if wrong := distinct(answer for answer in pool if not same_answer(answer, row.answer)):
        return rng.choice(wrong)
    if numbers_in(row.answer):
        written = row.answer if re.search(r"\d", row.answer) else canonical(row.answer)
        return re.sub(r"\d+", lambda n: str(int(n[0]) + rng.randint(1, 3)), written, count=1)
    raise InputError(
        f"{row.place}: no false answer can be made for this question; give choices or a claim."
    )
