"""What may be spent, whoever spends it and however the call ends."""

import asyncio

import pytest

from briefing.failure import StepError
from store.runs import model_calls
from store.schema import open_database
from tests.support.models import truthful
from tests.support.waiting import soon

# A call reserves $0.20 and costs $0.10, so that a cap of $0.45 admits three.
PRICED = {"max_tokens": 200, "price": {"input": 0, "output": 1000}}


async def test_racing_callers_with_connections_of_their_own_stay_under_the_daily_cap(
    client_of, model, workspace, clock
):
    settings, other = model.settings(**PRICED, per_day={"usd": 0.45}), open_database(workspace, clock)
    clients = [await client_of(settings), await client_of(settings, day=2, through=other)]
    asks = [clients[number % 2].ask(f"Berth {number} is closed.") for number in range(10)]
    refused = [each for each in await asyncio.gather(*asks, return_exceptions=True) if isinstance(each, StepError)]
    other.close()
    assert (len(model.requests), len(refused)) == (3, 7)
    assert all("model.per_day: $0.3000 of $0.45 is spent" in str(each) for each in refused)
    clock.advance(days=1)
    assert await clients[0].ask()


async def test_a_runs_cap_of_tokens_leaves_another_run_alone(client_of, model):
    settings = model.settings(max_tokens=100, per_run={"tokens": 1500})
    client = await client_of(settings)
    await client.ask()
    with pytest.raises(StepError, match=r"model\.per_run: 600 of 1,500 tokens are spent"):
        await client.ask("The ferry is late.")
    assert await (await client_of(settings, day=2)).ask("The ferry is late.")


async def test_a_call_cut_off_by_a_crash_counts_as_the_most_it_could_have_cost(client_of, model, clock, monkeypatch):
    client = await client_of(model.settings(**PRICED, per_day={"usd": 0.35}))
    model.script = lambda _: model.closing.wait(30) and 500
    with monkeypatch.context() as dead_worker:
        dead_worker.setattr(model_calls, "close", lambda *_: None)
        asking = asyncio.create_task(client.ask())

        async def sent():
            return model.requests

        await soon(sent)
        asking.cancel()
        await asyncio.wait([asking])
    assert [(call.outcome, call.usd) for call in await client.calls()] == [(None, 0.2)]
    model.script = truthful
    clock.advance(seconds=121)
    with pytest.raises(StepError, match=r"\$0\.2000 of \$0\.35 is spent"):
        await client.ask()
