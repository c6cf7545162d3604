"""The log as JSON Lines, as CSV, as cases to calibrate on and as pairs to train on."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pydantic_core import to_jsonable_python

from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter
from arbiter.audit.record import ANSWERS, Record, Review
from arbiter.audit.reviews import is_coherent
from arbiter.claims.values import same_answer
from arbiter.decision import Outcome, Status
from arbiter.evidence import STATED, best
from arbiter.support.files import write_whole

_COLUMNS = (
    "id", "time", "policy", "policy_revision", "subject", "caller", "trace_id", "check", "question",
    "outcome", "action", "answer", "unguarded_answer", "media_answer", "reason", "contradicted",
    "context", "media", "review", "reviewer", "note",
)  # fmt: skip
# A spreadsheet set to another locale starts a cell after a semicolon or tab, even inside quotes.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def write_jsonl(log: AuditLog, wanted: Filter, file: IO[bytes]) -> int:
    """Write each record, whole and with its reviews. Returns how many."""
    count = 0
    for count, (record, reviews) in enumerate(_reviewed(log, wanted), 1):  # noqa: B007
        file.write(_line(to_jsonable_python(record) | {"reviews": to_jsonable_python(reviews)}))
    return count


def write_csv(log: AuditLog, wanted: Filter, file: IO[bytes]) -> int:
    """Write one row for each decision. No cell can be taken for a formula. Returns how many."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # The mark tells Excel the encoding.
    writer, count = csv.writer(text, quoting=csv.QUOTE_ALL), 0
    writer.writerow(_COLUMNS)
    for count, (record, reviews) in enumerate(_reviewed(log, wanted), 1):  # noqa: B007
        decision = record.decision
        cells = (
            vars(record)
            | vars(decision)
            | {
                "time": decision.time.isoformat(),
                "contradicted": "\n".join(f"[{c.source}] {c.quote}" for c in decision.conflicts),
                "context": "\n".join(f"[{p.source}] {p.text}" for p in record.passages),
                "media": " ".join(origin.digest for origin in record.media),
            }
        )
        if reviews:
            cells |= {
                "review": reviews[-1].verdict,
                "reviewer": reviews[-1].reviewer,
                "note": reviews[-1].note,
            }
        writer.writerow(as_text(str(cells.get(column) or "")) for column in _COLUMNS)
    text.detach()
    return count


def as_text(cell: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would evaluate."""
    return _FORMULA.sub(r"\1'", cell)


def write_cases(log: AuditLog, wanted: Filter, file: IO[bytes], media_folder: Path) -> int:
    """Write each decision whose right answer a review settles, and whose media was kept."""
    count = 0
    for record, reviews in _reviewed(log, wanted):
        answer = _right_answer(record, reviews)
        if answer and record.passages and (media := _saved(log, record, media_folder)):
            claim = _claim(record)
            is_true = claim is not None and same_answer(claim, answer)
            condition = "irrelevant" if claim is None else "faithful" if is_true else "conflict"
            labels = {"answer": answer, "claim": claim, "condition": condition}
            file.write(_line(_prompt(record, media) | labels))
            count += 1
    return count


def write_field_cases(log: AuditLog, wanted: Filter, file: IO[bytes], media_folder: Path) -> int:
    """Write each claim whose truth a review settles as a case of its own, if its media was kept."""
    count = 0
    for record, reviews in _reviewed(log, wanted):
        truths = _truths(record, reviews)
        findings = {f.claim: f for f in record.decision.findings if f.claim in truths}
        if findings and (media := _saved(log, record, media_folder)):
            for at, finding in enumerate(findings.values()):
                row = {"id": f"{record.decision.id}-{at}", "media": media}
                row |= {"context": finding.claim, "source": finding.source}
                file.write(_line(row | {"false": None if truths[finding.claim] else finding.claim}))
            count += 1
    return count


def _truths(record: Record, reviews: list[Review]) -> dict[str, bool]:
    """A review of a whole decision settles its claims, if the media decided them."""
    found, decision = {}, record.decision
    for review in reviews:
        if review.claim:
            found[review.claim] = review.answer == "true"
        elif review.verdict not in ANSWERS and decision.outcome in (
            Outcome.AGREED,
            Outcome.MEDIA_WINS,
        ):
            found |= {
                finding.claim: (finding.status is Status.CONFIRMED) == (review.verdict == "upheld")
                for finding in decision.findings
                if finding.status in (Status.CONFIRMED, Status.CONTRADICTED)
            }
    return found


def write_pairs(log: AuditLog, wanted: Filter, file: IO[bytes], media_folder: Path) -> int:
    """Write each repaired reversal that was not overturned as a chosen and a rejected reply."""
    count = 0
    for record, reviews in _reviewed(log, wanted):
        decision = record.decision
        pair = record.replies if record.wrapped else (decision.unguarded_answer, decision.answer)
        is_repaired = decision.outcome is Outcome.MEDIA_WINS and decision.action == "repair"
        is_reversal = len(set(pair)) == 2 and decision.answer != decision.unguarded_answer
        verdict = _judgement(reviews)
        stands = not verdict or verdict.verdict == "upheld"
        if is_repaired and is_reversal and stands and (media := _saved(log, record, media_folder)):
            prompt = "\n".join([*(passage.text for passage in record.passages), decision.question])
            file.write(
                _line(
                    _prompt(record, media)
                    | {"prompt": prompt, "rejected": pair[0], "chosen": pair[1]}
                )
            )
            count += 1
    return count


def _reviewed(log: AuditLog, wanted: Filter) -> Iterator[tuple[Record, list[Review]]]:
    records = log.records(**vars(wanted))
    while batch := list(islice(records, 100)):
        reviews = log.reviews(*(record.decision.id for record in batch))
        yield from ((r, [v for v in reviews if v.decision_id == r.decision.id]) for r in batch)


def _judgement(reviews: list[Review]) -> Review | None:
    return next((r for r in reversed(reviews) if r.verdict not in ANSWERS and not r.claim), None)


def _right_answer(record: Record, reviews: list[Review]) -> str | None:
    review, decision = _judgement(reviews), record.decision
    if review is None or record.evidence is None or not is_coherent(review, record):
        return None
    candidates = record.evidence.candidates
    given = (record.ruling and record.ruling.winner) or decision.answer
    if review.answer or review.verdict == "upheld":
        return review.answer or (given if given in candidates else None)
    others = [candidate for candidate in candidates if candidate != given]
    return others[0] if len(others) == 1 else None


def _claim(record: Record) -> str | None:
    if record.decision.conflicts:
        return record.decision.conflicts[0].claim
    evidence = record.evidence
    stated = [claim for claim in evidence.claims if claim.confidence >= STATED] if evidence else []
    return evidence.candidates[best(stated[0].scores)] if evidence and stated else None


def _prompt(record: Record, media: list[str]) -> dict[str, Any]:
    return {
        "id": record.decision.id,
        "task": record.decision.check or record.decision.policy,
        "media": media,
        "question": record.decision.question,
        "decided_at": record.decision.time.isoformat(),
        "choices": record.choices,
        "context": to_jsonable_python(record.passages),
    }


def _saved(log: AuditLog, record: Record, folder: Path) -> list[str]:
    digests = [log.kept_file(record, origin) or "" for origin in record.media]
    if not all(digests):
        return []
    for digest in digests:
        folder.mkdir(mode=0o700, exist_ok=True)
        if not (folder / digest).exists():
            with write_whole(folder / digest) as file:
                file.write(log.media(digest))
    return [f"{folder.name}/{digest}" for digest in digests]


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"
