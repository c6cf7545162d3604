"""The logged history, decided again under another policy from its stored scores."""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter
from arbiter.audit.record import Ruling
from arbiter.case import Context, Origin
from arbiter.decision import Outcome
from arbiter.errors import InputError
from arbiter.evidence import Evidence
from arbiter.policy.ruling import rule_on
from arbiter.policy.schema import Models, Policy, StandingCheck


@dataclass(frozen=True)
class Change:
    """A decision that would have gone otherwise."""

    id: str
    question: str
    before: Ruling
    after: Ruling
    reason: str


@dataclass
class Replay:
    """What a policy would have made of the past."""

    scope: str | None
    """The policy whose decisions were replayed; None for all."""
    replayed: int = 0
    changed: int = 0
    transitions: Counter[str] = field(default_factory=Counter)
    examples: list[Change] = field(default_factory=list)
    not_replayable: Counter[str] = field(default_factory=Counter)
    """How many decisions, for each cause."""
    unscored_checks: list[str] = field(default_factory=list)
    """The policy's checks for which the log holds no scores."""


@dataclass(frozen=True, kw_only=True)
class _Decision:
    id: str
    time: datetime
    question: str
    outcome: Outcome
    check: str | None = None


@dataclass(frozen=True, kw_only=True)
class _Record:
    """The fields of a record that a ruling rests on. Parsing no others halves the time."""

    decision: _Decision
    policy_revision: str
    media: tuple[Origin, ...]
    passages: tuple[Context, ...]
    evidence: Evidence | None
    ruling: Ruling | None = None
    wrapped: bool = False


_RECORD = TypeAdapter(_Record)
# A policy that keeps to the default model can be replayed on the scores of an earlier default.
_FORMER_DEFAULTS = {"reader": "google/flan-t5-base"}


def replay(
    log: AuditLog,
    policy: Policy,
    *,
    of: str | None = None,
    since: datetime | None = None,
    examples: int = 20,
) -> Replay:
    """Replay the decisions of the policy named `of`: by default its namesake's, or else all."""
    scope = log.policy_named(of) if of else None
    with suppress(InputError):
        scope = scope or log.policy_named(policy.name)
    wanted = Filter(policy=scope, since=since)
    result = Replay(scope, not_replayable=+Counter({"it was erased": log.count_erased(wanted)}))

    @cache
    def former_checks(revision: str) -> dict[str | None, Any]:
        return {c["id"]: c for c in json.loads(log.policy(revision)[0] or "{}").get("checks", ())}

    @cache
    def other_models(revision: str) -> set[str]:
        used = json.loads(log.policy(revision)[0] or "{}").get("models", {})
        for role, former in _FORMER_DEFAULTS.items():
            default = getattr(Models(), role)
            if used.get(role) == former and getattr(policy.models, role) == default:
                used[role] = default
        return {role for role, name in policy.models if used.get(role) != name}

    scored = set()
    with log.database.explained("read"):
        for record in map(_RECORD.validate_json, log.bodies(wanted)):
            decision, evidence = record.decision, record.evidence
            check = None if evidence and evidence.posed else policy.check_for(decision.question)
            check = check if check and check.applies_to(record.media) else None
            if evidence is None and decision.outcome is Outcome.OUT_OF_SCOPE:
                result.replayed += 1  # No claim was found, under any policy.
            elif evidence is None or record.ruling is None:
                result.not_replayable["the check did not run, so it has no scores"] += 1
            elif roles := _affected(other_models(record.policy_revision), evidence):
                result.not_replayable[f"its scores are from another {min(roles)} model"] += 1
            elif _asks_otherwise(
                policy, check, former_checks(record.policy_revision).get(decision.check)
            ):
                result.not_replayable["its check now has another question, choices or media"] += 1
            else:
                verdict = rule_on(
                    policy,
                    check,
                    decision.question,
                    evidence,
                    record.passages,
                    record.media,
                    decision.time,
                    wrapped=record.wrapped,
                )
                scored.add(check and check.id)
                result.replayed += 1
                if (after := Ruling.of(verdict)) != record.ruling:
                    result.changed += 1
                    result.transitions[f"{_named(record.ruling)} -> {_named(after)}"] += 1
                    if len(result.examples) < examples:
                        result.examples.append(
                            Change(
                                decision.id, decision.question, record.ruling, after, verdict.reason
                            )
                        )
    result.unscored_checks = [check.id for check in policy.checks if check.id not in scored]
    return result


def _asks_otherwise(
    policy: Policy, check: StandingCheck | None, former: Mapping[str, Any] | None
) -> bool:
    """Tell whether the check that made a decision, given as it then was, would need new scores."""
    if former is None or check is None:
        return former is not None and any(own.id == former["id"] for own in policy.checks)
    return check.choices != tuple(former["choices"])


def _affected(changed: set[str], evidence: Evidence) -> set[str]:
    """A native audio model takes the place of the speech and sound models."""
    hears = not {"speech", "sound"}.isdisjoint(evidence.models)
    return changed and changed & {*evidence.models, *["audio"] * hears}


def _named(ruling: Ruling) -> str:
    holds = f", holds {' '.join(ruling.holds)}" if ruling.holds else ""
    return f"{ruling.outcome} ({ruling.action}{holds})"
