"""The durable commit: only the newest revision, under the current lease, can make a result count."""

from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

from settle import Authority, Committed, Reason, Refused, Superseded, Work, fingerprint
from settle.sql import changes_in, committed, refusals_in
from store.database import Database

FORECAST = Work("forecast", 1, fingerprint({"city": "Oslo"}))


def test_a_result_that_is_finished_after_a_change_is_refused_and_recorded(scope):
    with scope() as held:
        slow = held.lease("first")
    with scope() as held:
        held.receive("edit-1")
    with scope() as held:
        assert held.submit(slow, FORECAST, "sun") == Superseded(by=2)
    with scope() as held:
        assert committed(held.db, "report", [FORECAST]) == {}
        (refusal,) = refusals_in(held.db, "report")
    assert (refusal.subject, refusal.reason) == ("forecast", "superseded")
    assert (refusal.detail["held"]["revision"], refusal.detail["current"]["revision"]) == (1, 2)


@pytest.mark.parametrize("next_owner", [None, "second", "first"])
def test_moving_the_lease_revokes_all_earlier_authority(scope, next_owner):
    with scope() as held:
        old = held.lease("first")
        held.lease(next_owner)
        assert held.submit(old, FORECAST, "sun") == Refused(Reason.REVOKED)


def test_a_value_outlives_its_revision_but_only_under_the_same_name_version_and_input(scope):
    others = [Work("outlook", 1, FORECAST.fingerprint), Work("forecast", 2, FORECAST.fingerprint)]
    others.append(Work("forecast", 1, fingerprint({"city": "Paris"})))
    with scope() as held:
        held.submit(held.authority, FORECAST, "snow")
        held.receive("edit-1")
        assert committed(held.db, "report", [FORECAST, *others]) == {FORECAST: "snow"}
        assert committed(held.db, "another scope", [FORECAST]) == {}


def test_the_first_value_stands_and_the_same_one_again_changes_nothing(scope):
    with scope() as held:
        outcomes = [held.submit(held.authority, FORECAST, value) for value in ("snow", "snow", "sun")]
        assert outcomes == [Committed("snow"), Committed("snow"), Refused(Reason.ALREADY_COMMITTED)]
        assert committed(held.db, "report", [FORECAST]) == {FORECAST: "snow"}
        assert [refusal.reason for refusal in refusals_in(held.db, "report")] == ["already_committed"]


def test_a_change_that_is_applied_again_advances_nothing(scope):
    with scope() as held:
        assert [held.receive(name) for name in ("a", "b", "a")] == [True, True, False]
    with scope() as held:
        assert held.revision == 3
        assert [(change.id, change.revision) for change in changes_in(held.db, "report")] == [("a", 2), ("b", 3)]


def test_a_commit_is_undone_with_the_callers_transaction(scope):
    def commit_then_fail():
        with scope() as held:
            held.submit(held.authority, FORECAST, "snow")
            raise KeyError

    with pytest.raises(KeyError):
        commit_then_fail()
    with scope() as held:
        assert committed(held.db, "report", [FORECAST]) == {}


def test_authority_over_another_scope_is_misuse(scope):
    with scope() as held, pytest.raises(ValueError, match="elsewhere"):
        held.submit(Authority("elsewhere", held.revision, held.epoch), FORECAST, "snow")


def test_writers_on_separate_connections_take_turns(database):
    """Each reads the revision and then advances it. Without the lock two would see the same one."""

    def advance(writer):
        own, seen = Database(database.url), []
        for turn in range(10):
            with own.writing() as tx:
                held = tx.lock("report")
                seen.append(held.revision)
                held.receive(f"{writer}-{turn}")
        own.close()
        return seen

    with ThreadPoolExecutor(4) as pool:
        assert sorted(revision for seen in pool.map(advance, range(4)) for revision in seen) == list(range(1, 41))


def test_a_fingerprint_ignores_key_order_and_how_a_number_is_spelled():
    expected = sha256(b'{"a":1,"b":[]}').hexdigest()
    assert fingerprint({"b": [], "a": 1.0}) == fingerprint({"a": 1, "b": []}) == expected
