"""Media that a message gives by address, fetched from public hosts only."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from arbiter.errors import DeadlineError, LimitError, MediaError
from arbiter.limits import MEGABYTE, Limits
from arbiter.support.workers import Job

_REDIRECTS = 5
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "arbiter-guard"}


def fetch(url: str, limits: Limits, is_allowed: Callable[[str], bool]) -> bytes:
    """Download `url`. Errors never quote it: an address may hold a token."""

    async def in_time() -> bytes:
        return await asyncio.wait_for(_follow(url, limits, is_allowed), limits.fetch_seconds)

    try:
        return Job(lambda: asyncio.run(in_time())).result(limits.fetch_seconds + 1)
    except TimeoutError, DeadlineError:
        seconds = limits.fetch_seconds
        raise LimitError(
            f"Fetching media is past the limit: limits.fetch_seconds is {seconds:g}."
        ) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError, OverflowError) as error:
        raise MediaError(f"A message's media cannot be fetched ({type(error).__name__}).") from None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Tell whether an address, and any IPv4 address inside it, is on the open internet."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) % 2**32) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _follow(address: str, limits: Limits, is_allowed: Callable[[str], bool]) -> bytes:
    url = httpx2.URL(address)
    for _ in range(_REDIRECTS + 1):
        # The request goes to the address that was vetted: a second lookup could give another.
        pinned = url.copy_with(host=await _vetted(url, is_allowed))
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=None, verify=_certificates()) as client,
            client.stream(
                "GET",
                pinned,
                headers=_HEADERS | {"Host": url.netloc.decode()},
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response,
        ):
            if not response.has_redirect_location:
                return await _body(response, limits)
            url = url.join(response.headers["location"])
    raise MediaError(f"A message's media cannot be fetched: more than {_REDIRECTS} redirects.")


async def _vetted(url: httpx2.URL, is_allowed: Callable[[str], bool]) -> str:
    if url.scheme not in ("http", "https") or not url.host:
        raise MediaError("A message's media redirects to something that is not a web address.")
    found = await asyncio.get_running_loop().getaddrinfo(
        url.raw_host.decode(), None, type=socket.SOCK_STREAM
    )
    addresses = sorted((ip_address(entry[4][0]) for entry in found), key=lambda a: a.version)
    if not is_allowed(url.host) and not all(map(is_public, addresses)):
        raise MediaError(
            "A message's media is on a host that is not public; the "
            "policy's allow_hosts can admit it."
        )
    return str(addresses[0])


async def _body(response: httpx2.Response, limits: Limits) -> bytes:
    if not response.is_success:
        raise MediaError(f"A message's media cannot be fetched: HTTP {response.status_code}.")
    is_image = response.headers.get("content-type", "").startswith("image/")
    limit = "image_megabytes" if is_image else "recording_megabytes"
    limits.check(limit, int(response.headers.get("content-length", 0)) / MEGABYTE, "Fetched media")
    body = bytearray()
    async for piece in response.aiter_raw():
        body += piece
        limits.check(limit, len(body) / MEGABYTE, "Fetched media")
    return bytes(body)
