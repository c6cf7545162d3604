"""The pages under `/review`."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import partial
from typing import Any

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response

from arbiter.audit import reviews, search, spot_checks
from arbiter.audit.log import AuditLog
from arbiter.audit.queries import Filter
from arbiter.audit.record import ANSWERS
from arbiter.audit.statistics import overview
from arbiter.errors import DamagedRecordError, InputError, ReviewConflictError, UnknownDecisionError
from arbiter.server.access import Access
from arbiter.server.console import presenting
from arbiter.server.console.case_view import CaseView
from arbiter.server.console.chain_state import ChainState
from arbiter.server.console.listing import Listing, filter_of
from arbiter.server.console.playback import AlteredMediaError, Playback
from arbiter.server.console.visits import PAGES, Visit, Visits
from arbiter.server.failures import RejectionError, answer_to
from arbiter.support.text import encodable

_NEEDS_A_REASON = {"overturned": "the decision is overturned", "released": "the hold is released"}
_VERIFY_SECONDS = 2


class Console:
    """The console's routes."""

    def __init__(self, log: AuditLog, access: Access) -> None:
        self._log, self._chain, self._playback = log, ChainState(log), Playback(log)
        self._visits = visits = Visits(log, access, self._chain)
        if access.holders("reviewer"):
            search.index_subjects(log)
        self.router = APIRouter()
        for method, path, page in (
            ("GET", "", self._overview),
            ("GET", "/", self._overview),
            ("GET", "/decisions", partial(self._list, waiting=False)),
            ("GET", "/queue", partial(self._list, waiting=True)),
            ("GET", "/next", self._next),
            ("GET", "/decisions/{id}", self._case),
            ("GET", "/decisions/{id}/media/{index:int}", self._media),
            ("POST", "/decisions/{id}", self._review),
            ("GET", "/chain", self._chain_page),
            ("POST", "/chain", self._verify),
        ):
            self.router.add_route(f"/review{path}", visits.endpoint(page), [method])
        for path, door in (("login", visits.login), ("logout", visits.logout)):
            self.router.add_route(
                f"/review/{path}", visits.endpoint(door, is_open=True), ["GET", "POST"]
            )
        for name in ("console.css", "console.js", "icon.svg"):
            self.router.add_route(f"/review/{name}", _asset(name))

    async def not_found(self, request: Request, error: Any) -> Response:
        """Answer an unknown address: a program with JSON, and a person with a page."""
        if request.url.path.startswith("/v1/"):
            return answer_to(
                RejectionError(error.status_code, "not_found", "There is no such route.")
            )
        page = partial(self._visits.failure, error=UnknownDecisionError("There is no such page."))
        return await self._visits.endpoint(page, is_open=True)(request)

    def _overview(self, visit: Visit) -> Response:
        log, query = self._log, visit.request.query_params
        days, policy = (
            presenting.PERIODS.get(query.get("days", ""), 30),
            query.get("policy") or None,
        )
        self._chain.refresh_if_stale()
        figures = overview(log, days, policy, by_rate=query.get("rank") == "rate")
        since = datetime.combine(figures.dates[0], time(), UTC)
        return self._visits.render(
            visit,
            "overview",
            overview=figures,
            waiting=search.count(log, Filter(waiting=True, policy=policy)),
            listed=search.count(log, Filter(since=since, policy=policy)),
            days=days,
            policy=policy,
            rank=query.get("rank"),
        )

    def _list(self, visit: Visit, *, waiting: bool) -> Response:
        given = visit.request.query_params.items()
        query = {name: encodable(value.strip()) for name, value in given if value.strip()}
        if re.fullmatch(r"[0-9a-fA-F]{6,32}", words := query.get("q", "")):
            with suppress(UnknownDecisionError):
                return _to_case(self._log.get(words).decision.id)
        self._chain.refresh_if_stale()
        listing = Listing.of(self._log, self._chain, *filter_of(self._log, query, waiting=waiting))
        query.pop("before", None)
        return self._visits.render(visit, "list", listing=listing, query=query, waiting=waiting)

    def _next(self, visit: Visit) -> Response:
        """Go on down the queue from the case in hand, and from its end back to its top."""
        own = spot_checks.entries_of(self._log, visit.request.query_params.get("after", "-"))
        for before in (min(own, default=None), None):
            listing = Listing.of(self._log, self._chain, Filter(waiting=True), before)
            for row in listing.rows:
                if spot_checks.entries_of(self._log, row.id) != own:
                    return _to_case(row.id)
        return RedirectResponse("/review/queue", 303)

    def _case(self, visit: Visit) -> Response:
        case = CaseView.of(self._log, self._checked_id(visit))
        settings, text = self._log.policy(case.record.policy_revision)
        return self._visits.render(visit, "case", case=case, policy_text=text or settings)

    def _media(self, visit: Visit) -> Response:
        request, decision_id = visit.request, self._log.get(self._checked_id(visit)).decision.id
        kept, index = self._log.kept_media(decision_id), request.path_params["index"]
        if index >= len(kept):
            raise UnknownDecisionError("This media was not kept.")
        form, page = request.query_params.get("as"), request.query_params.get("page", "")
        try:
            if form == "picture":
                return self._playback.picture(kept[index], _number(page))
            if form == "sound":
                return self._playback.sound(kept[index], request.headers.get("range"))
            return self._playback.download(kept[index], f"{decision_id[:8]}-{index + 1}")
        except AlteredMediaError as error:
            sequence = spot_checks.entries_of(self._log, decision_id)[0]
            raise DamagedRecordError(f"Decision {decision_id} {error}.", sequence) from None

    def _review(self, visit: Visit) -> Response:
        form, record = visit.form, self._log.get(self._checked_id(visit))
        decision, claim, here = record.decision, form.get("claim"), visit.request.url.path
        verdict: Any = form.get("verdict")
        try:
            if claim is not None:
                verdict = reviews.verdict_on(reviews.finding_of(record, claim), form.get("truth"))
            elif verdict in _NEEDS_A_REASON and not form.get("note", "").strip():
                raise InputError(f"Say in the note why {_NEEDS_A_REASON[verdict]}.")
            if verdict in ANSWERS and (decision.shadow or not decision.waits):
                raise InputError("This decision holds nothing.")
            self._log.review(
                decision.id,
                verdict,
                reviewer=visit.reviewer,
                note=form.get("note", ""),
                answer=form.get("answer") if claim is None else form.get("truth"),
                claim=claim,
                seen=_number(form.get("seen", "")),
            )
        except ReviewConflictError as error:
            message = f"{error} Yours has not been recorded. If you send it, it replaces theirs."
            seen = str(len(self._log.reviews(decision.id)))
            return self._visits.confirm(visit, here, message, 409, seen=seen)
        except InputError as error:
            return self._visits.confirm(visit, here, str(error), 400, answer="")
        return _to_case(decision.id)

    def _checked_id(self, visit: Visit) -> str:
        """Return the id in the address, once all the entries of its call have been checked."""
        decision_id = encodable(visit.request.path_params["id"])
        if problems := self._chain.problems(spot_checks.entries_of(self._log, decision_id)):
            raise DamagedRecordError(problems[min(problems)], min(problems))
        return decision_id

    def _chain_page(self, visit: Visit) -> Response:
        self._chain.refresh_if_stale()
        return self._visits.render(visit, "chain", length=self._log.length())

    def _verify(self, visit: Visit) -> Response:
        self._chain.refresh(_VERIFY_SECONDS)
        return RedirectResponse("/review/chain", 303)


def _asset(name: str) -> Callable[[Request], Response]:
    return lambda _: FileResponse(PAGES / name)


def _to_case(decision_id: str) -> Response:
    return RedirectResponse(f"/review/decisions/{decision_id}", 303)


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None
