"""How old an edition's events are. Some are not the day's news: they were carried, or listed late."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta

from briefing.news import Article, Event
from briefing.policy import Policy


def with_age(event: Event, articles: Mapping[str, Article], policy: Policy, day: date) -> Event:
    """An event is as old as its newest article. One from `lookback_hours` has no age, unless it was carried."""
    recent = datetime.combine(day, time(), policy.zone) - timedelta(hours=policy.lookback_hours)

    def day_of(article: Article) -> date:
        if article.published and article.published < recent:
            return article.published.astimezone(policy.zone).date()
        return article.carried_since or day

    return event.model_copy(update={"age_days": (day - max(day_of(articles[url]) for url in event.urls)).days})
