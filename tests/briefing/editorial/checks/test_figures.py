from decimal import Decimal

import pytest

from briefing.editorial.checks.dates import dates_in
from briefing.editorial.checks.figures import figures_in


@pytest.mark.parametrize(
    ("value", "unit", "forms"),
    [
        (1200, "", "1,200|1200|１２００|twelve hundred|one thousand two hundred|一千二百|一千二人|1.2k"),
        (1200000, "", "1.2 million|1,200,000|12,00,000|1.2m people|120万|120萬|一百二十万|1.2 mln"),
        (120000000, "", "1.2億|1亿2000万|一亿两千万|1.2个亿|120 million"),
        (12, "", "twelve|Twelve|a dozen|十二人|12th|twelfth"),
        (105, "", "a hundred and five|一百零五"),
        (21, "", "twenty-one|twenty-first|二十一"),
        (24, "", "two dozen|2 dozen"),
        (250000, "", "two hundred and fifty thousand|二十五万"),
        (500000, "", "half a million|五十万"),
        (35000, "", "三点五万|三万五|3万5千|3万5000"),
        (35, "%", "35%|35 percent|35 per cent|３５％|百分之三十五|百分之35|三成五"),
        (67, "%", "two-thirds of it|三分之二"),
        (75, "%", "three quarters of it|四分之三"),
        (20, "%", "a fifth more than planned|五分之一"),
        (3, "point", "3 percentage points|3個百分點|三个百分点"),
        (3500000000, "dollar", "$3.5bn|US$3.5 billion|3.5 billion dollars|USD 3.5b|35億美元"),
        (5000000, "sterling", "£5m|500万英镑"),
        (200, "Taiwan dollar", "NT$200|新台幣200元|200元新臺幣"),
        (5, "km", "5km|5 kilometres|五公里|5千米"),
        (5, "metre", "5m high|5公尺"),
    ],
)
def test_a_figure_is_read_by_its_value(value, unit, forms):
    for form in forms.split("|"):
        assert [(each.value, each.unit) for each in figures_in(form) if each.firm] == [(Decimal(value), unit)], form


@pytest.mark.parametrize(
    "text",
    [
        "One of the first to go, on March 3 at 9:30 p.m.",
        "Thousands fled, and several hundred stayed.",
        "The G7 discussed COVID-19 in the third quarter.",
        "一些四川百姓十分担心，万一第三方不同意，千万不要统一行动。",
        "數十人週三在九龍的零售店外等了三五天。",
    ],
)
def test_idioms_names_and_dates_are_not_figures(text):
    assert [each.written for each in figures_in(text) if each.firm] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 to 5 million euros", [(3000000, "euro"), (5000000, "euro")]),
        ("10-15%", [(10, "%"), (15, "%")]),
        ("3至5萬人", [(30000, ""), (50000, "")]),
        ("减少85%至2亿港元", [(85, "%"), (200000000, "Hong Kong dollar")]),
        ("two ten-year terms", [(2, ""), (10, "year")]),
        ("共12，300人离开", [(12, ""), (300, "")]),
    ],
)
def test_neighbouring_numbers_share_only_what_a_range_shares(text, expected):
    assert [(each.value, each.unit) for each in figures_in(text)] == expected


@pytest.mark.parametrize(
    "forms",
    [
        "March 3|3 March|Mar. 3rd|the 3rd of March|2026-03-03|消息,3月3日|萬一3月3日|三月三號",
        "Sunday|星期日|週日|禮拜天",
        "9:30 p.m.|9.30pm|21:30|晚上9點半|21时30分",
        "yesterday|昨天|昨日",
    ],
)
def test_a_date_is_read_by_its_parts(forms):
    assert len({when.parts for form in forms.split("|") for [when] in [dates_in(form)]}) == 1


def test_a_verb_or_a_person_is_no_month():
    assert dates_in("Minister May said that 3 may march, and 20 may not. May we march 5 miles?") == []
