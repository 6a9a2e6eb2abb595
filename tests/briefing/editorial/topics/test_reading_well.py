"""A topic tells one story, in an order that a reader can follow."""

import pytest

from briefing.editorial.topics.quoted import compose
from tests.briefing.editorial import reports as r

SHORT = r.BRIDGE[:3]
FERRIES = "Ferries will carry commuters and cyclists for free while the bridge is closed."


def written(**reports):
    topic = compose(r.event(*reports), r.day(**reports))
    return (topic.title, *(sentence.text for sentence in topic.sentences))


def is_added(sentence, opening=r.BRIDGE_RETOLD[:2]):
    """Whether a short topic takes this sentence from a second report."""
    topic = written(a=SHORT, b=SHORT, c=(opening[0] + "?", *opening[1:], sentence))
    assert topic[:3] == SHORT
    return sentence in topic


def test_the_headline_and_the_lead_come_from_one_report():
    lawsuit = (
        "Alderwick council sues bridge builder over cracks in river piers",
        "A builder was sued on Monday over work that it did for the town.",
        "The claim seeks the whole cost of the repairs.",
    )
    reports = {"a": lawsuit, "b": ("Town faces a long detour", *r.BRIDGE[1:]), "c": r.BRIDGE_RETOLD}
    assert written(**reports)[:2] in [report[:2] for report in reports.values()]


def test_a_close_report_adds_a_fact_that_is_tied_to_the_lead():
    assert is_added(FERRIES)


@pytest.mark.parametrize(
    "sentence",
    [
        "A travelling circus has cancelled its summer visit to the county showground.",
        "The council shut a smaller bridge in 2019 when floods swept away a parapet.",
        "Perhaps the council never loved the poor old bridge as anglers and poets do.",
        "But ferries will carry commuters and cyclists for free while the bridge is closed.",
    ],
    ids=["another story", "background", "comment", "leans on what is not quoted"],
)
def test_a_topic_stops_short_rather_than_stray(sentence):
    assert not is_added(sentence)


def test_a_report_of_a_neighbouring_story_adds_nothing():
    assert not is_added(FERRIES, ("Ferry firm buys boats", "A ferry company has bought three boats from a shipyard."))


def test_a_report_of_another_day_adds_nothing():
    def tells(day):
        short = (SHORT[0], SHORT[1].replace("found", "on Monday found"), SHORT[2])
        other = (r.BRIDGE_RETOLD[0] + "?", r.BRIDGE_RETOLD[1].replace("have warned", f"warned on {day}"), FERRIES)
        return FERRIES in written(a=short, b=short, c=other)

    assert tells("Monday")
    assert not tells("Friday")


def test_a_second_count_of_the_same_thing_is_left_out():
    headline, lead = "Blaze kills cattle at Alderwick farm", "A blaze at an Alderwick farm has killed 40 cattle."
    recount = "Vets who searched the ruined sheds after the blaze said that 55 cattle had died, most from smoke."
    first = (headline, lead, "Crews from four stations pumped water from the river.")
    assert not {lead, recount} <= set(written(a=first, b=(headline, lead.replace("40", "many"), recount))) - {headline}


def test_a_plain_lead_is_preferred_to_a_colourful_one():
    colour = "If stones could talk, the cracks in Alderwick's river bridge might beg the council to weigh closing it."
    assert written(a=(r.BRIDGE[0], colour, *r.BRIDGE[2:]), b=r.BRIDGE)[1] == r.BRIDGE[1]


def test_a_thing_is_not_mentioned_before_it_is_introduced():
    opening = (*r.BRIDGE_RETOLD[:2], "A barge, the Marsh Heron, is moored nearby.")
    assert not is_added("The barge struck the bridge during a winter gale, according to council divers.", opening)
    assert is_added("A dredger struck the bridge during a winter gale, according to council divers.", opening)


