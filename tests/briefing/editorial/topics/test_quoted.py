import pytest

from briefing.editorial.events.stories import remember
from briefing.editorial.text import is_unspaced
from briefing.editorial.text.voice import is_comment
from briefing.editorial.topics.headlines import headline_of
from briefing.editorial.topics.quotable import quotable_sentences
from briefing.editorial.topics.quoted import compose
from briefing.editorial.topics.references import leans_back
from tests.briefing.editorial import reports as r


def composed(known=None, **reports):
    return compose(r.event(*reports), r.day(**reports), known)


def texts(topic):
    return [sentence.text for sentence in topic.sentences]


def quotable(text):
    """What could be quoted from this text with nothing before it."""
    report = r.RESERVOIR if is_unspaced(text) else r.BRIDGE
    filler = () if text.startswith("Der ") else (report[-1],)
    found = quotable_sentences(r.article((report[0], text, *filler)))
    return [each.text for each in found if not (leans_back(each.text) or is_comment(each.text) or each.text in filler)]


def test_a_topic_is_the_opening_of_one_report_and_lists_them_all():
    topic = composed(a=r.BRIDGE, b=(r.BRIDGE_RETOLD[0] + "?", *r.BRIDGE_RETOLD[1:]))
    assert (topic.id, topic.title, topic.language) == ("a+b", r.BRIDGE[0], "en")
    assert [source.url for source in topic.sources] == list(topic.urls) == [r.address("a"), r.address("b")]
    assert texts(topic) == list(r.BRIDGE[1:5])
    assert {sentence.url for sentence in topic.sentences} == {r.address("a")}


def test_a_chinese_topic_is_quoted_in_its_sources_order():
    topic = composed(a=r.RESERVOIR)
    assert (topic.language, texts(topic)) == ("zh-TW", list(r.RESERVOIR[1:4]))


def test_a_topic_keeps_to_the_language_of_most_of_its_sources():
    topic = composed(a=r.RESERVOIR_RETOLD, b=(*r.RESERVOIR, r.BRIDGE[1]), c=r.RESERVOIR, d=r.BRIDGE)
    assert (topic.language, topic.title, len(topic.sources)) == ("zh-TW", r.RESERVOIR[0], 4)
    assert set(texts(topic)) == set(r.RESERVOIR[1:4])


def test_a_follow_up_leads_with_what_is_new():
    known = remember(r.event("old"), r.day(old=r.BRIDGE))
    topic = composed(known, copy=r.BRIDGE, vote=r.BRIDGE_VOTE)
    assert (topic.title, texts(topic)[0]) == r.BRIDGE_VOTE[:2]


def test_an_updated_article_leads_with_its_update_wherever_that_is():
    known = remember(r.event("old"), r.day(old=r.BRIDGE))
    update = "Divers on Tuesday found a third cracked pier under Alderwick bridge, a council spokesman said."
    assert texts(composed(known, a=(*r.BRIDGE, update))) == [update]


def test_an_article_with_nothing_to_quote_gives_no_sentences():
    assert composed(a=("Bridge news", "Home", "Share this", "Subscribe to our newsletter for more.")).sentences == ()


@pytest.mark.parametrize(
    "sentence",
    [
        f"{r.BRIDGE[0]}.",
        f"Home\n{r.BRIDGE[0]} {r.BRIDGE[1]}",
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
        "Here's how the town reacted to the closure of the bridge.",
        "The mayor speaks during a visit to the river bridge.",
        "Lorries queue on the bridge on March 2, 2026, in Alderwick.",
        "The mayor is hugged by an engineer on the bridge, Monday, March 2, 2026, in Alderwick.",
        "The councillors sent their report on the bridge to Ms.",
        "Angry shopkeepers on the east bank called it a disaster for trade.",
        "一位住在水庫旁的農民在給縣長的信中問道。",
        "Engineers can be seen inspecting the piers of the bridge.",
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
        ("UPPER-ALDERWICK, Testvale — ", r.BRIDGE[2]),
        ("【 3/02 15:26 發稿 | 18:33 更新 】 ", r.RESERVOIR[1]),
        ("文/某某 ", r.RESERVOIR[1]),
        ("（星橋社記者青嵐2日電）", r.RESERVOIR[1]),
        ("星橋社青嵐3月2日電 ", r.RESERVOIR[1]),
        ("「水快沒了。」", "3月2日，縣政府召開抗旱會議。"),
        ("", "據星橋日報網站3月2日報道，農業局將發放休耕補助。"),
        ("", "青嵐縣農業局局長當地時間2日宣布，將發放休耕補助。"),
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


@pytest.mark.parametrize(
    "sentence",
    [
        "記者從縣政府獲悉，青嵐水庫蓄水量已跌破兩成。",
        "縣政府今天發布消息：下週起實施分區限水。",
        "縣政府在記者會上宣布，將實施分區限水。",
        "青嵐縣政府抗旱會議將於3月2日，在縣府禮堂舉行。",
        "當地時間3月2日，據星橋日報報道，縣政府召開抗旱會議。",
    ],
)
def test_a_reporter_a_date_or_a_source_may_be_part_of_a_chinese_sentence(sentence):
    assert [each.text for each in quotable_sentences(r.article((r.RESERVOIR[0], sentence)))] == [sentence]


def test_a_plain_headline_is_preferred_to_a_teasing_or_missing_one():
    topic = composed(a=("Is your bridge next?", *r.BRIDGE[1:]), b=("", *r.BRIDGE[1:]), c=r.BRIDGE_RETOLD)
    assert topic.title == r.BRIDGE_RETOLD[0]
