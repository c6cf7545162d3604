"""Connections to the log that commit durably, and failures that name their cause."""

import json
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from platformdirs import user_data_path
from pydantic import ValidationError
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from arbiter.audit.chain import Writer
from arbiter.audit.setup import ensure_current
from arbiter.errors import AuditError
from arbiter.support.lifetime import after_fork

_LOCK_WAIT_SECONDS = 60
_REWRITTEN_IN_A_WAIT = 500_000_000  # Bytes. Writers must outwait an erasure, even on a slow disk.
_LIMIT_LOCK_WAIT = f"SET LOCAL lock_timeout = '{_LOCK_WAIT_SECONDS}s'"
"""A writer that freezes in mid-transaction must not hold up all the others for ever."""
_open: weakref.WeakSet[Database] = weakref.WeakSet()


class Database:
    """A SQLite file or a PostgreSQL database that holds a log."""

    def __init__(self, location: str | os.PathLike[str] | None, *, create: bool) -> None:
        self._url = _address(location)
        is_file = self._url.get_backend_name() == "sqlite"
        self.path = Path(str(self._url.database)) if is_file else None
        self._turn = threading.Lock()  # Threads queue here, not in SQLite's sleeping retries.
        self._own = threading.local()
        with self.explained("opened"):
            self.engine = _sqlite(self.path, create) if self.path else _postgresql(self._url)
            ensure_current(self.engine, create=create)
            self._inode = self.path and self.path.stat().st_ino
        _open.add(self)

    @property
    def location(self) -> str:
        """The log's path, or its URL without the password."""
        return str(self.path or self._url.set(query={}).render_as_string())

    def displacement(self) -> str | None:
        """Say so if the file has been removed or replaced, which SQLite does not notice."""
        if self.path is None or (self.path.exists() and self.path.stat().st_ino == self._inode):
            return None
        how = "replaced" if self.path.exists() else "removed"
        return f"The log {self.location} has been {how} while in use."

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Extend the chain. When the block ends, it is on disk."""
        with self.explained("written"), self._turn, self.engine.begin() as connection:
            if self.path:
                if problem := self.displacement():
                    raise AuditError(problem)
                size = self.path.stat().st_size
                patience = _LOCK_WAIT_SECONDS * max(1, size / _REWRITTEN_IN_A_WAIT)
                connection.exec_driver_sql(f"PRAGMA busy_timeout={int(1000 * patience)}")
            else:
                connection.exec_driver_sql(_LIMIT_LOCK_WAIT)
            self._own.connection = connection
            try:
                yield Writer(connection)
            finally:
                self._own.connection = None

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        """Read one consistent state of the log, while others go on writing."""
        # Behind a pooler, a writer that took a second connection could wait for itself.
        if own := getattr(self._own, "connection", None):
            yield own
            return
        with self.explained("read"), self.engine.connect() as connection:
            snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql("BEGIN" if self.path else snapshot)
            yield connection

    @contextmanager
    def maintaining(self, action: str) -> Iterator[sql.Connection]:
        """Run statements outside a transaction, while this process's writers wait."""
        with self.explained(action), self._turn, self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def explained(self, action: str) -> Iterator[None]:
        """Report a failure as an `AuditError` that quotes no record."""
        try:
            yield
        except (sql.exc.SQLAlchemyError, OSError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise AuditError(f"The log {self.location} cannot be {action}: {cause}.") from None
        except ValidationError, json.JSONDecodeError:
            raise AuditError(f"The log {self.location} holds a damaged record.") from None

    def forget_connections(self) -> None:
        """In a forked child, leave the parent's connections to the parent."""
        self.engine.dispose(close=self.path is not None)
        self._turn = threading.Lock()


def _after_fork() -> None:
    for database in _open:
        database.forget_connections()


after_fork(_after_fork)


def _address(location: str | os.PathLike[str] | None) -> sql.URL:
    default = os.environ.get("ARBITER_AUDIT") or user_data_path("arbiter") / "decisions.db"
    text = os.fspath(location or default)
    try:
        url = sql.make_url(text) if "://" in text else sql.URL.create("sqlite", database=text)
    except sql.exc.ArgumentError, ValueError:
        raise AuditError("The log's database URL is malformed.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise AuditError("The log must be a SQLite file or a postgresql:// URL.")
    if not url.database or url.database == ":memory:":
        raise AuditError("The log must be a file: an in-memory database would lose its records.")
    return url.set(database=str(Path(os.path.expanduser(url.database)).absolute()))


def _postgresql(url: sql.URL) -> sql.Engine:
    # A pooler refuses start-up settings, and hands each transaction to another session.
    options = {"connect_timeout": url.query.get("connect_timeout", 10), "prepare_threshold": None}
    try:
        return sql.create_engine(
            url, hide_parameters=True, pool_pre_ping=True, connect_args=options
        )
    except ImportError:
        raise AuditError(
            "A PostgreSQL log needs the `postgresql` extra of arbiter-guard."
        ) from None


def _sqlite(path: Path, create: bool) -> sql.Engine:
    if not path.exists():
        if not create:
            raise AuditError(f"There is no log at {path}.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)  # SQLite gives its side files the same mode.
    url, wait = sql.URL.create("sqlite", database=str(path)), {"timeout": _LOCK_WAIT_SECONDS}
    engine = sql.create_engine(url, hide_parameters=True, connect_args=wait, max_overflow=-1)
    sql.event.listen(engine, "connect", _configure)
    if create:
        with engine.connect() as connection:
            # This pragma fails at once, rather than waits, if another worker is starting too.
            Retrying(
                retry=retry_if_exception(lambda error: "locked" in str(error)),
                wait=wait_random(0, 0.1),
                stop=stop_after_delay(_LOCK_WAIT_SECONDS),
                reraise=True,
            )(connection.exec_driver_sql, "PRAGMA journal_mode=WAL")
    return engine


def _configure(connection: Any, _: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA secure_delete=ON")
    # Damaged text must reach the verifier, which can say where it is.
    connection.text_factory = lambda stored: stored.decode(errors="surrogateescape")
