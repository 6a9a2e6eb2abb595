"""robots.txt, a source's own headers, and proxies."""

import asyncio
import socket
import ssl

import pytest
import trustme

from activities.web.client import Web
from activities.web.response import Barred
from activities.web.robots import KEEP_SECONDS, LONGEST_CRAWL_DELAY
from activities.web.terms import PLAIN, Terms
from briefing.failure import ErrorClass, StepError
from briefing.policy.sources import Source
from tests.support.server import Reply, Server

CRAWLING = Terms(crawling=True)


class Time:
    def __init__(self):
        self.now, self.slept = 1_000.0, []

    async def sleep(self, seconds):
        self.slept.append(seconds)
        self.now += seconds


@pytest.fixture
def time():
    return Time()


@pytest.fixture
async def get(time, site):
    site.routes |= {"/a": Reply(b"a"), "/private/b": Reply(b"b")}
    async with Web(clock=lambda: time.now, sleep=time.sleep) as web:

        async def get(url, terms=CRAWLING, allow_private=True):
            url = site.url + url if url.startswith("/") else url
            return (await web.get(url, allow_private=allow_private, max_bytes=100, terms=terms)).body

        yield get


async def test_robots_txt_is_read_once_a_day_and_binds_crawling_at_every_redirect(site, get, time):
    rules = "\ufeffUser-agent: nightdesk\nDisallow: /private\n\nUser-agent: *\nDisallow: /\n" + "#" * 600_000
    site.routes |= {"/robots.txt": Reply(rules.encode()), "/c": Reply(status=302, headers={"Location": "/private/b"})}
    assert await asyncio.gather(get("/a"), get("/a")) == [b"a", b"a"]
    for path in ("/private/b", "/c"):
        with pytest.raises(Barred, match=r"robots\.txt disallows it"):
            await get(path)
    assert (site.hits["/robots.txt"], site.hits["/private/b"], await get("/private/b", PLAIN)) == (1, 0, b"b")

    site.routes["/robots.txt"] = Reply(status=403)
    time.now += KEEP_SECONDS
    assert await get("/private/b") == b"b"


async def test_while_robots_txt_is_down_the_last_rules_stand_and_with_none_nothing_is_fetched(site, get, time):
    site.routes["/robots.txt"] = Reply(status=503)
    with pytest.raises(StepError, match=r"robots\.txt could not be read") as caught:
        await get("/a")
    assert (caught.value.failure.may_pass, site.hits["/a"]) == (True, 0)

    site.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /private")
    await get("/a")
    site.routes["/robots.txt"] = Reply(status=503)
    time.now += KEEP_SECONDS
    assert await get("/a") == b"a"
    with pytest.raises(Barred):
        await get("/private/b")


@pytest.mark.parametrize(("asked", "waited"), [("2", 2), ("86400", LONGEST_CRAWL_DELAY), ("nan", 0), ("-1", 0)])
async def test_a_crawl_delay_is_kept_within_reason(site, get, time, asked, waited):
    site.routes["/robots.txt"] = Reply(f"User-agent: *\nCrawl-delay: {asked}".encode())
    await asyncio.gather(*(get("/a") for _ in range(3)))
    assert sum(time.slept) == 2 * waited


async def test_retry_after_on_one_page_rests_the_whole_site(site, get, time):
    site.routes["/busy"] = Reply(status=429, headers={"Retry-After": "600"})
    for path in ("/busy", "/a"):
        with pytest.raises(StepError) as caught:
            await get(path)
        assert (caught.value.failure.error_class, caught.value.retry_after) == (ErrorClass.RATE_LIMIT, 600)
    assert site.hits["/a"] == 0
    time.now += 600
    assert await get("/a") == b"a"


@pytest.mark.parametrize(
    ("reply", "barred"),
    [
        *((Reply(status=status), status not in (404, 410)) for status in (401, 402, 403, 404, 410, 451)),
        (Reply(status=503, headers={"cf-mitigated": "challenge"}), True),
    ],
)
async def test_a_page_that_is_forbidden_is_told_from_one_that_is_gone(site, get, reply, barred):
    site.routes["/a"] = reply
    with pytest.raises(StepError) as caught:
        await get("/a")
    assert isinstance(caught.value, Barred) == barred


