"""The step that makes an article of a page. It is begun while pages are fetched, and finished by the next node."""

from hashlib import sha256

from activities.edition.journal import Step
from activities.edition.node import Node
from activities.web.articles import read_article
from briefing.failure import StepError
from briefing.news import Article, Item, Page
from briefing.phrases import Wording
from briefing.record import Record, Ref, Time
from briefing.sources.evidence import is_retracted


class Extraction(Record):
    item: Item
    page: Ref


class Extracted(Record):
    article: Ref
    fetched_at: Time
    page_text: str | None
    """A hash of the text, if it is the page's."""
    only_summary: Wording | None
    """Why, if there is no more than that."""
    retracted: bool = False


EXTRACT = Step[Extracted]("extract_article", 5, Extracted, forgets_outages=True)


async def extract_from(node: Node, page: Page, wanted: Extraction) -> Extracted:
    try:
        return await keep(node, await node.pool.run(read_article, page, wanted.item))
    except StepError as error:
        if error.failure.may_pass:  # Its parser was killed, so the next revision is to try again.
            node.produced.reusable = False
        raise


async def keep(node: Node, article: Article) -> Extracted:
    return Extracted(
        article=await node.journal.keep(article),
        fetched_at=article.fetched_at,
        page_text=sha256(article.text.encode()).hexdigest() if article.basis == "page" else None,
        only_summary=article.obstacle if article.basis == "summary" else None,
        retracted=is_retracted(article),
    )
