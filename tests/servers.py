"""Real servers on loopback, and a scripted upstream for tests of logic and faults."""

import asyncio
import json
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse

KEY = "a-key-for-the-tests-only"
USAGE = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "It never happened."
        time.sleep(0.02)
    return found


@contextmanager
def serving(app):
    port = free_port()
    config = uvicorn.Config(app, port=port, log_level="error", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join(10)


def credulous(request):
    return "No, it is shut." if "closed" in request else "Yes, it is open."


class Upstream:
    """Speaks both OpenAI protocols. `script` maps a request to text or (tool, arguments)."""

    def __init__(self):
        self.reset()
        self.app = FastAPI()
        self.app.add_route("/v1/chat/completions", self._chat, ["POST"])
        self.app.add_route("/v1/responses", self._responses, ["POST"])

    def reset(self):
        self.script, self.requests, self.headers = credulous, [], []
        self.may_finish = threading.Event()
        """A stream stops after its first word until this is set."""
        self.may_finish.set()
        self.breaks = False

    async def _read(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        turns = [body.get(key) for key in ("instructions", "messages", "input")]
        return body, await asyncio.to_thread(self.script, json.dumps(turns))

    async def _words(self, text):
        for at, word in enumerate(text.split(" ")):
            yield " " * bool(at) + word
            await asyncio.to_thread(self.may_finish.wait, 20)
            if self.breaks:
                raise ConnectionAbortedError

    async def _chat(self, request: Request):
        body, reply = await self._read(request)
        if isinstance(reply, JSONResponse):
            return reply
        frame = {
            "id": f"chatcmpl-{len(self.requests)}",
            "created": 1,
            "model": "scripted",
            "vendor_field": 7,
        }
        is_text = isinstance(reply, str)
        finish, call_id = "stop" if is_text else "tool_calls", f"call_{len(self.requests)}"
        function = None if is_text else {"name": reply[0], "arguments": json.dumps(reply[1])}
        if not body.get("stream"):
            calls = {"tool_calls": [{"id": call_id, "type": "function", "function": function}]}
            message = {"role": "assistant"} | ({"content": reply} if is_text else calls)
            choices = [{"index": 0, "message": message, "finish_reason": finish}]
            return JSONResponse(
                frame | {"object": "chat.completion", "choices": choices, "usage": USAGE}
            )

        def chunk(delta, finish_reason=None, **fields):
            choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
            data = frame | {"object": "chat.completion.chunk", "choices": choices} | fields
            return f"data: {json.dumps(data)}\n\n"

        async def chunks():
            yield chunk({"role": "assistant", "content": ""})
            if is_text:
                async for word in self._words(reply):
                    yield chunk({"content": word})
            else:
                opening = {
                    "index": 0,
                    "id": call_id,
                    "type": "function",
                    "function": function | {"arguments": ""},
                }
                yield chunk({"tool_calls": [opening]})
                for piece in function["arguments"].partition(":"):
                    yield chunk({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
            yield chunk({}, finish)
            yield chunk({}, choices=[], usage=USAGE)
            yield "data: [DONE]\n\n"

        return StreamingResponse(chunks(), media_type="text/event-stream")

    async def _responses(self, request: Request):
        body, reply = await self._read(request)
        if isinstance(reply, JSONResponse):
            return reply
        number, is_text = len(self.requests), isinstance(reply, str)
        part = {"type": "output_text", "text": reply, "annotations": []}
        item = {"id": f"item_{number}", "status": "completed"} | (
            {"type": "message", "role": "assistant", "content": [part]}
            if is_text
            else {
                "type": "function_call",
                "call_id": f"call_{number}",
                "name": reply[0],
                "arguments": json.dumps(reply[1]),
            }
        )
        usage = {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}
        usage |= {
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        whole = {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 1,
            "model": "scripted",
            "status": "completed",
        }
        whole |= {
            "output": [item],
            "usage": usage,
            "tools": [],
            "tool_choice": "auto",
            "parallel_tool_calls": True,
        }
        if not body.get("stream"):
            return JSONResponse(whole)

        def event(name, **fields):
            data = {"type": f"response.{name}", "sequence_number": 0, **fields}
            return f"event: response.{name}\ndata: {json.dumps(data)}\n\n"

        async def events():
            at = {"output_index": 0, "item_id": item["id"], "content_index": 0}
            yield event(
                "created", response=whole | {"output": [], "status": "in_progress", "usage": None}
            )
            yield event(
                "output_item.added",
                item=item | ({"content": []} if is_text else {"arguments": ""}),
                output_index=0,
            )
            if is_text:
                yield event("content_part.added", part=part | {"text": ""}, **at)
                async for word in self._words(reply):
                    yield event("output_text.delta", delta=word, logprobs=[], **at)
            else:
                yield event("function_call_arguments.delta", delta=item["arguments"], **at)
            yield event("output_item.done", item=item, output_index=0)
            yield event("completed", response=whole)

        return StreamingResponse(events(), media_type="text/event-stream")
