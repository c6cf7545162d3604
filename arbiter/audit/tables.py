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
    *(
        sql.Column(name, _Text, nullable=False)
        for name in (
            "kind",
            "time",
            "policy",
            "outcome",
            "queue",
            "target",
            "facts",
            "commitment",
            "hash",
        )
    ),
    sql.Column("erased_by", sql.BigInteger),
    *(
        sql.Index(f"entries_by_{name}", name, "sequence")
        for name in ("outcome", "policy", "queue", "target")
    ),
)
"""The chain. It holds nothing personal, and nothing but `erased_by` is ever updated."""

contents = sql.Table(
    "contents",
    metadata,
    sql.Column("sequence", _Sequence, primary_key=True, autoincrement=False),
    sql.Column("salt", _Text, nullable=False),
    sql.Column("subject", _Text),
    sql.Column("media", _Text, nullable=False, index=True),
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

log_format = sql.Table(
    "log_format",
    metadata,
    sql.Column("version", sql.Integer, primary_key=True, autoincrement=False),
)
