"""Older events beside the day's own: their age, their rank and their date."""

from datetime import UTC, timedelta

import pytest

from briefing.editorial.events.ranks import FEW_ARTICLES, rank
from briefing.editorial.topics.marks import stale_days, with_marks
from briefing.editorial.topics.quoted import compose
from briefing.news import Event
from briefing.policy import Policy
from briefing.run.ages import with_age
from tests.briefing.editorial import reports as r

DAY = r.NOON.date()


def article(report, url, days_old=0, *, carried=False, dated=True):
    found = r.article(report, url, r.NOON - timedelta(days_old) if dated else None)
    return found.model_copy(update={"carried_since": DAY - timedelta(days_old) if carried else None})


def events_of(articles):
    policy = Policy(sources=["https://gazette.example/feed"])
    return [with_age(Event(id=url, urls=(url,)), articles, policy, DAY) for url in articles]


def by_url(*articles):
    return {each.url: each for each in articles}


@pytest.mark.parametrize(
    ("days_old", "how", "age"),
    [(2, {}, 0), (3, {}, 3), (1, {"carried": True}, 1), (5, {"carried": True, "dated": False}, 5)],
)
def test_what_is_carried_or_older_than_the_lookback_has_an_age(days_old, how, age):
    articles = by_url(article(r.BRIDGE, r.address("a"), days_old, **how))
    assert [each.age_days for each in events_of(articles)] == [age]


def test_the_newer_of_two_like_events_leads_though_it_has_no_date():
    articles = by_url(
        article(r.BRIDGE, r.address("a"), 9, carried=True),
        article(r.BRIDGE, r.address("b"), 8, carried=True),
        article(r.BRIDGE, r.address("c"), 1, carried=True),
        article(r.BRIDGE, r.address("d"), dated=False),
    )
    assert r.ids(rank(events_of(articles), articles)) == [r.address(name) for name in "dcba"]


def test_a_backlog_changes_no_score_or_weakness_of_the_days_own_events():
    feature = ("A morning at the quay", "It was still dark.", "Gulls circled.")
    today = by_url(article(r.COMET, "https://arxiv.org/abs/2603.1"), article(feature, r.address("feature")))
    papers = [article(r.COMET, f"https://arxiv.org/abs/2602.{n}", 6, carried=True) for n in range(FEW_ARTICLES)]
    everything = today | by_url(*papers)
    ranked = rank(events_of(everything), everything)
    assert tuple(each for each in ranked if each.id in today) == rank(events_of(today), today)
    assert ranked[0].id == "https://arxiv.org/abs/2603.1"


def test_an_undated_article_is_shown_with_the_day_that_found_it():
    articles = by_url(article(r.LIBRARY, r.address("a"), 5, carried=True, dated=False))
    topic = with_marks(compose(r.event("a"), articles), articles, UTC)
    (warning,) = stale_days(topic, DAY)
    assert topic.sources[0].date == DAY - timedelta(5)
    assert "今天" in warning
