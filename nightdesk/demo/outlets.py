"""Three invented news outlets on loopback, one for each kind of feed."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from ruamel.yaml import YAML


@dataclass(frozen=True)
class Story:
    slug: str
    title: str
    paragraphs: list[str]


@dataclass(frozen=True)
class Outlet:
    name: str
    format: str
    stories: list[Story]

    def pages(self, published: datetime) -> dict[str, tuple[str, str]]:
        """Each path's content type and text."""
        articles = {f"/{story.slug}": ("text/html", self._article(story)) for story in self.stories}
        return articles | {"/feed": {"rss": self._rss, "atom": self._atom, "json": self._json}[self.format](published)}

    def _article(self, story: Story) -> str:
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.paragraphs)
        return (
            f'<!doctype html><html lang="en"><head><title>{escape(story.title)}</title></head><body>'
            f"<nav>{escape(self.name)}</nav><article><h1>{escape(story.title)}</h1>{text}</article>"
            "<footer>This outlet and its news are invented.</footer></body></html>"
        )

    def _rss(self, published: datetime) -> tuple[str, str]:
        items = "".join(
            f"<item><title>{escape(story.title)}</title><link>/{story.slug}?utm_source=feed</link>"
            f"<pubDate>{format_datetime(published)}</pubDate></item>"
            for story in self.stories
        )
        return "application/rss+xml", f'<rss version="2.0"><channel><title>{self.name}</title>{items}</channel></rss>'

    def _atom(self, published: datetime) -> tuple[str, str]:
        entries = "".join(
            f'<entry><title>{escape(story.title)}</title><link href="/{story.slug}"/>'
            f"<updated>{published.isoformat()}</updated></entry>"
            for story in self.stories
        )
        feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{self.name}</title>{entries}</feed>'
        return "application/atom+xml", feed

    def _json(self, published: datetime) -> tuple[str, str]:
        items = [
            {"id": story.slug, "url": f"/{story.slug}", "title": story.title, "date_published": published.isoformat()}
            for story in self.stories
        ]
        feed = {"version": "https://jsonfeed.org/version/1.1", "title": self.name, "items": items}
        return "application/feed+json", json.dumps(feed)


class SlowPage:
    def __init__(self) -> None:
        self.url = ""
        self.asked_for, self.released = threading.Event(), threading.Event()


_RUMOUR = Story("rumour", "Skerry Sound tidal array said to have broken down", ["This report has been retracted."])


def bundled_outlets() -> list[Outlet]:
    listed = YAML(typ="safe", pure=True).load(files(__package__).joinpath("outlets.yaml").read_bytes())
    return [Outlet(each["name"], each["format"], [Story(**story) for story in each["stories"]]) for each in listed]


@contextmanager
def serving_outlets(published: datetime) -> Iterator[tuple[list[str], SlowPage]]:
    """The feeds' addresses, and a rumour in the first feed whose page is slow to come."""
    first, *others = bundled_outlets()
    outlets = [replace(first, stories=[*first.stories, _RUMOUR]), *others]
    slow = SlowPage()
    with ExitStack() as servers:
        homes = [servers.enter_context(_serving(outlet.pages(published), slow)) for outlet in outlets]
        servers.callback(slow.released.set)
        servers.callback(slow.asked_for.set)
        slow.url = f"{homes[0]}/{_RUMOUR.slug}"
        yield [f"{home}/feed" for home in homes], slow


@contextmanager
def _serving(pages: dict[str, tuple[str, str]], slow: SlowPage) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in pages:
                self.send_error(404)
                return
            if self.path == f"/{_RUMOUR.slug}":
                slow.asked_for.set()
                slow.released.wait()
            content_type, text = pages[self.path]
            self.send_response(200)
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
