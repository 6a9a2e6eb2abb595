import asyncio
import socket

import pytest

from activities.web import guard
from activities.web.client import Web
from activities.web.guard import is_public
from briefing.failure import ErrorClass, StepError
from tests.support.server import Reply


@pytest.mark.parametrize("literal", ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_addresses_on_the_open_internet_are_public(literal):
    assert is_public(literal)


@pytest.mark.parametrize(
    "literal",
    [
        *("0.0.0.0", "127.0.0.2", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("192.0.0.192", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1%1", "fc00::1", "fec0::1", "ff0e::1", "2001:db8::1"),
        *("::ffff:127.0.0.1", "::ffff:100.64.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1"),
        *("2002:a00:1::", "2001:0:808:808::1"),
    ],
)
def test_other_addresses_are_not_public_however_they_are_wrapped(literal):
    assert not is_public(literal)


async def refusal(web, url, allow_private=False):
    with pytest.raises(StepError, match="allow_private_hosts") as caught:
        await web.get(url, allow_private=allow_private, max_bytes=100)
    return caught.value.failure.error_class


@pytest.fixture
async def keep_alive_site():
    """Its port, and a list with an entry for each connection that it has accepted."""
    connections = []

    class Answer(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport
            connections.append(transport)

        def data_received(self, _):
            self.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")

    async with await asyncio.get_running_loop().create_server(Answer, "127.0.0.1") as server:
        yield server.sockets[0].getsockname()[1], connections
        for connection in connections:
            connection.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
async def test_no_connection_is_made_to_loopback_however_it_is_spelt(keep_alive_site, host):
    port, connections = keep_alive_site
    async with Web() as web:
        assert await refusal(web, f"http://{host}:{port}/") == ErrorClass.POLICY_VIOLATION
    assert connections == []


async def test_a_connection_that_one_policy_allowed_is_not_lent_to_another(keep_alive_site):
    port, connections = keep_alive_site
    url = f"http://127.0.0.1:{port}/"
    async with Web() as web:
        await web.get(url, allow_private=True, max_bytes=100)
        await web.get(url, allow_private=True, max_bytes=100)
        assert len(connections) == 1

        assert await refusal(web, url) == ErrorClass.POLICY_VIOLATION


async def test_a_public_site_cannot_redirect_to_a_private_one(site, keep_alive_site, monkeypatch):
    port, connections = keep_alive_site
    site.routes["/"] = Reply(status=302, headers={"Location": f"http://127.0.0.1:{port}/"})
    verdicts = iter([True, False])
    monkeypatch.setattr(guard, "is_public", lambda _: next(verdicts))
    async with Web() as web:
        assert await refusal(web, site.url) == ErrorClass.POLICY_VIOLATION
    assert (site.hits["/"], connections) == (1, [])


async def test_the_address_that_was_checked_is_the_one_connected_to(site, monkeypatch):
    site.routes["/"] = Reply(b"checked")
    look_ups = []

    def resolve(host, port, *_, **__):
        look_ups.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")
    async with Web() as web:
        response = await web.get(f"http://news.example:{site.port}/", allow_private=False, max_bytes=100)

    assert (response.body, look_ups) == (b"checked", [b"news.example"])
    assert site.requests[0].headers["Host"] == f"news.example:{site.port}"


async def test_only_http_is_fetched_even_where_private_hosts_are_allowed(site, tmp_path):
    site.routes["/"] = Reply(status=302, headers={"Location": tmp_path.as_uri()})
    async with Web() as web:
        for url in (tmp_path.as_uri(), f"ftp://127.0.0.1:{site.port}/", site.url):
            assert await refusal(web, url, allow_private=True) == ErrorClass.POLICY_VIOLATION
