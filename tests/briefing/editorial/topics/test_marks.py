from datetime import UTC, date
from zoneinfo import ZoneInfo

import pytest

from briefing.editorial.text.days import relative_day
from briefing.editorial.topics.marks import stale_days, with_marks
from briefing.editorial.topics.quoted import compose
from briefing.run.inputs import SentenceEdit, TopicEdits
from tests.briefing.editorial import reports as r

ARTICLES = r.day(a=r.BRIDGE)
TOPIC = compose(r.event("a"), ARTICLES)


def skips(topic):
    return [each.after_skip for each in with_marks(topic, ARTICLES, UTC).sentences]


def edited(index, text):
    edit = SentenceEdit(original=TOPIC.sentences[index], index=index, text=text)
    return TopicEdits(id=TOPIC.id, urls=TOPIC.urls, sentences=(edit,)).applied_to(TOPIC, ARTICLES)


def test_dropping_a_sentence_marks_a_skip_only_between_two_that_stay():
    assert skips(TOPIC) == [False] * 4
    assert skips(edited(1, None)) == [False, True, False]
    assert skips(edited(0, None)) == skips(edited(3, None)) == [False] * 3


def test_text_that_was_left_out_of_the_evidence_is_a_skip():
    first = TOPIC.sentences[0].quote
    articles = {
        url: each.model_copy(update={"text": each.text.replace(first, f"{first}\n[…]")})
        for url, each in ARTICLES.items()
    }
    assert [each.after_skip for each in with_marks(TOPIC, articles, UTC).sentences] == [False, True, False, False]


def test_what_is_not_one_quotation_has_no_skip():
    assert not any(skips(edited(1, "Many cross it.")))
    assert not any(skips(edited(1, None).model_copy(update={"written_by": "some-model"})))


def test_a_topic_with_no_marks_is_stored_as_it_was_before_there_were_any():
    stored = TOPIC.model_dump()
    assert set(stored["sources"][0]) == {"url", "title", "publisher"}
    assert set(stored["sentences"][0]) == {"text", "quote", "url", "edited", "translations"}


def test_a_source_is_dated_in_the_domains_time_zone():
    assert with_marks(TOPIC, ARTICLES, ZoneInfo("Pacific/Auckland")).sources[0].date == date(2026, 3, 3)
    undated = {url: each.model_copy(update={"published": None}) for url, each in ARTICLES.items()}
    assert with_marks(TOPIC, undated, UTC).sources[0].date is None


def test_a_relative_day_is_stale_on_any_day_but_its_sources():
    articles = r.day(a=("星橋圖書館新館今日開幕", *r.LIBRARY[1:]))
    topic = with_marks(compose(r.event("a"), articles), articles, UTC)
    assert list(stale_days(topic, date(2026, 3, 2))) == []
    assert list(stale_days(topic, date(2026, 3, 3))) == [
        f"“{topic.title}” says “{word}”, which was written on 2026-03-02" for word in ("今日", "今天")
    ]


@pytest.mark.parametrize(
    ("sentence", "word"),
    [
        ("Today the bridge closed.", "Today"),
        ("The bridge closed last night.", "last night"),
        ("The mayor told Alderwick Today that it would close.", ""),
        ("“We close it today,” the mayor said on Monday.", ""),
        ("縣長今受訪表示將限水。", "今"),
        ("縣府明天起限水。", "明天"),
        ("縣長今（2）日表示，昨天（1日）已開會。", ""),
        ("今年至今未下雨，縣長說明天氣仍乾。", ""),
    ],
)
def test_which_words_depend_on_the_day_of_writing(sentence, word):
    assert relative_day(sentence) == word
