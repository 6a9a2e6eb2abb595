"""New code under runs that wait, and other things that must neither repeat a send nor lose an answer."""

from datetime import datetime, timedelta

import pytest
from pydantic import BaseModel, field_validator

from nightdesk.kernel import BadInput, Late, Run, StepFailed, target, workflow
from tests.kernel.bindery import cover, ship
from tests.kernel.world import tell
from tests.workflows.newsroom import on_sqlite


def family(child_version):
    @workflow("crate", version=child_version, takes_over=range(1, child_version))
    async def crate(run: Run) -> bool:
        await run.publish(ship, 1)
        return await run.ask("Did it arrive?")

    @workflow("lorry", version=1)
    async def lorry(run: Run) -> bool:
        return await run.child(crate)

    return lorry, crate


@on_sqlite
async def test_a_new_version_of_a_child_is_the_same_child(host, world):
    async with host.worker(*family(1)) as runs:
        run = await host.rested(await runs.start("lorry", context={"world": world.url}))
    async with host.worker(*family(2)):
        await host.answer(await host.rested(run.children[0].id))
        run = await host.rested(run.id)
    assert (run.result, [child.version for child in run.children], world.names) == (True, [2], ["ship"])


def errand(version, last_question):
    @workflow("errand", version=version, takes_over=range(1, version))
    async def errand(run: Run) -> bool:
        await run.start_child(cover, "Poster")
        try:
            return await run.ask("Quick?", within=timedelta())
        except StepFailed:
            return await run.ask(last_question)

    return errand


async def test_a_takeover_keeps_what_was_said_meanwhile_and_revives_nothing(host):
    async with host.worker(old := errand(1, "Go?")):
        answered, cancelled, bereft = [await host.run(old) for _ in range(3)]
        await host.runs.cancel(bereft.children[0].id)
    await host.workflow(answered.id).signal("answer", {"token": answered.questions[0].key, "answer": True})
    await host.workflow(cancelled.id).cancel()
    async with host.worker(errand(2, "Go?")):
        after = [await host.rested(run.id) for run in (answered, cancelled, bereft)]
    assert [run.status for run in after] == ["COMPLETED", "CANCELLED", "WAITING"]
    assert (after[2].children[0].status, after[2].questions) == ("CANCELLED", bereft.questions)
    assert {step.key for step in after[2].steps} == {step.key for step in bereft.steps}

    async with host.worker(errand(3, "Go now?")):
        assert (await host.rested(bereft.id)).questions[0].name == "Go now?"
        with pytest.raises(Late):
            await host.runs.answer(bereft.questions[0].key, True)


def board(audience):
    @target()
    async def post(text: str) -> None:
        await tell(audience, text)

    return post


STAFF, PUBLIC = board("staff"), board("public")


@on_sqlite
async def test_targets_from_one_factory_are_never_confused(host, world):
    @workflow("notice", version=1)
    async def notice(run: Run) -> None:
        await run.publish(STAFF, "a draft")
        await run.publish(PUBLIC, "a draft")

    async with host.worker(notice):
        run = await host.run(notice)
    assert (world.names, "two different targets are called post" in run.error) == (["staff"], True)


class Launch(BaseModel):
    at: datetime

    @field_validator("at")
    @classmethod
    def by_day(cls, at):
        if at.hour < 6:
            raise ValueError("nobody launches at night")
        return at


@on_sqlite
async def test_an_answer_that_its_type_refuses_does_not_use_up_the_question(host):
    @workflow("launch", version=1)
    async def launch(run: Run) -> int:
        return (await run.ask("When?", Launch)).at.hour

    async with host.worker(launch):
        run = await host.run(launch)
        with pytest.raises(BadInput, match="'tomorrow' is not a 'date-time'"):
            await host.answer(run, {"at": "tomorrow"})
        run = await host.answer(run, {"at": "2027-03-01T03:00:00Z"})
        assert (run.status, "nobody launches at night" in run.refusals[-1].detail) == ("WAITING", True)
        assert (await host.answer(run, {"at": "2027-03-01T09:00:00Z"})).result == 9
