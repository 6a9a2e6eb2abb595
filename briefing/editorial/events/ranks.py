"""Which events matter most, and which of them make the edition."""

import datetime
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from briefing.editorial.events.diversity import RUNNERS_UP_READ, SAME_EVENT, Likeness
from briefing.editorial.events.independence import independent, originals, publisher_of
from briefing.editorial.events.kinds import Kind, is_news, kind_of
from briefing.editorial.topics.openings import states_its_news
from briefing.news import ON_SUBJECT, PLAINLY_ON_SUBJECT, Article, Event, LeftOut, Selection, remedy_by_example
from briefing.phrases import Phrase, joined
from briefing.phrases import count as counted

# One independent report is worth 1, three are worth 2 and seven are worth 3. Beside them:
RELEVANCE_WEIGHT = 1.0
REACH_WEIGHT = 0.25
FRESHNESS_WEIGHT = 0.1
PRIMARY_REPORTS = 3
"""A primary document counts as this many more reports. A publisher that has many in a day shares them out."""
LEAST_SURE = 0.25
"""What coverage counts for when the event barely passes, or a big story that brushes the subject would lead."""
UNCLEAR_NEWS_COST = 0.4
OPENINGS_READ = 50
"""A feature that opens with a scene makes a poor topic. Telling one is slow, so only the best events are read."""
FEW_ARTICLES = 20
"""With no more in a day, the editor chose the sources for the subject, and no event is too weak to be a topic."""
MOSTLY_OTHER_NEWS = 0.25
"""Where less of the day than this is on the subject, about half of what barely passes is a stray."""
BETTER_THAN_NOTHING = 0.6
"""The relevance from which the best of those is the topic of a day that has no other."""
HALF_LIFE = datetime.timedelta(hours=24)
UNDATED_FRESHNESS = 0.5
MOST_AGE_COST = 0.5
"""Less than a second report is worth. An event that is not the day's news loses at least half of this."""

_UNCLEAR = Phrase("None of its reports opens by stating its news under a plain headline.")
_BARELY = Phrase("It is only just on the subject.")


def rank(
    events: Sequence[Event], articles: Mapping[str, Article], weights: Mapping[str, float] = {}
) -> tuple[Event, ...]:
    """Best first, with `score` and `why_scored` set. `weights` are by the address of the source, and default to 1."""
    if not events:  # Finding the primary documents reads every article of the day.
        return ()
    newest = max((article.published for article in articles.values() if article.published), default=None)
    documents = {url: publisher_of(url) for url, article in articles.items() if kind_of(article) is Kind.PRIMARY}
    day = {url for url, article in articles.items() if not article.carried_since}  # A backlog is no part of the day.
    in_day, in_all = Counter(documents[url] for url in day & documents.keys()), Counter(documents.values())
    extra_reports = {url: PRIMARY_REPORTS / (in_day if url in day else in_all)[by] for url, by in documents.items()}
    scored = _best_first(_scored(event, articles, weights, extra_reports, newest) for event in events)
    has_strays = sum(url in day for event in events for url in event.urls) < MOSTLY_OTHER_NEWS * len(day)
    for place, event in enumerate(scored):
        weakness = _BARELY if has_strays and event.relevance < PLAINLY_ON_SUBJECT else ""
        if place < OPENINGS_READ and not any(url in documents or states_its_news(articles[url]) for url in event.urls):
            event, weakness = _scored(event, articles, weights, extra_reports, newest, unclear=True), _UNCLEAR
        scored[place] = event.model_copy(update={"weakness": weakness if len(day) > FEW_ARTICLES else ""})
    return tuple(_best_first(scored))


def age_cost(days: int) -> float:
    return MOST_AGE_COST * days / (days + 1)


def _best_first(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (-event.score, event.id))


