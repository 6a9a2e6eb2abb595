import pytest

from briefing.editorial.beats import BEATS, parts_of
from briefing.editorial.subject.gate import FEW_EVENTS, gate
from briefing.editorial.subject.mentions import spelt
from briefing.editorial.text import is_unspaced, simplified
from briefing.news import Event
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


def passed(about, *names, **rules):
    names = names or REPORTS
    return r.ids(gate([r.event(name) for name in names], r.day(**REPORTS), about, **rules).kept)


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
        "Off the subject: its relevance is 0.00, and 0.35 is needed."
    ]


def is_let_in(report, about=None, url="https://gazette.example/1", **rules):
    """On a day that is too full for the gate to be lenient."""
    others = {f"{name}{n}": each for n in range(FEW_EVENTS) for name, each in (("en", r.COMET), ("zh", r.LIBRARY))}
    articles = r.day(**others) | {url: r.article(report, url)}
    return url in r.ids(gate([Event(id=each, urls=(each,)) for each in articles], articles, about, **rules).kept)


@pytest.mark.parametrize(
    ("about", "on", "off"),
    [
        ("The internet", "Broadband reaches the islands", "International talks open"),
        ("Cars", "Carmaker recalls its SUV", "Care homes close"),
        ("AI safety and governance", "AI governance plan agreed", "Charity governance questioned"),
        ("us politics and elections", "US election nears", "Peru election nears"),
        ("Taiwan: energy and housing", "Taiwan housing costs soar", "Taiwan wins at chess"),
        ("Sport (e.g. results and transfers)", "Coach praises athletes", "Bank results disappoint"),
        ("Firms we like: Crumbwell, Tidewright", "Crumbwell expands", "Firms expand"),
        ("Mergers and the price of oil", "Bakeries announce merger", "The price of bread"),
        ("Housing in Scotland, farming in Wales", "Farming in Wales shrinks", "Housing in Wales grows"),
        ("Bank of England and inflation", "Inflation falls", "England lose again"),
        ("North Korea's missiles and rockets", "North Korea tests rocket", "Hobbyists build rockets"),
        ("K-pop, R&D", "K-pop tour sells out", "Pop tour sells out"),
        ("What the Supreme Court is deciding", "Supreme Court hears case", "Deciding on a pet"),
        ("Energy, except oil", "Energy bills fall", "Energy giant finds oil"),
        ("Energy (not oil) and transport", "Transport strike called", "Oil lifts energy shares"),
        ("Energy. No oil please.", "Energy bills fall", "OPEC sends energy costs up"),
        ("Everything but not sport", "Bakery opens", "Tennis star retires"),
        ("Not only solar but also tidal", "Solar roofs spread", "Bakery opens"),
        ("科技新聞（遊戲除外）", "新款手機亮相", "新款手機遊戲上線"),
        ("体育，不含篮球", "足球隊奪冠", "籃球隊奪冠"),
        ("除了體育以外的所有新聞", "麵包店開幕", "網球選手退休"),
        ("貓 狗", "流浪猫获救", "麵包店開幕"),
        ("半導體", "Chipmaker opens a foundry", "Bakery opens"),
    ],
)
def test_a_line_is_read_as_its_editor_means_it(about, on, off):
    assert (is_let_in((on,), about), is_let_in((off,), about)) == (True, False)


def test_a_long_article_is_not_on_a_beat_for_words_scattered_deep_in_it():
    assert not is_let_in((*r.BRIDGE, *r.BAKERY, "A coach, a stadium, the team, a game, the season, a win."), "Sport")


