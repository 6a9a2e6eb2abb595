"""Sets an article as it was quoted against its page and its source's listing as they are. It runs in the pool.

Each is compared with its own earlier self. So words that came from a feed are never looked for on a page.
"""

from typing import get_args

from activities.rechecks.carried import notice_in_listing
from activities.rechecks.readings import reading_of
from briefing.news import Item, Page
from briefing.run.rechecks import Baseline, Comparison, Discrepancy, PageNow, Witness
from briefing.sources.rechecks import ArticleReading, FindingKind, RecheckFinding, finding_in, shows_whole_article


def compare(then: Baseline, listed: Item | None, page: PageNow) -> Comparison:
    article, quotes = then.article, then.quotation.quotes
    before = _reading_then(then)
    seen: dict[Witness, RecheckFinding | None] = {}
    if page == "gone" and then.had_a_page:
        seen["page"] = finding_in(before, quotes, page)
    elif isinstance(page, Page):
        now = reading_of(page, article.url, article.title)
        if article.basis == "page":
            finding = finding_in(before, quotes, now)
        else:
            finding = _notice_on_unquoted_page(then, before, now)
        if finding or shows_whole_article(before, now):
            seen["page"] = finding
    if listed:
        stored, own = (article.model_copy(update={"text": ""}), ()) if article.basis == "page" else (article, quotes)
        # A notice that the page had already is no news when the feed catches up.
        known = (before.headline, before.text, *before.remarks)
        seen["listing"] = notice_in_listing(then.item, stored, listed, own, known)
    found = [
        Discrepancy(**dict(then.quotation), keys=then.keys, listed=listed, witness=witness, finding=finding)
        for witness, finding in seen.items()
        if finding and finding.fingerprint not in then.quotation.answered
    ]
    found.sort(key=lambda each: get_args(FindingKind).index(each.finding.kind))
    return Comparison(found=tuple(found), witnesses=frozenset(seen))


def _reading_then(then: Baseline) -> ArticleReading:
    article = then.article
    if then.page is None:
        return ArticleReading(headline=article.title, text=article.text)
    reading = reading_of(then.page, article.url, article.title)
    if article.basis != "page":
        return reading
    return reading.model_copy(update={"headline": article.title, "text": article.text})


def _notice_on_unquoted_page(then: Baseline, before: ArticleReading, now: ArticleReading) -> RecheckFinding | None:
    """If the page was never read, a correction on it may be older than the words that were quoted."""
    finding = finding_in(before, (), now.model_copy(update={"may_be_substitute": False}))
    return finding if finding and (then.page or finding.kind == "retracted") else None
