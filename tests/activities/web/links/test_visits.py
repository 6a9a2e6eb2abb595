"""What one reply is taken for."""

from datetime import UTC, datetime

import pytest

from activities.web.links.sections import Entry
from activities.web.links.visits import Onward, read_visit
from activities.web.response import Gone, Response
from activities.web.text import parse_html, text_of
from tests.support.markup import FERRY, FERRY_TEXT, ORCHARD, ORCHARD_TEXT, html, story

URL, ELSEWHERE = "https://town.example/post", "https://paper.example/ferry"
LINK = f'<a href="{ELSEWHERE}">{FERRY}</a>'
GRAPH = '[{"@type": "Article", "datePublished": "2019-10-15"}, {"@type": "WebSite", "datePublished": "2012-01-01"}]'


def visit(markup, entry=None):
    return read_visit(Response(URL, "text/html; charset=utf-8", markup.encode(), datetime.now(UTC)), URL, entry)


def words(found):
    return text_of(parse_html(found.page.html).find("body"))


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


@pytest.mark.parametrize(
    "markup",
    [
        html("", head=refresh(f"0; URL='{ELSEWHERE}'")),
        html("", head=refresh(f"0.5,{ELSEWHERE}")),
        html("", head=f'<base href="https://paper.example/">{refresh("30;url=ferry")}'),
        html("", head=f"<noscript>{refresh(f'0;url={ELSEWHERE}')}</noscript>"),
        html(f'<script>location.replace("{ELSEWHERE}")</script>'),
        story(head=refresh(f"3;url={ELSEWHERE}")),
    ],
)
def test_a_wrapper_leads_on(markup):
    assert visit(markup) == Onward(ELSEWHERE)


@pytest.mark.parametrize(
    "markup",
    [
        html("Brief", head=refresh("5")),
        html("Brief", head=refresh(f"5;url={URL}")),
        html("Brief", head=refresh("300;url=?reloaded=1")),
        html("Brief", head=refresh("0;url=file:///notes")),
        story(head=refresh("900;url=/")),
        story(head=f"<noscript>{refresh('0;url=/enable-scripts')}</noscript>"),
        story(after=f'<script>if (old) location.href = "{ELSEWHERE}";</script>'),
    ],
)
def test_a_page_that_reloads_or_has_an_article_is_no_wrapper(markup):
    assert visit(markup).page.url == URL


@pytest.mark.parametrize(
    ("title", "body"),
    [
        (f"{FERRY} | Tinker News", f"<table><tr><td><span>{LINK} (<a href='/from'>paper.example</a>)</span></table>"),
        (f"{FERRY} : islands", f"<h1><a href='/r/islands'>islands</a></h1><p class='title'>{LINK}</p>"),
        (f"Linked List: {FERRY}", f"<dl><dt>{LINK} <a href='/post'>★</a></dt></dl>"),
        ("Tinker News", f"<a href='/'>Tinker News</a><h1>{LINK}</h1>"),
        (FERRY, f"<h2><a href='{ELSEWHERE}'>{FERRY} →</a></h2>"),
    ],
)
def test_a_headline_that_links_to_another_site_leads_there(title, body):
    assert visit(html(f"{body}<p>{ORCHARD_TEXT}</p>", title)) == Onward(ELSEWHERE, from_discussion=True)


@pytest.mark.parametrize(
    "markup",
    [
        story(after=f"<p>This first appeared as {LINK}.</p>"),
        html(f"<div class='headline'>{FERRY}</div><p>{FERRY_TEXT}</p><p>Source: {LINK}</p>", FERRY),
        story(f"<a href='/2026/ferry'>{FERRY}</a>").replace(
            f"<title><a href='/2026/ferry'>{FERRY}</a>", f"<title>{FERRY}"
        ),
        html(f"<h1>Harbour board restores <a href='{ELSEWHERE}'>the night ferry</a></h1>", FERRY),
        html("<h1><a href='https://network.example/'>The Island Network</a></h1>", "Ferry | The Island Network"),
    ],
    ids=["a credit", "a credit and no heading", "its own link", "a link within it", "a masthead"],
)
def test_other_links_do_not(markup):
    assert visit(markup).page.url == URL


@pytest.mark.parametrize(
    "comment",
    [
        "<div class='entry'><p class='tagline'><a href='/user/{0}'>{0}</a> 3 points</p><div>{1}</div></div>",
        "<table><tr class='comtr'><td><span><a href='user?id={0}'>{0}</a></span><div>{1}</div></td></tr></table>",
        "<div><a href='/~{0}'>{0}</a><p>{1}</p></div>",
        "<table><tr><td><a href='home.php?mod=space&uid=1{0}'>{0}</a></td><td>{1}</td></tr></table>",
        "<div><h4><a href='index.php?action=profile;u={0}'>{0}</a></h4><p>{1}</p></div>",
        "<div class='push'><span class='push-userid'>{0}</span><span>: {1}</span></div>",
        "<div><p class='username'>{0}</p><p>{1}</p></div>",
    ],
)
def test_members_comments_are_left_out(comment):
    thread = "".join(comment.format(name, "They were bribed.") for name in ("gull", "tern", "gull"))
    found = words(visit(story(before="<a href='/user/editor'>The editor</a>", after=thread)))
    assert found == f"{FERRY} The editor {FERRY_TEXT}"


def test_a_sentence_that_mentions_a_member_stays():
    thanks = "<p>The timetable was checked, line by line and twice over, by <a href='/u/{0}'>{0}</a>.</p>"
    assert words(visit(story(after=thanks.format("gull") + thanks.format("tern")))).count("timetable was checked") == 2