def _scored(
    event: Event,
    articles: Mapping[str, Article],
    weights: Mapping[str, float],
    extra_reports: Mapping[str, float],
    newest: datetime.datetime | None,
    *,
    unclear: bool = False,
) -> Event:
    original = originals(event.urls, articles)
    news = {url: text for url, text in original.items() if is_news([url], articles)}
    weight_of = {url: weights.get(articles[url].source or "", 1.0) for url in event.urls}
    reports = [weight_of[url] for url in independent(news, weight_of)]
    named = counted(len(reports), "independent report")
    if set(reports) - {1}:
        weighted = Phrase(" at their sources' weights") if reports[1:] else Phrase(" at its source's weight")
        named = joined("", [named, weighted])
    extra = max(extra_reports.get(url, 0) * weight_of[url] for url in event.urls)
    publishers = len(set(map(publisher_of, event.urls)))
    parts = {
        named: math.log2(1 + sum(reports)),
        Phrase("a primary document"): math.log2(1 + extra / (1 + sum(reports))),
        Phrase("reaching {publishers}", counted(publishers, "publisher")): REACH_WEIGHT * (1 - 1 / publishers),
    }
    parts[Phrase("doubt that it is on the subject")] = -sum(parts.values()) * _doubt(event.relevance)
    parts[Phrase("relevance")] = RELEVANCE_WEIGHT * event.relevance
    latest = _latest(original, articles)
    freshness = 0.5 ** ((newest - latest) / HALF_LIFE) if newest and latest else UNDATED_FRESHNESS
    parts[Phrase("freshness")] = FRESHNESS_WEIGHT * freshness
    parts[Phrase("being {days} old", counted(event.age_days, "day"))] = -age_cost(event.age_days)
    parts[Phrase("an opening that does not state the news")] = -UNCLEAR_NEWS_COST * unclear

    score = round(sum(parts.values()), 6)
    shares = joined(", ", (Phrase("{worth:.2f} for {name}", worth, name) for name, worth in parts.items() if worth))
    why = Phrase("It scores {score:.2f}: {shares}.", score, shares)
    if copies := len(original) - len(set(original.values())):
        why = Phrase("{why} It has {articles} with another's text.", why, counted(copies, "article"))
    return event.model_copy(update={"score": score, "why_scored": why})


def _doubt(relevance: float) -> float:
    """The share of its coverage that an event loses. One that is plainly on the subject loses none."""
    short_by = (PLAINLY_ON_SUBJECT - relevance) / (PLAINLY_ON_SUBJECT - ON_SUBJECT)
    return (1 - LEAST_SURE) * min(1, max(0, short_by))


def _latest(original: Mapping[str, str], articles: Mapping[str, Article]) -> datetime.datetime | None:
    """When its newest text first appeared. A late copy does not make a story fresh."""
    first: dict[str, datetime.datetime] = {}
    for url, text in original.items():
        if time := articles[url].published:
            first[text] = min(time, first.get(text, time))
    return max(first.values(), default=None)


def choose(
    ranked: Sequence[Event], articles: Mapping[str, Article], count: int, *, asked_for: Collection[str] = ()
) -> Selection:
    """The first `count` events that are news and are different stories, or fewer when there are not that many.

    A weak event is no padding, though one that is likely on the subject is better than no draft. An event need be
    neither news nor strong if one of its articles is in `asked_for`.
    """
    likeness = Likeness(ranked[: count + RUNNERS_UP_READ], articles)
    chosen: list[Event] = []
    left_out = []
    for place, event in enumerate(ranked, start=1):
        is_asked_for = any(url in asked_for for url in event.urls)
        if not is_news(event.urls, articles) and not is_asked_for:
            reason: str = Phrase("It reads as opinion, a list, a guide or a round-up, and not as a news report.")
        elif event.weakness and not is_asked_for:
            reason = event.weakness
        elif len(chosen) >= count or place > count + RUNNERS_UP_READ:
            rank = Phrase("A runner-up: it ranked {place} of {ranked}.", place, len(ranked))
            reason = joined(" ", [rank, event.why_scored])
        elif twin := likeness.first_like(event, chosen, SAME_EVENT):
            reason = Phrase("The same story as event {twin}, which ranked higher.", twin.id)
        else:
            chosen.append(event)
            continue
        remedy = remedy_by_example(event) if reason == _BARELY else ""
        left_out.append(LeftOut(event=event, reason=reason, remedy=remedy))
    likely = (each for each in left_out if each.reason == _BARELY and each.event.relevance >= BETTER_THAN_NOTHING)
    if not chosen and (last_resort := next(likely, None)):
        chosen.append(last_resort.event)
        left_out.remove(last_resort)
    return Selection(kept=tuple(chosen), left_out=tuple(left_out))
