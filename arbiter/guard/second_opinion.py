"""What the first witness left unsettled, put to a second one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from arbiter.case import Case, Context
from arbiter.claims.statement import Statement
from arbiter.claims.values import YES_NO
from arbiter.decision import Outcome, Status
from arbiter.evidence import Claim, Evidence, Testimony, Witness, leaning
from arbiter.gate.findings import PARTLY_CHECKED
from arbiter.guard.check import Check


def is_unsettled(check: Check, to_confirm: Collection[str]) -> bool:
    """Tell whether a check is worth a second opinion, and has had none."""
    evidence, verdict = check.evidence, check.verdict
    if evidence is None or evidence.other or check.events.failure or check.decision:
        return False
    is_wanted = any(
        finding.claim in to_confirm and finding.status is not Status.CONFIRMED
        for finding in verdict.findings
        if finding.cause != PARTLY_CHECKED
    )
    is_open = verdict.outcome in (Outcome.UNRESOLVED, Outcome.UNCHECKED)
    return is_open or (is_wanted and verdict.outcome is Outcome.OUT_OF_SCOPE)


def not_found(case: Case, statement: Statement) -> Evidence:
    """Return the evidence that a witness's silence on a statement amounts to."""
    even, modality = leaning(YES_NO, "yes", 0), "image" if case.pictures else "audio"
    account = Testimony(modality=modality, branches={"reference": even}, support=even)  # type: ignore[arg-type]
    scores = leaning(YES_NO, "yes")
    claim = Claim(
        passage=0, quote=statement.quote, wording=statement.wording, scores=scores, confidence=1
    )
    return Evidence(candidates=YES_NO, testimonies=(account,), claims=(claim,), posed=case.question)


def opinions(witness: Witness, checks: Sequence[Check]) -> Iterator[tuple[Check, Evidence]]:
    """Yield the witness's evidence on each check, for the claims as the first witness read them."""
    cases = [_case_for(check) for check in checks]
    witness.anticipate(cases)
    for check, case in zip(checks, cases, strict=True):
        first = check.evidence
        assert first is not None
        if not first.posed:
            second = witness.examine(case)
            if second.candidates == first.candidates:
                joint = next((t.branches["joint"] for t in first.testimonies), None)
                accounts = (
                    replace(t, branches={**t.branches, "joint": joint or t.support})
                    for t in second.testimonies
                )
                yield check, replace(first, testimonies=tuple(accounts), models=second.models)
        elif found := witness.check_claims(case):
            second = min(found, key=_lead_of_its_claim)
            # A verdict on one clause does not bear out the sentence.
            read = second.claims[0]
            is_whole = read.is_whole and read.quote.strip(" .") == case.passages[0].text.strip(" .")
            claims = (replace(c, scores=read.scores, is_whole=is_whole) for c in first.claims)
            yield check, replace(second, claims=tuple(claims))


def _case_for(check: Check) -> Case:
    assert check.evidence is not None
    if not check.evidence.posed:
        return replace(check.case, passages=(), choices=check.evidence.candidates)
    return replace(check.case, question="", passages=(Context(check.evidence.claims[0].words),))


def _lead_of_its_claim(evidence: Evidence) -> float:
    scores = evidence.claims[0].scores
    return evidence.testimonies[0].support[scores.index(max(scores))]
