"""Whom a call is about and who made it, as its records will say."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from arbiter.audit.events import current_trace_id
from arbiter.support.text import label


@dataclass(frozen=True, kw_only=True)
class Labels:
    """The labels in force."""

    subject: str | None = None
    caller: str | None = None
    trace_id: str | None = None
    conversation: str | None = None
    thread: str | None = None


_labels: ContextVar[Labels | None] = ContextVar("arbiter_labels", default=None)


def current_labels(**given: str | None) -> Labels:
    """Return the labels in force, with those that are `given` laid over them."""
    labels = _labels.get() or Labels()
    stated = {name: label(str(value)) for name, value in given.items() if value is not None}
    return replace(labels, **{"trace_id": labels.trace_id or current_trace_id(), **stated})


@contextmanager
def labelled(
    *,
    subject: str | None = None,
    caller: str | None = None,
    trace_id: str | None = None,
    conversation: str | None = None,
    thread: str | None = None,
) -> Iterator[None]:
    """Label the records of every call that starts in this block, through any adapter.

    Example:
        with labelled(subject="case-118", caller="claims-agent"):
            client.chat.completions.create(...)

    Args:
        subject: Whom or what the records are about; `arbiter audit erase` goes by it.
        caller: The application or person that made the call.
        trace_id: By default, that of the current OpenTelemetry span.
        conversation: Your own id for the chat. Its holds then outlast any change to its messages.
        thread: For an adapter: its library's id for the chat, which may be new at each run.
    """
    given = current_labels(
        subject=subject, caller=caller, trace_id=trace_id, conversation=conversation, thread=thread
    )
    token = _labels.set(given)
    try:
        yield
    finally:
        _labels.reset(token)
