"""Every connection here is to a loopback server that the test starts."""

import gzip
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vaulttools.capture import fetch as fetching
from vaulttools.capture.fetch import Limits, fetch, is_public
from vaulttools.capture.ingest import ingest
from vaulttools.errors import VaultError

MARKDOWN = {"Content-Type": "text/markdown"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body or b"")
            while body is None and not self.server.ending.wait(0.05):
                self.wfile.write(b"drip ")

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """serve({path: (status, headers, body)}). A body of None drips for ever."""
    monkeypatch.setenv("no_proxy", "*")
    servers = []

    def serve(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.pages, server.requests, server.ending = pages, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.ending.set()
        server.shutdown()
        server.server_close()


def test_markdown_is_asked_for_first_and_a_page_comes_in_once(make_vault, serve):
    vault = make_vault()
    page = gzip.compress("# Café glazes\n\nSee [ash](../ash.md 'Ash') and ![](/a.png).".encode("latin-1"))
    headers = {"Content-Type": "text/markdown; charset=iso-8859-1", "Content-Encoding": "gzip"}
    server = serve({"/old": (301, {"Location": "/a/b/page"}, b""), "/a/b/page": (200, headers, page)})

    reply = vault.ask("ingest", f"{server.url}/old", f"{server.url}/a/b/page")

    assert server.requests[0].headers["Accept"].startswith("text/markdown,")
    assert [done["deduplicated"] for done in reply["ingested"]] == [False, True]
    text = vault.read("_inbox/Café glazes.md")
    assert f"[ash]({server.url}/a/ash.md 'Ash') and ![]({server.url}/a.png)" in text
    assert f"source_url: {server.url}/old\n" in text and f"  - {server.url}/a/b/page\n" in text


def test_a_pdf_is_known_by_its_bytes(make_vault, serve, make_pdf):
    vault = make_vault()
    server = serve(
        {"/Kiln%20manual.pdf": (200, {"Content-Type": "application/octet-stream"}, make_pdf(["Go slowly."]))}
    )

    ingest(vault.root, f"{server.url}/Kiln%20manual.pdf", 0, typed=True)

    assert vault.read("_inbox/Kiln manual.md").endswith("Go slowly.\n")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b"Gone"), "answered 404"),
        ((302, {"Location": "/"}, b""), "redirects more than 5"),
        ((200, MARKDOWN, b"a" * 200_000), "over 0.1 MB"),
        ((200, {"Content-Length": "999999999"}, None), "over 0.1 MB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 5_000_000)), "over 0.1 MB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"abc" * 999)[:-9]), "cut short"),
        ((200, {"Content-Length": "50"}, b"Half"), "could not be fetched"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits_and_failures_have_a_cause(serve, page, cause):
    with pytest.raises(VaultError, match=cause):
        fetch(serve({"/": page}).url, typed=True, limits=Limits(size=100_000))


def test_a_page_that_drips_is_given_up(serve):
    with pytest.raises(VaultError, match="did not arrive within"):
        fetch(serve({"/": (200, MARKDOWN, None)}).url, typed=True, limits=Limits(seconds=0.3))


def test_a_url_that_was_not_typed_reaches_no_private_server(make_vault, serve):
    vault, server = make_vault(), serve({"/": (200, MARKDOWN, b"Private.")})

    with pytest.raises(VaultError, match="private address"):
        ingest(vault.root, server.url, 0)
    assert "private address" in vault.run("ingest", "-", stdin=f"{server.url}\n", status=2).stderr
    assert server.requests == [] and vault.files() == {}


def test_a_redirect_reaches_no_private_server(serve):
    inner = serve({"/": (200, MARKDOWN, b"Private.")})
    outer = serve({"/": (302, {"Location": inner.url}, b"")})

    with pytest.raises(VaultError, match="private address"):
        fetch(outer.url, typed=True, limits=Limits())
    assert inner.requests == []


def test_the_address_is_judged_again_on_connecting(serve, monkeypatch):
    server, verdicts = serve({"/": (200, MARKDOWN, b"Private.")}), iter([True, False])
    monkeypatch.setattr(fetching, "is_public", lambda _: next(verdicts))

    with pytest.raises(VaultError, match="private address"):
        fetch(server.url, typed=False, limits=Limits())
    assert server.requests == []


def test_only_the_web_is_fetched(make_vault, tmp_path):
    (tmp_path / "a.md").write_text("Local.")

    with pytest.raises(VaultError, match="not an http or https URL"):
        ingest(make_vault().root, (tmp_path / "a.md").as_uri(), 0, typed=True)


def test_addresses_are_classified_without_connecting():
    private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1%eth0"
    private += " fd00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::"

    assert [address for address in private.split() if is_public(address)] == []
    assert all(
        map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"])
    )
