"""A policy applied to evidence. Live calls, replays and a policy's tests all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from arbiter.case import Context, Origin
from arbiter.claims.values import same_answer
from arbiter.decision import Action, Outcome
from arbiter.evidence import Evidence
from arbiter.gate.reasons import unmentioned
from arbiter.gate.rule import judge
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing, Verdict
from arbiter.policy.schema import Policy, StandingCheck

_RELEASING = (Outcome.AGREED, Outcome.TEXT_WINS)


def rule_on(
    policy: Policy,
    check: StandingCheck | None,
    evidence: Evidence,
    passages: Sequence[Context],
    media: Sequence[Origin],
    now: datetime,
    *,
    wrapped: bool = False,
) -> Verdict:
    """Return who wins and what is to be done about it."""
    standing = standing_of(policy, check, passages, media, now)
    verdict = judge(evidence, standing, gate_for(policy.gate, check), wrapped=wrapped)
    return acted_on(policy, check, verdict)


def standing_of(
    policy: Policy,
    check: StandingCheck | None,
    passages: Sequence[Context],
    media: Sequence[Origin],
    now: datetime,
) -> Standing:
    """Look up the trust of each source."""
    rules = (*check.sources, *policy.sources) if check else policy.sources
    return Standing(
        passages=tuple(
            (passage.source, next((r.trust for r in rules if r.covers(passage, now)), "normal"))
            for passage in passages
        ),
        written={at: p.written_at for at, p in enumerate(passages) if p.written_at},
        distrusted_media=frozenset(
            origin.digest
            for origin in media
            if any(rule.covers(origin, now) for rule in policy.distrust_media)
        ),
    )


def gate_for(gate: GateSettings, check: StandingCheck | None) -> GateSettings:
    """Return the gate's settings with the check's own bars first."""
    if check is None or not check.bars:
        return gate
    rest = {answer: bar for answer, bar in gate.bars.items() if answer not in check.bars}
    return gate.model_copy(update={"bars": {**check.bars, **rest}})


def acted_on(policy: Policy, check: StandingCheck | None, verdict: Verdict) -> Verdict:
    """Give a verdict the action and the held tools that its outcome calls for."""
    on_conflict = (check and check.on_conflict) or policy.on_conflict
    outcome = verdict.outcome
    action: Action = "pass"
    if outcome is Outcome.UNRESOLVED:
        action = (check and check.on_unresolved) or policy.on_unresolved
    elif outcome is Outcome.TEXT_WINS:  # The policy has settled it: nobody need be stopped.
        action = "repair" if on_conflict == "repair" else "annotate"
    elif outcome is Outcome.MEDIA_WINS:
        action = on_conflict if verdict.conflicts or policy.gate.rule == "gacl" else "repair"
    holds = check.holds if check and outcome not in _RELEASING else ()
    if check and (reason := _surprise(check, verdict)):
        return replace(verdict, action=action, holds=check.holds, reason=reason)
    if (action, holds) == (verdict.action, verdict.holds):
        return verdict
    return replace(verdict, action=action, holds=holds)


def _surprise(check: StandingCheck, verdict: Verdict) -> str | None:
    """Say so if the text is silent, and the media is not as the check's tools presume."""
    shown, testimony = verdict.media_answer, verdict.testimony
    is_silent = verdict.outcome is Outcome.AGREED and verdict.is_unmentioned
    if is_silent and check.presumes and shown and testimony:
        return None if same_answer(shown, check.presumes) else unmentioned(testimony, shown)
    return None
