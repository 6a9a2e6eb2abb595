"""Revisions, waiting and disposal in the pure core."""

import asyncio
import gc
import threading
import weakref

import pytest

from settle import DisposedError, ForeignRevisionError, Reason, Refused, Settled, SettleError, Settler, Superseded


async def test_all_who_wait_are_woken_by_the_last_obligation(settler):
    revision = settler.receive("Oslo")
    execution, approval = settler.associate(revision, required=True), settler.require(revision)
    waiting = asyncio.gather(settler.settle(revision), settler.settle(revision))
    execution.submit("snow")
    await asyncio.sleep(0)
    assert not waiting.done()
    approval.satisfy()
    assert await waiting == [Settled(revision)] * 2


async def test_a_waiter_that_gives_up_spoils_nothing_for_the_next(settler):
    revision = settler.receive("Oslo")
    approval, settlement = settler.require(revision), settler.settle(revision)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(settlement, 0.001)
    approval.satisfy()
    assert await settlement == Settled(revision)


def test_an_ended_settlement_never_changes(settler):
    first = settler.receive("Oslo")
    early = settler.settle(first)
    settler.require(first)
    late = settler.settle(first)
    second = settler.receive("Oslo")
    settler.dispose()
    assert (early.outcome, late.outcome) == (Settled(first), Superseded(by=second))


def test_a_revision_of_another_settler_is_misuse(settler):
    weather = settler.resource("weather", str)
    own, foreign = settler.receive("Oslo"), Settler().receive("Oslo")
    assert own != foreign
    for call in (settler.require, settler.associate, settler.settle, weather.start, weather.required):
        for wrong in (foreign, own.number):
            with pytest.raises(ForeignRevisionError):
                call(wrong)


def test_disposal_ends_all_authority_and_keeps_what_was_committed(settler):
    weather = settler.resource("weather", str)
    old, revision = settler.receive("Paris"), settler.receive("Oslo")
    settler.associate(revision).submit("snow")
    execution, attempt, pending = settler.associate(old), weather.start(revision), settler.settle(revision)
    settler.dispose()
    settler.dispose()

    assert attempt.cancel_requested
    outcomes = {pending.outcome, settler.settle(revision).outcome, execution.submit("sun"), attempt.submit("sun")}
    assert outcomes == {Refused(Reason.DISPOSED)}
    assert settler.settle(old).outcome == Superseded(by=revision)
    assert (settler.emit(), weather.required(revision)) == ("snow", True)
    for call in (settler.receive, settler.require, settler.associate, weather.start):
        with pytest.raises(DisposedError):
            call(revision)


def test_an_old_handle_keeps_no_later_revision_in_memory(settler):
    straggler = settler.associate(settler.receive(0))

    def live_objects_after(cycles):
        for number in range(cycles):
            revision = settler.receive(number)
            settler.associate(revision, required=True)
            settler.settle(revision)
        gc.collect()
        return sum(str(type(each).__module__).startswith("settle.") for each in gc.get_objects())

    assert live_objects_after(10) == live_objects_after(1_000)
    assert straggler.submit("late").by.number == 2


def test_an_old_value_is_let_go(settler):
    value = {"snow"}
    alive = weakref.ref(value)
    settler.associate(settler.receive("Oslo")).submit(value)
    del value
    settler.receive("Paris")
    assert alive() is None


def test_an_input_that_cannot_be_copied_is_refused_and_supersedes_nothing(settler):
    revision = settler.receive("Oslo")
    with pytest.raises(SettleError, match=r"the input .* copied.*lock"):
        settler.receive({"guard": threading.Lock()})
    assert settler.settle(revision).outcome == Settled(revision)


@pytest.mark.parametrize("limit", [-1, None])
def test_the_trace_cannot_be_unbounded(limit):
    with pytest.raises(SettleError, match="trace_limit"):
        Settler(trace_limit=limit)
