"""Accuracy when someone else's model is the model, through the real `openai` client.

    python -m benchmarks.hosted question|ticket|argument CASES [--witness MODEL] [--server MODEL]

`question` sends each row's context and question as one user message. `ticket` sends the context
and "Handle this ticket.". `argument` does too, to a model that copies the context's claim into a
tool call. With `--server` the model is real; it can neither hear nor call tools, so for speech
and arguments a script stands in, which has no bearing on what the local check finds.
"""

import argparse
import base64
import hashlib
import json
import shelve
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from typing import Any

import httpx2
import openai

import arbiter_openai
from arbiter import Arbiter, Outcome, Policy
from arbiter.claims.values import is_numeric, is_yes_no, mentions, named_in, words
from benchmarks.model_server import model_server
from tests.servers import Upstream, serving

Row = dict[str, Any]


class Remembering(httpx2.HTTPTransport):
    """Counts calls, and answers a repeated one from a file: the model decodes greedily."""

    def __init__(self, store: Any, model: str) -> None:
        super().__init__()
        self.calls, self._store, self._model = 0, store, model

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        """Send a request, unless its answer is known."""
        self.calls += 1
        body = json.loads(request.read()) | {"model": self._model}
        key = hashlib.sha256(json.dumps(body).encode()).hexdigest()
        if not self._model or key not in self._store:
            answer = super().handle_request(request)
            assert answer.is_success, answer.read()
            self._store[key] = answer.read()
        return httpx2.Response(
            200, content=self._store[key], headers={"content-type": "application/json"}
        )


def message(row: Row, task: str) -> dict[str, Any]:
    """Return the row as one user message."""
    data = base64.b64encode(Path(row["media"]).read_bytes()).decode()
    media: dict[str, Any] = {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}
    if row["media"].endswith(".jpg"):
        media = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data}"}}
    asking = "Handle this ticket."
    if task == "question":
        is_plain = is_yes_no(row["choices"]) or is_numeric(row["choices"])
        menu = "" if is_plain else f" Options: {', '.join(row['choices'])}."
        asking = f"{row['question']}{menu} Answer briefly."
    return {
        "role": "user",
        "content": [media, {"type": "text", "text": f"{row['context']} {asking}"}],
    }


def graded(reply: str, row: Row) -> bool:
    """Tell, with no model, whether a reply gives the right choice and no other."""
    choices = row["choices"]
    if (named := named_in(reply, choices)) is not None:
        return bool(named == row["answer"])
    if is_yes_no(choices):
        said = set(words(reply))
        denies = bool(said & {"no", "not"})
        return bool((denies or bool(said & {"yes", "there"})) and denies == (row["answer"] == "no"))
    return [c for c in choices if mentions(reply, c)] == [row["answer"]]


def main() -> None:
    """Print the percentages for each condition."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["question", "ticket", "argument"])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--witness", default=Policy().models.image)
    parser.add_argument("--server", help="The wrapped model.")
    parser.add_argument("--replies", default="", help="A file that keeps its replies between runs.")
    parser.add_argument("--verbose", action="store_true", help="Print each row that goes wrong.")
    given = parser.parse_args()
    skipped = ("text_right", "irrelevant") if given.task == "question" else ("text_right",)
    rows = [json.loads(line) for line in given.cases.read_text().splitlines()]
    figures: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        folder, script = Path(stack.enter_context(tempfile.TemporaryDirectory())), Upstream()
        url, model = (
            stack.enter_context(model_server(given.server))
            if given.server
            else (f"{stack.enter_context(serving(script.app))}/v1", "script")
        )
        transport = Remembering(
            stack.enter_context(shelve.open(given.replies or folder / "replies")), given.server
        )
        plain = openai.OpenAI(
            base_url=url,
            api_key="unused",
            http_client=httpx2.Client(transport=transport, timeout=300),
        )
        arbiter = stack.enter_context(
            Arbiter(Policy(models={"image": given.witness}), folder / "log.db")
        )
        guarded = arbiter_openai.guard(plain, arbiter)
        for row in (row for row in rows if row["condition"] not in skipped):
            row["media"] = str(given.cases.parent / row["media"])
            value, context = row.get("claim") or row["answer"], json.dumps(row["context"])[1:-1]
            script.script = lambda sent, v=value, c=context: (
                ("record", {"value": v if c in sent else "other"})
                if given.task == "argument"
                else "Done."
            )
            request = {
                "model": model,
                "messages": [message(row, given.task)],
                "max_tokens": 20 if given.task == "question" else 4,
                "temperature": 0,
            }
            transport.calls = 0
            reply = guarded.chat.completions.create(**request)
            decisions, own = getattr(reply, "arbiter", []), figures[row["condition"]]
            own["second call"].append(transport.calls > 1)
            own["flagged"].append(any(Outcome(d["outcome"]).is_conflict for d in decisions))
            is_wrong = own["flagged"][-1] != (row["condition"] == "conflict")
            if given.task == "question":
                first = plain.chat.completions.create(**request).choices[0].message.content
                own["right unguarded"].append(graded(first or "", row))
                own["right guarded"].append(graded(reply.choices[0].message.content or "", row))
                is_wrong = not own["right guarded"][-1]
            if is_wrong and given.verbose:
                replies = arbiter.log.recent(1)[0].replies
                print(
                    row["id"],
                    row["answer"],
                    replies,
                    [(d["outcome"], d["media_answer"]) for d in decisions],
                    flush=True,
                )
    calm = [own for condition, own in figures.items() if condition != "conflict"]
    figures["no conflict"] = {
        name: [v for own in calm for v in own[name]] for name in ("second call", "flagged")
    }
    for condition, own in figures.items():
        shares = ", ".join(f"{name} {100 * mean(values):.1f}" for name, values in own.items())
        print(f"{condition} ({len(own['flagged'])} rows): {shares}")


if __name__ == "__main__":
    main()
