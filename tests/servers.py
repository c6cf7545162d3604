"""Real servers on loopback, and a scripted upstream for tests of logic and faults."""

import asyncio
import json
import socket
import threading
import time
import uuid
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
def serving(app, **options):
    port = free_port()
    config = uvicorn.Config(
        app, port=port, log_level="error", timeout_graceful_shutdown=1, **options
    )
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
    """Speaks both OpenAI protocols.

    `script` maps a request to text, (tool, arguments) or a list of those.
    """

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
        self.edit_output = list
        """Changes the items of a response."""

    async def _read(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        turns = [body.get(key) for key in ("instructions", "messages", "input")]
        return body, await asyncio.to_thread(self.script, json.dumps(turns))

    def _parts(self, reply):
        parts = reply if isinstance(reply, list) else [reply]
        calls = [
            (f"call_{uuid.uuid4().hex}", {"name": part[0], "arguments": json.dumps(part[1])})
            for part in parts
            if not isinstance(part, str)
        ]
        return "".join(part for part in parts if isinstance(part, str)), calls

    async def _words(self, text):
        for at, word in enumerate(text.split(" ") if text else ()):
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
        text, calls = self._parts(reply)
        finish = "tool_calls" if calls else "stop"
        calls = [{"id": i, "type": "function", "function": function} for i, function in calls]
        if not body.get("stream"):
            message = {"role": "assistant", "content": text or None}
            message |= {"tool_calls": calls} if calls else {}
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
            async for word in self._words(text):
                yield chunk({"content": word})
            for index, call in enumerate(calls):
                opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
                yield chunk({"tool_calls": [opening]})
                for piece in call["function"]["arguments"].partition(":"):
                    yield chunk(
                        {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
                    )
            yield chunk({}, finish)
            yield chunk({}, choices=[], usage=USAGE)
            yield "data: [DONE]\n\n"

        return StreamingResponse(chunks(), media_type="text/event-stream")

    async def _responses(self, request: Request):
        body, reply = await self._read(request)
        if isinstance(reply, JSONResponse):
            return reply
        number, (text, calls) = len(self.requests), self._parts(reply)
        part = {"type": "output_text", "text": text, "annotations": []}
        items = [{"type": "message", "role": "assistant", "content": [part]}] * bool(text)
        items += [{"type": "function_call", "call_id": i, **function} for i, function in calls]
        items = [
            {"id": f"item_{number}_{at}", "status": "completed"} | item
            for at, item in enumerate(self.edit_output(items))
        ]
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
            "output": items,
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
            yield event(
                "created", response=whole | {"output": [], "status": "in_progress", "usage": None}
            )
            for index, item in enumerate(items):
                at = {"output_index": index, "item_id": item["id"], "content_index": 0}
                empty = {"message": {"content": []}, "function_call": {"arguments": ""}}
                opening = item | empty.get(item["type"], {})
                yield event("output_item.added", item=opening, output_index=index)
                if item["type"] == "message":
                    yield event("content_part.added", part=part | {"text": ""}, **at)
                    async for word in self._words(text):
                        yield event("output_text.delta", delta=word, logprobs=[], **at)
                elif item["type"] == "function_call":
                    yield event("function_call_arguments.delta", delta=item["arguments"], **at)
                yield event("output_item.done", item=item, output_index=index)
            yield event("completed", response=whole)

        return StreamingResponse(events(), media_type="text/event-stream")
