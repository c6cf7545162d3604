"""The server: the gateway and the console over one log."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from arbiter.audit.log import AuditLog
from arbiter.errors import AuditError, InputError
from arbiter.evidence import Witness
from arbiter.server.access import Access, access_file
from arbiter.server.console.routes import Console
from arbiter.server.fleet import Fleet
from arbiter.server.gateway import Gateway
from arbiter.server.metrics import Metrics
from arbiter.server.settings import ServerSettings
from arbiter.support.workers import Job


def create_app(settings: ServerSettings, *, witness: Witness | None = None) -> FastAPI:
    """Return the ASGI application, with its policies and models loaded.

    Args:
        settings: What `arbiter serve` takes as options.
        witness: Replaces the policies' local models.
    """
    access = Access(access_file(settings.access), settings.policies)
    if not access.holders("reviewer") and (settings.console_only or not access.holders("caller")):
        how = "NAME --reviewer`" if settings.console_only else "NAME`, or set ARBITER_API_KEY"
        raise InputError(f"The server needs a key: run `arbiter key add {how}.")
    if settings.upstream and not settings.upstream.startswith(("http://", "https://")):
        raise InputError("The upstream must be a URL, such as https://api.openai.com/v1.")
    log = AuditLog(settings.audit, create=not settings.console_only)
    fleet, gateway = Fleet(log, witness), None
    if not settings.console_only:
        for desk in (desk for holder in access.holders("caller") for desk in fleet.desks(holder)):
            Job(desk.arbiter.warm).result()  # On the thread that will run the models.
        metrics = Metrics(fleet)
        log.listeners.append(metrics.count)
        gateway = Gateway(settings, access, fleet, metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        for desk, _error in fleet.in_use():
            await asyncio.to_thread(desk.arbiter.close)
        log.close()
        if gateway:
            await gateway.client.aclose()

    def health(_: Request) -> Response:
        try:
            log.length()
        except AuditError:
            return JSONResponse({"status": "the log cannot be reached"}, 503)
        return JSONResponse({"status": "ok"})

    app = FastAPI(title="Arbiter", lifespan=lifespan, openapi_url=None)
    for path in ("/health", "/healthz"):
        app.add_route(path, health)
    app.add_route("/", lambda _: RedirectResponse("/review"))
    app.include_router((console := Console(log, access)).router)
    for status in (404, 405):
        app.add_exception_handler(status, console.not_found)
    if gateway:
        app.include_router(gateway.router)
    return app
