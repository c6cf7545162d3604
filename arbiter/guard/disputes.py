"""Whether a wrapped model's replies side with the winners, and what to ask it again."""

from collections.abc import Hashable

from arbiter.decision import Outcome
from arbiter.gate import reasons
from arbiter.guard import repair
from arbiter.guard.arguments import Arguments, losing_side
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.conversations import Request
from arbiter.guard.plan import Plan
from arbiter.guard.repair import Repair
from arbiter.guard.replies import Attempt
from arbiter.guard.steps import Fate, Step
from arbiter.intake.messages import Withdrawal


class Disputes:
    """The conflicts of one call that the policy wants repaired: in its notes, and its arguments."""

    def __init__(self, checker: Checker, plan: Plan, request: Request, last: Step) -> None:
        self.attempts: list[Attempt] = []
        self._checker, self._plan, self._request, self._last = checker, plan, request, last
        self._sources: dict[Check, set[Withdrawal]] = {}

    def add(self, attempt: Attempt) -> None:
        """Read the side that a reply takes in each check."""
        checks = [check for check in self._plan.checks if check.decision is None]
        asked = [check for check in checks if check.is_asked]
        earlier = self.attempts[0].said if self.attempts else None
        for each in attempt.arguments if self.attempts else ():
            each.follow(self.attempts[0].arguments)
        for check in checks:
            with self._checker.excusing(check):
                attempt.stances[check] = attempt.stance(
                    check, asked, self._checker.witness, earlier
                )
        for check in repair.overruling(checks):
            self._sources[check] = repair.withdrawals(self._request, [check])
        for check, arguments in attempt.overruled.items():
            values, notes = arguments.disputed_in(check), self._notes_behind(check, attempt)
            copied = {statement for note in notes for statement in self._sources[note]}
            self._sources[check] = copied or repair.holding(self._request, self._plan, values)
        self.attempts.append(attempt)

    def repair(self) -> Repair | None:
        """Return what to ask again, unless the first reply is sound or asking has been tried."""
        first, request = self.attempts[0], self._request
        if all(map(self._was_tried, self._astray(first).values())):
            return None
        unsourced = [c.verdict.conflicts[0].quote for c in first.overruled if not self._sources[c]]
        withdrawals = self._last.withdrawals(Fate.REPAIRED, Fate.UNMOVED).union(
            *self._sources.values()
        )
        withdrawals -= self._last.withdrawals(Fate.UPHELD)
        if unsourced:
            return Repair.of(request.conversation, withdrawals, reasons.disputed(unsourced))
        if first.overruled:
            return Repair.of(request.conversation, withdrawals)
        return repair.repaired(request, self._plan.checks, withdrawals)

    def best(self) -> Attempt:
        """Return the second reply if it mends something and spoils nothing, or else the first."""
        first, last = self.attempts[0], self.attempts[-1]
        return last if self._astray(last).keys() < self._astray(first).keys() else first

    def suspects(self, attempt: Attempt) -> dict[Arguments, list[Check]]:
        """Return each call of a reply, with the checks that overrule a value in it."""
        notes = repair.to_repair(self._plan.checks)
        return {
            each: [
                *(check for check in notes if each in attempt.calls_against(check)),
                *each.overruled,
            ]
            for each in attempt.arguments
        }

    def finish(self, kept: Attempt) -> dict[Arguments, list[Check]]:
        """Leave unresolved what is not mended. Return `suspects`, less what the model stood by."""
        suspects, astray = self.suspects(kept), self._astray(kept)
        unsettled = [*(c for c in astray.values() if not c.argument_of), *kept.overruled]
        stood_by = {check for check in unsettled if self._stood_by(check)}
        for check in unsettled:
            was_asked = len(self.attempts) > 1 or self._was_tried(check)
            how = "did not agree when asked again" if was_asked else "could not be asked again"
            check.note(unrepaired=how)
        return {each: [c for c in own if c not in stood_by] for each, own in suspects.items()}

    def of_discarded(self, kept: Attempt) -> list[Check]:
        """Return the checks of the first reply's arguments that alone say why it went."""
        first = self.attempts[0]
        mended = [] if kept is first else first.overruled
        again = {
            _matter(check)
            for each in kept.arguments
            for check in each.checks
            if check.verdict.conflicts
        }
        return [c for c in mended if not self._notes_behind(c, first) and _matter(c) not in again]

    def was_withdrawn(self, check: Check) -> bool:
        """Tell whether an earlier step has taken a check's claims out already."""
        own = self._sources.get(check)
        return bool(own and own <= self._last.withdrawals(Fate.REPAIRED, Fate.UNMOVED))

    def fates(self, kept: Attempt) -> dict[Withdrawal, Fate]:
        """Return what is now known of each withdrawn statement."""
        reread = {place for places in self._request.places.values() for place in places}
        fates = {each: fate for each, fate in self._last.fates.items() if each[0] not in reread}
        is_asked = len(self.attempts) > 1 and not self._request.ask.comparison
        astray = self._astray(kept)
        # A note and an argument may share a statement, which is not repaired if either is astray.
        for check in sorted(self._sources, key=lambda check: _matter(check) in astray):
            fate = Fate.REPAIRED
            if _matter(check) in astray:
                takes_a_side = check.argument_of or self.attempts[-1].stances.get(check)
                fate = Fate.UPHELD if takes_a_side and self._stood_by(check) else Fate.UNMOVED
            for statement in self._sources[check]:
                known = self._last.fates.get(statement)
                if known in (Fate.REPAIRED, Fate.UPHELD):
                    fates[statement] = known
                elif known or is_asked:
                    fates[statement] = fate
        return fates

    def _astray(self, attempt: Attempt) -> dict[Hashable, Check]:
        notes = [c for c in repair.to_repair(self._plan.checks) if not self._is_settled(c, attempt)]
        own = (c for c in attempt.overruled if not set(notes) & {*self._notes_behind(c, attempt)})
        return {_matter(check): check for check in (*notes, *own)}

    def _notes_behind(self, check: Check, attempt: Attempt) -> list[Check]:
        values = attempt.overruled[check].disputed_in(check)
        return [note for note in repair.overruling(self._plan.checks) if losing_side(values, note)]

    def _was_tried(self, check: Check) -> bool:
        own = self._sources.get(check)
        return bool(own and own <= self._last.fates.keys())

    def _stood_by(self, check: Check) -> bool:
        """Tell whether the model took the same side with the losing text, or media, withdrawn."""
        first, last = self.attempts[0], self.attempts[-1]
        if first is last:
            return self._was_tried(check)
        if check.argument_of is None:
            return last.stances.get(check) == first.stances.get(check)
        quote = check.verdict.conflicts[0].quote
        given = ({c.verdict.conflicts[0].quote for c in each.overruled} for each in self.attempts)
        return bool(self._sources[check]) and all(quote in quotes for quotes in given)

    def _is_settled(self, check: Check, attempt: Attempt) -> bool:
        """Tell whether a reply sides with the winner or, taking no side, is rid of the loser."""
        said, stance, first = attempt.said, attempt.stances.get(check), self.attempts[0]
        comparison, outcome = self._request.ask.comparison, check.verdict.outcome
        if comparison and outcome is Outcome.MEDIA_WINS and not attempt.calls_against(check):
            if not said.text and attempt is not first:
                return not said.acts_like(first.said)
            return said.denies_a_match(comparison, self._checker.witness)
        if stance is not None:
            return stance == check.verdict.answer
        if check.is_asked and not said.calls:
            return False  # It owed an answer, and gave none that can be read.
        if outcome is Outcome.TEXT_WINS:
            return True  # It has read the winning text.
        if attempt is not first:
            return not (attempt.gives_another_figure(first, check) or said.acts_like(first.said))
        return self._sources.get(check, set()) <= self._last.withdrawals(Fate.REPAIRED)


def _matter(check: Check) -> Hashable:
    """An argument is checked anew in each reply, so it is known by its tool and its name."""
    if check.argument_of is None or check.evidence is None:
        return check
    return check.argument_of.name, check.evidence.claims[0].words.rpartition(": ")[0]
