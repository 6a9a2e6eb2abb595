"""Articles to events."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from briefing.editorial.events import linkage
from briefing.editorial.text import han_characters, is_unspaced
from briefing.editorial.text.meaning import Embed, counterparts
from briefing.editorial.text.profiles import TITLE_CHARACTERS, term_counts
from briefing.news import Article, Event


class _Script(NamedTuple):
    cut: float
    """The least mean cosine at which two groups are one event."""
    summaries_cut: float
    """The same among summaries, where one stock phrase such as 如何看待 is much of what two have."""
    headline_weight: int
    character_weight: int = 0
    """Of each character of the headline alone, since headlines shorten words to one: 俄 for 俄羅斯."""


SPACED = _Script(cut=0.24, summaries_cut=0.22, headline_weight=8)
UNSPACED = _Script(cut=0.13, summaries_cut=0.18, headline_weight=16, character_weight=4)
"""Pairs of characters overlap less than words do."""

SUMMARY_SHARE = 0.9
"""Of the cut, for a summary to join an event. A few lines have fewer terms to share."""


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


def event_id(urls: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(urls).encode(errors="replace")).hexdigest()[:12]


def _within(script: _Script, urls: Sequence[str], articles: Mapping[str, Article]) -> list[list[str]]:
    """Full articles make the events, and only then does each summary pick one, so that none can link two."""
    vectors = linkage.vectors_of(_counts(articles[url], script) for url in urls)

    def clustered(rows: list[int], cut: float) -> list[list[int]]:
        return [[rows[at] for at in members] for members in linkage.clusters(vectors[rows], cut)] if rows else []

    groups = clustered([row for row, url in enumerate(urls) if articles[url].basis != "summary"], script.cut)
    summaries = [row for row, url in enumerate(urls) if articles[url].basis == "summary"]
    cut = SUMMARY_SHARE * script.cut
    homes = linkage.nearest(vectors[summaries], linkage.means(vectors, groups), cut) if summaries and groups else {}
    for at, home in homes.items():
        groups[home].append(summaries[at])
    groups += clustered([row for at, row in enumerate(summaries) if at not in homes], script.summaries_cut)
    return [[urls[row] for row in members] for members in groups]


def _counts(article: Article, script: _Script) -> Counter[str]:
    counts = term_counts(article, script.headline_weight)
    counts.update(han_characters(article.title[:TITLE_CHARACTERS]) * script.character_weight)
    return counts
