"""The network between the workers and the outside: it serves the feeds, and carries each request to its site.

Each worker has it as its HTTP proxy, under a name of its own. That is how a fault knows whose request it is holding.
"""

import asyncio
import base64
import json
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.parser import BytesHeaderParser
from http import HTTPStatus
from urllib.parse import urlsplit

from nightdesk.demo.outlets import bundled_outlets
from tests.chaos.product.sites import Receiver


@dataclass
class Request:
    """A publication on its way. Whoever holds it decides whether the site gets it, and whether the sender hears."""

    sender: str
    receiver: Receiver
    key: str
    data: dict
    connection: asyncio.StreamWriter

    def deliver(self):
        return self.receiver.take(self.key, self.data)

    def reply(self, status):
        _reply(self.connection, status)

    def hang_up(self):
        self.connection.close()


class Wire:
    def __init__(self, cases, note):
        self._cases, self._note = cases, note
        self._outlet, self._published = bundled_outlets()[0], datetime.now(UTC) - timedelta(hours=1)

    @asynccontextmanager
    async def serving(self):
        # Not `async with`, which would wait for the requests that an interrupted fault still holds.
        with closing(await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)) as server:
            self.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
            yield self

    def url(self, domain, path):
        return f"http://{self.address}/{domain}/{path}"

    def proxy_for(self, sender):
        return f"http://{sender}:-@{self.address}"

    async def _serve(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):  # Its sender was killed, or gave up.
            line, _, head = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            method, url, _ = line.decode().split()
            headers = BytesHeaderParser().parsebytes(head)
            body = await reader.readexactly(int(headers.get("Content-Length", 0)))
            if url == "/robots.txt":
                _reply(writer, HTTPStatus.NOT_FOUND)
                return
            domain, name, *rest = urlsplit(url).path.split("/")[1:]
            case = self._cases[domain]
            if method == "POST":
                self._carry(case, name, headers, body, writer)
            elif name in case.receivers:
                _reply(writer, case.receivers[name].look_up(*rest))
            else:
                content_type, text = self._news(domain)["/feed" if name == "feed" else f"/{domain}/{name}"]
                _reply(writer, HTTPStatus.OK, content_type, text.encode())
            return
        writer.close()

    def _carry(self, case, site, headers, body, writer):
        sender = base64.b64decode(headers["Proxy-Authorization"].split()[1]).decode().partition(":")[0]
        request = Request(sender, case.receivers[site], headers["Idempotency-Key"], json.loads(body)["data"], writer)
        self._note(case.domain, f"{sender} sends version {request.data['version']} to {site}")
        if not case.offer(request, "request", site):
            request.reply(request.deliver())

    def _news(self, domain):
        """The demo's invented stories, at addresses of the domain's own, so that no two editions have one text."""
        stories = [replace(story, slug=f"{domain}/{story.slug}") for story in self._outlet.stories]
        return replace(self._outlet, stories=stories).pages(self._published)


def _reply(writer, status, content_type="text/plain", body=b""):
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\nContent-Length: {len(body)}\r\n"
    writer.write(f"{head}Content-Type: {content_type}; charset=utf-8\r\n\r\n".encode() + body)
    writer.close()
