"""Records, reviews and policies as entries of the chain, and back."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from arbiter.audit.chain import Draft
from arbiter.audit.record import Record, Review
from arbiter.audit.summaries import LONGEST_SOURCE
from arbiter.decision import Outcome

RECORD = TypeAdapter(Record)
REVIEW = TypeAdapter(Review)
OPEN = "open"


def of_record(record: Record, files: Sequence[bytes] = ()) -> Draft:
    """Return a decision's entry, with the media to keep."""
    decision = record.decision
    waits = decision.outcome is Outcome.UNRESOLVED or decision.action == "hold" or decision.holds
    sources = {p.source[:LONGEST_SOURCE]: False for p in record.passages if p.source}
    sources |= {c.source[:LONGEST_SOURCE]: True for c in decision.conflicts if c.source}
    return Draft(
        kind="decision",
        id=decision.id,
        time=decision.time,
        policy=decision.policy,
        outcome=decision.outcome.value,
        queue=OPEN if waits else "",
        target=decision.call or "",
        facts={"revision": record.policy_revision, "action": decision.action},
        sources=dict(sorted(sources.items())),
        subject=record.subject,
        body=RECORD.dump_json(record).decode(),
        files=files,
    )


def of_reply(decision_id: str, reply: str, subject: str | None) -> Draft:
    """Return the entry of a reply that was streamed after its decision had been logged."""
    return Draft(kind="reply", target=decision_id, subject=subject, body=reply)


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
