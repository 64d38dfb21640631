"""Fetches a page, within limits on time, size and redirects, and keeps other people's URLs off the private network."""

import ipaddress
import queue
import socket
import threading
import time
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import httpx

from vaulttools import __version__
from vaulttools.errors import VaultError

_HEADERS = {
    "Accept": "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/plain;q=0.8, application/pdf;q=0.8",
    "Accept-Encoding": "gzip",
    "User-Agent": f"vaulttools/{__version__}",
}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Limits(NamedTuple):
    seconds: float = 30
    size: int = 50_000_000  # After it is decompressed.
    redirects: int = 5


class Page(NamedTuple):
    url: str  # After redirects.
    media_type: str
    encoding: str | None
    data: bytes


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet. An IPv4 address inside an IPv6 one is judged as itself."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def fetch(url: str, *, typed: bool, limits: Limits) -> Page:
    """`typed` says that the user gave this URL, so its server may be private. One that it redirects to may not."""
    # httpx times each read, not the whole, and nothing times a name look-up.
    outcome: queue.SimpleQueue[Page | Exception] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcome.put(_follow(httpx.URL(url), typed, limits))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        page = outcome.get(timeout=limits.seconds)
        if isinstance(page, Exception):
            raise page
    except (queue.Empty, httpx.TimeoutException):
        raise VaultError(f"it did not arrive within {limits.seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
        raise VaultError(f"it could not be fetched ({error})") from None
    return page


def _follow(url: httpx.URL, typed: bool, limits: Limits) -> Page:
    deadline = time.monotonic() + limits.seconds
    trusted = (url.host, url.port) if typed else None  # A scheme's own port is None, so http may go on to https.
    with httpx.Client(headers=_HEADERS, timeout=limits.seconds) as client:
        for _ in range(limits.redirects + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise VaultError(f"{url} is not an http or https URL")
            extensions = {} if (url.host, url.port) == trusted else {"trace": _guard(url.raw_host.decode())}
            with client.stream("GET", url, extensions=extensions) as response:
                if response.next_request:
                    url = response.next_request.url
                    continue
                if response.status_code != httpx.codes.OK:
                    raise VaultError(f"the server answered {response.status_code} {response.reason_phrase}")
                media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                data = _body(response, limits.size, deadline)
                return Page(str(url.copy_with(userinfo=b"")), media_type, response.charset_encoding, data)
    raise VaultError(f"it redirects more than {limits.redirects} times")


def _guard(host: str) -> Callable[[str, dict[str, Any]], None]:
    """Refuse a private host now. Returns a tracer that checks again on connecting, since a name's answer can change."""

    def require_public(address: str) -> None:
        if not is_public(address):
            raise VaultError(f"it leads to {host}, a private address, which only a URL that you type may reach")

    for *_, place in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM):
        require_public(str(place[0]))
    dialled = []

    def trace(event: str, info: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            dialled.append(info["host"])
        elif event == "connection.connect_tcp.complete" and dialled[-1] == host:  # Else it is the user's own proxy.
            require_public(info["return_value"].get_extra_info("server_addr")[0])

    return trace


def _body(response: httpx.Response, limit: int, deadline: float) -> bytes:
    """Decompressed here, a bounded piece at a time, since httpx would expand a small bomb whole."""
    too_large = VaultError(f"it is over {limit / 1_000_000:g} MB")
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large
    coding = response.headers.get("content-encoding", "identity").lower()
    if coding not in ("identity", "gzip"):
        raise VaultError(f"the server compressed it with {coding}, which was not asked for")
    gunzip = zlib.decompressobj(16 + zlib.MAX_WBITS) if coding == "gzip" else None
    data = bytearray()
    for chunk in response.iter_raw():
        data += gunzip.decompress(chunk, limit + 1 - len(data)) if gunzip else chunk
        if max(len(data), response.num_bytes_downloaded) > limit:
            raise too_large
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("")
    if gunzip and not gunzip.eof:
        raise VaultError("it arrived cut short")
    return bytes(data)
