"""Reviewers' sessions. They are kept beside the log, so that every replica sees one end."""

import hashlib
import hmac
import secrets
import time

import sqlalchemy as sql

from arbiter.audit.database import Database
from arbiter.server.access import Access, Holder

SECONDS = 12 * 3600

_sessions = sql.Table(
    "console_sessions",
    sql.MetaData(),
    sql.Column("digest", sql.Text, primary_key=True),
    sql.Column("seal", sql.Text, nullable=False),
    sql.Column("ends", sql.BigInteger, nullable=False),
)


class Sessions:
    """A cookie is a random token. Nothing in the table lets its reader or writer sign in."""

    def __init__(self, database: Database, access: Access) -> None:
        self._database, self._access = database, access

    def start(self, holder: Holder) -> str:
        """Return a new session's token."""
        token, ends = secrets.token_urlsafe(32), int(time.time()) + SECONDS
        row = {"digest": _digest(token), "seal": _seal(holder, token, ends), "ends": ends}
        with self._database.writing() as writer:
            _sessions.create(writer.connection, checkfirst=True)
            writer.connection.execute(_sessions.delete().where(_sessions.c.ends < time.time()))
            writer.connection.execute(_sessions.insert(), row)
        return token

    def holder_of(self, token: str) -> Holder | None:
        """Return whose session this is, unless it has ended or its key has been revoked."""
        query = _sessions.select().where(_sessions.c.digest == _digest(token))
        with self._database.reading() as connection:
            exists = token and sql.inspect(connection).has_table(_sessions.name)
            row = connection.execute(query).first() if exists else None
        if row is None or row.ends < time.time():
            return None
        holders = self._access.holders("reviewer")
        return next(
            (h for h in holders if hmac.compare_digest(_seal(h, token, row.ends), row.seal)), None
        )

    def end(self, token: str) -> None:
        """End a session for good."""
        with self._database.writing() as writer:
            writer.connection.execute(
                _sessions.delete().where(_sessions.c.digest == _digest(token))
            )


def form_token(token: str) -> str:
    """Return what a form must send back, to show that it came from one of this session's pages."""
    return hmac.digest(token.encode(errors="replace"), b"form", "sha256").hex()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _seal(holder: Holder, token: str, ends: int) -> str:
    return hmac.digest(holder.digest.encode(), f"{ends} {token}".encode(), "sha256").hex()
