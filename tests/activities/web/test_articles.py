"""Only a page's own story is evidence, and only if it bears out what the source said of it."""

from datetime import UTC, datetime

import pytest

from activities.web.articles import STORY_LIST, read_article, read_text
from briefing.news import Item, Page
from briefing.sources.agreement import UNRELATED
from briefing.sources.evidence import article_again
from briefing.sources.walls import CONSENT, Judged

URL, NOW = "https://news.example/2026/ferry", datetime(2026, 3, 2, tzinfo=UTC)
HEADLINE = "Harbour board orders two electric ferries"
FERRIES = [
    "The harbour board of Exampleton voted on Monday to replace its two diesel ferries with electric ones by 2029.",
    "The new ferries will carry 300 passengers each and charge at both quays during the ten minutes of loading.",
    "Fares are to stay as they are for three years, and the board will sell the old boats to an operator up north.",
]
OTHERS = {
    "Library to lend garden tools from April": [
        "The central library is to lend spades, shears and ladders from April, alongside its books and its films.",
        "Borrowers leave a small deposit and may keep garden tools for a fortnight, the head librarian explained.",
        "Volunteers from the allotment society have offered to sharpen and oil whatever comes back blunt or rusty.",
    ],
    "Harbour board names its next chair": [
        "The harbour board of Exampleton has named a retired pilot as its next chair, after a search of six months.",
        "She steered the ferries for twenty years, and says that dredging the harbour will be her first concern.",
        "The board meets again in May, when it is also due to set the mooring fees for yachts and fishing boats.",
    ],
}
LIBRARY, CHAIR = OTHERS
NOTICES = {
    "consent": "Nous et nos partenaires stockons des informations sur votre appareil afin de mesurer notre audience. "
    "Vos données servent aussi à vous proposer des publicités choisies selon vos centres d'intérêt. "
    "Vous pouvez accepter, refuser ou modifier vos choix à tout moment depuis le lien placé en bas de chaque page. "
    "Un refus limite certaines fonctions du site.",
    "sign-in": "Aby zobaczyć tę stronę, zaloguj się na swoje konto albo załóż nowe, co zajmie tylko jedną minutę. "
    "Zalogowani czytelnicy mogą zapisywać teksty na później, pisać komentarze i dostawać poranny przegląd prasy. "
    "Jeżeli nie pamiętasz hasła, wyślemy ci wiadomość z odnośnikiem, który pozwoli ustawić nowe. "
    "W razie kłopotów napisz do naszego działu obsługi klienta.",
    "age": "年齡確認：本站部分內容僅供成年人瀏覽，未滿十八歲者請立即離開。按下確認即表示已達所在地的法定年齡，"
    "並願意遵守使用條款。家長可以安裝過濾軟體，避免孩童接觸不適當的內容。若對分級方式有任何疑問，歡迎來信客服中心，將有專人在三個工作天內回覆。",
    "region": "Thank you for visiting. For legal reasons the pages of this publication cannot be shown in the country "
    "from which the request came. The publisher is looking at ways of serving readers abroad again, and regrets the "
    "trouble. Anyone who believes that this message appears in error may write to the help desk, giving the time.",
    "parked": "This domain may be for sale. Its owner has parked it with a broker, who will consider any serious offer "
    "made through the form below. Payment is held in escrow until the transfer is complete, which seldom takes "
    "more than five working days. Similar names are on offer as well, with monthly instalments for premium ones.",
    "bot check": "Our systems have noticed unusual traffic from your network. This can happen if your browser has an "
    "extension that stops the scripts which we need to run, or if somebody who shares your connection is sending "
    "automated requests. The block will expire shortly after those requests stop, and no action is needed until then.",
}


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def story(headline=HEADLINE, lines=FERRIES, box="article", heading="h1"):
    return f"<{box}><{heading}>{headline}</{heading}>{paragraphs(lines)}</{box}>"


def page(body, title=HEADLINE, head="", url=URL):
    html = f"<html><head><title>{title}</title>{head}</head><body><main>{body}</main></body></html>"
    return Page(url=url, fetched_at=NOW, html=html, title=title)


def item(**fields):
    return Item(**{"url": URL, "title": HEADLINE, "source": URL, "publisher": "Courier"} | fields)


def body_of(found, headline=HEADLINE):
    assert (found.wall, found.doubtful) == (None, False)
    return [line for line in found.text.splitlines() if line != headline]


