"""Settling cases in real Chromium."""

import base64
import hmac
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx2
import openai
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from PIL import Image
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from arbiter import Arbiter, AuditLog, Context, Policy, labelled, samples
from arbiter.audit.export import write_field_cases
from arbiter.audit.queries import Filter
from arbiter.evaluation.case_files import read_field_cases
from arbiter.testing import Fact, ScriptedWitness
from arbiter_langchain import ArbiterMiddleware
from tests.audit.history import execute, fill
from tests.fakes import block, encoded
from tests.servers import KEY, serving, wait_until

ALARM = Fact("Is an alarm sounding?", "yes", {"no alarm": "no"})
DOOR = Fact("Is the door shut?", "yes", {"door is shut": "yes"})
CHECK = {"id": "alarm", "question": ALARM.question, "holds": ["close"], "presumes": "no"}
NOTE = "Rounds were made. " * 300 + "There was no alarm. The door is shut."


class Placing(ScriptedWitness):
    """Finds everything at the same place."""

    def examine(self, case):
        found = super().examine(case)
        place = {"page": 1, "box": (0.1, 0.8, 0.9, 0.9)} if case.pictures else {"span": (3, 4)}
        return replace(found, testimonies=(replace(found.testimonies[0], **place),))


def held(media=None, subject="Dock-7", **settings):
    arbiter = Arbiter(Policy(checks=[CHECK], **settings), witness=Placing(ALARM, DOOR))
    reply = AIMessage("", tool_calls=[{"name": "close", "args": {"ticket": 41}, "id": "1"}])
    message = HumanMessage([block(media or samples.traffic_light()), NOTE])
    with labelled(subject=subject):
        arbiter.guard([message], lambda *_: reply, lambda same: same)
    arbiter.close()
    return next(r.decision for r in arbiter.log.recent(subject=subject) if r.decision.holds)


def path(decision):
    return f"/review/decisions/{decision.id}"


def press(page, name, note=None, label="Note"):
    if note:
        page.get_by_label(label).first.fill(note)
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def test_a_case_shows_its_call_and_each_claims_evidence(console, tmp_path):
    page = console.sign_in(path(held()))
    expect(page.locator("h1")).to_have_text("Dock-7")
    expect(page.locator(".hold")).to_contain_text("On hold close ticket41")
    expect(page.locator("mark.contradicted")).to_be_in_viewport()
    expect(page.locator("rect")).to_be_visible()
    small = page.locator(".page").bounding_box()["width"]
    page.locator(".page").click()
    assert page.locator(".page").bounding_box()["width"] > 2 * small
    page.locator("mark.confirmed").click()
    expect(page.locator(".finding:visible")).to_contain_text("The door is shut.")
    press(page, "The claim is true")
    page.locator("mark.contradicted").click()
    press(page, "The claim is false")
    with (output := tmp_path / "field.jsonl").open("wb") as file:
        write_field_cases(AuditLog(), Filter(reviewed=True), file, tmp_path / "media")
    rows = read_field_cases(output, Policy().limits)
    assert {(row.case.passages[0].text, row.false) for row in rows} == {
        ("There was no alarm.", "There was no alarm."),
        ("The door is shut.", None),
    }
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename.endswith("-1.png")


def test_a_recording_plays_from_the_finding_and_a_silent_video_has_no_player(console):
    page = console.sign_in(path(held(samples.alarm())))
    page.locator("mark.contradicted").click()
    page.wait_for_function("() => document.querySelector('audio').currentTime > 3")
    frames = [Image.new("RGB", (80, 80), colour) for colour in ("red", "blue")]
    page.goto(path(held(encoded(frames[0], "GIF", save_all=True, append_images=frames[1:]), "b")))
    expect(page.locator(".page img")).to_have_js_property("naturalWidth", 160)
    expect(page.locator("audio")).to_be_hidden()


def test_a_hold_waits_until_it_is_answered_and_then_says_how(console):
    first, decision = held(subject="other"), held()
    page = console.sign_in(path(decision))
    press(page, "Uphold")
    assert decision in [record.decision for record in AuditLog().recent(waiting=True)]
    page.get_by_role("button", name="Release the hold").click()
    expect(page.get_by_label("Reason")).to_be_focused()
    press(page, "Release the hold", "It was a drill.", "Reason")
    expect(page.locator(".hold h2 .badge")).to_have_text("Released")
    expect(page.get_by_role("button", name="Release the hold")).to_have_count(0)
    page.get_by_role("link", name="Next waiting").click()
    page.wait_for_url(f"**/{first.id}")
    page.goto(path(held(subject="shadow", mode="shadow")))
    expect(page.locator(".hold h2 .badge")).to_contain_text("Shadow")
    assert [record.subject for record in AuditLog().recent(waiting=True)] == ["other"]


