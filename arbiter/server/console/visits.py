"""Who is asking for a page, signing in and out, and what every answer has in common."""

import hmac
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from arbiter.audit.log import AuditLog
from arbiter.errors import ArbiterError, DamagedRecordError, InputError, UnknownDecisionError
from arbiter.server.access import Access
from arbiter.server.admission import limited_body
from arbiter.server.console import presenting, sessions
from arbiter.server.console.chain_state import ChainState

PAGES = Path(__file__).with_name("pages")

_COOKIE = "arbiter_session"
_REVIEW_FIELDS = ("verdict", "note", "answer", "claim", "truth", "seen")
_STATUSES = (
    (UnknownDecisionError, 404),
    (InputError, 400),
    (DamagedRecordError, 409),
    (ArbiterError, 503),
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; media-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # An erased record must not live on in a browser's cache.
}
_EXPIRED = "Your session had ended, so this review has not been recorded yet."


@dataclass(frozen=True)
class Visit:
    """A request, and who makes it."""

    request: Request
    form: Mapping[str, str] = field(default_factory=dict)
    reviewer: str = ""
    session: str = ""

    @property
    def token(self) -> str:
        """What its forms must send back."""
        return sessions.form_token(self.session)

    @property
    def draft(self) -> dict[str, str]:
        """The review that its form holds, if any."""
        return {name: self.form[name] for name in _REVIEW_FIELDS if name in self.form}


Page = Callable[[Visit], Response]


class Visits:
    """Lets only reviewers reach a page, and loses no review on the way."""

    def __init__(self, log: AuditLog, access: Access, chain: ChainState) -> None:
        self._access, self._chain = access, chain
        self._sessions = sessions.Sessions(log.database, access)
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(PAGES), autoescape=True, undefined=jinja2.StrictUndefined
        )
        self._templates.globals.update(presenting.HELPERS)

    def endpoint(
        self, page: Page, *, is_open: bool = False
    ) -> Callable[[Request], Awaitable[Response]]:
        """Return a route's handler."""

        async def endpoint(request: Request) -> Response:
            try:
                form = dict(parse_qsl((await limited_body(request, 0.2)).decode(errors="replace")))
            except InputError as error:
                response = self.failure(Visit(request), error)
            else:
                response = await run_in_threadpool(
                    self._answer, Visit(request, form), page, is_open
                )
            response.headers.update(_HEADERS)
            return response

        return endpoint

    def render(self, visit: Visit, name: str, status: int = 200, **values: Any) -> Response:
        """Return a page."""
        template = self._templates.get_template(f"{name}.html")
        return HTMLResponse(template.render(visit=visit, chain=self._chain, **values), status)

    def failure(self, visit: Visit, error: ArbiterError) -> Response:
        """Return the page that says what went wrong."""
        status = next(code for kind, code in _STATUSES if isinstance(error, kind))
        name = "damaged" if isinstance(error, DamagedRecordError) else "error"
        return self.render(visit, name, status, message=str(error))

    def confirm(self, visit: Visit, to: str, message: str, status: int, **changes: str) -> Response:
        """Hand a review back to its writer, with why it is not recorded."""
        return self.render(
            visit, "confirm", status, to=to, message=message, draft=visit.draft | changes
        )

    def login(self, visit: Visit) -> Response:
        """Show the form, or start a session."""
        request, target = visit.request, visit.request.query_params.get("to", "")
        target = target if target.startswith("/review") else "/review"
        holder = self._access.holder_of(visit.form.get("key", "").strip(), "reviewer")
        if holder is None:
            failed = request.method == "POST"
            return self.render(visit, "login", 401 if failed else 200, failed=failed, to=target)
        visit = replace(visit, reviewer=holder.name, session=self._sessions.start(holder))
        response: Response = RedirectResponse(target, 303)
        if visit.draft:  # It is not sent unseen: another site may have written it.
            response = self.confirm(visit, target, _EXPIRED, 200)
        # The proxy's word is taken from anyone here, since it can only make the cookie stricter.
        schemes = f"{request.url.scheme} {request.headers.get('x-forwarded-proto')}"
        response.set_cookie(
            _COOKIE,
            visit.session,
            sessions.SECONDS,
            path="/review",
            secure="https" in schemes,
            httponly=True,
            samesite="lax",
        )
        return response

    def logout(self, visit: Visit) -> Response:
        """End the session, if there is one."""
        if not visit.reviewer or visit.request.method != "POST":
            return RedirectResponse("/review" if visit.reviewer else "/review/login", 303)
        self._sessions.end(visit.session)
        response = RedirectResponse("/review/login", 303)
        response.delete_cookie(_COOKIE, path="/review")
        return response

    def _answer(self, visit: Visit, page: Page, is_open: bool) -> Response:
        request, session = visit.request, visit.request.cookies.get(_COOKIE, "")
        here, is_sent = request.url.path, request.method == "POST"
        try:
            if holder := self._sessions.holder_of(session):
                visit = replace(visit, reviewer=holder.name, session=session)
            if is_open:
                return page(visit)
            if not holder and is_sent and visit.draft:
                return self.render(visit, "login", 401, failed=False, to=here)
            if not holder:
                to = f"{here}?{request.url.query}".removesuffix("?")
                return RedirectResponse(presenting.address("/review/login", to=to), 303)
            if is_sent and not hmac.compare_digest(
                visit.form.get("token", "").encode(), visit.token.encode()
            ):
                return (
                    self.confirm(visit, here, _EXPIRED, 403)
                    if visit.draft
                    else RedirectResponse(here, 303)
                )
            return page(visit)
        except ArbiterError as error:
            if isinstance(error, DamagedRecordError):
                self._chain.note_broken(str(error), error.sequence)
            return self.failure(visit, error)
