"""Posts an edition to an address, as a Standard Webhook."""

import asyncio
import json
import os
import re
import ssl
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx
import standardwebhooks

from activities.targets.base import Delivery, NoAnswer, NotDelivered, Receipt, Target
from activities.targets.site.views import for_readers
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase, term

# The library skips whatever is not base64, and would sign with a key that the receiver does not have.
_SECRET = re.compile(r"(whsec_)?[A-Za-z0-9+/]+={0,2}")
_UNCACHED = {"Cache-Control": "no-cache"}

_Answer = httpx.Response | NotDelivered | NoAnswer


class WebhookTarget(Target):
    def __init__(self, url: str, *, lookup_url: str | None, secret_env: str | None, seconds: float) -> None:
        self._url = url
        self._lookup_url = lookup_url
        self._secret_env = secret_env
        self._seconds = seconds
        self.can_look_up = lookup_url is not None

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        body, now = _body(parcel), datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": parcel.key,
            "webhook-id": parcel.key,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if variable := self._secret_env:
            signer = _signer(variable)
            if isinstance(signer, NotDelivered):
                return signer
            headers["webhook-signature"] = signer.sign(parcel.key, now, body)
        return _delivery(await _ask("POST", self._url, self._seconds, headers, body))

    async def look_up(self, parcel: Parcel) -> bool:
        answer = await self._look_up(parcel.key) if self._lookup_url else None
        return isinstance(answer, httpx.Response) and answer.status_code == httpx.codes.OK

    async def check(self) -> str:
        if self._secret_env and isinstance(signer := _signer(self._secret_env), NotDelivered):
            raise BadInput(signer.detail)
        # Some receivers act on any request at all, so the connection is dropped before one is made.
        with suppress(_Connected):
            failure = await _ask("POST", self._url, self._seconds, {}, progress=_Rehearsal())
            assert isinstance(failure, NotDelivered)
            raise BadInput(failure.detail)
        if self._lookup_url:
            answer = await self._look_up(uuid.uuid4().hex)
            if not isinstance(answer, httpx.Response):
                raise BadInput(f"a look-up failed: {answer.detail}")
            if answer.status_code != httpx.codes.NOT_FOUND:
                raise BadInput(f"the look-up of a key that was never sent got {answer.status_code}, and should get 404")
        return f"it takes a connection{', and answers a look-up' if self._lookup_url else ''}. Nothing was posted"

    async def _look_up(self, key: str) -> _Answer:
        url = str(self._lookup_url).replace("{key}", quote(key, safe=""))
        return await _ask("GET", url, self._seconds, _UNCACHED)


async def ping(url: str, seconds: float) -> Delivery:
    return _delivery(await _ask("GET", url, seconds, _UNCACHED))


def _body(parcel: Parcel) -> bytes:
    briefing = for_readers(parcel).briefing
    event = {
        "type": f"edition.{parcel.kind}",
        "timestamp": f"{parcel.authorised_at:%Y-%m-%dT%H:%M:%SZ}",
        "data": {
            "domain": briefing.domain,
            "date": briefing.date.isoformat(),
            "version": parcel.version,
            "corrected": parcel.corrected,
            "digest": parcel.digest,
            "topics": [topic.model_dump(mode="json") for topic in briefing.topics],
            **briefing.model_dump(mode="json", include={"intro", "corrections"}),
        },
    }
    return json.dumps(event, ensure_ascii=False, separators=(",", ":")).encode()


def _signer(variable: str) -> standardwebhooks.Webhook | NotDelivered:
    secret = os.environ.get(variable, "").strip()
    if not secret:
        detail = Phrase("the signing secret is missing: set {variable} in the worker's environment", variable)
        return NotDelivered(detail)
    if _SECRET.fullmatch(secret):
        with suppress(ValueError):
            return standardwebhooks.Webhook(secret)
    return NotDelivered(Phrase("{variable} is not a signing secret: it should be whsec_ followed by base64", variable))


def _delivery(response: _Answer) -> Delivery:
    if not isinstance(response, httpx.Response):
        return response
    # Not the receiver's own phrase or body, which may repeat the address.
    code = response.status_code
    status = term("an HTTP status", f"{code} {httpx.codes.get_reason_phrase(code)}".strip(), code=code)
    if response.is_success:
        return Receipt(Phrase("the receiver answered {status}", status))
    if response.is_client_error:
        retry_after = _seconds(response.headers.get("Retry-After", ""))
        return NotDelivered(Phrase("the receiver refused it with {status}", status), retry_after)
    if response.is_redirect:
        detail = Phrase("the receiver answered {status}, and redirects are not followed: use the final address", status)
        return NoAnswer(detail)
    return NoAnswer(Phrase("the receiver answered {status}", status))


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        when = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    wait = when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)
    return max(wait.total_seconds(), 0.0)


@dataclass
class _Progress:
    """Whether the request has begun to leave. An error's type cannot say: the deadline may fall at any point."""

    sending: bool = False

    async def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("send_request_headers.started") and info["request"].method != b"CONNECT":
            self.sending = True


class _Connected(Exception):
    pass


class _Rehearsal(_Progress):
    async def trace(self, event: str, info: dict[str, Any]) -> None:
        await super().trace(event, info)
        if self.sending:
            raise _Connected


async def _ask(
    method: str,
    url: str,
    seconds: float,
    headers: dict[str, str],
    body: bytes | None = None,
    progress: _Progress | None = None,
) -> _Answer:
    """One request on a connection of its own. The response has its status and headers; its body is never read."""
    progress, response = progress or _Progress(), None
    try:
        async with asyncio.timeout(seconds):
            request = _request(method, url, headers, body, progress)
            # A bare transport, because httpx's client writes every address to the log.
            async with await asyncio.to_thread(_transport, request.url) as transport:
                response = await transport.handle_async_request(request)
                await response.aclose()
    except (OSError, ValueError, ImportError, httpx.HTTPError, httpx.InvalidURL) as error:
        if response is None:
            return _failure(error, progress.sending, seconds)
    assert response is not None
    return response


def _request(method: str, url: str, headers: dict[str, str], body: bytes | None, progress: _Progress) -> httpx.Request:
    request = httpx.Request(
        method, url, headers={"User-Agent": "Nightdesk", **headers}, content=body, extensions={"trace": progress.trace}
    )
    if request.url.userinfo:
        return next(httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request))
    return request


def _transport(url: httpx.URL) -> httpx.AsyncHTTPTransport:
    proxies = {} if proxy_bypass(url.netloc.decode()) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    return httpx.AsyncHTTPTransport(verify=_ssl_context(), proxy=proxy, retries=0)


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _failure(error: Exception, sending: bool, seconds: float) -> NotDelivered | NoAnswer:
    timed_out = isinstance(error, TimeoutError)
    if sending and timed_out:
        return NoAnswer(Phrase("no answer within {seconds:g} s", seconds))
    if sending:
        return NoAnswer(Phrase("the connection broke before an answer"))
    if timed_out:
        return NotDelivered(Phrase("could not connect within {seconds:g} s", seconds))
    if isinstance(error, httpx.ConnectError | OSError):
        return NotDelivered(Phrase("could not connect: {error}", str(error) or Phrase("the connection was closed")))
    # Other errors quote the address that they object to.
    detail = Phrase("could not connect: check the address and any proxy settings ({type})", type(error).__name__)
    return NotDelivered(detail)
