from datetime import timedelta

from briefing.editorial.ranking import choose, rank
from briefing.news import Event
from tests.briefing.editorial import reports as r


def test_two_hosts_outrank_one_however_relevant_prolific_and_fresh():
    urls = tuple(f"https://{host}/{n}" for host in ("busy.example", "www.busy.example") for n in range(5))
    articles = r.day(a=r.BRIDGE, b=r.BRIDGE_RETOLD) | {
        url: r.article(r.COMET, url, r.NOON + timedelta(days=2)) for url in urls
    }
    wide = r.event("a", "b").model_copy(update={"relevance": 0.0})
    ranked = rank([Event(id="busy", urls=urls), wide], articles)
    assert [(each.id, int(each.score)) for each in ranked] == [("a+b", 2), ("busy", 1)]


def test_with_as_many_hosts_relevance_comes_before_freshness_and_ids_break_ties():
    articles = r.day(a=r.BRIDGE, b=r.COMET, vague=r.BAKERY)
    articles[r.address("old")] = r.article(r.LIBRARY, r.address("old"), r.NOON - timedelta(days=1))
    events = [r.event("vague").model_copy(update={"relevance": 0.5}), r.event("old"), r.event("b"), r.event("a")]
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
