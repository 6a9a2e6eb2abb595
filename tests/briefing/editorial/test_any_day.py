"""What holds for the rules together, whatever the day brings."""

import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefing.editorial.events.groups import group
from briefing.editorial.events.ranks import choose, rank
from briefing.editorial.events.stories import link, remember
from briefing.editorial.subject.gate import gate
from briefing.editorial.text import is_full_article
from briefing.editorial.topics.quoted import compose
from tests.briefing.editorial import reports as r

REPORTS = [r.BRIDGE, r.BRIDGE_RETOLD, r.BRIDGE_VOTE, r.COMET, r.BAKERY, r.RESERVOIR, r.RESERVOIR_RETOLD, r.LIBRARY]
LINES = st.sampled_from([line for report in REPORTS for line in report]) | st.text() | st.text('Aa1 .!“”"(|-。「水')


def edit(articles, about="Bridges; 水庫"):
    events = group(articles)
    known = [remember(event, articles) for event in events]
    ranked = rank(events, articles)
    selections = link(events, articles, known[:1]), gate(events, articles, about), choose(ranked, articles, 3)
    return events, known, selections, [compose(event, articles, known[0]) for event in ranked]


def day_of(reports):
    return r.day(**{f"n{n}": tuple(report) for n, report in enumerate(reports)})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(LINES, min_size=1, max_size=5), max_size=6), LINES)
def test_nothing_is_lost_every_quote_is_verbatim_and_order_does_not_matter(reports, about):
    articles = day_of(reports)
    events, _, selections, topics = result = edit(articles, about)

    assert sorted(url for event in events for url in event.urls) == sorted(articles)
    for selection in selections:
        assert sorted(r.ids([*selection.kept, *(each.event for each in selection.left_out)])) == sorted(r.ids(events))
    for sentence in (sentence for topic in topics for sentence in topic.sentences):
        assert sentence.text == sentence.quote
        assert sentence.quote in articles[sentence.url].text
    assert edit(dict(reversed(articles.items())), about) == result


def test_another_process_reaches_the_same_result():
    program = "from tests.briefing.editorial.test_any_day import *; print(ascii(edit(day_of(REPORTS))))"
    environment = os.environ | {"PYTHONHASHSEED": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.strip() == ascii(edit(day_of(REPORTS)))


@pytest.mark.parametrize("unit", ["word ", "a", "1,", ".", "“(", "A. ", " ", "\n", "水", " - "], ids=ascii)
def test_a_megabyte_of_one_thing_gives_nothing_to_quote(unit):
    text = unit * (1_000_000 // len(unit))
    *_, topics = edit(day_of([("", text), (text, text)]), about=text)
    assert {topic.sentences for topic in topics} == {()}
    assert is_full_article(text) is (unit in ("word ", "A. ", "水"))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(LINES | st.text("ab.:/*[]%-_1,h") | st.sampled_from(["n1.example", "cracks"]), max_size=4))
def test_any_rules_leave_each_article_in_one_place(rules):
    articles = day_of(REPORTS)
    selection = gate(group(articles), articles, None, include=rules[2:], exclude=rules[:2])
    events = [*selection.kept, *(each.event for each in selection.left_out)]
    assert sorted(url for event in events for url in event.urls) == sorted(articles)
