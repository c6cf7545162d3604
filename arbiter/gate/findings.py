"""What a verdict means for each claim in its evidence."""

from collections.abc import Iterator, Sequence

from arbiter.case import ASSISTANT, Context
from arbiter.claims.sentences import LONGEST
from arbiter.decision import Finding, Observation, Outcome, Status
from arbiter.evidence import STATED, Evidence, best
from arbiter.gate.rule import heeded, is_settled_by
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing, Verdict

PARTLY_CHECKED = "only the part of it that answers the question was checked"


def findings_of(
    question: str, evidence: Evidence, verdict: Verdict, standing: Standing, settings: GateSettings
) -> Iterator[Finding]:
    """Yield a finding for each claim. The model's own earlier replies make none."""
    if (testimony := verdict.testimony) is None:
        return
    words = testimony.observed or testimony.transcript
    if not words and verdict.media_answer:
        words = f"{question} {verdict.media_answer.capitalize()}."
    seen = Observation(
        words=words or "",
        media=testimony.media,
        span=testimony.span,
        speaker=testimony.speaker,
        page=testimony.page,
        box=testimony.box,
    )
    disputed = {
        (conflict.passage, conflict.quote, conflict.claim) for conflict in verdict.conflicts
    }
    for claim in heeded(evidence, standing):
        source = standing.passages[claim.passage][0]
        answer = evidence.candidates[best(claim.scores)]
        status, cause = Status.NOT_FOUND, testimony.flaw
        if (claim.passage, claim.quote, answer) in disputed:
            status, cause = Status.CONTRADICTED, None
        elif claim.confidence < STATED:
            continue
        elif verdict.outcome is Outcome.UNCHECKED:
            status, cause = Status.UNCHECKED, testimony.obstacle or evidence.gap
        elif answer == verdict.media_answer and not claim.is_whole:
            status, cause = Status.UNCHECKED, PARTLY_CHECKED
        elif answer == verdict.media_answer and is_settled_by(testimony, settings):
            status = Status.CONFIRMED
        if source != ASSISTANT:
            yield Finding(
                quote=claim.quote,
                claim=claim.words,
                source=source,
                status=status,
                evidence=seen if words and status is not Status.UNCHECKED else None,
                cause=cause,
                witness=testimony.witness,
            )


def unread(passages: Sequence[Context], standing: Standing) -> Iterator[Finding]:
    """Yield a finding for each passage, whose claims are not known, quoting how it starts."""
    for passage, (source, trust) in zip(passages, standing.passages, strict=True):
        if trust != "ignore" and source != ASSISTANT:
            quote = passage.text.strip()[:LONGEST]
            yield Finding(quote=quote, claim=quote, source=source, status=Status.UNCHECKED)
