"""Appending to the log and reading it back."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, get_args

import sqlalchemy as sql

from arbiter.audit import checkpoints, drafts, retention
from arbiter.audit.chain import Draft
from arbiter.audit.checkpoints import Checkpoint, Notary
from arbiter.audit.database import Database
from arbiter.audit.erasure import Erasure, erase, namesakes
from arbiter.audit.queries import COUNT, DECISIONS, Filter, attached, latest
from arbiter.audit.record import Record, Review, ReviewVerdict
from arbiter.audit.tables import contents, entries, head, media, tallies
from arbiter.audit.verification import StoredLog, Verification, concluded
from arbiter.errors import AuditError, InputError, UnknownDecisionError
from arbiter.policy.schema import Policy
from arbiter.statements import encodable, label

_LONGEST_NOTE = 10_000


class AuditLog:
    """The decisions in one SQLite file or PostgreSQL database. Failures are `AuditError`s."""

    def __init__(
        self, location: str | os.PathLike[str] | None = None, *, create: bool = True
    ) -> None:
        self.database = Database(location, create=create)
        with self.database.reading() as connection:
            self.id: str = connection.scalar(sql.select(head.c.log_id)) or ""
        self._notary = Notary(self.id, self.database.path)
        self._stored_revisions: set[str] = set()
        self.listeners: list[Callable[[Record], None]] = []
        """Called with each record that this object commits."""

    @property
    def location(self) -> str:
        """The log's path, or its URL without the password."""
        return self.database.location

    @property
    def checkpoint_file(self) -> Path:
        """Where this machine writes the log's checkpoints."""
        return self._notary.path

    def append(self, records: Sequence[tuple[Record, Sequence[bytes]]], policy: Policy) -> None:
        """Commit records, each with the media to keep. When this returns, they are on disk."""
        pending: list[Draft] = [drafts.of_record(*pair) for pair in records]
        revision = records[0][0].policy_revision
        with self.database.writing() as writer:
            if revision not in self._stored_revisions and not writer.connection.scalar(
                sql.select(entries.c.sequence).where(entries.c.id == revision)
            ):
                pending.insert(0, drafts.of_policy(revision, policy.model_dump_json(), policy.text))
            writer.append(pending)
        self._stored_revisions.add(revision)
        self._notary.witness(writer.sequence, writer.hash)
        for listener in self.listeners:
            for record, _ in records:
                listener(record)

    def add_reply(self, decision_ids: Sequence[str], reply: str) -> None:
        """Commit a streamed reply to the decisions that were logged before its first token."""
        kept = DECISIONS.with_only_columns(entries.c.id, contents.c.subject)
        with self.database.writing() as writer:
            # Under the lock, so that nothing is added to a decision that has just been erased.
            rows = writer.connection.execute(kept.where(entries.c.id.in_(decision_ids))).all()
            writer.append([drafts.of_reply(row.id, reply, row.subject) for row in rows])
        self._notary.witness(writer.sequence, writer.hash)

    def review(
        self,
        decision_id: str,
        verdict: ReviewVerdict,
        *,
        reviewer: str,
        note: str = "",
        answer: str | None = None,
    ) -> Review:
        """Append a person's verdict on a decision: upheld, overturned, released or refused."""
        if verdict not in get_args(ReviewVerdict):
            raise InputError(f"A verdict is one of: {', '.join(get_args(ReviewVerdict))}.")
        if not reviewer.strip():
            raise InputError("A review needs the reviewer's name.")
        if len(note) + len(answer or "") + len(reviewer) > _LONGEST_NOTE:
            raise InputError(f"A review's note may have {_LONGEST_NOTE:,} characters.")
        with self.database.writing() as writer:
            record = self.get(decision_id)  # Under the lock, so that no erasure slips between.
            review = Review(
                decision_id=record.decision.id,
                reviewer=encodable(reviewer.strip()),
                verdict=verdict,
                time=datetime.now(UTC),
                note=encodable(note.strip()),
                answer=answer and encodable(answer),
            )
            writer.append([drafts.of_review(review, record.subject)])
        self._notary.witness(writer.sequence, writer.hash)
        return review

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
            sql.select(contents.c.body)
            .outerjoin_from(entries, contents, contents.c.sequence == entries.c.sequence)
            .where(entries.c.id >= start, entries.c.id < start + "z", entries.c.kind == "decision")
        )
        with self.database.reading() as connection:
            found = connection.scalars(query.limit(2)).all()
            if len(found) != 1:
                count = "More than one" if found else "No"
                raise UnknownDecisionError(
                    f"{count} decision in the log has the id {decision_id!r}."
                )
            if found[0] is None:
                raise UnknownDecisionError(f"The decision {start} has been erased.")
        return next(self._parsed(found))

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

    def verify(
        self,
        checkpoint_files: Sequence[str | os.PathLike[str]] = (),
        public_keys: Collection[str] = (),
    ) -> Verification:
        """Check the whole log against its own checkpoints and those in `checkpoint_files`.

        Args:
            checkpoint_files: Copies that were kept elsewhere.
            public_keys: The signers to trust. By default, this machine's key and whoever signed
                those copies.
        """
        self._notary.flush()
        signed, doubts = checkpoints.read_checkpoints(checkpoint_files, self.checkpoint_file)
        keys = public_keys or checkpoints.default_signers(checkpoint_files)
        with self.database.reading() as connection:
            check = StoredLog(connection, signed).check
            return concluded(check, signed, keys, doubts, is_required=bool(public_keys))

    def checkpoint(self) -> Checkpoint:
        """Sign the chain's present end, and add that to the checkpoint file."""
        with self.database.reading() as connection:
            signed = checkpoints.sign(*connection.execute(sql.select(head)).one())
        with self.database.explained("signed"):
            checkpoints.append_to(self.checkpoint_file, signed)
        return signed

    def erase(self, subject: str, *, by: str) -> Erasure:
        """Remove a subject's text and media for good. The chain records that, and who did it."""
        erasure = self._erase(Filter(subject=subject).conditions()[0], "erase", by)
        with self.database.reading() as connection:
            return replace(erasure, namesakes=namesakes(connection, label(subject)))

    def prune(self, rule: Policy | timedelta | None = None, *, by: str) -> Erasure:
        """Erase the records that are past their retention.

        A policy's retention applies to all records made under its name, and an age to all. With
        no `rule`, a record goes once both the revision that made it and its latest allow that.
        """
        with self.database.reading() as connection:
            which = retention.past(connection, rule)
        return self._erase(which, "prune", by)

    def prunable(self, rule: Policy | timedelta | None = None) -> tuple[int, int]:
        """Return how many decisions `prune` would erase, and how many of them wait for review."""
        with self.database.reading() as connection:
            past = COUNT.where(retention.past(connection, rule), entries.c.erased_by.is_(None))
            waiting = past.where(*Filter(waiting=True).conditions())
            return connection.scalar(past) or 0, connection.scalar(waiting) or 0

    def finish_erasing(self) -> Erasure:
        """Overwrite whatever earlier erasures reported as a `remnant`."""
        return self._erase(sql.false(), "erase", "")

    def close(self) -> None:
        """Sign the last entries and close the connections. Later calls open new ones."""
        self._notary.flush()
        self.database.engine.dispose()

    def _parsed(self, bodies: Iterable[str]) -> Iterator[Record]:
        """Yield stored records, each with its reply if that was streamed and so came later."""
        records = map(drafts.RECORD.validate_json, bodies)
        with self.database.explained("read"):
            while batch := list(islice(records, 100)):
                late: dict[str, str] = {}
                if streamed := [r.decision.id for r in batch if r.wrapped and not r.replies]:
                    with self.database.reading() as connection:
                        late = dict(connection.execute(attached("reply", streamed)).all())
                for record in batch:
                    reply = late.get(record.decision.id)
                    yield record if reply is None else replace(record, replies=(reply,))

    def _erase(self, which: sql.ColumnElement[bool], cause: str, by: str) -> Erasure:
        erasure = erase(self.database, which, cause, encodable(by))
        with self.database.reading() as connection:
            self._notary.witness(
                *connection.execute(sql.select(head.c.sequence, head.c.hash)).one()
            )
        return erasure
