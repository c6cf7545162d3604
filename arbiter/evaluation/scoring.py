"""Each row's evidence, from the cache where it is there and from the models where it is not."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path
from pydantic import TypeAdapter

import arbiter
from arbiter.case import Case
from arbiter.errors import InputError
from arbiter.evaluation.field import CheckedRow
from arbiter.evaluation.rows import FieldRow, Labelled, Row
from arbiter.evidence import PRECISION, Evidence
from arbiter.gate.rule import judge
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing, Verdict
from arbiter.intake.request import with_media
from arbiter.policy.ruling import gate_for, standing_of
from arbiter.policy.schema import Policy, StandingCheck
from arbiter.support.batches import batches
from arbiter.witnesses.runtime.revisions import revision

if TYPE_CHECKING:
    from arbiter.witnesses.local import LocalWitness

Progress = Callable[[Sequence[int], str], Iterable[int]]
"""Wraps the indices of the rows still to do, given a label."""

_EVIDENCE = TypeAdapter(list[Evidence])


@dataclass(frozen=True, kw_only=True)
class Scored:
    """A row with all that any rule needs to decide it."""

    row: Row
    evidence: Evidence
    standing: Standing
    check: StandingCheck | None = None

    def verdict(self, gate: GateSettings) -> Verdict:
        """Rule on the row as a policy with this gate would."""
        question = self.row.case.question
        return judge(question, self.evidence, self.standing, gate_for(gate, self.check))


def cache_file() -> Path:
    """Return `ARBITER_CACHE`, or a file in the user's cache folder."""
    return Path(os.environ.get("ARBITER_CACHE") or user_cache_path("arbiter") / "scores.db")


def score_rows(
    rows: Sequence[Row], policy: Policy, *, contrasts: bool, progress: Progress
) -> list[Scored]:
    """Score the rows, saving each as it is done so that an interrupted run resumes.

    With `contrasts`, the extra branches that the baselines need are scored too.
    """

    def score(witness: LocalWitness, cases: list[Case]) -> Iterator[list[Evidence]]:
        witness.anticipate(cases)
        return ([witness.examine(case, contrasts=contrasts)] for case in cases)

    kinds = ["contrasts"] if contrasts else ["question", "contrasts"]
    found = [evidence for (evidence,) in _saved_or_scored(rows, policy, kinds, score, progress)]
    now, checks = datetime.now(UTC), [policy.check_for(row.case.question) for row in rows]
    return [
        Scored(
            row=row,
            evidence=found[index],
            standing=standing_of(policy, check, row.case.passages, (), row.decided_at or now),
            check=check,
        )
        for index, (row, check) in enumerate(zip(rows, checks, strict=True))
    ]


def check_rows(rows: Sequence[FieldRow], policy: Policy, progress: Progress) -> list[CheckedRow]:
    """Check the claims of field cases, saving each row as `score_rows` does."""
    found = _saved_or_scored(
        rows, policy, ["claims"], lambda witness, cases: map(witness.check_claims, cases), progress
    )
    return [CheckedRow(row=row, evidence=own) for row, own in zip(rows, found, strict=True)]


def _saved_or_scored(
    rows: Sequence[Labelled],
    policy: Policy,
    kinds: Sequence[str],
    score: Callable[[LocalWitness, list[Case]], Iterator[list[Evidence]]],
    progress: Progress,
) -> list[list[Evidence]]:
    """Evidence that was saved as any of the `kinds` serves; new evidence is saved as the first."""
    if policy.witness:
        raise InputError("This scores the local models only, and the policy names a chat witness.")
    digest, current, names = cache(file_digest), cache(revision), policy.models.model_dump()

    def key(row: Labelled, kind: str) -> str:
        case = row.case
        text = [case.question, case.choices, [(p.text, p.source) for p in case.passages]]
        parts = [_witness_version(), names, list(map(digest, row.media)), text, kind]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    with _opened(cache_file()) as store:
        found: dict[int, list[Evidence]] = {}
        for (index, row), kind in product(enumerate(rows), kinds):
            query = "SELECT evidence FROM scores WHERE key = ?"
            for (saved,) in store.execute(query, [key(row, kind)]):
                evidence = _EVIDENCE.validate_json(saved)
                # Revisions are known only once a model is downloaded, so they are not in the key.
                used = (name for role, name in models_of(evidence).items() if role != PRECISION)
                if all(current(name.rsplit("@", 1)[0]) == name for name in used):
                    found[index] = evidence
        waiting = sorted(set(range(len(rows))) - set(found), key=lambda i: (rows[i].media, i))
        check_media([rows[index] for index in waiting], policy)
        groups = {batch[0]: batch for batch in batches(waiting, lambda index: rows[index].media)}
        coming: Iterator[list[Evidence]] = iter(())
        for index in progress(waiting, "Scoring") if waiting else ():
            from arbiter.witnesses.local import LocalWitness

            if index in groups:
                cases = [full_case(rows[at], policy) for at in groups[index]]
                coming = score(LocalWitness(policy.models, policy.limits), cases)
            found[index] = next(coming)
            values = (key(rows[index], kinds[0]), _EVIDENCE.dump_json(found[index]))
            store.execute("INSERT OR REPLACE INTO scores VALUES (?, ?)", values)
    return [found[index] for index in range(len(rows))]


def models_of(evidence: Iterable[Evidence]) -> dict[str, str]:
    """Return the model and revision in each role that any of the evidence came from."""
    return {role: name for found in evidence for role, name in found.models.items()}


def full_case(row: Labelled, policy: Policy) -> Case:
    """Decode the row's media into its case."""
    try:
        return with_media(row.case, row.media, policy.limits)
    except InputError as error:
        raise type(error)(f"{row.place}: {error}") from error


def check_media(rows: Sequence[Labelled], policy: Policy) -> None:
    """Decode each file once, so that a bad one is reported before any model loads."""
    for row in {row.media: row for row in reversed(rows)}.values():
        full_case(row, policy)


def data_digest(rows: Sequence[Row] | Sequence[FieldRow]) -> str:
    """Return a digest of the cases that does not depend on their order or location."""
    digest = cache(file_digest)
    cases = [
        json.dumps(
            [
                *map(digest, r.media),
                r.case.question,
                *(p.text for p in r.case.passages),
                r.answer if isinstance(r, Row) else r.false,
            ]
        )
        for r in rows
    ]
    return hashlib.sha256("\n".join(sorted(cases)).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """Return a file's SHA-256."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


@cache
def _witness_version() -> str:
    """A digest of all that turns a case into scores, so that an upgrade never reads stale ones."""
    root = Path(arbiter.__file__).parent
    files = [root / name for name in ("evidence.py",)] + sorted((root / "claims").glob("*.py"))
    files += [root / "intake" / name for name in ("images.py", "recordings.py")]
    files += [
        f
        for f in sorted((root / "witnesses").rglob("*"))
        if f.suffix in (".py", ".safetensors", ".yaml")
    ]
    return hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # It quotes the cases' text.
        with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, evidence BLOB)")
            yield store
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"The score cache {path} cannot be used: {error}.") from error
