"""The review console: pages over the log, behind a login. It loads no model and no remote asset."""

import hmac
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import jinja2
from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter
from arbiter.audit.statistics import overview
from arbiter.decision import Outcome
from arbiter.errors import ArbiterError, InputError, UnknownDecisionError
from arbiter.server import presenting
from arbiter.server.access import Access
from arbiter.server.admission import limited_body
from arbiter.server.chain_state import ChainState
from arbiter.server.playback import playable

_PAGES = Path(__file__).with_name("pages")
_COOKIE = "arbiter_reviewer"
_SESSION_SECONDS = 12 * 3600
_PAGE_SIZE = 50
_STATUSES = ((UnknownDecisionError, 404), (InputError, 400), (ArbiterError, 503))
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; "
    "media-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # An erased record must not live on in a browser's cache.
}


@dataclass(frozen=True)
class Visit:
    """A request, and who makes it."""

    request: Request
    form: Mapping[str, str]
    reviewer: str
    token: str
    """What a form must send back, to show that it came from one of these pages."""


class Console:
    """The routes under `/review`."""

    def __init__(self, log: AuditLog, access: Access) -> None:
        self._log = log
        self._access = access
        self._chain = ChainState(log)
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_PAGES),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        self._templates.globals.update(presenting.HELPERS)
        self.router = APIRouter()
        for method, path, page in (
            ("GET", "", self._overview),
            ("GET", "/decisions", partial(self._list, waiting=False)),
            ("GET", "/queue", partial(self._list, waiting=True)),
            ("GET", "/decisions/{id}", self._decision),
            ("GET", "/decisions/{id}/media/{index:int}", self._media),
            ("POST", "/decisions/{id}", self._review),
            ("GET", "/chain", self._chain_page),
            ("POST", "/chain", self._verify),
            ("POST", "/logout", self._logout),
            ("GET", "/login", self._login),
            ("POST", "/login", self._login),
        ):
            self.router.add_route(
                f"/review{path}", self._endpoint(page, is_open=path == "/login"), [method]
            )
        for name in ("console.css", "console.js", "icon.svg"):
            self.router.add_route(f"/review/{name}", _asset(name))

    def _endpoint(
        self, page: Callable[[Visit], Response], *, is_open: bool
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            key = request.cookies.get(_COOKIE, "")
            holder, token = (
                self._access.holder_of(key, "reviewer"),
                hmac.digest(key.encode(), b"form", "sha256").hex(),
            )
            visit = Visit(request, {}, holder.name if holder else "", token)
            try:
                if not holder and not is_open:
                    return RedirectResponse(
                        presenting.address("/review/login", to=request.url.path), 303
                    )
                form = dict(parse_qsl((await limited_body(request, 0.2)).decode(errors="replace")))
                is_forged = not hmac.compare_digest(form.get("token", "").encode(), token.encode())
                if request.method == "POST" and not is_open and is_forged:
                    response = self._page(
                        visit, "error", 403, message="This form has expired. Go back and reload it."
                    )
                else:
                    response = await run_in_threadpool(
                        page, Visit(request, form, visit.reviewer, token)
                    )
            except ArbiterError as error:
                status = next(code for kind, code in _STATUSES if isinstance(error, kind))
                response = self._page(visit, "error", status, message=str(error))
            response.headers.update(_HEADERS)
            return response

        return endpoint

    def _page(self, visit: Visit, name: str, status: int = 200, **values: Any) -> Response:
        template = self._templates.get_template(f"{name}.html")
        return HTMLResponse(template.render(visit=visit, chain=self._chain, **values), status)

    def _login(self, visit: Visit) -> Response:
        target = visit.request.query_params.get("to", "")
        key = visit.form.get("key", "").strip()
        if not self._access.holder_of(key, "reviewer"):
            failed = visit.request.method == "POST"
            return self._page(visit, "login", 401 if failed else 200, failed=failed)
        response = RedirectResponse(target if target.startswith("/review") else "/review", 303)
        secure = visit.request.url.scheme == "https"
        response.set_cookie(
            _COOKIE,
            key,
            _SESSION_SECONDS,
            path="/review",
            secure=secure,
            httponly=True,
            samesite="lax",
        )
        return response

    def _logout(self, visit: Visit) -> Response:
        response = RedirectResponse("/review/login", 303)
        response.delete_cookie(_COOKIE, path="/review")
        return response

    def _overview(self, visit: Visit) -> Response:
        query = visit.request.query_params
        days = presenting.PERIODS.get(query.get("days", ""), 30)
        policy = query.get("policy") or None
        self._chain.refresh_if_stale()
        return self._page(
            visit, "overview", overview=overview(self._log, days, policy), days=days, policy=policy
        )

    def _list(self, visit: Visit, *, waiting: bool) -> Response:
        query = {
            name: value.strip()
            for name, value in visit.request.query_params.items()
            if value.strip()
        }
        try:
            since, until = (_day(query.get(name)) for name in ("since", "until"))
            wanted = Filter(
                outcome=Outcome(query["outcome"]) if "outcome" in query else None,
                since=since,
                until=until and until + timedelta(days=1),
                waiting=waiting,
                subject=query.get("subject"),
                policy=query.get("policy"),
                source=query.get("source"),
            )
            before = int(query.pop("before")) % 2**62 if "before" in query else None
        except (ValueError, OverflowError):
            raise InputError("A filter is not understood: give dates as 2027-01-31.") from None
        rows = self._log.page(wanted, _PAGE_SIZE + 1, before)
        records = [record for _, record in rows[:_PAGE_SIZE]]
        reviews = {
            r.decision_id: r for r in self._log.reviews(*(record.decision.id for record in records))
        }
        older = rows[_PAGE_SIZE - 1][0] if len(rows) > _PAGE_SIZE else None
        return self._page(
            visit,
            "list",
            records=records,
            reviews=reviews,
            query=query,
            waiting=waiting,
            older=older,
        )

    def _decision(self, visit: Visit) -> Response:
        record = self._log.get(visit.request.path_params["id"])
        decision_id = record.decision.id
        settings, text = self._log.policy(record.policy_revision)
        return self._page(
            visit,
            "decision",
            record=record,
            decision=record.decision,
            reviews=self._log.reviews(decision_id),
            is_kept=bool(self._log.kept_media(decision_id)),
            policy_text=text or settings,
        )

    def _media(self, visit: Visit) -> Response:
        params = visit.request.path_params
        record = self._log.get(params["id"])
        kept = self._log.kept_media(record.decision.id)
        if params["index"] >= len(kept):
            raise UnknownDecisionError("This media was not kept.")
        data = self._log.media(kept[params["index"]])
        return playable(
            data, visit.request.query_params.get("as", ""), visit.request.headers.get("range")
        )

    def _review(self, visit: Visit) -> Response:
        form, decision_id = visit.form, visit.request.path_params["id"]
        verdict: Any = form.get("verdict")
        if verdict == "overturned" and not form.get("note", "").strip():
            raise InputError("Say in the note why the decision is overturned. Go back to add it.")
        answer = form.get("answer")
        review = self._log.review(
            decision_id, verdict, reviewer=visit.reviewer, note=form.get("note", ""), answer=answer
        )
        return RedirectResponse(f"/review/decisions/{review.decision_id}#reviews", 303)

    def _chain_page(self, visit: Visit) -> Response:
        self._chain.refresh_if_stale()
        return self._page(visit, "chain", length=self._log.length())

    def _verify(self, visit: Visit) -> Response:
        self._chain.refresh()
        return RedirectResponse("/review/chain", 303)


def _asset(name: str) -> Callable[[Request], Response]:
    return lambda _: FileResponse(_PAGES / name)


def _day(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
