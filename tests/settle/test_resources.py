"""Reuse, invalidation, failure and cancellation."""

import asyncio

import pytest

from settle import Committed, Failed, Reason, Refused, Settled, SettleError, Superseded


def compute(revision, *resources):
    for resource in resources:
        attempt = resource.start(revision)
        attempt.submit(f"{resource.name}({attempt.selection})")


@pytest.fixture
def weather(settler):
    return settler.resource("weather", lambda trip: trip["city"])


def test_a_change_redoes_only_what_depends_on_it(settler, weather):
    advice = settler.resource("advice", lambda trip: weather.emit())
    packing = settler.resource("packing", lambda trip: trip["sport"])
    compute(settler.receive({"city": "Paris", "sport": "ski"}), weather, advice, packing)
    oslo = settler.receive({"city": "Oslo", "sport": "ski"})
    assert [each.emit() for each in (weather, advice, packing)] == [None, None, "packing(ski)"]
    assert packing.start(oslo) == Refused(Reason.NOT_REQUIRED)

    weather.start(oslo).submit("weather(Paris)")
    assert advice.emit() == "advice(weather(Paris))"
    assert settler.settle(oslo).outcome == Settled(oslo)


def test_a_downstream_that_was_declared_first_does_not_settle_on_a_wrong_value(settler):
    advice = settler.resource("advice", lambda city: weather.emit())
    weather = settler.resource("weather", lambda city: city)
    compute(settler.receive("Paris"), weather, advice)
    compute(settler.receive("Oslo"), advice)
    paris = settler.receive("Paris")
    assert (weather.emit(), advice.emit(), settler.settle(paris).outcome) == ("weather(Paris)", None, None)


def test_a_commit_hides_everything_downstream_that_was_computed_without_it(settler, weather):
    advice = settler.resource("advice", lambda trip: weather.emit())
    summary = settler.resource("summary", lambda trip: advice.emit())
    revision = settler.receive({"city": "Oslo"})
    compute(revision, advice, summary)
    assert summary.emit() == "summary(advice(None))"
    compute(revision, weather)
    assert (advice.emit(), summary.emit(), summary.required(revision)) == (None, None, True)


def test_an_attempt_is_refused_if_its_upstream_committed_meanwhile(settler, weather):
    advice = settler.resource("advice", lambda trip: weather.emit())
    revision = settler.receive({"city": "Oslo"})
    early = advice.start(revision)
    compute(revision, weather)
    assert not early.cancel_requested
    assert (early.submit("guesswork"), advice.emit()) == (Refused(Reason.REVOKED), None)


def test_an_attempt_is_refused_if_the_remembered_result_became_valid_meanwhile(settler):
    height = settler.resource("height", lambda city: city)
    advice = settler.resource("advice", lambda city: height.emit() or 60, equals=lambda a, b: abs(a - b) < 50)
    first = settler.receive("Oslo")
    height.start(first).submit(10)
    advice.start(first).submit("remembered")

    second = settler.receive("Bergen")
    needless = advice.start(second)
    height.start(second).submit(30)
    assert (needless.submit("new"), advice.emit()) == (Refused(Reason.REVOKED), "remembered")


def test_a_failure_is_cleared_when_its_selection_changes(settler, weather):
    advice = settler.resource("advice", lambda trip: weather.emit())
    revision = settler.receive({"city": "Oslo"})
    failure = advice.start(revision).fail(ValueError("no weather"))
    assert settler.settle(revision).outcome == failure
    compute(revision, weather)
    assert settler.settle(revision).outcome is None


def test_a_resource_declared_after_the_input_blocks_that_revision(settler):
    revision = settler.receive("Oslo")
    advice = settler.resource("advice", lambda city: weather.emit())
    weather = settler.resource("weather", str)
    settlement = settler.settle(revision)
    compute(revision, weather)
    assert settlement.outcome is None
    compute(revision, advice)
    assert (settlement.outcome, advice.emit()) == (Settled(revision), "advice(weather(Oslo))")


def test_input_that_is_changed_in_place_is_noticed_by_the_next_receive_and_not_before(settler):
    route = settler.resource("route", lambda trip: trip["stops"])
    trip = {"stops": [["Oslo"]]}
    first = settler.receive(trip)
    trip["stops"][0].append("Bergen")
    attempt = route.start(first)
    assert attempt.selection == [["Oslo"]]
    attempt.selection[0].append("Bergen")
    attempt.submit("by train")
    assert route.required(settler.receive(trip))
    assert not route.required(settler.receive({"stops": [["Oslo"]]}))


def test_custom_equality_compares_with_what_the_result_was_computed_from(settler):
    weather = settler.resource("weather", lambda altitude: altitude, equals=lambda then, now: abs(then - now) < 100)
    compute(settler.receive(0), weather)
    assert [weather.required(settler.receive(altitude)) for altitude in (60, 120)] == [False, True]


