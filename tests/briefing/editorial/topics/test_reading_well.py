"""A topic tells one story, in an order that a reader can follow."""

import pytest

from briefing.editorial.topics.openings import states_its_news
from briefing.editorial.topics.quoted import compose
from tests.briefing.editorial import reports as r

SHORT = r.BRIDGE[:3]
NOTICE = "Sign up for our newsletter today."


def written(**reports):
    topic = compose(r.event(*reports), r.day(**reports))
    return (topic.title, *(sentence.text for sentence in topic.sentences))


def test_the_headline_and_the_lead_come_from_one_report():
    lawsuit = (
        "Alderwick council sues bridge builder over cracks in river piers",
        "A builder was sued on Monday over work that it did for the town.",
        "The claim seeks the whole cost of the repairs.",
    )
    reports = {"a": lawsuit, "b": ("Town faces a long detour", *r.BRIDGE[1:]), "c": r.BRIDGE_RETOLD}
    assert written(**reports)[:2] in [report[:2] for report in reports.values()]


def test_a_plain_lead_is_preferred_to_a_colourful_one():
    colour = "If stones could talk, the cracks in Alderwick's river bridge might beg the council to weigh closing it."
    assert written(a=(r.BRIDGE[0], colour, *r.BRIDGE[2:]), b=r.BRIDGE)[1] == r.BRIDGE[1]


def test_a_sentence_that_leans_on_another_is_quoted_straight_after_it():
    report = (*r.BRIDGE[:2], "They warned that heavy lorries could widen the damage.")
    assert written(a=report) == report
    assert written(a=(*report[:2], NOTICE, report[2])) == report[:2]


@pytest.mark.parametrize(
    "sentence",
    [
        "“We found cracks in the piers and must consider closing the bridge,” the chief engineer told reporters.",
        "The contractor that built the bridge did not immediately respond to a request for comment.",
        "You would hardly notice the damage from the towpath below the bridge.",
    ],
    ids=["the lead as a quotation", "no comment", "personal"],
)
def test_a_sentence_that_adds_no_fact_gives_way_to_one_that_does(sentence):
    assert written(a=(*r.BRIDGE[:2], sentence, *r.BRIDGE[2:4])) == r.BRIDGE[:4]


def test_a_sentence_from_within_a_quotation_is_not_given_as_the_reporters():
    speech = "“The council has failed us. The river bridge was built with stolen cement. Nobody checked."
    assert written(a=(*SHORT, speech)) == SHORT


@pytest.mark.parametrize(
    ("headline", "title"),
    [
        ("傻眼！青嵐水庫蓄水量跌破兩成！", "青嵐水庫蓄水量跌破兩成"),
        ("青嵐水庫蓄水量昨天跌破兩成，網友：太誇張了", "青嵐水庫蓄水量昨天跌破兩成"),
        ("青嵐水庫蓄水量跌破兩成？縣長：還在研議要不要限水", "青嵐水庫蓄水量跌破兩成？縣長：還在研議要不要限水"),
        ("青嵐水庫蓄水量昨天跌破兩成？縣府回應了", "青嵐水庫蓄水量昨天跌破兩成？縣府回應了"),
        ("青嵐水庫蓄水量昨天跌破兩成！官方闢謠了", "青嵐水庫蓄水量昨天跌破兩成！官方闢謠了"),
        ("青嵐水庫蓄水量昨天跌破兩成，縣長道歉！", "青嵐水庫蓄水量昨天跌破兩成，縣長道歉"),
        ("青嵐水庫蓄水量跌破兩成後，農會這樣說", "青嵐水庫蓄水量跌破兩成後，農會這樣說"),
    ],
    ids=["cry", "aside", "question that names the subject", "question", "denial", "exclaimed news", "main clause"],
)
def test_a_chinese_title_loses_its_teases_but_not_its_meaning(headline, title):
    assert written(a=(headline, *r.RESERVOIR[1:]))[0] == title


def test_a_plain_headline_is_borrowed_only_if_the_topic_gives_its_figures():
    def title(other):
        return written(a=("Is your bridge next?", *r.BRIDGE[1:]), b=(other, "Sign up for the news of the town."))[0]

    assert title(r.BRIDGE[0]) == r.BRIDGE[0]
    assert title(r.BRIDGE[0].replace("cracks", "31 cracks")) == "Is your bridge next?"


def test_a_blog_is_quoted_in_its_own_voice():
    post = (
        "Ledgerkit 3 is out",
        "Today I released Ledgerkit 3, my library for reading bank statements.",
        "I rewrote the parser, and large files now load in half the time.",
    )
    assert written(a=post) == post


def test_a_list_of_changes_without_full_stops_gives_a_topic():
    notes = ("Ledgerkit 3.1", "Changes", "Ledgerkit now reads statements in four more currencies")
    assert written(a=notes) == (notes[0], notes[2])


def test_a_summary_is_quoted_only_when_no_article_could_be_read():
    articles = r.day(full=r.BRIDGE_RETOLD[:2], brief=(*SHORT, "Engineers estimate that the repairs would..."))
    brief = r.address("brief")
    articles[brief] = articles[brief].model_copy(update={"basis": "summary"})

    both, alone = compose(r.event("full", "brief"), articles), compose(r.event("brief"), articles)
    assert ({each.url for each in both.sentences}, len(both.sources)) == ({r.address("full")}, 2)
    assert tuple(each.text for each in alone.sentences) == SHORT[1:]


