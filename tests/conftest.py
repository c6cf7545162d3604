from collections import Counter
from contextlib import ExitStack

import pytest
from hypothesis import settings

from arbiter import Arbiter, ServerSettings, create_app
from tests.postgres import Postgres
from tests.servers import KEY, Upstream, serving

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the tests marked as slow.")


def pytest_collection_modifyitems(config, items):
    cases, left_out = Counter(), set()
    for item in items:
        if (mark := item.get_closest_marker("slow")) and not config.getoption("slow"):
            cases[item.function] += 1
            if cases[item.function] > mark.kwargs.get("after", 0):
                left_out.add(item)
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]
    # Two processes that both hold every model may not fit in memory.
    items.sort(key=lambda item: not item.get_closest_marker("loads_models_elsewhere"))


@pytest.fixture(autouse=True)
def private_log(tmp_path, monkeypatch):
    """No test writes to the user's own log or cache."""
    monkeypatch.setenv("ARBITER_AUDIT", str(tmp_path / "decisions.db"))
    monkeypatch.setenv("ARBITER_CACHE", str(tmp_path / "scores.db"))
    monkeypatch.setenv("ARBITER_SIGNING_KEY", str(tmp_path / "signing-key.pem"))
    monkeypatch.setenv("ARBITER_ACCESS", str(tmp_path / "access.json"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def arbiter():
    """The default policy with the real models."""
    with Arbiter() as real:
        yield real


@pytest.fixture(scope="session")
def running_upstream():
    scripted = Upstream()
    with serving(scripted.app) as scripted.url:
        yield scripted


@pytest.fixture
def upstream(running_upstream):
    """A scripted OpenAI-protocol server on loopback."""
    running_upstream.reset()
    yield running_upstream
    running_upstream.may_finish.set()


@pytest.fixture
def gateway(upstream, monkeypatch):
    """Starts a gateway in front of `upstream`, and returns its address."""
    monkeypatch.setenv("ARBITER_API_KEY", KEY)
    with ExitStack() as stack:

        def start(witness=None, **settings):
            given = ServerSettings(**{"upstream": f"{upstream.url}/v1"} | settings)
            return stack.enter_context(serving(create_app(given, witness=witness)))

        yield start


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """A new log in each kind of database."""
    if request.param == "sqlite":
        return str(tmp_path / "decisions.db")
    return request.getfixturevalue("postgres").new_database()
