"""The console in real Chromium."""

import subprocess
import sys

import httpx2
import pytest
from playwright.sync_api import expect

from arbiter import Arbiter, Context, Policy, ServerSettings, create_app, samples
from arbiter.server.access import access_file, add_key
from arbiter.testing import Fact, ScriptedWitness
from tests.audit.history import execute
from tests.servers import serving

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>{{ 7 * 7 }}'
LIGHT = Fact("What colour is the light?", "red", {"green": "green", "is red": "red"})
ALARM = Fact("Is an alarm sounding?", "yes", {"no alarm": "no"}, margin=0.1)


@pytest.fixture
def log():
    arbiter = Arbiter(Policy(name="depot"), witness=ScriptedWitness(LIGHT, ALARM))
    for _ in range(52):
        arbiter.decide(samples.traffic_light(), LIGHT.question, Context("It is red.", "sensor"))
    note = Context(f"{MARKUP}. It is green. Thanks.", "tool:crm")
    arbiter.decide(samples.traffic_light(), LIGHT.question, note, subject=MARKUP)
    arbiter.decide(samples.alarm(), ALARM.question, Context("No alarm.", "shift-log"))
    arbiter.close()
    return arbiter.log


@pytest.fixture
def page(log, console):
    return console.sign_in()


def test_the_overview_ranks_sources_and_leads_to_a_decision_whose_markup_stays_text(page):
    expect(page.get_by_role("link", name="Chain whole")).to_be_visible()
    expect(page.locator("tbody").first.locator("a")).to_have_text(
        ["shift-log", "tool:crm", "sensor"]
    )
    page.get_by_role("link", name="tool:crm").click()
    expect(page.get_by_role("cell", name="<img src=x")).to_be_visible()
    page.get_by_role("link", name=LIGHT.question).click()
    expect(page.locator("mark")).to_have_text("It is green.")
    expect(page.locator(".passage")).to_contain_text(MARKUP)
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", 512)
    expect(page.locator("progress")).to_have_count(6)
    assert page.locator("main b").count() == 0


def test_the_queue_is_worked_by_keyboard_alone(page, log):
    page.keyboard.press("q")
    page.wait_for_url("**/queue")
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/decisions/*")
    expect(page.locator("audio")).to_have_js_property("duration", 5)
    page.keyboard.press("n")
    page.keyboard.type(MARKUP)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#reviews")).to_contain_text("Overturned by reviewer-a")
    expect(page.locator("#reviews blockquote")).to_have_text(MARKUP)
    page.goto("/review/queue")
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert log.verify().ok


def test_the_list_pages_and_filters_and_a_broken_chain_shows(page, log):
    page.goto("/review/decisions")
    page.get_by_role("link", name="Older decisions").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    page.get_by_label("Outcome").select_option("media_wins")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    execute(log, "UPDATE entries SET outcome = 'unchecked' WHERE sequence = 9")
    page.goto("/review/chain")
    page.get_by_role("button", name="Verify now").click()
    expect(page.get_by_role("alert")).to_contain_text("Entry 9")
    expect(page.get_by_role("link", name="Chain broken")).to_be_visible()


def test_nothing_is_shown_or_changed_without_the_login_and_the_forms_token(log):
    key, caller = (add_key(access_file(), role, role, ()) for role in ("reviewer", "caller"))
    path = f"/review/decisions/{log.recent()[0].decision.id}"
    with (
        serving(create_app(ServerSettings(console_only=True))) as url,
        httpx2.Client(base_url=url) as client,
    ):
        assert {client.get(p).status_code for p in ("/review", path, f"{path}/media/0")} == {303}
        assert client.post("/review/login", data={"key": caller}).status_code == 401
        assert (
            client.post("/review/login?to=//elsewhere", data={"key": key}).headers["location"]
            == "/review"
        )
        assert client.post(path, data={"verdict": "upheld"}).status_code == 403
        assert key not in str(client.cookies)
        assert client.get("/review/decisions?since=soon").status_code == 400
        assert client.post("/v1/decide").status_code == 404
    assert not log.recent(reviewed=True)


def test_the_console_and_replay_load_no_model(log):
    add_key(access_file(), "reviewer-a", "reviewer", ())
    code = """
import sys, arbiter, arbiter.evaluation.replay
arbiter.create_app(arbiter.ServerSettings(console_only=True))
arbiter.evaluation.replay.replay(arbiter.AuditLog(), arbiter.Policy())
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
