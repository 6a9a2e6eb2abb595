"""An edition as a bare asyncio script: Nightdesk's own fetching, extraction and rules, with nothing stored.

With nothing to commit between fetching a page and reading it, the two overlap, and a page crosses to the pool once.
"""

import asyncio
import time

from activities.sources.listings import getter, parse_listing, terms_for
from activities.web.articles import read_article
from activities.web.client import Web
from activities.web.pages import read_page
from activities.web.pool import Pool
from activities.web.response import MAX_PAGE_BYTES, Response
from activities.web.terms import Terms
from bench import remote
from briefing.news import Article, Item
from briefing.policy.sources import Source


def article_in(response: Response, item: Item) -> Article:
    return read_article(read_page(response), item)


class Script:
    def __init__(self, web: Web, pool: Pool) -> None:
        self._web, self._pool = web, pool

    async def draft(self, feeds: list[str], about: str) -> dict[str, float]:
        # Not at the top, because the pool's children import this module.
        from briefing.editorial.events import groups, ranks
        from briefing.editorial.subject import gate
        from briefing.editorial.topics import quoted

        started = time.perf_counter()
        read = await asyncio.gather(*(self._read(Source(url=url)) for url in feeds))
        articles = {article.url: article for each in read for article in each}
        extracted = time.perf_counter()
        events = gate.gate(groups.group(articles), articles, about).kept
        chosen = ranks.choose(ranks.rank(events, articles), articles, 3).kept
        topics = [quoted.compose(event, articles, None) for event in chosen]
        return {
            "to_articles": extracted - started,
            "to_draft": time.perf_counter() - started,
            "articles": len(articles),
            "topics": len(topics),
        }

    async def _read(self, source: Source) -> list[Article]:
        response = await getter(self._web.get, allow_private=True)(source.url, terms_for(source))
        listing = await self._pool.run(parse_listing, response, source)
        return await asyncio.gather(*map(self._article, listing.items))

    async def _article(self, item: Item) -> Article:
        page = await self._web.get(item.url, allow_private=True, max_bytes=MAX_PAGE_BYTES, terms=Terms(crawling=True))
        return await self._pool.run(article_in, page, item)


async def main() -> None:
    async with Web() as web, Pool() as pool:
        await remote.serve(Script(web, pool))


if __name__ == "__main__":
    from bench import bare  # Under the name by which the pool's children can find `article_in`.

    asyncio.run(bare.main())
