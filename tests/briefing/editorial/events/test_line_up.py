"""Who gets a place, and the order of those who do not."""

import pytest

from briefing.editorial.events.line_up import line_up
from briefing.editorial.events.ranks import rank
from briefing.run.inputs import TopicEdits
from tests.briefing.editorial import reports as r

ARTICLES = r.day(bridge=r.BRIDGE, comet=r.COMET, bakery=r.BAKERY, library=r.LIBRARY)
DOUBT = "It may only repeat what was published."
BRIDGE = r.event("bridge").model_copy(update={"follows": "earlier", "doubt": DOUBT})
COMET, BAKERY, LIBRARY = r.event("comet"), r.event("bakery"), r.event("library")


def test_a_doubtful_event_takes_not_even_an_empty_place():
    chosen = line_up([BRIDGE, COMET], ARTICLES, 3, ())
    assert (chosen.kept, [(each.event, each.reason) for each in chosen.left_out]) == ((COMET,), [(BRIDGE, DOUBT)])


def test_a_doubtful_event_is_the_first_runner_up_wherever_it_ranks():
    chosen = line_up([COMET, BAKERY, LIBRARY, BRIDGE], ARTICLES, 1, ())
    assert r.ids(each.event for each in chosen.left_out) == ["bridge", "bakery", "library"]


@pytest.mark.parametrize(
    "choice",
    [
        {"edits": [TopicEdits(id="bridge", urls=BRIDGE.urls, place="kept")]},
        {"edits": (), "held": BRIDGE.urls},
        {"edits": (), "added": BRIDGE.urls},
    ],
    ids=["swapped in", "held", "added"],
)
def test_an_editor_overrules_a_doubt_and_a_model(choice):
    chosen = line_up([BRIDGE, COMET], ARTICLES, 1, turned_down={"bridge"}, **choice)
    assert (chosen.kept, r.ids(each.event for each in chosen.left_out)) == ((BRIDGE,), ["comet"])


@pytest.mark.parametrize(("held", "seated"), [((), []), ([r.address("column")], ["column"])])
def test_only_an_editor_gives_an_opinion_a_place(held, seated):
    articles = r.day(column=("Opinion: Close the Alderwick bridge", *r.BRIDGE[1:]))
    assert r.ids(line_up([r.event("column")], articles, 1, (), held).kept) == seated


def test_a_doubtful_event_does_not_keep_out_a_development_of_the_same_story():
    articles = r.day(bridge=r.BRIDGE, vote=r.BRIDGE_VOTE)
    assert r.ids(line_up([BRIDGE, r.event("vote")], articles, 1, ()).kept) == ["vote"]


def test_an_event_that_is_only_just_on_the_subject_says_what_would_let_it_in():
    day = ARTICLES | r.day(**{f"other{n}": r.BRIDGE for n in range(20)})
    (left_out,) = line_up(rank([COMET.model_copy(update={"relevance": 0.55})], day), day, 3, ()).left_out
    assert left_out.remedy == f"To let in events like it, list {COMET.urls[0]} under `examples`."