def test_reviews_that_clash_repeat_or_contradict_themselves_are_not_recorded_unseen(console):
    _, (decision, *_) = fill(None)
    first, second = (console.sign_in(path(decision), name) for name in ("reviewer-a", "reviewer-b"))
    first.get_by_label("The right answer").select_option("no")
    press(first, "Uphold", "Plain.")
    expect(first.get_by_role("alert")).to_contain_text("differs from")
    form = {name: first.locator(f"[name={name}]").last.input_value() for name in ("token", "seen")}
    for _ in range(2):
        assert first.request.post(path(decision), form=form | {"verdict": "upheld"}).ok
    press(second, "Overturn", "It is shut.")
    expect(second.get_by_role("alert")).to_contain_text("reviewer-a has upheld this since")
    assert len(AuditLog().reviews(decision.id)) == 2
    press(second, "Send this review")
    expect(second.locator(".review.stands")).to_contain_text("Overturned by reviewer-b")
    expect(second.locator(".review.replaced")).to_have_count(2)


@pytest.mark.parametrize(
    "forgery",
    [
        "UPDATE contents SET body = replace(body, 'closed', 'forged') WHERE sequence = 2",
        "UPDATE contents SET body = '{' WHERE sequence = 2",
        "DELETE FROM contents WHERE sequence = 2",
    ],
)
def test_an_altered_record_is_never_shown_and_every_page_says_so_after_a_restart(console, forgery):
    log, decisions = fill(None)
    log.close()
    page = console.sign_in()
    expect(page.get_by_role("link", name="Chain whole")).to_be_visible()
    execute(log, forgery)
    assert page.goto("/review/decisions").ok
    assert "forged" not in page.content()
    page.goto(path(decisions[0]))
    expect(page.get_by_role("alert")).to_contain_text("Entry 2")
    assert not {"forged", "Uphold", "erased"} & {*page.inner_text("main").split()}
    page.goto(f"{console.start()}/review/queue")
    expect(page.locator("#broken a").first).to_have_attribute("href", path(decisions[0]))


def test_an_unsigned_or_removed_log_is_not_green(console, tmp_path):
    log, _ = fill(None)
    log.close()
    log.checkpoint_file.unlink()
    page = console.sign_in("/review/chain")
    expect(page.get_by_role("link", name="Log not signed")).to_be_visible()
    (tmp_path / "decisions.db").unlink()
    press(page, "Verify now")
    expect(page.get_by_role("alert")).to_contain_text("has been removed")


def test_figures_agree_with_their_lists_and_search_takes_any_letter_case(console, location):
    witness = ScriptedWitness(ALARM)
    for name, notes in (("busy", 9), ("quiet", 0)):
        arbiter = Arbiter(Policy(name=name), location, witness=witness)
        for source in ["Shift-Log", "shift-log"][: 1 + bool(notes)]:
            last = arbiter.decide(
                samples.alarm(1), ALARM.question, Context("No alarm.", source), subject="Zoë"
            )
        for _ in range(notes):
            arbiter.decide(samples.alarm(1), ALARM.question, "Fine.", subject="gone")
    old = arbiter.log.get(last.id)
    then = replace(last, id="0" * 32, call="1" * 32, time=last.time - timedelta(99))
    arbiter.log.append([(replace(old, decision=then), [])], arbiter.policy)
    arbiter.log.erase("gone", by="officer")
    console.start(location)
    page = console.sign_in()
    expect(page.locator("#erased")).to_contain_text("9 erased")
    expect(page.locator(".rates").first.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Rate").last.click()
    expect(page.locator(".rates").last.locator("tbody a")).to_have_text(["quiet", "busy"])
    page.get_by_role("link", name="12 decisions").click()
    expect(page.locator("#count")).to_contain_text("3 decisions. Another 9 have been erased")
    for words in ("ZOË", "SHIFT-LOG"):
        page.goto(f"/review/decisions?q={words}")
        expect(page.locator("#count")).to_contain_text("4 decisions")
    assert page.goto(f"/review/decisions?q={last.id[:8].upper()}").url.endswith(last.id)


def test_a_session_ends_and_loses_neither_a_links_filters_nor_a_review(console):
    log, decisions = fill(None)
    page = console.sign_in("/review/decisions?subject=case-1&outcome=agreed")
    expect(page.locator("#count")).to_contain_text("1 decision.")
    page.goto(path(decisions[2]))
    (cookie,), other = page.context.cookies(), page.context.new_page()
    other.goto("/review")
    press(other, "Sign out")
    stolen = httpx2.get(f"{console.url}/review", cookies={cookie["name"]: cookie["value"]})
    assert stolen.status_code == 303
    press(page, "Overturn", "It is shut.")
    expect(page.get_by_role("alert")).to_contain_text("has not been recorded")
    page.get_by_label("Reviewer key").fill(console.key())
    press(page, "Sign in")
    press(page, "Send this review")
    assert [review.note for review in log.reviews(decisions[2].id)] == ["It is shut."]
    for address in ("/review/logout", "/review/nowhere", "/nowhere"):
        reply = httpx2.post(console.url + address, follow_redirects=True)
        assert reply.headers["content-type"].startswith("text/html")


def test_no_page_is_wider_than_a_phone(console):
    decision = held(subject="s" * 300)
    Arbiter(witness=ScriptedWitness(ALARM)).check(samples.alarm(1), Context("No alarm.", "x" * 300))
    page = console.sign_in(viewport={"width": 390, "height": 800})
    for address in ("/review", "/review/queue", "/review/chain", path(decision)):
        page.goto(address)
        overflows = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).length"
        assert page.eval_on_selector_all("html, .card", overflows) == 0, address


