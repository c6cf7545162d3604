"""Guarding a plain function or tool that takes media and text."""

import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from pydantic_core import to_jsonable_python

from arbiter.audit.labels import Labels, current_labels
from arbiter.audit.record import Delivery
from arbiter.case import Context
from arbiter.claims.passages import withdrawn
from arbiter.decision import Report, ToolCall
from arbiter.errors import InputError, RefusedError
from arbiter.guard.arguments import Arguments
from arbiter.guard.checker import Checker
from arbiter.guard.clearance import Clearance
from arbiter.guard.holds import held_reply
from arbiter.guard.plan import Plan, Scope
from arbiter.guard.repair import overruled, overruling
from arbiter.guard.replies import tool_call
from arbiter.guard.runner import Runner
from arbiter.intake.request import checked_passages
from arbiter.support.text import encodable
from arbiter.support.workers import Job

Lost = set[tuple[str, str]]
"""Claims that the media overrules, each with its passage's text."""


def guard_function[Function: Callable[..., Any]](
    checker: Checker,
    runner: Runner,
    function: Function,
    *,
    media: str,
    context: str,
    question: str | None,
    on_decisions: Callable[[Report], object] | None,
) -> Function:
    """Return `function`, checked before each call. It is never run twice."""
    signature = inspect.signature(function)
    if missing := {media, context} - set(signature.parameters):
        raise InputError(f"{function.__name__} has no parameter called {min(missing)!r}.")

    def decided(labels: Labels, given: dict[str, Any]) -> Lost:
        others = {name: value for name, value in given.items() if name not in (media, context)}
        data = to_jsonable_python(others, bytes_mode="hex", fallback=_as_data)
        call, limits = tool_call(function.__name__, data), checker.policy.limits
        passages = checked_passages(given[context] or None, limits)
        scope = None if given[media] in (None, []) else Scope.of(given[media], passages, limits)
        if scope and question:
            scope.questions.append((question, ()))
        plan = Plan(checker).run([scope] if scope and (passages or checker.policy.checks) else [])
        clearance = Clearance.of_media(checker, plan, labels, scope, passages)
        lost, report = _cleared(checker, plan, clearance, Arguments(call, checker, plan, scope))
        if on_decisions and report:
            on_decisions(report)
        if not checker.is_shadow:
            held_reply(report, can_ask=False)
            for hold in clearance.holds():
                raise RefusedError(hold.message, report)
        return lost

    def vetted(
        labels: Labels, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> inspect.BoundArguments:
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        given = call.arguments
        if checker.is_shadow:
            runner.in_shadow(functools.partial(decided, labels, dict(given)))
        elif lost := decided(labels, given):
            given[context] = _without(given[context], lost)
        return call

    @functools.wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        call = vetted(current_labels(), arguments, keywords)
        return function(*call.args, **call.kwargs)

    @functools.wraps(function)
    async def aguarded(*arguments: Any, **keywords: Any) -> Any:
        call = await Job(
            functools.partial(vetted, current_labels(), arguments, keywords)
        ).finished()
        return await function(*call.args, **call.kwargs)

    return cast("Function", aguarded if inspect.iscoroutinefunction(function) else guarded)


def _as_data(value: Any) -> Any:
    """An object claims nothing, but a release must still tell it from another of its type."""
    if hasattr(value, "tolist"):  # NumPy's, pandas' and torch's numbers.
        return value.tolist()
    try:
        state = hashlib.sha256(pickle.dumps(value)).hexdigest()[:16]
    except pickle.PicklingError, TypeError, AttributeError, RecursionError:
        state = "handle"  # Such as a connection, which is another at each call.
    return {f"{type(value).__name__} {state}": None}


def _cleared(
    checker: Checker, plan: Plan, clearance: Clearance, arguments: Arguments
) -> tuple[Lost, Report]:
    """A function cannot be asked again, so any overruled value in its arguments holds it."""
    plan.check_sources(arguments.open_values)
    notes = overruling(plan.checks)
    copied = [c for c in notes if arguments.side_in(c) not in (None, c.verdict.answer)]
    clearance.settle({arguments: [*copied, *arguments.overruled]})
    lost = {(c.case.passages[at].text, words) for c in notes for at, words in overruled(c)}
    own: tuple[ToolCall, ...] = (arguments.call,)
    if clearance.stopped or clearance.is_refused:
        return lost, clearance.commit(Delivery(held=own))
    taken = () if checker.is_shadow else tuple(sorted(words for _, words in lost))
    return lost, clearance.commit(Delivery(let_through=own, withdrawn=taken))


def _without(context: Any, lost: Lost) -> Any:
    """Take each lost claim out of its own passage alone."""
    if isinstance(context, list | tuple):
        return type(context)(_without(passage, lost) for passage in context)
    if isinstance(context, Context):
        return replace(context, text=_without(context.text, lost))
    return withdrawn(context, {words for text, words in lost if text == encodable(context)})
