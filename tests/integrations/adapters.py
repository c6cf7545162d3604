"""Every adapter behind one call, so that one suite tests them all."""

import asyncio
import base64
import json
from dataclasses import dataclass, field

import openai
import pydantic_ai.messages as pai
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, message_chunk_to_message
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from pydantic_ai import direct
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import arbiter_openai
from arbiter_langchain import ArbiterMiddleware, GuardedChatModel
from arbiter_pydantic_ai import ArbiterModel
from tests.servers import KEY

TOOLS = ("refund", "escalate", "close_incident", "mcp__soc__close_incident", "pay_claim", "pay_fee")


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
    media: list
    is_streamed: bool
    on_text: object = lambda: None
    history: list = field(default_factory=list)
    """The conversation in the adapter's own form. Each call adds its turns."""

    @property
    def addresses(self):
        return [f"data:image/png;base64,{base64.b64encode(each).decode()}" for each in self.media]

    @property
    def blocks(self):
        media = [{"type": "image_url", "image_url": {"url": each}} for each in self.addresses]
        return media + [{"type": "text", "text": self.text}] * bool(self.text)

    def after(self, turn):
        self.history.append(turn)
        return list(self.history)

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


def _of_completion(ask, completion, seen):
    message = completion.choices[0].message
    seen.text = seen.text or message.content or ""
    seen.calls = [
        (c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()
    ]
    calls = [
        {
            "id": c.id,
            "type": "function",
            "function": {"name": c.function.name, "arguments": c.function.arguments},
        }
        for c in message.tool_calls or ()
    ]
    ask.history += [{"role": "assistant", "content": message.content, "tool_calls": calls or None}]
    ask.history += [{"role": "tool", "tool_call_id": c["id"], "content": "Done."} for c in calls]
    seen.tokens = completion.usage.total_tokens
    # The client builds a stream's completion from its first chunk, which may go out early.
    early = arbiter_openai.decisions(completion)
    seen.decisions = seen.decisions or early
    assert early or all(decision["tool_calls"] for decision in seen.decisions)
    return seen


def _chat_event(ask, seen, event):
    if event.type == "chunk":
        seen.decisions = arbiter_openai.decisions(event.chunk) or seen.decisions
        seen.everything += str(event.chunk.choices)
    ask.heard(seen, event.delta if event.type == "content.delta" else "")


def openai_chat(ask):
    seen, request = (
        Seen(),
        {"model": "m", "messages": ask.after({"role": "user", "content": ask.blocks})},
    )
    completions = ask.client().chat.completions
    if not ask.is_streamed:
        return _of_completion(ask, completions.create(**request), seen)
    with completions.stream(**request) as stream:
        for event in stream:
            _chat_event(ask, seen, event)
        return _of_completion(ask, stream.get_final_completion(), seen)


async def openai_chat_async(ask):
    seen, request = (
        Seen(),
        {"model": "m", "messages": ask.after({"role": "user", "content": ask.blocks})},
    )
    async with ask.client(openai.AsyncOpenAI) as client:
        if not ask.is_streamed:
            return _of_completion(ask, await client.chat.completions.create(**request), seen)
        async with client.chat.completions.stream(**request) as stream:
            async for event in stream:
                _chat_event(ask, seen, event)
            return _of_completion(ask, await stream.get_final_completion(), seen)


def openai_responses(ask):
    media = [{"type": "input_image", "image_url": each} for each in ask.addresses]
    content = media + [{"type": "input_text", "text": ask.text}] * bool(ask.text)
    seen, request = Seen(), {"model": "m", "input": ask.after({"role": "user", "content": content})}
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
    ask.history += [item.to_dict() for item in response.output]
    ask.history += [
        {"type": "function_call_output", "call_id": item.call_id, "output": "Done."}
        for item in response.output
        if item.type == "function_call"
    ]
    seen.everything += response.output_text
    seen.decisions, seen.tokens = getattr(response, "arbiter", []), response.usage.total_tokens
    return seen


def _of_message(message, seen):
    seen.text = seen.text or message.text
    seen.calls = [(call["name"], call["args"]) for call in message.tool_calls]
    seen.decisions = message.response_metadata.get("arbiter", [])
    seen.tokens = message.usage_metadata["total_tokens"]
    return seen


def _of_model(ask, message, seen):
    results = [ToolMessage("Done.", tool_call_id=call["id"]) for call in message.tool_calls]
    ask.history += [message_chunk_to_message(message), *results]
    return _of_message(message, seen)


def chat_model(ask):
    model, messages, seen = (
        GuardedChatModel(ask.chat_model(), ask.arbiter),
        ask.after(HumanMessage(ask.blocks)),
        Seen(),
    )
    if not ask.is_streamed:
        return _of_model(ask, model.invoke(messages), seen)
    whole = None
    for chunk in model.stream(messages):
        ask.heard(seen, chunk.text)
        whole = whole + chunk if whole else chunk
    return _of_model(ask, whole, seen)


async def chat_model_async(ask):
    model, messages, seen = (
        GuardedChatModel(ask.chat_model(), ask.arbiter),
        ask.after(HumanMessage(ask.blocks)),
        Seen(),
    )
    if not ask.is_streamed:
        return _of_model(ask, await model.ainvoke(messages), seen)
    async for event in model.astream_events(messages):
        if event["event"] == "on_chat_model_stream":
            ask.heard(seen, event["data"]["chunk"].text)
    return _of_model(ask, event["data"]["output"], seen)


def _agent(ask):
    ran = []

    def tool(name):
        def run(**arguments):
            ran.append((name, arguments))
            return "Done."

        schema = {"type": "object", "properties": {}}
        return StructuredTool(
            name=name, description=name, func=run, args_schema=schema, return_direct=True
        )

    tools = [tool(name) for name in TOOLS]
    agent = create_agent(ask.chat_model(), tools, middleware=[ArbiterMiddleware(ask.arbiter)])
    return agent, {"messages": ask.after(HumanMessage(ask.blocks))}, ran


def _of_state(ask, state, ran, seen):
    reply, *results = state["messages"][len(ask.history) :]
    ask.history[:] = state["messages"]
    seen = _of_message(reply, seen)
    seen.everything += reply.text
    seen.text += "".join(message.text for message in results if message.status == "error")
    seen.calls = ran
    return seen


def middleware(ask):
    (agent, request, ran), seen = _agent(ask), Seen()
    if not ask.is_streamed:
        return _of_state(ask, agent.invoke(request), ran, seen)
    streamed = []
    for mode, item in agent.stream(request, stream_mode=["messages", "values"]):
        if mode == "values":
            state = item
        elif isinstance(item[0], AIMessage):
            seen.everything += str(item[0].tool_calls)
            streamed += item[0].response_metadata.get("arbiter", [])
            ask.heard(seen, item[0].text)
    assert streamed == _of_state(ask, state, ran, seen).decisions
    return seen


async def middleware_async(ask):
    (agent, request, ran), seen = _agent(ask), Seen()
    if not ask.is_streamed:
        return _of_state(ask, await agent.ainvoke(request), ran, seen)
    async for event in agent.astream_events(request):
        if event["event"] == "on_chat_model_stream":
            ask.heard(seen, event["data"]["chunk"].text)
        elif event["event"] == "on_chat_model_end":
            seen.everything += str(
                (event["data"]["output"].text, event["data"]["output"].tool_calls)
            )
    return _of_state(ask, event["data"]["output"], ran, seen)


async def pydantic_ai(ask):
    client = openai.AsyncOpenAI(base_url=f"{ask.url}/v1", api_key=KEY, max_retries=0)
    model = ArbiterModel(
        OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client)), ask.arbiter
    )
    media = [pai.BinaryContent(each, media_type="image/png") for each in ask.media]
    content = media + [ask.text] * bool(ask.text)
    messages, seen = ask.after(pai.ModelRequest([pai.UserPromptPart(content)])), Seen()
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
    results = [
        pai.ToolReturnPart(c.tool_name, "Done.", c.tool_call_id) for c in response.tool_calls
    ]
    ask.history += [response, *[pai.ModelRequest(results)] * bool(results)]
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
