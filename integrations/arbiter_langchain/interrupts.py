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
_HOW = 'Resume with {"release": true or false, "reviewer": NAME, "note": TEXT}.'


@dataclass(frozen=True)
class Resolution:
    """A person's answer to a hold."""

    is_released: bool
    reviewer: str
    note: str

    def record(
        self, log: AuditLog, decisions: Sequence[Mapping[str, Any]], calls: Sequence[ToolCall]
    ) -> str | None:
        """Log it and spend a release. Return why the calls may not go ahead, unless they may."""
        verdict: Literal["released", "refused"] = "released" if self.is_released else "refused"
        ids = [decision["id"] for decision in decisions]
        for each in ids:  # Once, however often LangGraph replays the step.
            if [(r.verdict, r.reviewer) for r in log.reviews(each)[-1:]] != [
                (verdict, self.reviewer)
            ]:
                log.review(each, verdict, reviewer=self.reviewer, note=self.note)
        if not self.is_released:
            return f"{self.reviewer} has refused to release it. {self.note}".strip()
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
        release = _WORDS.get(release.strip().lower()) if isinstance(release, str) else release
        if isinstance(release, bool):
            reviewer = str(fields.get("reviewer") or "").strip() or "an unnamed person"
            return Resolution(release, reviewer, str(fields.get("note") or ""))
        question = question | {"error": "That answer was not understood."}
