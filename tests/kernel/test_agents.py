"""Agents' turns, and the trees that they are kept in."""

import re
import runpy
from itertools import repeat
from pathlib import Path

import pytest
from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.providers.openai import OpenAIProvider
from sqlalchemy import func, select
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest

from kernel.messages import workflow_id
from nightdesk.kernel import BadInput, Conflict, Run, StepFailed, query, workflow
from nightdesk.kernel.agents import Agents, Profile
from store.database import StoreUnavailable
from store.kernel import calls
from store.kernel.tables import drafts, entries
from tests.kernel.chandlery import clerk, respond, said, stocktake
from tests.kernel.world import tell
from tests.support.server import Reply, Server
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


def rows_of(host, table):
    with host.database.reading() as tx:
        return tx.db.scalar(select(func.count()).select_from(table))


@pytest.mark.thorough
async def test_a_conversation_goes_on_from_run_to_run_and_a_rerun_calls_no_model(host, world):
    async with host.worker(stocktake):
        first = await host.run(stocktake, ["rope\0", "!count"])
        assert (first.result, world.given_to("count")) == (
            ["rope\0", "re rope\0", "!count", "re seven"],
            [{"shelf": 3}],
        )
        second = await host.run(stocktake, ["tar"])
        assert world.given_to("model")[-1] == ["rope\0", "re rope\0", "!count", "count", "seven", "re seven", "tar"]
        assert ((await host.rerun(first)).result, world.deeds) == (first.result, [])
        assert (await host.run(stocktake, [])).result == second.result == [*first.result, "tar", "re tar"]
    assert (rows_of(host, entries), rows_of(host, drafts)) == (6, 0)


@pytest.mark.thorough
@on_sqlite
async def test_a_changed_entry_redoes_the_turns_after_it_and_not_those_before(host, world):
    @query(version=1)
    async def news() -> str:
        return await tell("news")

    @workflow("brief", version=1)
    async def brief(run: Run) -> list[str]:
        session = await Agents(run).create(clerk)
        await session.invoke("hello")
        await session.append(await run.call(news))
        await session.invoke("so?")
        return await said(session)

    world.replies["news"] = "fog"
    async with host.worker(brief):
        run = await host.run(brief)
        world.replies["news"] = "gale"
        run = await host.rerun(run, redo=["news"])
        assert world.given_to("model") == [["hello", "re hello", "gale", "so?"]]
        assert run.result == ["hello", "re hello", "gale", "so?", "re so?"]
        await host.rerun(run, redo=["clerk@1"])
        assert world.names == ["model", "model"]


@pytest.mark.parametrize("more", [{}, {"other": 1}, {"parameters": {"part": {"cents": None}}}])
async def test_data_in_the_shape_of_a_stored_phrase_comes_back_as_it_was_given(host, more):
    given = {"found": {"$phrase": "a person", "text": "rope", "parameters": {}} | more}

    @workflow("keeper", version=1)
    async def keeper(run: Run) -> list[dict]:
        session = await Agents(run).create(clerk)
        await session.append("a", data=given)
        return [entry.data for entry in await session.transcript()]

    async with host.worker(keeper):
        assert (await host.run(keeper)).result == [given]


@pytest.mark.thorough
async def test_checkout_branches_and_an_excursion_comes_back_even_if_it_raises(host, world):
    @workflow("wander", version=1)
    async def wander(run: Run) -> list[list[str]]:
        agents = Agents(run)
        session = await agents.create(clerk)
        with session.excursion():
            await session.append("from nothing")
        root = await session.append("a")
        first = await session.invoke(mode="continue")
        await session.checkout(root)
        await session.append("b", role="assistant")
        try:
            with session.excursion():
                await session.checkout(first.id)
                await session.invoke("aside")
                raise LookupError
        except LookupError:
            reopened = await agents.open(session.id)
        await session.invoke("c")
        return [await said(reopened), await said(session)]

    async with host.worker(wander):
        assert (await host.run(wander)).result == [["a", "b"], ["a", "b", "c", "re c"]]
    assert world.given_to("model") == [["a"], ["a", "re a", "aside"], ["a", "b", "c"]]


@on_sqlite
async def test_a_waiting_agent_is_continued_steered_or_left_a_followup(host, world):
    @workflow("haggle", version=1)
    async def haggle(run: Run) -> dict[str, object]:
        session = await Agents(run).create(clerk)
        waiting = await session.invoke("!sell")
        seen, call = {"waiting": [waiting.status, waiting.data]}, waiting.data[0]["id"]
        with session.excursion():
            seen["denied"] = (await session.invoke(mode="continue", answers={call: False})).message
        with session.excursion():
            seen["steered"] = (await session.invoke("keep it", mode="steer")).message
        seen["queued"] = await session.invoke("wrap it", mode="followup") == waiting
        await session.invoke(mode="continue", answers={call: await run.ask("Sell?")})
        scales = await session.invoke("!weigh")
        await session.invoke("thanks", mode="followup", answers={scales.data[0]["id"]: "2 kg"})
        return seen | {"said": await said(session)}

    async with host.worker(haggle):
        run = await host.run(haggle)
        assert (run.status, run.error, world.names) == ("WAITING", None, ["model"] * 3)
        run = await host.answer(run)
    assert run.result == {
        "waiting": ["waiting", [{"id": "call-1", "tool": "sell", "arguments": {}, "needs": "approval"}]],
        "denied": "re The tool call was denied.",
        "steered": "re keep it",
        "queued": True,
        "said": ["!sell", "", "re sold", "wrap it", "re wrap it", "!weigh", "", "re 2 kg", "thanks", "re thanks"],
    }
    assert len(world.of("sell")) == 1


