"""A replay recomputes an edition from a checkpoint, says what differs, and leaves no mark."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from activities.edition.nodes import line_up, topics
from activities.edition.replay import replayable
from briefing.failure import BadInput
from briefing.run.graph import GRAPH
from briefing.run.status import RunStatus
from nightdesk.cli.commands.replay import recompute
from store import tables, values
from store.database import StoreUnavailable
from store.runs.recordings import ReadOnlyDatabase
from tests.support.models import SearchEngine, lying, truthful
from tests.support.server import Reply
from tests.support.world import TIDAL
from tests.workflows.newsroom import on_sqlite, told


@pytest.fixture
def replay(room, monkeypatch):
    """Each replay is also a test that the whole database is as it was. The worker is stopped for as long."""

    def everything(tx):
        return {table.name: sorted(map(repr, tx.db.execute(select(table)))) for table in tables.metadata.sorted_tables}

    async def replay(run, *start, **options):
        await room.stop_worker()
        before = await room.database.read(everything)
        report = await recompute(room.workspace, room.database, run.run_id, *start, **options)
        assert await room.database.read(everything) == before
        return report

    return replay


def differences(report):
    return {each.node: " | ".join(each.differences) for each in report.nodes if each.result != "same"}


def asked_of(*servers):
    return [len(each.requests) for each in servers]


@pytest.mark.thorough
async def test_a_published_edition_replays_the_same_from_every_node_and_nothing_is_sent(room, replay, outlets, hook):
    draft = await room.draft()
    assert (await room.approve(draft)).status is RunStatus.COMPLETED
    requests, site, nodes = asked_of(hook, *outlets), room.site_text(), replayable(GRAPH)
    for place, start in enumerate(nodes):
        report = await replay(draft, start)
        assert (report.same, differences(report), report.notes) == (True, {}, ())
        assert ([each.node for each in report.nodes], report.replayed.digest) == (nodes[place:], draft.review.digest)
    assert (asked_of(hook, *outlets), room.site_text(), len(hook.received)) == (requests, site, 1)


def test_the_database_itself_refuses_a_replays_write(database):
    guarded = ReadOnlyDatabase(database.url)
    with pytest.raises((StoreUnavailable, DBAPIError), match=r"read-?only"), guarded.reading() as tx:
        values.keep(tx, "a stray value")
    with pytest.raises(RuntimeError, match="reading only"):
        guarded.writing()
    guarded.close()


@pytest.mark.thorough
@on_sqlite
async def test_a_changed_rule_or_policy_shows_where_it_begins_and_what_readers_would_see(
    room, replay, policy, monkeypatch
):
    draft = await room.draft()
    await room.approve(draft)
    first, _, last = draft.topics
    rank, compose = line_up.rank, topics.compose
    with monkeypatch.context() as rules:
        rules.setattr(line_up, "rank", lambda *given: rank(*given)[::-1])
        report = await replay(draft, "normalize_events")
        assert list(differences(report)) == ["rank_candidates", "recheck_backlog", "compose_topics", "package_output"]
        assert (report.same, report.replayed.digest == draft.review.digest) == (False, False)
    with monkeypatch.context() as rules:  # Inside a step, whose old result is in the journal.
        shorter = lambda topic: topic.model_copy(update={"sentences": topic.sentences[:-1]})  # noqa: E731
        rules.setattr(topics, "compose", lambda *given: shorter(compose(*given)))
        report = await replay(draft, "rank_candidates")
        assert f"topic 1, “{first.title}”, no longer says “{first.sentences[-1].text}”" in report.differences

    policy.set(topics=2)
    assert (await replay(draft, "rank_candidates")).same
    report = await replay(draft, "rank_candidates", current_policy=True)
    assert report.differences == (f"topic 3, “{last.title}”, is gone",)
    assert report.notes[0] == "The policy file differs from the run's policy in topics."
    assert "domain_gate" in report.notes[1]

    policy.set(topics=3, exclude=[TIDAL])
    report = await replay(draft, current_policy=True)
    assert differences(report)["load_domain_policy"] == "policy differs in exclude"
    assert "is left out now" in differences(report)["domain_gate"]
    assert (told(report.replayed, TIDAL), len(told(report.recorded, TIDAL))) == ([], 1)


@pytest.mark.thorough
async def test_later_editions_edits_and_corrections_do_not_reach_back(room, replay, outlets, today):
    outlets[0].publish(today - timedelta(1))
    unpublished = await room.draft(today - timedelta(1))
    await room.answer(unpublished, "reject")
    outlets[0].publish(today)
    draft = await room.draft()
    edited = await room.edit(draft, draft.topics[0], title="In the editor's own words")
    await room.approve(edited)
    correction = await room.revise(drop=[edited.topics[1].urls[0]])
    await room.approve(correction)
    for run, revision in ((unpublished, None), (draft, draft.revision), (edited, None), (correction, None)):
        report = await replay(run, revision=revision)
        assert (differences(report), report.replayed.digest) == ({}, run.review.digest)
    with pytest.raises(BadInput, match="no checkpoint in revision 9, only in 1, 2"):
        await replay(draft, revision=9)


@pytest.mark.thorough
@on_sqlite
async def test_what_an_earlier_edition_published_is_still_left_out(room, replay, outlets, today):
    await room.approve(await room.draft())
    for outlet in outlets:
        renamed = [replace(story, slug=f"{story.slug}-again") for story in outlet.stories[:1]]
        outlet.publish(today + timedelta(1), [*renamed, *outlet.stories[1:]])
    tomorrow = await room.draft(today + timedelta(1))
    report = await replay(tomorrow)
    summaries = {each.node: each.replayed for each in report.nodes}
    assert (report.same, summaries["discover_candidates"]) == (True, "3 new items from 3 of 3 sources")
    assert summaries["dedupe_and_link"].startswith("0 new")


@on_sqlite
async def test_the_web_is_read_only_when_asked(room, replay, policy, outlets, today):
    policy.set(sources=[outlets[0].feed, outlets[1].feed])
    draft = await room.draft()
    unchanged = await replay(draft, reread=True)
    assert (differences(unchanged), outlets[0].feed in unchanged.fetched) == ({}, True)

    story = outlets[0].stories[0]
    corrected = replace(story, paragraphs=story.paragraphs[:-1])
    outlets[0].publish(today, [corrected, *outlets[0].stories[1:]])
    assert (await replay(draft)).same
    report = await replay(draft, "resolve_sources", reread=True)
    assert differences(report)["extract_evidence"] == f"the article {outlets[0].url}/{story.slug} differs in text"
    assert "changed nothing" in (await replay(draft, "rank_candidates", reread=True)).notes[0]

    policy.set(sources=[each.feed for each in outlets])
    report = await replay(draft, current_policy=True)
    assert (report.not_stored, outlets[2].requests) == ((outlets[2].feed,), [])
    assert "is new" in differences(await replay(draft, current_policy=True, reread=True))["extract_evidence"]


@pytest.mark.thorough
async def test_a_model_is_never_asked_and_its_laps_are_taken_again(room, replay, policy, model, clock):
    def mends_slowly(asked):
        if asked.purpose == "repair":
            clock.advance(seconds=200)
        stubborn = asked.purpose != "translate" and asked.is_about(TIDAL)
        return lying(asked) if asked.purpose == "write" or stubborn else truthful(asked)

    model.script = mends_slowly
    policy.set(model=model.settings(timeout_seconds=900), languages=["en", "zh-TW"])
    draft = await room.draft()
    calls = len(model.asked)
    assert (draft.loops["repair"].attempts, draft.loops["repair"].exit) == (1, "time")
    report = await replay(draft, "rank_candidates")
    assert (report.same, report.unanswered) == (True, 0)
    assert [each.visit for each in report.nodes] == [1, 1, 1, 2, 2, 2, 1, 1]

    policy.set(loops={"repair": {"attempts": 0}})
    report = await replay(draft, "rank_candidates", current_policy=True)
    assert "the repair loop ends (attempts), where in the run it takes another lap" in report.nodes[2].differences
    assert [each.result for each in report.nodes[-2:]] == ["only_in_run"] * 2

    policy.set(loops={}, languages=["en"], model=model.settings(name="another"))
    report = await replay(draft, "compose_topics", current_policy=True)
    assert (report.unanswered, [each.written_by for each in report.replayed.topics]) == (3, [None] * 3)
    assert "no recorded reply to 3 prompts" in report.notes[-1]
    assert len(model.asked) == calls


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize("useless", [Reply(status=400), "no JSON"], ids=["refused", "unusable"])
async def test_a_call_that_was_of_no_use_to_the_run_stays_so_though_it_was_answered_since(room, replay, model, useless):
    model.script = lambda asked: useless
    draft = await room.draft()
    model.script = truthful
    await room.answer(draft, "more-evidence")
    assert all(topic.written_by for topic in (await room.rested()).topics)
    report = await replay(draft, "compose_topics", revision=1)
    assert (differences(report), report.unanswered, report.replayed.digest) == ({}, 0, draft.review.digest)


@on_sqlite
async def test_the_evidence_loop_goes_back_to_the_stored_search_and_pages(room, replay, policy, outlets, today):
    outlets[0].publish(today, outlets[0].stories[:1])
    story = outlets[1].stories[0]
    with SearchEngine() as search:
        search.pages[1] = [
            {"url": f"{outlets[1].url}/{story.slug}", "title": story.title, "content": story.paragraphs[0]}
        ]
        policy.set(sources=[outlets[0].feed], topics=1, evidence={"articles": 2, "searxng_url": search.url})
        draft = await room.draft()
        requests = asked_of(search, *outlets)
        report = await replay(draft, "domain_gate")
        assert (report.same, len(report.replayed.topics[0].urls), asked_of(search, *outlets)) == (True, 2, requests)
    assert ("discover_candidates", 2) in [(each.node, each.visit) for each in report.nodes]


@on_sqlite
async def test_a_failed_run_replays_as_far_as_it_got_and_shows_a_mended_rule(room, replay, monkeypatch):
    with monkeypatch.context() as rules:
        rules.setattr(line_up, "rank", lambda *_: 1 / 0)
        failed = await room.draft()
        assert (failed.status, (await replay(failed, "domain_gate")).same) == (RunStatus.FAILED, True)
    report = await replay(failed, "rank_candidates")
    assert [each.result for each in report.nodes] == ["differs", *["only_in_replay"] * 4]
    assert report.nodes[0].differences[0].startswith("the run failed here: unexpected ZeroDivisionError")
    assert (report.recorded, len(report.replayed.topics)) == (None, 3)
    with pytest.raises(BadInput, match="did not reach compose_topics: start at rank_candidates or earlier"):
        await replay(failed, "compose_topics")
