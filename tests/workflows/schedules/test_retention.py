"""Retention takes the HTML of old pages, and nothing that anything still needs."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from activities.edition.nodes import articles
from activities.schedules.trigger import prune_old_pages
from activities.web.client import Web
from briefing.news import Page
from briefing.policy.runs import Retention
from briefing.run.state import CANDIDATES
from nightdesk.acts import editions
from nightdesk.cli.commands import replay
from store import values
from store.delivery import withdrawals
from store.reports.audit import audit
from store.runs import checkpoints, find_run
from store.upkeep import retention
from tests.support.world import TIDAL, PolicyFile
from tests.workflows.newsroom import on_sqlite, told


def stored_pages(room, run):
    """The addresses whose HTML can still be loaded."""
    found = set()
    with room.database.reading() as tx:
        for each in values.load_slot(tx, checkpoints.newest(tx, run.run_id).state, CANDIDATES):
            try:
                found.add(values.load(tx, each.page, Page).url)
            except values.Pruned:
                continue
    return found


def cited(run):
    return {url for topic in run.topics for url in topic.urls}


def everything(run):
    return {each.url for each in run.candidates}


def pruned(room, domain="coast", **options):
    return [(each.edition, each.pages) for each in retention.prune(room.database, domain, 1, **options)]


@pytest.mark.thorough
async def test_a_pruned_edition_is_still_audited_corrected_and_rolled_back(room, clock, hook, outlets, monkeypatch):
    first = await room.approve(await room.draft())
    spare = everything(first) - cited(first)
    clock.advance(days=89)
    assert await prune_old_pages(room.database, "coast", Retention()) == []
    clock.advance(days=2)
    assert await prune_old_pages(room.database, "coast", Retention(page_days="forever")) == []
    assert pruned(room, dry_run=True) == [(room.edition.id, len(spare))]
    assert stored_pages(room, first) == everything(first)
    before = await room.database.read(lambda tx: audit(tx, find_run(tx, first.run_id)))

    (swept,) = await prune_old_pages(room.database, "coast", Retention())

    assert (swept.pages, swept.kept, stored_pages(room, first)) == (len(spare), len(cited(first)), cited(first))
    assert swept.pages
    assert pruned(room) == []
    after = await room.database.read(lambda tx: audit(tx, find_run(tx, first.run_id)))
    assert after == before.model_copy(update={"audited_at": after.audited_at})
    # As after an upgrade, which reuses no extraction.
    monkeypatch.setattr(articles, "EXTRACT", replace(articles.EXTRACT, version=99))
    requests = [len(outlet.requests) for outlet in outlets]
    correction = await room.revise(drop=told(first, TIDAL)[0].urls)
    assert cited(correction) & spare
    assert (correction.gaps, [len(outlet.requests) for outlet in outlets]) == ((), requests)
    await room.approve(correction)
    await room.act(withdrawals.roll_back, None, "editor")
    assert hook.received[2]["topics"] == hook.received[0]["topics"] != hook.received[1]["topics"]


@on_sqlite
async def test_an_open_run_keeps_its_pages_even_if_it_opens_during_the_sweep(room, policy, clock, monkeypatch):
    policy.set(review={"expires_hours": 1_000})
    first = await room.draft()
    clock.advance(days=3)
    assert pruned(room) == []
    await room.approve(first)
    await room.stop_worker()
    clock.advance(days=3)
    carry_out = retention._carry_out

    def reopened_first(*args):
        with room.database.writing() as tx:
            editions.revise(tx, find_run(tx, first.run_id), (), (), None, "editor", reopen=True)
        return carry_out(*args)

    with monkeypatch.context() as patch:
        patch.setattr(retention, "_carry_out", reopened_first)
        assert pruned(room) == []
    assert (pruned(room), stored_pages(room, first)) == ([], everything(first))

    await room.cancel()
    clock.advance(days=3)
    ((_, pages),) = pruned(room)
    report = await replay.recompute(room.workspace, room.database, first.run_id)
    assert report.same
    assert [f"pruned {pages} pages" in note for note in report.notes] == [True]


@on_sqlite
@pytest.mark.parametrize("at_once", [False, True], ids=["in turn", "at once"])
@pytest.mark.thorough
async def test_a_page_that_two_domains_share_goes_when_both_let_go(room, outlets, hook, clock, monkeypatch, at_once):
    get, second = Web.get, datetime.now(UTC)

    async def in_the_same_second(*args, **kwargs):
        return replace(await get(*args, **kwargs), fetched_at=second)

    monkeypatch.setattr(Web, "get", in_the_same_second)
    PolicyFile(room.workspace, "isles", outlets, hook)
    other = await room.database.write(editions.start, "isles", room.today)
    await room.wake(other.id)
    coast, isles = await room.draft(), await room.rested(other.id)
    await room.cancel()
    await room.approve(isles)
    clock.advance(days=3)
    carry_out = retention._carry_out

    def the_other_first(*args):
        monkeypatch.setattr(retention, "_carry_out", carry_out)
        assert pruned(room, "isles") == [(isles.workflow_id, 0)]
        return carry_out(*args)

    if at_once:
        monkeypatch.setattr(retention, "_carry_out", the_other_first)
        pruned(room)
    else:
        assert (pruned(room), stored_pages(room, isles)) == ([(coast.workflow_id, 0)], everything(isles))
        pruned(room, "isles")
    assert stored_pages(room, isles) == cited(isles) < everything(isles)
