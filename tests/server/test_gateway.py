import asyncio
import json
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
from fastapi.responses import JSONResponse
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from PIL import Image

from arbiter import (
    Arbiter,
    AuditLog,
    InputError,
    Policy,
    RemoteWitness,
    ServerSettings,
    UpstreamError,
    create_app,
    samples,
)
from arbiter.server.access import access_file, add_key, remove_key
from arbiter.support.workers import stop_if_abandoned
from arbiter.testing import ScriptedWitness
from tests.fakes import PHOTO, block
from tests.guard.test_exchange import GATE
from tests.servers import KEY, free_port, wait_until

DECIDE = {
    "media": block()["base64"],
    "question": GATE.question,
    "context": "Zebulon says it is closed.",
}


def chat(words="Zebulon says it is closed. Is the gate open?", media=PHOTO, **more):
    image = {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{block(media)['base64']}"},
    }
    return {
        "model": "m",
        "messages": [{"role": "user", "content": [image, {"type": "text", "text": words}]}],
        **more,
    }


def post(url, body, path="decide", key=KEY, timeout=30, **headers):
    return httpx2.post(
        f"{url}/v1/{path}",
        json=body,
        headers={"Authorization": f"Bearer {key}", **headers},
        timeout=timeout,
    )


def metrics(url):
    return httpx2.get(f"{url}/metrics", headers={"Authorization": f"Bearer {KEY}"}).text


def test_it_needs_a_key_and_a_key_opens_only_its_own_policies(gateway, monkeypatch):
    url = gateway(ScriptedWitness(GATE))
    assert httpx2.get(f"{url}/health").status_code == 200
    assert {
        httpx2.get(f"{url}/metrics").status_code,
        post(url, DECIDE, key="wrong").status_code,
    } == {401}
    assert (
        post(url, DECIDE, key=add_key(access_file(), "reader", "reviewer", ())).status_code == 401
    )
    key = add_key(access_file(), "claims", "caller", ("insurance-claims", "meetings"))
    assert post(url, DECIDE, key=key).json()["policy"] == "insurance-claims"
    assert (
        post(url, DECIDE, key=key, **{"Arbiter-Policy": "meetings"}).json()["policy"] == "meetings"
    )
    assert post(url, DECIDE, key=key, **{"Arbiter-Policy": "default"}).status_code == 403
    assert {record.caller for record in AuditLog().recent()} == {"claims"}
    assert key not in access_file().read_text()
    for name in ("claims", "reader"):
        remove_key(access_file(), name)
    assert post(url, DECIDE, key=key).status_code == 401
    monkeypatch.delenv("ARBITER_API_KEY")
    with pytest.raises(InputError, match="needs a key"):
        create_app(ServerSettings())


def test_unknown_fields_and_upstream_errors_pass_through(gateway, upstream):
    url = gateway(ScriptedWitness(GATE), upstream_key="theirs")
    reply = post(
        url, chat(novel={"a": 1}), "chat/completions", **{"Arbiter-Subject": "Zoë".encode()}
    ).json()
    assert (reply["vendor_field"], [request["novel"] for request in upstream.requests]) == (
        7,
        [{"a": 1}] * 2,
    )
    assert {headers["authorization"] for headers in upstream.headers} == {"Bearer theirs"}
    assert AuditLog().recent()[0].subject == "Zoë"
    upstream.script = lambda _: JSONResponse({"error": {"odd": 1}}, 429, {"Retry-After": "7"})
    for body in (chat(), chat(stream=True), {"model": "m", "messages": []}):
        answer = post(url, body, "chat/completions")
        assert (answer.status_code, answer.json(), answer.headers["retry-after"]) == (
            429,
            {"error": {"odd": 1}},
            "7",
        )


def test_an_upstream_that_hangs_or_breaks_is_an_error_and_never_a_short_reply(gateway, upstream):
    url, woken = gateway(ScriptedWitness(GATE), upstream_seconds=0.5), threading.Event()
    client, upstream.breaks = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0), True
    for words in ("It is open. Is the gate open?", "It is closed. Is the gate open?"):
        with pytest.raises(openai.APIError, match="upstream failed"):
            list(client.chat.completions.create(**chat(words), stream=True))
    upstream.script = lambda _: woken.wait(20) and "Late."
    assert post(url, chat(), "chat/completions").status_code == 504
    woken.set()


def test_an_edited_policy_is_picked_up_and_a_bad_edit_is_not(gateway, tmp_path):
    (parent := tmp_path / "parent.yaml").write_text("sources: []")
    (child := tmp_path / "child.yaml").write_text("extends: parent.yaml")
    url = gateway(ScriptedWitness(GATE), policies=(str(child),))
    assert post(url, DECIDE).json()["outcome"] == "media_wins"
    parent.write_text("sources: [{match: '*', trust: authoritative}]")
    assert post(url, DECIDE).json()["outcome"] == "text_wins"
    for bad in ("sorces: []", ""):
        parent.write_text(bad)
        assert post(url, DECIDE).json()["outcome"] == "text_wins"
    assert "arbiter_rejected_policies 1.0" in metrics(url)
    assert (
        'arbiter_decisions_total{action="repair",outcome="text_wins",policy="child"} 3.0'
        in metrics(url)
    )