@pytest.mark.parametrize(
    ("rule", "headline", "matches"),
    [
        ("horoscope", "Your HOROSCOPES for March", True),
        ("art", "Party starts", False),
        ("press release", "Press-release: we grew", True),
        ("press release", "Police press for release", False),
        ("press release", "Freedom of the press. Release ordered", False),
        ("cafe", "Café's last day", True),
        ("crypto*", "Cryptocurrency slumps", True),
        ("crypto", "Cryptography prize", False),
        ('"movie", lottery', "Two movies open", True),
        ("C++", "Vitamin C helps", False),
        ("C++", "C++ turns fifty", True),
        ("Node.js", "Node.js turns twenty", True),
        ("U.S.", "US vote nears", True),
        ("US", "Tell us more", False),
        ("廣告", "【广告】春季特卖", True),
        ("星座、貓", "流浪猫获救", True),
        ("ＮＦＴ", "NFTs slump", True),
        ("*", "Anything * at all", False),
    ],
)
def test_a_rule_is_whole_words_however_they_are_typed(rule, headline, matches):
    assert is_let_in((headline,), exclude=[rule]) is not matches
    assert is_let_in((headline,), "Volcanoes; 火山", include=[rule]) is matches


@pytest.mark.parametrize(
    ("rule", "url", "matches"),
    [
        ("gazette.example", "https://news.gazette.example/1", True),
        ("gazette.example", "https://badgazette.example/1", False),
        ("*.Gazette.example", "https://gazette.example:8443/1", True),
        ("https://www.gazette.example/", "http://gazette.example/1", True),
        ("gazette.example/art", "https://gazette.example/art/1", True),
        ("gazette.example/art/*", "https://gazette.example/articles/1", False),
        ("gazette.example/art", "https://gazette.example/news/art/1", False),
        ("/opinion/", "https://gazette.example/uk/opinion/1", True),
        ("gazette.example/評論", "https://gazette.example/%E8%A9%95%E8%AB%96/1", True),
        ("127.0.0.2:8000", "http://127.0.0.2:8001/1", False),
        ("http://", "https://gazette.example/1", False),
        ("gazette.example:99999", "https://gazette.example/1", False),
    ],
)
def test_a_rule_can_be_a_host_or_the_start_of_an_address(rule, url, matches):
    assert is_let_in(r.BAKERY, url=url, exclude=[rule]) is not matches


def test_a_rule_can_be_the_address_of_a_source():
    feed = "https://feeds.example/all?format=rss"
    articles = {url: each.model_copy(update={"source": feed}) for url, each in r.day(a=r.COMET).items()}
    assert gate([r.event("a")], articles, "Volcanoes", include=[feed]).kept


@pytest.mark.parametrize(("mentions", "stays"), [(1, True), (3, True), (4, False)])
def test_a_passing_mention_does_not_exclude(mentions, stays):
    assert is_let_in((*r.BRIDGE, *r.BAKERY, *["The lottery paid."] * mentions), exclude=["lottery"]) is stays


def test_exclude_comes_before_include_which_comes_before_about():
    rules = {"include": ["comet", "bakery"], "exclude": ["sesame"]}
    assert passed("Bridges, except comets", **rules) == ["bridge", "comet"]
    assert passed(None, **rules) == ["comet"]


def test_an_excluded_article_leaves_its_event_and_an_excluded_subject_takes_the_event_along():
    articles = r.day(a=r.BRIDGE, b=("Sponsored: " + r.BRIDGE[0], *r.BRIDGE[1:]), c=r.BRIDGE_RETOLD, d=r.BRIDGE_VOTE)
    selection = gate([r.event(*"abcd")], articles, None, exclude=["sponsored", "c.example"])
    assert [event.urls for event in selection.kept] == [r.event("a", "d").urls]
    assert [(each.event.urls, each.reason) for each in selection.left_out] == [
        (r.event("b").urls, "Excluded by the rule “sponsored”."),
        (r.event("c").urls, "Excluded by the rule “c.example”."),
    ]
    (whole,) = gate([r.event(*"abcd")], articles, None, exclude=["closing"]).left_out
    assert whole.event == r.event(*"abcd")


def test_every_beat_is_named_in_both_languages_and_no_name_means_two():
    names = [name for beat in BEATS for name in set(map(spelt, beat.names.split()))]
    assert len(names) == len(set(names))
    for beat in BEATS:
        assert set(map(is_unspaced, beat.names.split())) == {True, False}
        assert simplified(" ".join(beat)) == " ".join(beat)
        assert beat not in parts_of(beat)
