"""What a carried article's page now says of its stored text. Nothing here fetches, and it runs in the pool."""

from collections.abc import Sequence

from activities.rechecks.readings import reading_of
from activities.web.articles import read_article
from activities.web.response import refused
from briefing.editorial.text import language_of, sentences
from briefing.news import Article, Item, Page
from briefing.phrases import Phrase
from briefing.sources.rechecks import ArticleReading, RecheckFinding, finding_in


def compare(item: Item, stored: Article, first_page: Page | None, page: Page) -> tuple[Article | None, str]:
    """The article as it now stands, or None if it is gone or retracted, with what the editor should know.

    Raises StepError if the page shows neither the article nor what has become of it.
    """
    then = reading_of(first_page, stored.url, stored.title) if first_page else ArticleReading(headline="", text="")
    before = then.model_copy(update={"headline": stored.title, "text": stored.text})
    # Which sentences will be quoted is not known yet.
    quotable = sentences(stored.text, language_of(stored.text))
    finding = finding_in(before, quotable, reading_of(page, stored.url, stored.title))
    if finding and finding.kind in ("retracted", "article_gone"):
        return None, finding.summary
    if item.stands_alone:  # Its page is not its text, and so can only cast doubt on it.
        return stored, Phrase("Its page no longer bears out all of its stored text.") if finding else ""

    # What the source said of it is as old as the stored text, so only the page can take that text's place.
    bare = {"title": _headline(stored, first_page, page), "text": "", "summary": "" if finding else item.summary}
    now = read_article(page, item.model_copy(update=bare))
    if now.obstacle and finding:
        return None, finding.summary
    if now.obstacle:
        raise refused(now.obstacle)
    if stored.basis == "feed" and not finding:  # The feed had more of it than the page shows.
        now = stored.model_copy(update={"title": now.title})
    remark = finding.summary if finding and finding.kind == "corrected" else ""
    return stored if (now.title, now.text) == (stored.title, stored.text) else now, remark


def notice_in_listing(
    item: Item, stored: Article, listed: Item, quotes: Sequence[str] = (), known: Sequence[str] = ()
) -> RecheckFinding | None:
    """A source may tell of a correction or a retraction that the page does not show, or change `quotes` of its own."""
    before = ArticleReading(headline=item.title, text=stored.text, remarks=(item.summary, item.text, *known))
    text = listed.text if stored.basis == "feed" else listed.summary
    remarks = (listed.summary, *listed.text.splitlines(), *listed.summary.splitlines())
    return finding_in(before, quotes, ArticleReading(headline=listed.title, text=text, remarks=remarks))


def _headline(stored: Article, first_page: Page | None, page: Page) -> str:
    """A feed's headline often differs from its page's, which is no correction."""
    headline = page.headline or page.title
    if first_page and first_page.headline:
        has_changed = headline != first_page.headline
    else:
        has_changed = stored.title.casefold() not in f"{page.title}\n{headline}".casefold()
    return headline if headline and has_changed else stored.title