@pytest.mark.parametrize("kind", NOTICES)
@pytest.mark.parametrize(
    ("title", "above"),
    [
        ("The Courier", []),
        (f"{HEADLINE} | The Courier", [HEADLINE]),
        (HEADLINE, [f"» {HEADLINE} «"]),
    ],
    ids=["alone", "under the headline", "naming the article"],
)
@pytest.mark.parametrize("summary", ["", FERRIES[0]], ids=["no summary", "summary"])
def test_a_notice_in_any_language_is_not_the_article(kind, title, above, summary):
    found = read_text(page(paragraphs([*above, NOTICES[kind]]), title), HEADLINE, summary=summary)
    assert found.wall == UNRELATED


@pytest.mark.parametrize("kind", NOTICES)
def test_a_lead_does_not_vouch_for_the_notice_below_it(kind):
    found = read_text(page(story(lines=[FERRIES[0], NOTICES[kind]])), HEADLINE, summary=FERRIES[0])
    speaks_to_the_reader = kind in ("consent", "age", "region", "bot check")
    assert (found.wall, found.doubtful) == ((UNRELATED, False) if speaks_to_the_reader else (None, True))


def test_a_foreign_notice_is_not_taken_for_a_translated_article():
    title = "Nous et nos partenaires utilisons vos données pour les publicités"
    assert read_text(page(story(title, [NOTICES["consent"]]), title), HEADLINE).wall == UNRELATED


def test_a_notice_that_speaks_of_cookies_is_called_a_consent_page():
    assert read_text(page(paragraphs([NOTICES["consent"], "Gérer les cookies."])), HEADLINE).wall == CONSENT


def test_a_notice_above_the_article_is_cut():
    assert body_of(read_text(page(paragraphs([NOTICES["consent"], *FERRIES])), HEADLINE)) == FERRIES


@pytest.mark.parametrize(
    "teaser",
    [
        "<div><h3>{0}</h3><p>{1}</p></div>",
        '<article><h2><a href="/{2}">{0}</a></h2><p>{1}</p></article>',
        '<p><a href="/{2}">{0}</a> {1}</p>',
    ],
)
def test_a_section_page_is_not_the_article_even_with_a_long_teaser_of_it(teaser):
    stories = {LIBRARY: OTHERS[LIBRARY], HEADLINE: FERRIES, CHAIR: OTHERS[CHAIR]}
    teasers = [teaser.format(headline, " ".join(lines), n) for n, (headline, lines) in enumerate(stories.items())]
    assert read_text(page("".join(teasers), "Local news"), HEADLINE, summary=FERRIES[0]).wall == STORY_LIST


@pytest.mark.parametrize(
    "body",
    [
        story() + story(CHAIR, OTHERS[CHAIR] * 3),
        story() + f"<div>{story(CHAIR, OTHERS[CHAIR], 'section', 'h2')}</div>",
        story(CHAIR, OTHERS[CHAIR], "div") + story(box="div") + story(CHAIR, OTHERS[CHAIR], "div"),
        f"<article><h1>{HEADLINE}</h1>{paragraphs(FERRIES)}<h2>{LIBRARY}</h2>{paragraphs(OTHERS[LIBRARY])}</article>",
        f"<div><h1>{HEADLINE}</h1>{paragraphs(FERRIES)}"
        + "".join(f'<div><h3><a href="/{n}">{CHAIR}</a></h3><p>{OTHERS[CHAIR][n]}</p></div>' for n in range(3))
        + "</div>",
        f"<article><h1>{HEADLINE}</h1>{paragraphs(FERRIES)}<h1>{CHAIR}</h1>{paragraphs(OTHERS[CHAIR])}</article>",
        story(box="div") + story(f'<a href="/chair">{CHAIR}</a>', OTHERS[CHAIR], "section", "h2"),
    ],
    ids=["articles", "another box", "like boxes", "no box", "teasers", "a second h1", "a linked headline"],
)
def test_other_stories_on_the_page_are_cut(body):
    assert body_of(read_text(page(body), HEADLINE)) == FERRIES


@pytest.mark.parametrize("post", [FERRIES, FERRIES[:1]], ids=["an article", "a short post"])
def test_comments_are_not_the_post_whatever_they_are_called(post):
    remark = "The harbour board was bribed to order these electric ferries, as everybody on the quay knows very well."
    replies = "".join(f'<div class="antwort"><b>Leser {n}</b><p>{remark} ({n})</p></div>' for n in range(5))
    found = read_text(page(f"<article><h1>{HEADLINE}</h1>{paragraphs(post)}{replies}</article>"), HEADLINE)
    assert "bribed" not in found.text
    assert post[0] in found.text


def test_a_style_below_the_article_still_hides_what_it_names():
    body = story(lines=[*FERRIES, '<span class="draft">The ferries may be cancelled.</span>'])
    assert body_of(read_text(page(f"{body}<div><style>.draft {{display: none}}</style></div>"), HEADLINE)) == FERRIES


