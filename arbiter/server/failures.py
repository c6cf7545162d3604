"""Errors as HTTP answers in OpenAI's form. None quotes a request."""

from typing import Any

import httpx2
from starlette.responses import JSONResponse

from arbiter import errors
from arbiter.audit import events

_STATUSES: list[tuple[type[Exception], int, str]] = [
    (errors.RefusedError, 409, "refused"),
    (errors.LimitError, 413, "limit"),
    (errors.PolicyError, 500, "policy"),
    (errors.InputError, 400, "invalid_request"),
    (errors.UnsupportedError, 422, "unsupported"),
    (errors.UpstreamError, 502, "upstream"),
    (errors.DeadlineError, 504, "deadline"),
    (errors.AuditError, 503, "log"),
    (errors.ModelError, 503, "model"),
]


class RejectionError(Exception):
    """A request that the gateway turns away itself."""

    def __init__(
        self, status: int, code: str, message: str, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers


def explained(error: Exception) -> tuple[int, dict[str, Any]]:
    """Return the status and the body for an error."""
    message = str(error)
    if isinstance(error, RejectionError):
        status, code = error.status, error.code
    elif isinstance(error, httpx2.TransportError):
        status, code = 504 if isinstance(error, httpx2.TimeoutException) else 502, "upstream"
        message = f"The upstream failed with {type(error).__name__}."
    else:
        known = ((status, code) for kind, status, code in _STATUSES if isinstance(error, kind))
        status, code = next(known, (500, "internal"))
        if code in ("internal", "log", "model", "policy"):
            # Such messages name files and hosts, and an unforeseen one could quote anything.
            cause = message if isinstance(error, errors.ArbiterError) else type(error).__name__
            events.logger().error("arbiter.request_failed", code=code, error=cause)
            message = f"The request failed ({code}); the server's own log has the cause."
    body: dict[str, Any] = {
        "message": message,
        "type": "arbiter_error",
        "code": code,
        "param": None,
    }
    if isinstance(error, errors.RefusedError):
        body["arbiter"] = [decision.to_dict() for decision in error.decisions]
    return status, {"error": body}


def answer_to(error: Exception) -> JSONResponse:
    """Return the response for an error."""
    status, body = explained(error)
    headers = error.headers if isinstance(error, RejectionError) else None
    # OpenAI's client would try a refusal again, and each try would be a new decision.
    return JSONResponse(body, status, {"x-should-retry": "false"} if status == 409 else headers)
