"""One page of decisions, from a reviewer's filters."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from arbiter.audit import holds, reviews, search
from arbiter.audit.drafts import RECORD
from arbiter.audit.holds import HoldState
from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter, latest
from arbiter.audit.record import ANSWERS, Record
from arbiter.audit.tables import entries
from arbiter.decision import Outcome
from arbiter.errors import AuditError, InputError
from arbiter.server.console.chain_state import ChainState

_PAGE_SIZE = 50


@dataclass(frozen=True, kw_only=True)
class Row:
    """A decision. One that is broken has no record, so that nothing forged is shown."""

    id: str
    record: Record | None
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class Listing:
    """All that a list page needs."""

    rows: Sequence[Row]
    count: search.Count
    older: int | None
    holds: Mapping[str, HoldState]
    verdicts: Mapping[str, str]

    @classmethod
    def of(cls, log: AuditLog, chain: ChainState, wanted: Filter, before: int | None) -> Self:
        """Read a page, and check each record on it."""
        query = latest(wanted, before).add_columns(entries.c.id).limit(_PAGE_SIZE + 1)
        with log.database.reading() as connection:
            found = connection.execute(query).all()
        shown = found[:_PAGE_SIZE]
        problems = chain.problems([row.sequence for row in shown])
        rows = [
            Row(
                id=row.id,
                record=None if row.sequence in problems else RECORD.validate_json(row.body),
                problem=problems.get(row.sequence),
            )
            for row in shown
        ]
        records = [row.record for row in rows if row.record]
        states, given = {}, []
        with suppress(AuditError):  # A damaged review is reported on its decision's page.
            states, given = holds.states(log, records), log.reviews(*(row.id for row in rows))
        return cls(
            rows=rows,
            count=search.count(log, wanted),
            older=shown[-1].sequence if len(found) > _PAGE_SIZE else None,
            holds=states,
            verdicts={
                r.decision_id: r.verdict
                for r in reviews.standing(given)
                if r.verdict not in ANSWERS
            },
        )


def filter_of(
    log: AuditLog, query: Mapping[str, str], *, waiting: bool
) -> tuple[Filter, int | None]:
    """Return what a list's address asks for, and the place to go on from. Raises `InputError`."""
    subject, source, policy = (query.get(name) for name in ("subject", "source", "policy"))
    if words := query.get("q"):
        subject, source = (words, source) if search.subjects_like(log, words) else (subject, words)
    with suppress(InputError):
        policy = policy and log.policy_named(policy)
    try:
        since, until = (_day(query.get(name)) for name in ("since", "until"))
        wanted = Filter(
            outcome=Outcome(query["outcome"]) if "outcome" in query else None,
            since=since,
            until=until and until + timedelta(days=1),
            waiting=waiting,
            subject=subject and (search.subjects_like(log, subject) or subject),
            policy=policy,
            source=source,
        )
        return wanted, int(query["before"]) % 2**62 if "before" in query else None
    except ValueError, OverflowError:
        raise InputError("A filter is not understood: give dates as 2027-01-31.") from None


def _day(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
