"""Removing content for good, while the chain stays whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sql
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_random

from arbiter.audit.chain import Draft, Writer
from arbiter.audit.database import Database
from arbiter.audit.summaries import Summary
from arbiter.audit.tables import ERASABLE, contents, entries, media

_BATCH = 1000
_WAIT_SECONDS = 10

_LONG_READ = "A long read kept the old pages in use; run `erase --finish` when it ends."
_LONG_TRANSACTION = "A long transaction kept the old rows alive; run `erase --finish` when it ends."
_NOT_THE_OWNER = "Only the tables' owner can rewrite them; run `erase --finish` as that role."
_RETAINED = "The server retains old write-ahead segments, for a replica or an archive."
_WRITE_AHEAD_LOG = "The server's write-ahead log keeps a copy until the server reuses that space."


@dataclass(frozen=True, kw_only=True)
class Erasure:
    """What an erasure did."""

    decisions: int
    """How many lost their content, along with their replies and reviews."""
    remnant: str | None = None
    """Where the content may still linger, and what to do about it. None if it is gone."""
    beyond_reach: str | None = None
    """What this role can never overwrite, although the erasure is finished."""
    namesakes: tuple[str, ...] = ()
    """Subjects that differ only in letter case. They may be other people, so they stay."""


def erase(database: Database, which: sql.ColumnElement[bool], cause: str, by: str) -> Erasure:
    """Erase the content of the matching entries and of their replies and reviews, and log that."""
    erased = last = 0
    matching = (
        sql.select(entries, contents.c.media, contents.c.sources)
        .join(contents, contents.c.sequence == entries.c.sequence)
        .where(which, entries.c.kind == "decision")
        .order_by(entries.c.sequence)
        .limit(_BATCH)
    )
    while True:
        with database.writing() as writer:
            rows = writer.connection.execute(matching.where(entries.c.sequence > last)).all()
            if not rows:
                _sweep_media(writer.connection)
                break
            last = rows[-1].sequence
            erased += _erase_batch(writer, rows, {"cause": cause, "by": by})
            if any(row.media for row in rows):
                _sweep_media(writer.connection)
    # An erasure scrubs even if nothing matched, so that running it again finishes a broken one.
    if cause == "prune" and not erased:
        return Erasure(decisions=0)
    with database.maintaining("scrubbed") as connection:
        scrub = _scrub_sqlite if database.path else _scrub_postgresql
        return scrub(connection, Erasure(decisions=erased))


def _erase_batch(writer: Writer, rows: Sequence[Any], facts: dict[str, str]) -> int:
    execute = writer.connection.execute
    related = sql.select(entries.c.sequence).where(entries.c.target.in_([row.id for row in rows]))
    sequences = sorted([*(row.sequence for row in rows), *execute(related).scalars()])
    writer.append([Draft(kind="erasure", facts={**facts, "sequences": sequences})])
    execute(contents.delete().where(contents.c.sequence.in_(sequences)))
    execute(
        entries.update().where(entries.c.sequence.in_(sequences)).values(erased_by=writer.sequence)
    )
    summary = Summary()
    for row in rows:
        summary.count_sources(row.sequence, row.time, row.policy, row.outcome, row.sources)
    summary.take_from(writer.connection)
    return len(rows)


def _sweep_media(connection: sql.Connection) -> None:
    for digest in unused_media(connection):
        connection.execute(media.delete().where(media.c.digest == digest))


def namesakes(connection: sql.Connection, subject: str) -> tuple[str, ...]:
    """Return the subjects that are `subject` in some letter case."""
    alike = sql.select(contents.c.subject).where(
        sql.func.length(contents.c.subject) == len(subject)
    )
    found = connection.scalars(alike, execution_options={"yield_per": 5000})
    return tuple(sorted({other for other in found if other.casefold() == subject.casefold()}))


def unused_media(connection: sql.Connection) -> list[str]:
    """Return the digests of stored media that no record refers to."""
    unused = set(connection.scalars(sql.select(media.c.digest)))
    for digests in connection.scalars(
        sql.select(contents.c.media).where(contents.c.media > "").distinct()
    ):
        unused.difference_update(digests.split())
    return sorted(unused)


def _scrub_sqlite(connection: sql.Connection, done: Erasure) -> Erasure:
    # Deleted rows are zeroed, but pages that were once rebalanced keep stale copies of them.
    run = connection.exec_driver_sql
    run("DROP TABLE IF EXISTS sqlite_stat4")  # Somebody's ANALYZE may have left samples there.
    run("VACUUM")
    # This does not wait for another writer's own checkpoint: it says at once that it is busy.
    if _stays(lambda: run("PRAGMA wal_checkpoint(TRUNCATE)").scalar()):
        return replace(done, remnant=_LONG_READ)
    return done


def _stays(is_busy: Callable[[], object]) -> bool:
    patience = Retrying(
        retry=retry_if_result(bool),
        wait=wait_random(0, 0.1),
        stop=stop_after_delay(_WAIT_SECONDS),
        retry_error_callback=lambda _: True,
    )
    return bool(patience(is_busy))


def _outlived_older_transactions(connection: sql.Connection) -> bool:
    """Wait a little for them: a rewrite copies the deleted rows that they could still see.

    A plain vacuum does not count: the server ignores its snapshot.
    """
    now = connection.exec_driver_sql("SELECT pg_current_xact_id()::xid::text").scalar()
    older = sql.text(
        "SELECT count(*) FROM ("
        "SELECT unnest(ARRAY[backend_xid, backend_xmin]) FROM pg_stat_activity "
        "WHERE pid <> pg_backend_pid() AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum) "
        "UNION ALL SELECT xmin FROM pg_replication_slots "
        "UNION ALL SELECT transaction FROM pg_prepared_xacts"
        ") AS held (id) WHERE age(id) > age(CAST(:now AS xid))"
    )
    return not _stays(lambda: connection.scalar(older, {"now": now}))


def _scrub_postgresql(connection: sql.Connection, done: Erasure) -> Erasure:
    run = connection.exec_driver_sql
    owns = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'contents'::regclass"
    if not run(owns).scalar():
        return replace(done, remnant=_NOT_THE_OWNER)
    if not _outlived_older_transactions(connection):
        done = replace(done, remnant=_LONG_TRANSACTION)
    run(f"VACUUM FULL {', '.join(table.name for table in ERASABLE)}")
    try:
        # Spent segments are renamed for reuse, not wiped. Switching through each one zeroes it.
        run("SELECT pg_switch_wal()")
        run("CHECKPOINT")
        spent = (
            "SELECT count(*) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$' AND "
            "name < pg_walfile_name(pg_current_wal_insert_lsn())"
        )
        is_retained = run(spent).scalar()
        for _ in range(run("SELECT count(*) FROM pg_ls_waldir()").scalar_one() + 1):
            run("SELECT pg_logical_emit_message(false, 'arbiter', '')")
            run("SELECT pg_switch_wal()")
        run("CHECKPOINT")
    except sql.exc.ProgrammingError:  # A managed server gives nobody these rights.
        return replace(done, beyond_reach=_WRITE_AHEAD_LOG)
    return replace(done, remnant=_RETAINED) if is_retained else done
