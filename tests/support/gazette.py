"""An outlet that changes its mind. Its pages have ETags, and it answers them honestly."""

from datetime import UTC, datetime, time
from email.utils import format_datetime
from hashlib import sha256
from html import escape

from tests.support.server import Reply, Server

FERRY_TITLE = "Harbour board buys an electric ferry for the Holm crossing"
FERRY = [
    "The harbour board has bought an electric ferry for the Holm crossing at a cost of 12 million crowns.",
    "The ferry will carry 180 passengers and can make nine crossings on one charge of its batteries.",
    "The board expects the vessel to enter service in May, when the last diesel boat is retired.",
    "Islanders had asked for a later evening sailing, which the board has promised to consider in the autumn.",
]
DEARER_FERRY = [FERRY[0].replace("12 million", "21 million"), *FERRY[1:]]
RETRACTION = "Retraction: this article has been retracted, because the board has not bought a ferry."
LIBRARY_TITLE = "Wrackham library reopens after its roof is rebuilt"
LIBRARY = [
    "Wrackham library reopened on Saturday, two years after a gale tore the roof from its reading room.",
    "Volunteers dried and repaired about 4,000 books while the builders were at work on the new roof.",
    "The library will now stay open until eight in the evening on three days of the week.",
    "A room for the town's collection of old sea charts is to be added to the library next winter.",
]


class Gazette(Server):
    def __init__(self, day):
        super().__init__()
        self.feed, self.ferry = f"{self.url}/feed", f"{self.url}/ferry"
        self._date, self._items = format_datetime(datetime.combine(day, time(), UTC)), {}
        self.report("/ferry", FERRY_TITLE, FERRY)
        self.report("/library", LIBRARY_TITLE, LIBRARY)

    def report(self, path, title, paragraphs):
        self.show(path, title, paragraphs)
        self.list(path, title)

    def show(self, path, title, paragraphs, aside=""):
        text = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
        body = f"<article><h1>{title}</h1>{text}</article><aside>{aside}</aside>"
        self._serve_text(path, "text/html", f"<html><head><title>{title}</title></head><body>{body}</body></html>")

    def list(self, path, title, paragraphs=()):
        """With no title, the feed drops it."""
        text = escape("".join(f"<p>{each}</p>" for each in paragraphs))
        item = f"<title>{title}</title><link>{path}</link><pubDate>{self._date}</pubDate>"
        self._items[path] = f"<item>{item}<content:encoded>{text}</content:encoded></item>" if title else ""
        channel = f"<channel><title>The Gazette</title>{''.join(self._items.values())}</channel>"
        feed = f'<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">{channel}</rss>'
        self._serve_text("/feed", "application/rss+xml", feed)

    def retract_ferry(self):
        """The old text stays on the page, beneath the notice."""
        self.report("/ferry", f"Retracted: {FERRY_TITLE}", [RETRACTION, *FERRY])

    def _serve_text(self, path, content_type, text):
        etag = f'"{sha256(text.encode()).hexdigest()}"'
        whole = Reply(text.encode(), headers={"Content-Type": f"{content_type}; charset=utf-8", "ETag": etag})
        self.routes[path] = lambda request: Reply(status=304) if request.headers["If-None-Match"] == etag else whole
