import itertools

import pytest

from briefing.editorial import grouping
from briefing.editorial.grouping import group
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
    copies = {f"copy{n}": r.BRIDGE for n in range(3 * grouping.POSTINGS_PER_TERM)}
    assert grouped(r.day(**copies, other=r.COMET)) == expected(" ".join(copies), "other")


def test_articles_that_all_share_words_are_not_compared_pair_by_pair(monkeypatch):
    names = ["".join(letters) for letters in itertools.product("bcfhjklm", repeat=3)]
    reports = {name: (f"{name}a {name}o {name}u harbour", f"{name}a {name}o {name}u weather") for name in names}
    compared = []
    cosines = grouping._cosines
    monkeypatch.setattr(grouping, "_cosines", lambda vectors, pairs: compared.extend(pairs) or cosines(vectors, pairs))

    assert len(group(r.day(**reports))) == len(reports)
    assert 0 < len(compared) <= (grouping.NEIGHBOURS + 1) * len(reports)
