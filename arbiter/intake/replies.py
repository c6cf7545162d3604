"""A model's structured reply, as words that can be read for an answer."""

import json

from arbiter.claims.passages import statements
from arbiter.claims.values import YES_NO, mentions

_ANSWER_FIELDS = ("answer", "result", "value", "response", "verdict")


def in_words(reply: str, question: str) -> str:
    """Return prose as it is; of JSON, the one field that answers `question`, or else all."""
    try:
        data = json.loads(reply.strip().removeprefix("```json").strip("`"))
    except (ValueError, RecursionError):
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
