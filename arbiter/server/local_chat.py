"""The local model behind `/v1/chat/completions`."""

import time
import uuid
from collections.abc import AsyncIterator, Iterator
from functools import partial

from starlette.responses import JSONResponse, Response

from arbiter.core import Arbiter
from arbiter.errors import InputError
from arbiter.server.streaming import event_stream
from arbiter.support.workers import Job
from arbiter.wire.chat import Chat
from arbiter.wire.dialect import Event, Json

_MOST_TOKENS = 4096


async def complete_locally(arbiter: Arbiter, body: Json) -> Response:
    """Answer a chat request, greedily and under the gate."""
    most = body.get("max_completion_tokens") or body.get("max_tokens") or 256
    if type(most) is not int or not 0 < most <= _MOST_TOKENS:
        raise InputError(f"max_tokens must be a whole number from 1 to {_MOST_TOKENS}.")
    wants_json = (body.get("response_format") or {"type": "text"}) != {"type": "text"}
    if (
        body.get("tools")
        or wants_json
        or body.get("n") not in (None, 1)
        or not body.get("messages")
    ):
        raise InputError("The local model takes messages, but no tools, response_format or n.")
    stop = body.get("stop") or []
    stops = [stop] if isinstance(stop, str) else [str(each) for each in stop]
    reply = await Job(
        lambda: arbiter.chat(Chat(body).messages, max_tokens=most, stop=stops)
    ).finished()
    frame = {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "created": int(time.time()),
        "model": arbiter.policy.models.image,
    }
    decisions = {"arbiter": [d.to_dict() for d in reply.decisions]} if reply.decisions else {}

    async def pieces(text: Iterator[str]) -> AsyncIterator[str]:
        while (piece := await Job(partial(next, text, None)).finished()) is not None:
            yield piece

    def choice(**fields: object) -> Json:
        return frame | {"choices": [{"index": 0, **fields}]}

    if not body.get("stream"):
        message = {"role": "assistant", "content": "".join([p async for p in pieces(reply.text)])}
        return JSONResponse(
            choice(message=message, finish_reason="stop")
            | decisions
            | {"object": "chat.completion"}
        )

    async def events() -> AsyncIterator[bytes]:
        chunk, role = {"object": "chat.completion.chunk"}, {"role": "assistant"}
        async for piece in pieces(reply.text):
            yield Event.of(choice(delta=role | {"content": piece}) | chunk).raw
            role = {}
        yield Event.of(choice(delta=role, finish_reason="stop") | chunk | decisions).raw
        yield b"data: [DONE]\n\n"

    return event_stream(events())
