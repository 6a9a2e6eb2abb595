"""The outside world, on loopback: a port for each outlet, and a webhook. Pages are made before any clock starts."""

import asyncio
import json
import re
import tempfile
from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path

from bench import markup, remote
from bench.articles import Story, stories

_OUTLETS = 116
_PAGES_IN_A_FEED = 20
_SLOW_OUTLETS = 16
_SLOW_SECONDS = 15
"""Just within a fetch's time limit."""


class Outlets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._long_feeds: dict[str, Path] = {}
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

    async def print_long_feeds(self, name: str, day: str, feeds: int, old_items: int, pages_each: int) -> list[str]:
        """Each gains `pages_each` stories at the top. After its first day it drops as many, and has one corrected.

        They are served from files, with an ETag.
        """
        told, files, addresses = stories(f"{feeds} {day} {name}", feeds * pages_each), {}, []
        for number in range(feeds):
            outlet = number % (_OUTLETS - _SLOW_OUTLETS)
            site = f"{self._hosts[outlet]}/{name}/{number}"
            own = {f"{site}/{day}/{n}.html": told[n] for n in range(number, len(told), feeds)}
            files |= {url: markup.page(outlet, url, story) for url, story in own.items()}
            addresses.append(feed := f"{site}/feed.xml")
            if file := self._long_feeds.get(feed):
                old = re.findall("<item>.*?</item>", file.read_text())[:-pages_each]
                old[len(old) // 2] = old[len(old) // 2].replace("</title>", " (corrected)</title>")
            else:
                file = self._long_feeds[feed] = self._folder / f"{name}-{number}.xml"
                old = markup.old_items(site, old_items, date.fromisoformat(day))
            file.write_bytes(markup.feed(outlet, markup.items(own, date.fromisoformat(day)) + "".join(old)))
        self._files[name] = self._files.get(name, {}) | files
        return addresses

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
                path, etag = head.split()[1], ""
                if file := self._long_feeds.get(host + path):
                    tag = f'"{file.stat().st_mtime_ns}"'
                    status, body = ("304 Not Modified", b"") if tag in head else ("200 OK", file.read_bytes())
                    kind, etag = "application/rss+xml", f"ETag: {tag}\r\n"
                else:
                    status, kind, body = await self._answer(host, path, sent)
                headers = f"HTTP/1.1 {status}\r\n{etag}Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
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
    with tempfile.TemporaryDirectory(prefix="nightdesk-outlets-") as temporary:
        asyncio.run(Outlets(Path(temporary)).run())
