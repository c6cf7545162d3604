"""Checking a chain, its content and its checkpoints, in constant memory."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sql

from arbiter.audit.chain import COMMITTED, HASHED, commitment, link
from arbiter.audit.checkpoints import Checkpoint
from arbiter.audit.erasure import unused_media
from arbiter.audit.summaries import Summary
from arbiter.audit.tables import contents, entries, head, media, metadata

ROWS = (
    sql.select(
        *(entries.c[name] for name in (*HASHED, "hash", "erased_by")),
        *(contents.c[name] for name in COMMITTED),
    )
    .outerjoin(contents, contents.c.sequence == entries.c.sequence)
    .order_by(entries.c.sequence)
)
"""Every entry with its content, as `walk` takes them."""


@dataclass(frozen=True, kw_only=True)
class Verification:
    """What a check of the log found."""

    problem: str | None = None
    """The first thing that is wrong, if any."""
    sequence: int | None = None
    """The entry at which it is."""
    entries: int = 0
    signed: int = 0
    """How many entries, from the first, a trusted checkpoint covers."""
    proved: tuple[str, ...] = ()
    not_proved: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether nothing is wrong. `not_proved` says what that leaves open."""
        return self.problem is None


class BrokenError(Exception):
    """The first problem that a check comes to."""

    def __init__(self, problem: str, row: Sequence[Any] = ()) -> None:
        super().__init__(f"Entry {row[0]} ({row[2]} {row[1]}) {problem}." if row else problem)
        self.sequence: int | None = row[0] if row else None


def walk(
    log_id: str,
    rows: Iterable[Sequence[Any]],
    checkpoints: Sequence[Checkpoint],
    visit: Callable[[Sequence[Any]], None],
) -> tuple[int, str]:
    """Check every link, content and checkpoint, and return the end. Raises `BrokenError`."""
    signed: dict[int, Checkpoint] = {}
    for checkpoint in checkpoints:
        if not checkpoint.is_genuine:
            raise BrokenError(f"The checkpoint of {checkpoint.time} does not fit its signature.")
        if checkpoint.log_id != log_id:
            raise BrokenError(
                f"The checkpoint of {checkpoint.time} is of another "
                f"log: this one may have replaced it."
            )
        if signed.setdefault(checkpoint.sequence, checkpoint).hash != checkpoint.hash:
            raise BrokenError(
                f"Two checkpoints differ on entry {checkpoint.sequence}: the chain was rewritten."
            )
    count, previous, last_signed = 0, log_id, 0
    for count, row in enumerate(rows, 1):
        if row[0] != count:
            if row[0] < count:
                raise BrokenError("was inserted or moved", row)
            raise _missing(count, f"Entry {count} was removed or moved.")
        previous = link(previous, row[:10])
        if previous != row[10]:
            raise BrokenError("was edited, or is not the entry that was written at this place", row)
        if row[12] is not None and commitment(*row[12:]) != row[9]:
            raise BrokenError("has content that was edited", row)
        if count in signed:
            if signed[count].hash != previous:
                raise _missing(
                    last_signed + 1,
                    f"The chain was rewritten between entries {last_signed + 1} and {count}: "
                    f"it does not fit the checkpoint of {signed[count].time}.",
                )
            last_signed = count
        visit(row)
    if (furthest := max(signed, default=0)) > count:
        raise _missing(count + 1, f"Entries {count + 1} to {furthest} were cut off the end.")
    return count, previous


def concluded(
    check: Callable[[], tuple[int, str]],
    checkpoints: Sequence[Checkpoint],
    public_keys: Collection[str],
    doubts: Sequence[str] = (),
    *,
    is_required: bool = False,
) -> Verification:
    """Run `check`, which returns a count and what it proved of content, and word the result."""
    try:
        count, about_content = check()
    except BrokenError as error:
        return Verification(problem=str(error), sequence=error.sequence)
    trusted = {key.strip().lower() for key in public_keys}
    vouched = [checkpoint for checkpoint in checkpoints if checkpoint.public_key in trusted]
    if is_required and not vouched:
        return Verification(problem="No checkpoint is signed by the key that you gave.")
    last = max(vouched, key=lambda checkpoint: checkpoint.sequence, default=None)
    signed = last.sequence if last else 0
    proved = [f"The {count:,} entries form one unbroken chain.", about_content]
    doubts = list(doubts)
    if last:
        proved.append(
            f"Entries 1 to {signed:,} are those that the key "
            f"{last.public_key} signed at {last.time}."
        )
    if signed < count:
        doubts.append(
            f"No trusted checkpoint covers entries {signed + 1:,} to {count:,}: whoever can write "
            "to the log could have rewritten them all."
        )
    strangers = sorted({checkpoint.public_key for checkpoint in checkpoints} - trusted)
    doubts += [
        f"The key {key} signed checkpoints, but is not one that you trust." for key in strangers
    ]
    doubts.append(
        "That nothing came after these entries: only a later checkpoint, kept out of reach of "
        "the log's writers, shows a tail that was cut off together with its checkpoints."
    )
    return Verification(
        entries=count, signed=signed, proved=tuple(proved), not_proved=tuple(doubts)
    )


