"""Records, reviews and policies as entries of the chain, and back."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from arbiter.audit.chain import CONTRADICTED, Draft
from arbiter.audit.record import Record, Review
from arbiter.decision import Outcome

RECORD = TypeAdapter(Record)
REVIEW = TypeAdapter(Review)
OPEN = "open"
_NAME = 200  # Characters of a source's name that are indexed. The record has all of it.


def of_record(record: Record, files: Sequence[bytes] = ()) -> Draft:
    """Return a decision's entry, with the media to keep."""
    decision = record.decision
    waits = decision.outcome is Outcome.UNRESOLVED or decision.action == "hold" or decision.holds
    return Draft(
        kind="decision",
        id=decision.id,
        time=decision.time,
        policy=decision.policy,
        outcome=decision.outcome.value,
        queue=OPEN if waits else "",
        facts={
            "revision": record.policy_revision,
            "action": decision.action,
            "sources": sorted({passage.source[:_NAME] for passage in record.passages} - {""}),
            CONTRADICTED: sorted({conflict.source[:_NAME] for conflict in decision.conflicts}),
        },
        subject=record.subject,
        body=RECORD.dump_json(record).decode(),
        files=files,
    )


def of_review(review: Review, subject: str | None) -> Draft:
    """Return a review's entry. Its note goes with the decision; its verdict and name stay."""
    return Draft(
        kind="review",
        time=review.time,
        target=review.decision_id,
        facts={"reviewer": review.reviewer, "verdict": review.verdict},
        subject=subject,
        body=REVIEW.dump_json(review).decode(),
    )


def of_policy(revision: str, settings: str, text: str = "") -> Draft:
    """Return the entry that says what a revision stands for."""
    return Draft(kind="policy", id=revision, facts={"settings": settings, "text": text})
