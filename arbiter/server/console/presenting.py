"""What the console's templates compute with."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import urlencode

from arbiter.audit.holds import HoldState
from arbiter.audit.search import Count
from arbiter.audit.statistics import Series
from arbiter.decision import Decision, Outcome, ToolCall, clock_span

PERIODS = {str(days): days for days in (7, 30, 90, 365)}

_LABELS = {
    Outcome.AGREED: "Agreed",
    Outcome.MEDIA_WINS: "Media won",
    Outcome.TEXT_WINS: "Text won",
    Outcome.UNRESOLVED: "Unresolved",
    Outcome.OUT_OF_SCOPE: "Out of scope",
    Outcome.UNCHECKED: "Unchecked",
}
_HOLD_LABELS = {
    HoldState.HELD: "On hold",
    HoldState.RELEASED: "Released",
    HoldState.USED: "Released and run",
    HoldState.REFUSED: "Refused",
    HoldState.REPLACED: "Replaced",
    HoldState.SHADOW: "Shadow: nothing was held",
}
_BRANCHES = {"media": "Media alone", "text": "Text alone", "joint": "Media with text"}
_MOST_CANDIDATES = 6


def address(path: str, kept: Mapping[str, str] | None = None, /, **query: object) -> str:
    """Return a link with the parameters that are set."""
    given = urlencode({name: value for name, value in {**(kept or {}), **query}.items() if value})
    return f"{path}?{given}" if given else path


def arguments(call: ToolCall) -> list[tuple[str, str]]:
    """Return each of a call's arguments by name."""
    given = json.loads(call.arguments)
    named = given if isinstance(given, dict) else {"input": given}
    return [(name, json.dumps(value, ensure_ascii=False)) for name, value in named.items()]


def counted(count: Count) -> str:
    """Return how many decisions a list has."""
    return f"{count.kept:,}{'' if count.is_exact else '+'}"


def branches(decision: Decision) -> list[tuple[str, list[tuple[str, float]]]]:
    """Return each branch's title, and its probability for the likeliest candidates."""
    shown = {
        title: decision.scores[key] for key, title in _BRANCHES.items() if key in decision.scores
    }
    names: Sequence[str] = list(next(iter(shown.values()), ()))
    kept = sorted(names, key=lambda name: -max(s[name] for s in shown.values()))[:_MOST_CANDIDATES]
    return [
        (title, [(n, math.exp(s[n])) for n in names if n in kept]) for title, s in shown.items()
    ]


def trend(series: Series, dates: Sequence[date]) -> str:
    """Return the points of a line of daily rates, in a box that is 22 high."""
    rates = [(at, series.days[day].rate) for at, day in enumerate(dates) if day in series.days]
    top = max((rate for _, rate in rates), default=0) or 1
    return " ".join(f"{at + 0.5},{21 - 20 * rate / top:.1f}" for at, rate in rates)


def percent(part: float, whole: float = 1) -> str:
    """Return a share; a dash if there is nothing to take it of."""
    return f"{part / whole:.{int(0 < part / whole < 0.1)}%}" if whole else "-"


HELPERS: dict[str, Any] = {
    "address": address,
    "branches": branches,
    "labels": _LABELS,
    "arguments": arguments,
    "clock": clock_span,
    "counted": counted,
    "hold_labels": _HOLD_LABELS,
    "percent": percent,
    "trend": trend,
    "periods": PERIODS,
}
