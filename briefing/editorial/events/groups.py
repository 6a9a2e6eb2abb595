"""Articles to events."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from briefing.editorial.events import linkage
from briefing.editorial.events.kinds import Kind, kind_of
from briefing.editorial.events.linkage import Matrix
from briefing.editorial.text import han_characters, is_unspaced, terms
from briefing.editorial.text.meaning import Embed, counterparts
from briefing.editorial.text.profiles import TITLE_CHARACTERS, body_of, term_counts
from briefing.news import Article, Event, event_id


class _Script(NamedTuple):
    cut: float
    """The least mean likeness at which two groups are one event."""
    headline_weight: int
    character_weight: int = 0
    """Of each character of the headline alone, since headlines shorten words to one: 俄 for 俄羅斯."""


SPACED = _Script(cut=0.255, headline_weight=8)
UNSPACED = _Script(cut=0.155, headline_weight=16, character_weight=4)
"""Pairs of characters overlap less than words do."""

ECHO_WEIGHT = 0.3
ECHO_CHARACTERS = 1000
"""Part of two articles' likeness is how much of each one's headline the other has near its top. Reports of different
events share their background, but not what their headlines say."""
SUMMARY_SHARE = 0.9
"""Of the cut, for a summary to join an event. A few lines have fewer terms to share."""
NOT_NEWS_SHARE = 1.15
"""The same for a guide or a comment, which is often on an event's theme and seldom tells of it."""


def group(articles: Mapping[str, Article], *, embed: Embed | None = None) -> tuple[Event, ...]:
    """Every article in exactly one event. Events are ordered by their first URL.

    With `embed`, an event in Chinese can join one in English.
    """
    urls: dict[_Script, list[str]] = {SPACED: [], UNSPACED: []}
    for url, article in sorted(articles.items()):
        urls[UNSPACED if is_unspaced(f"{article.title[:200]} {article.text[:1000]}") else SPACED].append(url)
    spaced, unspaced = (_within(script, urls[script], articles) for script in (SPACED, UNSPACED))
    for one, other in counterparts(spaced, unspaced, articles, embed) if embed else ():
        spaced[one], unspaced[other] = spaced[one] + unspaced[other], []
    groups = sorted(tuple(sorted(members)) for members in spaced + unspaced if members)
    return tuple(Event(id=event_id(members), urls=members) for members in groups)


def _within(script: _Script, urls: Sequence[str], articles: Mapping[str, Article]) -> list[list[str]]:
    own = [articles[url] for url in urls]
    texts = linkage.vectors_of(_counts(article, script) for article in own)
    tops = linkage.vectors_of(
        dict.fromkeys(terms(text), 1)
        for article in own
        for text in (article.title[:TITLE_CHARACTERS], f"{article.title[:TITLE_CHARACTERS]}\n{_top(article)}")
    )
    # Squares of a unit vector add up to 1, so these are each term's share of its headline.
    headlines, mentions = tops[::2].power(2), tops[1::2].sign()
    groups = []
    for rows in linkage.neighbourhoods(texts):
        cosines = (texts[rows] @ texts[rows].T).toarray()
        echoes = (headlines[rows] @ mentions[rows].T).toarray()
        events = _events(script, [own[row] for row in rows], cosines, echoes)
        groups += [[urls[rows[at]] for at in event] for event in events]
    return groups


def _events(script: _Script, articles: Sequence[Article], cosines: Matrix, echoes: Matrix) -> list[list[int]]:
    """Full reports make the events. Only then does each summary or round-up pick one, so that none can link two."""
    likeness = (1 - ECHO_WEIGHT) * cosines + ECHO_WEIGHT * (echoes + echoes.T) / 2

    def clustered(rows: list[int]) -> list[list[int]]:
        among = np.ix_(rows, rows)
        groups = linkage.clusters(likeness[among], cosines[among], script.cut)
        return [[rows[at] for at in members] for members in groups]

    is_report = [article.basis != "summary" and kind_of(article) is not Kind.NOT_NEWS for article in articles]
    events = clustered(np.flatnonzero(is_report).tolist())
    to_events = [likeness[members].mean(axis=0) for members in events]
    alone = []
    for row in np.flatnonzero(np.logical_not(is_report)).tolist():
        fits = [to_event[row] for to_event in to_events]
        share = SUMMARY_SHARE if articles[row].basis == "summary" else NOT_NEWS_SHARE
        if max(fits, default=0) >= share * script.cut:
            events[np.argmax(fits)].append(row)
        else:
            alone.append(row)
    return events + clustered(alone)


def _top(article: Article) -> str:
    return body_of(article)[:ECHO_CHARACTERS]


def _counts(article: Article, script: _Script) -> Counter[str]:
    counts = term_counts(article, script.headline_weight)
    counts.update(han_characters(article.title[:TITLE_CHARACTERS]) * script.character_weight)
    return counts
