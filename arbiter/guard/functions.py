"""Guarding a plain function or tool that takes media and text."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from pydantic_core import to_jsonable_python

from arbiter.audit.labels import Labels, current_labels
from arbiter.case import Case, Context
from arbiter.decision import Decision, Outcome, ids_in
from arbiter.errors import InputError, RefusedError
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.docket import Docket
from arbiter.guard.holds import apply_releases, held_reply, held_tools
from arbiter.guard.replies import argued_in, short_values
from arbiter.guard.runner import Runner
from arbiter.intake.blocks import withdrawn_from
from arbiter.intake.request import ContextArgument, MediaArgument, checked_passages, with_media
from arbiter.support.workers import Job

Function = TypeVar("Function", bound=Callable[..., Any])


def check_all(
    checker: Checker, media: MediaArgument, context: ContextArgument, question: str | None = None
) -> Docket:
    """Make the policy's checks and ask `question` or, without one, test the statements."""
    limits = checker.policy.limits
    bare = Case(question="", passages=checked_passages(context, limits))
    docket = Docket(checker, lambda: with_media(bare, media, limits), wrapped=False)
    docket.ask([(question, ())] if question else [], standing=True)
    if not question:
        docket.survey()
    if not docket.checks:
        docket.note_silence()
    return docket


def guard_function(
    checker: Checker,
    runner: Runner,
    function: Function,
    *,
    media: str,
    context: str,
    question: str | None,
    on_decisions: Callable[[Sequence[Decision]], object] | None,
) -> Function:
    """Return `function`, checked before each call. It is never run twice."""
    signature = inspect.signature(function)
    if missing := {media, context} - set(signature.parameters):
        raise InputError(f"{function.__name__} has no parameter called {min(missing)!r}.")

    def decided(labels: Labels, given: dict[str, Any]) -> list[Check]:
        others = [value for name, value in given.items() if name not in (media, context)]
        values = list(short_values(to_jsonable_python(others, bytes_mode="hex", fallback=str)))
        docket = check_all(checker, given[media], given[context], question)
        docket.survey_values(values)
        for check in filter(_overrules, docket.checks):
            if argued_in(values, check) not in (None, check.verdict.answer):
                check.verdict = replace(
                    check.verdict, holds=(*check.verdict.holds, function.__name__)
                )
        apply_releases(docket.checks, ids_in(str([given[context], values])), checker.log, labels)
        decisions = checker.commit([(check, labels) for check in docket.checks])
        if on_decisions:
            on_decisions(decisions)
        return docket.checks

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
        checks = decided(labels, given)
        decisions = tuple(check.decision for check in checks if check.decision)
        held_reply(decisions, can_ask=False)
        for hold in held_tools([function.__name__], decisions).values():
            raise RefusedError(hold.message, decisions)
        overruled = [q for check in filter(_overrules, checks) for _, q in check.contradicted()]
        given[context] = _without(given[context], overruled)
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


def _overrules(check: Check) -> bool:
    return check.verdict.outcome is Outcome.MEDIA_WINS and check.verdict.action == "repair"


def _without(context: Any, quotes: Sequence[str]) -> Any:
    if isinstance(context, list | tuple):
        return type(context)(_without(passage, quotes) for passage in context)
    if isinstance(context, Context):
        return replace(context, text=_without(context.text, quotes))
    return withdrawn_from(context, quotes)