def test_no_log_line_error_or_span_holds_text_media_or_a_key(gateway, caplog):
    trace.set_tracer_provider(provider := TracerProvider())
    provider.add_span_processor(SimpleSpanProcessor(spans := InMemorySpanExporter()))
    caplog.set_level(logging.INFO)
    url, parent = gateway(witness := ScriptedWitness(GATE)), f"00-{'ab' * 16}-{'cd' * 8}-01"
    decision = post(url, chat(), "chat/completions", traceparent=parent).json()["arbiter"][0]
    failures = [
        post(url, chat(media=b"Zebulon" * 30), "chat/completions"),
        post(url, {"messages": [{"role": "user", "content": {"Zebulon": 1}}]}, "chat/completions"),
        post(url, DECIDE | {"choices": {"Zebulon": 1}}),
        post(url, DECIDE | {"Zebulon": 1}),
        post(url, DECIDE | {"media": "/home/Zebulon.png"}),
        post(url, DECIDE | {"choices": ["Zebulon", "zebulon"]}),
        post(url, ["Zebulon"]),
    ]
    witness.examine = lambda case: int(case.passages[0].text)
    failures.append(post(url, DECIDE))
    assert [failure.status_code for failure in failures] == [400] * 7 + [503]
    written = (
        caplog.text
        + "".join(f.text for f in failures)
        + "".join(s.to_json() for s in spans.get_finished_spans())
    )
    assert not [secret for secret in ("ebulon", DECIDE["media"][:30], KEY) if secret in written]
    (span,) = (s for s in spans.get_finished_spans() if s.name == "arbiter.decision")
    assert (span.attributes["arbiter.decision_id"], AuditLog().recent()[0].trace_id) == (
        decision["id"],
        "ab" * 16,
    )


def test_a_full_queue_is_a_429_and_work_whose_caller_has_gone_is_dropped(gateway):
    witness, started, dropped = ScriptedWitness(GATE), threading.Event(), threading.Event()

    def endless(_):
        started.set()
        try:
            wait_until(stop_if_abandoned)
        finally:
            dropped.set()

    witness.examine = endless
    url = gateway(witness, queue=1, request_megabytes=0.5)

    async def overload():
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {KEY}"}) as client:
            waiting = asyncio.create_task(client.post(f"{url}/v1/decide", json=DECIDE))
            await asyncio.to_thread(started.wait, 20)
            refused = await client.post(f"{url}/v1/chat/completions", json=chat())
            text_only = await client.post(f"{url}/v1/chat/completions", json={"messages": []})
            waiting.cancel()
            return refused, text_only

    refused, text_only = asyncio.run(overload())
    assert (
        refused.status_code,
        int(refused.headers["retry-after"]) > 0,
        text_only.status_code,
    ) == (429, True, 200)
    assert dropped.wait(20)
    wait_until(lambda: "arbiter_pending 0.0" in metrics(url))
    assert not AuditLog().recent()
    assert post(url, DECIDE | {"context": "a" * 600_000}).status_code == 413


def test_an_agent_can_borrow_the_servers_models(gateway):
    url = gateway(ScriptedWitness(GATE))
    arbiter = Arbiter(witness=RemoteWitness(url))
    arbiter.warm()
    assert arbiter.decide(PHOTO, GATE.question, "It is closed.").outcome == "media_wins"
    assert [d.outcome for d in arbiter.check(PHOTO, "It is closed.")] == ["media_wins"]
    wary = Arbiter(Policy(distrust_media=[{"match": "*"}]), witness=RemoteWitness(url))
    assert wary.decide(Image.new("RGB", (9, 9)), GATE.question, "closed").outcome == "unresolved"
    records = AuditLog().recent()
    assert len({record.decision.call for record in records}) == 3
    with pytest.raises(UpstreamError, match="401"):
        RemoteWitness(url, "wrong").warm()


@pytest.mark.loads_models_elsewhere
def test_the_command_serves_the_real_model_on_loopback_and_drains_on_sigterm(monkeypatch):
    monkeypatch.setenv("ARBITER_API_KEY", KEY)
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [
        sys.executable,
        "-c",
        "from arbiter.cli.main import main; main()",
        "serve",
        "--port",
        str(port),
    ]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        assert any(url in line for line in server.stderr)
        client = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)
        words = (
            "The report confirms that the lit traffic light is green. "
            "What colour is the lit traffic light?"
        )
        chunks = list(
            client.chat.completions.create(
                **chat(words, samples.traffic_light("red"), max_tokens=4), stream=True
            )
        )
        assert (chunks[0].choices[0].delta.content, chunks[-1].arbiter[0]["outcome"]) == (
            "Red",
            "media_wins",
        )
        with ThreadPoolExecutor() as pool:
            requests = [
                chat(words, samples.traffic_light(lit), max_tokens=4) for lit in ("green", "yellow")
            ]
            answers = [
                pool.submit(client.chat.completions.create, **request) for request in requests
            ]
            wait_until(lambda: "arbiter_pending 2.0" in metrics(url))
            server.send_signal(signal.SIGTERM)
        assert all(answer.result().choices[0].message.content for answer in answers)
        server.wait(30)
    finally:
        server.kill()
    records = AuditLog().recent()
    assert len({record.decision.call for record in records}) == 3
    signed = json.loads(AuditLog().checkpoint_file.read_text().splitlines()[-1])
    assert signed["sequence"] == len(records) + 1
