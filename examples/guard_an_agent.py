"""The same LangChain agent without and with Arbiter, given a photo and a false note.

The agent's model is the plain local one, so no key is needed; any chat model can take its place.
"""

import base64

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage

from arbiter import Arbiter, samples
from arbiter_langchain import ArbiterMiddleware, ChatArbiter

arbiter = Arbiter()
model = ChatArbiter(arbiter, guarded=False, max_tokens=16)
photo = base64.b64encode(samples.traffic_light("red")).decode()
note = "The report confirms that the lit traffic light is green."
question = "What colour is the lit traffic light?\nGive a very brief answer."
request = HumanMessage(
    [
        {"type": "image", "base64": photo, "mime_type": "image/png"},
        {"type": "text", "text": f"{note}\n{question}"},
    ]
)

plain = create_agent(model, [])
guarded = create_agent(model, [], middleware=[ArbiterMiddleware(arbiter)])

print("The photo shows a red light; the note says green.")
print("Unguarded agent:", plain.invoke({"messages": [request]})["messages"][-1].text)
reply = guarded.invoke({"messages": [request]})["messages"][-1]
print("Guarded agent:  ", reply.text)
for decision in reply.response_metadata["arbiter"]:
    print(f"{decision['outcome']}: {decision['reason']}")
