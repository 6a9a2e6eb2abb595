import pytest

from briefing.editorial.checks import disagreements
from tests.briefing.editorial.checks.topics import URL, article, topic

FIRE = "A fire at the Alderwick mill killed 12 people on Monday."
COST = "Repairs to the river bridge will cost $1.23 million."
QUAKE = "青嵐縣發生地震，造成12人死亡。"


def flags(ours, *theirs, title="Local news", said=None):
    articles = {URL: article(ours)}
    articles |= {str(n): article(text, url=str(n), publisher="Gazette") for n, text in enumerate(theirs)}
    return disagreements(topic((said or ours, said or ours), title=title, urls=tuple(articles)), articles)


def test_a_flag_names_both_figures_and_both_publishers_once():
    rival = "The death toll rose to 15 on Tuesday."
    assert flags(FIRE, FIRE, rival, rival, title="Mill fire kills 12") == [
        f"Sentence 1 gives 12, from Courier, but Gazette gives 15: “{rival}”"
    ]


def test_the_title_is_compared_too():
    [flag] = flags(f"{FIRE} The mill is shut.", "Fifteen people died.", title="Fire kills 12", said="The mill is shut.")
    assert flag.startswith("The title gives 12, from Courier, but Gazette gives Fifteen")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (FIRE, "At least 15 people were killed in the mill fire."),
        (FIRE, "Fifteen workers died and 12 were injured in the mill fire."),
        (COST, "The river bridge repairs will cost $2 million."),
        ("About 300 homes were flooded in Alderwick.", "The river flooded 450 homes in Alderwick."),
        ("Turnout in the harbour election was 54%.", "Turnout in the harbour election was 61 percent."),
        (QUAKE, "青岚县地震死亡人数升至十五人。"),
    ],
)
def test_another_figure_for_the_same_thing_is_flagged(ours, theirs):
    assert len(flags(ours, theirs)) == 1


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (FIRE, "A dozen people died in the mill fire."),
        (FIRE, "At least 10 people were killed in the mill fire."),
        (FIRE, "The mill fire injured 15 people."),
        (FIRE, "A fire at the Alderwick mill killed 15 people in 1998."),
        (FIRE, "The mill fire killed 12 people. Nine died at the scene."),
        (COST, "Repairs to the river bridge will cost $1.2 million."),
        (COST, "Repairs to the river bridge will cost €1.1 million."),
        (COST, "A new ferry was bought for $2 million."),
        ("本月工業產值年增7%。", "本月零售銷售總額年增5%。"),
        (QUAKE, "青嵐縣地震造成10多人死亡、15人受傷。"),
    ],
)
def test_rounding_a_bound_that_is_met_and_other_things_are_not(ours, theirs):
    assert flags(ours, theirs) == []


def test_there_are_at_most_three_flags():
    counts = "The flood left {} dead, {} injured, {} missing and {} rescued."
    assert len(flags(counts.format(11, 21, 31, 41), *[counts.format(12, 22, 32, 42)] * 500)) == 3
