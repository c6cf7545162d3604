"""A copy of an OpenAI client whose requests go through Arbiter."""

import copy
from typing import Any

import httpx2
from openai import AsyncOpenAI, OpenAI

from arbiter import Arbiter, HttpGuard


def guard[Client: OpenAI | AsyncOpenAI](client: Client, arbiter: Arbiter | None = None) -> Client:
    """Return a client like `client` whose chat completions and responses are guarded.

    That covers `create`, `parse` and `stream`, and libraries that take a client, such as the
    OpenAI Agents SDK. `decisions` reads the decisions on a reply or a stream's last chunk.
    Batches, Realtime and WebSocket connections are not guarded.

    Example:
        client = guard(OpenAI(), Arbiter("contact-centre"))
    """
    if not isinstance(client, OpenAI | AsyncOpenAI):
        raise TypeError(
            f"guard takes an OpenAI or AsyncOpenAI client, not {type(client).__name__}."
        )
    http, inner = HttpGuard(arbiter or Arbiter()), client._client

    def send(request: httpx2.Request, *, stream: bool = False, **options: Any) -> httpx2.Response:
        def onward(sent: httpx2.Request) -> Any:
            if _needs_signing(sent, request):
                client._prepare_request(sent)
            return inner.send(sent, stream=True, **options)

        response = http.send(request, onward)
        if not stream:
            response.read()
        return response

    async def asend(
        request: httpx2.Request, *, stream: bool = False, **options: Any
    ) -> httpx2.Response:
        async def onward(sent: httpx2.Request) -> Any:
            if _needs_signing(sent, request):
                await client._prepare_request(sent)  # type: ignore[misc]
            return await inner.send(sent, stream=True, **options)  # type: ignore[misc]

        response = await http.asend(request, onward)
        if not stream:
            await response.aread()
        return response

    # A shallow copy keeps the caller's proxies, certificates and connections.
    guarded: Any = copy.copy(inner)
    guarded.send = asend if isinstance(client, AsyncOpenAI) else send
    # The SDK closes them when their owner is collected, and the copy is not their owner.
    guarded.__class__ = type(type(inner).__name__, (type(inner),), {"__del__": lambda _: None})
    return client.copy(http_client=guarded)  # type: ignore[return-value]


def decisions(reply: object) -> list[dict[str, Any]]:
    """Return the decisions on a reply or chunk; none if the call had nothing to check."""
    return list(getattr(reply, "arbiter", ()))


def _needs_signing(sent: httpx2.Request, given: httpx2.Request) -> bool:
    """Take AWS's signature off an edited request: it covers the body that it was made for."""
    if sent is given or not sent.headers.get("authorization", "").startswith("AWS4-"):
        return False
    del sent.headers["authorization"]
    return True
