"""The network between the workers and the outside: it serves the news, and carries each send to its site."""

import asyncio
import email.policy
import json
from collections.abc import Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.parser import BytesHeaderParser, BytesParser
from functools import partial
from http import HTTPStatus
from urllib.parse import urlsplit

from aiosmtpd.smtp import SMTP

from nightdesk.demo.outlets import bundled_outlets
from tests.chaos.plans import target_of

HOST = "127.0.0.1"


@dataclass
class Request:
    """A send on its way. Whoever holds it decides whether the site gets it, and whether the sender hears."""

    deliver: Callable[[], Awaitable]
    """Returns the site's answer."""
    reply: Callable
    hang_up: Callable

    async def let_through(self):
        self.reply(await self.deliver())


class Wire:
    def __init__(self, cases, note):
        self._cases, self._note = cases, note
        self._outlet, self._published = bundled_outlets()[0], datetime.now(UTC) - timedelta(hours=1)

    @asynccontextmanager
    async def serving(self):
        loop = asyncio.get_running_loop()
        # Not `async with`, which would wait for the requests that an interrupted fault still holds.
        with (
            closing(await asyncio.start_server(self._serve, HOST, 0, backlog=1024)) as web,
            closing(await loop.create_server(lambda: SMTP(self, hostname="wire", loop=loop), HOST, 0)) as mail,
        ):
            self._web, self.smtp_url = f"http://{HOST}:{_port(web)}", f"smtp://{HOST}:{_port(mail)}"
            yield self

    def url(self, domain, path):
        return f"{self._web}/{domain}/{path}"

    def mailbox(self, domain, site):
        return f"{domain}@{site}.invalid"

    async def handle_DATA(self, server, session, envelope):
        ((domain, site),) = (each.removesuffix(".invalid").split("@") for each in envelope.rcpt_tos)
        case, message = self._cases[domain], BytesParser(policy=email.policy.default).parsebytes(envelope.content)
        # A mail does not always give its version, but its id starts with the delivery's key.
        version = case.versions[message["Message-ID"].lstrip("<").partition(".")[0]]
        answers = asyncio.Queue()
        deliver = partial(case.sites[site].take, message, version)
        await self._carry(case, site, Request(deliver, answers.put_nowait, server.transport.abort))
        return await answers.get()  # Cancelled if the connection closes.

    async def _serve(self, reader, writer):
        try:
            line, _, head = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            headers = BytesHeaderParser().parsebytes(head)
            body = await reader.readexactly(int(headers.get("Content-Length", 0)))
        except (asyncio.IncompleteReadError, ConnectionError):  # Its sender was killed, or gave up.
            writer.close()
            return
        url, reply = urlsplit(line.decode().split()[1]), partial(_reply, writer)
        if url.path == "/robots.txt":
            reply(HTTPStatus.NOT_FOUND)
            return
        domain, name, *rest = url.path.split("/")[1:]
        case = self._cases[domain]
        if not (site := case.sites.get(name)):
            reply(*self._news(case, name))
        elif target_of(name) == "git":
            service = (url.query or url.path).rpartition("git-")[2]
            content_type = f"application/x-git-{service}-{'result' if body else 'advertisement'}"
            serve, reply = partial(site.serve, service, body or None), partial(reply, HTTPStatus.OK, content_type)
            request = Request(serve, reply, writer.close)
            await (self._carry(case, name, request) if body and service == "receive-pack" else request.let_through())
        elif body:
            deliver = partial(site.take, headers["Idempotency-Key"], json.loads(body)["data"])
            await self._carry(case, name, Request(deliver, reply, writer.close))
        else:
            reply(site.look_up(*rest))

    async def _carry(self, case, site, request):
        self._note(case.domain, f"a request is on its way to {site}")
        if not case.offer(request, "request", target_of(site)):
            await request.let_through()

    def _news(self, case, name):
        """The demo's invented stories, at addresses of the domain's own, so that no two editions have one text."""
        stories = [replace(story, slug=f"{case.domain}/{story.slug}") for story in self._outlet.stories]
        stories = [changed for story in stories if (changed := case.change_of_source(story))]
        case.offer(None, "reading")
        pages = replace(self._outlet, stories=stories).pages(self._published)
        with suppress(KeyError):
            content_type, text = pages["/feed" if name == "feed" else f"/{case.domain}/{name}"]
            return HTTPStatus.OK, f"{content_type}; charset=utf-8", text.encode()
        return (HTTPStatus.NOT_FOUND,)


def _port(server):
    return server.sockets[0].getsockname()[1]


def _reply(writer, status, content_type="text/plain", body=b""):
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\nContent-Length: {len(body)}\r\n"
    writer.write(f"{head}Content-Type: {content_type}\r\n\r\n".encode() + body)
    writer.close()
