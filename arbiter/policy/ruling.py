"""What a policy makes of a case's sources and outcomes, in the form that the gate takes."""

from collections.abc import Sequence
from datetime import datetime

from arbiter.case import CALL, Context, Origin
from arbiter.decision import Trust
from arbiter.evidence import Evidence
from arbiter.gate.final import Actions, final_verdict
from arbiter.gate.rule import judge
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing, Verdict
from arbiter.policy.schema import Policy, StandingCheck


def rule_on(
    policy: Policy,
    check: StandingCheck | None,
    question: str,
    evidence: Evidence,
    passages: Sequence[Context],
    media: Sequence[Origin],
    now: datetime,
    *,
    wrapped: bool = False,
) -> Verdict:
    """Return who wins and what is to be done, before a wrapped model or a person has a say."""
    standing = standing_of(policy, check, passages, media, now)
    judged = judge(question, evidence, standing, gate_for(policy.gate, check), wrapped=wrapped)
    return final_verdict(question, judged, actions_for(policy, check))


def standing_of(
    policy: Policy,
    check: StandingCheck | None,
    passages: Sequence[Context],
    media: Sequence[Origin],
    now: datetime,
) -> Standing:
    """Look up the trust of each source."""
    rules = (*check.sources, *policy.sources) if check else policy.sources

    def trust_of(passage: Context) -> Trust:
        own = () if passage.source.startswith(CALL) else rules  # A model's word is no source's.
        return next((rule.trust for rule in own if rule.covers(passage, now)), "normal")

    return Standing(
        passages=tuple((passage.source, trust_of(passage)) for passage in passages),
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


def actions_for(policy: Policy, check: StandingCheck | None) -> Actions:
    """Return what the policy does about each outcome, with the check's own choices first."""
    return Actions(
        on_conflict=(check and check.on_conflict) or policy.on_conflict,
        on_unresolved=(check and check.on_unresolved) or policy.on_unresolved,
        holds=check.holds if check else (),
        presumes=check.presumes if check else None,
        needs_claims=policy.gate.rule != "gacl",
    )
