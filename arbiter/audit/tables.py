"""The log's tables. docs/audit.md describes the format."""

import sqlalchemy as sql

metadata = sql.MetaData()
_Sequence = sql.BigInteger().with_variant(sql.Integer, "sqlite")
_Text = sql.Text().with_variant(sql.Text(collation="C"), "postgresql")  # Sorted alike everywhere.

entries = sql.Table(
    "entries",
    metadata,
    sql.Column("sequence", _Sequence, primary_key=True, autoincrement=False),
    sql.Column("id", _Text, nullable=False, unique=True),
    sql.Column("kind", _Text, nullable=False),
    sql.Column("time", _Text, nullable=False),
    sql.Column("policy", _Text, nullable=False),
    sql.Column("outcome", _Text, nullable=False),
    sql.Column("queue", _Text, nullable=False),
    sql.Column("target", _Text, nullable=False),
    sql.Column("facts", _Text, nullable=False),
    sql.Column("commitment", _Text, nullable=False),
    sql.Column("hash", _Text, nullable=False),
    sql.Column("erased_by", sql.BigInteger),
    sql.Index("entries_by_target", "target"),
    sql.Index("entries_by_time", "time"),
    sql.Index("entries_by_outcome", "outcome", "time"),
    sql.Index("entries_by_queue", "queue", "time"),
    sql.Index("entries_by_policy", "policy", "time"),
    sql.Index("entries_by_policy_outcome", "policy", "outcome", "time"),
    sql.Index("entries_by_policy_queue", "policy", "queue", "time"),
)
"""The chain. It holds nothing personal, and nothing but `erased_by` is ever updated."""

contents = sql.Table(
    "contents",
    metadata,
    sql.Column("sequence", _Sequence, primary_key=True, autoincrement=False),
    sql.Column("salt", _Text, nullable=False),
    sql.Column("subject", _Text),
    sql.Column("media", _Text, nullable=False, index=True),
    sql.Column("sources", _Text, nullable=False),
    sql.Column("body", sql.Text, nullable=False),
    sql.Index("contents_by_subject", "subject", postgresql_using="hash"),  # Of any length.
)
"""What an entry commits to, until it is erased."""

media = sql.Table(
    "media",
    metadata,
    sql.Column("digest", _Text, primary_key=True),
    sql.Column("data", sql.LargeBinary, nullable=False),
)

head = sql.Table(
    "head",
    metadata,
    sql.Column("log_id", _Text, primary_key=True),
    sql.Column("sequence", sql.BigInteger, nullable=False),
    sql.Column("hash", _Text, nullable=False),
)
"""One row: the chain's end. Updating it is the lock that puts writers in order."""

tallies = sql.Table(
    "tallies",
    metadata,
    *(sql.Column(name, _Text, primary_key=True) for name in ("day", "policy", "source", "outcome")),
    sql.Column("count", sql.BigInteger, nullable=False),
)
"""Daily counts, so that the overview need not read the chain. Verified against it."""

contradictions = sql.Table(
    "contradictions",
    metadata,
    sql.Column("source", _Text, primary_key=True),
    sql.Column("time", _Text, primary_key=True),
    sql.Column("sequence", sql.BigInteger, primary_key=True),
    sql.Column("policy", _Text, nullable=False),
    sql.Column("outcome", _Text, nullable=False),
    sqlite_with_rowid=False,
)
"""The decisions in which each source was contradicted. Verified against the chain too."""

ERASABLE = (contents, media, tallies, contradictions)
"""The tables that may hold something personal."""

log_format = sql.Table(
    "log_format",
    metadata,
    sql.Column("version", sql.Integer, primary_key=True, autoincrement=False),
)
