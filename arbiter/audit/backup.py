"""A copy of the log as it stands at one moment, in one SQLite file."""

import os
import tempfile
from pathlib import Path

from arbiter.audit import tables
from arbiter.audit.database import Database
from arbiter.errors import InputError

_BATCH = 200


def back_up(database: Database, output: Path) -> None:
    """Write every committed entry to `output`, which appears only once it is whole."""
    # A write-ahead file that an older copy left there would be applied to this one.
    if any(Path(f"{output}{end}").exists() for end in ("", "-wal", ".checkpoints")):
        raise InputError(f"{output} exists already; name a new file.")
    with (
        database.explained("backed up"),
        tempfile.TemporaryDirectory(dir=output.parent, prefix=".arbiter-") as folder,
    ):
        (draft := Path(folder, "draft")).touch(mode=0o600)
        (_copy_file if database.path else _copy_tables)(database, draft)
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(output)


def _copy_file(database: Database, draft: Path) -> None:
    with database.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))


def _copy_tables(database: Database, draft: Path) -> None:
    copy = Database(draft, create=True)
    with database.reading() as source, copy.engine.begin() as target:
        for table in tables.metadata.sorted_tables:
            target.execute(table.delete())
            size = 1 if table is tables.media else _BATCH
            rows = source.execute(table.select(), execution_options={"yield_per": size})
            for batch in rows.mappings().partitions():
                target.execute(table.insert(), [dict(row) for row in batch])
    copy.engine.dispose()
