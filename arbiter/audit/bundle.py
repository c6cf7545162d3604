"""Evidence that verifies without the database: some decisions, in a signed stretch of the chain."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sql

from arbiter.audit import checkpoints
from arbiter.audit.chain import COMMITTED, HASHED
from arbiter.audit.log import AuditLog
from arbiter.audit.queries import DECISIONS, Filter
from arbiter.audit.tables import entries, media
from arbiter.audit.verification import ROWS, BrokenError, Verification, concluded, walk
from arbiter.errors import AuditError

_FORMAT = 1
_FIELDS = (*HASHED, "hash", "erased_by", *COMMITTED)
_ABOUT = """\
An Arbiter evidence bundle. Check it with: arbiter audit verify --bundle FILE --public-key KEY
Get the key from the log's owner (arbiter audit key), by another route than this file.

entries.jsonl      Every link of the chain. Shown decisions, replies and reviews have a `body`.
checkpoints.jsonl  Ed25519 signatures over points of the chain.
media/             The kept media, named by SHA-256.
"""


def write_bundle(log: AuditLog, wanted: Filter, file: IO[bytes]) -> int:
    """Write a zip file, and return how many decisions it shows. Others appear only as links."""
    if not (state := log.verify()).ok:  # Signing a damaged chain would vouch for it.
        raise AuditError(f"The log does not verify, so no bundle is made. {state.problem}")
    end = log.checkpoint()
    signed, _ = checkpoints.read_checkpoints([log.checkpoint_file])
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        log.database.reading() as connection,
    ):
        chosen = DECISIONS.with_only_columns(entries.c.id).where(
            *wanted.conditions(), entries.c.sequence <= end.sequence
        )
        shown, digests = set(connection.scalars(chosen)), set[str]()
        with archive.open("entries.jsonl", "w", force_zip64=True) as lines:
            rows = ROWS.where(entries.c.sequence <= end.sequence)
            for row in connection.execute(rows, execution_options={"yield_per": 200}):
                is_shown = row.body is not None and (row.id in shown or row.target in shown)
                digests.update(row.media.split() if is_shown else ())
                fields = _FIELDS if is_shown else (*HASHED, "hash")
                lines.write(json.dumps(dict(zip(fields, row, strict=False))).encode() + b"\n")
        for digest in sorted(digests):
            data = connection.scalar(sql.select(media.c.data).where(media.c.digest == digest))
            archive.writestr(f"media/{digest}", data or b"", zipfile.ZIP_STORED)
        archive.writestr(
            "checkpoints.jsonl", "".join(c.line() for c in signed if c.sequence <= end.sequence)
        )
        archive.writestr(
            "bundle.json",
            json.dumps({"format": _FORMAT, "log_id": log.id, "decisions": len(shown)}),
        )
        archive.writestr("README.txt", _ABOUT)
    return len(shown)


def verify_bundle(
    path: Path, public_keys: Collection[str] = (), checkpoint_files: Sequence[Path] = ()
) -> Verification:
    """Check a bundle by itself. Raises `AuditError` if the file is none."""
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read("bundle.json"))
            if about["format"] != _FORMAT:
                raise AuditError(
                    f"{path} has format {about['format']}; upgrade Arbiter to read it."
                )
            signed, damaged = checkpoints.parse_checkpoints(archive.read("checkpoints.jsonl"))
            if damaged:
                return Verification(problem="The bundle's checkpoints were edited.")
            others, doubts = checkpoints.read_checkpoints(checkpoint_files)
            check = partial(_check, archive, about, signed + others)
            keys = public_keys or checkpoints.default_signers(checkpoint_files)
            return concluded(check, signed + others, keys, doubts, is_required=bool(public_keys))
    except OSError as error:
        raise AuditError(f"{path} cannot be read: {error.strerror}.") from None
    except zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, AttributeError:
        raise AuditError(f"{path} is damaged, or is not an evidence bundle.") from None


def _check(
    archive: zipfile.ZipFile, about: dict[str, Any], signed: Sequence[checkpoints.Checkpoint]
) -> tuple[int, str]:
    shown: set[str] = set()
    named = {"entries.jsonl", "checkpoints.jsonl", "bundle.json", "README.txt"}

    def rows() -> Iterator[list[Any]]:
        with archive.open("entries.jsonl") as lines:
            for entry in map(json.loads, lines):
                yield [entry.get(field) for field in _FIELDS]

    def visit(row: Sequence[Any]) -> None:
        entry = dict(zip(_FIELDS, row, strict=True))
        if entry["salt"] is None and any(entry[field] is not None for field in COMMITTED):
            raise BrokenError("has content that the chain does not commit to", row)
        if entry["kind"] == "decision" and entry["salt"] is not None:
            shown.add(entry["id"])
        if entry["target"] in shown and entry["salt"] is None:
            raise BrokenError("was stripped of its content", row)
        for digest in (entry["media"] or "").split():
            named.add(name := f"media/{digest}")
            if (
                name not in archive.NameToInfo
                or hashlib.sha256(archive.read(name)).hexdigest() != digest
            ):
                raise BrokenError("has media that was edited or removed", row)

    count, _ = walk(about["log_id"], rows(), signed, visit)
    if count != max((checkpoint.sequence for checkpoint in signed), default=None):
        raise BrokenError("The bundle's last entry is not signed.")
    if sorted(archive.namelist()) != sorted(named):
        raise BrokenError("The bundle holds files that no entry names.")
    if len(shown) != about["decisions"]:
        raise BrokenError(
            f"The bundle should show {about['decisions']} decisions, but shows {len(shown)}."
        )
    return (
        count,
        f"The {len(shown):,} decisions shown are as written. Which ones "
        f"are shown was the exporter's choice.",
    )
