"""The rules that the pure core, SQLite and PostgreSQL share."""

import pytest

from settle import Committed, Reason, Refused, Settled, Superseded


@pytest.fixture
def form(new_form):
    return new_form()


def test_a_slow_answer_to_an_old_question_is_never_shown(form):
    slow = form.associate(form.receive())
    newer = form.receive()
    assert form.associate(newer)("snow") == Committed("snow")
    assert slow("sun") == Superseded(by=newer)
    assert form.emit() == "snow"


def test_nothing_is_shown_until_the_newest_revision_commits(form):
    assert form.emit() is None
    form.associate(form.receive())("sun")
    assert form.emit() == "sun"
    form.receive()
    assert form.emit() is None


def test_a_revision_is_superseded_by_the_next_and_not_by_the_newest(form):
    first, second, _ = form.receive(), form.receive(), form.receive()
    assert form.settle(first) == form.associate(first)("sun") == Superseded(by=second)


def test_optional_work_does_not_hold_up_settlement(form):
    revision = form.receive()
    form.associate(revision)
    assert form.settle(revision) == Settled(revision)


def test_a_submission_meets_only_its_own_obligation(form):
    revision = form.receive()
    one, other = form.associate(revision, required=True), form.associate(revision, required=True)
    form.associate(revision)("optional")
    one("snow")
    assert form.settle(revision) is None
    other("wind")
    assert (form.settle(revision), form.emit()) == (Settled(revision), "wind")


def test_satisfying_one_condition_twice_does_not_meet_another(form):
    revision = form.receive()
    one, other = form.require(revision), form.require(revision)
    one()
    one()
    assert form.settle(revision) is None
    other()
    assert form.settle(revision) == Settled(revision)


def test_settled_is_not_final(form):
    revision = form.receive()
    assert form.settle(revision) == Settled(revision)
    form.require(revision)
    assert form.settle(revision) is None


def test_an_old_revision_neither_blocks_nor_releases_a_new_one(form):
    old = form.receive()
    satisfy_old, submit_old = form.require(old), form.associate(old, required=True)
    new = form.receive()
    form.require(old)
    form.associate(old, required=True)
    assert form.settle(new) == Settled(new)

    form.require(new)
    satisfy_old()
    submit_old("sun")
    assert form.settle(new) is None


def test_the_first_value_stands_and_a_retry_hides_no_later_commit(form):
    revision = form.receive()
    retried = form.associate(revision)
    retried("snow")
    form.associate(revision)("wind")
    assert [retried("snow"), retried("sun")] == [Committed("snow"), Refused(Reason.ALREADY_COMMITTED)]
    assert form.emit() == "wind"


def test_a_retry_after_a_change_is_superseded_though_it_once_committed(form):
    retried = form.associate(form.receive())
    retried("snow")
    newer = form.receive()
    assert (retried("snow"), form.emit()) == (Superseded(by=newer), None)
