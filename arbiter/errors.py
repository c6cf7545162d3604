"""Every error that Arbiter raises on purpose."""


class ArbiterError(Exception):
    """The root of all Arbiter errors."""


class InputError(ArbiterError, ValueError):
    """The request or a file is malformed."""


class MediaError(InputError):
    """A picture, recording or video cannot be read."""


class LimitError(InputError):
    """The request is past one of the policy's `limits`."""


class PolicyError(InputError):
    """A policy cannot be found or is invalid."""


class ModelError(ArbiterError):
    """A local model cannot be loaded or run."""


class UnsupportedError(ArbiterError):
    """The language, sound or kind of request cannot be checked, and may not pass."""


class AuditError(ArbiterError):
    """The log cannot be opened, read or written."""
