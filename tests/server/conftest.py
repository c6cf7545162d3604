import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from arbiter import ServerSettings, create_app
from arbiter.server.access import access_file, add_key
from tests.servers import serving


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Console:
    """Starts a console on the test's log when the first reviewer signs in."""

    def __init__(self, browser, stack):
        self.browser, self.stack, self.keys, self.url, self.requested = browser, stack, {}, None, []

    def key(self, name="reviewer-a"):
        if name not in self.keys:
            self.keys[name] = add_key(access_file(), name, "reviewer", ())
        return self.keys[name]

    def start(self, audit=None):
        self.key(), self.key("reviewer-b")
        app = create_app(ServerSettings(console_only=True, audit=audit))
        self.url = self.stack.enter_context(serving(app))
        return self.url

    def sign_in(self, path="/", name="reviewer-a", **options):
        options = {"base_url": self.url or self.start()} | options
        page = self.stack.enter_context(self.browser.new_context(**options)).new_page()
        page.on("request", lambda request: self.requested.append(request.url))
        page.goto(path)
        expect(page.get_by_label("Reviewer key")).to_be_focused()
        page.keyboard.type(f"{self.key(name)}\n")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        page.wait_for_load_state()
        return page


@pytest.fixture
def console(browser):
    with ExitStack() as stack:
        yield (own := Console(browser, stack))
    assert all("//127.0.0.1:" in url or url.startswith("data:") for url in own.requested)