def test_an_articles_own_sections_and_a_live_blogs_entries_are_kept():
    sections = "".join(f"<section><h2>Part {n}</h2><p>{line}</p></section>" for n, line in enumerate(FERRIES))
    entries = "".join(f"<div><time>10:0{n}</time><p>{line}</p></div>" for n, line in enumerate(FERRIES))
    live = '<script type="application/ld+json">{"@type": "LiveBlogPosting"}</script>'
    for body, head in ((sections, ""), (entries, live)):
        found = read_text(page(f"<article><h1>{HEADLINE}</h1>{body}</article>", head=head), HEADLINE)
        assert set(FERRIES) <= set(body_of(found))


def test_the_wrong_article_is_refused_or_if_it_is_of_the_same_beat_doubted():
    assert read_text(page(story(LIBRARY, OTHERS[LIBRARY]), LIBRARY), HEADLINE).wall == UNRELATED
    assert read_text(page(story(CHAIR, OTHERS[CHAIR]), CHAIR), HEADLINE).doubtful


def test_an_article_that_has_been_given_another_headline_is_kept():
    headline = "Diesel era ends on the Exampleton crossing"
    assert body_of(read_text(page(story(headline), headline), HEADLINE), headline) == FERRIES


def test_a_pun_is_saved_by_a_summary_and_without_one_is_doubted():
    pun, summary = "Watt a way to cross", "Exampleton is replacing its diesel ferries, and fares will not rise."
    described = f'<meta name="description" content="{summary}">'
    assert body_of(read_text(page(story(pun), pun), pun, summary=summary), pun) == FERRIES
    assert read_text(page(story(pun), pun, described), pun).doubtful
    long = [f"{line} So ran item {n}." for n in range(5) for line in FERRIES]
    assert read_text(page(story(pun, long), pun), pun).doubtful


def test_an_article_listed_in_another_language_is_doubted_and_not_lost():
    assert read_text(page(story()), "港務局決議添購兩艘電動渡輪").doubtful
    assert read_text(page(story()), "Hafenbehörde bestellt zwei neue Fähren mit Batterien für die Überfahrt").doubtful


@pytest.mark.parametrize(
    ("headline", "lead", "other"),
    [
        (
            "Порт закупит электрические паромы",
            "Совет порта одобрил закупку электрических паромов.",
            "Войдите в систему.",
        ),
        ("Satama tilaa sähkölautat", "Sataman johto päätti tilata kaksi sähkölauttaa.", "Kirjaudu sisään, ole hyvä."),
        (
            "항만청, 전기 여객선 도입",
            "항만청은 전기로 가는 여객선을 도입한다고 밝혔다.",
            "계속하려면 먼저 로그인해 주세요.",
        ),
        (
            "الميناء يشتري عبارات كهربائية",
            "قرر مجلس ميناء المدينة شراء العبارات الكهربائية.",
            "يرجى تسجيل الدخول للمتابعة.",
        ),
        (
            "港湾局が電動フェリーを導入します",
            "港湾局は電動のフェリーの導入を決めた。",
            "続けるにはログインをお願いします。",
        ),
        ("ท่าเรือสั่งซื้อเรือไฟฟ้า", "คณะกรรมการท่าเรือมีมติสั่งซื้อเรือข้ามฟากไฟฟ้า", "กรุณาเข้าสู่ระบบเพื่ออ่านต่อหรือสมัครสมาชิก"),
    ],
    ids=["ru", "fi", "ko", "ar", "ja", "th"],
)
def test_words_are_known_through_their_inflections(headline, lead, other):
    def read(sentence):
        lines = [f"{sentence} {n}" for n in range(14)]
        return read_text(page(story(headline, lines), headline), headline)

    assert body_of(read(lead), headline)
    assert read(other).wall == UNRELATED


def test_an_entry_found_by_its_anchor_needs_no_headline():
    assert body_of(read_text(page(story("2.1"), "2.1", url=f"{URL}#v21"), "Release notes"), "2.1") == FERRIES


def test_a_listers_words_never_condemn_an_article_but_a_page_cannot_vouch_for_itself():
    def read(body, title, words):
        return read_text(page(body, title), title, summary=words, secondhand=True)

    junk = "Skip to content. Weather, traffic, puzzles, horoscopes, obituaries, classified advertisements. " * 4
    assert body_of(read(story(), HEADLINE, f"{HEADLINE} {junk}")) == FERRIES
    assert read(story(), HEADLINE, junk) == Judged(read(story(), HEADLINE, "").text, doubtful=True)
    assert read(paragraphs([NOTICES["parked"]]), "Domain for sale", HEADLINE).wall == UNRELATED


