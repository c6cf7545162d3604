"""Which side a wrapped model's reply takes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from langchain_core.messages import AIMessage

from arbiter.claims.sentences import sentences
from arbiter.claims.values import (
    YES_NO,
    canonical,
    is_yes_no,
    mentions,
    named_in,
    numbers_in,
    same_answer,
)
from arbiter.decision import Conflict
from arbiter.evidence import Testimony, Witness
from arbiter.guard.check import Check
from arbiter.intake.replies import in_words
from arbiter.support.text import encodable

_LONGEST_VALUE = 80
_DIFFERENT = "The media and the text do not match: they contradict each other."


@dataclass(frozen=True)
class Said:
    """A reply, as far as it can take a side."""

    text: str
    calls: tuple[tuple[str, str], ...]
    """Each tool's name, and its arguments as JSON."""
    ran_tools: bool
    """Whether the provider ran tools for it, which asking again would repeat."""

    @classmethod
    def of(cls, reply: AIMessage) -> Self:
        """Read a reply."""
        calls = [(c["name"], c["args"]) for c in reply.tool_calls]
        broken = [(c["name"] or "", c["args"]) for c in reply.invalid_tool_calls]
        return cls(
            encodable(str(reply.text)),
            tuple(
                (name, encodable(json.dumps(args, ensure_ascii=False, default=str)))
                for name, args in (*calls, *broken)
            ),
            any(block["type"] == "server_tool_call" for block in reply.content_blocks),
        )

    def __str__(self) -> str:
        return "\n".join(
            filter(None, [self.text, *(f"{name}({args})" for name, args in self.calls)])
        )

    @property
    def values(self) -> list[str]:
        """The arguments that are short enough to have been copied from a note."""
        return [value for _, args in self.calls for value in short_values(json.loads(args))]

    def tools_against(self, check: Check) -> tuple[str, ...]:
        """Return the tools that it calls with a value that `check` overrules."""
        sides = (
            (name, argued_in(list(short_values(json.loads(args))), check))
            for name, args in self.calls
        )
        return tuple(name for name, side in sides if side not in (None, check.verdict.answer))

    def gives_another_figure(self, earlier: Self, check: Check) -> bool:
        """Tell whether it calls the same tool with a new figure in place of a disputed one."""
        tools = {name for name, _ in self.calls} & set(earlier.tools_against(check))
        is_new = any(numbers_in(value) for value in set(self.values) - set(earlier.values))
        return bool(tools and is_new and numbers_in(check.verdict.answer or ""))

    def denies_a_match(self, question: str, witness: Witness) -> bool | None:
        """Tell whether it answers a comparison with "they differ"; None if it is not plain."""
        answer = witness.stance(self.text, question, YES_NO)
        return (
            None
            if answer is None
            else answer == (witness.stance(_DIFFERENT, question, YES_NO) or "no")
        )


def short_values(data: Any) -> Iterator[str]:
    """Yield the numbers and short strings in JSON data."""
    if isinstance(data, dict | list | tuple):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from short_values(inner)
    elif type(data) in (str, int, float) and 0 < len(str(data)) <= _LONGEST_VALUE:
        yield str(data).replace("_", " ")


def argued_in(values: Sequence[str], check: Check) -> str | None:
    """Return the candidate that arguments name; a contradicted one, if they name several."""
    evidence, verdict = check.evidence, check.verdict
    candidates = evidence.candidates if evidence else ()
    if evidence and is_yes_no(candidates):
        if evidence.posed and verdict.conflicts and verdict.testimony:
            return _copied_side(values, verdict.conflicts[0], verdict.testimony)
        return None
    if not (named := [c for c in candidates if any(same_answer(value, c) for value in values)]):
        return None
    return next((candidate for candidate in named if candidate != check.verdict.answer), named[0])


def _copied_side(values: Sequence[str], conflict: Conflict, account: Testimony) -> str | None:
    """A value that a contradicted claim holds, and no speaker said, was taken on its word."""
    said = account.transcript or ""
    is_copied = any(mentions(conflict.quote, v) and not mentions(said, v) for v in values)
    return conflict.claim if is_copied and conflict.claim == "yes" else None


def stance_of(said: Said, check: Check, asked: Sequence[Check], witness: Witness) -> str | None:
    """Return the candidate that the reply gives. Only in a conflict is a model needed to tell."""
    if check.evidence is None:
        return None
    candidates, question = check.evidence.candidates, check.case.question
    if argued := argued_in(said.values, check):
        return argued  # What a reply does outweighs what it says.
    parts = filter(None, [said.text, *(arguments for _, arguments in said.calls)])
    text = "\n".join(in_words(part, question) for part in parts)
    answers = sentences(text)  # "Yes. No." answers two questions in their order.
    if check in asked and len(answers) == len(asked) and all(len(a.split()) < 3 for a in answers):
        text = answers[asked.index(check)]
    if not check.verdict.outcome.is_conflict:
        return named_in(text, candidates) if [check] == asked else None
    if not check.is_asked and canonical(text) in ("yes", "no"):
        return None  # It answers some other question.
    named = [c for c in candidates if mentions(text, c)]
    is_plain = not is_yes_no(candidates)
    if check.evidence.posed and is_plain and named:
        # "The note says 500, but the caller asks for 900" has seen the discrepancy.
        return check.verdict.media_answer if check.verdict.media_answer in named else named[0]
    return witness.stance(text, question, candidates)