async def test_a_sources_headers_go_to_its_own_origin_alone(site, get, monkeypatch):
    monkeypatch.setenv("FEED_TOKEN", "Bearer s3cret\n")
    monkeypatch.setenv("NIGHTDESK_CONTACT", "desk@news.example")
    terms = Terms(source=Source(url=f"{site.url}/feed", headers_env={"Authorization": "FEED_TOKEN"}))
    with Server({"/": Reply()}) as other:
        site.routes["/away"] = Reply(status=302, headers={"Location": other.url})
        await get("/away", terms)
    assert [server.requests[0].headers["Authorization"] for server in (site, other)] == ["Bearer s3cret", None]
    assert other.requests[0].headers["User-Agent"].endswith("(feed reader; desk@news.example)")


@pytest.mark.parametrize(("value", "cause"), [("", "is not set"), ("s3cret\r\nHost: x", "one line of ASCII")])
async def test_a_header_that_cannot_be_sent_is_named_without_its_value(site, get, monkeypatch, value, cause):
    monkeypatch.setenv("FEED_TOKEN", value)
    with pytest.raises(StepError, match=f"FEED_TOKEN.*{cause}") as caught:
        await get("/a", Terms(source=Source(url=site.url, headers_env={"X-Key": "FEED_TOKEN"})))
    assert ("s3cret" in str(caught.value), site.requests) == (False, [])


@pytest.fixture
def proxy(monkeypatch):
    """A proxy that answers by itself, on a machine that can look up no name but inside.example."""
    look_up = socket.getaddrinfo

    def resolve(host, *more, **named):
        if host not in (b"127.0.0.1", "127.0.0.1", b"inside.example"):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return look_up("127.0.0.1", *more, **named)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with Server({"http://news.example/a": Reply(b"by proxy")}) as server:
        monkeypatch.setenv("HTTP_PROXY", f"ed:p%40ss@127.0.0.1:{server.port}")
        yield server


async def test_the_environments_proxy_is_used_but_never_for_this_machine(get, proxy):
    assert await get("http://news.example/a", PLAIN, allow_private=False) == b"by proxy"
    assert await get("/a", PLAIN) == b"a"
    assert [request.headers["Proxy-Authorization"] for request in proxy.requests] == ["Basic ZWQ6cEBzcw=="]


@pytest.mark.parametrize("host", ["127.0.0.1", "inside.example", "wiki", "wiki.internal.", "app.localhost"])
async def test_a_proxy_is_no_way_round_the_guard(get, proxy, host):
    with pytest.raises(StepError, match="allow_private_hosts"):
        await get(f"http://{host}:{proxy.port}/", PLAIN, allow_private=False)
    assert proxy.requests == []


@pytest.mark.parametrize("exempt", ["*", "other.example, .example", "*.example", "NEWS.example"])
async def test_no_proxy_is_honoured(get, proxy, monkeypatch, exempt):
    monkeypatch.setenv("NO_PROXY", exempt)
    with pytest.raises(StepError, match=r"news\.example was not found"):
        await get("http://news.example/a", PLAIN)


async def test_a_proxy_that_cannot_be_used_is_named_without_its_password(get, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"socks5://ed:s3cret@127.0.0.1:{proxy.port}")
    with pytest.raises(StepError, match=r"^HTTP_PROXY should be the address of an http:// or https:// proxy$"):
        await get("http://news.example/a", PLAIN)
    assert await get("/a", PLAIN) == b"a"


async def test_https_goes_through_a_tunnel_and_is_verified_end_to_end(proxy, monkeypatch):
    authority, identity = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("news.example").configure_cert(identity)
    asked = []

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split()[:2])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await writer.start_tls(identity)
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nsecure")
        writer.close()

    trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    async with await asyncio.start_server(tunnel, "127.0.0.1") as server, Web(tls=trusting) as web:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        assert (await web.get("https://news.example/", allow_private=False, max_bytes=100)).body == b"secure"
    assert asked == [[b"CONNECT", b"news.example:443"]]
