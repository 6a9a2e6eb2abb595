"""A standing query to SearXNG."""

from datetime import timedelta

import pytest

from briefing.failure import ErrorClass
from store.memory import sources as memory
from tests.support.models import SearchEngine
from tests.support.server import Reply

SUSPENDED = [["bing news", "timeout"], ["qwant news", "Suspended: CAPTCHA"]]


@pytest.fixture
def engine():
    with SearchEngine() as engine:
        yield engine


@pytest.fixture
def hit(clock):
    def hit(name, days_old=0):
        date = None if days_old is None else f"{clock() - timedelta(days_old):%Y-%m-%dT%H:%M:%S}"
        return {"url": f"https://news.example/{name}", "title": str(name), "publishedDate": date}

    return hit


def titles(made):
    return [item.title for item in made.stored.listing.items]


async def test_results_are_secondhand_and_an_odd_one_costs_no_other(read, engine):
    engine.pages[1] = [
        {"url": "magnet:?xt=1", "title": "A torrent"},
        {"title": "No address"},
        {
            "url": "https://news.example/a?utm_source=x",
            "title": "Fish &amp;\nchips\ud83d",
            "content": None,
            "publishedDate": 7,
        },
        {"url": "http://arxiv.org/pdf/2601.01234v3.pdf", "title": "A paper", "publishedDate": "2026-01-02T09:00:00"},
    ]
    story, paper = (await read(engine.url, search="fish", timezone="Asia/Taipei")).stored.listing.items
    assert (story.url, story.title, story.publisher) == ("https://news.example/a", "Fish & chips", "news.example")
    assert (story.secondhand, story.stands_alone, story.source) == (True, False, f"{engine.url}?q=fish")
    assert (paper.url, paper.published.isoformat()) == ("https://arxiv.org/abs/2601.01234", "2026-01-02T01:00:00+00:00")


async def test_the_query_is_sent_as_typed_and_the_address_may_choose_where_to_look(read, engine):
    await read(engine.url, search='R&D #1 "潮汐" :zh-TW')
    await read(f"{engine.url}/search/?categories=science&time_range=week&format=csv", search="tides")
    assert engine.queries == [
        {"q": 'R&D #1 "潮汐" :zh-TW', "format": "json", "categories": "news", "pageno": "1"},
        {"q": "tides", "format": "json", "categories": "science", "time_range": "week", "pageno": "1"},
    ]


async def test_each_query_has_its_own_memory_and_health(read, engine, database):
    await read(f"{engine.url}/search", search="潮汐 發電")
    engine.status = 403
    await read(f"{engine.url}/search", search="wave power")
    tides, waves = (await database.read(memory.source_records, "coast")).items()
    assert {tides[0]: tides[1].health, waves[0]: waves[1].health} == {
        f"{engine.url}/search?q=潮汐+發電": "ok",
        f"{engine.url}/search?q=wave+power": "error",
    }


async def test_no_result_is_a_quiet_day_only_if_every_engine_answered(read, engine):
    quiet = await read(engine.url, search="tides")
    assert (quiet.failure, titles(quiet), quiet.record.warnings) == (None, [], ())
    engine.engines_down = SUSPENDED
    down = (await read(engine.url, search="tides")).failure
    assert (down.may_pass, "qwant news: Suspended: CAPTCHA" in down.detail) == (True, True)


async def test_suspended_engines_are_one_gap_and_the_last_page_is_no_failure(read, engine, hit):
    engine.pages, engine.engines_down = {1: [hit("a")]}, SUSPENDED
    made = await read(engine.url, search="tides", retries=True)
    assert (titles(made), len(engine.queries)) == (["a"], 2)
    assert made.stored.listing.gaps == (
        "these engines did not answer: bing news: timeout; qwant news: Suspended: CAPTCHA",
    )


@pytest.mark.parametrize(
    ("reply", "cause", "may_pass"),
    [
        (Reply(status=403), "search.formats", False),
        (Reply(status=429), "limiter", True),
        (Reply(status=502), "502", True),
        (Reply(b"<html>Checking your browser</html>"), "not SearXNG's JSON", False),
        (Reply(b'{"results": [7]}'), "not SearXNG's JSON", False),
        (Reply(b'{"error": "No query"}'), "not SearXNG's JSON", False),
    ],
)
async def test_a_failing_server_is_explained(read, engine, reply, cause, may_pass):
    engine.answer = lambda _: reply
    failure = (await read(engine.url, search="tides")).failure
    assert (cause in failure.detail, failure.may_pass) == (True, may_pass)


async def test_pages_are_read_while_they_bring_something_in_reach(read, engine, hit):
    engine.pages = {1: [hit("old", 400), hit("undated", None)], 2: [hit("older", 500)], 3: [hit("unseen")]}
    assert titles(await read(engine.url, search="tides")) == ["old", "undated", "older"]
    engine.pages = {page: [hit(page)] for page in range(1, 9)}
    endless = await read(engine.url, search="waves")
    assert (titles(endless), "first 3 pages" in endless.record.warnings[0]) == (["1", "2", "3"], True)


async def test_results_that_have_all_changed_are_no_rollover(read, engine, hit):
    engine.pages[1] = [hit(n, 1) for n in range(5)]
    await read(engine.url, search="tides")
    engine.pages[1] = [hit(n) for n in range(5, 10)]
    assert (await read(engine.url, search="tides")).record.rolled_over is None


async def test_the_server_alone_may_be_private(read, engine, site, hit):
    engine.pages[1] = [hit("a")]
    assert titles(await read(engine.url, search="tides", private=False)) == ["a"]
    engine.answer = lambda _: Reply(status=302, headers={"Location": f"{site.url}/search"})
    failure = (await read(engine.url, search="tides", private=False)).failure
    assert (failure.error_class, site.requests) == (ErrorClass.POLICY_VIOLATION, [])


async def test_its_password_goes_with_every_page_and_is_never_stored(read, engine, hit):
    engine.pages = {1: [hit("a")], 2: [hit("b")]}
    public, written = f"{engine.url}/search?token=***", f"http://ed:tulip@127.0.0.1:{engine.port}/search?token=tulip"
    made = await read(public, search="tides", written={public: written})
    assert [query["token"] for query in engine.queries] == ["tulip"] * 3
    assert all(request.headers["Authorization"] for request in engine.requests)
    assert "tulip" not in made.model_dump_json()
    assert "password is not in the policy file" in (await read(public, search="tides")).failure.detail
