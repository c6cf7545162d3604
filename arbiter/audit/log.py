"""Changing the log: records, reviews, checkpoints and erasures."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import sqlalchemy as sql

from arbiter.audit import checkpoints, drafts, holds, retention, reviews
from arbiter.audit.backup import back_up
from arbiter.audit.chain import Draft
from arbiter.audit.checkpoints import Checkpoint, Notary
from arbiter.audit.database import Database
from arbiter.audit.erasure import Erasure, erase, namesakes
from arbiter.audit.queries import COUNT, DECISIONS, Filter, attached
from arbiter.audit.reading import LogReader
from arbiter.audit.record import ANSWERS, Delivery, Record, Review, ReviewVerdict
from arbiter.audit.tables import contents, entries, head
from arbiter.audit.verification import StoredLog, Verification, concluded
from arbiter.errors import ReviewConflictError
from arbiter.policy.schema import Policy
from arbiter.support.files import write_whole
from arbiter.support.text import encodable, label


class AuditLog(LogReader):
    """The decisions in one SQLite file or PostgreSQL database. Failures are `AuditError`s."""

    def __init__(
        self, location: str | os.PathLike[str] | None = None, *, create: bool = True
    ) -> None:
        super().__init__(Database(location, create=create))
        with self.database.reading() as connection:
            self.id: str = connection.scalar(sql.select(head.c.log_id)) or ""
        self._notary = Notary(self.id, self.database.path)
        self._stored_revisions: set[str] = set()
        self.listeners: list[Callable[[Record], None]] = []
        """Called with each record that this object commits."""

    @property
    def checkpoint_file(self) -> Path:
        """Where this machine writes the log's checkpoints."""
        return self._notary.path

    def append(
        self,
        records: Sequence[tuple[Record, Sequence[bytes]]],
        policy: Policy,
        beside: Sequence[Draft] = (),
    ) -> None:
        """Commit records, each with the media to keep. When this returns, they are on disk."""
        pending: list[Draft] = [*(drafts.of_record(*pair) for pair in records), *beside]
        revision = records[0][0].policy_revision if records else policy.revision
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

    def add_reply(
        self, decision_ids: Sequence[str], reply: str, delivery: Delivery | None = None
    ) -> None:
        """Commit a streamed reply to the decisions that were logged before its first token."""
        kept = DECISIONS.with_only_columns(entries.c.id, contents.c.subject)
        delivery = delivery or Delivery(text=reply)
        with self.database.writing() as writer:
            # Under the lock, so that nothing is added to a decision that has just been erased.
            rows = writer.connection.execute(kept.where(entries.c.id.in_(decision_ids))).all()
            writer.append(
                [d for row in rows for d in drafts.of_stream(row.id, reply, delivery, row.subject)]
            )
        self._notary.witness(writer.sequence, writer.hash)

    def use_release(self, decision_ids: Sequence[str], calls: str = "") -> bool:
        """Spend the release of the decisions that held a call. Only one caller is ever told True.

        It is False if the last word on them is no release, or if they have been used before.
        """
        kept = DECISIONS.with_only_columns(entries.c.id, contents.c.subject)
        with self.database.writing() as writer:
            execute = writer.connection.execute
            answers = [r for r in self.reviews(*decision_ids) if r.verdict in ANSWERS]
            is_used = execute(attached("use", decision_ids)).first() is not None
            if is_used or not answers or answers[-1].verdict != "released":
                return False
            rows = execute(kept.where(entries.c.id.in_(decision_ids))).all()
            writer.append([drafts.of_use(row.id, row.subject, encodable(calls)) for row in rows])
        self._notary.witness(writer.sequence, writer.hash)
        return True

    def review(
        self,
        decision_id: str,
        verdict: ReviewVerdict,
        *,
        reviewer: str,
        note: str = "",
        answer: str | None = None,
        claim: str | None = None,
        seen: int | None = None,
    ) -> Review:
        """Append a person's verdict. Giving the one that already stands changes nothing.

        Args:
            decision_id: Or its first characters.
            verdict: `upheld` and `overturned` judge the decision. `released` and `refused` answer
                its hold, and that of every other decision which holds the same call.
            reviewer: Who gives it.
            note: Why.
            answer: The right answer or, with `claim`, "true" or "false".
            claim: The one finding that is judged.
            seen: How many reviews the decision had when the reviewer looked at it.

        Raises:
            ReviewConflictError: It has had another on the same matter since.
        """
        with self.database.writing() as writer:
            record = self.get(decision_id)  # Under the lock, so that no erasure slips between.
            review = Review(
                decision_id=record.decision.id,
                reviewer=encodable(reviewer.strip()),
                verdict=verdict,
                time=datetime.now(UTC),
                note=encodable(note.strip()),
                answer=encodable(answer) if answer else None,
                claim=claim,
            )
            reviews.check(review, record)
            earlier = self.reviews(review.decision_id)
            if reviews.is_repeat(review, earlier):
                return review
            for other in reversed(earlier[len(earlier) if seen is None else seen :]):
                if reviews.matter_of(other) == reviews.matter_of(review):
                    raise ReviewConflictError(
                        f"{other.reviewer} has {other.verdict} this since you opened it."
                    )
            if verdict in ANSWERS:
                together = holds.holding_with(record, self.call(review.decision_id)) or [record]
                if verdict == "refused":
                    together += holds.released_like(self, record, together)
                each = ((replace(review, decision_id=r.decision.id), r.subject) for r in together)
                writer.append([drafts.of_review(own, subject) for own, subject in each])
            else:
                is_held = record.decision.waits and not record.decision.shadow
                writer.append([drafts.of_review(review, record.subject, leaves_hold=is_held)])
        self._notary.witness(writer.sequence, writer.hash)
        return review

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
        if problem := self.database.displacement():
            return Verification(problem=problem)
        with self.database.reading() as connection:
            if self.database.path:  # Pages in memory could hide a file that was written over.
                connection.exec_driver_sql("PRAGMA shrink_memory")
            check = StoredLog(connection, signed).check
            return concluded(check, signed, keys, doubts, is_required=bool(public_keys))

    def checkpoint(self) -> Checkpoint:
        """Sign the chain's present end, and add that to the checkpoint file."""
        with self.database.reading() as connection:
            signed = checkpoints.sign(*connection.execute(sql.select(head)).one())
        with self.database.explained("signed"):
            checkpoints.append_to(self.checkpoint_file, signed)
        return signed

    def backup(self, output: str | os.PathLike[str]) -> None:
        """Copy the log to a new SQLite file, with its checkpoints beside it. Others may write."""
        self._notary.flush()
        # Read first, so that none of them is for an entry that the copy lacks.
        signed, _ = checkpoints.read_checkpoints((), self.checkpoint_file)
        back_up(self.database, Path(output))
        lines = "".join(checkpoint.line() for checkpoint in signed)
        with write_whole(Path(f"{output}.checkpoints")) as file:
            file.write(lines.encode())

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

    def _erase(self, which: sql.ColumnElement[bool], cause: str, by: str) -> Erasure:
        erasure = erase(self.database, which, cause, encodable(by))
        with self.database.reading() as connection:
            self._notary.witness(
                *connection.execute(sql.select(head.c.sequence, head.c.hash)).one()
            )
        return erasure
