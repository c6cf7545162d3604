"""Log events for the host's monitoring. They hold no user text and no media."""

import logging
from typing import Any

import structlog

from arbiter.audit.record import Record

_UNCONFIGURED = structlog.wrap_logger(
    logging.getLogger("arbiter"),
    processors=[structlog.processors.KeyValueRenderer(key_order=["event"])],
    wrapper_class=structlog.stdlib.BoundLogger,
)


def logger() -> Any:
    """Return the host's structlog logger or, if it has set none up, a standard-library one.

    An unconfigured structlog would print to the host's standard output.
    """
    return structlog.get_logger("arbiter") if structlog.is_configured() else _UNCONFIGURED


def announce(record: Record) -> None:
    """Emit `arbiter.decision` for a committed record."""
    decision = record.decision
    logger().info(
        "arbiter.decision",
        decision_id=decision.id,
        outcome=decision.outcome.value,
        changed=decision.answer != decision.unguarded_answer,
        policy=decision.policy,
        policy_revision=record.policy_revision,
        shadow=decision.shadow,
        warnings=list(decision.warnings),
        seconds=round(record.seconds, 3),
    )