class Price(BaseModel):
    cents: int


valuer = Profile("valuer", Agent(TestModel(custom_output_args={"cents": 5}), output_type=Price), version=1)
purser = Profile("purser", Agent(FunctionModel(respond), system_prompt="Be brief."), version=1)
stranger = Profile("stranger", Agent(), version=1)


@on_sqlite
async def test_each_profile_brings_its_own_output_prompt_and_model(host, world):
    @workflow("crew", version=1)
    async def crew(run: Run) -> list[object]:
        agents = Agents(run)
        first = await agents.create(valuer)
        second = await agents.create(purser, parent=first)
        await second.append("one")
        await second.invoke("two")
        third = await agents.create(stranger, model="test")
        replies = await run.all(first.invoke("how much?"), third.invoke("who?"))
        return [replies[0].data, replies[1].status, second.parent == first.id, await agents.caller()]

    async with host.worker(crew):
        assert (await host.run(crew)).result == [{"cents": 5}, "completed", True, None]
    assert world.given_to("model") == [["Be brief.", "one", "two"]]


@on_sqlite
async def test_each_misuse_says_what_it_was_and_adds_nothing(host):
    @workflow("clumsy", version=1)
    async def clumsy(run: Run) -> list[str]:
        agents, faults = Agents(run), []
        session, other = await agents.create(clerk), await agents.create(stranger)
        waiting, unnamed = await session.invoke("!sell"), await agents.open(session.id)
        for misuse in (
            lambda: session.invoke("hurry"),
            lambda: session.invoke(mode="continue", answers={"call-9": True}),
            lambda: session.invoke(mode="continue", answers={"call-1": "no"}),
            lambda: session.invoke("a", mode="continue"),
            lambda: session.invoke("a", answers={}),
            lambda: session.append("a", role="system"),
            lambda: unnamed.invoke("a"),
            lambda: other.invoke(mode="continue"),
            lambda: other.invoke("a"),
            lambda: other.checkout(waiting.id),
            lambda: agents.open("0" * 32),
            lambda: agents.open(other.id, clerk),
            lambda: agents.acquire(clerk, ""),
            lambda: run.all(session.transcript(), session.transcript()),
        ):
            try:
                await misuse()
            except (BadInput, StepFailed) as error:
                faults.append(str(error))
        return faults

    async with host.worker(clumsy):
        faults = (await host.run(clumsy)).result
    causes = (
        "is waiting|waits for ['call-1']|True or False|takes no message|answers go with|role: |without a profile|"
        "nothing to continue|`model` must|has no entry|no session|stranger, not clerk|tag: |two branches at once"
    )
    for cause, fault in zip(causes.split("|"), faults, strict=True):
        assert cause in fault
    assert rows_of(host, entries) == 2


def test_a_profiles_key_and_version_name_one_agent():
    with pytest.raises(Conflict, match="clerk@1"):
        Profile("clerk", Agent(), version=1)
    with pytest.raises(BadInput, match="not a profile's key"):
        Profile("The Clerk", Agent(), version=1)


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize("fails", ["count", "model"])
async def test_a_rerun_goes_on_from_the_middle_of_a_failed_turn(host, world, fails):
    world.replies[fails] = lambda given: None if given == ["!count"] else Reply(status=503)
    async with host.worker(stocktake):
        run = await host.run(stocktake, ["!count"])
        assert (run.status, rows_of(host, entries)) == ("FAILED", 0)
        world.replies.clear()
        assert (await host.rerun(run)).result == ["!count", "re seven"]
    assert world.names == {"count": ["count", "model"], "model": ["model"]}[fails]


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize(("status", "requests"), [(400, 1), (503, 2)])
async def test_a_providers_rejection_is_final_and_its_outage_costs_one_request_an_attempt(host, status, requests):
    asked = []

    class Provider(Server):
        def answer(self, request):
            asked.append(request)
            return Reply(b'{"error": {"message": "no"}}', status=status)

    @workflow("remote", version=1)
    async def remote(run: Run) -> None:
        await (await Agents(run).create(profile)).invoke("rope")

    with Provider() as provider:
        async with AsyncOpenAI(base_url=provider.url, api_key="none", max_retries=0) as client, host.worker(remote):
            agent = Agent(OpenAIChatModel("local", provider=OpenAIProvider(openai_client=client)))
            profile = Profile(f"remote-{status}", agent, version=1, attempts=2)
            run = await host.run(remote)
    assert (run.status, str(status) in run.error, len(asked)) == ("FAILED", True, requests)


