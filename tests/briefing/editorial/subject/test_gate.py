import numpy as np
import pytest

from briefing.editorial.subject.gate import NEAR_MISSES, gate
from briefing.news import PLAINLY_ON_SUBJECT, Event, Example
from tests.briefing.editorial import reports as r

REPORTS = {
    "bridge": r.BRIDGE,
    "comet": r.COMET,
    "bakery": r.BAKERY,
    "reservoir": r.RESERVOIR,
    "library": r.LIBRARY,
    "chatbot": ("Court denies legal rights to AI", "A judge ruled that AI systems have no legal status or rights."),
    "chips": ("Chips sell out", "Makers of chips for phones and AI cannot keep up with orders."),
    "tenants": ("Tenants may keep pets", "Tenants gained the right to keep pets."),
    "senate": ("Senate passes budget", "Lawmakers in Washington sent the budget to the president."),
    "cup": ("Rovers win the cup", "The latest news is that the coach praised the league's youngest team."),
    "robots": ("法院審理機器人權利案", "法官將判斷機器人是否享有法律上的權利。"),
}
HIVES = ("Mites empty hives in the valley", "Keepers lost half of their hives to varroa mites, and honey is scarce.")
QUEENS = (
    "Breeders raise queens that resist mites",
    "Hives with the queens shed varroa mites, keepers say, and made honey.",
)
SWARMS = ("Keepers treat hives early", "Varroa mites came early, so keepers treated hives before the honey harvest.")


def judged(about, reports=REPORTS, **rules):
    return gate([r.event(name) for name in reports], r.day(**reports), about, **rules)


def passed(about, reports=REPORTS, **rules):
    return r.ids(judged(about, reports, **rules).kept)


def plainly(about, reports=REPORTS, **rules):
    return r.ids(each for each in judged(about, reports, **rules).kept if each.relevance >= PLAINLY_ON_SUBJECT)


def example(report):
    return Example(title=report[0], text="\n".join(report[1:]))


def model(*groups):
    """Texts mean the same when they have words of the same group, and nothing otherwise."""

    def embed(texts):
        rows = np.array([[any(word in text.lower() for word in group) for group in groups] for text in texts], float)
        return np.column_stack([rows, ~rows.any(axis=1)]) / np.sqrt(np.maximum(1, rows.sum(axis=1, keepdims=True)))

    return embed


@pytest.mark.parametrize("about", [None, "", "The latest news", "最新新聞"])
def test_with_no_subject_everything_passes(about):
    assert passed(about) == list(REPORTS)


@pytest.mark.parametrize(
    ("about", "kept"),
    [
        ("The rights, welfare and legal status of AI systems", ["chatbot"]),
        ("AI rights", ["chatbot"]),
        ("The legal rights of AI. 機器人的權利", ["chatbot", "robots"]),
        ("The latest news about comets", ["comet"]),
        ("Bridges and bakeries, but not comets", ["bridge", "bakery"]),
        ("Comets, bridges, volcanoes, glaciers and the Senate", ["bridge", "comet", "senate"]),
        ("水库与限水", ["reservoir"]),
        ("Comets; 圖書館", ["comet", "library"]),
        ("Volcanoes", []),
    ],
)
def test_only_events_on_the_subject_pass(about, kept):
    assert passed(about) == kept


@pytest.mark.parametrize("size", [1, 3, 40])
def test_a_day_that_is_all_on_the_subject_passes_whole_and_one_that_is_not_passes_nothing(size):
    day = {f"n{n}": (f"Comet {n} is seen", f"The comet passes on day {n}.") for n in range(size)}
    assert passed("Comets", day) == list(day)
    assert passed("Volcanoes", day) == []


def test_a_name_that_is_everywhere_today_is_not_enough():
    day = {f"n{n}": (f"Mayor Okafor opens fair {n}", f"Mayor Okafor spoke at fair {n}.") for n in range(12)}
    day |= {f"other{n}": (f"Shop {n} closes",) for n in range(40)}
    day["deputy"] = ("Mayor Okafor names a deputy", "Mayor Okafor chose a deputy.")
    assert passed("Who will be the deputy of Mayor Okafor", day) == ["deputy"]


