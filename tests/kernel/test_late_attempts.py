"""An attempt that Temporal has given up on may still reach SQL, and nobody hears what it finds."""

from contextlib import suppress

import pytest
from sqlalchemy import delete

from activities.kernel.calls import CallAttempt
from nightdesk.kernel import Refused, Run, StepFailed, action, workflow
from store.kernel import answers, runs, sync
from store.tables import location, metadata
from tests.support.waiting import soon


@workflow("proofs", version=1)
async def proofs(run: Run, title: str) -> list[bool | str]:
    return [title, await run.ask(f"Print {title}?"), await run.ask("And bind it?")]


def forget(tx):
    """As a restore to a time before any run does."""
    for table in reversed(metadata.sorted_tables):
        if table is not location:
            tx.db.execute(delete(table))


@pytest.fixture
def looks(monkeypatch):
    made, outcome = [], CallAttempt.outcome
    monkeypatch.setattr(CallAttempt, "outcome", lambda attempt: made.append(attempt._call) or outcome(attempt))
    return made


async def test_a_late_look_does_not_take_the_news_of_an_answer(host, looks):
    async with host.worker(proofs):
        run = await host.run(proofs, "Tides")
        late = looks[0].model_copy(update={"started_at": looks[0].started_at.replace(year=2001)})

        def answer_and_look(tx):
            answers.answer(runs.lock(tx, run.id), run.questions[0].key, "true", "ann")
            with suppress(runs.Overtaken):
                CallAttempt(host.database, proofs, late)._begin(tx)

        await host.database.write(answer_and_look)
        await host.workflow(run.id).signal("wake")

        assert [each.name for each in (await host.rested(run.id)).questions] == ["And bind it?"]


async def test_a_late_sync_does_not_withdraw_a_later_question(host, monkeypatch):
    requests, real = [], sync.sync
    monkeypatch.setattr(sync, "sync", lambda tx, request: requests.append(request) or real(tx, request))
    async with host.worker(proofs):
        run = await host.answer(await host.run(proofs, "Tides"))

        with suppress(runs.Overtaken):
            await host.database.write(real, next(each for each in requests if each.held))

        assert (await host.answer(run)).result == ["Tides", True, True]


async def test_a_late_look_does_not_open_a_withdrawn_question_again(host, looks):
    @action(version=1)
    async def trim() -> None:
        raise Refused("the blade is blunt")

    @workflow("trimmed", version=1)
    async def trimmed(run: Run) -> None:
        with suppress(StepFailed):
            await run.all(run.ask("Gild it?"), run.call(trim))
        await run.ask("Sell it as it is?")

    async with host.worker(trimmed):
        run = await host.run(trimmed)

        with suppress(runs.Overtaken):
            late = next(each for each in looks if each.name == "Gild it?")
            await host.database.write(CallAttempt(host.database, trimmed, late)._begin)

        assert [each.name for each in (await host.runs.show(run.id)).questions] == ["Sell it as it is?"]


async def test_a_run_that_has_a_forgotten_ones_id_is_not_taken_up_by_its_workflow(host):
    async def questions():
        return (await host.runs.show("spring")).questions

    async with host.worker(proofs):
        await host.run(proofs, "Tides", id="spring")
        await host.database.write(forget)
        await host.start(proofs, "Winds", id="spring")

        assert [each.name for each in await soon(questions)] == ["Print Winds?"]


async def test_a_late_call_of_a_forgotten_run_does_nothing_to_one_that_has_its_id(host, looks):
    async with host.worker(proofs):
        await host.run(proofs, "Tides", id="spring")
        await host.workflow("spring").terminate()
        await host.database.write(forget)
        await host.run(proofs, "Winds", id="spring")

        with suppress(runs.Overtaken):
            await host.database.write(CallAttempt(host.database, proofs, looks[0])._begin)

        assert [each.name for each in (await host.runs.show("spring")).questions] == ["Print Winds?"]