class StoredLog:
    """The check of a database: the chain, and everything that is stored beside it."""

    def __init__(self, connection: sql.Connection, checkpoints: Sequence[Checkpoint]) -> None:
        self._connection = connection
        self._checkpoints = checkpoints
        self._summary = Summary()
        self._kept = self._erased = self._ordered_erased = 0
        self._erased_by = lru_cache(64)(self._erasure)
        self._is_intact = lru_cache(100_000)(self._media_is_intact)

    def check(self) -> tuple[int, str]:
        """Return the number of entries, and what holds of their content. Raises `BrokenError`."""
        execute, stored = self._connection.execute, sql.inspect(self._connection)
        for name, table in metadata.tables.items():
            found = stored.get_columns(name) if stored.has_table(name) else ()
            if set(table.c.keys()) - {column["name"] for column in found}:
                raise BrokenError(f"The table {name}, or a column of it, was removed.")
        if len(heads := execute(sql.select(head)).all()) != 1:
            raise BrokenError("The log's head was removed or duplicated.")
        log_id, *stated_end = heads[0]
        rows = execute(ROWS, execution_options={"yield_per": 200})
        count, digest = walk(log_id, map(tuple, rows), self._checkpoints, self._visit)
        if stated_end != [count, digest]:
            raise _missing(
                count + 1,
                f"The chain ends at entry {count}, but the log's head says "
                f"otherwise: its end was cut off or added to.",
            )
        if execute(sql.select(sql.func.count()).select_from(contents)).scalar() != self._kept:
            raise BrokenError("Content was inserted that belongs to no entry.")
        if unused_media(self._connection):
            raise BrokenError("Media was inserted, or put back, that belongs to no entry.")
        if self._erased != self._ordered_erased:
            raise BrokenError("Content that had been erased was put back.")
        if not self._summary.is_stored_in(self._connection):
            raise BrokenError("The counts or the index that the console uses do not fit the chain.")
        return count, (
            f"The content and media of {self._kept:,} are as written; "
            f"that of {self._erased:,} was erased on record."
        )

    def _visit(self, row: Sequence[Any]) -> None:
        sequence, _, kind, time, policy, outcome, _, _, facts, sealed, _, eraser, salt = row[:13]
        if kind == "decision":
            self._summary.count_outcome(time, policy, outcome)
            if salt is not None:
                self._summary.count_sources(sequence, time, policy, outcome, row[15])
                self._summary.fold()
        elif kind == "erasure":
            self._ordered_erased += len(json.loads(facts)["sequences"])
        if salt is not None and eraser is None:
            self._kept += 1
            if row[14] and not all(map(self._is_intact, row[14].split())):
                raise BrokenError("has media that was edited or removed", row)
        elif salt is None and eraser is not None and sequence in self._erased_by(eraser):
            self._erased += 1
        elif sealed or eraser is not None:
            raise BrokenError(
                "has content that was removed, or marked so, with no erasure on record", row
            )

    def _erasure(self, sequence: int) -> frozenset[int]:
        is_it = (entries.c.sequence == sequence) & (entries.c.kind == "erasure")
        try:
            facts = self._connection.scalar(sql.select(entries.c.facts).where(is_it))
            return frozenset(json.loads(facts or "")["sequences"])
        except ValueError, KeyError, TypeError:
            return frozenset()

    def _media_is_intact(self, digest: str) -> bool:
        stored = sql.cast(media.c.data, sql.LargeBinary)
        data = self._connection.scalar(sql.select(stored).where(media.c.digest == digest))
        return data is not None and hashlib.sha256(data).hexdigest() == digest


def _missing(sequence: int, problem: str) -> BrokenError:
    error = BrokenError(problem)
    error.sequence = sequence
    return error
