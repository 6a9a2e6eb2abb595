"""Fetches from servers that are not trusted: one attempt, limited in address, size, time and redirects."""

import asyncio
import ssl
import time
import zlib
from base64 import b64encode
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Self
from weakref import WeakValueDictionary

import httpcore
import httpx

from activities.web.dates import parse_date
from activities.web.guard import GuardedNetwork
from activities.web.response import Response
from briefing.failure import ErrorClass, StepError
from briefing.identity import host_of

__all__ = ["MAX_FEED_BYTES", "MAX_PAGE_BYTES", "Response", "Web"]

MAX_FEED_BYTES = 32 * 2**20
MAX_PAGE_BYTES = 16 * 2**20
MAX_RETRY_AFTER_SECONDS = 24 * 3600

_HEADERS = {
    "User-Agent": f"Nightdesk/{version('nightdesk')} (feed reader)",
    "Accept": "*/*",
    "Accept-Encoding": "gzip",
}


class Web:
    """The worker's way to the web. `seconds` covers a whole fetch with its redirects, but not its queueing."""

    def __init__(
        self,
        *,
        seconds: float = 20,
        max_redirects: int = 10,
        per_host: int = 4,
        at_once: int = 32,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._seconds = seconds
        self._max_redirects = max_redirects
        self._per_host = per_host
        self._tls = tls
        self._slots = asyncio.Semaphore(at_once)
        self._host_slots: WeakValueDictionary[tuple[str, int | None], asyncio.Semaphore] = WeakValueDictionary()
        self._pools: dict[bool, httpcore.AsyncConnectionPool] = {}
        # A look-up cannot be interrupted, so slow ones must not fill the event loop's few shared threads.
        self._resolver = ThreadPoolExecutor(at_once, thread_name_prefix="dns")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._resolver.shutdown(wait=False, cancel_futures=True)
        for pool in self._pools.values():
            await pool.aclose()

    async def get(self, url: str, *, allow_private: bool, max_bytes: int) -> Response:
        """Raises only StepError, whose detail does not repeat the URL."""
        with _explained(self._seconds):
            address = httpx.URL(url)
            cookies = httpx.Cookies()  # Some sites redirect in a circle until their cookie comes back.
            seconds_left = self._seconds
            for _ in range(self._max_redirects + 1):
                request = _request(address, cookies)
                async with self._turn(address), asyncio.timeout(seconds_left):
                    started = time.monotonic()
                    reply, body = await self._send(request, allow_private, max_bytes)
                    seconds_left -= time.monotonic() - started
                if reply.is_success:
                    body = _decompressed(body, reply.headers.get("Content-Encoding", ""), max_bytes)
                    return Response(str(request.url), reply.headers.get("Content-Type", ""), body, datetime.now(UTC))
                if not reply.has_redirect_location:
                    raise _status_error(reply)
                cookies.extract_cookies(reply)
                address = address.join(reply.headers["Location"])
        raise _refused(f"it redirects more than {self._max_redirects} times")

    @asynccontextmanager
    async def _turn(self, address: httpx.URL) -> AsyncIterator[None]:
        host_slots = self._host_slots.setdefault((address.host, address.port), asyncio.Semaphore(self._per_host))
        # In this order, the queue for one slow host holds none of the slots that other hosts need.
        async with host_slots, self._slots:
            yield

    def _pool(self, allow_private: bool) -> httpcore.AsyncConnectionPool:
        # Addresses are checked on connecting, so the two permissions must never share a connection.
        if allow_private not in self._pools:
            self._pools[allow_private] = httpcore.AsyncConnectionPool(
                ssl_context=self._tls or _shared_tls(),
                max_connections=None,
                max_keepalive_connections=64,
                keepalive_expiry=4,
                network_backend=GuardedNetwork(self._resolver, allow_private=allow_private),
            )
        return self._pools[allow_private]

    async def _send(self, request: httpx.Request, allow_private: bool, max_bytes: int) -> tuple[httpx.Response, bytes]:
        url = request.url
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        async with self._pool(allow_private).stream("GET", target, headers=request.headers.raw) as stream:
            reply = httpx.Response(stream.status, headers=stream.headers, request=request, stream=httpx.ByteStream(b""))
            body = bytearray()
            if reply.is_success:
                async for chunk in stream.aiter_stream():
                    body += chunk
                    _check_size(len(body), max_bytes)
            return reply, bytes(body)


@cache
def _shared_tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _request(address: httpx.URL, cookies: httpx.Cookies) -> httpx.Request:
    if address.scheme not in ("http", "https"):
        raise StepError(
            ErrorClass.POLICY_VIOLATION,
            f"only http and https addresses are fetched, whatever allow_private_hosts says, not {address.scheme!r}",
        )
    host_of(str(address))  # Raises for hosts and ports that httpx lets through.
    headers = dict(_HEADERS)
    if address.userinfo:
        headers["Authorization"] = "Basic " + b64encode(f"{address.username}:{address.password}".encode()).decode()
    return httpx.Request("GET", address.copy_with(userinfo=b"", fragment=None), headers=headers, cookies=cookies)


def _decompressed(body: bytes, encoding: str, max_bytes: int) -> bytes:
    """httpx's own decoders cannot be told where to stop."""
    encoding = encoding.lower()
    if encoding in ("br", "zstd", "compress"):
        raise _refused(f"the reply is compressed with {encoding}, which was not asked for")
    if encoding not in ("gzip", "x-gzip", "deflate"):
        return body
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32 takes either header, gzip's or zlib's.
    body = inflater.decompress(body, max_bytes + 1)
    _check_size(len(body), max_bytes)
    if not inflater.eof:
        raise StepError(ErrorClass.TRANSIENT_IO, "the reply was cut short")
    return body


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise _refused(f"the reply is larger than the limit of {max_bytes:,} bytes")


def _status_error(reply: httpx.Response) -> StepError:
    status = reply.status_code
    detail = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status not in (408, 429) and status < 500:
        return _refused(detail)
    error_class = ErrorClass.RATE_LIMIT if status == 429 else ErrorClass.TRANSIENT_IO
    return StepError(error_class, detail, _retry_after(reply.headers))


def _retry_after(headers: httpx.Headers) -> float | None:
    given = headers.get("Retry-After", "")
    if given.replace(".", "", 1).isdecimal():
        seconds = float(given)
    elif then := parse_date(given):
        # The server's own clock, where it gives it, is the one that the date was worked out on.
        seconds = (then - (parse_date(headers.get("Date", "")) or datetime.now(UTC))).total_seconds()
    else:
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)


def _refused(detail: str) -> StepError:
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)


@contextmanager
def _explained(seconds: float) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, httpcore.TimeoutException) as error:
        raise StepError(ErrorClass.TRANSIENT_IO, f"no complete answer came within {seconds:g} seconds") from error
    except httpcore.ConnectError as error:
        if isinstance(cause := error.args[0], ssl.SSLCertVerificationError):
            raise _refused(f"the site's certificate is not trusted: {cause.verify_message}") from error
        what = "a secure connection" if isinstance(cause, ssl.SSLError) else "a connection"
        raise StepError(ErrorClass.TRANSIENT_IO, f"{what} to the server could not be made") from error
    except (httpcore.NetworkError, httpcore.RemoteProtocolError, OSError) as error:
        raise StepError(ErrorClass.TRANSIENT_IO, "the connection broke before a complete answer came") from error
    except zlib.error as error:
        raise _refused("the reply says that it is compressed, but cannot be decompressed") from error
    except (httpx.InvalidURL, httpcore.LocalProtocolError, ValueError) as error:
        raise _refused("the address, or one that it redirects to, is not valid") from error
