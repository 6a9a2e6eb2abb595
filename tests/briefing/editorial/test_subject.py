import pytest

from briefing.editorial.subject import FEW_EVENTS, gate
from tests.briefing.editorial import reports as r

AI_RIGHTS = "The rights, welfare and legal status of AI systems"
REPORTS = {
    "bridge": r.BRIDGE,
    "comet": r.COMET,
    "bakery": r.BAKERY,
    "reservoir": r.RESERVOIR,
    "library": r.LIBRARY,
    "chatbot": ("Court says a chatbot cannot sue", "A judge ruled that artificial intelligence has no standing."),
    "chips": ("AI chips sell out", "Makers of AI chips cannot keep up with orders."),
    "tenants": ("Tenants win new rights", "Tenants gained the legal right to keep pets."),
    "senate": ("Senate passes budget", "Lawmakers in Washington sent the budget to the president."),
    "cup": ("Rovers win the cup", "The latest news is that the coach praised the league's youngest team."),
    "robots": ("法院審理機器人權利案", "法官將判斷人工智慧是否享有法律上的權利。"),
}


def passed(about, *names):
    names = names or REPORTS
    return r.ids(gate([r.event(name) for name in names], r.day(**REPORTS), about).kept)


@pytest.mark.parametrize("about", [None, "", "The latest news", "最新新聞"])
def test_with_no_subject_everything_passes(about):
    assert passed(about) == list(REPORTS)


@pytest.mark.parametrize(
    ("about", "kept"),
    [
        (AI_RIGHTS, ["chatbot", "robots"]),
        ("AI 系統的權利、福利與法律地位", ["chatbot", "robots"]),
        ("US politics and elections", ["senate"]),
        ("The latest news about comets", ["comet"]),
        ("Bridges and bakeries, but not comets", ["bridge", "bakery"]),
        ("水库与限水", ["reservoir"]),
        ("Comets; 圖書館", ["comet", "library"]),
        ("Volcanoes", []),
    ],
)
def test_only_events_on_the_subject_pass(about, kept):
    assert len(REPORTS) > FEW_EVENTS
    assert passed(about) == kept


def test_among_few_events_it_is_enough_to_touch_the_core_of_the_subject():
    assert passed(AI_RIGHTS, "chatbot", "chips", "tenants", "comet") == ["chatbot", "chips"]


def test_a_line_in_another_language_than_the_sources_does_not_starve_the_edition():
    assert passed("Drought and reading", "reservoir", "library") == ["reservoir", "library"]


def test_relevance_is_set_and_a_refusal_gives_it():
    selection = gate([r.event("chatbot"), r.event("chips"), r.event("comet")], r.day(**REPORTS), AI_RIGHTS)
    chatbot, chips = selection.kept
    assert 1 >= chatbot.relevance > chips.relevance > 0
    assert [each.reason for each in selection.left_out] == [
        "Off the subject: its relevance is 0.00, and 0.30 is needed."
    ]
