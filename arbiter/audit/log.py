"""Appending to the log and reading it back."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sql
from pydantic import TypeAdapter, ValidationError

from arbiter.audit import database
from arbiter.audit.database import decisions, policies
from arbiter.audit.record import Record
from arbiter.decision import Outcome
from arbiter.errors import AuditError
from arbiter.policy.schema import Policy

_RECORD = TypeAdapter(Record)


class AuditLog:
    """The decisions in one SQLite file or database. Every failure is an `AuditError`."""

    def __init__(
        self, location: str | os.PathLike[str] | None = None, *, create: bool = True
    ) -> None:
        self._url = database.address(location)
        self._stored_revisions: set[str] = set()
        with self._explained("opened"):
            self._engine = database.connect(self._url, create=create)

    @property
    def location(self) -> str:
        """The log's path, or its URL without the password."""
        is_file = self._url.get_backend_name() == "sqlite"
        return str(self._url.database) if is_file else self._url.render_as_string()

    def append(self, record: Record, policy: Policy) -> None:
        """Commit `record`; when this returns, it is on disk."""
        with self._explained("written"):
            if record.policy_revision not in self._stored_revisions:
                row = {"revision": record.policy_revision, "settings": policy.model_dump_json()}
                with suppress(sql.exc.IntegrityError), self._engine.begin() as connection:
                    connection.execute(policies.insert(), row)
                self._stored_revisions.add(record.policy_revision)
            with self._engine.begin() as connection:
                connection.execute(
                    decisions.insert(),
                    {
                        "id": record.decision.id,
                        "outcome": record.decision.outcome.value,
                        "subject": record.subject,
                        "record": _RECORD.dump_json(record).decode(),
                    },
                )

    def recent(
        self, limit: int = 20, *, outcome: Outcome | None = None, subject: str | None = None
    ) -> list[Record]:
        """Return the latest records, newest first."""
        query = sql.select(decisions.c.record).order_by(decisions.c.sequence.desc()).limit(limit)
        if outcome is not None:
            query = query.where(decisions.c.outcome == Outcome(outcome).value)
        if subject is not None:
            query = query.where(decisions.c.subject == subject)
        return self._read(query)

    def get(self, decision_id: str) -> Record:
        """Return the record whose id is, or starts with, `decision_id`."""
        start = decision_id.strip().lower()
        matches = decisions.c.id.between(start, start + "z")
        found = self._read(sql.select(decisions.c.record).where(matches).limit(2))
        if len(found) != 1:
            count = "More than one" if found else "No"
            raise AuditError(f"{count} decision in {self.location} has the id {decision_id!r}.")
        return found[0]

    def close(self) -> None:
        """Close the connections. Later calls open new ones."""
        self._engine.dispose()

    def _read(self, query: "sql.Select[str]") -> list[Record]:
        with self._explained("read"), self._engine.connect() as connection:
            return [_RECORD.validate_json(text) for text in connection.scalars(query)]

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sql.exc.SQLAlchemyError, OSError, ImportError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise AuditError(f"The log {self.location} cannot be {action}: {cause}.") from error
        except ValidationError:
            raise AuditError(f"The log {self.location} holds a damaged record.") from None