def test_a_report_of_the_outcome_leads_and_a_preview_of_it_is_not_mixed_in():
    preview = (
        "Council set to approve Alderwick bridge closure",
        "Alderwick council is expected to approve closing the cracked river bridge from June when it meets on Monday.",
        "Traders anxiously await the bridge closure vote, which could cost the east bank 90 jobs.",
    )
    topic = written(a=preview, b=r.BRIDGE_VOTE)
    assert (topic[:2], set(topic) & set(preview)) == (r.BRIDGE_VOTE[:2], set())


@pytest.mark.parametrize(
    ("sentence", "is_quoted"),
    [
        ("A dredger struck a footing during a winter gale, according to divers.", True),
        ("The barge struck a footing during a winter gale, according to divers.", False),
        ("The skipper said that a footing would need 300 tonnes of new steel.", False),
        ("Quill said that a footing would need 300 tonnes of new steel.", False),
        ("Divers also found rust on 40 beams under a footway.", False),
    ],
    ids=["stands alone", "the barge", "in other words", "bare surname", "also"],
)
def test_after_a_skip_nothing_refers_to_what_was_skipped(sentence, is_quoted):
    skipped = "You can ask Odile Quill, who owns a barge nearby."
    assert (sentence in written(a=(*r.BRIDGE[:2], skipped, sentence))) is is_quoted


def test_a_chinese_claim_is_never_parted_from_its_speaker():
    speech = "議員林某痛批，青嵐水庫蓄水量跌破兩成，縣政府才研議限水。管理單位長年怠惰，首長必須下台負責。"
    reply = "農業局表示，休耕補助將在下週開放申請。"
    assert written(a=(*r.RESERVOIR[:2], speech, reply)) == (*r.RESERVOIR[:2], reply)


def test_a_chinese_first_paragraph_is_kept_whole_and_not_told_again():
    scene = "青嵐縣入春以來滴雨未下，各地農田陸續傳出災情，水情持續吃緊。"
    news = "對此，縣長2日表示，青嵐水庫蓄水量已跌破兩成，縣府正研議限水。"
    again = "縣長上午受訪時指出，青嵐水庫蓄水量跌破兩成，縣府會盡快研議限水。"
    assert written(a=(r.RESERVOIR[0], scene + news, again)) == (r.RESERVOIR[0], scene, news)


def test_an_anecdote_gives_way_to_the_paragraph_that_states_the_news():
    anecdote = ("Odile Quill has sold eels from one stall for forty years.", "She has never seen a morning so quiet.")
    assert written(a=(r.BRIDGE[0], *anecdote, *SHORT[1:])) == SHORT


def test_a_topic_does_not_end_on_a_lead_in():
    assert written(a=(*SHORT, "The roads that would close with it are as follows.", "Mill Lane")) == SHORT


def test_a_short_lead_that_restates_the_headline_is_kept():
    report = ("Alderwick council approves new river bridge", "Alderwick council has approved a new river bridge.")
    assert written(a=(*report, *r.BRIDGE[2:4]))[:3] == (*report, r.BRIDGE[2])


def test_an_opening_that_names_its_day_is_preferred_to_one_that_says_today():
    def on(day):
        return (SHORT[0], SHORT[1].replace("found", f"{day} found"), SHORT[2])

    assert written(a=on("today"), b=on("on Monday")) == written(a=on("on Monday"), b=on("today")) == on("on Monday")


def test_a_feature_that_never_states_its_news_can_be_told_from_a_report():
    feature = (r.BRIDGE[0], "Odile Quill has sold eels from one stall for forty years.", "She has never left town.")
    assert not states_its_news(r.article(feature))
    assert all(states_its_news(r.article(each)) for each in (r.BRIDGE, r.COMET, r.RESERVOIR, r.LIBRARY))


def test_a_title_loses_a_closing_tease():
    assert written(a=(f"{SHORT[0]}. Here’s what to know.", *SHORT[1:])) == SHORT


def test_a_report_is_quoted_before_a_column():
    column = (f"Opinion: {r.BRIDGE[0]}", r.BRIDGE[1].replace("found", "on Monday found"), r.BRIDGE[2])
    assert written(a=column, b=r.BRIDGE_RETOLD)[:2] == r.BRIDGE_RETOLD[:2]


def test_the_caption_of_a_clip_is_no_lead():
    caption = "Odile Quill reacts to the council weighing closing the Alderwick bridge after cracks were found."
    assert written(a=(r.BRIDGE[0], caption, *SHORT[1:])) == SHORT


def test_a_paper_is_quoted_as_far_as_what_its_authors_found():
    abstract = (
        "Listening for cracks in stone bridges",
        "Stone bridges carry much of the traffic of rural districts, and inspecting their piers for cracks by eye is "
        "slow, costly and often impossible for months on end while rivers are in flood.",
        "Earlier methods rely on drilled sensors, which weaken old masonry and need a power supply that few remote "
        "crossings can offer, so councils seldom install them.",
        "To address this, we propose a microphone that hears a fissure widen as lorries pass.",
    )
    assert written(a=abstract) == abstract


def test_a_caption_with_no_mark_of_one_gives_way_to_the_lead_below_it():
    caption = "Columnist Odile Quill on what the coming elections could mean for Alderwick and its neighbours."
    assert written(a=(r.BRIDGE[0], caption, *SHORT[1:])) == SHORT


def test_a_long_opening_runs_on_to_the_sentence_that_has_the_news():
    report = (
        "Alderwick bridge tolls could end after court ruling",
        "Drivers in Alderwick have paid tolls to cross the town's river bridge for ninety years, though the loan that "
        "built it was paid off long before most of them were born.",
        "Petitions from shopkeepers, farmers and commuters on both banks have come to nothing, and three mayors in a "
        "row have broken their promises to lift the barriers.",
        "But a court ruling may now oblige them to.",
    )
    assert written(a=report) == report
