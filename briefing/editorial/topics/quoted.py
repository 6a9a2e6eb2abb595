"""A topic made of the opening of an event's best report, under one of the event's headlines."""

from collections import Counter
from collections.abc import Mapping, Sequence

from briefing.edition import Citation, Sentence, Topic
from briefing.editorial.events.kinds import Kind, kind_of
from briefing.editorial.events.stories import KnownEvent, Told
from briefing.editorial.text import figures, language_of, sentences, terms
from briefing.editorial.text.planted import is_planted
from briefing.editorial.text.profiles import body_of, sample_of
from briefing.editorial.topics.excerpts import terms_in
from briefing.editorial.topics.headlines import headline_of, plainness, title_from
from briefing.editorial.topics.openings import Opening, Report, openings_of, report_of
from briefing.editorial.topics.quotable import READ_CHARACTERS
from briefing.news import Article, Event

READ_ARTICLES = 24
BORROWED_TITLE = 0.6
"""The share of another report's headline that the topic must bear out for that to be the title."""


def compose(event: Event, articles: Mapping[str, Article], earlier: KnownEvent | None = None) -> Topic:
    """The opening of the event's best report. `earlier` is what the event follows, so that it leads with the new."""
    urls = tuple(sorted(event.urls))
    full = [url for url in urls if articles[url].basis != "summary"]
    fresh = [url for url in full if not articles[url].carried_since]  # An older report may tell of an earlier stage.
    language, sample = _in_one_language(sample_of(fresh or full or urls, articles, READ_ARTICLES))
    reports = [report_of(article) for article in sample]
    best = max(openings_of(reports, Told([earlier] if earlier else [])), key=lambda each: each.merit, default=None)
    quoted, excerpt = (best.report.article.url, best.sentences) if best else ("", ())
    return Topic(
        id=event.id,
        title=_title(best, reports) if best else next(filter(None, (each.headline for each in reports)), ""),
        language=language,
        urls=urls,
        sources=_citations(urls, articles),
        sentences=tuple(Sentence(text=each.text, quote=each.text, url=quoted) for each in excerpt),
    )


def with_any_opening(topic: Topic, articles: Mapping[str, Article]) -> Topic:
    """For an event that an editor wants though none of its sentences would do: the first of its longest article."""
    longest = max((articles[url] for url in topic.urls), key=lambda article: len(article.text))
    lines = [each for each in sentences(body_of(longest)[:READ_CHARACTERS]) if not is_planted(each)][:2]
    if topic.sentences or not lines:
        return topic
    opening = tuple(Sentence(text=line, quote=line, url=longest.url) for line in lines)
    return topic.model_copy(update={"title": topic.title or lines[0], "sentences": opening})


def retold(topic: Topic, event: Event, articles: Mapping[str, Article]) -> Topic:
    """The same text, of an event that has gained or lost articles. A title goes with the headline that it was."""
    sources, title = _citations(event.urls, articles), topic.title
    if any(title in each.title for each in topic.sources) and not any(title in each.title for each in sources):
        first = topic.sentences[0]
        title = (first.url in event.urls and headline_of(articles[first.url])) or first.text
    return topic.model_copy(update={"id": event.id, "title": title, "urls": event.urls, "sources": sources})


def _citations(urls: Sequence[str], articles: Mapping[str, Article]) -> tuple[Citation, ...]:
    return tuple(
        Citation(url=url, title=headline_of(articles[url]) or url, publisher=articles[url].publisher) for url in urls
    )


def _title(opening: Opening, reports: Sequence[Report]) -> str:
    """The report's own headline, unless the topic bears out a plainer one."""
    said = terms_in(opening.sentences)
    titles = [title_from(opening.report.headline, said)]
    for report in reports:
        title = title_from(report.headline, said)
        own = frozenset(terms(title))
        is_borne_out = own and len(own & said) >= BORROWED_TITLE * len(own) and figures(title) <= said
        if is_borne_out and kind_of(report.article) is not Kind.NOT_NEWS:
            titles.append(title)
    return max(titles, key=plainness) or opening.sentences[0].text


def _in_one_language(articles: Sequence[Article]) -> tuple[str, list[Article]]:
    """The language that most of the articles are in, and those articles."""
    languages = [language_of(article.text) for article in articles]
    votes = Counter(languages)
    language = max(sorted(votes), key=lambda each: (each != "und", votes[each]))
    return language, [article for article, its in zip(articles, languages, strict=True) if its == language]
