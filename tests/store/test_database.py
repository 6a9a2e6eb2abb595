import traceback
from datetime import timedelta

import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import DBAPIError

from store import tokens


def test_the_error_of_a_statement_does_not_show_the_token_that_it_looked_for(database):
    """Such an error goes into logs, and into Temporal as an activity's failure."""
    token = tokens.new()
    with pytest.raises(DBAPIError) as caught, database.reading() as tx:
        tx.db.execute(text("SELECT lost FROM domain_reviews WHERE token = :token"), {"token": token})
    assert token not in "".join(traceback.format_exception(caught.value))


def test_the_time_of_a_transaction_includes_its_wait_for_a_lock(database, clock):
    """By an earlier time, what the lock's last holder wrote would pass for the work of a fast clock."""
    with database.writing() as tx:
        first = tx.lock("edition")
        before = tx.now
        event.listen(tx.db, "after_execute", lambda *_: clock.advance(seconds=10), once=True)
        second = tx.lock("domain")
        assert first.now == second.now == tx.now >= before + timedelta(seconds=10)
        waited_until = tx.now
        assert tx.lock("edition").now == tx.now == waited_until
