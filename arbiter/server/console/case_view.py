"""One call, as its page shows it: what is held, what was claimed, and what the media says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from arbiter.audit import holds, reviews
from arbiter.audit.holds import HoldState
from arbiter.audit.log import AuditLog
from arbiter.audit.record import ANSWERS, Record, Review
from arbiter.case import Context, Origin
from arbiter.claims.passages import statements
from arbiter.decision import Finding, Report, Status


@dataclass(frozen=True, kw_only=True)
class File:
    """One medium of the call."""

    origin: Origin
    link: str | None
    """None if it was not kept."""
    pages: Sequence[int]
    """Those that a finding points to, or else the first."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """A finding, and the decision that it was made in."""

    number: int
    finding: Finding
    record: Record
    file: int | None
    """The index of the one file that its evidence is in."""


@dataclass(frozen=True, kw_only=True)
class Held:
    """A call or reply that is, or was, held."""

    records: Sequence[Record]
    state: HoldState
    answer: Review | None


@dataclass(frozen=True, kw_only=True)
class CaseView:
    """All that the case page needs."""

    record: Record
    """The decision that was asked for."""
    records: Sequence[Record]
    held: Sequence[Held]
    items: Sequence[Item]
    files: Sequence[File]
    passages: Sequence[tuple[Context, Sequence[tuple[str, Item | None]]]]
    """Each in stretches, with the finding on each stretch."""
    reviews: Sequence[Review]

    @classmethod
    def of(cls, log: AuditLog, decision_id: str) -> Self:
        """Read the call that a decision was made in."""
        record = log.get(decision_id)
        records = log.call(record.decision.id)
        given = log.reviews(*(each.decision.id for each in records))
        findings = Report(each.decision for each in records).findings
        files = list(_files(log, records, findings))
        owners = {finding: each for each in reversed(records) for finding in each.decision.findings}
        items = [
            Item(number=at, finding=f, record=owners[f], file=_file_of(f, files))
            for at, f in enumerate(findings, 1)
        ]
        passages = dict.fromkeys(passage for each in records for passage in each.passages)
        return cls(
            record=record,
            records=records,
            held=list(_held(log, records, given)),
            items=items,
            files=files,
            passages=[(passage, list(_marked(passage, items))) for passage in passages],
            reviews=given,
        )

    @property
    def chosen(self) -> Item | None:
        """The finding to show first: the gravest, and among equals the asked decision's own."""
        return min(
            self.items,
            key=lambda item: ([*Status].index(item.finding.status), item.record != self.record),
            default=None,
        )

    def reviews_of(self, record: Record) -> list[Review]:
        """Return all of one decision's reviews."""
        return [review for review in self.reviews if review.decision_id == record.decision.id]

    def stands(self, review: Review) -> bool:
        """Tell whether no later review has taken its place."""
        return any(review is each for each in reviews.standing(self.reviews))


def _held(log: AuditLog, records: Sequence[Record], given: Sequence[Review]) -> Iterator[Held]:
    states = holds.states(log, records)
    for first in {r.decision.tool_calls: r for r in records if r.decision.waits}.values():
        own = holds.holding_with(first, records)
        ids = [each.decision.id for each in own]
        answers = [r for r in given if r.decision_id in ids and r.verdict in ANSWERS]
        found = {states[each] for each in ids}
        state = HoldState.HELD if HoldState.HELD in found else states[ids[0]]
        if answers and state is not HoldState.SHADOW:
            state = HoldState.USED if HoldState.USED in found else HoldState(answers[-1].verdict)
        yield Held(records=own, state=state, answer=answers[-1] if answers else None)


def _files(log: AuditLog, records: Sequence[Record], findings: Sequence[Finding]) -> Iterator[File]:
    links: dict[str, tuple[Origin, str | None]] = {}
    for record in records:
        new = [origin for origin in record.media if not links.get(origin.digest, (None, None))[1]]
        is_kept = new and log.kept_media(record.decision.id)
        for origin in new:
            link = f"/review/decisions/{record.decision.id}/media/{record.media.index(origin)}"
            links[origin.digest] = (origin, link if is_kept else None)
    for origin, kept in links.values():
        seen = (f.evidence for f in findings if f.evidence and origin.digest in f.evidence.media)
        yield File(origin=origin, link=kept, pages=sorted({each.page or 1 for each in seen} or {1}))


def _file_of(finding: Finding, files: Sequence[File]) -> int | None:
    media = finding.evidence.media if finding.evidence else ()
    return next((at for at, file in enumerate(files) if (file.origin.digest,) == media), None)


def _marked(passage: Context, items: Sequence[Item]) -> Iterator[tuple[str, Item | None]]:
    text = passage.text
    own = [i for i in items if i.finding.source == passage.source and passage in i.record.passages]
    # Two cells of a table may hold the same characters, and only their wording tells them apart.
    is_plain = all(text.count(item.finding.quote) < 2 for item in own)
    known = {} if is_plain else {(s.wording, s.quote): s.start for s in statements(text)}
    starts = (
        (known.get((i.finding.claim, i.finding.quote), text.find(i.finding.quote)), i) for i in own
    )
    end = 0
    for start, item in sorted(starts, key=lambda pair: (pair[0], len(pair[1].finding.quote))):
        if start >= end and item.finding.quote:
            yield from ((text[end:start], None), (item.finding.quote, item))
            end = start + len(item.finding.quote)
    yield text[end:], None
