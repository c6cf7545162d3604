"""What a review may say, and what stands after several."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

from arbiter.audit.record import ANSWERS, Record, Review, ReviewVerdict
from arbiter.claims.values import same_answer
from arbiter.decision import Finding, Outcome, Status
from arbiter.errors import InputError

_LONGEST = 10_000
TRUTHS = ("true", "false")


def check(review: Review, record: Record) -> None:
    """Raise `InputError` for a review that is incomplete, or contradicts itself."""
    if review.verdict not in get_args(ReviewVerdict.__value__):
        raise InputError(f"A verdict is one of: {', '.join(get_args(ReviewVerdict.__value__))}.")
    if not review.reviewer:
        raise InputError("A review needs the reviewer's name.")
    if len(review.note) + len(review.answer or "") + len(review.reviewer) > _LONGEST:
        raise InputError(f"A review's note may have {_LONGEST:,} characters.")
    if review.claim is not None:
        if review.answer not in TRUTHS or review.verdict != verdict_on(
            finding_of(record, review.claim), review.answer
        ):
            raise InputError('A finding is upheld or overturned as "true" or "false", to match.')
    elif not is_coherent(review, record):
        does = "differs from" if review.verdict == "upheld" else "is"
        raise InputError(
            f"The right answer {does} the one that was decided, so the decision cannot be "
            f"{review.verdict}."
        )


def is_coherent(review: Review, record: Record) -> bool:
    """Tell whether a review's right answer fits its verdict."""
    decided = decided_answer(record)
    if not (review.answer and decided) or review.verdict in ANSWERS:
        return True
    return same_answer(review.answer, decided) == (review.verdict == "upheld")


def decided_answer(record: Record) -> str | None:
    """Return the answer that a decision stands for, if it settled on one."""
    decision = record.decision
    if decision.outcome is Outcome.AGREED:
        return decision.media_answer
    return record.ruling.winner if record.ruling and decision.outcome.has_winner else None


def finding_of(record: Record, claim: str) -> Finding:
    """Return a decision's finding on a claim. Raises `InputError`."""
    for finding in record.decision.findings:
        if finding.claim == claim:
            return finding
    raise InputError("The decision has no finding on that claim.")


def verdict_on(finding: Finding, truth: str | None) -> Literal["upheld", "overturned"]:
    """Return what it makes of a finding that its claim is "true" or "false"."""
    due = Status.CONFIRMED if truth == "true" else Status.CONTRADICTED
    return "upheld" if finding.status is due else "overturned"


def standing(reviews: Sequence[Review]) -> list[Review]:
    """Return the last word on each decision, each finding and each hold, oldest first."""
    return list({matter_of(review): review for review in reviews}.values())


def matter_of(review: Review) -> tuple[str, str | None, bool]:
    """Equal for reviews of which the later replaces the earlier."""
    return review.decision_id, review.claim, review.verdict in ANSWERS


def is_repeat(review: Review, earlier: Sequence[Review]) -> bool:
    """Tell whether the very same review already stands."""
    return any(replace(each, time=review.time) == review for each in standing(earlier))
