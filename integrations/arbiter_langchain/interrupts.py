"""Putting a hold to a person through a LangGraph interrupt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.messages import ToolCall
from langchain_core.runnables.config import ensure_config
from langgraph.types import interrupt
from pydantic_core import to_json

from arbiter import AuditLog, Hold

_WORDS = dict.fromkeys(("release", "approve", "yes", "true"), True) | dict.fromkeys(
    ("refuse", "reject", "no", "false"), False
)
_HOW = (
    'Resume with {"release": true or false, "reviewer": NAME, "note": TEXT}, '
    'or with "retry" to follow the answer that was given in the console.'
)


@dataclass(frozen=True)
class Resolution:
    """A person's answer to a hold."""

    is_released: bool | None
    """None to follow what the log says."""
    reviewer: str
    note: str

    def record(
        self, log: AuditLog, decisions: Sequence[Mapping[str, Any]], calls: Sequence[ToolCall]
    ) -> str | None:
        """Log it and spend a release. Return why the calls may not go ahead, unless they may."""
        ids = [decision["id"] for decision in decisions]
        answers = [r for r in log.reviews(*ids) if r.verdict in ("released", "refused")]
        if self.is_released is not None:
            verdict: Literal["released", "refused"] = "released" if self.is_released else "refused"
            answers.append(log.review(ids[0], verdict, reviewer=self.reviewer, note=self.note))
        if not answers:
            return "Nobody has released it."
        if (last := answers[-1]).verdict == "refused":
            return f"{last.reviewer} has refused to release it. {last.note}".strip()
        made = "\n".join(f"{call['name']}({to_json(call['args']).decode()})" for call in calls)
        return None if log.use_release(ids, made) else "Its release has been used already."


def can_ask() -> bool:
    """Tell whether the graph can be paused: only one with a checkpointer can be resumed."""
    return bool(ensure_config().get("configurable", {}).get("__pregel_checkpointer"))


def described(hold: Hold) -> dict[str, Any]:
    """Return a hold in a form that a checkpoint can store."""
    return {"message": hold.message, "decisions": [d.to_dict() for d in hold.decisions]}


def ask(request: Mapping[str, Any]) -> Resolution:
    """Pause the graph until it is resumed with an answer that can be understood."""
    question = {"type": "arbiter_hold", **request, "how": _HOW}
    while True:
        answer = interrupt(question)
        fields = answer if isinstance(answer, Mapping) else {"release": answer}
        release = fields.get("release")
        if isinstance(release, str) and release.strip().lower() == "retry":
            return Resolution(None, "", "")
        release = _WORDS.get(release.strip().lower()) if isinstance(release, str) else release
        if isinstance(release, bool):
            reviewer = str(fields.get("reviewer") or "").strip() or "an unnamed person"
            return Resolution(release, reviewer, str(fields.get("note") or ""))
        question = question | {"error": "That answer was not understood."}