@on_sqlite
async def test_an_endless_reply_fails_the_turn_whoever_made_the_client(host):
    @workflow("endless", version=1)
    async def endless(run: Run) -> None:
        await (await Agents(run).create(profile)).invoke("rope")

    with Server({"/chat/completions": Reply(repeat(b" " * 2**20))}) as provider:
        async with AsyncOpenAI(base_url=provider.url, api_key="none", max_retries=0) as client, host.worker(endless):
            agent = Agent(OpenAIChatModel("local", provider=OpenAIProvider(openai_client=client)))
            profile = Profile("endless", agent, version=1)
            run = await host.run(endless)
    assert (run.status, "larger than the limit" in run.error, len(provider.requests)) == ("FAILED", True, 1)


@pytest.mark.thorough
async def test_a_killed_workers_turn_goes_on_elsewhere_and_repeats_only_the_request_under_way(host, world):
    def hold_the_next(_):
        world.held = {"model"}

    host._environment["NIGHTDESK_WORKFLOWS"] = "tests.kernel.chandlery"
    world.replies["count"], worker = hold_the_next, host.spawn("worker")
    run_id = await host.start(stocktake, ["rope", "!count"])
    await soon(lambda: len(world.of("model")) == 3)
    worker.kill()
    world.released.set()
    async with host.worker(stocktake):
        assert (await host.rested(run_id)).result == ["rope", "re rope", "!count", "re seven"]
    assert ([seen[-1] for seen in world.given_to("model")], len(world.of("count"))) == (
        ["rope", "!count", "seven", "seven"],
        1,
    )
    assert rows_of(host, entries) == 4


@pytest.mark.thorough
@on_sqlite
async def test_neither_an_outage_nor_a_reset_repeats_a_turn(host, world, monkeypatch):
    outages, commit = [StoreUnavailable("away")], calls.commit

    def flaky(held, row, value):
        if row.name == "clerk@1" and outages:
            raise outages.pop()
        commit(held, row, value)

    monkeypatch.setattr(calls, "commit", flaky)
    async with host.worker(stocktake):
        run = await host.run(stocktake, ["rope", "wait", "tar"])
        reset = ResetWorkflowExecutionRequest(
            namespace=host.client.namespace,
            workflow_execution=WorkflowExecution(workflow_id=workflow_id(run.id)),
            workflow_task_finish_event_id=await first_task_of(host.workflow(run.id)),
            request_id="once",
        )
        await host.client.workflow_service.reset_workflow_execution(reset)
        assert (await host.answer(run)).result == ["rope", "re rope", "tar", "re tar"]
    assert (outages, world.names, rows_of(host, entries)) == ([], ["model", "model"], 4)


async def first_task_of(handle):
    events = (await handle.fetch_history()).events
    return next(each.event_id for each in events if each.HasField("workflow_task_completed_event_attributes"))


@pytest.mark.thorough
@pytest.mark.parametrize("message", ["rope", "!count"])
async def test_a_reply_that_comes_after_a_cancel_changes_no_session_and_runs_no_tool(host, world, monkeypatch, message):
    monkeypatch.setattr("activities.interceptor.HEARTBEAT_SECONDS", 5)
    world.held = {"model"}
    async with host.worker(stocktake):
        run_id = await host.start(stocktake, [message])
        await soon(lambda: world.of("model"))
        await host.runs.cancel(run_id)
        world.released.set()

        async def refused():
            return (await host.runs.show(run_id)).refusals

        await soon(refused)
        assert (await host.run(stocktake, [])).result == []
    assert (world.names, rows_of(host, entries), rows_of(host, drafts)) == (["model"], 0, 0)


@on_sqlite
async def test_the_example_in_the_docs_works(host, workspace):
    page = (Path(__file__).parents[2] / "docs/kernel.md").read_text().partition("\n## Agents\n")[2]
    (script := workspace.home / "survey.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (logbook := workspace.home / "logbooks/tern.txt").parent.mkdir()
    logbook.write_text("The bilge pump runs hourly.")
    survey = runpy.run_path(str(script))["survey"]
    async with host.worker(survey):
        run = await host.rested(await host.runs.start(survey, "tern", context={"model": "test"}))
        logbook.unlink()
        assert (await host.rerun(await host.answer(run, False))).result == "success (no tool calls)"
    with host.database.reading() as tx:
        asked = [(row.depth, row.body["message"]) for row in tx.db.execute(select(entries)) if not row.messages]
    assert sorted(asked) == [
        (1, "The bilge pump runs hourly."),
        (3, "The skipper disagrees. Think again."),
        (3, "What could be wrong with that advice?"),
    ]
