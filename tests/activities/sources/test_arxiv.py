"""A standing query to arXiv."""

import asyncio
from datetime import timedelta

import pytest

from activities.sources.arxiv import PAGE_SIZE, search_query, without_version
from tests.support.arxiv import PaperServer, atom
from tests.support.server import Reply

ERROR = "<entry><id>http://arxiv.org/api/errors#bad_query</id><summary>no such field</summary></entry>"


@pytest.fixture
def arxiv():
    with PaperServer() as arxiv:
        yield arxiv


@pytest.fixture
def fill(arxiv, clock):
    def fill(papers, days_old=0):
        for minutes in reversed(range(papers)):
            number, submitted = len(arxiv.entries), clock() - timedelta(days_old, minutes=minutes)
            arxiv.add(f"2601.{number:05}v1", f"Tide {number}", f"We measure tide {number}.", submitted)

    return fill


def starts(arxiv):
    return [int(query["start"]) for query in arxiv.queries]


async def test_an_abstract_is_unwrapped_and_keeps_its_tex(read, arxiv, clock):
    abstract = "Past $10^{25}$ steps, 40% with $a<b$ and\n$c>d$ fail &amp; <b>stop</b>.\nWe ask why.\n  Code is free."
    arxiv.add("2601.01234v2", "Tides at\n  scale", abstract, submitted := clock().replace(microsecond=0))
    (paper,) = (await read(arxiv.api, search="tides")).stored.listing.items
    assert (paper.url, paper.title, paper.published) == (f"{arxiv.url}/abs/2601.01234", "Tides at scale", submitted)
    assert paper.text.splitlines() == [
        "Past $10^{25}$ steps, 40% with $a<b$ and $c>d$ fail &amp; <b>stop</b>. We ask why.",
        "Code is free.",
    ]
    assert (paper.stands_alone, paper.secondhand, paper.publisher) == (True, False, "arXiv")


@pytest.mark.parametrize(
    ("url", "paper"),
    [
        ("http://arxiv.org/abs/2601.01234v12", "2601.01234"),
        ("https://www.arxiv.org/pdf/0704.0001v1.pdf", "0704.0001"),
        ("https://arxiv.org/html/2601.01234v1#S2", "2601.01234"),
        ("http://export.arxiv.org/abs/solv-int/9901001v2", "solv-int/9901001"),
    ],
)
def test_a_papers_versions_have_one_address(url, paper):
    assert without_version(url) == f"https://arxiv.org/abs/{paper}"


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("tidal power", "all:tidal AND all:power"),
        (
            '"tidal power" (cost OR price) ANDNOT wind',
            'all:"tidal power" AND ( all:cost OR all:price ) ANDNOT all:wind',
        ),
        ('cat:cs.CY AND abs:"tidal power"', 'cat:cs.CY AND abs:"tidal power"'),
    ],
)
def test_plain_words_are_all_required(typed, sent):
    assert search_query(typed) == sent


async def test_the_newest_are_asked_for_whichever_way_the_query_is_given(read, arxiv):
    await read(f"{arxiv.api}?search_query=cat:cs.CY&sortBy=relevance&max_results=5")
    await read(f"{arxiv.api}?search_query=cat:cs.CY", search="tides")
    assert [query.pop("search_query") for query in arxiv.queries] == ["cat:cs.CY", "(cat:cs.CY) AND (all:tides)"]
    newest = {"sortBy": "submittedDate", "sortOrder": "descending", "start": "0", "max_results": str(PAGE_SIZE)}
    assert arxiv.queries == [newest, newest]


async def test_a_garbled_abstract_is_no_evidence(read, arxiv, clock):
    arxiv.add("2601.00001v1", "Tides", "They cost \ufffd14 to measure.", clock())
    (paper,) = (await read(arxiv.api, search="tides")).stored.listing.items
    assert (paper.text, paper.summary, paper.stands_alone) == ("", "", False)


