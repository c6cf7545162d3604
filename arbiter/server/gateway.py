"""The routes that applications call."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

import httpx2
from fastapi import APIRouter
from opentelemetry import propagate, trace
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from arbiter.audit.labels import labelled
from arbiter.errors import UpstreamError
from arbiter.policy.schema import Policy
from arbiter.server.access import Access, Holder
from arbiter.server.admission import CLIENT_GONE, Queue, limited_body, while_connected
from arbiter.server.deciding import decide, testify
from arbiter.server.failures import RejectionError, answer_to
from arbiter.server.fleet import Desk, Fleet
from arbiter.server.local_chat import complete_locally
from arbiter.server.metrics import Metrics
from arbiter.server.settings import ServerSettings
from arbiter.server.streaming import event_stream, kept_alive
from arbiter.support.workers import Job
from arbiter.wire.dialect import read_body

Handler = Callable[[Request, Desk, bytes], Coroutine[Any, Any, Response]]

_LARGE = 1_000_000  # Bytes. A larger request needs its place in the queue before it is read.
_TO_UPSTREAM = ("openai-beta", "idempotency-key")
_NOT_TO_CALLER = (
    "connection",
    "content-encoding",
    "content-length",
    "date",
    "keep-alive",
    "server",
    "set-cookie",
    "transfer-encoding",
)
_tracer = trace.get_tracer("arbiter")


class Gateway:
    """Authenticates, admits and answers requests."""

    def __init__(
        self, settings: ServerSettings, access: Access, fleet: Fleet, metrics: Metrics
    ) -> None:
        self._settings = settings
        self._access = access
        self._fleet = fleet
        self._metrics = metrics
        self._queue = Queue(settings.queue, metrics.pending)
        self.client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(settings.upstream_seconds, connect=10),
            limits=httpx2.Limits(max_connections=None),
        )
        self.router = APIRouter()
        routes: dict[str, Handler] = {
            "/v1/chat/completions": self._complete,
            "/v1/decide": partial(self._in_thread, decide),
            "/v1/witness": partial(self._in_thread, testify),
        }
        if settings.upstream:
            routes |= dict.fromkeys(("/v1/responses", "/v1/embeddings"), self._complete)
        for path, handler in routes.items():
            self.router.add_route(path, self._endpoint(path, handler), ["POST"])
        self.router.add_route("/v1/models", self._endpoint("/v1/models", self._models))
        self.router.add_route("/metrics", self._endpoint("/metrics", self._report))

    def _endpoint(self, path: str, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            parent = propagate.extract(request.headers)
            with _tracer.start_as_current_span(
                f"{request.method} {path}", parent, trace.SpanKind.SERVER
            ) as span:
                try:
                    response = await self._answer(request, handler)
                except ClientDisconnect:
                    response = Response(status_code=CLIENT_GONE)
                except Exception as error:  # noqa: BLE001 - a traceback could quote the request.
                    response = answer_to(error)
                finally:
                    self._queue.leave(request.state)
                span.set_attribute("http.response.status_code", response.status_code)
            self._metrics.requests.labels(path, response.status_code).inc()
            return response

        return endpoint

    async def _answer(self, request: Request, handler: Handler) -> Response:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        holder = self._access.holder_of(key, "caller") if scheme.lower() == "bearer" else None
        if holder is None:
            challenge = {"WWW-Authenticate": "Bearer"}
            raise RejectionError(
                401, "invalid_api_key", "Give a valid key as a bearer token.", challenge
            )
        desk = self._desk(holder, request.headers.get("arbiter-policy"))
        if (
            request.method == "POST"
            and int(request.headers.get("content-length", _LARGE)) >= _LARGE
        ):
            self._queue.enter(request.state)
        body = await limited_body(request, self._settings.request_megabytes)
        subject = request.headers.get("arbiter-subject")
        conversation = request.headers.get("arbiter-conversation")
        # Headers are decoded as Latin-1, but `audit erase` will be given the subject in UTF-8.
        with labelled(
            caller=holder.name,
            conversation=conversation,
            subject=subject and subject.encode("latin-1").decode(errors="replace"),
        ):
            return await while_connected(request, handler(request, desk, body))

    def _desk(self, holder: Holder, wanted: str | None) -> Desk:
        desks = self._fleet.desks(holder)
        for desk in desks:
            if wanted in (None, desk.arbiter.policy.name):
                return desk
        names = ", ".join(desk.arbiter.policy.name for desk in desks)
        raise RejectionError(403, "policy_not_allowed", f"This key may use only: {names}.")

    async def _in_thread(
        self, work: Callable[..., Any], request: Request, desk: Desk, body: bytes
    ) -> Response:
        self._queue.enter(request.state)
        return JSONResponse(await Job(partial(work, desk.arbiter, body)).finished())

    async def _complete(self, request: Request, desk: Desk, body: bytes) -> Response:
        admit = partial(self._queue.enter, request.state)
        if not self._settings.upstream:
            admit()
            parsed = await Job(partial(read_body, body)).finished()
            return await complete_locally(desk.arbiter, parsed)
        opened: asyncio.Future[httpx2.Response] = asyncio.Future()

        async def send(onward: httpx2.Request) -> httpx2.Response:
            answer = await self._send(onward)
            if _is_stream(answer) and not opened.done():
                opened.set_result(answer)
            return answer

        work = asyncio.create_task(desk.http.asend(self._onward(request, body), send, admit))
        try:
            await asyncio.wait([work, opened], return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([work], timeout=_patience(desk.arbiter.policy))
        except asyncio.CancelledError:
            work.cancel()
            raise
        if work.done() and (not _is_stream(answer := work.result()) or answer is opened.result()):
            return await self._relayed(answer)
        return self._guarded_stream(request, opened.result(), work)

    def _guarded_stream(
        self, request: Request, first: httpx2.Response, work: asyncio.Task[httpx2.Response]
    ) -> Response:
        """Answer with the upstream's headers, and keep the line alive while the reply waits."""

        async def events() -> AsyncIterator[bytes]:
            answer = await work
            if not answer.is_success:
                raise UpstreamError(f"The upstream answered the repair with {answer.status_code}.")
            try:
                async for piece in answer.aiter_bytes():
                    yield piece
            finally:
                await answer.aclose()

        async def close() -> None:
            if not work.cancel() and not work.cancelled() and not work.exception():
                await work.result().aclose()

        self._queue.hand_over(request.state, work)
        headers = _passed_on(work.result() if work.done() else first)
        return event_stream(kept_alive(events()), headers, close)

    async def _models(self, request: Request, desk: Desk, body: bytes) -> Response:
        if self._settings.upstream:
            return await self._relayed(await self._send(self._onward(request, body)))
        model = {
            "id": desk.arbiter.policy.models.image,
            "object": "model",
            "created": 0,
            "owned_by": "arbiter",
        }
        return JSONResponse({"object": "list", "data": [model]})

    async def _report(self, request: Request, desk: Desk, body: bytes) -> Response:
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    def _onward(self, request: Request, body: bytes) -> httpx2.Request:
        headers = {name: value for name, value in request.headers.items() if name in _TO_UPSTREAM}
        headers["content-type"] = "application/json"
        if self._settings.upstream_key:
            headers["authorization"] = f"Bearer {self._settings.upstream_key}"
        propagate.inject(headers)
        base = httpx2.URL(str(self._settings.upstream))
        url = base.copy_with(path=base.path.rstrip("/") + request.url.path.rpartition("/v1")[2])
        query = b"&".join(filter(None, [base.query, request.scope["query_string"]]))
        url = url.copy_with(query=query or None)
        return self.client.build_request(request.method, url, headers=headers, content=body or None)

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        self._metrics.upstream_calls.inc()
        return await self.client.send(request, stream=True)

    async def _relayed(self, answer: httpx2.Response) -> Response:
        if _is_stream(answer):
            return event_stream(answer.aiter_bytes(), _passed_on(answer), answer.aclose)
        return Response(await answer.aread(), answer.status_code, _passed_on(answer))


def _passed_on(answer: httpx2.Response) -> dict[str, str]:
    return {name: value for name, value in answer.headers.items() if name not in _NOT_TO_CALLER}


def _is_stream(answer: httpx2.Response) -> bool:
    return answer.is_success and "text/event-stream" in answer.headers.get("content-type", "")


def _patience(policy: Policy) -> float:
    """Return how long a stream's headers wait, so that a refusal can still have its own status."""
    actions = {a for check in policy.checks for a in (check.on_conflict, check.on_unresolved)}
    actions |= {policy.on_conflict, policy.on_unresolved}
    return 10 if policy.deadline or actions & {"hold", "block"} else 0.3