def test_a_doubtful_page_gives_way_to_the_feeds_text_and_is_otherwise_marked():
    wrong = page(story(CHAIR, OTHERS[CHAIR]), CHAIR)
    marked = read_article(wrong, item())
    assert (marked.basis, marked.doubtful, article_again(item(), marked)) == ("page", True, marked)
    replaced = read_article(wrong, item(text="\n".join(FERRIES)))
    assert (replaced.basis, replaced.text.splitlines(), replaced.doubtful) == ("feed", FERRIES, False)


@pytest.mark.parametrize(
    ("part", "labels"),
    [
        ("<div class='qa'><strong>{}</strong><p>{}</p></div>", ["Why now?", "Tell us more.", "And fares?", "Next?"]),
        ("<div class='turn'><span>{}</span><p>{}</p></div>", ["Kit", "Noor", "Kit", "Noor"]),
        ("<div><time>{}</time><p>{}</p></div>", ["May 2024", "June 2025", "Monday", "Today"]),
        ("<div><span>{} GMT</span><p>{}</p></div>", ["9:05", "9:40", "10:15", "11:00"]),
        ("<li><b>{}:</b><span> {}</span></li>", ["Boats", "Quays", "Fares", "Crews"]),
        ("<section><h2><a href='https://{0}.example/'>{0}</a></h2><p>{1}</p></section>", ["aa", "bb", "cc", "dd"]),
        ("<li><p><a href='/{0}'>{0}</a><span> {1}</span></p></li>", ["Boats", "Quays", "Fares", "Crews"]),
        ("<div><figure><figcaption>{}</figcaption></figure><p>{}</p></div>", ["A boat", "A quay", "A fare", "A crew"]),
        ("<div><span>{}.</span><p>{}</p></div>", [1, 2, 3, 4]),
        ("<div><div class='title'>{}</div><p>{}</p></div>", ["Boats", "Quays", "Fares", "Crews"]),
    ],
    ids=["interview", "transcript", "timeline", "live", "points", "reviews", "links", "pictures", "numbered", "headed"],
)
def test_parts_of_a_story_that_are_built_alike_are_not_taken_for_comments(part, labels):
    lines = [*FERRIES, "The crews of the ferries will be trained by the harbour board over the winter."]
    body = "".join(part.format(*each) for each in zip(labels, lines, strict=True))
    found = read_text(page(f"<article><h1>{HEADLINE}</h1>{body}</article>"), HEADLINE)
    assert [line for line in lines if line not in found.text] == []


@pytest.mark.parametrize("box", ["section", "div"])
def test_sections_that_are_built_like_the_opening_are_the_articles_own(box):
    parts = zip([HEADLINE, "Background", "What next"], FERRIES, strict=True)
    body = "".join(story(heading, [line], box, "h2") for heading, line in parts)
    assert set(FERRIES) <= set(body_of(read_text(page(body), HEADLINE)))


def test_a_story_of_the_same_beat_in_the_next_box_is_cut():
    assert body_of(read_text(page(story(box="div") + story(CHAIR, OTHERS[CHAIR], "div", "h2")), HEADLINE)) == FERRIES


def test_a_section_page_is_known_though_it_words_the_teaser_otherwise():
    stories = {"Two electric ferries ordered for harbour": FERRIES} | OTHERS
    teasers = [f'<p><a href="/{n}">{title}</a> {lines[0]}</p>' for n, (title, lines) in enumerate(stories.items())]
    assert read_text(page("".join(teasers), "Local"), HEADLINE, summary=FERRIES[0]).wall == STORY_LIST


def test_the_sites_name_in_a_notice_bears_out_nothing():
    headline, notice = "Exampleton harbour shut", NOTICES["region"].replace("this publication", "the Exampleton Post")
    assert read_text(page(story(headline, [notice]), f"{headline} | Exampleton Post"), headline).wall == UNRELATED


@pytest.mark.parametrize("aside", ["", "Passengers were given cookies."])
def test_a_long_article_under_a_pun_and_a_teaser_is_doubted_and_not_lost(aside):
    pun, teaser = "Watt a way to cross", "Why one small island finally stopped arguing, and what happened afterwards."
    long = [f"{line} So ran item {n}. {aside}" for n in range(5) for line in FERRIES]
    found = read_text(page(story(pun, long), pun), pun, summary=teaser)
    assert (found.wall, found.doubtful) == (None, True)


@pytest.mark.parametrize("title", ["Press release", "v2.4.1"])
def test_a_title_that_says_next_to_nothing_condemns_no_article(title):
    found = read_text(page(story(title), title), title)
    assert (found.wall, found.doubtful) == (None, True)
    assert read_text(page(story(title, [NOTICES["consent"]]), title), title).wall == UNRELATED
