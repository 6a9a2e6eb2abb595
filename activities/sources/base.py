"""What a kind of source is, and what helps to write one. A kind never fetches."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar
from urllib.parse import parse_qsl, urlencode, urlsplit
from zoneinfo import ZoneInfo

from activities.sources.dates import parse_date
from activities.sources.feeds import MAX_PUBLISHER_LENGTH, MAX_SUMMARY_LENGTH, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH
from activities.sources.sitemaps import SitemapIndex
from activities.web.response import MAX_FEED_BYTES, Response
from activities.web.text import legible_line, one_line, shortened, web_link
from activities.web.text.garbled import legible
from briefing.news import Item
from briefing.policy.sources import SourceLocator
from briefing.sources import Listing
from briefing.sources.identity import host_of


class SourceKind(SourceLocator):
    """Says which address to ask for a source, and reads the reply."""

    version: ClassVar[int] = 1
    """Raise it when the same reply would now give other items, so that no stored copy stands in for them."""
    newest_first: ClassVar[bool] = True
    """False where it lists by relevance, so that a new item may be on any page."""
    most_pages: ClassVar[int] = 10
    max_bytes: ClassVar[int] = MAX_FEED_BYTES
    seconds_apart: ClassVar[float] = 0
    """What the service asks for between requests. It is kept for all the sources of a worker together."""
    advice: ClassVar[Mapping[int, str]] = {}
    """For an HTTP status, its likely cause."""

    @abstractmethod
    def parse(self, reply: Response) -> Listing | SitemapIndex:
        """Runs in the pool. Raises `refused`, or `unavailable` if asking again may help."""

    def address_for(self, url: str) -> str | None:
        """Where a search lists one of its items as it now is, for a recheck. None if it cannot be asked for one."""
        return None

    def item(
        self,
        url: str,
        title: str,
        *,
        published: str = "",
        summary: str = "",
        text: str = "",
        publisher: str = "",
        secondhand: bool = False,
    ) -> Item | None:
        """From plain text, or None unless `url` is a web page's. With `text`, that page is not fetched."""
        if not (link := web_link("", url)):
            return None
        lines = legible(filter(None, map(one_line, text[:MAX_TEXT_LENGTH].split("\n"))))
        return Item(
            url=link,
            title=shortened(legible_line(title), MAX_TITLE_LENGTH),
            source=self.source.name,
            publisher=shortened(one_line(publisher), MAX_PUBLISHER_LENGTH) or host_of(link),
            published=parse_date(published, ZoneInfo(self.source.timezone)),
            summary=shortened(legible_line(summary), MAX_SUMMARY_LENGTH),
            text="\n".join(lines),
            secondhand=secondhand,
            stands_alone=bool(lines) and not secondhand,
        )


def parameters_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def with_parameters(url: str, **parameters: str | int) -> str:
    """They replace any of the same name. The others stay as they are spelt."""
    parts = urlsplit(url)
    kept = [each for each in parts.query.split("&") if each and each.partition("=")[0] not in parameters]
    return parts._replace(query="&".join(filter(None, [*kept, urlencode(parameters)]))).geturl()
