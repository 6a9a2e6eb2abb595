"""The outside world, on loopback: a port for each outlet, and a webhook. Pages are made before any clock starts."""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress
from datetime import date

from bench import markup, remote
from bench.articles import Story, stories

_OUTLETS = 116
_PAGES_IN_A_FEED = 20
_SLOW_OUTLETS = 16
_SLOW_SECONDS = 15
"""Just within a fetch's time limit."""


class Outlets:
    def __init__(self) -> None:
        self._hosts: list[str] = []
        self._files: dict[str, dict[str, bytes]] = {}
        self._carried: dict[str, tuple[str, str]] = {}
        self._pages_served: Counter[str] = Counter()
        self._received: Counter[str] = Counter()
        self._slow: dict[str, asyncio.Event] = {}

    async def run(self) -> None:
        for _ in range(_OUTLETS):
            server = await asyncio.start_server(self._converse, "127.0.0.1", 0, backlog=1024)
            self._hosts.append(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        await remote.serve(self)

    async def print_news(self, name: str, day: str, pages: int, first_outlet: int = 0) -> list[str]:
        """Replaces what the feeds under `name` list, and returns their addresses."""
        count = -(-pages // _PAGES_IN_A_FEED)
        return self._print(name, day, pages, [(first_outlet + n) % (_OUTLETS - _SLOW_OUTLETS) for n in range(count)])

    async def print_slow_news(self, name: str, day: str, pages: int) -> list[str]:
        """On outlets of their own, which hold back every page until `hurry`."""
        self._slow[name] = asyncio.Event()
        return self._print(name, day, pages, list(range(_OUTLETS - _SLOW_OUTLETS, _OUTLETS)))

    async def hurry(self, name: str) -> None:
        self._slow.pop(name).set()

    async def forget(self, name: str) -> None:
        del self._files[name]

    async def pages_asked_for(self, name: str) -> int:
        return self._pages_served[name]

    async def webhook(self) -> str:
        return f"{self._hosts[0]}/hook"

    async def received(self) -> dict[str, int]:
        """How often the webhook has been sent each edition."""
        return self._received

    def _print(self, name: str, day: str, pages: int, outlets: list[int]) -> list[str]:
        files, told = {}, stories(f"{pages} {day} {name}", pages)
        for turn, outlet in enumerate(outlets):
            host = self._hosts[outlet]
            own = {f"{host}/{name}/{day}/{n}.html": told[n] for n in range(turn, pages, len(outlets))}
            files |= {url: markup.page(outlet, url, story) for url, story in own.items()}
            feed = f"{host}/{name}/feed.xml"
            files[feed] = markup.feed(outlet, self._listed(feed, own, day))
        self._files[name] = files
        return [url for url in files if url.endswith(".xml")]

    def _listed(self, feed: str, own: dict[str, Story], day: str) -> str:
        """With the items of the day before, or the feed would be reported as having rolled over."""
        its_day, earlier = self._carried.get(feed, (day, ""))
        listed = markup.items(own, date.fromisoformat(day))
        self._carried[feed] = day, listed
        return listed + (earlier if its_day != day else "")

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = f"http://127.0.0.1:{writer.get_extra_info('sockname')[1]}"
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                length = re.search(r"content-length: *(\d+)", head, re.IGNORECASE)
                sent = await reader.readexactly(int(length[1]) if length else 0)
                status, kind, body = await self._answer(host, head.split()[1], sent)
                headers = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
                writer.write(headers.encode() + body)
        writer.close()

    async def _answer(self, host: str, path: str, sent: bytes) -> tuple[str, str, bytes]:
        name = path.split("/")[1]
        if name == "hook":
            self._received["{domain}-{date}".format_map(json.loads(sent)["data"])] += 1
            return "200 OK", "text/plain", b""
        if (body := self._files.get(name, {}).get(host + path)) is None:
            return "404 Not Found", "text/plain", b""
        if path.endswith(".xml"):
            return "200 OK", "application/rss+xml", body
        self._pages_served[name] += 1
        if name in self._slow:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._slow[name].wait(), _SLOW_SECONDS)
        return "200 OK", "text/html; charset=utf-8", body


if __name__ == "__main__":
    asyncio.run(Outlets().run())
