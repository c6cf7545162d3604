"""Every error that Arbiter raises on purpose."""

from arbiter.decision import Decision


class ArbiterError(Exception):
    """The root of all Arbiter errors."""


class InputError(ArbiterError, ValueError):
    """The request or a file is malformed."""


class MediaError(InputError):
    """A picture, PDF, recording or video cannot be read."""


class LimitError(InputError):
    """The request is past one of the policy's `limits`."""


class PolicyError(InputError):
    """A policy cannot be found or is invalid."""


class ModelError(ArbiterError):
    """A local model cannot be loaded or run."""


class UnsupportedError(ArbiterError):
    """The language, sound or kind of request cannot be checked, and may not pass."""


class DeadlineError(ArbiterError):
    """A check outlasted the policy's `deadline`, or its caller."""


class RefusedError(ArbiterError):
    """The policy blocks the call, or holds it where no person can be asked."""

    def __init__(self, message: str, decisions: tuple[Decision, ...] = ()) -> None:
        super().__init__(message)
        self.decisions = decisions


class AuditError(ArbiterError):
    """The log cannot be opened, read or written."""


class UnknownDecisionError(AuditError):
    """No decision has that id, or it has been erased."""


class UpstreamError(ArbiterError):
    """A wrapped model or a remote Arbiter cannot be reached, or answered with something else."""


class DamagedRecordError(AuditError):
    """An entry of the log is not as it was written."""

    def __init__(self, message: str, sequence: int) -> None:
        super().__init__(message)
        self.sequence = sequence


class ReviewConflictError(InputError):
    """Somebody has reviewed the decision since the reviewer saw it."""
