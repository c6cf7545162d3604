import pytest

from arbiter import Arbiter
from arbiter.testing import Fact, ScriptedWitness
from tests.fakes import PHOTO
from tests.integrations import adapters
from tests.integrations.adapters import Ask

GATE = Fact("Is the gate open?", "yes", {"closed": "no", "shut": "no", "is open": "yes"})
AMOUNT = Fact("How much is asked for?", "900", {"500": "500", "900": "900"})
WAYS = [(a, False) for a in adapters.IN_PROCESS] + [
    (adapters.openai_chat, True),
    (adapters.openai_responses, True),
]


@pytest.fixture(params=WAYS, ids=lambda way: way[0].__name__ + "-gateway" * way[1])
def way(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def is_streamed(request):
    return request.param


@pytest.fixture
def ask(way, is_streamed, upstream, gateway, tmp_path):
    """Each call is served by a new Arbiter, or a new gateway, on the same log."""

    def asked(text, *, policy="name: p", media=(PHOTO,), witness=None, **options):
        (path := tmp_path / "policy.yaml").write_text(policy)
        witness = witness or ScriptedWitness(GATE, AMOUNT)
        if way[1]:
            arbiter, url = None, gateway(witness, policies=(str(path),))
        else:
            arbiter, url = Arbiter(path, witness=witness), upstream.url
        seen = adapters.run(way[0], Ask(arbiter, url, text, media, is_streamed, **options))
        if arbiter:
            arbiter.close()
        return seen

    return asked
