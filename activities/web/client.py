"""Fetches from servers that are not trusted: one attempt, limited in address, size, time and redirects."""

import asyncio
import ssl
import time
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address, ip_network
from typing import Self
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]
from weakref import WeakValueDictionary

import httpcore
import httpx

from activities.web.guard import GuardedNetwork
from activities.web.pace import Pace
from activities.web.response import (
    MAX_PAGE_BYTES,
    Barred,
    Gone,
    Response,
    check_size,
    decompressed,
    refused,
    unavailable,
)
from activities.web.robots import Robots
from activities.web.terms import PLAIN, Terms, fits_a_header, origin_of
from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase, term
from briefing.policy.passwords import without_passwords
from briefing.sources.identity import host_of

MAX_RETRY_AFTER_SECONDS = 24 * 3600

_POOLS = 16
"""Hosts are dealt among these, since httpcore examines every connection of a pool twice for each request."""

_FORBIDDEN = (401, 402, 403, 451)
_GONE = (404, 410)
_MOVED_FOR_GOOD = (301, 308)


class Web:
    """The worker's way to the web. `seconds` covers a whole fetch with its redirects, but not its queueing."""

    def __init__(
        self,
        *,
        seconds: float = 20,
        max_redirects: int = 10,
        per_host: int = 4,
        at_once: int = 128,
        tls: ssl.SSLContext | None = None,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._seconds = seconds
        self._max_redirects = max_redirects
        self._per_host = per_host
        self._tls = tls
        self._slots = asyncio.Semaphore(at_once)
        self._host_slots: WeakValueDictionary[tuple[str, int | None], asyncio.Semaphore] = WeakValueDictionary()
        self._pools: dict[tuple[bool, httpx.URL | None, int], httpcore.AsyncConnectionPool] = {}
        # A look-up cannot be interrupted, so slow ones must not fill the event loop's few shared threads.
        self._resolver = ThreadPoolExecutor(at_once, thread_name_prefix="dns")
        self._pace = Pace(clock, sleep)
        self.robots = Robots(
            lambda url, private: self.get(url, allow_private=private, max_bytes=MAX_PAGE_BYTES), clock, sleep
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.robots.close()
        self._resolver.shutdown(wait=False, cancel_futures=True)
        for pool in self._pools.values():
            await pool.aclose()

    async def get(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms = PLAIN) -> Response:
        """Raises only StepError, whose detail does not repeat the URL."""
        with _explained(self._seconds):
            address = httpx.URL(terms.written or url)
            has_password = bool(terms.written or address.userinfo)
            cookies = httpx.Cookies()  # Some sites redirect in a circle until their cookie comes back.
            # A password would not come along to the new address, so such a source never counts as moved.
            seconds_left, for_good, moved_to = self._seconds, not has_password, None
            heeds_rests = terms.crawling or terms.seconds_apart > 0
            for _ in range(self._max_redirects + 1):
                request = _request(address, cookies, terms)
                private = allow_private or origin_of(request.url) == terms.search_server
                if terms.crawling:
                    await self.robots.admit(request.url, private)
                async with self._pace.turn(address, terms.seconds_apart), self._turn(address):
                    if heeds_rests:  # The site may have asked for a rest while this page was in the queue.
                        await self.robots.respect_rest(request.url, private)
                    started = time.monotonic()
                    async with asyncio.timeout(seconds_left):
                        reply, body = await self._send(request, private, max_bytes)
                    seconds_left -= time.monotonic() - started
                conditional = "If-None-Match" in request.headers or "If-Modified-Since" in request.headers
                if reply.is_success or (reply.status_code == 304 and conditional):
                    response = replace(_response(reply, body, max_bytes, moved_to), asked_for=terms.written or url)
                    return replace(response, url=without_passwords(response.url)) if has_password else response
                if not reply.has_redirect_location:
                    error = _status_error(reply)
                    if heeds_rests and error.retry_after:
                        self.robots.rest(request.url, private, error.retry_after)
                    raise error
                cookies.extract_cookies(reply)
                address = address.join(reply.headers["Location"])
                if for_good := for_good and reply.status_code in _MOVED_FOR_GOOD:
                    moved_to = str(_bare(address))
        raise refused(Phrase("it redirects more than {most} times", self._max_redirects))

    @asynccontextmanager
    async def _turn(self, address: httpx.URL) -> AsyncIterator[None]:
        host_slots = self._host_slots.setdefault((address.host, address.port), asyncio.Semaphore(self._per_host))
        # In this order, the queue for one slow host holds none of the slots that other hosts need.
        async with host_slots, self._slots:
            yield

    async def _pool(self, address: httpx.URL, allow_private: bool) -> httpcore.AsyncConnectionPool:
        guard = GuardedNetwork(self._resolver, allow_private=allow_private)
        proxy = None
        if _names_a_proxy(address) and await guard.may_use_proxy(address.raw_host.decode()):
            # The operator chose the proxy, so its own address may be a private one.
            proxy, guard = _proxy_for(address), GuardedNetwork(self._resolver, allow_private=True)
        # Addresses are checked on connecting, so the two permissions must never share a connection.
        if (key := (allow_private, proxy, hash(address.netloc) % _POOLS)) not in self._pools:
            self._pools[key] = httpcore.AsyncConnectionPool(
                proxy=_through(proxy, self._tls or _shared_tls()) if proxy else None,
                ssl_context=self._tls or _shared_tls(),
                max_connections=None,
                max_keepalive_connections=2 * self._per_host,
                keepalive_expiry=4,
                network_backend=guard,
            )
        return self._pools[key]

    async def _send(self, request: httpx.Request, allow_private: bool, max_bytes: int) -> tuple[httpx.Response, bytes]:
        url = request.url
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        pool = await self._pool(url, allow_private)
        async with pool.stream("GET", target, headers=request.headers.raw) as stream:
            reply = httpx.Response(stream.status, headers=stream.headers, request=request, stream=httpx.ByteStream(b""))
            body = bytearray()
            if reply.is_success:
                async for chunk in stream.aiter_stream():
                    body += chunk
                    check_size(len(body), max_bytes)
            return reply, bytes(body)


@cache
def _shared_tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _through(proxy: httpx.URL, tls: ssl.SSLContext) -> httpcore.Proxy:
    return httpcore.Proxy(
        httpcore.URL(scheme=proxy.raw_scheme, host=proxy.raw_host, port=proxy.port, target=b"/"),
        auth=(proxy.username.encode(), proxy.password.encode()) if proxy.userinfo else None,
        ssl_context=tls if proxy.scheme == "https" else None,
    )


def _bare(address: httpx.URL) -> httpx.URL:
    return address.copy_with(userinfo=b"", fragment=None)


def _request(address: httpx.URL, cookies: httpx.Cookies, terms: Terms) -> httpx.Request:
    if address.scheme not in ("http", "https"):
        detail = Phrase(
            "only http and https addresses are fetched, whatever allow_private_hosts says, not {scheme!r}",
            address.scheme,
        )
        raise StepError(ErrorClass.POLICY_VIOLATION, detail)
    host_of(str(address))  # Raises for hosts and ports that httpx lets through.
    headers = terms.headers_for(_bare(address)) | {"accept-encoding": "gzip, br"}
    if address.userinfo:
        headers["authorization"] = "Basic " + b64encode(f"{address.username}:{address.password}".encode()).decode()
    return httpx.Request("GET", _bare(address), headers=headers, cookies=cookies)


def _response(reply: httpx.Response, body: bytes, max_bytes: int, moved_to: str | None) -> Response:
    encoding = reply.headers.get("Content-Encoding", "") if reply.is_success else ""

    def validator(name: str) -> str | None:
        value = reply.headers.get(name, "")
        return value if value and fits_a_header(value) else None

    return Response(
        url=str(reply.request.url),
        content_type=reply.headers.get("Content-Type", ""),
        body=decompressed(body, encoding, max_bytes),
        fetched_at=datetime.now(UTC),
        etag=validator("ETag"),
        last_modified=validator("Last-Modified"),
        not_modified=not reply.is_success,
        moved_to=moved_to,
        refresh=reply.headers.get("Refresh"),
    )


def _status_error(reply: httpx.Response) -> StepError:
    status = reply.status_code
    answer = term("an HTTP status", f"{status} {httpx.codes.get_reason_phrase(status)}".strip(), code=status)
    detail = Phrase("the server answered {status}", answer)
    if reply.headers.get("cf-mitigated") == "challenge":
        return Barred(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("{detail}, with a bot check", detail))
    if status in _FORBIDDEN:
        return Barred(ErrorClass.DETERMINISTIC_VALIDATION, detail)
    if status in _GONE:
        return Gone(ErrorClass.DETERMINISTIC_VALIDATION, detail)
    if status not in (408, 429) and status < 500:
        return refused(detail)
    error_class = ErrorClass.RATE_LIMIT if status == 429 else ErrorClass.TRANSIENT_IO
    return StepError(error_class, detail, _retry_after(reply.headers))


def _retry_after(headers: httpx.Headers) -> float | None:
    given = headers.get("Retry-After", "")
    if given.replace(".", "", 1).isdecimal():
        seconds = float(given)
    elif then := _http_date(given):
        # The server's own clock, where it gives it, is the one that the date was worked out on.
        seconds = (then - (_http_date(headers.get("Date", "")) or datetime.now(UTC))).total_seconds()
    else:
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)


def _http_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


@contextmanager
def _explained(seconds: float) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, httpcore.TimeoutException) as error:
        raise unavailable(Phrase("no complete answer came within {seconds:g} seconds", seconds)) from error
    except httpcore.ConnectError as error:
        if isinstance(cause := error.args[0], ssl.SSLCertVerificationError):
            raise refused(Phrase("the site's certificate is not trusted: {why}", cause.verify_message)) from error
        what = Phrase("a secure connection") if isinstance(cause, ssl.SSLError) else Phrase("a connection")
        raise unavailable(Phrase("{what} to the server could not be made", what)) from error
    except (httpcore.NetworkError, httpcore.RemoteProtocolError, OSError) as error:
        raise unavailable(Phrase("the connection broke before a complete answer came")) from error
    except httpcore.ProxyError as error:
        raise unavailable(Phrase("the proxy would not connect: {error}", str(error)[:100])) from error
    except (httpx.InvalidURL, httpcore.LocalProtocolError, ValueError) as error:
        raise refused(Phrase("the address, or one that it redirects to, is not valid")) from error


def _names_a_proxy(address: httpx.URL) -> bool:
    settings = getproxies_environment()
    return (address.scheme in settings or "all" in settings) and not _is_exempt(address, settings)


def _proxy_for(address: httpx.URL) -> httpx.URL:
    settings = getproxies_environment()
    scheme = address.scheme if address.scheme in settings else "all"
    given = settings[scheme].strip()
    with suppress(httpx.InvalidURL):
        proxy = httpx.URL(given if "://" in given else f"http://{given}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    # The value is not repeated, as it may hold a password.
    raise refused(Phrase("{scheme}_PROXY should be the address of an http:// or https:// proxy", scheme.upper()))


def _is_exempt(address: httpx.URL, settings: dict[str, str]) -> bool:
    entries = [entry.strip().removeprefix("*.") for entry in settings.get("no", "").split(",")]
    for entry in entries:
        with suppress(ValueError):  # The standard library knows names, but not blocks such as 10.0.0.0/8.
            if entry == "*" or ip_address(address.host) in ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass_environment(address.netloc.decode(), {"no": ",".join(entries)}))
