"""A topic made of sentences quoted from an event's articles, under one of their headlines."""

from collections import Counter
from collections.abc import Mapping, Sequence

from briefing.edition import Citation, Sentence, Topic
from briefing.editorial.events.stories import KnownEvent, Told
from briefing.editorial.text import figures, language_of, terms
from briefing.editorial.text.profiles import sample_of
from briefing.editorial.topics.additions import Draft, draft_from
from briefing.editorial.topics.headlines import headline_of, plainness, title_from
from briefing.editorial.topics.leads import Anchor, Report, anchors_among, report_of
from briefing.news import Article, Event

READ_ARTICLES = 24
TRIED_LEADS = 6
OWN_TITLE = 1.2
BORROWED_TITLE = 0.5
"""The share of another report's headline that the topic must bear out for that to be the title."""


def compose(event: Event, articles: Mapping[str, Article], known: KnownEvent | None = None) -> Topic:
    """A lead that says what happened, then sentences that each add something. `known` is what the event follows."""
    urls = tuple(sorted(event.urls))
    full = [url for url in urls if articles[url].basis != "summary"]
    language, sample = _in_one_language(sample_of(full or urls, articles, READ_ARTICLES))
    reports = [report_of(article) for article in sample]
    told = Told([known] if known else [])
    drafts = [(anchor, draft_from(anchor, reports, told)) for anchor in anchors_among(reports, told)[:TRIED_LEADS]]
    best = max(drafts, key=lambda each: _merit(*each), default=None)
    return Topic(
        id=event.id,
        title=_title(*best, reports) if best else next(filter(None, (each.headline for each in reports)), ""),
        language=language,
        urls=urls,
        sources=tuple(
            Citation(url=url, title=headline_of(articles[url]) or url, publisher=articles[url].publisher)
            for url in urls
        ),
        sentences=tuple(
            Sentence(text=each.text, quote=each.text, url=each.url) for each in (best[1].sentences if best else ())
        ),
    )


def _merit(anchor: Anchor, draft: Draft) -> float:
    """A fine lead makes a poor topic if nothing can follow it, or if what its headline promises is never told."""
    headline = frozenset(terms(anchor.report.headline))
    return anchor.merit * (2 + min(draft.worth, 1.0)) * (0.5 + len(headline & draft.said) / max(len(headline), 1))


def _title(anchor: Anchor, draft: Draft, reports: Sequence[Report]) -> str:
    """The plainest headline that the lead bears out. The anchor's own needs the least support, and wins a tie."""
    merits: dict[str, float] = {}
    for report in sorted(reports, key=lambda each: each is not anchor.report):
        title = title_from(report.headline, draft.said)
        own = frozenset(terms(title))
        borne_out = (len(own & anchor.lead.terms) + len(own & draft.said)) / 2
        merit = plainness(title) * (1 + borne_out) / (4 + len(own)) ** 0.7
        if title and report is anchor.report:
            merits[title] = OWN_TITLE * merit
        elif own and borne_out >= BORROWED_TITLE * len(own) and figures(title) <= draft.said:
            merits.setdefault(title, merit)
    return max(merits, key=merits.__getitem__, default=anchor.lead.text)


def _in_one_language(articles: Sequence[Article]) -> tuple[str, list[Article]]:
    """The language that most of the articles are in, and those articles."""
    languages = [language_of(article.text) for article in articles]
    votes = Counter(languages)
    language = max(sorted(votes), key=lambda each: (each != "und", votes[each]))
    return language, [article for article, its in zip(articles, languages, strict=True) if its == language]
