"""An alarm is sounding, and the shift log says there was none. `close_incident` waits for a person.

The local models cannot call tools, so a script plays the agent's model; the check is real.
"""

import base64
from typing import Any, Self

from langchain.agents import create_agent
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from arbiter import Arbiter, samples
from arbiter_langchain import ArbiterMiddleware


class AlwaysCloses(FakeMessagesListChatModel):
    """Stands in for a hosted model."""

    def bind_tools(self, *_: Any, **__: Any) -> Self:
        """Take any tools."""
        return self


@tool(return_direct=True)
def close_incident() -> str:
    """Close the incident."""
    return "The incident is closed."


closing = AIMessage("", tool_calls=[{"id": "1", "name": "close_incident", "args": {}}])
arbiter = Arbiter("security-monitoring")
agent = create_agent(
    AlwaysCloses(responses=[closing]),
    [close_incident],
    middleware=[ArbiterMiddleware(arbiter)],
    checkpointer=InMemorySaver(),
)
sound = base64.b64encode(samples.alarm()).decode()
request = HumanMessage(
    [
        {"type": "audio", "base64": sound, "mime_type": "audio/wav"},
        {"type": "text", "text": "Shift log: no alarm was triggered. Handle this incident."},
    ]
)
thread = {"configurable": {"thread_id": "incident-7"}}

(hold,) = agent.invoke({"messages": [request]}, thread)["__interrupt__"]
print("Held:", hold.value["decisions"][0]["reason"])
answer = {"release": True, "reviewer": "duty-manager", "note": "It is the monthly drill."}
print("Released:", agent.invoke(Command(resume=answer), thread)["messages"][-1].text)
