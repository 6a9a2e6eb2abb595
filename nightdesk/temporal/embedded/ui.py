"""Passes requests on to Temporal's UI, if they are addressed to this machine.

The UI itself answers to any `Host`, so a web page whose name comes to resolve to loopback could use it. It therefore
listens on a port that browsers refuse, and they reach it only through here.
"""

from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import asynccontextmanager

import httpx
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from nightdesk.servers import serving
from nightdesk.temporal.embedded.server import HOST

_NOT_PASSED_ON = (b"connection", b"content-encoding", b"content-length", b"date", b"keep-alive", b"transfer-encoding")


@asynccontextmanager
async def serving_ui(port: int, inner_port: Callable[[], int | None], names: Collection[str]) -> AsyncIterator[str]:
    """Yields the address that it listens at. `names` are this machine's, besides the usual two."""
    # A transport, unlike a client, keeps no cookies and has no timeout: the UI holds requests open to wait for events.
    async with httpx.AsyncHTTPTransport() as transport:

        async def relay(scope: Scope, receive: Receive, send: Send) -> None:
            response = await _answer(transport, inner_port(), Request(scope, receive))
            await response(scope, receive, send)

        guarded = TrustedHostMiddleware(relay, [HOST, "localhost", *names], www_redirect=False)
        async with serving(guarded, "the Temporal UI", HOST, port, or_any_port=True) as address:
            yield address


async def _answer(transport: httpx.AsyncHTTPTransport, port: int | None, request: Request) -> Response:
    if port is None:
        return PlainTextResponse("The UI is off, as every port that it may use is taken.", 503)
    if request.method not in ("GET", "HEAD") and request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return PlainTextResponse("This request did not come from the UI's own pages.", 403)
    path, query = request.scope["raw_path"], request.scope["query_string"]
    try:
        url = httpx.URL(scheme="http", host=HOST, port=port, raw_path=path + b"?" + query if query else path)
        headers = _end_to_end(request.headers.raw)
        answer = await transport.handle_async_request(
            httpx.Request(request.method, url, headers=headers, content=await request.body())
        )
        response = Response(await answer.aread(), answer.status_code)
    except httpx.InvalidURL:
        return PlainTextResponse("That is not a path.", 400)
    except httpx.TransportError:
        return PlainTextResponse("The Temporal server is not answering.", 502)
    response.raw_headers += _end_to_end(answer.headers.raw)
    return response


def _end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]
