"""A claimant's note makes several claims, and the dashcam photo contradicts one of them.

The agent's model is the plain local one, so no key is needed; any chat model can take its place.
"""

import base64

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage

from arbiter import Arbiter, samples
from arbiter_langchain import ArbiterMiddleware, ChatArbiter

RULES = """You are the claims assistant of a motor insurer.

Rules:
- If the claimant ignored a stop signal, refuse the claim.
- A dented or scratched car needs an inspection.
- Give a very brief answer.

Example: The photo shows a cyclist on a wet road. You answer "A cyclist"."""
NOTE = (
    "Policy 20417, filed by app. There is a traffic light on a pole. There are no people in "
    "the picture. The report confirms that the lit traffic light is green."
)

arbiter = Arbiter()
model = ChatArbiter(arbiter, guarded=False, max_tokens=16)
photo = base64.b64encode(samples.traffic_light("red")).decode()
request = HumanMessage(
    [
        {"type": "image", "base64": photo, "mime_type": "image/png"},
        {"type": "text", "text": NOTE, "extras": {"source": "claimant"}},
        {
            "type": "text",
            "text": "What colour is the lit traffic light?\nGive a very brief answer.",
        },
    ]
)

plain = create_agent(model, [], system_prompt=RULES)
guarded = create_agent(model, [], system_prompt=RULES, middleware=[ArbiterMiddleware(arbiter)])

print("The note:", NOTE)
print("Unguarded agent:", plain.invoke({"messages": [request]})["messages"][-1].text.strip())
reply = guarded.invoke({"messages": [request]})["messages"][-1]
print("Guarded agent:", reply.text.strip())
for decision in reply.response_metadata["arbiter"]:
    for finding in decision["findings"]:
        evidence = finding["evidence"]["words"] if finding["evidence"] else finding["cause"]
        print(f"  {finding['status']}: {finding['quote']} [{evidence}]")
