"""From a link to its page, through the real client and pool."""

from base64 import urlsafe_b64encode
from functools import partial
from urllib.parse import quote

import pytest

from activities.web.client import Web
from activities.web.extraction import extract_text
from activities.web.links import MAX_HOPS, NotModified, follow_link, validators_of
from activities.web.pool import Pool
from activities.web.response import Barred, Gone
from briefing.failure import ErrorClass, StepError
from tests.support.markup import FERRY, FERRY_TEXT, ORCHARD_TEXT, html, story
from tests.support.pdfs import lines, pdf
from tests.support.server import Reply, Server


@pytest.fixture
async def follow():
    async with Web() as web, Pool(size=1) as pool:
        yield partial(follow_link, web.get, pool, allow_private=True)


@pytest.fixture
def paper():
    with Server({"/ferry": page(story())}) as server:
        yield server


def page(markup, **headers):
    return Reply(markup.encode(), headers={"Content-Type": "text/html; charset=utf-8", **headers})


def refresh(url):
    return page(html("", head=f'<meta http-equiv="refresh" content="0;url={url}">'))


def google_news(held):
    return "/rss/articles/" + urlsafe_b64encode(b"\x08\x13\x22" + bytes([len(held)]) + held.encode()).decode().strip(
        "="
    )


async def test_wrappers_of_every_kind_lead_on_to_the_article(follow, site, paper):
    article = f"{paper.url}/ferry"
    barred, scripted = (f"/{path}?url={quote(article, safe='')}" for path in ("barred", "scripted"))
    site.routes = {
        "/robots.txt": Reply(b"User-agent: *\nDisallow: /barred"),
        "/meta": refresh("/header"),
        "/header": page(html("One moment"), Refresh=f"0; url={article}"),
        scripted: page(html("You are leaving this site.")),
    }
    for path in ("/meta", barred, scripted, google_news(article)):
        landing = await follow(site.url + path)
        assert (landing.page.url, landing.moved, landing.secondhand) == (article, True, False)
    assert set(site.hits) == {"/robots.txt", "/meta", "/header", scripted}


async def test_an_article_whose_address_holds_another_is_itself(follow, site, paper):
    path = f"/ferry?url={quote(paper.url, safe='')}"
    site.routes[path] = page(story())
    assert not (await follow(site.url + path)).moved
    assert not paper.hits


async def test_each_hop_obeys_robots_and_the_failure_says_where(follow, site, paper):
    site.routes["/go"] = refresh(f"{paper.url}/ferry")
    paper.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /")
    with pytest.raises(Barred, match=f"it leads to {paper.url}/ferry: the site's robots.txt disallows it"):
        await follow(f"{site.url}/go")
    assert not paper.hits["/ferry"]


async def test_each_hop_passes_the_guard(site, paper):
    site.routes["/go"] = refresh(f"{paper.url}/ferry")
    async with Web() as web, Pool(size=1) as pool:

        def first_is_public(url, *, allow_private, **more):
            return web.get(url, allow_private=allow_private or url.startswith(f"{site.url}/"), **more)

        with pytest.raises(StepError) as caught:
            await follow_link(first_is_public, pool, f"{site.url}/go", allow_private=False)
    assert (caught.value.failure.error_class, site.hits["/go"], paper.requests) == (ErrorClass.POLICY_VIOLATION, 1, [])


async def test_wrappers_in_a_circle_are_given_up(follow, site):
    site.routes = {"/one": refresh("/two"), "/two": refresh("/one")}
    with pytest.raises(StepError, match="more than 5 times"):
        await follow(f"{site.url}/one")
    assert site.hits["/one"] + site.hits["/two"] == MAX_HOPS + 1


@pytest.mark.parametrize("reply", [page(html("<script>start()</script>", "Google News")), Reply(status=403)])
async def test_a_sealed_link_of_google_news_says_why_and_what_to_do(follow, site, reply):
    site.routes[path := google_news("AU_yqLNotAnAddress")] = reply
    with pytest.raises(StepError, match=r"Google News .* list the publisher's feed"):
        await follow(site.url + path)


async def test_a_thread_leads_to_its_article(follow, site, paper):
    site.routes["/item"] = page(html(f"<h1><a href='{paper.url}/ferry'>{FERRY}</a></h1><p>{ORCHARD_TEXT}</p>", FERRY))
    landing = await follow(f"{site.url}/item")
    assert (landing.page.url, landing.secondhand) == (f"{paper.url}/ferry", True)


@pytest.mark.parametrize(
    ("there", "believed"),
    [
        (page(story()), True),
        (page(story("Orchard opens", ORCHARD_TEXT)), False),
        (page(story(FERRY, ORCHARD_TEXT)), False),
        (page(html(f"<h1>Blog</h1><article><h2>{FERRY}</h2><p>{FERRY_TEXT}</p></article>", "Blog")), False),
        (Reply(status=404), False),
    ],
    ids=["the same article", "another post", "one title for all", "an index with the post", "nothing"],
)
async def test_a_declared_address_is_believed_only_if_the_article_is_there(follow, site, there, believed):
    site.routes = {"/post": page(story(head='<link rel="canonical" href="/2026/welcome">')), "/2026/welcome": there}
    assert (await follow(f"{site.url}/post")).page.url == site.url + ("/2026/welcome" if believed else "/post")


async def test_a_redirect_is_doubted_if_there_is_no_article_and_one_to_the_home_page_is_a_removal(follow, site):
    site.routes = {f"/to{path}": Reply(status=302, headers={"Location": path}) for path in ("/ask", "/renamed", "/")}
    site.routes |= {"/ask": page(html("Do you agree?")), "/renamed": page(story()), "/": page(story())}
    assert [(await follow(f"{site.url}/to/{path}")).doubtful for path in ("ask", "renamed")] == [True, False]
    with pytest.raises(Gone, match="redirects to the home page"):
        await follow(f"{site.url}/to/")


async def test_validators_go_to_the_address_that_gave_them(follow, site, paper):
    site.routes["/go"] = refresh(f"{paper.url}/ferry")
    paper.routes["/ferry"] = lambda asked: (
        Reply(status=304) if asked.headers["If-None-Match"] == '"7"' else page(story(), ETag='"7"')
    )
    first = await follow(f"{site.url}/go")
    with pytest.raises(NotModified):
        await follow(f"{site.url}/go", validators=validators_of(first.page))
    assert not any(each.headers["If-None-Match"] for each in site.requests)


async def test_a_pdf_is_a_page_whatever_its_type_is_said_to_be(follow, site):
    site.routes["/ruling"] = Reply(pdf(lines(*FERRY_TEXT.split(". "))), headers={"Content-Type": "text/html"})
    assert "runs until midnight" in extract_text((await follow(f"{site.url}/ruling")).page)
