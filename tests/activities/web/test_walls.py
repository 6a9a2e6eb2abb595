"""Walls are not evidence, and articles about walls are."""

from datetime import UTC, datetime

import pytest

from activities.web.articles import read_article, read_text
from activities.web.pages import read_page
from activities.web.response import Response
from briefing.news import Item
from briefing.sources.evidence import article_again, article_alone, article_from
from briefing.sources.walls import BOT_CHECK, CONSENT, PAYWALL, Judged, judge

URL, NOW = "https://news.example/2026/ferry", datetime(2026, 3, 2, tzinfo=UTC)
OPENING = [
    "The harbour board of Exampleton voted on Monday to replace its two diesel ferries with electric ones by 2029.",
    "The new boats will carry 300 passengers each and charge at both quays during the ten minutes that loading takes.",
    "Fares are to stay as they are for three years, and the old boats will be sold to an operator further north.",
]
LONG = [f"{line} That was item {n} of the meeting." for n in range(6) for line in OPENING]
CHINESE = [
    "範例市港務局週一決議，在二〇二九年以前以兩艘電動渡輪取代現有的柴油渡輪，每艘可載三百名乘客，並在兩端碼頭充電。",
    "港務局指出，票價三年內維持不變，舊船將出售給北部的業者，新船的招標作業預計在今年夏天展開，明年春天開始建造。",
    "碼頭的充電設備將由市府編列預算興建。",
]
COOKIE_WALL = [
    "We and our 214 partners use cookies and similar methods to recognise visitors and remember their preferences.",
    "Your personal data may be processed to show you advertising, to measure audiences and to develop our services.",
    "Store and access information on a device. Personalised advertising and content. Advertising measurement.",
    "You can withdraw your consent at any time through the privacy settings that are linked at the foot of each page.",
    "Some partners do not ask for your consent and rely on their legitimate interest, to which you may object below.",
]


def response(lines, title="Ferries go electric", after="", head="", url=URL):
    body = "".join(f"<p>{line}</p>" for line in lines)
    html = f"<html><head><title>{title}</title>{head}</head><body><article>{body}</article>{after}</body></html>"
    return Response(url, "text/html", html.encode(), NOW)


def read(lines, headline="Ferries go electric", **page):
    return read_text(read_page(response(lines, **page)), headline)


@pytest.mark.parametrize(
    ("lines", "wall"),
    [
        (COOKIE_WALL, CONSENT),
        ([" ".join(COOKIE_WALL)], CONSENT),
        ([*OPENING, "Subscribe now to continue reading."], PAYWALL),
        ([" ".join([*OPENING, "This article is for paying subscribers only."])], PAYWALL),
        ([*OPENING, "You’ve reached your limit of free articles this month."], PAYWALL),
        ([*OPENING, "To read the full story, please log in or take out a trial."], PAYWALL),
        ([*OPENING, "Want the whole of it? Become a member for full access."], PAYWALL),
        ([*CHINESE, "剩餘七成內容需付費解鎖"], PAYWALL),
        ([*CHINESE, "本文為付費會員專屬內容。"], PAYWALL),
        ([*CHINESE, "请登录后继续阅读"], PAYWALL),
        (
            ["本網站使用 Cookie 以提供更好的服務。", *["我們與合作夥伴會依您的同意處理個人資料並投放廣告。"] * 5],
            CONSENT,
        ),
        (["请完成安全验证", *["为了保障您的访问安全，我们需要确认浏览器环境，请勿关闭此页面。"] * 4], BOT_CHECK),
    ],
)
def test_a_wall_is_known_by_its_voice_however_long_it_is(lines, wall):
    assert judge("\n".join(lines), "Ferries go electric").wall == wall


