import subprocess
import sys

import pytest

from briefing.editorial.text import figures, is_full_article, sentences, terms


@pytest.mark.parametrize(
    ("text", "full"),
    [("word " * 50, True), ("word " * 49, False), ("字" * 100, True), ("字，" * 99, False), ("- " * 200, False)],
    ids=["50 words", "49 words", "100 characters", "99 characters", "punctuation"],
)
def test_a_full_article_has_fifty_words_or_a_hundred_chinese_characters(text, full):
    assert is_full_article(text) is full


def test_sentences_end_at_stops_and_paragraphs_but_not_at_abbreviations():
    text = 'A heading\nThe U.S. team met at 5 p.m. Monday. "We won. Easily," the coach said.'
    assert sentences(text) == ["A heading", "The U.S. team met at 5 p.m. Monday.", '"We won. Easily," the coach said.']


@pytest.mark.parametrize("dot", "．﹒․.‧·・•")
def test_the_dot_in_a_foreign_name_ends_no_sentence(dot):
    found = [f"縣府向艾倫{dot}沃德公司購買水車。", f"董事長約翰{dot}K{dot}沃德將來訪。"]
    assert sentences("".join(found)) == found


def test_a_writer_may_end_every_sentence_with_that_dot():
    assert sentences("水庫已經見底．縣府開始限水．") == ["水庫已經見底．", "縣府開始限水．"]


def test_a_chinese_sentence_may_begin_with_a_digit():
    assert sentences("水庫見底。3月起限水。") == ["水庫見底。", "3月起限水。"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the hearings closed", "A hearing is closing"),
        ("U.S. companies", "US company"),
        ("nine of 1,200", "9 in 1200"),
        ("圖書館開幕", "图书馆开幕"),
    ],
)
def test_other_forms_of_the_same_words_have_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_dates_and_times_are_not_figures():
    assert figures("On March 2, 2026 at 9:30, 3月2日, twelve boats carried 1,400 people") == {"12", "1400"}


def test_reading_and_checking_text_loads_no_numerical_library():
    program = (
        "import sys, briefing.editorial.checks, briefing.editorial.events.stories; sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
