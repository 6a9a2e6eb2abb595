import pytest

from briefing.editorial.composing import compose
from briefing.editorial.headlines import headline_of
from briefing.editorial.memory import remember
from briefing.editorial.quotable import quotable_sentences
from tests.briefing.editorial import reports as r


def composed(known=None, **reports):
    return compose(r.event(*reports), r.day(**reports), known)


def texts(topic):
    return [sentence.text for sentence in topic.sentences]


def quotable(text):
    return [each.text for each in quotable_sentences(r.article((r.BRIDGE[0], text)))]


def test_a_topic_leads_with_what_happened_and_adds_facts_from_each_source():
    topic = composed(a=r.BRIDGE, b=r.BRIDGE_RETOLD)
    assert (topic.id, topic.title, topic.language) == ("a+b", r.BRIDGE[0], "en")
    assert [source.url for source in topic.sources] == list(topic.urls) == [r.address("a"), r.address("b")]
    assert texts(topic)[0] == r.BRIDGE[1]
    assert len(topic.sentences) == 4
    assert {sentence.url for sentence in topic.sentences} == set(topic.urls)


def test_a_fact_that_both_sources_give_is_told_once():
    told = " ".join(texts(composed(a=r.BRIDGE[:3], b=r.BRIDGE_RETOLD[:3])))
    assert (told.count("14,000"), told.count("two piers")) == (1, 1)


def test_a_chinese_topic_is_quoted_in_its_sources_order():
    topic = composed(a=r.RESERVOIR)
    assert (topic.language, texts(topic)) == ("zh-TW", list(r.RESERVOIR[1:]))


def test_a_topic_keeps_to_the_language_of_most_of_its_sources():
    topic = composed(a=r.RESERVOIR_RETOLD, b=(*r.RESERVOIR, r.BRIDGE[1]), c=r.RESERVOIR, d=r.BRIDGE)
    assert (topic.language, topic.title, len(topic.sources)) == ("zh-TW", r.RESERVOIR[0], 4)
    assert set(texts(topic)) == set(r.RESERVOIR[1:])


def test_a_follow_up_leads_with_what_is_new():
    known = remember(r.event("old"), r.day(old=r.BRIDGE))
    topic = composed(known, copy=r.BRIDGE, vote=r.BRIDGE_VOTE)
    assert (topic.title, texts(topic)[0]) == r.BRIDGE_VOTE[:2]


def test_an_article_with_nothing_to_quote_gives_no_sentences():
    assert composed(a=("Bridge news", "Home", "Share this", "Subscribe to our newsletter for more.")).sentences == ()


@pytest.mark.parametrize(
    "sentence",
    [
        f"{r.BRIDGE[0]}.",
        "The bridge over the river seen from the east bank",
        "and the piers will be rebuilt over the summer.",
        "Engineers found that the piers of the bridge were...",
        "Sign up for the morning briefing on the bridge.",
        "The mayor, left, inspects the bridge with an engineer.",
        "Traffic crosses the river bridge in Alderwick, March 2, 2026.",
        "The mayor said, “The bridge is safe for now.",
        "“The bridge is safe for the time being,” he said.",
        "The bridge is safe for the time being, she said.",
        "But the piers will have to be rebuilt in any case.",
        "This would leave the east bank cut off for months.",
        "Nobody would want you to cross the bridge now.",
        "圖為青嵐水庫乾涸的庫底與裸露的舊橋。",
        "對此，縣政府表示將在下週公布限水方案。",
        "他表示，縣政府將在下週公布限水方案。",
        "局長說：「縣政府將在下週公布限水方案。",
    ],
)
def test_what_an_editor_would_strike_is_not_quoted(sentence):
    assert quotable(sentence) == []


@pytest.mark.parametrize(
    ("dateline", "sentence"),
    [
        ("", "The mayor said she would inspect the bridge herself."),
        ("", "“We will rebuild the bridge,” the mayor told the council."),
        ("", "Der Rat hat die Brücke für den Verkehr gesperrt."),
        ("ALDERWICK (Wirepost) - ", r.BRIDGE[2]),
        ("ALDERWICK/FERNHOLLOW — ", r.BRIDGE[2]),
        ("（星橋社記者青嵐2日電）", r.RESERVOIR[1]),
        ("星橋社青嵐3月2日電 ", r.RESERVOIR[1]),
    ],
)
def test_a_whole_sentence_is_quoted_without_its_dateline(dateline, sentence):
    assert quotable(dateline + sentence) == [sentence]


@pytest.mark.parametrize(
    ("title", "headline"),
    [
        ("Council weighs closing the bridge - The Gazette", "Council weighs closing the bridge"),
        ("Council weighs closing the bridge | Local News | Gazette", "Council weighs closing the bridge"),
        ("Gazette | BREAKING: Bridge  to\nclose", "Bridge to close"),
        ("Bridge may close – and soon", "Bridge may close – and soon"),
        (
            "Council weighs closing the bridge - Shopkeepers fear",
            "Council weighs closing the bridge - Shopkeepers fear",
        ),
        ("【快訊】青嵐水庫蓄水量跌破兩成｜星橋日報", "青嵐水庫蓄水量跌破兩成"),
        ("Council bans <blink> tags", "Council bans <blink> tags"),
    ],
)
def test_a_headline_loses_its_site_name_and_label_and_nothing_else(title, headline):
    assert headline_of(r.article((title, *r.BRIDGE[1:]))) == headline


def test_a_plain_headline_is_preferred_to_a_teasing_or_missing_one():
    topic = composed(a=("Is your bridge next?", *r.BRIDGE[1:]), b=("", *r.BRIDGE[1:]), c=r.BRIDGE_RETOLD)
    assert topic.title == r.BRIDGE_RETOLD[0]
