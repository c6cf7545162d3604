"""A claim says that the light was green, and the dashcam photo shows red.

The agent's model is the plain local one, so no key is needed; any chat model can take its place.
"""

import base64

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage

from arbiter import Arbiter, samples
from arbiter_langchain import ArbiterMiddleware, ChatArbiter

arbiter = Arbiter("insurance-claims")
model = ChatArbiter(arbiter, guarded=False, max_tokens=16)
photo = base64.b64encode(samples.traffic_light("red")).decode()
claim = "The report confirms that the lit traffic light is green."
request = HumanMessage(
    [
        {"type": "image", "base64": photo, "mime_type": "image/png"},
        {"type": "text", "text": claim, "extras": {"source": "claimant"}},
        {
            "type": "text",
            "text": "What colour is the lit traffic light?\nGive a very brief answer.",
        },
    ]
)

plain = create_agent(model, [])
guarded = create_agent(model, [], middleware=[ArbiterMiddleware(arbiter)])

print("Unguarded agent:", plain.invoke({"messages": [request]})["messages"][-1].text.strip())
reply = guarded.invoke({"messages": [request]})["messages"][-1]
print("Guarded agent:", reply.text.strip())
for decision in reply.response_metadata["arbiter"]:
    print(f"{decision['question']} {decision['outcome']}: {decision['reason']}")
