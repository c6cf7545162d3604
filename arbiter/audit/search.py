"""Searching and counting at the speed of a page, however long the log is."""

import string
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sql

from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter
from arbiter.audit.tables import contents, entries
from arbiter.errors import AuditError
from arbiter.support.text import label

MOST_COUNTED = 5000

_INDEX = "contents_by_any_case"
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Count:
    """How many decisions match. Counting stops at `MOST_COUNTED`."""

    kept: int
    erased: int

    @property
    def is_exact(self) -> bool:
        """Whether there are no more."""
        return self.kept + self.erased < MOST_COUNTED


def count(log: AuditLog, wanted: Filter) -> Count:
    """Count the matching decisions, the erased ones apart."""
    query = sql.select(entries.c.erased_by).where(
        entries.c.kind == "decision", *wanted.conditions()
    )
    if wanted.subject is not None:
        query = query.where(contents.c.sequence == entries.c.sequence)
    some = query.order_by(wanted.ordered_by[0].desc()).limit(MOST_COUNTED).subquery()
    both = sql.select(sql.func.count(), sql.func.count(some.c.erased_by))
    with log.database.reading() as connection:
        total, erased = connection.execute(both).one()
    return Count(total - erased, erased)


def subjects_like(log: AuditLog, name: str) -> list[str]:
    """Return the subjects that are `name` in some letter case."""
    # Both databases fold only ASCII, so the other letters are tried in the usual cases.
    given = label(name)
    forms = (given, given.lower(), given.upper(), given.title(), given.capitalize())
    is_alike = sql.func.lower(contents.c.subject).in_({f.translate(_ASCII_LOWER) for f in forms})
    with log.database.reading() as connection:
        return sorted(set(connection.scalars(sql.select(contents.c.subject).where(is_alike))))


def index_subjects(log: AuditLog) -> None:
    """Make `subjects_like` quick. A role that may not do so leaves it slow, and no less right."""
    with suppress(AuditError), log.database.maintaining("indexed") as connection:
        run = connection.exec_driver_sql
        if log.database.path:
            run(f"CREATE INDEX IF NOT EXISTS {_INDEX} ON contents (lower(subject))")
        elif not run(f"SELECT to_regclass('{_INDEX}')").scalar():
            run(f"CREATE INDEX CONCURRENTLY {_INDEX} ON contents USING hash (lower(subject))")
            # The planner's statistics would keep sample values that no erasure reaches.
            run(f"ALTER INDEX {_INDEX} ALTER COLUMN 1 SET STATISTICS 0")
