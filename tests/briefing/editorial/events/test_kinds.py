import pytest

from briefing.editorial.events.kinds import Kind, kind_of
from tests.briefing.editorial import reports as r

MUSINGS = (
    "Perhaps it's time that you asked what a river bridge is really for, beyond carrying lorries and commuters.",
    "I think the council has lost its way, and my neighbours on the east bank probably agree with me.",
) * 12
HOW_IT_WORKS = ("Concrete piers crack when water freezes inside them, and winter salt then rusts the steel.",) * 24
SOURCED = ("The council said on Monday that engineers had found cracks in two piers of the river bridge.",) * 24


def kind(headline, *lines, url="https://gazette.example/2026/story"):
    return kind_of(r.article((headline, *lines), url).model_copy(update={"text": "\n".join(lines)}))


@pytest.mark.parametrize(
    "headline",
    [
        "Opinion | The bridge must stay open",
        "Alderwick bridge live updates: councillors meet",
        "7 things to do while the bridge is shut",
        "The best kettle deals this week",
        "How to cross the river from June",
        "Podcast: the bridge that divided a town",
        "社論：水庫見底不能只怪天",
        "限水懶人包：哪些地區受影響",
    ],
)
def test_a_headline_can_name_a_form_that_is_not_news(headline):
    assert kind(headline, *r.BRIDGE[1:]) is Kind.NOT_NEWS


@pytest.mark.parametrize(
    "headline",
    [
        "9 injured as scaffolding falls",
        "Council debates how to pay for the bridge",
        "Court opinion backs the ferry company",
        "Review finds faults in two piers",
        "Video shows the moment that a pier cracked",
        "Will the bridge close?",
        "Brücke wird ab Juni gesperrt",
        "縣長直播說明限水措施",
    ],
)
def test_a_report_may_use_the_same_words(headline):
    assert kind(headline, *SOURCED) is Kind.REPORT


def test_the_section_of_an_address_counts_and_its_slug_does_not():
    assert kind(*r.BRIDGE, url="https://gazette.example/opinion/2026/bridge") is Kind.NOT_NEWS
    assert kind(*r.BRIDGE, url="https://gazette.example/news/opinion") is Kind.REPORT


def test_musings_and_explainers_are_told_by_their_style_but_not_from_a_few_lines():
    assert kind("A bridge too far", *MUSINGS) is Kind.NOT_NEWS
    assert kind("Why piers crack", *HOW_IT_WORKS) is Kind.NOT_NEWS
    assert kind("Why piers crack", HOW_IT_WORKS[0]) is Kind.REPORT
    assert kind("Frost cracks piers", *HOW_IT_WORKS) is Kind.REPORT


@pytest.mark.parametrize(
    "opening",
    [
        ("Tide tables for everyone", "We're happy to release our tide tables."),
        ("Tidewatch 2.4.0", "Charts load faster."),
        ("A hole in the ferry's booking site", "I discovered that any ticket could be read."),
    ],
)
def test_a_first_hand_announcement_is_news_however_chatty(opening):
    assert kind(*opening, *MUSINGS) is Kind.REPORT


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("https://arxiv.org/abs/0000.00000", "Piers crack."),
        ("https://www.courts.gov.uk/rulings/1", "The appeal fails."),
        ("https://lab.example/piers", "Piers crack in frost. We propose a sensor that hears it happen."),
        ("https://court.example/1", "The ferry company's licence is restored. It is so ordered."),
        ("https://lab.example/piers", "橋墩在低溫下容易開裂。本文提出一種監測方法。"),
    ],
)
def test_a_primary_document_is_told_by_its_host_or_its_form(url, text):
    assert kind("Why do piers crack?", text, url=url) is Kind.PRIMARY


def test_quoting_a_document_or_a_host_that_only_looks_official_makes_none():
    assert kind("Sensor hears piers crack", "“We propose a sensor,” the authors wrote.") is Kind.REPORT
    assert kind(*r.BRIDGE, url="https://news.go.com/a") is kind(*r.BRIDGE, url="https://gov.example/a") is Kind.REPORT
