"""Guarding a plain function or tool that takes media and text."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from pydantic_core import to_jsonable_python

from arbiter.audit.labels import Labels, current_labels
from arbiter.case import Context
from arbiter.claims.passages import withdrawn
from arbiter.decision import Report, ids_in
from arbiter.errors import InputError, RefusedError
from arbiter.guard.checker import Checker
from arbiter.guard.holds import apply_releases, held_reply, held_tools
from arbiter.guard.plan import Plan, Scope
from arbiter.guard.repair import overruled, overruling
from arbiter.guard.replies import argued_in, short_values
from arbiter.guard.runner import Runner
from arbiter.support.text import encodable
from arbiter.support.workers import Job

Function = TypeVar("Function", bound=Callable[..., Any])


def guard_function(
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

    def decided(labels: Labels, given: dict[str, Any]) -> tuple[Plan, Report]:
        others = [value for name, value in given.items() if name not in (media, context)]
        values = list(short_values(to_jsonable_python(others, bytes_mode="hex", fallback=str)))
        scope = Scope.of(given[media], given[context], checker.policy.limits)
        scope.questions += [(question, ())] if question else []
        plan = Plan(checker).run([scope])
        plan.check_arguments(values)
        for check in overruling(plan.checks):
            if argued_in(values, check) not in (None, check.verdict.answer):
                check.note(suspect_tools=(function.__name__,))
        apply_releases(plan.checks, ids_in(str([given[context], values])), checker.log, labels)
        report = plan.commit(labels)
        if on_decisions:
            on_decisions(report)
        return plan, report

    def vetted(
        labels: Labels, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> inspect.BoundArguments:
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        given = call.arguments
        if given[media] is None or given[media] == [] or not given[context]:
            return call
        if checker.is_shadow:
            runner.in_shadow(functools.partial(decided, labels, dict(given)))
            return call
        plan, decisions = decided(labels, given)
        held_reply(decisions, can_ask=False)
        for hold in held_tools([function.__name__], decisions).values():
            raise RefusedError(hold.message, decisions)
        lost = {
            (check.case.passages[index].text, words)
            for check in overruling(plan.checks)
            for index, words in overruled(check)
        }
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


def _without(context: Any, lost: set[tuple[str, str]]) -> Any:
    """Take each lost claim, given with its passage's text, out of that passage alone."""
    if isinstance(context, list | tuple):
        return type(context)(_without(passage, lost) for passage in context)
    if isinstance(context, Context):
        return replace(context, text=_without(context.text, lost))
    return withdrawn(context, {words for text, words in lost if text == encodable(context)})
