"""What a chat model has to offer as a witness, and one behind an OpenAI-compatible address."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx2

from arbiter.errors import PolicyError
from arbiter.policy.schema import WitnessSettings

type Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Completion:
    """A chat model's reply."""

    text: str
    tokens: Sequence[Mapping[str, Any]] = ()
    """Each with its `token`, `logprob` and `top_logprobs`, if the server gives them."""
    input_tokens: int = 0
    output_tokens: int = 0


type Complete = Callable[[list[Json], Json], Completion]
"""Sends messages in OpenAI's form, with request options that it may leave out.

An error with a `status_code` of 400 or 422 has the request sent again with fewer options.
"""


class _StatusError(Exception):
    def __init__(self, status_code: int) -> None:
        self.status_code = status_code


class Server:
    """A model behind `/chat/completions`."""

    def __init__(self, settings: WitnessSettings) -> None:
        key = os.environ.get(settings.key_env) if settings.key_env else None
        if settings.key_env and not key:
            raise PolicyError(f"The witness's key is missing: set {settings.key_env}.")
        self._settings = settings
        # No proxy and no redirect: media goes to the address that the policy names, and no other.
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=settings.timeout.total_seconds(),
            trust_env=False,
        )

    def __call__(self, messages: list[Json], options: Json) -> Completion:
        """Ask for one completion."""
        url = httpx2.URL(self._settings.url)
        url = url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions")
        body = {"model": self._settings.model, "messages": messages, **options}
        response = self._client.post(url, json=body)
        if not response.is_success:
            raise _StatusError(response.status_code)
        reply = response.json()
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        return Completion(
            text=choice["message"].get("content") or "",
            tokens=(choice.get("logprobs") or {}).get("content") or (),
            input_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or 0),
        )
