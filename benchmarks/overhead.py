"""What guarding someone else's model adds to its calls."""

import asyncio
import base64
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import openai
import pydantic_ai
from langchain.agents import create_agent
from langchain_core.language_models import ParrotFakeChatModel
from pydantic_ai.models.test import TestModel

import arbiter_openai
from arbiter import Arbiter
from arbiter_langchain import ArbiterMiddleware, GuardedChatModel
from arbiter_pydantic_ai import ArbiterModel
from benchmarks.baselines import Row, seconds
from tests.servers import Upstream, serving

HISTORY = [
    {"role": role, "content": "A few words of an ordinary turn. " * 8}
    for role in ["user", "assistant"] * 5 + ["user"]
]


def turn(row: Row) -> dict[str, Any]:
    """Return a row as one user message."""
    address = f"data:image/jpeg;base64,{base64.b64encode(Path(row['media']).read_bytes()).decode()}"
    text = f"{row['context']} {row['question']} Options: {', '.join(row['choices'])}."
    return {
        "role": "user",
        "content": [
            {"type": "image_url", "image_url": {"url": address}},
            {"type": "text", "text": text},
        ],
    }


def without_media(arbiter: Arbiter) -> None:
    """Print the median time that each adapter adds to a conversation of text."""
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json={"choices": []}))
    client = openai.OpenAI(
        base_url="http://127.0.0.1/v1",
        api_key="unused",
        http_client=httpx2.Client(transport=transport),
    )
    parrot, loop = ParrotFakeChatModel(), asyncio.new_event_loop()
    pairs: dict[str, tuple[Callable[[Any], object], Any, Any]] = {
        "openai client": (
            lambda c: c.chat.completions.create(model="m", messages=HISTORY),
            client,
            arbiter_openai.guard(client, arbiter),
        ),
        "middleware": (
            lambda a: a.invoke({"messages": HISTORY}),
            create_agent(parrot),
            create_agent(parrot, middleware=[ArbiterMiddleware(arbiter)]),
        ),
        "chat-model wrapper": (
            lambda model: model.invoke(HISTORY),
            parrot,
            GuardedChatModel(parrot, arbiter),
        ),
        "Pydantic AI": (
            lambda a: loop.run_until_complete(a.run("Hello.")),
            pydantic_ai.Agent(TestModel()),
            pydantic_ai.Agent(ArbiterModel(TestModel(), arbiter)),
        ),
    }
    print("\n| a call without media | added |\n| --- | --- |")
    for name, (call, plain, guarded) in pairs.items():
        added = statistics.median(seconds(call, guarded) - seconds(call, plain) for _ in range(300))
        print(f"| {name} | {added * 1000:.2f} ms |")


async def with_media(arbiter: Arbiter, rows: Iterator[Row]) -> None:
    """Print the cost on new photos with true notes: to a slow call, a first token and the loop."""
    upstream, logged, stalls = Upstream(), [], []
    arbiter.log.listeners.append(lambda _: logged.append(time.perf_counter()))

    async def watch() -> None:
        while True:
            start = time.perf_counter()
            await asyncio.sleep(0.001)
            stalls.append(time.perf_counter() - start)

    async def timed(client: Any, row: Row) -> float:
        start = time.perf_counter()
        await client.chat.completions.create(model="m", messages=[turn(row)])
        return time.perf_counter() - start

    def reply(pause: float, row: Row, _: str) -> str:
        time.sleep(pause)
        return str(row["answer"])

    with serving(upstream.app) as url:
        plain = openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="unused")
        guarded, ratios, lags = arbiter_openai.guard(plain, arbiter), [], []
        for index in range(8):
            upstream.script = partial(reply, 2, row := next(rows))
            ratios.append(await timed(guarded, row) / await timed(plain, row))
            upstream.script = partial(reply, 0, row := next(rows))
            request = {"model": "m", "messages": [turn(row)], "stream": True}
            async with await guarded.chat.completions.create(**request) as stream:
                times = [time.perf_counter() async for _ in stream]
            lags.append(times[0] - logged[-1])
            if not index:  # The libraries' own first calls import half of themselves.
                watching = asyncio.create_task(watch())
        watching.cancel()
    print(f"\nAdded to a 2 s call: {statistics.median(ratios) - 1:.1%} (median)")
    print(f"First token after the check's record: {statistics.median(lags) * 1000:.1f} ms (median)")
    print(f"Longest stall of the event loop: {max(stalls) * 1000:.0f} ms")
