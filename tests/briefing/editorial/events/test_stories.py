import itertools
from datetime import date, timedelta

import pytest

from briefing.editorial.events.stories import KnownEvent, link, remember
from briefing.news import PublishedTopic
from tests.briefing.editorial import reports as r

TOPICS = {"old": PublishedTopic(day=date(2026, 3, 1), title="Bridge may close", text="")}


def published(name, report):
    known = remember(r.event(name), r.day(**{name: report}))
    return KnownEvent.model_validate_json(known.model_dump_json())


def linked(report, *known):
    return link([r.event("today")], r.day(today=report), known, topics=TOPICS)


def runs(selection):
    return [each.follows for each in selection.kept if not each.doubt]


@pytest.mark.parametrize(
    ("before", "today"),
    [
        (r.BRIDGE, r.BRIDGE),
        (r.BRIDGE, ("Commuters face misery", *r.BRIDGE[1:])),
        (r.BRIDGE, (r.BRIDGE[0], "Republished by permission.", "Join 40,000 newsletter readers.", *r.BRIDGE[1:])),
    ],
    ids=["copy", "new headline", "a notice first"],
)
def test_the_same_text_again_is_left_out_and_the_reason_names_the_topic(before, today):
    selection = linked(today, published("old", before))
    assert selection.kept == ()
    assert [each.reason for each in selection.left_out] == [
        "It repeats “Bridge may close” of 2026-03-01, with no new facts."
    ]


@pytest.mark.parametrize(
    ("before", "today"), [(r.BRIDGE, r.BRIDGE_RETOLD), (r.BRIDGE_RETOLD, r.BRIDGE), (r.RESERVOIR, r.RESERVOIR_RETOLD)]
)
def test_a_retelling_does_not_run(before, today):
    assert runs(linked(today, published("old", before))) == []


@pytest.mark.parametrize(("before", "today"), [(r.BRIDGE, r.BRIDGE_VOTE), (r.RESERVOIR, r.RESERVOIR_RAIN)])
def test_a_development_follows_what_was_published(before, today):
    assert runs(linked(today, published("comet", r.COMET), published("old", before))) == ["old"]


def test_a_changed_figure_in_the_headline_is_a_development():
    before, today = (
        (f"Crumbwell bakery recalls {count} loaves", r.BAKERY[1].replace("9,000", count), *r.BAKERY[2:])
        for count in ("9,000", "50,000")
    )
    assert runs(linked(today, published("old", before))) == ["old"]


def test_a_development_is_kept_even_beside_a_copy_of_the_old_story():
    articles = r.day(copy=r.BRIDGE, vote=r.BRIDGE_VOTE)
    assert runs(link([r.event("copy", "vote")], articles, [published("old", r.BRIDGE)])) == ["old"]


@pytest.mark.parametrize("today", [r.BRIDGE_RETOLD, r.BRIDGE_VOTE], ids=["first facts", "later facts"])
def test_a_story_that_ran_twice_is_remembered_whole(today):
    assert runs(linked(today, published("first", r.BRIDGE), published("second", r.BRIDGE_VOTE))) == []


def test_another_story_passes_untouched():
    assert linked(r.COMET, published("old", r.BRIDGE), KnownEvent(id="blank")).kept == (r.event("today"),)


def test_the_fingerprint_of_a_large_event_is_small():
    words = ("".join(letters) for letters in itertools.product("bcfhjklm", repeat=5))
    reports = {f"n{n}": tuple(" ".join(itertools.islice(words, 12)) for _ in range(40)) for n in range(30)}
    assert len(remember(r.event(*reports), r.day(**reports)).model_dump_json()) < 5000


def test_a_copy_of_one_article_is_recognised_even_when_it_was_unlike_the_rest_of_its_event():
    reports = {f"n{n}": r.BRIDGE for n in range(8)} | {"stray": r.COMET}
    assert linked(r.COMET, remember(r.event(*reports), r.day(**reports))).kept == ()


def test_a_notice_that_heads_every_page_of_a_site_does_not_link_its_stories():
    notice = ("Readers fund us.", "Please donate.")
    before, today = ((report[0], *notice, *report[1:]) for report in (r.BRIDGE, r.COMET))
    assert linked(today, published("old", before)).kept == (r.event("today"),)


def test_a_summary_of_a_published_article_is_recognised_however_unlike_its_event():
    reports = {f"n{n}": r.BRIDGE for n in range(8)} | {"stray": r.COMET}
    summary = r.article((r.COMET[0], "Amateur astronomers at the Fern…"), r.address("today"))
    articles = {summary.url: summary.model_copy(update={"basis": "summary"})}
    assert link([r.event("today")], articles, [remember(r.event(*reports), r.day(**reports))]).kept == ()


def test_an_agency_update_with_a_new_top_on_the_old_text_is_a_development():
    assert runs(linked((*r.BRIDGE_VOTE[:2], *r.BRIDGE[1:]), published("old", r.BRIDGE))) == ["old"]


def test_a_doubtful_event_is_kept_and_its_doubt_names_the_topic():
    (kept,) = linked(r.BRIDGE_RETOLD, published("old", r.BRIDGE)).kept
    assert kept.follows == "old"
    assert kept.doubt.startswith("It may only retell “Bridge may close” of 2026-03-01: ")


def test_an_explainer_is_doubted_however_new_its_words():
    explainer = (f"What to know: {r.BRIDGE_VOTE[0]}", *r.BRIDGE_VOTE[1:])
    (kept,) = linked(explainer, published("old", r.BRIDGE)).kept
    assert "explainer" in kept.doubt


def test_one_odd_wording_among_retellings_does_not_make_them_a_development():
    articles = r.day(one=r.BRIDGE_RETOLD, two=r.BRIDGE_RETOLD, odd=r.BRIDGE_VOTE)
    (kept,) = link([r.event("one", "two", "odd")], articles, [published("old", r.BRIDGE)]).kept
    assert kept.doubt


def test_when_an_article_came_out_decides_nothing():
    known = [published("old", r.BRIDGE)]
    for report in (r.BRIDGE_RETOLD, r.BRIDGE_VOTE):
        times = (None, r.NOON, r.NOON + timedelta(days=30))
        days = [{r.address("today"): r.article(report, r.address("today"), time)} for time in times]
        assert len({link([r.event("today")], articles, known) for articles in days}) == 1


def test_a_fingerprint_of_the_first_release_still_tells_a_copy_from_a_development():
    stored = published("old", r.RESERVOIR).model_dump(
        include={"id", "profile", "term_hashes", "sentence_hashes", "turns"}
    )
    known = KnownEvent.model_validate(stored)
    assert linked(r.RESERVOIR, known).kept == ()
    assert runs(linked(r.RESERVOIR_RETOLD, known)) == []
    assert runs(linked(r.RESERVOIR_RAIN, known)) == ["old"]


def test_a_copy_is_left_out_though_it_comes_to_its_point_beyond_what_is_remembered():
    def feature(n):
        scene = (f"Gulls wheeled over pier {n}, at minute {minute}." for minute in range(20))
        return (f"Alderwick {n}00 bridge cracked", *scene, f"The bridge will shut on Friday, said councillor {n}.")

    reports = {f"n{n}": feature(n) for n in range(1, 13)}
    known = remember(r.event(*reports), r.day(**reports))
    assert linked(feature(1), known).kept == ()
