from datetime import timedelta

import pytest

from briefing.editorial.events.independence import publisher_of
from briefing.editorial.events.ranks import choose, independent_reports, rank
from briefing.editorial.text import simplified
from briefing.news import Event
from tests.briefing.editorial import reports as r


def test_two_hosts_outrank_one_however_prolific_and_fresh():
    urls = tuple(f"https://{host}/{n}" for host in ("busy.example", "www.busy.example") for n in range(5))
    articles = r.day(a=r.BRIDGE, b=r.BRIDGE_RETOLD) | {
        url: r.article(r.COMET, url, r.NOON + timedelta(days=2)) for url in urls
    }
    wide = r.event("a", "b").model_copy(update={"relevance": 0.7})
    ranked = rank([Event(id="busy", urls=urls), wide], articles)
    assert [(each.id, int(each.score)) for each in ranked] == [("a+b", 2), ("busy", 1)]


def test_with_as_many_hosts_relevance_comes_before_freshness_and_ids_break_ties():
    articles = r.day(a=r.BRIDGE, b=r.COMET, vague=r.BAKERY)
    articles[r.address("old")] = r.article(r.LIBRARY, r.address("old"), r.NOON - timedelta(days=1))
    events = [r.event("vague").model_copy(update={"relevance": 0.8}), r.event("old"), r.event("b"), r.event("a")]
    assert r.ids(rank(events, articles)) == ["a", "b", "old", "vague"]


def test_a_story_split_in_two_is_chosen_once():
    reports = {"bridge": r.BRIDGE, "again": r.BRIDGE_RETOLD, "comet": r.COMET, "bakery": r.BAKERY}
    selection = choose([r.event(name) for name in reports], r.day(**reports), 2)
    assert r.ids(selection.kept) == ["bridge", "comet"]
    assert [(each.event.id, each.reason) for each in selection.left_out] == [
        ("again", "The same story as event bridge, which ranked higher."),
        ("bakery", "A runner-up: it ranked 4 of 4."),
    ]


def test_a_thin_day_is_not_padded():
    assert r.ids(choose([r.event("a"), r.event("b")], r.day(a=r.BRIDGE, b=r.BRIDGE), 3).kept) == ["a"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://news.gazette.co.uk/a", "http://sport.gazette.co.uk/b", True),
        ("https://gazette.co.uk/", "https://herald.co.uk/", False),
        ("https://tides.substack.com/p/a", "https://comets.substack.com/p/a", False),
        ("http://127.0.0.2:8000/", "http://127.0.0.3:8000/", False),
        ("http://127.0.0.1:8000/", "http://127.0.0.1:8001/", False),
        ("http://localhost:8000/a", "http://localhost:8000/b", True),
    ],
)
def test_a_publisher_is_a_registered_domain(one, other, same):
    assert (publisher_of(one) == publisher_of(other)) is same


@pytest.mark.parametrize(
    ("reports", "count"),
    [
        ({}, 0),
        ({"a": r.BRIDGE, "b": r.BRIDGE_RETOLD}, 2),
        ({"a": r.BRIDGE, "b": ("Commuters face misery", "By our agency.", *r.BRIDGE[1:4]), "c": r.BRIDGE[:2]}, 1),
        ({"a": r.RESERVOIR, "b": ("水情告急", *map(simplified, r.RESERVOIR[1:])), "c": r.RESERVOIR_RETOLD}, 2),
        ({"news.a": r.BRIDGE, "local.a": r.BRIDGE_RETOLD}, 1),
        ({"wire.a": r.BRIDGE, "z.a": r.BRIDGE_RETOLD, "b": r.BRIDGE}, 2),
    ],
    ids=["none", "retold", "cut and retitled", "other script", "one publisher", "its own beside the agency's"],
)
def test_a_text_counts_once_and_so_does_a_publisher(reports, count):
    articles = r.day(**reports)
    assert independent_reports(articles, articles) == count


def test_copies_rank_below_two_reports_and_above_one_and_the_score_is_explained():
    articles = r.day(a=r.BRIDGE, b=r.BRIDGE_RETOLD, c=r.COMET, d=r.COMET, e=r.COMET, f=r.COMET, alone=r.BAKERY)
    ranked = rank([r.event("alone"), r.event(*"cdef"), r.event("a", "b")], articles)
    assert r.ids(ranked) == ["a+b", "c+d+e+f", "alone"]
    assert choose(ranked, articles, 1).left_out[0].reason == (
        "A runner-up: it ranked 2 of 3. It scores 1.84: 1.00 for 1 independent report, 0.55 for relevance, "
        "0.19 for reaching 4 publishers, 0.10 for freshness. It has 3 articles with another's text."
    )


@pytest.mark.parametrize(("weight", "order"), [(1, ["a+b", "c"]), (3, ["c", "a+b"])])
def test_a_report_counts_for_its_sources_weight(weight, order):
    feed, articles = "https://c.example/feed", r.day(a=r.BRIDGE, b=r.BRIDGE_RETOLD, c=r.COMET)
    articles[r.address("c")] = articles[r.address("c")].model_copy(update={"source": feed})
    assert r.ids(rank([r.event("a", "b"), r.event("c")], articles, {feed: weight})) == order


def test_a_bigger_story_that_only_brushes_the_subject_gives_way():
    articles = r.day(a=r.BRIDGE, b=r.BRIDGE_RETOLD, c=r.COMET, d=r.BAKERY)
    doubtful = [each.model_copy(update={"relevance": 0.0}) for each in (r.event("d"), r.event("a", "b"))]
    assert r.ids(rank([*doubtful, r.event("c")], articles)) == ["c", "a+b", "d"]


def test_a_late_copy_does_not_make_a_story_fresh():
    articles = r.day(late=r.COMET) | {r.address("a"): r.article(r.COMET, r.address("a"), r.NOON - timedelta(days=1))}
    assert "0.05 for freshness" in rank([r.event("a", "late")], articles)[0].why_scored