@pytest.mark.parametrize(
    "entry",
    [
        "<h2 id='v{0}'>Version {0}</h2><p>{1}</p><h3>Fixes</h3><p>End {0}</p>",
        "<section id='v{0}'><h2>Version {0}</h2><p>{1}</p><h3>Fixes</h3><p>End {0}</p></section>",
        "<section><header><h2 id='v{0}'>Version {0}</h2></header><p>{1}</p><h3>Fixes</h3><p>End {0}</p></section>",
        "<a name='v{0}'></a><h2>Version {0}</h2><p>{1}</p><h3>Fixes</h3><p>End {0}</p>",
        "<a id='v{0}'></a><article><h2>Version {0}</h2><p>{1}</p><h3>Fixes</h3><p>End {0}</p></article>",
        "<div><h2>Version {0}</h2><a id='user-content-v{0}'></a></div><p>{1}</p><h3>Fixes</h3><p>End {0}</p>",
        "<dt id='v{0}'>Version {0}</dt><dd>{1} Fixes End {0}</dd>",
        "<p><a name='v{0}'></a><b>Version {0}</b></p><p>{1}</p><p>Fixes End {0}</p>",
        "<h2>Version {0}</h2><p>{1}</p><h3>Fixes</h3><p>End {0}</p>",
    ],
)
def test_an_entry_of_a_page_is_its_own_section(entry):
    body = "<h1>Changes</h1>" + "".join(entry.format(number, f"Text {number}") for number in (3, 2, 1))
    found = visit(html(body, "Changes", '<meta name="date" content="2019-01-01">'), Entry("v2", "Version 2"))
    assert (words(found), found.page.url) == ("Version 2 Text 2 Fixes End 2", f"{URL}#v2")
    assert found.page.published is None


def test_an_entry_with_no_section_has_the_page_only_if_the_headline_is_its_own():
    assert FERRY_TEXT in words(visit(story(), Entry("item-1", FERRY)))
    with pytest.raises(Gone, match="no section"):
        visit(story(), Entry("item-1", "Yesterday's story"))


@pytest.mark.parametrize(
    ("parts", "published"),
    [
        ({"head": '<meta property="article:published_time" content="2019-10-15T11:30:00+02:00">'}, "2019-10-15 09:30"),
        ({"head": '<meta name="DC.date.issued" content="2019-10-15">'}, "2019-10-15 00:00"),
        ({"after": '<script type="application/ld+json">{"datePublished" : "2019-10-15"}</script>'}, "2019-10-15 00:00"),
        ({"before": '<p>By Kit, <time datetime="2019-10-15">Tuesday</time></p>'}, "2019-10-15 00:00"),
        ({"before": "<p>By Kit Noor, 15 October 2019</p>"}, "2019-10-15 00:00"),
        ({"before": "<div><span>Oct. 15th, 2019</span> | <a href='/kit'>Kit</a></div>"}, "2019-10-15 00:00"),
        ({"before": "<div>发布时间：2019年10月15日 09:30 来源：海岛日报</div>"}, "2019-10-15 00:00"),
        ({"before": "<div>發布日期：108-10-15</div>"}, "2019-10-15 00:00"),
        ({"before": "<p>Veröffentlicht am 15. Oktober 2019</p>"}, "2019-10-15 00:00"),
        ({"before": "<p>03/02/2019</p>"}, "2019-03-02 00:00"),
        ({"before": '<time class="published updated" datetime="2019-10-15">Tuesday</time>'}, "2019-10-15 00:00"),
        ({"before": '<abbr class="published" title="2019-10-15T09:30:00Z">9:30</abbr>'}, "2019-10-15 09:30"),
        ({"head": '<meta itemprop="datePublished" content="2019-10-15">'}, "2019-10-15 00:00"),
        ({"head": f'<script type="application/ld+json">{GRAPH}</script>'}, "2019-10-15 00:00"),
        ({"before": "<p>Updated 15 October 2019</p>"}, None),
        ({"before": "<p>The night ferry last sailed to the island on 15 October 2019.</p>"}, None),
        ({"before": "<figure><figcaption>The quay, <time>15 October 2019</time></figcaption></figure>"}, None),
        ({"before": f'<div><a href="/press">{ORCHARD}</a> <time>15 October 2019</time></div>'}, None),
        ({"head": '<meta property="article:modified_time" content="2019-10-15">'}, None),
        ({"head": '<meta itemprop="copyrightYear" content="2019">', "after": "<footer>© 15 May 2019</footer>"}, None),
        ({"before": '<p>Updated <time datetime="2019-10-15">Tuesday</time></p>'}, None),
        ({"before": "<p>The night ferry has not sailed to the island at all since <time>2019-10-15</time>.</p>"}, None),
        ({"after": '<article><h2>Older</h2><time datetime="2019-10-15"></time></article>'}, None),
    ],
)
def test_the_date_is_the_one_of_publication_that_the_page_declares(parts, published):
    found = visit(story(**parts)).page.published
    assert (found and f"{found:%Y-%m-%d %H:%M}") == published


@pytest.mark.parametrize(
    ("title", "body", "headline"),
    [
        (f"{FERRY} | The Gull", f"<h1>The Gull</h1><h1>{FERRY}</h1>", FERRY),
        (FERRY, f"<h1>Corrected: {FERRY}</h1>", f"Corrected: {FERRY}"),
        (FERRY, "<h1>The Gull</h1>", FERRY),
    ],
)
def test_the_headline_is_the_one_that_a_reader_sees(title, body, headline):
    assert visit(html(body, title)).page.headline == headline


def test_a_page_that_prints_no_date_has_the_one_in_its_address():
    url = "https://town.example/2019/10/15/ferry"
    found = read_visit(Response(url, "text/html", story().encode(), datetime.now(UTC)), url)
    assert found.page.published == datetime(2019, 10, 15, tzinfo=UTC)
