"""What a recheck finds, from one page and a later one at the same address."""

import json
from datetime import UTC, datetime

import pytest

from activities.rechecks.readings import reading_of
from briefing.news import Page
from briefing.sources.rechecks import ArticleReading, finding_in, shows_whole_article

URL = "https://example.org/news/ferry"
HEADLINE = "Harbour board buys two electric ferries"
LEAD = "The harbour board agreed on Tuesday to buy two electric ferries for £4.5 million."
CROSSING = "Each ferry will carry 180 passengers and make the crossing in twelve minutes."
BODY = [
    LEAD,
    "The boats will replace a diesel pair that has served the island since the last century.",
    "Islanders have complained for years about the noise and the smoke at the north pier.",
    "A yard in the estuary is to build the hulls, and the batteries will come from abroad.",
    "Charging points are planned for both piers, and work on them starts in the spring.",
    CROSSING,
    "Fares are not expected to rise before the second of the two boats is in service.",
]
QUOTES = [LEAD, CROSSING]
TEASERS = "".join(
    f"<h3><a href='/{number}'>Library opens a reading room in district {number}</a></h3><p>It has forty desks.</p>"
    for number in range(4)
)


def page(body=BODY, headline=HEADLINE, head="", inside="", after="", url=URL):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in body)
    html = (
        f"<html><head><title>{headline}</title>{head}</head><body><nav><a href='/'>Home</a></nav>"
        f"<article><h1>{headline}</h1>{text}{inside}</article>{after}</body></html>"
    )
    return Page(url=url, fetched_at=datetime(2026, 3, 2, tzinfo=UTC), html=html, title=headline)


def linked_data(value):
    return f"<script type='application/ld+json'>{json.dumps(value)}</script>"


def edited(old, new):
    assert old in " ".join(BODY)
    return page([paragraph.replace(old, new) for paragraph in BODY])


def found(now, text=None, quotes=QUOTES):
    before = ArticleReading(headline=HEADLINE, text=text or "\n".join(BODY))
    return finding_in(before, quotes, now if isinstance(now, str) else reading_of(now, URL, HEADLINE))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("£4.5", "£45"),
        ("£4.5", "€4.5"),
        ("agreed", "refused"),
        ("£4.5", "<del>£4.5</del> £5.4"),
        ("million.", "million, if the county pays."),
        ("The harbour board", "Nobody on the harbour board"),
    ],
)
def test_a_changed_quote_is_shown_beside_the_sentence_in_its_place(old, new):
    finding = found(edited(old, new))

    assert finding.kind == "quote_changed"
    assert finding.passages == [(LEAD, LEAD.replace(old, new.replace("<del>£4.5</del> ", "")))]


@pytest.mark.parametrize("replacement", ["", f"<s>{CROSSING}</s>", f"<span hidden>{CROSSING}</span>"])
def test_a_quote_that_a_reader_no_longer_sees_is_gone(replacement):
    finding = found(edited(CROSSING, replacement))

    assert (finding.kind, finding.passages) == ("quote_gone", [(CROSSING, "")])


@pytest.mark.parametrize(
    "now",
    [
        "gone",
        page([], "Page not found"),
        page([], "Latest news", inside=TEASERS),
        page(["Welcome to our pages."], "News", url="https://example.org/news/"),
    ],
)
def test_an_article_is_gone_though_its_site_may_not_say_so(now):
    finding = found(now)

    assert (finding.kind, finding.passages) == ("article_gone", [(LEAD, ""), (CROSSING, "")])


@pytest.mark.parametrize(
    ("now", "kind"),
    [
        (page(headline=f"Retracted: {HEADLINE}"), "retracted"),
        (page(["This article has been removed because it fell short of our standards."]), "retracted"),
        (page([*BODY, "Correction: The yard is on the river."]), "corrected"),
        (page(inside="<aside class='note'>An earlier version of this story misnamed the pier.</aside>"), "corrected"),
        (page(after="<div class='footer-note'><b>Correction:</b> The yard is on the river.</div>"), "corrected"),
        (page(head=f"<meta name='citation_title' content='RETRACTED ARTICLE: {HEADLINE}'>"), "retracted"),
        (page(inside="<section><h4>Correction</h4><p>The yard is on the river.</p></section>"), "corrected"),
        (page(after="<aside><p>Correction: The ferries will carry bicycles.</p></aside>"), "corrected"),
        (page(head=linked_data({"@graph": [{"correction": [{"text": "The yard is on the river."}]}]})), "corrected"),
        (page(head=linked_data({"creativeWorkStatus": "Withdrawn", "headline": HEADLINE})), "retracted"),
    ],
)
def test_a_new_notice_is_found_wherever_it_stands(now, kind):
    assert found(now).kind == kind


