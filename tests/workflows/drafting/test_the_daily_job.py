"""From sources to a published edition, and what is on record afterwards."""

from datetime import timedelta
from html import unescape

import pytest
from sqlalchemy import func, select
from temporalio.client import WorkflowExecutionStatus

from activities.edition.nodes import NODES
from briefing.edition import Briefing
from briefing.messages import Position
from briefing.news import Article
from briefing.run.contract import GATE_NODE
from briefing.run.graph import GRAPH, GRAPH_VERSION
from briefing.run.state import EVIDENCE
from briefing.run.status import RunStatus
from nightdesk.demo.outlets import Story
from settle import Work, fingerprint
from settle.sql import committed
from store import tables, values
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import BATTERY, SOLAR, TIDAL
from tests.workflows.newsroom import kinds, told


async def test_what_was_approved_is_what_is_published(room, hook):
    draft = await room.draft()
    assert [len(told(draft, event)) for event in (TIDAL, BATTERY, SOLAR)] == [1, 1, 1]
    assert (draft.topics[0], len(draft.topics[0].urls)) == (told(draft, TIDAL)[0], 3)
    assert (hook.received, room.site_pages()) == ([], [])

    run = await room.approve(draft)

    assert (run.status, run.gaps, run.review) == (RunStatus.COMPLETED, (), None)
    (sent,) = hook.received
    assert (sent["digest"], sent["topics"]) == (draft.review.digest, draft.model_dump(mode="json")["topics"])
    page = unescape((room.workspace.home / f"site/coast/{room.today}.html").read_text())
    assert all(sentence.text in page for topic in draft.topics for sentence in topic.sentences)
    assert (await room.workflow.result(), await room.closed()) == ("COMPLETED", WorkflowExecutionStatus.COMPLETED)


@pytest.mark.thorough
async def test_every_quote_is_in_the_stored_text_of_its_source(room):
    draft = await room.draft()
    with room.database.reading() as tx:
        articles = values.load_by_key(tx, values.load_slot(tx, draft.checkpoints[-1].state, EVIDENCE), Article)
        briefing = values.load(tx, draft.review.digest, Briefing)
    sentences = [sentence for topic in draft.topics for sentence in topic.sentences]
    assert len(sentences) >= 6
    assert all(sentence.quote in articles[sentence.url].text for sentence in sentences)
    assert all(draft.manifest.started_at <= article.fetched_at for article in articles.values())
    assert fingerprint(briefing.model_dump(mode="json")) == draft.review.digest


@pytest.mark.thorough
async def test_a_run_can_be_reconstructed_from_sql(room):
    run = await room.approve(await room.draft())
    assert [each.node for each in run.checkpoints] == [each.node for each in run.traces] == list(GRAPH)
    assert [each.next_node for each in run.checkpoints] == [*list(GRAPH)[1:], None]
    assert set(run.checkpoints[-2].pending_effects) == {effect.key for effect in run.effects}
    (request,) = run.reviews
    assert (request.outcome, request.reviewer, request.version) == ("approved", "editor", 1)
    assert request.checkpoint_id == run.checkpoints[-3].checkpoint_id
    manifest = run.manifest
    assert (manifest.trigger_type, manifest.terminal_status) == ("manual", RunStatus.COMPLETED)
    assert (manifest.store_backend, manifest.graph_version) == (room.database.backend, GRAPH_VERSION)
    assert manifest.domain_policy_version == run.checkpoints[-1].state.values["policy"]
    assert {trace.node: trace.tool_calls for trace in run.traces if trace.tool_calls} == {
        "discover_candidates": 3,
        "resolve_sources": 9,
    }
    with room.database.reading() as tx:
        steps = [Work(each.node, NODES[each.node].version, each.step) for each in run.checkpoints]
        assert len(committed(tx.db, room.edition.id, steps)) == len(GRAPH)
        namespaces = (tables.sources, tables.events, tables.topics, tables.reviews, tables.policies)
        assert [tx.db.scalar(select(func.count()).select_from(table)) for table in namespaces] == [3, 3, 3, 1, 1]


