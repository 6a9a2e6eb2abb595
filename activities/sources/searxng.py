"""Web search, through the JSON API of a SearXNG server."""

import json
import re
from urllib.parse import urlsplit

from activities.sources.arxiv import on_arxiv, without_version
from activities.sources.base import SourceKind, parameters_of, with_parameters
from activities.web.response import Response, refused, unavailable
from activities.web.text import one_line, plain_text, shortened
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.sources import Source
from briefing.sources import Listing

MAX_BYTES = 4 * 2**20

_QUERY_CHARACTERS = 200
_RESULTS_READ = 200
_LONGEST_LIST_OF_ENGINES = 500
# SearXNG takes a word that begins with one of these for an order: an engine, a language, a timeout or a redirect.
_ORDER = re.compile(r"(?<!\S)[!:<?-]+")


class Searxng(SourceKind):
    newest_first = False
    most_pages = 3  # Each page is a request to every engine, and engines suspend a server that asks for much.
    max_bytes = MAX_BYTES
    advice = {
        403: Phrase("SearXNG answers so until `json` is among its `search.formats`"),
        429: Phrase("SearXNG's limiter answers so to programs that are not on its `pass_ip` list"),
    }

    def address(self, page: int = 1) -> str:
        if not self.source.search:
            raise ValueError(Phrase("the kind {kind!r} needs `{key}`", self.source.kind_name, "search"))
        parts = urlsplit(self.source.url)
        url = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search").geturl()
        # No `time_range` is added: SearXNG leaves out, without a word, each engine that cannot filter by date.
        where = {"categories": "news"} if {"categories", "engines"}.isdisjoint(parameters_of(url)) else {}
        return with_parameters(url, q=self.source.search, format="json", **where, pageno=page)

    def parse(self, reply: Response) -> Listing:
        try:
            answer = json.loads(reply.body)
            results = answer["results"][:_RESULTS_READ]
            items = tuple(filter(None, map(self._result, results)))
            # A suspended engine is among them.
            engines = "; ".join(map(_name_and_cause, answer.get("unresponsive_engines") or ()))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise refused(Phrase("the answer is not SearXNG's JSON")) from None
        page = int(parameters_of(reply.asked_for).get("pageno", 1))
        down = shortened(one_line(engines), _LONGEST_LIST_OF_ENGINES)
        # The answer does not say which engines did reply, so with no result it may be that none did.
        if down and not results and page == 1:
            raise unavailable(Phrase("it found nothing, and these engines did not answer: {engines}", down))
        return Listing(
            items=items,
            gaps=(Phrase("these engines did not answer: {engines}", down),) if down else (),
            next_page=self.address(page + 1) if results else None,
        )

    def _result(self, result: dict[str, object]) -> Item | None:
        texts = {name: value for name, value in result.items() if isinstance(value, str)}
        url = texts.get("url", "")
        return self.item(
            without_version(url) if on_arxiv(url) else url,
            plain_text(texts.get("title", "")),
            published=texts.get("publishedDate", ""),
            summary=plain_text(texts.get("content", "")),
            secondhand=True,
        )


def _name_and_cause(engine: object) -> str:
    return ": ".join(map(str, engine)) if isinstance(engine, list) else str(engine)


def for_headline(server: str, headline: str) -> Source:
    """A search for other reports of a story. Unlike an editor's query, a headline may give SearXNG no orders."""
    words = one_line(_ORDER.sub("", headline[:_QUERY_CHARACTERS]))
    return Source(url=server, kind="searxng").model_copy(update={"search": words or "…"})
