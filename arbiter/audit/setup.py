"""Setting a log up, and refusing one of another format."""

import uuid

import sqlalchemy as sql

from arbiter.audit import tables
from arbiter.errors import AuditError

FORMAT_VERSION = 2
_SETUP_LOCK = 0x41524249


def ensure_current(engine: sql.Engine, *, create: bool) -> None:
    """Create the log in one transaction, however many workers start at once."""
    with engine.connect() as connection:
        version = _version(connection)
    if version == FORMAT_VERSION:
        return
    if version is None and not create:
        raise AuditError("The database holds no Arbiter log.")
    with engine.begin() as connection:
        lock = f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if engine.name == "sqlite" else lock)
        version = _version(connection)
        if version is None:
            _create_tables(connection)
            connection.execute(tables.log_format.insert().values(version=FORMAT_VERSION))
        elif version != FORMAT_VERSION:
            raise AuditError(f"The log has format {version}; this Arbiter reads {FORMAT_VERSION}.")


def _version(connection: sql.Connection) -> int | None:
    if not sql.inspect(connection).has_table(tables.log_format.name):
        return None
    return connection.scalar(sql.select(tables.log_format.c.version)) or 0


def _create_tables(connection: sql.Connection) -> None:
    tables.metadata.create_all(connection)
    log_id = uuid.uuid4().hex
    connection.execute(tables.head.insert().values(log_id=log_id, sequence=0, hash=log_id))
    if connection.engine.name == "postgresql":
        # The planner's statistics would keep sample values that no erasure reaches.
        for table in tables.ERASABLE:
            for column in set(table.c.keys()) - {"sequence", "time", "day", "count"}:
                connection.exec_driver_sql(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")
