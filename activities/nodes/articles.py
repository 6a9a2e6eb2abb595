"""The step that reads an article from its page. It is `extract_evidence`'s, and the fetch gives it a head start."""

from hashlib import sha256

from activities.node import Node
from activities.steps import Step
from activities.web.pages import read_article
from briefing.news import Article, Item, Page
from briefing.record import Record, Ref, Time


class Extraction(Record):
    item: Item
    page: Ref


class Extracted(Record):
    article: Ref
    fetched_at: Time
    page_text: str | None
    """A hash of the text, if it is the page's."""
    only_summary: str | None
    """Why, if there is no more than that."""


EXTRACT = Step[Extracted]("extract_article", 3, Extracted)


async def extract_from(node: Node, page: Page, wanted: Extraction) -> Extracted:
    return await keep(node, await node.pool.run(read_article, page, wanted.item))


async def keep(node: Node, article: Article) -> Extracted:
    return Extracted(
        article=await node.journal.keep(article),
        fetched_at=article.fetched_at,
        page_text=sha256(article.text.encode()).hexdigest() if article.basis == "page" else None,
        only_summary=article.obstacle if article.basis == "summary" else None,
    )
