import pytest
from hypothesis import settings

from arbiter import Arbiter

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_log(tmp_path, monkeypatch):
    """No test writes to the user's own log or cache."""
    monkeypatch.setenv("ARBITER_AUDIT", str(tmp_path / "decisions.db"))
    monkeypatch.setenv("ARBITER_CACHE", str(tmp_path / "scores.db"))


@pytest.fixture
def arbiter():
    """The default policy with the real models."""
    with Arbiter() as real:
        yield real
