"""Which events matter most, and which of them make the edition."""

import datetime
from collections.abc import Mapping, Sequence

from briefing.editorial.profiles import SAME_STORY, Profile, dot, profile_of, sample_of, sharpened
from briefing.identity import host_of
from briefing.news import Article, Event, LeftOut, Selection

# A host is worth 1 and these add up to less, so they only order events that have as many hosts.
RELEVANCE_WEIGHT = 0.6
SIZE_WEIGHT = 0.25
FRESHNESS_WEIGHT = 0.1
HALF_LIFE = datetime.timedelta(hours=24)
UNDATED_FRESHNESS = 0.5
CONTENDERS = 200
"""How many events beyond those wanted are read, to stand in for twins and to show which terms are common."""


def rank(events: Sequence[Event], articles: Mapping[str, Article]) -> tuple[Event, ...]:
    """Best first, with `score` set. Its whole part is the number of hosts that report the event."""
    newest = max((article.published for article in articles.values() if article.published), default=None)
    scored = [event.model_copy(update={"score": _score(event, articles, newest)}) for event in events]
    return tuple(sorted(scored, key=lambda event: (-event.score, event.id)))


def _score(event: Event, articles: Mapping[str, Article], newest: datetime.datetime | None) -> float:
    hosts = len({host_of(url) for url in event.urls})
    size = 1 - 1 / len(event.urls)
    latest = max((time for url in event.urls if (time := articles[url].published)), default=None)
    freshness = 0.5 ** ((newest - latest) / HALF_LIFE) if newest and latest else UNDATED_FRESHNESS
    return round(hosts + RELEVANCE_WEIGHT * event.relevance + SIZE_WEIGHT * size + FRESHNESS_WEIGHT * freshness, 6)


def choose(ranked: Sequence[Event], articles: Mapping[str, Article], count: int) -> Selection:
    """The first `count` events that are different stories, or fewer when there are not that many."""
    contenders = ranked[: count + CONTENDERS]
    profiles = sharpened([profile_of(sample_of(event.urls, articles)) for event in contenders])
    chosen: list[tuple[Event, Profile]] = []
    left_out = []
    for place, event in enumerate(ranked):
        if len(chosen) >= count or place >= len(contenders):
            left_out.append(LeftOut(event=event, reason=f"A runner-up: it ranked {place + 1} of {len(ranked)}."))
        elif twin := next((other for other, its in chosen if dot(profiles[place], its) >= SAME_STORY), None):
            left_out.append(LeftOut(event=event, reason=f"The same story as event {twin.id}, which ranked higher."))
        else:
            chosen.append((event, profiles[place]))
    return Selection(kept=tuple(event for event, _ in chosen), left_out=tuple(left_out))
