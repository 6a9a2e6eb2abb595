"""Six things that hold for every run."""

import asyncio
from collections import defaultdict

import pytest

from briefing.messages import PUBLISHER_WORKFLOW, PUBLISHING_QUEUE, Route
from briefing.news import Article
from briefing.policy import Policy
from briefing.policy.runs import Loops
from briefing.run.contract import LAST_NODE, NodeOutcome
from briefing.run.graph import GRAPH, GRAPH_VERSION
from briefing.run.loops import Exit, LoopState, Shortfall
from briefing.run.state import EVIDENCE
from briefing.run.status import ENDED, RunStatus
from store import values


@pytest.mark.thorough
async def test_invariant_1_an_effects_key_reaches_the_outside_at_most_once(room, hook):
    hook.faults = ["lose the reply"]
    draft = await room.draft()
    await asyncio.gather(*(room.answer(draft) for _ in range(3)))
    await room.until(*ENDED)
    await room.reset()
    route = Route(edition=room.edition, target="hook")
    await room.client.execute_workflow(PUBLISHER_WORKFLOW, route, id="again", task_queue=PUBLISHING_QUEUE)
    await room.draft()
    await room.sweep()
    assert len(hook.keys) == 1


@pytest.mark.thorough
async def test_invariant_2_a_waiting_run_has_a_checkpoint_to_resume_from(room):
    draft = await room.draft()
    for waiting in (draft, await room.edit(draft, draft.topics[0], title="A second request")):
        last = waiting.checkpoints[-1]
        assert (waiting.review.checkpoint_id, last.next_node) == (last.checkpoint_id, "publish")


@pytest.mark.thorough
async def test_invariant_3_a_published_topic_leads_to_its_run_its_evidence_and_its_effect(room, hook):
    run = await room.approve(await room.draft())
    (sent,), (key,) = hook.received, hook.keys
    (request,) = [each for each in run.reviews if each.digest == sent["digest"]]
    assert (request.run_id, request.version) == (run.run_id, next(e.version for e in run.effects if e.key == key))
    evidence = await room.database.read(values.load_slot, run.checkpoints[-1].state, EVIDENCE)
    articles = await room.database.read(values.load_by_key, evidence, Article)
    sentences = [sentence for topic in sent["topics"] for sentence in topic["sentences"]]
    assert sentences
    assert all(each["quote"] in articles[each["url"]].text for each in sentences)


def test_invariant_4_every_loop_has_a_budget_so_that_even_the_worst_walk_ends():
    name, steps, loops = next(iter(GRAPH)), [], defaultdict(LoopState)
    while name and len(steps) < 200:
        steps.append(name)
        if loop := GRAPH[name].loop:
            loops[loop.name] = loops[loop.name].decided(Shortfall(detail="never content"), getattr(Loops(), loop.name))
        name = GRAPH[name].route(NodeOutcome.DONE, another_lap=bool(loop) and loops[loop.name].exit is None)
    assert steps[-1] == LAST_NODE
    assert {name: (each.attempts, each.exit) for name, each in loops.items()} == dict.fromkeys(
        ("evidence", "diversity", "repair"), (3, Exit.ATTEMPTS)
    ) | {"backlog": (10, Exit.ATTEMPTS)}


@pytest.mark.thorough
async def test_invariant_5_nothing_passes_a_required_gate_without_approval(room, hook):
    draft = await room.draft()
    await room.workflow.signal("review", {"token": "a guess", "action": "approve"})
    await room.reset()
    await room.sweep()
    run = await room.delivered()
    await room.idle()
    assert (run.review, run.versions, hook.requests, room.site_pages()) == (draft.review, (), [], [])


@pytest.mark.thorough
async def test_invariant_6_a_runs_manifest_keeps_the_runtime_and_policy_that_made_it(room, policy):
    policy.set(topics=2)
    run = await room.approve(await room.draft())
    policy.path.unlink()
    manifest = (await room.show()).manifest
    assert (manifest.graph_version, manifest.terminal_status) == (GRAPH_VERSION, RunStatus.COMPLETED)
    assert manifest.nightdesk_version == run.manifest.nightdesk_version is not None
    assert (await room.database.read(values.load, manifest.domain_policy_version, Policy)).topics == 2
