"""`trace`, `subscribe` and `inspect`."""

from dataclasses import asdict

import pytest

from settle import ForeignRevisionError, Settled, SettleError, Settler, Superseded


def story(events):
    return [" ".join(filter(None, [each.subject, each.kind, each.resource, each.reason])) for each in events]


def test_the_trace_says_what_was_reused_redone_and_refused_and_why(settler):
    weather = settler.resource("weather", lambda trip: trip["city"])
    packing = settler.resource("packing", lambda trip: trip["sport"])
    paris = settler.receive({"city": "Paris", "sport": "ski"})
    packed, slow = packing.start(paris), weather.start(paris)
    packed.submit("skis")
    settler.settle(paris)
    events = []
    settler.subscribe(events.append)

    oslo = settler.receive({"city": "Oslo", "sport": "ski"})
    slow.submit("sun")
    settler.settle(oslo)
    weather.start(oslo).submit("snow")

    assert story(events) == [
        "revision superseded",
        "settlement superseded",
        "revision received",
        "execution cancelled weather superseded",
        "resource invalidated weather no_result",
        "resource reused packing selection_unchanged",
        "execution completed weather",
        "execution refused weather superseded",
        "settlement pending",
        "execution started weather",
        "execution completed weather",
        "execution committed weather",
        "resource recomputed weather no_result",
        "settlement settled",
    ]
    assert (events[5].id, events[5].revision) == (packed.id, oslo.number)
    assert (events[7].id, events[7].revision, events[7].by) == (slow.id, paris.number, oslo.number)
    assert tuple(events) == settler.trace()[-len(events) :]


def test_each_kind_of_refusal_has_its_reason_even_after_disposal(settler):
    weather, events = settler.resource("weather", str), []
    settler.subscribe(events.append)
    revision = settler.receive("Oslo")
    first, second = weather.start(revision), weather.start(revision)
    first.submit("sun")
    with pytest.raises(ForeignRevisionError):
        settler.associate(Settler().receive("Oslo"))
    settler.dispose()
    second.submit("snow")
    assert [each.reason for each in events if each.kind == "refused"] == ["revoked", "foreign_revision", "disposed"]
    assert [(each.id, each.by) for each in events if each.kind == "replaced"] == [(first.id, second.id)]


def test_a_listener_sees_only_whole_transitions(settler):
    revision, seen = settler.receive("Oslo"), []
    execution, settlement = settler.associate(revision, required=True), settler.settle(revision)
    settler.subscribe(lambda event: seen.append((settler.emit(), settlement.outcome)))
    execution.submit("snow")
    assert set(seen) == {("snow", Settled(revision))}


def test_a_listener_that_changes_the_input_interrupts_no_commit_and_reorders_nothing(settler):
    paris, heard = settler.receive("Paris"), []
    execution = settler.associate(paris)
    settler.subscribe(lambda event: event.kind == "completed" and settler.receive("Oslo"))
    settler.subscribe(heard.append)
    assert execution.submit("sun").value == "sun"
    assert story(heard) == ["execution completed", "execution committed", "revision superseded", "revision received"]
    assert settler.emit() is None
    assert isinstance(settler.settle(paris).outcome, Superseded)


def test_a_listener_that_raises_harms_nobody(settler):
    heard = []
    settler.subscribe(lambda event: 1 / 0)
    settler.subscribe(heard.append)
    settler.receive("Oslo")
    assert story(heard) == ["revision received"]


def test_a_subscription_covers_only_what_happens_while_it_lasts(settler):
    settler.receive("Paris")
    first, second = [], []

    def hand_over(event):
        first.append(event)
        unsubscribe()
        unsubscribe()
        settler.subscribe(second.append)

    unsubscribe = settler.subscribe(hand_over)
    settler.receive("Oslo")
    settler.dispose()
    assert (story(first), story(second)) == (["revision superseded"], ["settler disposed"])


def test_the_trace_keeps_only_its_last_events_and_counts_time_by_them():
    settler = Settler(trace_limit=2)
    for number in range(5):
        settler.receive(number)
    assert [(each.sequence, each.at) for each in settler.trace()] == [(8, 8), (9, 9)]


def test_the_clock_stamps_events_and_snapshots_and_a_broken_one_changes_nothing():
    times = iter([10.5, float("nan"), 12])
    settler = Settler("trip", now=lambda: next(times))
    settler.receive("Oslo")
    with pytest.raises(SettleError, match="finite"):
        settler.receive("Paris")
    snapshot = settler.snapshot()
    assert ([each.at for each in settler.trace()], snapshot["taken_at"], snapshot["input"]) == ([10.5], 12, "Oslo")


def test_inspection_gives_origins_and_obligations_and_no_values(settler):
    weather = settler.resource("weather", str)
    attempt = weather.start(settler.receive("Oslo"))
    attempt.submit("snow")
    revision = settler.receive("Oslo")
    settler.require(revision, label="approval")
    execution = settler.associate(revision)
    execution.submit("go")
    origin = {"revision": 1, "execution": attempt.id}
    assert asdict(settler.inspect()) == {
        "revision": 2,
        "disposed": False,
        "obligations": ({"kind": "condition", "label": "approval"},),
        "resources": ({"name": "weather", "required": False, "running": False, "failed": False, "origin": origin},),
        "output": {"revision": 2, "execution": execution.id},
    }
