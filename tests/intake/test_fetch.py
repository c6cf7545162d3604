"""Every address here is this test's own server, or is refused before anything is sent."""

import asyncio
import socket
from ipaddress import ip_address

import pytest
from fastapi import FastAPI
from fastapi.responses import RedirectResponse, Response, StreamingResponse
from langchain_core.messages import AIMessage, HumanMessage

from arbiter import Arbiter, LimitError, MediaError, Policy
from arbiter.intake.fetch import is_public
from tests.fakes import PHOTO, GateWitness, text
from tests.servers import serving


@pytest.fixture(scope="module")
def host():
    app = FastAPI()
    app.state.asked = []

    async def drip(piece, pause):
        while True:
            yield piece
            await asyncio.sleep(pause)

    def answer(request):
        app.state.asked.append(request.headers["host"])
        return {
            "photo": Response(PHOTO),
            "moved": RedirectResponse("/photo"),
            "loop": RedirectResponse("/loop"),
            "away": RedirectResponse(f"http://other.test:{request.url.port}/photo"),
            "file": RedirectResponse("file:///photo.png"),
            "endless": StreamingResponse(drip(bytes(100_000), 0.001), media_type="image/png"),
            "slow": StreamingResponse(drip(b"!", 0.05)),
        }.get(request.path_params["name"], Response(status_code=404))

    app.add_route("/{name}", answer)
    with serving(app) as url:
        app.state.port = url.rpartition(":")[2]
        yield app.state


@pytest.fixture
def fetched(host, monkeypatch):
    host.asked.clear()
    real = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *rest, **more: real("127.0.0.1", *rest, **more)
    )

    def guard(path, **policy):
        media = {
            "type": "image_url",
            "image_url": {"url": f"http://media.test:{host.port}/{path}?token=SECRET"},
        }
        arbiter = Arbiter(Policy(**policy), witness=(witness := GateWitness()))
        arbiter.guard(
            [HumanMessage([media, text("It is open. Open?")])],
            lambda *_: AIMessage("Yes."),
            lambda m: m,
        )
        return list(witness.cases[0].files.values())

    return guard


def test_a_private_host_is_not_contacted_unless_the_policy_allows_it(fetched, host):
    with pytest.raises(MediaError, match="not public"):
        fetched("photo")
    assert not host.asked
    assert fetched("moved", allow_hosts="*.TEST") == [PHOTO]
    assert host.asked == [f"media.test:{host.port}"] * 2


@pytest.mark.parametrize(
    ("path", "error", "words"),
    [
        ("away", MediaError, "not public"),
        ("file", MediaError, "not a web address"),
        ("loop", MediaError, "redirects"),
        ("absent", MediaError, "404"),
        ("endless", LimitError, "image_megabytes"),
        ("slow", LimitError, "fetch_seconds"),
    ],
)
def test_redirects_size_and_time_are_bounded(fetched, host, path, error, words):
    with pytest.raises(error, match=words) as raised:
        fetched(
            path,
            allow_hosts=["media.test"],
            limits={"image_megabytes": 1, "fetch_seconds": 0.3 if path == "slow" else 20},
        )
    assert "SECRET" not in str(raised.value)
    assert set(host.asked) == {f"media.test:{host.port}"}


def test_which_addresses_are_public():
    private = "10.0.0.1 127.0.0.1 169.254.0.9 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1"
    assert not any(is_public(ip_address(each)) for each in f"{private} {wrapped}".split())
    assert all(is_public(ip_address(each)) for each in ("93.184.216.34", "2606:2800:220:1::1"))
