"""Which side a wrapped model's reply takes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from langchain_core.messages import AIMessage

from arbiter.claims.fields import holds_value
from arbiter.claims.sentences import sentences
from arbiter.claims.values import YES_NO, canonical, is_yes_no, named_in, numbers_in
from arbiter.decision import ToolCall
from arbiter.evidence import Witness
from arbiter.guard.arguments import Arguments
from arbiter.guard.check import Check
from arbiter.intake.replies import approval_request, in_words
from arbiter.support.text import encodable

_DIFFERENT = "The media and the text do not match: they contradict each other."


@dataclass(frozen=True)
class Said:
    """A reply, as far as it can take a side."""

    text: str
    calls: tuple[ToolCall, ...]
    ran_tools: bool
    """Whether the provider ran tools for it, which asking again would repeat."""

    @classmethod
    def of(cls, reply: AIMessage) -> Self:
        """Read a reply. A provider's request for approval is a call like any other."""
        asked = map(approval_request, reply.content if isinstance(reply.content, list) else ())
        calls: list[Any] = [*reply.tool_calls, *reply.invalid_tool_calls, *filter(None, asked)]
        return cls(
            encodable(str(reply.text)),
            tuple(tool_call(call["name"], call["args"], call["id"]) for call in calls),
            any(block["type"] == "server_tool_call" for block in reply.content_blocks),
        )

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text, *map(str, self.calls)]))

    def acts_like(self, other: Self) -> bool:
        """Tell whether both make the same calls or, making none, say the same."""
        if not self.calls:
            return not other.calls and self.text == other.text
        return len(self.calls) == len(other.calls) and all(
            map(ToolCall.is_same_as, self.calls, other.calls, strict=True)
        )

    def denies_a_match(self, question: str, witness: Witness) -> bool:
        """Tell whether it plainly answers a comparison with "they differ"."""
        answer = witness.stance(self.text, question, YES_NO) if self.text else None
        return answer == (witness.stance(_DIFFERENT, question, YES_NO) or "no")


@dataclass(frozen=True)
class Attempt:
    """A reply, with what the media says of its arguments and its side in each check."""

    said: Said
    arguments: Sequence[Arguments]
    stances: dict[Check, str | None] = field(default_factory=dict)

    @property
    def overruled(self) -> dict[Check, Arguments]:
        """The checks that overrule one of its arguments."""
        return {check: each for each in self.arguments for check in each.overruled}

    def calls_against(self, check: Check) -> list[Arguments]:
        """Return its calls with a value that loses in `check`."""
        sides = ((each, each.side_in(check)) for each in self.arguments)
        return [each for each, side in sides if side not in (None, check.verdict.answer)]

    def gives_another_figure(self, earlier: Self, check: Check) -> bool:
        """Tell whether it calls the same tool with a new, unconfirmed figure for a disputed one."""
        tools = {each.call.name for each in earlier.calls_against(check)}
        known = {value for each in earlier.arguments for value in each.values}
        own = (v for each in self.arguments if each.call.name in tools for v in each.open_values)
        is_new = any(numbers_in(value) for value in own if value not in known)
        return is_new and bool(numbers_in(check.verdict.answer or ""))

    def stance(
        self, check: Check, asked: Sequence[Check], witness: Witness, earlier: Said | None
    ) -> str | None:
        """Return the candidate that it gives. Only in a conflict is a model needed to tell."""
        if check.evidence is None:
            return None
        candidates, question, verdict = check.candidates, check.case.question, check.verdict
        sides = (each.side_in(check) for each in (*self.calls_against(check), *self.arguments))
        if argued := next(filter(None, sides), None):
            return argued  # What a reply does outweighs what it says.
        # A tool that it turns to when asked again, such as `escalate`, is told of both sides.
        tools = {call.name for call in (earlier or self.said).calls}
        given = (call.arguments for call in self.said.calls if call.name in tools)
        text = "\n".join(in_words(part, question) for part in (self.said.text, *given) if part)
        answers = sentences(text)  # "Yes. No." answers two questions in their order.
        if (
            check in asked
            and len(answers) == len(asked)
            and all(len(a.split()) < 3 for a in answers)
        ):
            text = answers[asked.index(check)]
        if not verdict.outcome.is_conflict:
            return named_in(text, candidates) if [check] == asked else None
        if not text or (not check.is_asked and canonical(text) in YES_NO):
            return None  # A bare yes answers some other question.
        named = [c for c in candidates if holds_value(text, c)]
        if check.evidence.posed and not is_yes_no(candidates) and named:
            # "The note says 500, but the caller asks for 900" has seen the discrepancy.
            return verdict.media_answer if verdict.media_answer in named else named[0]
        return witness.stance(text, question, candidates)


def tool_call(name: str | None, arguments: object, call_id: str | None = None) -> ToolCall:
    """Return a call in a form that the log takes."""
    written = json.dumps(arguments, ensure_ascii=False, default=str)
    return ToolCall(encodable(name or ""), encodable(written), encodable(call_id or ""))
