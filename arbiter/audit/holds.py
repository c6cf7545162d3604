"""Finding a conversation's holds in the log, and what people have answered to them."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

import sqlalchemy as sql

from arbiter.audit.drafts import OPEN, RECORD
from arbiter.audit.queries import DECISIONS, attached
from arbiter.audit.reading import LogReader
from arbiter.audit.record import ANSWERS, Record
from arbiter.audit.tables import contents, entries
from arbiter.decision import Decision, ToolCall

_LATEST_OF_A_SUBJECT = 50

_mark, _marked = entries.alias("mark"), contents.alias("marked")
_MARKS = sql.select(_mark.c.target).where(
    _mark.c.sequence == _marked.c.sequence, _mark.c.kind == "mark"
)
_other = entries.alias("other")


class HoldState(StrEnum):
    """Where a hold stands."""

    HELD = "held"
    RELEASED = "released"
    USED = "used"
    """Its release has let the call through."""
    REFUSED = "refused"
    REPLACED = "replaced"
    """A later decision of the same conversation has taken its place."""
    SHADOW = "shadow"


def conversations(log: LogReader, keys: Collection[str], cited: Collection[str]) -> list[str]:
    """Return the conversations that some keys lead to, or that some decisions belong to."""
    found: list[str] = []
    for column, values in ((_marked.c.subject, keys), (_mark.c.target, cited)):
        if values:
            query = _MARKS.with_only_columns(_marked.c.body).where(column.in_(values))
            with log.database.reading() as connection:
                found += connection.scalars(query.order_by(_mark.c.sequence.desc()))
    return list(dict.fromkeys(found))


def held_of_subject(log: LogReader, subject: str) -> list[Record]:
    """Return a subject's latest decisions that wait for a person."""
    query = DECISIONS.where(contents.c.subject == subject, _is_open(), ~_has("lift"))
    return _records(log, query.order_by(entries.c.sequence.desc()).limit(_LATEST_OF_A_SUBJECT))


def in_force(log: LogReader, keys: Collection[str], *, only_held: bool) -> list[Record]:
    """Return the marked decisions that no later one has replaced, the latest first."""
    query = DECISIONS.where(
        _is_marked(keys), ~_has("lift"), _is_open() if only_held else sql.true()
    )
    return _records(log, query.order_by(entries.c.sequence.desc())) if keys else []


def reviewed(log: LogReader, keys: Collection[str], cited: Collection[str]) -> list[Record]:
    """Return the marked or cited decisions that a person has reviewed."""
    queries = (DECISIONS.where(_is_marked(keys)), DECISIONS.where(entries.c.id.in_(cited)))
    found = (record for query in queries for record in _records(log, query.where(_has("review"))))
    return list({record.decision.id: record for record in found}.values())


def used(log: LogReader, decision_ids: Iterable[str]) -> set[str]:
    """Return those of the decisions whose release has let a call through."""
    with log.database.reading() as connection:
        return set(connection.scalars(attached("use", list(decision_ids))))


def holding_with(record: Record, call: Iterable[Record]) -> list[Record]:
    """Return the decisions of a call that hold what `record` does. One answer is for all."""
    own = record.decision.tool_calls
    return [other for other in call if other.decision.tool_calls == own and other.decision.waits]


def released_like(log: LogReader, record: Record, besides: Sequence[Record]) -> list[Record]:
    """Return the other attempts at a decision's call in its conversation that are released."""
    own = record.decision.tool_calls
    others = [
        other
        for other in reviewed(log, conversations(log, (), [record.decision.id]), ())
        if other not in besides and are_same_calls(own, other.decision.tool_calls)
    ]
    found = states(log, others)
    return [other for other in others if found.get(other.decision.id) is HoldState.RELEASED]


def are_same_calls(first: Sequence[ToolCall], second: Sequence[ToolCall]) -> bool:
    """Tell whether two replies make the same calls, and make any at all."""
    pairs = map(ToolCall.is_same_as, first, second, strict=True)
    return 0 < len(first) == len(second) and all(pairs)


def states(log: LogReader, records: Sequence[Record]) -> dict[str, HoldState]:
    """Return what is now in force of each decision that held something."""
    ids = [record.decision.id for record in records if record.decision.waits]
    answers = {r.decision_id: r.verdict for r in log.reviews(*ids) if r.verdict in ANSWERS}
    spent = used(log, ids)
    with log.database.reading() as connection:
        lifted = set(connection.scalars(attached("lift", ids)))

    def state(decision: Decision) -> HoldState:
        if decision.shadow:
            return HoldState.SHADOW
        if decision.id in spent:
            return HoldState.USED
        if decision.id in answers:
            return HoldState(answers[decision.id])
        return HoldState.REPLACED if decision.id in lifted else HoldState.HELD

    return {r.decision.id: state(r.decision) for r in records if r.decision.waits}


def _is_marked(keys: Collection[str]) -> sql.ColumnElement[bool]:
    return entries.c.id.in_(_MARKS.where(_marked.c.subject.in_(keys)))


def _is_open() -> sql.ColumnElement[bool]:
    # Adding to the column hides its index, which would make this a walk through every hold.
    return entries.c.queue.concat("") == OPEN


def _has(kind: str) -> sql.ColumnElement[bool]:
    return sql.exists().where(_other.c.target == entries.c.id, _other.c.kind == kind)


def _records(log: LogReader, query: sql.Select[int, str]) -> list[Record]:
    with log.database.reading() as connection:
        return [RECORD.validate_json(row.body) for row in connection.execute(query)]
