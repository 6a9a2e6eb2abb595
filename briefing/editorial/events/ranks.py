"""Which events matter most, and which of them make the edition."""

import datetime
from collections.abc import Mapping, Sequence

from briefing.editorial.events.independence import independent, independent_reports, originals, publisher_of
from briefing.editorial.text.profiles import SAME_STORY, Profile, dot, profile_of, sample_of, sharpened
from briefing.news import Article, Event, LeftOut, Selection
from briefing.phrases import Phrase, joined
from briefing.phrases import count as counted

__all__ = ["choose", "independent_reports", "rank"]

# An independent report is worth 1 and these add up to less, so they only order events that have as many.
RELEVANCE_WEIGHT = 0.55
REACH_WEIGHT = 0.25
DEPTH_WEIGHT = 0.09
FRESHNESS_WEIGHT = 0.1
SURELY_RELEVANT = 0.7
"""Below this its reports count for less, or a big story that only brushes the subject would lead the edition."""
LEAST_SURE = 0.25
HALF_LIFE = datetime.timedelta(hours=24)
UNDATED_FRESHNESS = 0.5
CONTENDERS = 200
"""How many events beyond those wanted are read, to stand in for twins and to show which terms are common."""


def rank(
    events: Sequence[Event], articles: Mapping[str, Article], weights: Mapping[str, float] = {}
) -> tuple[Event, ...]:
    """Best first, with `score` and `why_scored` set. `weights` are by the address of the source, and default to 1."""
    newest = max((article.published for article in articles.values() if article.published), default=None)
    scored = [_scored(event, articles, weights, newest) for event in events]
    return tuple(sorted(scored, key=lambda event: (-event.score, event.id)))


def _scored(
    event: Event, articles: Mapping[str, Article], weights: Mapping[str, float], newest: datetime.datetime | None
) -> Event:
    original = originals(event.urls, articles)
    weight_of = {url: weights.get(articles[url].source or "", 1.0) for url in event.urls}
    reports = [weight_of[url] for url in independent(original, weight_of)]
    weighted = (
        ""
        if set(reports) == {1}
        else Phrase(" at their sources' weights")
        if reports[1:]
        else Phrase(" at its source's weight")
    )
    publishers, texts = len(set(map(publisher_of, event.urls))), len(set(original.values()))
    latest = _latest(original, articles)
    freshness = 0.5 ** ((newest - latest) / HALF_LIFE) if newest and latest else UNDATED_FRESHNESS
    sureness = min(1.0, max(LEAST_SURE, (event.relevance / SURELY_RELEVANT) ** 2))
    parts = {
        joined("", [counted(len(reports), "independent report"), weighted]): sum(reports),
        Phrase("doubt that it is on the subject"): -sum(reports) * (1 - sureness),
        Phrase("relevance"): RELEVANCE_WEIGHT * event.relevance,
        Phrase("reaching {publishers}", counted(publishers, "publisher")): REACH_WEIGHT * (1 - 1 / publishers),
        counted(texts, "different text"): DEPTH_WEIGHT * (1 - 1 / texts),
        Phrase("freshness"): FRESHNESS_WEIGHT * freshness,
    }
    score = round(sum(parts.values()), 6)
    shares = joined(", ", (Phrase("{worth:.2f} for {name}", worth, name) for name, worth in parts.items() if worth))
    why = Phrase("It scores {score:.2f}: {shares}.", score, shares)
    if copies := len(original) - texts:
        why = Phrase("{why} It has {articles} with another's text.", why, counted(copies, "article"))
    return event.model_copy(update={"score": score, "why_scored": why})


def _latest(original: Mapping[str, str], articles: Mapping[str, Article]) -> datetime.datetime | None:
    """When its newest text first appeared. A late copy does not make a story fresh."""
    first: dict[str, datetime.datetime] = {}
    for url, text in original.items():
        if time := articles[url].published:
            first[text] = min(time, first.get(text, time))
    return max(first.values(), default=None)


def choose(ranked: Sequence[Event], articles: Mapping[str, Article], count: int) -> Selection:
    """The first `count` events that are different stories, or fewer when there are not that many."""
    contenders = ranked[: count + CONTENDERS]
    profiles = sharpened([profile_of(sample_of(event.urls, articles)) for event in contenders])
    chosen: list[tuple[Event, Profile]] = []
    left_out = []
    for place, event in enumerate(ranked):
        if len(chosen) >= count or place >= len(contenders):
            rank = Phrase("A runner-up: it ranked {place} of {ranked}.", place + 1, len(ranked))
            left_out.append(LeftOut(event=event, reason=joined(" ", [rank, event.why_scored])))
        elif twin := next((other for other, its in chosen if dot(profiles[place], its) >= SAME_STORY), None):
            left_out.append(
                LeftOut(event=event, reason=Phrase("The same story as event {twin}, which ranked higher.", twin.id))
            )
        else:
            chosen.append((event, profiles[place]))
    return Selection(kept=tuple(event for event, _ in chosen), left_out=tuple(left_out))