def test_an_event_without_the_word_that_narrows_the_line_is_off_the_subject():
    day = {f"n{n}": (f"Lakeside Games: gold in event {n}", "The Lakeside Games went on.") for n in range(4)}
    day |= {f"other{n}": (f"Shop {n} closes",) for n in range(40)}
    assert passed("Kayaking at the Lakeside Games", day) == []
    day["kayaks"] = ("Kayaking opens the Lakeside Games", "Kayaking drew a crowd.")
    assert plainly("Kayaking at the Lakeside Games", day) == ["kayaks"]


@pytest.mark.parametrize(
    ("about", "headline", "is_a_subject"),
    [
        ("Comets, glaciers, volcanoes, earthquakes, hurricanes and water", "Water runs short", True),
        ("The effect of comets, glaciers, volcanoes and hurricanes on water", "Water runs short", False),
        ("彗星、冰川、火山、地震、颶風、學生", "學生放假了", True),
        ("Comets, glaciers, volcanoes, earthquakes, water and hurricanes (UK)", "Water runs short", True),
        ("彗星，冰川，火山，地震，颶風，學生", "學生放假了", True),
        ("彗星、冰川、學生和K-pop", "學生放假了", True),
        ("彗星、冰川、學生與R&D", "R&D 支出增加", True),
        ("彗星觀測活動，冰川火山，地震颶風，學生也要", "學生放假了", False),
    ],
)
def test_each_item_of_a_bare_list_is_a_subject_however_common_its_word(about, headline, is_a_subject):
    assert is_let_in((headline, headline), about) is is_a_subject


def directions(**rows):
    """A model in which a text's first word gives its vector. Any other word has a direction of its own."""
    return lambda texts: np.array(
        [[*rows.get(text.split()[0], [0, 0, 0]), text.split()[0] not in rows] for text in texts]
    )


def test_closeness_that_an_events_section_explains_does_not_count():
    embed = directions(Sculling=[0.8, 0.6, 0], sport=[0, 1, 0], Oars=[0.95, 0, 0.3], Boxer=[0.3, 0.95, 0])
    day = {"oars": ("Oars flash on the lake",), "boxer": ("Boxer wins on points",)}
    assert passed("Sculling", day, embed=embed) == ["oars"]


def test_meaning_counts_for_more_where_the_line_is_an_idea_and_not_a_name():
    embed = directions(Animal=[1, 0, 0], Okafor=[1, 0, 0], Court=[0.2, 0.98, 0])
    day = {"court": ("Court frees an elephant",)}
    assert (passed("Animal rights", day, embed=embed), passed("Okafor Quarries", day, embed=embed)) == (["court"], [])


def test_the_words_of_the_line_are_not_counted_again_in_an_example():
    day = REPORTS | {"fair": ("Okafor opens a fair",)}
    with_example = judged("Okafor and the glaciers", day, examples=[example(("Okafor visits glaciers",))])
    before, after = (
        next(each for each in (*chosen.kept, *(out.event for out in chosen.left_out)) if each.id == "fair").relevance
        for chosen in (judged("Okafor and the glaciers", day), with_example)
    )
    assert 0 < before == after


def test_a_mention_in_passing_is_off_the_subject():
    assert passed("Comets", {"aside": (*r.BRIDGE, *r.BAKERY, "The baker once saw a comet.")}) == []


def test_the_reason_names_what_matched():
    selection = judged("Comets")
    (comet,) = selection.kept
    assert comet.relevance > 0.7
    assert comet.why_relevant == f"On the subject, with a relevance of {comet.relevance:.2f}: it says “Comets”."
    assert selection.left_out[0].reason == "Off the subject: its relevance is 0.00, and 0.50 is needed."


def test_an_event_that_words_cannot_read_stays_out_and_says_why():
    (left_out,) = judged("Drought", {"reservoir": r.RESERVOIR}).left_out
    assert "`about` is in another language" in left_out.reason
    assert "Write `about` in its language too" in left_out.remedy


def test_meaning_finds_the_subject_in_other_words_and_languages():
    embed = model(["drought", "水庫", "dry wells"])
    day = REPORTS | {"wells": ("Dry wells worry farmers",)}
    assert passed("Drought", day) == []
    selection = judged("Drought", day, embed=embed)
    assert r.ids(selection.kept) == ["reservoir", "wells"]
    assert "close to `about` in meaning" in selection.kept[0].why_relevant