def test_a_selector_that_raises_fails_the_settlement_and_hides_the_old_value(settler, weather):
    compute(settler.receive({"city": "Oslo"}), weather)
    broken = settler.receive({})
    failure = settler.settle(broken).outcome
    assert (type(failure.error), failure.resource, failure.execution) == (KeyError, "weather", None)
    assert (weather.emit(), weather.start(broken)) == (None, failure)
    mended = settler.receive({"city": "Oslo"})
    assert settler.settle(mended).outcome == Settled(mended)


def test_an_interrupted_receive_leaves_nothing_stale(settler):
    interruptions = []

    def select(city):
        if interruptions:
            raise interruptions.pop()
        return city

    weather = settler.resource("weather", select)
    paris = settler.receive("Paris")
    compute(paris, weather)
    interruptions.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        settler.receive("Oslo")
    oslo = settler.settle(paris).outcome.by
    assert (weather.emit(), settler.settle(oslo).outcome, weather.start(oslo).selection) == (None, None, "Oslo")


@pytest.mark.parametrize("order", [range(600), range(599, -1, -1)], ids=["upstream first", "downstream first"])
def test_a_chain_longer_than_the_call_stack_is_reused_in_either_order(settler, order):
    chain = {}
    for link in order:
        chain[link] = settler.resource(str(link), lambda city, link=link: chain[link - 1].emit() if link else city)
    first = settler.receive("Oslo")
    for link in range(600):
        chain[link].start(first).submit(link)

    second = settler.receive("Oslo")
    assert (chain[599].emit(), settler.settle(second).outcome) == (599, Settled(second))
    third = settler.receive("Paris")
    assert (chain[599].emit(), settler.settle(third).outcome) == (None, None)


@pytest.mark.parametrize("length", [1, 41, 600])
def test_a_cycle_of_any_length_fails_the_settlement(settler, length):
    ring = []
    for link in range(length):
        ring.append(settler.resource(str(link), lambda _, link=link: ring[(link + 1) % length].emit()))
    assert "depends on itself" in str(settler.settle(settler.receive(None)).outcome.error)


def test_a_selector_cannot_depend_on_the_settlers_own_output(settler):
    settler.resource("echo", lambda _: settler.emit())
    assert "own output" in str(settler.settle(settler.receive("Oslo")).outcome.error)


def test_a_selector_cannot_change_the_settler(settler):
    settler.resource("meddler", settler.receive)
    revision = settler.receive("Oslo")
    assert isinstance(settler.settle(revision).outcome.error, SettleError)
    assert settler.inspect().revision == revision.number


def test_two_resources_cannot_share_a_name(settler, weather):
    with pytest.raises(SettleError, match="already"):
        settler.resource("weather", str)


def test_a_failure_ends_the_settlement_at_once_and_only_the_host_retries(settler, weather):
    revision, error = settler.receive({"city": "Oslo"}), OSError("no answer")
    approval, first, attempt = settler.require(revision), settler.settle(revision), weather.start(revision)
    assert attempt.fail(error) == first.outcome == Failed(error, "weather", revision.number, attempt.id)
    assert attempt.submit("too late") == Refused(Reason.REVOKED)

    retry, second = weather.start(revision), settler.settle(revision)
    retry.submit("snow")
    approval.satisfy()
    assert (first.outcome.error, second.outcome) == (error, Settled(revision))


def test_a_replaced_attempt_is_asked_to_stop_and_can_neither_commit_nor_fail(settler, weather):
    revision, asked = settler.receive({"city": "Oslo"}), []
    first = weather.start(revision)
    first.on_cancel(lambda: asked.append("before"))
    second = weather.start(revision)
    first.on_cancel(lambda: asked.append("after"))
    assert asked == ["before", "after"]
    assert first.fail(OSError()) == first.submit("sun") == Refused(Reason.REVOKED)
    outcomes = [second.submit(value) for value in ("snow", "snow", "sun")]
    assert outcomes == [Committed("snow"), Committed("snow"), Refused(Reason.ALREADY_COMMITTED)]


@pytest.mark.parametrize("stops", [True, False])
async def test_superseded_work_is_refused_whether_or_not_it_stops(settler, weather, stops):
    started = asyncio.Event()

    async def work(city):
        started.set()
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            if stops:
                raise
        return "sun"

    running = asyncio.create_task(weather.run(settler.receive({"city": "Paris"}), work))
    await started.wait()
    oslo = settler.receive({"city": "Oslo"})
    assert (await running, weather.emit()) == (Superseded(by=oslo), None)


async def test_run_returns_what_the_work_raised(settler, weather):
    async def work(city):
        raise OSError(city)

    outcome = await weather.run(settler.receive({"city": "Oslo"}), work)
    assert repr(outcome.error) == "OSError('Oslo')"


async def test_a_caller_that_is_cancelled_stays_so_and_leaves_nobody_waiting(settler, weather):
    revision = settler.receive({"city": "Oslo"})
    settlement = settler.settle(revision)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0):
            await weather.run(revision, lambda city: asyncio.Event().wait())
    assert isinstance((await settlement).error, asyncio.CancelledError)
