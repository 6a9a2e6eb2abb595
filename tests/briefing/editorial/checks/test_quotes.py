import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefing.editorial.checks import locate_quote

TEXT = (
    "The mayor said: “We won’t close the  café bridge.”\nAbout 14,000 vehicles cross it at a cost of $3.5 million, "
    "and the unsafe piers are now here to stay. Prices moved by -4 points in the week.\n"
    "縣府表示，「水庫蓄水量只剩１８％」，共有一百二十萬人受影響。"
)


@pytest.mark.parametrize(
    ("quote", "span"),
    [
        ("We won't close the café bridge.", "We won’t close the  café bridge."),
        ("we won't close the cafe\u0301 bridge", "We won’t close the  café bridge"),
        ('"About 14,000 vehicles cross it."', "About 14,000 vehicles cross it"),
        ("“about 14,000\nvehicles cross it”.", "About 14,000 vehicles cross it"),
        ('café bridge." About 14,000', "café bridge.”\nAbout 14,000"),
        ('縣府表示, "水庫蓄水量只剩 18%"', "縣府表示，「水庫蓄水量只剩１８％」"),
        ("「共有一百二十萬人受影響。」", "共有一百二十萬人受影響。"),
    ],
)
def test_typography_is_forgiven_and_the_span_is_the_articles_own(quote, span):
    assert locate_quote(quote, TEXT) == span


@pytest.mark.parametrize(
    "quote",
    [
        "",
        '" . "',
        "vehicles cross it",
        "水庫蓄水量",
        "About 41,000 vehicles cross it",
        "About 14000 vehicles cross it",
        "About 14,000 Vehicles cross it",
        "About 14,000 ... at a cost",
        "unsafe piers are nowhere to stay",
        "safe piers are now here",
        "4,000 vehicles cross it",
        "000 vehicles cross it",
        "at a cost of $3",
        "at a cost of $3.",
        "at a cost of $3.5",
        "mayor said: “We won",
        "4 points in the week",
        "二十萬人受影響。縣府",
        "百二十萬人受影響",
        "表示，「水庫蓄水量只剩１",
        "县府表示，「水库蓄水量只剩１８％」",
    ],
)
def test_anything_else_is_no_quote(quote):
    assert locate_quote(quote, TEXT) is None


def test_a_match_inside_a_word_does_not_hide_a_later_one():
    text = "The unsafe piers were shut. Safe piers were shut too."
    assert locate_quote("safe piers were shut", text) == "Safe piers were shut"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, len(TEXT)), st.integers(0, 80), st.text(max_size=2))
def test_what_is_found_is_verbatim(start, length, noise):
    assert (locate_quote(noise + TEXT[start : start + length], TEXT) or "") in TEXT
