"""The daily counts and the index of contradicted sources, which follow from the decisions.

A source's name may be a person's, so what is summed up under it goes when the decision is erased.
"""

import hashlib
from collections import Counter

import sqlalchemy as sql
from pydantic_core import from_json

from arbiter.audit.tables import contradictions, tallies

CONTRADICTED, UNCONTRADICTED = "contradicted", "uncontradicted"
LONGEST_SOURCE = 200
"""Characters of a source's name that are indexed. The record has all of it."""

_COUNT = sql.text(
    "INSERT INTO tallies VALUES (:day, :policy, :source, :outcome, :count) "
    "ON CONFLICT (day, policy, source, outcome) DO UPDATE SET count = tallies.count + :count"
)
_INDEX = contradictions.insert()
_UNINDEX = contradictions.delete().where(
    *(column == sql.bindparam(column.name) for column in contradictions.c)
)


def source_key(name: str) -> str:
    """Return a source as it is looked up: in any letter case, as a policy matches it."""
    return name[:LONGEST_SOURCE].casefold()


class Summary:
    """What some decisions add to those two tables."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str, str, str]] = Counter()
        self._rows: list[tuple[str, str, int, str, str]] = []
        self._folded = 0

    def count_outcome(self, time: str, policy: str, outcome: str) -> None:
        """Take the part of a decision that outlives an erasure."""
        self._counts[time[:10], policy, "", outcome] += 1

    def count_sources(
        self, sequence: int, time: str, policy: str, outcome: str, sources: str
    ) -> None:
        """Take a decision's sources, as its content stores them."""
        contradicted = set()
        for name, is_contradicted in from_json(sources).items():
            fate = CONTRADICTED if is_contradicted else UNCONTRADICTED
            self._counts[time[:10], policy, name, fate] += 1
            if is_contradicted:
                contradicted.add((source_key(name), time, sequence, policy, outcome))
        self._rows += contradicted

    def add_to(self, connection: sql.Connection) -> None:
        """Store it."""
        self._apply(connection, 1, _INDEX)

    def take_from(self, connection: sql.Connection) -> None:
        """Remove it, and with it the names that nothing else is counted under."""
        self._apply(connection, -1, _UNINDEX)
        days = {day for day, *_ in self._counts}
        connection.execute(tallies.delete().where(tallies.c.day.in_(days), tallies.c["count"] == 0))

    def fold(self) -> None:
        """Reduce the index rows so far to a checksum, so that a whole log fits in memory."""
        while self._rows:
            self._folded += _checksum(self._rows.pop())

    def is_stored_in(self, connection: sql.Connection) -> bool:
        """Tell whether the tables hold exactly this."""
        self.fold()
        counts = {tuple(row[:4]): row[4] for row in connection.execute(sql.select(tallies))}
        rows = connection.execute(sql.select(contradictions), execution_options={"yield_per": 1000})
        return counts == self._counts and self._folded == sum(_checksum(tuple(r)) for r in rows)

    def _apply(self, connection: sql.Connection, sign: int, indexing: sql.Executable) -> None:
        counts = ((*key, sign * count) for key, count in self._counts.items())
        for statement, table, rows in (
            (_COUNT, tallies, list(counts)),
            (indexing, contradictions, self._rows),
        ):
            if rows:
                connection.execute(
                    statement, [dict(zip(table.c.keys(), r, strict=True)) for r in rows]
                )


def _checksum(row: tuple[object, ...]) -> int:
    return int.from_bytes(hashlib.sha256(repr(row).encode()).digest())
