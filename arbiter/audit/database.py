"""The log's tables, and connections that commit durably."""

import os
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from platformdirs import user_data_path
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from arbiter.errors import AuditError

FORMAT_VERSION = 1
_LOCK_WAIT_SECONDS = 30

_metadata = sql.MetaData()
decisions = sql.Table(
    "decisions",
    _metadata,
    sql.Column("sequence", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True),
    sql.Column("id", sql.String, nullable=False, unique=True),
    sql.Column("outcome", sql.String, nullable=False, index=True),
    sql.Column("subject", sql.String, index=True),
    sql.Column("record", sql.Text, nullable=False),
)
policies = sql.Table(
    "policies",
    _metadata,
    sql.Column("revision", sql.String, primary_key=True),
    sql.Column("settings", sql.Text, nullable=False),
)
_format = sql.Table("log_format", _metadata, sql.Column("version", sql.Integer, primary_key=True))


def address(location: str | os.PathLike[str] | None) -> sql.URL:
    """Return the URL of a path, a database URL or, for None, the default log."""
    default = os.environ.get("ARBITER_AUDIT") or user_data_path("arbiter") / "decisions.db"
    text = os.fspath(location or default)
    try:
        url = sql.make_url(text) if "://" in text else sql.URL.create("sqlite", database=text)
    except (sql.exc.ArgumentError, ValueError):
        raise AuditError("The log's database URL is malformed.") from None
    if url.get_backend_name() != "sqlite":
        return url
    if not url.database or url.database == ":memory:":
        raise AuditError("The log must be a file: an in-memory database would lose its records.")
    return url.set(database=str(Path(url.database).expanduser().absolute()))


def connect(url: sql.URL, *, create: bool) -> sql.Engine:
    """Open the log and check its format; with `create`, set up a new one first."""
    if url.get_backend_name() == "sqlite":
        path = Path(str(url.database))
        if not path.exists():
            if not create:
                raise AuditError(f"There is no log at {path}.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        wait = {"timeout": _LOCK_WAIT_SECONDS}
        engine = sql.create_engine(url, hide_parameters=True, connect_args=wait)
        sql.event.listen(engine, "connect", _sync_every_commit)
    else:
        engine = sql.create_engine(url, hide_parameters=True, pool_pre_ping=True)
    if create:
        Retrying(
            retry=retry_if_exception(_is_race),
            wait=wait_random(0, 0.1),
            stop=stop_after_delay(_LOCK_WAIT_SECONDS),
            reraise=True,
        )(_set_up, engine)
    with engine.connect() as connection:
        version = connection.scalar(sql.select(_format.c.version))
    if version != FORMAT_VERSION:
        raise AuditError(f"The log has format {version}; this Arbiter reads {FORMAT_VERSION}.")
    return engine


def _sync_every_commit(connection: Any, _: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")


def _set_up(engine: sql.Engine) -> None:
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        _metadata.create_all(connection)
        if connection.scalar(sql.select(_format.c.version)) is None:
            connection.execute(_format.insert().values(version=FORMAT_VERSION))


def _is_race(error: BaseException) -> bool:
    """Workers that start together all try to create the same log."""
    cause = str(getattr(error, "orig", ""))
    return isinstance(error, sql.exc.IntegrityError) or "exists" in cause or "locked" in cause
