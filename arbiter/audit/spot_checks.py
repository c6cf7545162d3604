"""Checking single entries when they are shown, which takes no walk through the chain."""

from collections.abc import Collection

import sqlalchemy as sql

from arbiter.audit.chain import HASHED, commitment, link
from arbiter.audit.log import AuditLog
from arbiter.audit.tables import entries
from arbiter.audit.verification import ROWS, BrokenError

_HEADERS = sql.select(*(entries.c[name] for name in (*HASHED, "hash")))


def problems(log: AuditLog, sequences: Collection[int]) -> dict[int, str]:
    """Return what is wrong with each entry whose content or links do not fit."""
    near = {sequence + step for sequence in sequences for step in (-1, 1)}
    with log.database.reading() as connection:
        rows = connection.execute(ROWS.where(entries.c.sequence.in_(sequences))).all()
        beside = connection.execute(_HEADERS.where(entries.c.sequence.in_(near))).all()
    headers = {row.sequence: tuple(row) for row in beside}
    found = {}
    for row in map(tuple, rows):
        before, after = headers.get(row[0] - 1), headers.get(row[0] + 1)
        problem = None
        if link(before[10] if before else log.id, row[:10]) != row[10]:
            problem = "was edited, or does not follow the entry before it"
        elif row[12] is not None and commitment(*row[12:]) != row[9]:
            problem = "has content that was edited"
        elif row[12] is None and row[9] and row[11] is None:
            problem = "has content that was removed, with no erasure on record"
        elif after and link(row[10], after[:10]) != after[10]:
            problem = "does not lead to the entry after it, so one of them was edited"
        if problem:
            found[row[0]] = str(BrokenError(problem, row))
    return found


def entries_of(log: AuditLog, decision_id: str) -> list[int]:
    """Return the places of all the decisions of one call, and of their reviews and replies."""
    own = sql.select(entries.c.id, entries.c.target, entries.c.sequence)
    start = decision_id.strip().lower()
    is_it = (entries.c.id >= start) & (entries.c.id < start + "z") & (entries.c.kind == "decision")
    with log.database.reading() as connection:
        rows = list(connection.execute(own.where(is_it).limit(1)))
        calls = [row.target for row in rows if row.target]
        rows += connection.execute(own.where(entries.c.target.in_(calls)))
        rows += connection.execute(own.where(entries.c.target.in_([row.id for row in rows])))
    return sorted({row.sequence for row in rows})


def decision_at(log: AuditLog, sequence: int) -> str | None:
    """Return the id of the decision that an entry is, or belongs to."""
    query = sql.select(entries.c.kind, entries.c.id, entries.c.target)
    with log.database.reading() as connection:
        row = connection.execute(query.where(entries.c.sequence == sequence)).first()
    return (row.id if row.kind == "decision" else row.target or None) if row else None
