"""A witness that borrows the models of an `arbiter serve` elsewhere."""

import base64
import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx2
from pydantic import TypeAdapter
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_random_exponential

from arbiter.case import Case
from arbiter.errors import InputError, UpstreamError
from arbiter.evidence import Ask, Evidence
from arbiter.intake.media import file_bytes
from arbiter.support.workers import stop_if_abandoned

_EVIDENCE = TypeAdapter(Evidence)
_ASK = TypeAdapter(Ask)
_PASSING = (429, 500, 502, 503)


class _BusyError(UpstreamError):
    """Another try may reach another replica, or a shorter queue."""


class RemoteWitness:
    """Sends cases to a server, so that this process loads no model.

    This process's policy still judges and its log still records. The server's policy for the key
    chooses the models.

    Example:
        arbiter = Arbiter("contact-centre", witness=RemoteWitness("https://arbiter.internal"))

    Args:
        url: Where `arbiter serve` is.
        key: By default, `ARBITER_API_KEY`.
        seconds: How long to wait for an answer.
        patience: For how many seconds to try again while the server is busy or away.
    """

    def __init__(
        self, url: str, key: str | None = None, *, seconds: float = 300, patience: float = 10
    ) -> None:
        if not (key := key or os.environ.get("ARBITER_API_KEY")):
            raise InputError("A RemoteWitness needs a key: pass one, or set ARBITER_API_KEY.")
        self._client = httpx2.Client(
            base_url=url.rstrip("/").removesuffix("/v1"),
            headers={"Authorization": f"Bearer {key}"},
            timeout=httpx2.Timeout(seconds, connect=10),
        )
        self._retrying = Retrying(
            retry=retry_if_exception_type(_BusyError),
            wait=wait_random_exponential(0.1, 2),
            stop=stop_after_delay(patience),
            reraise=True,
        )

    def examine(self, case: Case) -> Evidence:
        """Have the server score the case."""
        files = _files(case)
        found = self._ask(
            "examine", **_fields(case, files), question=case.question, choices=case.choices
        )
        return _as_given(_EVIDENCE.validate_python(found), files)

    def check_claims(self, case: Case, values: Sequence[str] = ()) -> list[Evidence]:
        """Have the server check the case's claims."""
        files = _files(case)
        found = self._ask("check_claims", **_fields(case, files), values=list(values))
        return [_as_given(_EVIDENCE.validate_python(each), files) for each in found]

    def read_request(self, text: str) -> Ask:
        """Have the server find what a turn asks."""
        return _ASK.validate_python(self._ask("read_request", context=text))

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Have the server read a reply."""
        stance = self._ask("stance", context=text, question=question, values=list(candidates))
        return stance if stance in candidates else None

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Do nothing: the server batches what reaches it together."""

    def warm(self) -> None:
        """Check that the server answers and takes the key."""
        self.stance("yes", "Is it?", ["yes", "no"])

    def _ask(self, task: str, **fields: object) -> Any:
        return self._retrying.copy()(self._post, {"task": task, **fields})

    def _post(self, body: dict[str, object]) -> Any:
        stop_if_abandoned()
        try:
            response = self._client.post("/v1/witness", json=body)
        except httpx2.TransportError as error:
            kind = UpstreamError if isinstance(error, httpx2.ReadTimeout) else _BusyError
            raise kind(f"The remote Arbiter failed with {type(error).__name__}.") from None
        if response.is_success:
            return response.json()
        is_ours = b'"arbiter_error"' in response.content
        cause = response.json()["error"]["message"] if is_ours else "It gave no reason."
        kind = _BusyError if response.status_code in _PASSING else UpstreamError
        raise kind(f"The remote Arbiter answered {response.status_code}. {cause}")


def _files(case: Case) -> dict[str, bytes]:
    return {origin.digest: file_bytes(case.files[origin.digest]) for origin in case.origins}


def _fields(case: Case, files: dict[str, bytes]) -> dict[str, object]:
    return {
        "media": [base64.b64encode(file).decode() for file in files.values()],
        "context": [{"text": p.text, "source": p.source} for p in case.passages],
    }


def _as_given(evidence: Evidence, files: dict[str, bytes]) -> Evidence:
    """A PIL image travels as a file with another digest, which this policy would not recognise."""
    own = {hashlib.sha256(file).hexdigest(): digest for digest, file in files.items()}
    accounts = (
        replace(t, media=tuple(own.get(d, d) for d in t.media)) for t in evidence.testimonies
    )
    return replace(evidence, testimonies=tuple(accounts))
