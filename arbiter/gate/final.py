"""The final verdict on one check. Every way of guarding gets it from the one function here."""

from dataclasses import dataclass, replace

from arbiter.claims.values import same_answer
from arbiter.decision import Action, Outcome, Status
from arbiter.gate import reasons
from arbiter.gate.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Actions:
    """What the policy does about each outcome."""

    on_conflict: Action
    on_unresolved: Action
    holds: tuple[str, ...] = ()
    presumes: str | None = None
    needs_claims: bool = True
    """Whether a conflict takes a claim. Under GACL, two different answers are enough."""


@dataclass(frozen=True, kw_only=True)
class Events:
    """What happened to a check, apart from the evidence."""

    failure: str | None = None
    """Why it could not run to its end."""
    unrepaired: str | None = None
    """How a wrapped model failed to side with the winner, as a clause."""
    is_untouched: bool = False
    """Whether a wrapped model got the request as it came, and was not asked again."""
    is_carried: bool = False
    """Whether it was made in an earlier call, and now bears only on tools."""
    is_outweighed: bool = False
    """Whether other media clearly shows what this media lacks."""
    suspect_tools: tuple[str, ...] = ()
    """The tools that were called with an overruled value."""
    unconfirmed_tools: tuple[str, ...] = ()
    """The tools that need its claim confirmed, which it is not."""
    answers: tuple[str | None, str | None] | None = None
    """A wrapped model's first answer, and the one that stands. Both None if it was streamed."""
    released_by: str | None = None


_NOTHING = Events()


def final_verdict(
    question: str, judged: Verdict, actions: Actions, events: Events = _NOTHING
) -> Verdict:
    """Return the outcome, answer, action and held tools that follow from all that is known."""
    verdict = _with_outcome(judged, events)
    action = _action(verdict, actions)
    if events.is_carried or (events.is_untouched and action == "repair"):
        action = "pass"
    holds: tuple[str, ...] = ()
    reason = verdict.reason
    if actions.holds and (why := _why_held(question, verdict, actions)):
        holds, reason = (
            ((), reasons.outweighed(reason)) if events.is_outweighed else (actions.holds, why)
        )
    if events.unconfirmed_tools:
        reason = reasons.unconfirmed(reason)
    holds = tuple(dict.fromkeys((*holds, *events.suspect_tools, *events.unconfirmed_tools)))
    if events.released_by is not None:
        action, holds = "annotate" if action == "hold" else action, ()
        reason = reasons.released(reason, events.released_by)
    unguarded, answer = events.answers or (verdict.unguarded_answer, verdict.answer)
    if verdict.outcome.has_winner and answer is not None:
        answer = verdict.answer
    return replace(
        verdict,
        action=action,
        holds=holds,
        reason=reason,
        answer=answer,
        unguarded_answer=unguarded,
    )


def _with_outcome(judged: Verdict, events: Events) -> Verdict:
    if cause := events.failure:
        findings = (replace(f, status=Status.UNCHECKED, cause=cause) for f in judged.findings)
        reason = reasons.unchecked(cause)
        return Verdict(outcome=Outcome.UNCHECKED, reason=reason, findings=tuple(findings))
    if events.unrepaired:
        reason = reasons.unrepaired(judged.reason, events.unrepaired)
        return replace(judged, outcome=Outcome.UNRESOLVED, reason=reason)
    return judged


def _action(verdict: Verdict, actions: Actions) -> Action:
    if verdict.outcome is Outcome.UNRESOLVED:
        return actions.on_unresolved
    if verdict.outcome is Outcome.TEXT_WINS:  # The policy has settled it: nobody need be stopped.
        return "repair" if actions.on_conflict == "repair" else "annotate"
    if verdict.outcome is Outcome.MEDIA_WINS:
        return actions.on_conflict if verdict.conflicts or not actions.needs_claims else "repair"
    return "pass"


def _why_held(question: str, verdict: Verdict, actions: Actions) -> str | None:
    """Return the reason, unless firm evidence or a winning source is as the tools presume."""
    shown, testimony = verdict.media_answer, verdict.testimony

    def is_presumed(answer: str | None) -> bool:
        return not actions.presumes or same_answer(answer or "", actions.presumes)

    if verdict.outcome is Outcome.TEXT_WINS and is_presumed(verdict.answer):
        return None
    if verdict.outcome is not Outcome.AGREED or not (shown and testimony):
        return verdict.reason
    if not is_presumed(shown):
        return reasons.unexpected(testimony, question, shown)
    return None if verdict.is_firm else reasons.too_weak_to_lift(testimony, question, shown)
