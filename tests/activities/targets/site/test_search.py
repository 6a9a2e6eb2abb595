"""The search page in a real browser, from a plain web server and from disk."""

import functools
import http.server
import threading
from datetime import timedelta

import pytest
from playwright.async_api import expect

from activities.targets.base import NotDelivered
from activities.targets.site import search
from briefing.edition import Tag
from tests.activities.targets.parcels import DAY, bilingual, parcel, topic, translated, withdrawal
from tests.nightdesk.console.conftest import browser  # noqa: F401 - a fixture

LAST_YEAR = DAY - timedelta(400)
TRAWLER = topic("Trawler sinks", "Nobody was hurt.", "The trawler's 4 crew were rescued near Málaga.")
BRIDGE = topic("市議會通過興建運河大橋", "工程師預計施工需要兩年。", "東岸商家歡迎5G基地台。", language="zh-TW")
SCRAMBLED = topic("大橋旁的運河大道封閉", "河大水急。", language="zh-TW")


@pytest.fixture
def address(request, desk):
    if getattr(request, "param", "disk") == "disk":
        yield f"{desk.site.as_uri()}/"
        return
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=desk.root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/harbour/"
        server.shutdown()


@pytest.fixture
async def page(browser, address):  # noqa: F811
    page, trouble = await browser.new_page(), []
    page.on("request", lambda it: it.url.startswith((address, "blob:")) or trouble.append(it.url))
    page.on("pageerror", trouble.append)
    yield page
    assert trouble == []


async def found(page, address, query, name="search.html"):
    await page.goto(address + name)
    await page.fill("input", query)
    await page.press("input", "Enter")
    await expect(page.locator("[role=status]")).not_to_be_empty()
    assert await page.text_content("[role=status]") != await page.get_attribute("form", "data-failed")
    return await page.locator(".brief h2").all_text_contents()


@pytest.mark.parametrize(("address", "language"), [("disk", "en"), ("server", "zh-TW")], indirect=["address"])
@pytest.mark.thorough
async def test_it_finds_english_and_chinese_topics_until_they_are_withdrawn(desk, page, address, language):
    tide = topic("Tide tables change", "A t-shirt has them.", tags=(Tag(id="sea", name="Navigation"),))
    await desk.publish(parcel(TRAWLER, BRIDGE, day=LAST_YEAR, language=language))
    await desk.publish(parcel(tide, SCRAMBLED, language=language))

    for query in ("trawlers", "RESCUE crew", "malaga", "traw", "trawler's"):
        assert await found(page, address, query) == [TRAWLER.title], query
    for query in ("運河大橋", "議會", "會通", "年", "施工 商家", "５Ｇ基地台", "大橋，兩年"):
        assert await found(page, address, query) == [BRIDGE.title], query
    assert await found(page, address, "navigation") == [tide.title]

    await desk.publish(withdrawal(day=LAST_YEAR, language=language))

    for query in ("trawler", "運河大橋", "議會", "?!", "(.*"):
        assert await found(page, address, query) == [], query
    assert await found(page, address, "tides") == [tide.title]
    assert desk.holding("trawler", "議會") == []


@pytest.mark.thorough
async def test_names_and_numbers_match_however_they_are_punctuated_and_near_ones_do_not(desk, page, address):
    titles = {
        "GPT-4 meets electric cars": ["gpt4", "car"],
        "GPT-5 has 1,000 interns": ["GPT-5", "1000"],
        "Gemini 2.5 ferries U.S. goods": ["Gemini 2.5", "US ferry"],
        "Gemini 25 years on": ["gemini 25"],
        "Mayor—O’Brien—is running": ["obrien", "O'Brien", "brien runs"],
        "伊隆·馬斯克談3奈米": ["伊隆馬斯克", "3奈米"],
    }
    await desk.publish(parcel(*(topic(title, "So.") for title in titles)))

    for title, queries in {None: ["GPT-6", "election", "carpet", "internet", "5奈米"], **titles}.items():
        for query in queries:
            assert await found(page, address, query) == ([title] if title else []), query
    await found(page, address, "ferry goods")
    assert await page.locator("mark").all_text_contents() == ["ferries", "goods"]


async def test_a_result_is_in_the_readers_language_and_leads_to_its_topic_and_back(desk, page, address):
    await desk.publish(bilingual(translated()))

    assert await found(page, address, "渡輪") == ["Ferry sails"]
    assert await found(page, address, "Friday", "search.zh-tw.html") == ["渡輪啟航"]
    await page.click(".brief a")
    await expect(page.locator("h1")).to_have_text("渡輪啟航")
    await page.go_back()
    await expect(page.locator(".brief h2")).to_have_text("渡輪啟航")


async def test_results_come_ten_at_a_time_and_markup_in_them_stays_text(desk, page, address):
    titles = {f"Buoy {number} <img src=x onerror=alert(1)> </script>" for number in range(12)}
    await desk.publish(parcel(*map(topic, titles)))

    assert len(await found(page, address, "buoy")) == 10
    await page.click(".more")

    await expect(page.locator(".brief")).to_have_count(12)
    assert set(await page.locator(".brief h2").all_text_contents()) == titles
    await expect(page.locator("img, .more:visible")).to_have_count(0)


async def test_a_site_with_no_topics_finds_nothing(desk, page, address):
    await desk.publish(withdrawal())

    assert await found(page, address, "ferry") == []


async def test_only_the_search_page_has_a_script_and_without_it_points_to_the_archive(desk):
    await desk.publish(parcel())

    assert [name for name in desk.files() if name.endswith(".html") and desk.texts("script", name)] == ["search.html"]
    assert desk.values("noscript a", "href", "search.html") == ["index.html#archive"]


async def test_an_index_that_cannot_be_made_holds_up_no_withdrawal(desk, monkeypatch):
    await desk.publish(parcel(TRAWLER), parcel(day=DAY - timedelta(1)), parcel(day=LAST_YEAR))
    with monkeypatch.context() as broken:
        broken.setattr(search, "get_executable", lambda: "/bin/false")

        refusal = await desk.target.send(parcel(version=2))
        await desk.publish(withdrawal())

    assert isinstance(refusal, NotDelivered)
    assert refusal.detail.startswith("the search index could not be made")
    assert desk.holding("trawler") == []
    await desk.publish(withdrawal())
    assert len([name for name in desk.files() if "pagefind-entry" in name]) == 2