def test_a_day_that_is_all_close_in_meaning_is_not_marked_down_for_it():
    def embed(texts):
        rows = {"Aquifers": [1, 0, 0], "Dry": [0.45, 0.89, 0]}
        return np.array([rows.get(text.split()[0], [0, 0, 1]) for text in texts])

    day = {f"n{n}": (f"Dry well {n} is closed",) for n in range(30)}
    assert passed("Aquifers", day, embed=embed) == list(day)


def test_every_event_of_a_large_day_is_judged_by_meaning():
    day = {f"n{n}": (f"Shop {n} closes",) for n in range(1600)} | {"wells": ("Dry wells worry farmers",)}
    assert passed("Drought", day, embed=model(["drought", "dry wells"])) == ["wells"]


def test_only_the_nearest_misses_have_a_remedy_and_it_works():
    day = REPORTS | {f"n{n}": (f"Observatory {n} reopens", f"Comets drew {n} visitors.") for n in range(7)}
    near = [each for each in judged("Comets", day).left_out if each.remedy and each.event.relevance]
    assert len(near) == NEAR_MISSES
    name = near[0].event.id
    assert r.address(name) in near[0].remedy
    assert "“Observatory”" in near[0].remedy
    assert name in passed("Comets", day, examples=[example(day[name])])
    assert name in passed("Comets", day, include=["Observatory"])
    assert not any(each.remedy for each in judged("Volcanoes; 火山").left_out)


def test_examples_widen_the_subject_and_do_not_narrow_it():
    day = REPORTS | {"swarms": SWARMS, "show": ("Beekeeping show opens", "The beekeeping show has 40 stalls.")}
    assert passed("Beekeeping", day) == ["show"]
    for copies in (1, 100):
        assert passed("Beekeeping", day, examples=[example(HIVES), example(QUEENS)] * copies) == ["swarms", "show"]


def test_examples_alone_are_a_subject():
    assert passed(None, REPORTS | {"swarms": SWARMS}, examples=[example(HIVES), example(QUEENS)]) == ["swarms"]


def is_let_in(report, about=None, url="https://gazette.example/1", **rules):
    articles = r.day(en=r.COMET, zh=r.LIBRARY) | {url: r.article(report, url)}
    return url in r.ids(gate([Event(id=each, urls=(each,)) for each in articles], articles, about, **rules).kept)


@pytest.mark.parametrize(
    ("about", "on", "off"),
    [
        ("The internet", "Internet reaches the islands", "International talks open"),
        ("Cars", "Car sales fall", "Care homes close"),
        ("Gymnastics", "Gymnast leads the gymnastics final", "Swimmer wins"),
        ("K-pop", "K-pop tour sells out", "Pop tour sells out"),
        ("C++", "C++ turns fifty", "Vitamin C helps"),
        ("Energy, except oil", "Energy bills fall", "Energy giant finds oil"),
        ("Energy (not oil) and transport", "Transport strike called", "Oil lifts energy shares"),
        ("Energy. No oil or coal please.", "Energy bills fall", "Coal sends energy costs up"),
        ("Solar power. Not share prices.", "Solar power prices fall", "Solar power share prices fall"),
        ("Everything but not tennis", "Bakery opens", "Tennis star retires"),
        ("Not only solar but also tidal", "Solar and tidal plans spread", "Bakery opens"),
        ("手機新聞（遊戲除外）", "新款手機亮相", "新款手機遊戲上線"),
        ("球队，不含篮球", "足球隊奪冠", "籃球隊奪冠"),
        ("除了網球以外的所有新聞", "麵包店開幕", "網球選手退休"),
        ("貓", "流浪猫获救", "麵包店開幕"),
        ("Windkraft", "Mehr Windkraft an der Küste", "Die Bäckerei öffnet wieder"),
    ],
)
def test_a_line_is_read_as_its_editor_means_it(about, on, off):
    assert (is_let_in((on,), about), is_let_in((off,), about)) == (True, False)


def test_an_exception_holds_by_meaning_too():
    assert "cup" not in passed("Everything but not sport", embed=model(["sport", "league"]))
    assert "comet" in passed("Everything but not sport", embed=model(["sport", "league"]))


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
