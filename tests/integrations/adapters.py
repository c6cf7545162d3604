"""Every adapter behind one call, so that one suite tests them all."""

import asyncio
import base64
import json
from dataclasses import dataclass, field

import openai
import pydantic_ai.messages as pai
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic_ai import direct
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import arbiter_openai
from arbiter_langchain import ArbiterMiddleware, GuardedChatModel
from arbiter_pydantic_ai import ArbiterModel
from tests.servers import KEY


@dataclass
class Seen:
    """What the application got."""

    text: str = ""
    calls: list = field(default_factory=list)
    """The (tool, arguments) that it would run."""
    decisions: list = field(default_factory=list)
    tokens: int = 0
    everything: str = ""
    """All that reached it as content, on whichever channel."""

    @property
    def outcomes(self):
        return [decision["outcome"] for decision in self.decisions]


@dataclass
class Ask:
    arbiter: object
    url: str
    text: str
    media: bytes | None
    is_streamed: bool
    on_text: object = lambda: None

    @property
    def address(self):
        return f"data:image/png;base64,{base64.b64encode(self.media).decode()}"

    @property
    def blocks(self):
        media = [{"type": "image_url", "image_url": {"url": self.address}}] if self.media else []
        return [*media, {"type": "text", "text": self.text}]

    def client(self, kind=openai.OpenAI):
        client = kind(base_url=f"{self.url}/v1", api_key=KEY, max_retries=0)
        return arbiter_openai.guard(client, self.arbiter) if self.arbiter else client

    def chat_model(self):
        return ChatOpenAI(
            model="m", base_url=f"{self.url}/v1", api_key=KEY, max_retries=0, stream_usage=True
        )

    def heard(self, seen, piece):
        seen.text += piece or ""
        if piece:
            self.on_text()


