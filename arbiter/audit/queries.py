"""Finding decisions in the log."""

import json
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sql

from arbiter.audit.chain import CONTRADICTED, stamp
from arbiter.audit.drafts import OPEN
from arbiter.audit.tables import IS_CONFLICT, contents, entries
from arbiter.decision import Outcome
from arbiter.statements import encodable

DECISIONS = (
    sql.select(entries.c.sequence, contents.c.body)
    .join(contents, contents.c.sequence == entries.c.sequence)
    .where(entries.c.kind == "decision")
)
"""Every decision that has not been erased."""


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which decisions are wanted. All that is set must hold."""

    outcome: Outcome | None = None
    subject: str | None = None
    policy: str | None = None
    source: str | None = None
    """A source that the media contradicted."""
    since: datetime | None = None
    until: datetime | None = None
    waiting: bool = False
    """Unresolved or held, and not yet reviewed."""
    reviewed: bool = False

    def conditions(self) -> list[sql.ColumnElement[bool]]:
        """Return it as SQL."""
        review = entries.alias("review")
        has_review = sql.exists().where(review.c.target == entries.c.id)
        found: list[sql.ColumnElement[bool]] = []
        if self.outcome is not None:
            found.append(entries.c.outcome == Outcome(self.outcome).value)
        if self.subject is not None:
            found.append(contents.c.subject == encodable(self.subject))
        if self.policy is not None:
            found.append(entries.c.policy == encodable(self.policy))
        if self.source is not None:
            found.append(IS_CONFLICT)  # Far cheaper than the pattern below.
            listed = json.dumps(self.source).translate({ord(c): f"!{c}" for c in "!%_"})
            found.append(entries.c.facts.like(f'%"{CONTRADICTED}":[%{listed}%', escape="!"))
        if self.since is not None:
            found.append(entries.c.time >= stamp(self.since))
        if self.until is not None:
            found.append(entries.c.time < stamp(self.until))
        if self.waiting:
            found += [entries.c.queue == OPEN, entries.c.erased_by.is_(None), ~has_review]
        if self.reviewed:
            found.append(entries.c.id.in_(sql.select(review.c.target).where(review.c.target > "")))
        return found


def latest(wanted: Filter, before: int | None) -> "sql.Select[int, str]":
    """Return the matching decisions, newest first, from before the one at a place in the chain."""
    # Adding to the time hides its index from a planner that cannot know how rare a subject is.
    time = entries.c.time if wanted.subject is None else entries.c.time.concat("")
    query = DECISIONS.where(*wanted.conditions()).order_by(time.desc(), entries.c.sequence.desc())
    if before is None:
        return query
    last = entries.alias("last")
    then = sql.select(last.c.time).where(last.c.sequence == before).scalar_subquery()
    return query.where(
        entries.c.time <= then, (entries.c.time < then) | (entries.c.sequence < before)
    )
