"""The kinds of source that are read at their own address."""

from collections.abc import Sequence

from activities.sources.base import SourceKind
from activities.sources.feeds import parse_feed
from activities.sources.list_pages import parse_list_page
from activities.sources.sitemaps import SitemapIndex, parse_sitemap
from activities.web.response import Response
from briefing.phrases import Phrase
from briefing.sources import Listing


class Feed(SourceKind):
    """RSS, Atom, JSON Feed or a sitemap, whichever the reply is."""

    version = 4

    def parse(self, reply: Response, shelved: Sequence[str] | None = None) -> Listing | SitemapIndex:
        return parse_sitemap(reply, self.source) or parse_feed(reply, self.source, shelved)


class ListPage(SourceKind):
    version = 4

    def address(self) -> str:
        if not self.source.select:
            raise ValueError(Phrase("the kind {kind!r} needs `{key}`", self.source.kind_name, "select"))
        return super().address()

    def parse(self, reply: Response) -> Listing:
        assert self.source.select
        return parse_list_page(reply, self.source, self.source.select)
