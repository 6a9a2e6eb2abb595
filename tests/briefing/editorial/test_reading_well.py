"""A topic tells one story, in an order that a reader can follow."""

import pytest

from briefing.editorial.composing import compose
from tests.briefing.editorial import reports as r

SHORT = r.BRIDGE[:3]
FERRIES = "Ferries will carry commuters and cyclists for free while the bridge is closed."


def written(**reports):
    topic = compose(r.event(*reports), r.day(**reports))
    return (topic.title, *(sentence.text for sentence in topic.sentences))


def is_added(sentence, opening=r.BRIDGE_RETOLD[:2]):
    """Whether a short topic takes this sentence from a second report."""
    return written(a=SHORT, b=SHORT, c=(*opening, sentence)) == (*SHORT, sentence)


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
        "The council debated bridge tolls on Friday without reaching any firm decision.",
        "Perhaps the council never loved the poor old bridge as anglers and poets do.",
        "But ferries will carry commuters and cyclists for free while the bridge is closed.",
    ],
    ids=["another story", "background", "another day", "comment", "leans on what is not quoted"],
)
def test_a_topic_stops_short_rather_than_stray(sentence):
    assert not is_added(sentence)


def test_a_report_of_a_neighbouring_story_adds_nothing():
    assert not is_added(FERRIES, ("Ferry firm buys boats", "A ferry company has bought three boats from a shipyard."))


def test_a_report_of_another_day_adds_nothing():
    assert not is_added(FERRIES, (r.BRIDGE_RETOLD[0], r.BRIDGE_RETOLD[1].replace("have warned", "warned on Friday")))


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


def test_a_chinese_demonstrative_needs_what_it_points_at():
    def tells(sentence):
        short = r.RESERVOIR[:3]
        return sentence in written(a=short, b=short, c=("青嵐水庫蓄水量跌破兩成！", short[1], sentence))

    assert not tells("該工廠每天從青嵐水庫取水，限水後恐怕停工。")
    assert tells("一家工廠每天從青嵐水庫取水，限水後恐怕停工。")


def test_a_sentence_that_leans_on_another_is_quoted_straight_after_it():
    report = (*r.BRIDGE[:2], "They warned that heavy lorries could widen the damage.")
    assert written(a=report) == report
    assert written(a=(*report[:2], "Sign up for our newsletter today.", report[2])) == report[:2]
