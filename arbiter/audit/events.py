"""Log events and trace spans for the host's monitoring. They hold no user text and no media."""

import logging
from typing import Any

import structlog
from opentelemetry import trace

from arbiter.audit.record import Record

_UNCONFIGURED = structlog.wrap_logger(
    logging.getLogger("arbiter"),
    processors=[structlog.processors.KeyValueRenderer(key_order=["event"])],
    wrapper_class=structlog.stdlib.BoundLogger,
)
_tracer = trace.get_tracer("arbiter")


def logger() -> Any:
    """Return the host's structlog logger or, if it has set none up, a standard-library one.

    An unconfigured structlog would print to the host's standard output.
    """
    return structlog.get_logger("arbiter") if structlog.is_configured() else _UNCONFIGURED


def current_trace_id() -> str | None:
    """Return the id of the OpenTelemetry trace that this call is part of."""
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None


def announce(record: Record) -> None:
    """Emit the `arbiter.decision` event and span for a committed record."""
    decision = record.decision
    fields: dict[str, Any] = {
        "decision_id": decision.id,
        "outcome": decision.outcome.value,
        "action": decision.action,
        "changed": decision.answer != decision.unguarded_answer,
        "policy": decision.policy,
        "policy_revision": record.policy_revision,
        "shadow": decision.shadow,
    }
    _tracer.start_span(
        "arbiter.decision",
        attributes={f"arbiter.{name}": value for name, value in fields.items()},
        start_time=int(decision.time.timestamp() * 1e9),
    ).end()
    logger().info(
        "arbiter.decision",
        **fields,
        warnings=list(decision.warnings),
        seconds=round(record.seconds, 3),
    )
