from datetime import timedelta

import pytest

from briefing.editorial.events.independence import independent_reports, publisher_of
from briefing.editorial.events.ranks import choose, rank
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
    assert r.ids(ranked) == ["a+b", "busy"]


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
        "A runner-up: it ranked 2 of 3. It scores 2.29: 1.00 for 1 independent report, "
        "0.19 for reaching 4 publishers, 1.00 for relevance, 0.10 for freshness. It has 3 articles with another's text."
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


def widely_told(relevance, outlets):
    articles = r.day(**{f"o{n}": (r.BRIDGE[0], f"Witness {n} saw crack {n + 10}.") for n in range(outlets)})
    return Event(id="wide", urls=tuple(articles), relevance=relevance), articles


@pytest.mark.parametrize(("relevance", "first"), [(0.52, "c"), (0.7, "wide")])
def test_size_does_not_make_up_for_barely_passing_and_a_plain_story_is_not_docked(relevance, first):
    wide, articles = widely_told(relevance, 6)
    plain = r.event("c").model_copy(update={"relevance": 0.75})
    ranked = rank([wide, plain], articles | r.day(c=r.COMET))
    assert ranked[0].id == first
    assert "doubt" not in ranked[0].why_scored


@pytest.mark.parametrize(("papers", "outlets", "first"), [(1, 3, "paper0"), (1, 5, "wide"), (10, 2, "wide")])
def test_a_primary_document_beats_a_few_retellings_unless_its_publisher_has_many(papers, outlets, first):
    wide, articles = widely_told(1.0, outlets)
    urls = [f"https://arxiv.org/abs/{n}" for n in range(papers)]
    articles |= {url: r.article(r.COMET, url) for url in urls}
    ranked = rank([wide, *(Event(id=f"paper{n}", urls=(url,)) for n, url in enumerate(urls))], articles)
    assert ranked[0].id == first
    assert all(("a primary document" in each.why_scored) is (each.id != "wide") for each in ranked)


def test_what_is_not_news_takes_no_place_unless_it_is_asked_for():
    articles = r.day(a=(f"Opinion: {r.BRIDGE[0]}", *r.BRIDGE[1:]), b=r.COMET, c=r.BRIDGE_RETOLD)
    events = [r.event("a"), r.event("b")]
    selection = choose(events, articles, 3)
    assert r.ids(selection.kept) == ["b"]
    assert "not as a news report" in selection.left_out[0].reason
    assert r.ids(choose(events, articles, 3, asked_for=[r.address("a")]).kept) == ["a", "b"]
    (with_a_report,) = choose(rank([r.event("a", "c")], articles), articles, 3).kept
    assert "1 independent report," in with_a_report.why_scored


FEATURE = ("Inside the last rope works", "It was still dark when she lit the stove.", "Her hands were cold.")


def test_a_feature_that_never_states_its_news_comes_after_a_plain_report():
    ranked = rank([r.event("a"), r.event("b")], r.day(a=FEATURE, b=r.COMET))
    assert r.ids(ranked) == ["b", "a"]
    assert "does not state the news" in ranked[1].why_scored


def test_a_weak_event_is_no_padding_unless_the_day_has_few_articles():
    articles = r.day(feature=FEATURE, barely=r.BAKERY, plain=r.COMET)
    weak = [r.event("feature"), r.event("barely").model_copy(update={"relevance": 0.65})]
    assert len(choose(rank([*weak, r.event("plain")], articles), articles, 3).kept) == 3
    articles |= r.day(**{f"other{n}": r.BRIDGE for n in range(20)})
    assert r.ids(choose(rank(weak, articles), articles, 3).kept) == ["barely"]
    assert not choose(rank(weak[:1], articles), articles, 3).kept
    assert not choose(rank([weak[1].model_copy(update={"relevance": 0.55})], articles), articles, 3).kept
    ranked = rank([*weak, r.event("plain")], articles)
    selection = choose(ranked, articles, 3)
    assert r.ids(selection.kept) == ["plain"]
    assert {each.event.id: each.reason for each in selection.left_out} == {
        "feature": "None of its reports opens by stating its news under a plain headline.",
        "barely": "It is only just on the subject.",
    }
    assert r.ids(choose(ranked, articles, 3, asked_for=[r.address("feature")]).kept) == ["plain", "feature"]


def test_a_late_copy_does_not_make_a_story_fresh():
    articles = r.day(late=r.COMET) | {r.address("a"): r.article(r.COMET, r.address("a"), r.NOON - timedelta(days=1))}
    assert "0.05 for freshness" in rank([r.event("a", "late")], articles)[0].why_scored


def test_barely_passing_is_no_weakness_where_much_of_the_day_is_on_the_subject():
    articles = r.day(**{f"o{n}": r.BRIDGE for n in range(21)})
    wide = Event(id="wide", urls=tuple(articles), relevance=0.55)
    assert rank([wide], articles)[0].weakness == ""
    articles |= r.day(**{f"other{n}": r.COMET for n in range(70)})
    assert rank([wide], articles)[0].weakness == "It is only just on the subject."
