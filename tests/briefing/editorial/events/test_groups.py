import itertools

import numpy as np
import pytest

from briefing.editorial.events import linkage
from briefing.editorial.events.groups import group
from tests.briefing.editorial import reports as r


def grouped(articles):
    return {event.urls for event in group(articles)}


def expected(*groups):
    return {r.event(*names.split()).urls for names in groups}


@pytest.mark.parametrize(
    ("reports", "groups"),
    [
        ({}, []),
        ({"a": r.BRIDGE}, ["a"]),
        ({"a": r.BRIDGE, "b": r.BRIDGE_RETOLD}, ["a b"]),
        ({"a": r.BRIDGE, "b": r.COMET}, ["a", "b"]),
        ({"a": ("", ""), "b": ("", "...")}, ["a", "b"]),
    ],
    ids=["none", "one", "two alike", "two unlike", "two empty"],
)
def test_a_tiny_day_is_grouped(reports, groups):
    assert grouped(r.day(**reports)) == expected(*groups)


def test_a_day_may_mix_english_with_both_chinese_scripts():
    articles = r.day(a=r.BRIDGE, b=r.RESERVOIR, c=r.COMET, d=r.RESERVOIR_RETOLD, e=r.BRIDGE_RETOLD, f=r.LIBRARY)
    assert grouped(articles) == expected("a e", "b d", "c", "f")


def test_an_event_keeps_its_id_whatever_else_happened_that_day():
    (alone,) = group(r.day(a=r.BRIDGE, b=r.BRIDGE_RETOLD))
    assert alone in group(r.day(c=r.COMET, b=r.BRIDGE_RETOLD, a=r.BRIDGE))


def test_a_story_with_more_copies_than_the_index_holds_is_one_event():
    copies = {f"copy{n}": r.BRIDGE for n in range(3 * linkage.POSTINGS_PER_TERM)}
    assert grouped(r.day(**copies, other=r.COMET)) == expected(" ".join(copies), "other")


def test_articles_that_all_share_words_are_not_compared_pair_by_pair(monkeypatch):
    names = ["".join(letters) for letters in itertools.product("bcfhjklm", repeat=3)]
    reports = {name: (f"{name}a {name}o {name}u harbour", f"{name}a {name}o {name}u weather") for name in names}
    monkeypatch.setattr(linkage, "LARGEST_NEIGHBOURHOOD", 20)
    parts = linkage.neighbourhoods(linkage.vectors_of({"harbour": 1, name: 1} for name in names))

    assert len(group(r.day(**reports))) == len(reports)
    assert sorted(row for part in parts for row in part) == list(range(len(names)))
    assert max(map(len, parts)) <= 20


def clusters(cosines):
    return sorted(linkage.clusters(np.array(cosines), np.array(cosines), 0.25))


def test_a_likeness_that_joins_two_quiet_reports_does_not_join_two_events_of_a_crowded_story():
    assert clusters([[1, 0.36], [0.36, 1]]) == [[0, 1]]
    crowded = 0.36 + 0.3 * np.kron(np.eye(2), np.ones((3, 3))) + 0.34 * np.eye(6)
    assert clusters(crowded) == [[0, 1, 2], [3, 4, 5]]


def test_a_weak_likeness_can_join_an_event_but_cannot_begin_one():
    assert clusters([[1, 0.29], [0.29, 1]]) == [[0], [1]]
    assert clusters([[1, 0.5, 0.31], [0.5, 1, 0.31], [0.31, 0.31, 1]]) == [[0, 1, 2]]


def test_two_events_with_one_background_stay_apart():
    background = "Forged videos have spread fast, and victims of forged videos have had little help."
    bill = ("Senators pass bill that lets victims sue", "The Senate passed a bill on damages in court.", background)
    board = ("Watchdog faults Chatterly over takedowns", "Chatterly's watchdog wants quicker removal.", background)
    assert grouped(r.day(a=bill, b=board)) == expected("a", "b")


def test_copies_do_not_make_a_story_crowded():
    cosines = np.full((6, 6), 0.9)
    cosines[5, :] = cosines[:, 5] = 0.3
    np.fill_diagonal(cosines, 1)
    assert len(clusters(cosines)) == 1


def summaries(**reports):
    return {url: each.model_copy(update={"basis": "summary"}) for url, each in r.day(**reports).items()}


def test_a_summary_joins_its_event_or_other_summaries_or_stands_alone():
    short = summaries(c=r.BRIDGE_RETOLD[:2], d=r.BAKERY[:2], e=r.RESERVOIR[:2], f=r.RESERVOIR_RETOLD[:2], g=("", ""))
    assert grouped(r.day(a=r.BRIDGE, b=r.COMET) | short) == expected("a c", "b", "d", "e f", "g")


def test_summaries_that_name_two_events_do_not_join_them():
    both = {f"both{n}": (f"{r.COMET[0]}; {r.BAKERY[0]}", f"{r.COMET[1]} {r.BAKERY[1]}") for n in range(6)}
    assert len(grouped(r.day(a=r.COMET, b=r.BAKERY, **both))) == 1
    assert len(grouped(r.day(a=r.COMET, b=r.BAKERY) | summaries(**both))) == 2


def test_round_ups_do_not_join_two_events():
    both = (f"Weekly round-up: {r.COMET[0]}; {r.BAKERY[0]}", *r.COMET[1:], *r.BAKERY[1:])
    assert len(grouped(r.day(a=r.COMET, b=r.BAKERY, c=both, d=both, e=both))) == 2


def test_with_embeddings_an_event_joins_only_its_closest_in_the_other_script():
    angles = {r.BRIDGE[0]: 0.0, r.COMET[0]: 0.5, r.RESERVOIR[0]: 0.1, r.BAKERY[0]: 2.0, r.LIBRARY[0]: 3.0}

    def embed(texts):
        return np.array([(np.cos(angle := angles[text.split("\n")[0]]), np.sin(angle)) for text in texts])

    articles = r.day(a=r.BRIDGE, b=r.COMET, c=r.RESERVOIR, d=r.BAKERY, e=r.LIBRARY)
    assert {event.urls for event in group(articles, embed=embed)} == expected("a c", "b", "d", "e")