@pytest.mark.parametrize(
    "now",
    [
        page(),
        page(headline="Island to get electric ferries"),
        page(after=f"<aside>{TEASERS}<p>Correction: our story on the library</p></aside>"),
        page(after="<ul><li><a href='/other'>Retracted: Library to close</a></li></ul>"),
        page(inside="<p><a href='/errors'>Report a correction</a></p><button>Correction</button>"),
        page([*BODY, "Update: the county has since welcomed the purchase.", "This story has been updated."]),
        page([*BODY, "Shares in the yard fell in a market correction, and its chairman retracted his forecast."]),
        edited("buy two electric", "buy&nbsp; <em>two</em>\n<a href='/e'>“electric”</a>"),
        edited("The harbour board", "PORTHAVEN (Wire) - The harbour board"),
        page(after="<div id='comments'><p>Correction: the harbour board has three ferries.</p></div>"),
        page(head=linked_data({"correction": None, "creativeWorkStatus": "Published", "@graph": 3})),
        page(head="<script type='application/ld+json'>{</script>"),
        page([LEAD[:50] + "…", "Abonnez-vous pour lire la suite."]),
        page([LEAD, "Subscribe to continue reading."]),
        page([*BODY[:4], "Jetzt mit einem Abo weiterlesen."]),
        page(["Wir und unsere Partner speichern Daten auf Ihrem Gerät, um Werbung zu zeigen. " * 8], "Hinweis"),
        page(["We are working on the site and will be back soon."], "Maintenance", after=f"<aside>{TEASERS}</aside>"),
        page(BODY[:5] + BODY[6:], after=f"<aside>{CROSSING}</aside>"),
    ],
)
def test_what_leaves_the_quotes_standing_or_proves_nothing_is_no_finding(now):
    assert found(now) is None


def test_a_notice_that_was_there_all_along_is_no_finding():
    first = page([*BODY, "Correction: The yard is on the river."], inside="<aside>We regret the error.</aside>")
    reading = reading_of(first, URL, HEADLINE)

    assert finding_in(reading, QUOTES, reading) is None


def test_a_quote_that_an_earlier_release_read_differently_stands():
    then = reading_of(page(), URL, HEADLINE)
    before = then.model_copy(update={"text": then.text.replace("on Tuesday", "on")})
    quotes = [LEAD.replace("on Tuesday", "on")]

    assert finding_in(before, quotes, then) is None
    assert finding_in(before, quotes, reading_of(edited("£4.5", "£5.4"), URL, HEADLINE)).kind == "quote_changed"


def test_a_short_article_that_is_changed_throughout_is_not_taken_for_a_wall():
    short = [LEAD, *BODY[3:6]]
    changed = [each.replace("two", "six").replace("180", "80").replace("both", "all") for each in short]

    assert found(page(changed), "\n".join(short)).passages == [(LEAD, changed[0]), (CROSSING, changed[3])]


def test_a_minus_sign_is_part_of_a_figure_and_a_dash_is_not():
    quote = "From 9 a.m.-5 p.m. the hold is kept at -18 degrees."
    before = ArticleReading(headline=HEADLINE, text=quote)

    assert finding_in(before, [quote], ArticleReading(headline="", text=quote.replace("-5", "–5"))) is None
    assert finding_in(before, [quote], ArticleReading(headline="", text=quote.replace("-18", "18"))) is not None


def test_a_story_that_is_told_anew_has_lost_its_quotes():
    anew = [
        "Islanders will have to keep their diesel boats, after the county blocked the purchase of electric ferries.",
        "The harbour board had hoped to place its order with a yard in the estuary before the end of the spring.",
        "Councillors said that the batteries cost too much, and that fares for the crossing would have had to rise.",
    ]

    assert [old for old, _ in found(page(anew, "County blocks the ferries")).passages] == QUOTES


def test_a_consent_page_in_the_language_of_the_article_is_no_new_account_of_it():
    article = [
        "Die Hafenbehörde hat am Dienstag beschlossen, zwei elektrische Fähren für die Insel zu kaufen.",
        "Sie sollen die alten Boote ersetzen, mit denen wir und unsere Gäste seit Jahren auf das Festland fahren.",
    ]
    consent = [
        f"Wir und unsere Partner speichern für {purpose} die Daten auf Ihrem Gerät, wenn Sie mit uns einig sind."
        for purpose in ("Werbung", "Statistik", "Inhalte", "Messungen")
    ]

    assert found(page(consent, "Ihre Wahl"), "\n".join(article), article) is None


def test_a_chinese_quote_stands_in_either_script_and_changes_with_its_figure():
    quote = "港務局週二同意以四千萬元購買兩艘電動渡輪。"
    before = ArticleReading(headline="港務局購入渡輪", text=quote)

    def now(text):
        return finding_in(before, [quote], before.model_copy(update={"text": text}))

    assert now("港务局周二同意以四千万元购买两艘电动渡轮。") is None
    assert now(changed := quote.replace("四千", "五千")).passages == [(quote, changed)]


def test_only_the_whole_article_shows_that_all_is_well():
    before = reading_of(page(), URL, HEADLINE)

    assert shows_whole_article(before, reading_of(edited("180", "150"), URL, HEADLINE))
    assert not shows_whole_article(before, reading_of(page([*BODY[:3], "Jetzt weiterlesen."]), URL, HEADLINE))


def test_a_finding_keeps_its_fingerprint_until_the_article_changes_again():
    changed = [paragraph.replace("180", "150") for paragraph in BODY]

    assert found(page(changed)).fingerprint == found(page(changed, after=f"<aside>{TEASERS}</aside>")).fingerprint
    assert found(page(changed)).fingerprint != found(edited("180", "160")).fingerprint