@pytest.mark.thorough
async def test_a_run_is_legible_in_temporal(room, client):
    draft = await room.draft()
    await room.idle()
    state = await room.workflow.query("state", result_type=Position)
    assert (state.run_id, state.status) == (draft.run_id, RunStatus.WAITING_FOR_HUMAN)
    assert state.review.digest == draft.review.digest
    scheduled = [
        event.user_metadata.summary.data.decode().strip('"')
        for event in (await room.workflow.fetch_history()).events
        if event.HasField("activity_task_scheduled_event_attributes")
    ]
    assert [summary for summary in scheduled if summary in GRAPH] == list(GRAPH)[: list(GRAPH).index(GATE_NODE) + 1]

    async def found():
        query = f"NightdeskDomain='coast' AND NightdeskDate='{room.today}' AND NightdeskStatus='WAITING_FOR_HUMAN'"
        return [workflow.id async for workflow in client.list_workflows(query)]

    assert await soon(found) == [room.edition.id]


@pytest.mark.thorough
async def test_a_namespace_without_our_search_attributes_still_works(room, monkeypatch):
    async def not_allowed(client):
        return False

    await room.stop_worker()
    monkeypatch.setattr("worker.register_search_attributes", not_allowed)
    await room.start_worker()
    assert (await room.approve(await room.draft())).status is RunStatus.COMPLETED
    assert "NightdeskStatus" not in [pair.key.name for pair in (await room.workflow.describe()).typed_search_attributes]


@pytest.mark.thorough
async def test_the_next_day_considers_only_what_is_new_and_retells_nothing(room, outlets):
    yesterday = room.today - timedelta(1)
    tidal, battery, _ = outlets[0].stories
    for outlet in outlets:
        outlet.publish(yesterday, [tidal] if outlet is outlets[0] else [])
    await room.approve(await room.draft(yesterday))

    outlets[0].publish(room.today, [tidal, battery])
    outlets[1].publish(room.today, [Story("syndicated", tidal.title, tidal.paragraphs)])
    draft = await room.draft()

    battery_url, copy_url = f"{outlets[0].url}/{battery.slug}", f"{outlets[1].url}/syndicated"
    assert {candidate.url for candidate in draft.candidates} == {battery_url, copy_url}
    assert [topic.urls for topic in draft.topics] == [(battery_url,)]
    assert [each.urls for each in draft.left_out] == [(copy_url,)]
    assert outlets[0].hits[f"/{tidal.slug}"] == 1


@pytest.mark.thorough
async def test_a_rejected_edition_leaves_its_news_for_the_next(room, outlets):
    yesterday = room.today - timedelta(1)
    for outlet in outlets:
        outlet.publish(yesterday)
    rejected = await room.draft(yesterday)
    await room.answer(rejected, "reject")
    assert (await room.draft()).topics == rejected.topics


@pytest.mark.thorough
async def test_two_addresses_of_one_page_are_one_candidate(room, outlets):
    tidal = outlets[0].stories[0]
    outlets[0].publish(room.today, [Story("short-link", tidal.title, []), tidal])
    outlets[0].routes["/short-link"] = Reply(status=301, headers={"Location": f"/{tidal.slug}"})
    draft = await room.draft()
    assert [each.url for each in draft.candidates if each.url.startswith(outlets[0].url + "/")] == [
        f"{outlets[0].url}/{tidal.slug}"
    ]


@pytest.mark.thorough
async def test_the_subject_gate_leaves_a_gap_and_never_pads(room, policy):
    policy.set(about="Rowing and regattas")
    run = await room.approve(await room.draft())
    assert [topic.title for topic in run.topics] == ["Junior crew wins the harbour regatta by half a length"]
    assert (run.status, kinds(run)) == (RunStatus.COMPLETED_PARTIAL, ["too_few_topics"])