async def test_no_match_is_a_quiet_day(read, arxiv):
    made = await read(arxiv.api, search="tides")
    assert (made.failure, made.stored.listing.items, made.record.kind) == (None, (), "arxiv")


@pytest.mark.parametrize(
    ("reply", "cause", "may_pass"),
    [
        (Reply(atom(ERROR, total=1)), "no such field", False),
        (Reply(atom(ERROR, total=1), status=400), "a query that it cannot read", False),
        (Reply(atom(total=40)), "empty page", True),
        (Reply(atom("<entry><id/><title/></entry>", total=40)), "empty page", True),
        (Reply(atom(total=40)[:-20]), "cut short", True),
        (Reply(b"Rate exceeded."), "too often", True),
        (Reply(status=503), "503", True),
        (Reply(b"<html><body>Down for maintenance</body></html>"), "not arXiv's Atom", False),
    ],
)
async def test_a_failing_reply_is_never_a_quiet_day_nor_a_paper(read, arxiv, reply, cause, may_pass):
    arxiv.faults[0] = [reply]
    failure = (await read(arxiv.api, search="tides")).failure
    assert (cause in failure.detail, failure.may_pass) == (True, may_pass)


async def test_pages_are_read_until_the_papers_are_out_of_reach(read, arxiv, fill):
    fill(3 * PAGE_SIZE, days_old=9)
    fill(PAGE_SIZE)
    await read(arxiv.api, search="tides")
    assert starts(arxiv) == [0, 100]
    made = await read(arxiv.api, search="tides", days=14)
    assert (starts(arxiv)[2:], len(made.stored.listing.items), made.record.warnings) == ([0, 100, 200, 300], 400, ())


async def test_a_spuriously_empty_page_is_tried_again_and_at_last_is_a_gap(read, arxiv, fill):
    fill(PAGE_SIZE + 1)
    arxiv.faults[PAGE_SIZE] = [Reply(atom(total=0))] * 2
    assert (await read(arxiv.api, search="tides", retries=True)).failure.may_pass
    listing = (await read(arxiv.api, search="tides")).stored.listing
    assert (len(listing.items), "its page 2 could not be read" in listing.gaps[0]) == (PAGE_SIZE, True)
    listing = (await read(arxiv.api, search="tides")).stored.listing
    assert (len(listing.items), listing.gaps) == (PAGE_SIZE + 1, ())


async def test_no_match_where_there_were_some_is_doubted(read, arxiv, fill):
    fill(1)
    await read(arxiv.api, search="tides")
    arxiv.entries.clear()
    assert (await read(arxiv.api, search="tides", retries=True)).failure.may_pass
    assert (await read(arxiv.api, search="tides")).record.warnings == ("it finds nothing, though it has before",)


async def test_all_searches_together_keep_three_seconds_apart(read, arxiv, fill, pauses):
    fill(PAGE_SIZE + 1)
    await asyncio.gather(*(read(arxiv.api, search=query) for query in ("tides", "waves", "wind")))
    assert (len(arxiv.queries), pauses) == (6, [3] * 5)


async def test_when_one_search_is_told_to_wait_the_others_do_too(read, arxiv):
    arxiv.faults[0] = [Reply(status=429, headers={"Retry-After": "900"})]
    made = await asyncio.gather(*(read(arxiv.api, search=query) for query in ("tides", "waves")))
    assert ([each.failure.error_class for each in made], len(arxiv.queries)) == (["rate_limit"] * 2, 1)


async def test_a_withdrawn_paper_is_labelled(read, arxiv, clock):
    arxiv.add("2601.00001v2", "Tides", "We measure them.", clock(), comment="This paper has been\n withdrawn: an error")
    arxiv.add("2601.00002v1", "Retractions", "We ask why a paper is withdrawn, and how often.", clock())
    made = await read(arxiv.api, search="tides")
    assert [item.title for item in made.stored.listing.items] == ["Retractions", "Withdrawn: Tides"]
