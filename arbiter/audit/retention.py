"""Which decisions are past their time."""

import json
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql

from arbiter.audit.chain import stamp
from arbiter.audit.tables import entries
from arbiter.decision import CONFLICT_OUTCOMES
from arbiter.policy.schema import Policy


def past(connection: sql.Connection, rule: Policy | timedelta | None) -> sql.ColumnElement[bool]:
    """Match what is past a policy's retention, an age or, with neither, its own retention."""
    if isinstance(rule, Policy):
        return _expired(rule)
    return _all_expired(connection) if rule is None else _older(rule)


def _older(age: timedelta | None) -> sql.ColumnElement[bool]:
    """Match the entries older than `age`; without one, none."""
    return sql.false() if age is None else entries.c.time < stamp(datetime.now(UTC) - age)


def _expired(policy: Policy) -> sql.ColumnElement[bool]:
    """Match what was decided under the policy's name and is past its retention."""
    usual, special = policy.retention.keep_for, policy.retention.keep_conflicts_for
    is_conflict = entries.c.outcome.in_(CONFLICT_OUTCOMES)
    is_old = (
        _older(usual) & ~is_conflict | _older(usual if special is None else special) & is_conflict
    )
    return is_old & (entries.c.policy == policy.name)


def _all_expired(connection: sql.Connection) -> sql.ColumnElement[bool]:
    """Match what both the revision that made it and its policy's latest allow to go."""
    stored = sql.select(entries.c.id, entries.c.facts).where(
        entries.c.policy == "", entries.c.kind == "policy"
    )
    revisions = {
        revision: Policy.model_validate_json(json.loads(facts)["settings"])
        for revision, facts in connection.execute(stored)
    }
    conditions = []
    for revision, policy in revisions.items():
        made = sql.select(entries.c.facts).where(entries.c.policy == policy.name)
        last = connection.scalar(made.order_by(entries.c.time.desc()).limit(1))
        latest = revisions.get(json.loads(last or "{}").get("revision"), policy)
        is_its_own = entries.c.facts.startswith(f'{{"revision":"{revision}"')
        conditions.append(_expired(policy) & _expired(latest) & is_its_own)
    return sql.or_(sql.false(), *conditions)
