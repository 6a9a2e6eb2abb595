import json
import operator

import pytest

from settle import Committed, ForeignRevisionError, Settled, Settler, SnapshotError


def declared(name="trip", version=1, equals=operator.eq, season="winter"):
    settler = Settler(name, version=version)
    return settler, settler.resource("weather", lambda trip: (trip["city"], season), equals=equals)


@pytest.fixture
def snapshot():
    settler, weather = declared()
    revision = settler.receive({"city": "Oslo"})
    weather.start(revision).submit(["snow"])
    settler.associate(revision).submit("go")
    return json.loads(json.dumps(settler.snapshot()))


def test_results_come_back_and_are_reused_though_json_has_no_tuples(snapshot):
    settler, weather = declared()
    revision = settler.restore(snapshot).revision
    assert (weather.emit(), settler.emit(), settler.settle(revision).outcome) == (["snow"], "go", Settled(revision))
    assert not weather.required(settler.receive({"city": "Oslo"}))


@pytest.mark.parametrize("difference", [{"season": "summer"}, {"equals": lambda then, now: False}])
def test_the_new_selector_and_comparison_have_the_last_word(snapshot, difference):
    settler, weather = declared(**difference)
    assert weather.required(settler.restore(snapshot).revision)


def test_what_was_open_is_open_again_under_new_handles(settler):
    revision = settler.receive("Oslo")
    settler.require(revision, label="approval")
    settler.require(revision, label="met").satisfy()
    settler.associate(revision, label="optional")
    original = settler.associate(revision, required=True, label="forecast")

    copy = Settler("trip")
    restored = copy.restore(settler.snapshot())
    (approval,), (slot,) = restored.obligations, restored.slots
    assert (approval.label, slot.label) == ("approval", "forecast")
    approval.satisfy()
    assert slot.claim() is slot.claim()
    assert original.submit("sun") == Committed("sun")
    assert (copy.settle(restored.revision).outcome, copy.emit()) == (None, None)
    slot.claim().submit("snow")
    assert copy.settle(restored.revision).outcome == Settled(restored.revision)
    with pytest.raises(ForeignRevisionError):
        copy.settle(revision)


def test_two_restores_share_nothing(snapshot):
    (one, its_weather), (other, others_weather) = declared(), declared()
    one.restore(snapshot)
    other.restore(snapshot)
    its_weather.emit().append("wind")
    snapshot["resources"]["weather"]["value"].append("fog")
    assert others_weather.emit() == ["snow"]


def test_nothing_of_an_old_revision_is_saved(snapshot):
    settler, _ = declared()
    settler.restore(snapshot)
    settler.receive({"city": "Paris"})
    assert (settler.snapshot()["output"], settler.snapshot()["resources"]) == (None, {"weather": None})


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        ({"format": 2}, "format 2"),
        ({"name": "errand"}, "'errand'"),
        ({"version": True}, "version True"),
        ({"extra": 1}, "extra"),
        ({"resources": {}}, "weather"),
        ({"resources": {"weather": None, "tides": None}}, "tides"),
        ({"resources": {"weather": {"value": 1}}}, "malformed.*resources"),
        ({"resources": []}, "malformed.*resources"),
        ({"output": "go"}, "malformed.*output"),
        ({"conditions": 2}, "malformed.*conditions"),
        ({"executions": [1]}, "malformed.*executions"),
        ({"input": float("nan")}, "float"),
    ],
)
def test_a_bad_snapshot_is_refused_before_anything_changes(snapshot, damage, complaint):
    settler, weather = declared()
    with pytest.raises(SnapshotError, match=complaint):
        settler.restore(snapshot | damage)
    assert (settler.trace(), settler.inspect().revision) == ((), None)
    settler.restore(snapshot)
    assert weather.emit() == ["snow"]


@pytest.mark.parametrize("other", [None, "{}", [], {}])
def test_what_is_no_snapshot_is_refused(settler, other):
    with pytest.raises(SnapshotError, match="not a snapshot"):
        settler.restore(other)


def test_a_settler_that_has_had_input_cannot_be_restored(snapshot):
    settler, _ = declared()
    settler.receive({"city": "Paris"})
    with pytest.raises(SnapshotError, match="no input"):
        settler.restore(snapshot)


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize("value", [{1: "a"}, ("a",), {"a"}, b"a", float("inf"), print, LOOP])
def test_a_value_that_json_would_alter_is_refused_and_not_dropped(settler, value):
    settler.associate(settler.receive("Oslo")).submit(value)
    with pytest.raises(SnapshotError, match="the output"):
        settler.snapshot()


def test_a_snapshot_needs_a_name_and_an_input(settler):
    with pytest.raises(SnapshotError, match="first input"):
        settler.snapshot()
    nameless = Settler()
    nameless.receive("Oslo")
    with pytest.raises(SnapshotError, match="named"):
        nameless.snapshot()
