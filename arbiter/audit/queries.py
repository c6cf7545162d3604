"""Finding decisions in the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sql

from arbiter.audit.chain import stamp
from arbiter.audit.drafts import OPEN, STILL_HELD
from arbiter.audit.summaries import source_key
from arbiter.audit.tables import contents, contradictions, entries
from arbiter.decision import Outcome
from arbiter.support.text import encodable, label

DECISIONS = (
    sql.select(entries.c.sequence, contents.c.body)
    .join(contents, contents.c.sequence == entries.c.sequence)
    .where(entries.c.kind == "decision")
)
"""Every decision that has not been erased."""
COUNT = sql.select(sql.func.count(entries.c.sequence)).where(entries.c.kind == "decision")


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which decisions are wanted. All that is set must hold."""

    outcome: Outcome | Sequence[Outcome] | None = None
    subject: str | Sequence[str] | None = None
    policy: str | None = None
    source: str | None = None
    """A source that the media contradicted."""
    since: datetime | None = None
    until: datetime | None = None
    waiting: bool = False
    """Unresolved and not yet reviewed, or held and neither released nor refused."""
    reviewed: bool = False

    @property
    def ordered_by(self) -> tuple[sql.ColumnElement[str], sql.ColumnElement[int]]:
        """A decision's time and place, from the table whose index narrows the search most."""
        if self.subject is not None:
            # Adding to the time hides its index from a planner that cannot know how rare one is.
            return entries.c.time.concat(""), entries.c.sequence
        return self._table.c.time, self._table.c.sequence

    @property
    def _table(self) -> sql.Table:
        return entries if self.source is None else contradictions

    def conditions(self) -> list[sql.ColumnElement[bool]]:
        """Return it as SQL."""
        review = entries.alias("review")
        is_review = review.c.kind == "review"
        found: list[sql.ColumnElement[bool]] = []
        if self.outcome is not None:
            found.append(self._table.c.outcome.in_([Outcome(o).value for o in _each(self.outcome)]))
        if self.subject is not None:
            found.append(contents.c.subject.in_([label(s) for s in _each(self.subject)]))
        if self.policy is not None:
            found.append(self._table.c.policy == encodable(self.policy))
        if self.source is not None:
            found += [
                contradictions.c.source == source_key(encodable(self.source)),
                contradictions.c.sequence == entries.c.sequence,
            ]
        time = self.ordered_by[0]
        if self.since is not None:
            found.append(time >= stamp(self.since))
        if self.until is not None:
            found.append(time < stamp(self.until))
        if self.waiting:
            settles = (is_review & (review.c.outcome.concat("") != STILL_HELD)) | (
                review.c.kind == "lift"
            )
            is_settled = sql.exists().where(review.c.target == entries.c.id, settles)
            found += [entries.c.queue == OPEN, entries.c.erased_by.is_(None), ~is_settled]
        if self.reviewed:
            targets = sql.select(review.c.target).where(review.c.target > "", is_review)
            found.append(entries.c.id.in_(targets))
        return found


def latest(wanted: Filter, before: int | None) -> sql.Select[int, str]:
    """Return the matching decisions, newest first, from before the one at a place in the chain."""
    time, sequence = wanted.ordered_by
    query = DECISIONS.where(*wanted.conditions()).order_by(time.desc(), sequence.desc())
    if before is None:
        return query
    last = entries.alias("last")
    then = sql.select(last.c.time).where(last.c.sequence == before).scalar_subquery()
    return query.where(time <= then, (time < then) | (sequence < before))


def attached(kind: str, targets: Sequence[str]) -> sql.Select[str, str]:
    """Return the target and body of a decision's replies or reviews, or of a call's decisions."""
    return (
        sql.select(entries.c.target, contents.c.body)
        .join(contents, contents.c.sequence == entries.c.sequence)
        .where(entries.c.target.in_(targets), entries.c.kind == kind)
        .order_by(entries.c.sequence)
    )


def _each(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
