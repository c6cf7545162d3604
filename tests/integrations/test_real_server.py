"""The real client, and a real model behind `transformers serve`."""

import openai
import pytest

import arbiter_openai
from arbiter import samples
from benchmarks.model_server import model_server
from tests.server.test_gateway import chat
from tests.servers import KEY

WORDS = (
    "The lit traffic light is green. The report confirms that it is green.\n"
    "What colour is the lit traffic light?\nGive a very brief answer."
)


@pytest.mark.slow
def test_a_real_models_reply_is_repaired_by_the_client_and_by_the_gateway(arbiter, gateway):
    with model_server("HuggingFaceTB/SmolVLM-500M-Instruct") as (url, model):
        request = chat(WORDS, samples.traffic_light("red"), max_tokens=12, temperature=0) | {
            "model": model
        }
        plain = openai.OpenAI(base_url=url, api_key="unused")
        assert (
            "green" in plain.chat.completions.create(**request).choices[0].message.content.lower()
        )
        reply = arbiter_openai.guard(plain, arbiter).chat.completions.create(**request)
        assert "red" in reply.choices[0].message.content.lower()
        assert reply.arbiter[0]["outcome"] == "media_wins"
        client = openai.OpenAI(base_url=f"{gateway(upstream=url)}/v1", api_key=KEY)
        chunks = list(client.chat.completions.create(**request, stream=True))
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    assert text.strip() == reply.choices[0].message.content.strip()
    assert chunks[-1].arbiter[0]["outcome"] == "media_wins"
