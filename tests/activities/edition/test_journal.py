"""The kernel's step, and how each class of error is handled inside one."""

import pytest
from sqlalchemy.exc import DBAPIError

from activities.edition.journal import Journal, Lapsed, RetryLater, Step
from briefing.failure import ErrorClass, Failure, RetryBudget, StepError
from settle.sql import refusals_in
from store import values
from store.database import StoreUnavailable
from tests.support.outage import fail_writes

SHOUT = Step[str]("shout", 1, str)


@pytest.fixture
def journal(database):
    def journal(attempt=1):
        with database.writing() as tx:
            return Journal(database, tx.lock("edition").authority, RetryBudget(), attempt)

    return journal


class Shouter:
    def __init__(self, **errors):
        self.errors, self.asked = errors, []

    async def __call__(self, word):
        self.asked.append(word)
        if word in self.errors:
            raise self.errors[word]
        return word.upper()


async def test_one_more_item_is_one_more_piece_of_work_wherever_it_stands(journal):
    shout = Shouter()
    await journal().try_each(SHOUT, ["a", "b"], shout, at_once=2)
    assert await journal().try_each(SHOUT, ["c", "b", "a", "c"], shout) == ["C", "B", "A", "C"]
    assert shout.asked == ["a", "b", "c"]


@pytest.mark.parametrize("at_once", [1, 3])
async def test_work_done_ahead_follows_its_items_commit_and_a_later_node_finds_it(journal, at_once):
    first, echo, shout, committed = journal(), Step[str]("echo", 1, str), Shouter(b=KeyError("oops")), []

    async def shout_ahead(word):
        committed.append(await first.values_so_far(echo, [word]))
        return await shout(word)

    async def repeat(word):
        first.do_ahead(SHOUT, word, shout_ahead)
        return word

    assert await first.try_each(echo, ["a", "b", "c"], repeat, at_once=at_once) == ["a", "b", "c"]
    a, b, c, d = await journal().try_each(SHOUT, ["a", "b", "c", "d"], shout)
    assert ((a, c, d), type(b), sorted(shout.asked)) == (("A", "C", "D"), Failure, ["a", "b", "c", "d"])
    assert at_once > 1 or committed == [{word: word} for word in "abc"]


async def test_a_new_version_of_a_step_reuses_nothing(journal):
    shout = Shouter()
    await journal().try_each(SHOUT, ["a"], shout)
    await journal().try_each(Step[str]("shout", 2, str), ["a"], shout)
    assert shout.asked == ["a", "a"]


@pytest.mark.parametrize("error_class", [ErrorClass.TRANSIENT_IO, ErrorClass.RATE_LIMIT])
async def test_a_passing_error_is_retried_alone_until_its_budget_is_spent(journal, error_class):
    shout = Shouter(b=StepError(error_class, "later"))
    for attempt in (1, 2):
        with pytest.raises(RetryLater):
            await journal(attempt).try_each(SHOUT, ["a", "b"], shout)
    spent = ["A", Failure(error_class=error_class, detail="later", attempts=3)]
    assert await journal(3).try_each(SHOUT, ["a", "b"], shout) == spent
    assert await journal(1).try_each(SHOUT, ["a", "b"], shout) == spent
    assert shout.asked == ["a", "b", "b", "b"]


@pytest.mark.parametrize("error_class", list(ErrorClass)[2:])
async def test_the_other_four_classes_are_never_retried(journal, error_class):
    results = await journal().try_each(SHOUT, ["a", "b"], Shouter(a=StepError(error_class, "no")))
    assert results == [Failure(error_class=error_class, detail="no"), "B"]


async def test_a_bug_costs_its_item_alone(journal):
    failed, fine = await journal().try_each(SHOUT, ["a", "b"], Shouter(a=KeyError("oops")))
    assert (failed.detail, fine) == ("unexpected KeyError('oops')", "B")


async def test_a_lost_database_is_not_recorded_as_the_items_failure(journal):
    with pytest.raises(StoreUnavailable):
        await journal(3).try_each(SHOUT, ["a"], Shouter(a=StoreUnavailable("gone")))
    assert await journal().try_each(SHOUT, ["a"], Shouter()) == ["A"]


async def test_work_that_a_change_overtakes_is_refused_and_goes_no_further(journal, database):
    asked = []

    async def overtaken(word):
        asked.append(word)
        await database.write(lambda tx: tx.lock("edition").receive("an edit"))
        return "stale"

    with pytest.raises(Lapsed):
        await journal().try_each(SHOUT, ["a", "b"], overtaken)
    assert asked == ["a"]
    assert [each.reason for each in await database.read(lambda tx: refusals_in(tx.db, "edition"))] == ["superseded"]
    assert await journal().try_each(SHOUT, ["a"], Shouter()) == ["A"]


async def test_of_two_attempts_that_race_both_go_on_with_the_first_value(journal):
    async def slower(word):
        await journal().try_each(SHOUT, [word], Shouter())
        return "a different answer"

    assert await journal().try_each(SHOUT, ["a"], slower) == ["A"]


async def test_a_failed_write_leaves_no_other_items_value_unsaved(journal, database, monkeypatch):
    first = journal()
    kept = await first.keep("a page that another item is still working on")
    fail_writes(monkeypatch, database)
    with pytest.raises(StoreUnavailable):
        await first.try_each(SHOUT, ["a"], Shouter())
    await first.try_each(SHOUT, ["b"], Shouter())
    assert await database.read(values.load, kept, str) == "a page that another item is still working on"


def test_a_faulty_statement_is_not_taken_for_an_outage(database):
    with pytest.raises(DBAPIError), database.reading() as tx:
        tx.db.exec_driver_sql("SELECT abs(-9223372036854775807 - 1)")