@pytest.mark.parametrize(
    ("headline", "lines"),
    [
        (
            "Regulator fines publisher over cookie banner",
            [
                "The data regulator fined a publisher on Monday because its cookie banner made consent hard to refuse.",
                "Visitors saw “We use cookies to improve your experience” and one button, with no way to say no.",
                "We use cookies only where the law allows it, the publisher said, adding that it would appeal.",
            ],
        ),
        (
            "Paper drops its paywall",
            [
                "The Exampleton Courier will stop asking readers to subscribe to continue reading after five articles.",
                'The notice "This article is for subscribers only" drove away nine in ten visitors last year.',
                "Subscriptions fell by a fifth, and the paper now hopes to make up the loss with events and grants.",
            ],
        ),
        ("Ferries go electric", [*OPENING, "Subscribe to our newsletter to read more stories like this."]),
        ("Ferries go electric", [*OPENING, "Members must register to keep their access to the car park."]),
        ("日報開始收費", [*CHINESE, "該報自下月起，讀者須付費訂閱才能閱讀全文。"]),
        (
            "Grandmother's shortbread",
            ["We bake our shortbread cookies slowly, and you should let yours cool first."] * 5,
        ),
        ("網站同意視窗遭罰", [*CHINESE, "該網站只顯示「本網站使用 Cookie，請訂閱以繼續閱讀」，主管機關認為並不足夠。"]),
    ],
)
def test_news_about_walls_is_kept_whole(headline, lines):
    assert judge("\n".join(lines), headline) == Judged("\n".join(lines))


def test_advice_on_cookies_survives_the_sites_own_notice():
    advice = ["You can clear cookies in your browser's privacy settings, which takes you about a minute to do."] * 4
    assert judge("\n".join([*advice, "We use cookies."]), "How to clear your cookies") == Judged("\n".join(advice))


@pytest.mark.parametrize("notice", ["This site uses cookies.", "We value your privacy. Accept all."])
def test_a_notice_beside_an_article_is_dropped_and_the_article_kept(notice):
    assert judge("\n".join([notice, *OPENING])) == Judged("\n".join(OPENING))
    assert judge(" ".join([*OPENING, notice])) == Judged(" ".join(OPENING))


def test_a_prompt_after_a_whole_article_is_no_paywall():
    assert judge("\n".join([*LONG, "Subscribe to continue reading."])) == Judged("\n".join(LONG))


def test_a_teaser_is_known_by_what_extraction_leaves_out():
    prompt, paid = "Subscribe to keep reading", '<script>{"isAccessibleForFree": "False"}</script>'
    assert read(OPENING, after=f'<div class="paywall"><button>{prompt}</button></div>').wall == PAYWALL
    assert read(OPENING, head=paid).wall == PAYWALL
    assert read(LONG, head=paid).wall is None
    assert read(OPENING, after=f"<footer>{prompt}</footer><div hidden><button>{prompt}</button></div>").wall is None


def test_a_walls_title_counts_unless_it_is_the_storys_own():
    assert read(OPENING, title="Just a moment...").wall == BOT_CHECK
    denied = ["Walkers are denied access to the ferries until then.", *OPENING]
    assert read(denied, title="Access denied | The Courier", headline="Access denied").wall is None
    assert read(OPENING, title="Access denied to ferry records").wall is None


@pytest.mark.parametrize(
    ("page", "feed", "basis", "text"),
    [
        (Judged("\n".join(OPENING)), [], "page", OPENING),
        (Judged("\n".join(OPENING)), LONG, "feed", LONG),
        (Judged("\n".join(CHINESE)), LONG, "page", CHINESE),
        (Judged("\n".join(LONG)), OPENING, "page", LONG),
        (Judged("\n".join(LONG), PAYWALL), OPENING, "feed", OPENING),
        (Judged("\n".join(LONG), CONSENT), [], "summary", ["In brief."]),
        (Judged("Watch the video."), [], "summary", ["In brief."]),
    ],
)
def test_the_best_text_is_the_evidence(page, feed, basis, text):
    item = Item(url=URL, title="Ferries", source=URL, publisher="Courier", summary="In brief.", text="\n".join(feed))
    article = article_from(item, page, NOW)
    assert (article.basis, article.text.splitlines(), article.obstacle is None) == (basis, text, basis == "page")


def test_secondhand_words_are_never_evidence():
    words = {"title": "Ferries go electric", "summary": "A remark.", "text": "\n".join(LONG)}
    item = Item(url=URL, source=URL, publisher="Courier", secondhand=True, **words)
    article = read_article(read_page(response(OPENING)), item)
    assert (article.title, article.text.splitlines(), article.basis) == ("Ferries go electric", OPENING, "page")
    assert article_again(item, article) == article
    walled = read_article(read_page(response(COOKIE_WALL)), item)
    assert (walled.text, walled.basis, walled.obstacle) == ("", "summary", "the page is a consent page")


def test_an_item_that_stands_alone_is_a_full_article_however_short():
    item = Item(url=URL, title="Ferries", source=URL, publisher="Papers", text=OPENING[0], stands_alone=True)
    article = article_alone(item, NOW)
    assert (article.text, article.basis, article.obstacle) == (OPENING[0], "feed", None)