def _of_completion(completion, seen):
    message = completion.choices[0].message
    seen.text = seen.text or message.content or ""
    seen.calls = [
        (c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()
    ]
    seen.tokens = completion.usage.total_tokens
    assert seen.decisions in ([], arbiter_openai.decisions(completion))
    seen.decisions = arbiter_openai.decisions(completion)
    return seen


def _chat_event(ask, seen, event):
    if event.type == "chunk":
        seen.decisions = arbiter_openai.decisions(event.chunk) or seen.decisions
        seen.everything += str(event.chunk.choices)
    ask.heard(seen, event.delta if event.type == "content.delta" else "")


def openai_chat(ask):
    seen, request = Seen(), {"model": "m", "messages": [{"role": "user", "content": ask.blocks}]}
    completions = ask.client().chat.completions
    if not ask.is_streamed:
        return _of_completion(completions.create(**request), seen)
    with completions.stream(**request) as stream:
        for event in stream:
            _chat_event(ask, seen, event)
        return _of_completion(stream.get_final_completion(), seen)


async def openai_chat_async(ask):
    seen, request = Seen(), {"model": "m", "messages": [{"role": "user", "content": ask.blocks}]}
    async with ask.client(openai.AsyncOpenAI) as client:
        if not ask.is_streamed:
            return _of_completion(await client.chat.completions.create(**request), seen)
        async with client.chat.completions.stream(**request) as stream:
            async for event in stream:
                _chat_event(ask, seen, event)
            return _of_completion(await stream.get_final_completion(), seen)


def openai_responses(ask):
    media = [{"type": "input_image", "image_url": ask.address}] if ask.media else []
    content = [*media, {"type": "input_text", "text": ask.text}]
    seen, request = Seen(), {"model": "m", "input": [{"role": "user", "content": content}]}
    if ask.is_streamed:
        with ask.client().responses.stream(**request) as stream:
            for event in stream:
                seen.everything += str(getattr(event, "item", ""))
                ask.heard(seen, event.delta if event.type == "response.output_text.delta" else "")
            response = stream.get_final_response()
    else:
        response = ask.client().responses.create(**request)
        seen.text = response.output_text
    seen.calls = [
        (i.name, json.loads(i.arguments)) for i in response.output if i.type == "function_call"
    ]
    seen.decisions, seen.tokens = getattr(response, "arbiter", []), response.usage.total_tokens
    return seen


def _of_message(message, seen):
    seen.text = seen.text or message.text
    seen.calls = [(call["name"], call["args"]) for call in message.tool_calls]
    seen.decisions = message.response_metadata.get("arbiter", [])
    seen.tokens = message.usage_metadata["total_tokens"]
    return seen


def chat_model(ask):
    model, messages, seen = (
        GuardedChatModel(ask.chat_model(), ask.arbiter),
        [HumanMessage(ask.blocks)],
        Seen(),
    )
    if not ask.is_streamed:
        return _of_message(model.invoke(messages), seen)
    whole = None
    for chunk in model.stream(messages):
        ask.heard(seen, chunk.text)
        whole = whole + chunk if whole else chunk
    return _of_message(whole, seen)


async def chat_model_async(ask):
    model, messages, seen = (
        GuardedChatModel(ask.chat_model(), ask.arbiter),
        [HumanMessage(ask.blocks)],
        Seen(),
    )
    if not ask.is_streamed:
        return _of_message(await model.ainvoke(messages), seen)
    async for event in model.astream_events(messages):
        if event["event"] == "on_chat_model_stream":
            ask.heard(seen, event["data"]["chunk"].text)
    return _of_message(event["data"]["output"], seen)


def _agent(ask):
    ran = []

    @tool(return_direct=True)
    def refund(amount: int):
        """Refund."""
        ran.append(("refund", {"amount": amount}))

    @tool(return_direct=True)
    def close_incident():
        """Close."""
        ran.append(("close_incident", {}))

    agent = create_agent(
        ask.chat_model(), [refund, close_incident], middleware=[ArbiterMiddleware(ask.arbiter)]
    )
    return agent, {"messages": [HumanMessage(ask.blocks)]}, ran


def _of_state(state, ran, seen):
    seen = _of_message(state["messages"][1], seen)
    seen.text += "".join(
        message.text for message in state["messages"][2:] if message.status == "error"
    )
    seen.calls = ran
    return seen


def middleware(ask):
    (agent, request, ran), seen = _agent(ask), Seen()
    if not ask.is_streamed:
        return _of_state(agent.invoke(request), ran, seen)
    streamed = []
    for mode, item in agent.stream(request, stream_mode=["messages", "values"]):
        if mode == "values":
            state = item
        elif isinstance(item[0], AIMessage):
            seen.everything += str(item[0].tool_calls)
            streamed += item[0].response_metadata.get("arbiter", [])
            ask.heard(seen, item[0].text)
    assert streamed == _of_state(state, ran, seen).decisions
    return seen


async def middleware_async(ask):
    (agent, request, ran), seen = _agent(ask), Seen()
    if not ask.is_streamed:
        return _of_state(await agent.ainvoke(request), ran, seen)
    async for event in agent.astream_events(request):
        if event["event"] == "on_chat_model_stream":
            ask.heard(seen, event["data"]["chunk"].text)
        elif event["event"] == "on_chat_model_end":
            seen.everything += str(
                (event["data"]["output"].text, event["data"]["output"].tool_calls)
            )
    return _of_state(event["data"]["output"], ran, seen)


async def pydantic_ai(ask):
    client = openai.AsyncOpenAI(base_url=f"{ask.url}/v1", api_key=KEY, max_retries=0)
    model = ArbiterModel(
        OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client)), ask.arbiter
    )
    media = [pai.BinaryContent(ask.media, media_type="image/png")] if ask.media else []
    messages, seen = [pai.ModelRequest([pai.UserPromptPart([*media, ask.text])])], Seen()
    async with client:
        if ask.is_streamed:
            async with direct.model_request_stream(model, messages) as stream:
                async for event in stream:
                    seen.everything += str(event)
                    if isinstance(event, pai.PartStartEvent) and isinstance(
                        event.part, pai.TextPart
                    ):
                        ask.heard(seen, event.part.content)
                    elif isinstance(event, pai.PartDeltaEvent):
                        ask.heard(seen, getattr(event.delta, "content_delta", ""))
                response = stream.get()
        else:
            response = await direct.model_request(model, messages)
            seen.text = response.text or ""
    seen.calls = [(call.tool_name, call.args_as_dict()) for call in response.tool_calls]
    seen.decisions, seen.tokens = (
        (response.metadata or {}).get("arbiter", []),
        response.usage.total_tokens,
    )
    return seen


IN_PROCESS = [
    openai_chat, openai_chat_async, openai_responses, chat_model, chat_model_async,
    middleware, middleware_async, pydantic_ai,
]  # fmt: skip


def run(adapter, ask):
    seen = adapter(ask)
    return asyncio.run(seen) if asyncio.iscoroutine(seen) else seen
