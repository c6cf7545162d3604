"""Reading the log back."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import sqlalchemy as sql

from arbiter.audit import drafts
from arbiter.audit.database import Database
from arbiter.audit.queries import COUNT, DECISIONS, Filter, attached, latest
from arbiter.audit.record import Record, Review
from arbiter.audit.tables import contents, entries, head, media, tallies
from arbiter.case import Origin
from arbiter.errors import AuditError, DamagedRecordError, InputError, UnknownDecisionError
from arbiter.support.text import encodable


class LogReader:
    """The queries on one log. Failures are `AuditError`s."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def location(self) -> str:
        """The log's path, or its URL without the password."""
        return self.database.location

    def recent(self, limit: int = 20, **filters: Any) -> list[Record]:
        """Return the latest records, newest first.

        The filters are `outcome`, `subject`, `policy`, `source`, `since`, `until`, `waiting` and
        `reviewed`.
        """
        return [record for _, record in self.page(Filter(**filters), limit)]

    def page(
        self, wanted: Filter, limit: int, before: int | None = None
    ) -> list[tuple[int, Record]]:
        """Return records with their places in the chain, newest first, from before a place."""
        with self.database.reading() as connection:
            rows = connection.execute(latest(wanted, before).limit(limit)).all()
        places, bodies = [row.sequence for row in rows], [row.body for row in rows]
        return list(zip(places, self._parsed(bodies), strict=True))

    def records(self, **filters: Any) -> Iterator[Record]:
        """Yield the matching records, oldest first, in constant memory."""
        return self._parsed(self.bodies(Filter(**filters)))

    def bodies(self, wanted: Filter) -> Iterator[str]:
        """Yield the matching records as they are stored, oldest first."""
        query = DECISIONS.where(*wanted.conditions()).order_by(entries.c.sequence)
        with self.database.reading() as connection:
            yield from connection.execute(query, execution_options={"yield_per": 200}).scalars(1)

    def count(self, wanted: Filter) -> int:
        """Return how many decisions match."""
        query = COUNT.where(*wanted.conditions(), contents.c.sequence == entries.c.sequence)
        with self.database.reading() as connection:
            return connection.scalar(query) or 0

    def count_erased(self, wanted: Filter) -> int:
        """Return how many erased decisions match. None of them has a subject any more."""
        query = COUNT.where(*wanted.conditions(), entries.c.erased_by.is_not(None))
        with self.database.reading() as connection:
            return 0 if wanted.subject else connection.scalar(query) or 0

    def policy_named(self, name: str) -> str:
        """Return a policy's name as the log spells it. Raises `InputError` if it has none such."""
        with self.database.reading() as connection:
            known = sorted(connection.scalars(sql.select(tallies.c.policy).distinct()))
        alike = [own for own in known if own.casefold() == name.strip().casefold()]
        if name not in known and len(alike) != 1:
            raise InputError(f"The log has no decisions of {name!r}, only of: {', '.join(known)}.")
        return name if name in known else alike[0]

    def get(self, decision_id: str) -> Record:
        """Return the record whose id is, or starts with, `decision_id`."""
        start = encodable(decision_id).strip().lower()
        query = (
            sql.select(contents.c.body, entries.c.sequence, entries.c.erased_by)
            .outerjoin_from(entries, contents, contents.c.sequence == entries.c.sequence)
            .where(entries.c.id >= start, entries.c.id < start + "z", entries.c.kind == "decision")
        )
        with self.database.reading() as connection:
            found = connection.execute(query.limit(2)).all()
            if len(found) != 1:
                count = "More than one" if found else "No"
                raise UnknownDecisionError(
                    f"{count} decision in the log has the id {decision_id!r}."
                )
        body, sequence, eraser = found[0]
        if body is None and eraser is not None:
            raise UnknownDecisionError(f"The decision {start} has been erased.")
        if body is None:
            raise DamagedRecordError(
                f"Entry {sequence} has content that was removed, with no erasure on record.",
                sequence,
            )
        return next(self._parsed([body]))

    def call(self, decision_id: str) -> list[Record]:
        """Return the records of all the decisions that were made in the same call as this one."""
        record = self.get(decision_id)
        if record.decision.call is None:
            return [record]
        with self.database.reading() as connection:
            rows = connection.execute(attached("decision", [record.decision.call])).all()
        return list(self._parsed(row.body for row in rows))

    def reviews(self, *decision_ids: str) -> list[Review]:
        """Return the reviews of some decisions, oldest first."""
        with self.database.reading() as connection:
            rows = connection.execute(attached("review", decision_ids))
            return [drafts.REVIEW.validate_json(row.body) for row in rows]

    def kept_media(self, decision_id: str) -> list[str]:
        """Return the digests under which a decision's media is stored, in the record's order."""
        query = sql.select(contents.c.media).join(
            entries, contents.c.sequence == entries.c.sequence
        )
        with self.database.reading() as connection:
            return (connection.scalar(query.where(entries.c.id == decision_id)) or "").split()

    def kept_file(self, record: Record, origin: Origin) -> str | None:
        """Return the digest under which a decision's file is stored, by it or by its call."""
        if kept := self.kept_media(record.decision.id):
            return kept[record.media.index(origin)]
        others = (other for other in self.call(record.decision.id) if origin in other.media)
        found = (
            self.kept_file(other, origin) for other in others if self.kept_media(other.decision.id)
        )
        return next(found, None)

    def media(self, digest: str) -> bytes:
        """Return a stored media file."""
        with self.database.reading() as connection:
            data = connection.scalar(sql.select(media.c.data).where(media.c.digest == digest))
        if data is None:
            raise AuditError("The media is not in the log.")
        return bytes(data)

    def policy(self, revision: str) -> tuple[str, str]:
        """Return a revision's settings, as JSON, and the file that they were loaded from."""
        with self.database.reading() as connection:
            facts = connection.scalar(sql.select(entries.c.facts).where(entries.c.id == revision))
            stored = json.loads(facts or "{}")
        return stored.get("settings", ""), stored.get("text", "")

    def length(self) -> int:
        """Return the number of entries in the chain."""
        with self.database.reading() as connection:
            return connection.scalar(sql.select(head.c.sequence)) or 0

    def _parsed(self, bodies: Iterable[str]) -> Iterator[Record]:
        """Yield stored records, each with its reply if that was streamed and so came later."""
        records = map(drafts.RECORD.validate_json, bodies)
        with self.database.explained("read"):
            while batch := list(islice(records, 100)):
                replies: dict[str, str] = {}
                sent: dict[str, str] = {}
                if streamed := [r.decision.id for r in batch if r.wrapped and not r.replies]:
                    with self.database.reading() as connection:
                        replies = dict(connection.execute(attached("reply", streamed)).all())
                        sent = dict(connection.execute(attached("delivery", streamed)).all())
                for record in batch:
                    late: dict[str, Any] = {}
                    if (own := record.decision.id) in replies:
                        late["replies"] = (replies[own],)
                    if own in sent:
                        late["delivery"] = drafts.DELIVERY.validate_json(sent[own])
                    yield replace(record, **late) if late else record