def test_signing_in_works_behind_a_tls_proxy(console, tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    pem = serialization.Encoding.PEM
    (both := tmp_path / "proxy.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + signed.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    decision, inner = held(), console.start()

    async def forward(request):
        # From another address than the one whose forwarding headers the server trusts.
        async with httpx2.AsyncClient(
            transport=httpx2.AsyncHTTPTransport(local_address="127.0.0.2")
        ) as client:
            headers = {**request.headers, "x-forwarded-proto": "https", "host": "inner"}
            url = f"{inner}{request.url.path}?{request.url.query}"
            reply = await client.request(
                request.method, url, headers=headers, content=await request.body()
            )
        return Response(reply.content, reply.status_code, reply.headers)

    proxy = Starlette(routes=[Route("/{path:path}", forward, methods=["GET", "POST"])])
    with serving(proxy, ssl_certfile=both) as url:
        outer = url.replace("http:", "https:")
        page = console.sign_in(path(decision), base_url=outer, ignore_https_errors=True)
        press(page, "Uphold")
        assert (page.url, page.context.cookies()[0]["secure"]) == (outer + path(decision), True)


@pytest.mark.parametrize("way", ["gateway", "interrupt"])
def test_a_release_outlasts_a_later_review_and_lets_the_retry_through_once(
    console, location, upstream, gateway, tmp_path, way
):
    (policy := tmp_path / "policy.yaml").write_text(json.dumps({"checks": [CHECK]}))
    upstream.script, ran, witness = lambda _: ("close", {"ticket": 41}), [], ScriptedWitness(ALARM)
    address = f"data:image/png;base64,{block()['base64']}"
    messages = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": address}}]}]

    def close(ticket: int):
        """Close the incident."""
        ran.append(ticket)

    if way == "gateway":
        url = gateway(witness, policies=(str(policy),), audit=location)
        client = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY)

        def attempt():
            reply = client.chat.completions.create(model="m", messages=messages).choices[0].message
            ran.extend(41 for _ in reply.tool_calls or ())
            messages.extend(
                [
                    {"role": "assistant", "content": reply.content},
                    {"role": "user", "content": "Again."},
                ]
            )
    else:
        model = ChatOpenAI(model="m", base_url=f"{upstream.url}/v1", api_key=KEY)
        guard = ArbiterMiddleware(Arbiter(policy, location, witness=witness))
        agent = create_agent(model, [close], middleware=[guard], checkpointer=InMemorySaver())
        inputs = iter([{"messages": messages}, Command(resume="retry"), Command(resume="retry")])

        def attempt():
            assert agent.invoke(next(inputs), {"configurable": {"thread_id": "1"}})["__interrupt__"]

    with ThreadPoolExecutor(1) as pool:
        pool.submit(attempt).result()
        console.start(location)
        page = console.sign_in("/review/next")
        press(page, "Release the hold", "It was a drill.", "Reason")
        press(page, "Uphold")
        assert not ran
        pool.submit(attempt).result()
        pool.submit(attempt).result()
    page.reload()
    expect(page.locator(".hold h2 .badge")).to_have_text("Released and run")
    assert ran == [41]


def test_a_webhook_is_told_of_a_hold_until_it_answers_and_gets_no_content(monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", f"whsec_{base64.b64encode(b'secret').decode()}")
    told = []

    async def receive(request):
        told.append((request.headers, await request.body()))
        return Response(status_code=204 if len(told) > 1 else 503)

    with serving(Starlette(routes=[Route("/", receive, methods=["POST"])])) as url:
        decision = held(
            webhook={"url": url, "secret_env": "HOOK_SECRET", "console": "https://a.test/"}
        )
        wait_until(lambda: len(told) == 2)
    headers, body = told[-1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    due = base64.b64encode(hmac.digest(b"secret", signed, "sha256")).decode()
    assert (headers["webhook-signature"], body) == (f"v1,{due}", told[0][1])
    link = f"https://a.test{path(decision)}"
    assert json.loads(body)["data"] == {
        "decision_id": decision.id,
        "link": link,
        "policy": "default",
    }
