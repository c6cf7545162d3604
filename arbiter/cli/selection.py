"""The options that choose decisions, checked so that a slip never looks like an empty log."""

from collections.abc import Sequence
from datetime import datetime

from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter
from arbiter.decision import Outcome
from arbiter.errors import InputError


def selection(
    log: AuditLog,
    outcomes: Sequence[Outcome] | None,
    subjects: Sequence[str] | None,
    policy: str | None,
    since: datetime | None,
    until: datetime | None,
) -> Filter:
    """Return the filter. Raises `InputError` for one that nothing could match."""
    if since and until and since >= until:
        raise InputError("--since must come before --until.")
    return Filter(
        outcome=outcomes or None,
        subject=subjects or None,
        policy=None if policy is None else log.policy_named(policy),
        since=since,
        until=until,
    )
