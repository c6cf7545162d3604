"""Entries, and the hashes that bind each to its content and to the one before."""

import hashlib
import json
import secrets
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Any, Literal

import sqlalchemy as sql

from arbiter.audit.summaries import Summary
from arbiter.audit.tables import contents, entries, head, media

HASHED = (
    "sequence",
    "id",
    "kind",
    "time",
    "policy",
    "outcome",
    "queue",
    "target",
    "facts",
    "commitment",
)
COMMITTED = ("salt", "subject", "media", "sources", "body")

_encode = json.JSONEncoder(separators=(",", ":"), default=repr).encode
_LOCK = head.update().values(sequence=head.c.sequence)
_END = sql.select(head.c.sequence, head.c.hash)  # RETURNING needs SQLite 3.35.
_ADVANCE, _ADD_ENTRIES, _ADD_CONTENTS = head.update(), entries.insert(), contents.insert()


@dataclass(frozen=True, kw_only=True)
class Draft:
    """An entry that has no place in the chain yet."""

    kind: Literal[
        "decision", "reply", "delivery", "review", "mark", "lift", "use", "policy", "erasure"
    ]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    policy: str = ""
    outcome: str = ""
    queue: str = ""
    """Set if a person should look at it."""
    target: str = ""
    """The call that a decision belongs to, or the decision that another entry does."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What may be kept for ever."""
    subject: str | None = None
    sources: Mapping[str, bool] = field(default_factory=dict)
    """Each passage's source, and whether it was contradicted."""
    body: str | None = None
    files: Sequence[bytes] = ()


def stamp(moment: datetime) -> str:
    """Return a time as text that sorts in order."""
    if moment.year in (MINYEAR, MAXYEAR):  # In another zone it could leave the calendar.
        moment = moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def link(previous: str, header: Sequence[object]) -> str:
    """Return an entry's hash, from the one before and its `HASHED` columns."""
    return hashlib.sha256(_encode([previous, *header]).encode()).hexdigest()


def commitment(
    salt: object, subject: object, digests: object, sources: object, body: object
) -> str:
    """Return the hash of an entry's content. Without the salt, no guess can be tested."""
    text = _encode([salt, subject, digests, sources]) + (
        body if isinstance(body, str) else repr(body)
    )
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


class Writer:
    """Extends the chain within one transaction. Other writers wait from its creation."""

    def __init__(self, connection: sql.Connection) -> None:
        self.connection = connection
        connection.execute(_LOCK)
        self.sequence, self.hash = connection.execute(_END).one()

    def append(self, drafts: Sequence[Draft]) -> None:
        """Add the drafts, in order."""
        if not drafts:
            return
        headers, bodies, summary = [], [], Summary()
        for draft in drafts:
            self.sequence += 1
            sealed, sources = "", _encode(draft.sources)
            if draft.body is not None:
                digests = " ".join(map(self._stored, draft.files))
                content = (secrets.token_hex(16), draft.subject, digests, sources, draft.body)
                sealed = commitment(*content)
                bodies.append(
                    {"sequence": self.sequence, **dict(zip(COMMITTED, content, strict=True))}
                )
            time, facts = stamp(draft.time), _encode(draft.facts)
            header = (
                self.sequence,
                draft.id,
                draft.kind,
                time,
                draft.policy,
                draft.outcome,
                draft.queue,
                draft.target,
                facts,
                sealed,
            )
            self.hash = link(self.hash, header)
            headers.append({"hash": self.hash, **dict(zip(HASHED, header, strict=True))})
            if draft.kind == "decision":
                summary.count_outcome(time, draft.policy, draft.outcome)
                summary.count_sources(self.sequence, time, draft.policy, draft.outcome, sources)
        self.connection.execute(_ADD_ENTRIES, headers)
        if bodies:
            self.connection.execute(_ADD_CONTENTS, bodies)
        summary.add_to(self.connection)
        self.connection.execute(_ADVANCE, {"sequence": self.sequence, "hash": self.hash})

    def _stored(self, file: bytes) -> str:
        digest = hashlib.sha256(file).hexdigest()
        if not self.connection.scalar(sql.select(media.c.digest).where(media.c.digest == digest)):
            self.connection.execute(media.insert(), {"digest": digest, "data": file})
        return digest