def test_a_chinese_sentence_from_elsewhere_must_be_a_fact_that_stands_alone():
    def tells(sentence):
        short = r.RESERVOIR[:3]
        return sentence in written(a=short, b=short, c=("青嵐水庫蓄水量跌破兩成！", short[1], sentence))

    assert not tells("該工廠每天從青嵐水庫取水300噸，限水後將停工。")
    assert tells("一家工廠每天從青嵐水庫取水300噸，限水後將停工。")
    assert not tells("青嵐水庫的管理一向鬆散，縣政府必須負起全部責任。")


def test_a_sentence_that_leans_on_another_is_quoted_straight_after_it():
    report = (*r.BRIDGE[:2], "They warned that heavy lorries could widen the damage.")
    assert written(a=report) == report
    assert written(a=(*report[:2], "Sign up for our newsletter today.", report[2])) == report[:2]


def test_two_sums_for_one_thing_are_not_both_given():
    def tells(sum_):
        short = (SHORT[0], SHORT[1], "Repairs to the piers are expected to cost 4 million crowns.")
        sentence = f"A county grant of {sum_} will pay for ferries while the bridge is closed, officials said."
        other = (r.BRIDGE_RETOLD[0] + "?", r.BRIDGE_RETOLD[1], sentence)
        return {short[2], sentence} <= set(written(a=short, b=short, c=other))

    assert tells("90,000 pounds")
    assert not tells("5 million")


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


def test_a_surname_does_not_lead_before_the_full_name():
    bare = "Thistlewood said on Monday that the council is weighing closing the Alderwick bridge over cracks."
    assert written(a=(r.BRIDGE[0], bare, r.BRIDGE[1], "Mayor Thistlewood took office in May."))[1] == r.BRIDGE[1]


@pytest.mark.parametrize(
    ("headline", "title"),
    [
        ("傻眼！青嵐水庫蓄水量跌破兩成！", "青嵐水庫蓄水量跌破兩成"),
        ("青嵐水庫蓄水量昨天跌破兩成，網友：太誇張了", "青嵐水庫蓄水量昨天跌破兩成"),
        ("青嵐水庫蓄水量昨天跌破兩成！民眾該怎麼辦？", "青嵐水庫蓄水量昨天跌破兩成"),
        ("青嵐水庫蓄水量昨天跌破兩成？縣府回應了", "青嵐水庫蓄水量昨天跌破兩成？縣府回應了"),
        ("青嵐水庫蓄水量昨天跌破兩成！官方闢謠了", "青嵐水庫蓄水量昨天跌破兩成！官方闢謠了"),
        ("青嵐水庫蓄水量昨天跌破兩成，縣長道歉！", "青嵐水庫蓄水量昨天跌破兩成，縣長道歉"),
        ("青嵐水庫蓄水量跌破兩成後，農會這樣說", "青嵐水庫蓄水量跌破兩成後，農會這樣說"),
    ],
    ids=["cry", "aside", "afterthought", "question", "denial", "exclaimed news", "main clause"],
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


@pytest.mark.parametrize(
    "sentence",
    [
        "Two engineers who described the Alderwick bridge cracks spoke on the condition of anonymity on Monday.",
        "Mr. Quill said on Monday that the Alderwick bridge piers would need 300 tonnes of new steel.",
        "The survey, released by Alderwick council, also found rust on 40 beams under the bridge deck.",
    ],
)
def test_a_second_report_adds_nothing_that_dangles_or_is_about_the_reporting(sentence):
    assert not is_added(sentence)


def test_a_report_of_the_outcome_leads_and_a_preview_of_it_is_not_mixed_in():
    preview = (
        "Council set to approve Alderwick bridge closure",
        "Alderwick council is expected to approve closing the cracked river bridge from June when it meets on Monday.",
        "Traders anxiously await the bridge closure vote, which could cost the east bank 90 jobs.",
    )
    topic = written(a=preview, b=r.BRIDGE_VOTE)
    assert (topic[:2], set(topic) & set(preview)) == (r.BRIDGE_VOTE[:2], set())
