"""A paper's evidence is its abstract, so it is the API that is asked what has become of it."""

from datetime import timedelta

import pytest

from activities.sources.arxiv import Arxiv
from store.reports.explanations import explain
from store.runs import find_run
from tests.support.arxiv import PaperServer
from tests.support.gazette import DEARER_FERRY, FERRY, FERRY_TITLE, LIBRARY, LIBRARY_TITLE
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite
from tests.workflows.rechecks.desk import acts, quoted, recheck

pytestmark = on_sqlite
WITHDRAWN = "This paper has been withdrawn by its authors"


@pytest.fixture
def arxiv(policy, clock, monkeypatch):
    monkeypatch.setattr(Arxiv, "seconds_apart", 0.01)
    with PaperServer() as arxiv:
        policy.set(sources=[{"url": arxiv.api, "search": "ferries"}], backlog_days=14)
        arxiv.add("2601.00001v1", FERRY_TITLE, " ".join(FERRY), clock())
        yield arxiv


def revise(arxiv, clock, abstract, comment=""):
    arxiv.entries = [each for each in arxiv.entries if "2601.00001" not in each]
    arxiv.add("2601.00001v2", FERRY_TITLE, " ".join(abstract), clock(), comment=comment)


@pytest.mark.thorough
async def test_a_published_paper_that_is_revised_and_then_withdrawn_is_found(room, arxiv, clock):
    await room.approve(await room.draft())
    assert await recheck(room) == []
    assert (arxiv.queries[-1]["id_list"], "search_query" in arxiv.queries[-1]) == ("2601.00001", False)

    revise(arxiv, clock, DEARER_FERRY)
    (finding,) = await recheck(room)
    assert finding.finding.passages == [(FERRY[0], DEARER_FERRY[0])]
    await acts(room).correct_finding(finding)
    assert "21 million" in quoted(await room.approve(await room.rested()))
    assert await recheck(room) == []

    revise(arxiv, clock, DEARER_FERRY, WITHDRAWN)
    assert [each.finding.kind for each in await recheck(room)] == ["retracted"]


async def test_a_withdrawn_paper_is_no_topic_and_explain_says_why(room, arxiv, clock):
    revise(arxiv, clock, FERRY, WITHDRAWN)
    run = await room.draft()
    why = await room.database.read(lambda tx: explain(tx, find_run(tx, run.run_id), f"{arxiv.url}/abs/2601.00001"))
    assert (run.topics, "its publisher has retracted it" in why.reason) == ((), True)


async def test_a_paper_of_the_backlog_that_only_the_api_shows_as_withdrawn_gives_way(room, arxiv, clock, policy, today):
    arxiv.add("2601.00002v1", LIBRARY_TITLE, " ".join(LIBRARY), clock())
    policy.set(topics=1)
    assert len((await room.approve(await room.draft())).left_out) == 1
    arxiv.entries = [each.replace("<arxiv:comment>", f"<arxiv:comment>{WITHDRAWN}") for each in arxiv.entries]
    arxiv.answer = lambda request, api=arxiv.answer: Reply(status=403) if "/abs/" in request.path else api(request)

    assert (await room.draft(today + timedelta(days=3))).topics == ()


async def test_a_paper_of_the_backlog_is_quoted_in_its_newest_version(room, arxiv, clock, policy, today):
    await room.draft()
    await room.cancel()
    arxiv.answer = lambda request, api=arxiv.answer: Reply(status=403) if "/abs/" in request.path else api(request)
    revise(arxiv, clock, DEARER_FERRY)
    draft = await room.draft(today + timedelta(days=4))
    assert "21 million" in quoted(draft)

    revise(arxiv, clock, [FERRY[0].replace("12", "30"), *FERRY[1:]])
    await recheck(room)
    assert "30 million" in quoted(await room.rested(draft.run_id))
