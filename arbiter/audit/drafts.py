"""Records, reviews and policies as entries of the chain, and back."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from arbiter.audit.chain import Draft
from arbiter.audit.record import Delivery, Record, Review
from arbiter.audit.summaries import LONGEST_SOURCE
from arbiter.decision import Outcome

RECORD = TypeAdapter(Record)
REVIEW = TypeAdapter(Review)
DELIVERY = TypeAdapter(Delivery)
OPEN = "open"
STILL_HELD = "still_held"
"""The outcome of a review that judges a decision, and leaves its hold waiting."""


def of_record(record: Record, files: Sequence[bytes] = ()) -> Draft:
    """Return a decision's entry, with the media to keep."""
    decision = record.decision
    waits = decision.outcome is Outcome.UNRESOLVED or (decision.waits and not decision.shadow)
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


def of_stream(decision_id: str, reply: str, delivery: Delivery, subject: str | None) -> list[Draft]:
    """Return the entries of a reply that was streamed after its decision had been logged."""
    sent = DELIVERY.dump_json(delivery).decode()
    return [
        Draft(kind="reply", target=decision_id, subject=subject, body=reply),
        Draft(kind="delivery", target=decision_id, subject=subject, body=sent),
    ]


def of_mark(key: str, decision_id: str, conversation: str) -> Draft:
    """Return the entry by which `key` leads to a decision, and to its conversation.

    The key stands in the subject's place, where it is indexed and goes when the decision is erased.
    """
    return Draft(kind="mark", target=decision_id, subject=key, body=conversation)


def of_lift(decision_id: str) -> Draft:
    """Return the entry which says that a later decision has taken the place of a hold."""
    return Draft(kind="lift", target=decision_id, body="")


def of_use(decision_id: str, subject: str | None, calls: str) -> Draft:
    """Return the entry which says that a release has let its call through."""
    return Draft(kind="use", target=decision_id, subject=subject, body=calls)


def of_review(review: Review, subject: str | None, *, leaves_hold: bool = False) -> Draft:
    """Return a review's entry. Its note goes with the decision; its verdict and name stay."""
    return Draft(
        kind="review",
        time=review.time,
        target=review.decision_id,
        outcome=STILL_HELD if leaves_hold else "",
        facts={"reviewer": review.reviewer, "verdict": review.verdict},
        subject=subject,
        body=REVIEW.dump_json(review).decode(),
    )


def of_policy(revision: str, settings: str, text: str = "") -> Draft:
    """Return the entry that says what a revision stands for."""
    return Draft(kind="policy", id=revision, facts={"settings": settings, "text": text})
