"""Earlier calls' holds, carried on as checks after their media or notes have left the messages."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from arbiter.audit.record import Record
from arbiter.case import ASSISTANT, Case, Context
from arbiter.claims.values import is_absence
from arbiter.decision import TRUSTED, Outcome
from arbiter.gate.final import Events
from arbiter.gate.reasons import cause_in
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.plan import Plan
from arbiter.policy.ruling import standing_of


def is_checked_again(record: Record, plan: Plan) -> bool:
    """Tell whether this call makes the same standing check, on all that the record rests on."""
    scopes = [
        (scope, check)
        for scope in plan.scopes
        for check in scope.checks
        if check.standing and check.standing.id == record.decision.check
    ]
    in_view = {origin.digest for _, check in scopes for origin in check.origins}
    if record.unread:
        in_view.update(reference for scope, _ in scopes for reference in scope.references())
    text = "\n".join(passage.text for _, check in scopes for passage in check.case.passages)
    quotes = (c.quote for c in record.decision.conflicts if c.source != ASSISTANT)
    return (
        bool(scopes)
        and in_view >= {*(origin.digest for origin in record.media), *record.unread}
        and all(quote in text for quote in quotes)
    )


def carried(record: Record, checker: Checker, call: str, passages: Sequence[Context]) -> Check:
    """Return a record as a check of this call, in which a source that is trusted enough may win."""
    policy, decision = checker.policy, record.decision
    check = Check(
        policy=policy,
        case=Case(question=decision.question, choices=record.choices, passages=record.passages),
        call=call,
        standing=policy.check_for(decision.question, decision.check),
        is_asked=False,
        wrapped=True,
        earlier=record,
        unread=record.unread,
        evidence=record.evidence,
        events=Events(
            is_carried=True,
            failure=cause_in(decision.reason) if decision.outcome is Outcome.UNCHECKED else None,
        ),
    )
    trust = standing_of(policy, check.standing, passages, (), check.time).passages
    trusted = tuple(
        passage
        for passage, (_, level) in zip(passages, trust, strict=True)
        if level in TRUSTED and passage not in record.passages
    )
    if trusted and check.standing and (evidence := record.evidence):
        with suppress(Exception):  # A witness that cannot read without the media lifts nothing.
            case = Case(question=decision.question, choices=evidence.candidates, passages=trusted)
            read = checker.witness.examine(case).claims
            new = (replace(claim, passage=len(record.passages) + claim.passage) for claim in read)
            check.case = replace(check.case, passages=(*record.passages, *trusted))
            check.evidence = replace(evidence, claims=(*evidence.claims, *new))
    return check


def outweigh(checks: Sequence[Check]) -> None:
    """What is clearly there in one medium is there, however little of it the others show."""
    shown = {
        check.standing.id
        for check in checks
        if check.standing
        and check.verdict.outcome is Outcome.AGREED
        and not check.verdict.holds
        and not is_absence(check.verdict.media_answer or "no")
    }
    for check in checks:
        if check.standing and check.standing.id in shown and check.verdict.holds:
            verdict = check.verdict
            if verdict.outcome is not Outcome.UNCHECKED and is_absence(
                verdict.media_answer or "no"
            ):
                check.note(is_outweighed=True)
