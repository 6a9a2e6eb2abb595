import asyncio
import gzip
import itertools
import pickle
import socket
import ssl
import threading
import tracemalloc
import zlib

import brotli
import pytest
import trustme

from activities.web.client import MAX_RETRY_AFTER_SECONDS, Web
from activities.web.response import Gone
from activities.web.terms import Terms
from briefing.failure import ErrorClass, StepError
from tests.support.server import HANG_UP, Reply, Server

TRANSIENT, LIMITED, FINAL = ErrorClass.TRANSIENT_IO, ErrorClass.RATE_LIMIT, ErrorClass.DETERMINISTIC_VALIDATION
GZIP, BROTLI = {"Content-Encoding": "gzip"}, {"Content-Encoding": "br"}


def get(web, url):
    return web.get(url, allow_private=True, max_bytes=1_000)


async def fetch(url, **limits):
    async with Web(**limits) as web:
        return await get(web, url)


async def failure(url, **limits):
    with pytest.raises(StepError) as caught:
        await fetch(url, **limits)
    return caught.value


def redirect(to, **headers):
    return Reply(status=302, headers={"Location": to} | headers)


class Gate:
    """A route that holds requests until it is opened."""

    def __init__(self):
        self.arrivals, self.opened = threading.Semaphore(0), threading.Event()

    def __call__(self, _):
        self.arrivals.release()
        self.opened.wait(30)
        return Reply(b"late")

    async def arrival(self):
        assert await asyncio.to_thread(self.arrivals.acquire, timeout=30)


@pytest.fixture
def gate(site):
    site.routes["/held"] = gate = Gate()
    yield gate
    gate.opened.set()


async def test_a_fetch_follows_redirects_and_says_where_it_ended(site):
    site.routes |= {"/old": redirect("new#top"), "/new": Reply(b"news", headers={"Content-Type": "text/html"})}

    response = await fetch(f"{site.url}/old")

    assert (response.url, response.content_type, response.body) == (f"{site.url}/new", "text/html", b"news")
    assert site.requests[0].headers["User-Agent"].startswith("Nightdesk/")
    assert pickle.loads(pickle.dumps(response)) == response


@pytest.mark.parametrize(
    ("reply", "error_class", "detail"),
    [
        (Reply(status=404), FINAL, "404 Not Found"),
        (Reply(status=302), FINAL, "302 Found"),
        (Reply(status=408), TRANSIENT, "408"),
        (Reply(status=429), LIMITED, "429"),
        (Reply(status=503), TRANSIENT, "503"),
        (HANG_UP, TRANSIENT, "connection broke"),
        (Reply(b"half", headers={"Content-Length": 8}), TRANSIENT, "connection broke"),
        (Reply(gzip.compress(b"news")[:-6], headers=GZIP), TRANSIENT, "cut short"),
        (Reply(b"not compressed", headers=GZIP), FINAL, "cannot be decompressed"),
        (Reply(brotli.compress(b"news")[:-2], headers=BROTLI), TRANSIENT, "cut short"),
        (Reply(b"not compressed", headers=BROTLI), FINAL, "cannot be decompressed"),
        (Reply(brotli.compress(b"x" * 1_001), headers=BROTLI), FINAL, "larger than"),
        (Reply(b"?", headers={"Content-Encoding": "gzip, zstd"}), FINAL, "compressed with zstd"),
        (Reply(b"?", headers={"Content-Encoding": "br, br, br"}), FINAL, "3 layers of compression"),
        (Reply(b"x" * 1_001), FINAL, "larger than the limit of 1,000 bytes"),
        (Reply(itertools.repeat(b"endless" * 100)), FINAL, "larger than"),
        (redirect("http://[broken"), FINAL, "not valid"),
        (redirect("http://127.0.0.1:99999/"), FINAL, "not valid"),
    ],
)
async def test_a_failure_is_classed_and_explained_after_one_attempt(site, reply, error_class, detail):
    site.routes["/"] = reply
    error = await failure(site.url)
    assert (error.failure.error_class, site.hits["/"]) == (error_class, 1)
    assert detail in error.failure.detail


@pytest.mark.parametrize(("status", "gone"), [(404, True), (410, True), (400, False), (403, False), (503, False)])
async def test_a_page_that_is_gone_is_told_from_other_failures(site, status, gone):
    site.routes["/"] = Reply(status=status)
    assert isinstance(await failure(site.url), Gone) == gone


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("Mon, 02 Mar 2026 01:02:00 GMT", 120),
        ("Sun, 01 Mar 2026 01:00:00 GMT", 0),
        ("9" * 400, MAX_RETRY_AFTER_SECONDS),
        ("soon", None),
        ("-5", None),
    ],
)
async def test_retry_after_is_passed_on(site, monkeypatch, status, header, seconds):
    monkeypatch.setattr("http.server.BaseHTTPRequestHandler.date_time_string", lambda _: "2 Mar 2026 01:00 GMT")
    site.routes["/"] = Reply(status=status, headers={"Retry-After": header})
    assert (await failure(site.url)).retry_after == seconds


async def test_a_refused_connection_is_transient():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        error = await failure(f"http://127.0.0.1:{not_listening.getsockname()[1]}/")
    assert (error.failure.error_class, str(error)) == (TRANSIENT, "a connection to the server could not be made")


async def test_an_unknown_name_is_transient(monkeypatch):
    def resolve(*_):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    error = await failure("http://news.example/")
    assert (error.failure.error_class, str(error)) == (TRANSIENT, "the name news.example was not found (unknown)")


