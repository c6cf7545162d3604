"""Tools and replies that wait for a person, and the releases that people have given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from arbiter.audit.labels import Labels
from arbiter.audit.log import AuditLog
from arbiter.audit.record import Record
from arbiter.decision import Conflict, Decision
from arbiter.errors import RefusedError
from arbiter.gate import reasons
from arbiter.guard.check import Check
from arbiter.policy.rules import matches

_MOST_CITED = 200


@dataclass(frozen=True)
class Hold:
    """Why something may not go ahead."""

    message: str
    """Written for the agent, which can act on it."""
    decisions: tuple[Decision, ...]


def held_tools(names: Sequence[str], decisions: Sequence[Decision]) -> Mapping[str, Hold]:
    """Return the hold on each of the named tools that a decision keeps from running."""
    holds = {}
    for name in names:
        if causes := tuple(d for d in decisions if any(matches(name, tool) for tool in d.holds)):
            message = (
                f"The tool {name} was not run, and will be refused until a person releases it. "
                f"{_explained(causes)}"
            )
            holds[name] = Hold(message, causes)
    return holds


def held_reply(decisions: Sequence[Decision], *, can_ask: bool) -> Hold | None:
    """Return the hold on a whole reply. Raises `RefusedError` if nobody can or may release it."""
    blocked = tuple(decision for decision in decisions if decision.action == "block")
    held = tuple(decision for decision in decisions if decision.action == "hold")
    if blocked:
        raise RefusedError(f"The policy blocks this call. {_explained(blocked)}", tuple(decisions))
    message = f"The policy holds this call until a person releases it. {_explained(held)}"
    if held and not can_ask:
        raise RefusedError(message, tuple(decisions))
    return Hold(message, held) if held else None


def apply_releases(
    checks: Sequence[Check], cited: Sequence[str], log: AuditLog, labels: Labels
) -> None:
    """Lift the hold of each check whose very conflict a person released in a cited decision."""
    waiting = [
        c for c in checks if c.decision is None and (c.verdict.holds or c.verdict.action == "hold")
    ]
    if not waiting or not cited:
        return
    latest = {review.decision_id: review for review in log.reviews(*cited[-_MOST_CITED:])}
    for review in latest.values():
        if review.verdict == "released":
            record = log.get(review.decision_id)
            for check in waiting:
                if record.subject == labels.subject and _is_same_conflict(check, record):
                    verdict = check.verdict
                    check.verdict = replace(
                        verdict,
                        action="annotate" if verdict.action == "hold" else verdict.action,
                        holds=(),
                        reason=reasons.released(verdict.reason, review.reviewer),
                    )


def _is_same_conflict(check: Check, record: Record) -> bool:
    def quotes(conflicts: Sequence[Conflict]) -> set[str]:
        return {conflict.quote for conflict in conflicts if conflict.source != "assistant"}

    return (
        check.case.question == record.decision.question
        and (bool(record.media) or check.verdict.reason == record.decision.reason)
        and {o.digest for o in check.case.origins} == {o.digest for o in record.media}
        and quotes(check.verdict.conflicts) <= quotes(record.decision.conflicts)
    )


def _explained(decisions: Sequence[Decision]) -> str:
    return " ".join(f"{decision.reason} (decision {decision.id})" for decision in decisions)
