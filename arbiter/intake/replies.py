"""A model's structured reply, as words that can be read for an answer, and as calls."""

import json
from typing import Any

from arbiter.claims.passages import statements
from arbiter.claims.values import YES_NO, mentions

_ANSWER_FIELDS = ("answer", "result", "value", "response", "verdict")


def in_words(reply: str, question: str) -> str:
    """Return prose as it is; of JSON, the one field that answers `question`, or else all."""
    try:
        data = json.loads(reply.strip().removeprefix("```json").strip("`"))
    except ValueError, RecursionError:
        return reply
    fields = data if isinstance(data, dict) else {"answer": data}
    # A flag counts only under the question's own words: "is_shut" is not a yes to "Is it open?".
    answers = [
        value
        for name, value in fields.items()
        if name.casefold() in _ANSWER_FIELDS or mentions(question, name.replace("_", " "))
    ]
    if len(answers) == 1 and not isinstance(answers[0], dict | list):
        return YES_NO[not answers[0]] if isinstance(answers[0], bool) else str(answers[0])
    return "\n".join(statement.wording for statement in statements(json.dumps(data)))


def approval_request(block: object) -> dict[str, Any] | None:
    """Return the call that a block asks leave to make on an MCP server, if it is such a block."""
    item = block.get("value", block) if isinstance(block, dict) else None
    if not isinstance(item, dict) or item.get("type") != "mcp_approval_request":
        return None
    return {
        "name": item.get("name"),
        "args": parsed_arguments(item.get("arguments")),
        "id": item.get("id"),
    }


def parsed_arguments(text: Any) -> dict[str, Any]:
    """Return a call's arguments by name, even if the model wrote something else than JSON."""
    try:
        data = json.loads(text) if isinstance(text, str) else text
    except ValueError, RecursionError:
        data = text
    return data if isinstance(data, dict) else {"input": data}