async def test_a_circle_of_redirects_ends(site):
    site.routes["/"] = redirect("/")
    error = await failure(site.url, max_redirects=3)
    assert (error.failure.error_class, str(error), site.hits["/"]) == (FINAL, "it redirects more than 3 times", 4)


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", brotli.compress),
        ("gzip, BR", lambda body: brotli.compress(gzip.compress(body))),
        ("none", bytes),
    ],
)
async def test_a_body_of_exactly_the_limit_is_read(site, encoding, pack):
    site.routes["/"] = Reply(pack(b"x" * 1_000), headers={"Content-Encoding": encoding})
    assert (await fetch(site.url)).body == b"x" * 1_000
    assert site.requests[0].headers["Accept-Encoding"] == "gzip, br"


@pytest.mark.parametrize(
    ("headers", "pack"), [(GZIP, gzip.compress), (BROTLI, lambda body: brotli.compress(body, quality=3, lgwin=18))]
)
async def test_a_compression_bomb_is_refused_without_being_inflated(site, headers, pack):
    site.routes |= {"/": Reply(), "/bomb": Reply(pack(bytes(30_000_000)), headers=headers)}
    async with Web() as web:
        await get(web, site.url)  # So that first-use imports are not measured.
        tracemalloc.start()
        try:
            with pytest.raises(StepError, match="larger than"):
                await web.get(f"{site.url}/bomb", allow_private=True, max_bytes=100_000)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 3_000_000


async def test_a_server_that_drips_runs_out_of_time(site):
    def drip():
        while not site.closing.wait(0.02):
            yield b"."

    site.routes["/"] = Reply(drip())
    error = await failure(site.url, seconds=0.2)
    assert (error.failure.error_class, str(error)) == (TRANSIENT, "no complete answer came within 0.2 seconds")


async def test_waiting_behind_a_fetch_that_times_out_costs_no_time(site, gate):
    site.routes["/"] = Reply(b"news")
    async with Web(seconds=1, per_host=1) as web:
        held, queued = await asyncio.gather(get(web, f"{site.url}/held"), get(web, site.url), return_exceptions=True)
    assert (held.failure.error_class, queued.body) == (TRANSIENT, b"news")


async def test_a_slow_host_gets_only_its_share_and_holds_up_no_other(site, gate):
    with Server({"/": Reply(b"prompt")}) as other:
        async with Web(per_host=2, at_once=3) as web:
            slow = asyncio.gather(*(get(web, f"{site.url}/held") for _ in range(5)))
            await gate.arrival()
            await gate.arrival()

            assert (await get(web, other.url)).body == b"prompt"
            assert site.hits["/held"] == 2

            gate.opened.set()
            assert [response.body for response in await slow] == [b"late"] * 5


async def test_a_cancelled_fetch_stops_and_gives_up_its_turn(site, gate):
    with Server({"/": Reply(b"next")}) as other:
        async with Web(at_once=1) as web:
            held = asyncio.create_task(get(web, f"{site.url}/held"))
            queued = asyncio.create_task(get(web, other.url))
            await gate.arrival()
            assert not other.hits

            held.cancel()

            assert (await queued).body == b"next"
            assert held.cancelled()


async def test_a_cookie_lasts_for_one_fetch(site):
    site.routes["/"] = lambda request: Reply() if request.headers["Cookie"] else redirect("/", **{"Set-Cookie": "a=1"})
    async with Web() as web:
        await get(web, site.url)
        await get(web, site.url)
    assert [request.headers["Cookie"] for request in site.requests] == [None, "a=1", None, "a=1"]


async def test_credentials_in_an_address_go_to_that_site_alone(site):
    with Server({"/": Reply()}) as other:
        site.routes |= {"/feed": Reply(), "/away": redirect(other.url)}
        response = await fetch(f"http://ed:pw@127.0.0.1:{site.port}/feed")
        await fetch(f"http://ed:pw@127.0.0.1:{site.port}/away")

    assert response.url == f"{site.url}/feed"
    assert site.requests[0].headers["Authorization"] == "Basic ZWQ6cHc="
    assert other.requests[0].headers["Authorization"] is None


async def test_a_search_server_may_be_private_but_not_what_it_redirects_to(site):
    with Server({"/": Reply()}) as other:
        site.routes |= {"/search": Reply(b"hits"), "/away": redirect(other.url)}
        limits = {"allow_private": False, "max_bytes": 1_000, "terms": Terms(search_server=site.url)}
        async with Web() as web:
            assert (await web.get(f"{site.url}/search", **limits)).body == b"hits"
            with pytest.raises(StepError) as caught:
                await web.get(f"{site.url}/away", **limits)
    assert caught.value.failure.error_class == ErrorClass.POLICY_VIOLATION
    assert not other.hits


async def test_netrc_is_ignored(site, monkeypatch, tmp_path):
    site.routes["/"] = Reply()
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login ed password pw")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    await fetch(site.url)
    assert site.requests[0].headers["Authorization"] is None


async def test_a_certificate_must_be_trusted_and_name_the_host():
    authority = trustme.CA()
    identity = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(identity)
    trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nsecure")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", ssl=identity) as server:
        port = server.sockets[0].getsockname()[1]
        assert (await fetch(f"https://localhost:{port}/", tls=trusting)).body == b"secure"
        untrusted = await failure(f"https://localhost:{port}/")
        misnamed = await failure(f"https://127.0.0.1:{port}/", tls=trusting)

    for error in (untrusted, misnamed):
        assert error.failure.error_class == FINAL
        assert "certificate is not trusted" in str(error)
