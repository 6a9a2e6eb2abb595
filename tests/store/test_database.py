import traceback

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from store import tokens


def test_the_error_of_a_statement_does_not_show_the_token_that_it_looked_for(database):
    """Such an error goes into logs, and into Temporal as an activity's failure."""
    token = tokens.new()
    with pytest.raises(DBAPIError) as caught, database.reading() as tx:
        tx.db.execute(text("SELECT lost FROM domain_reviews WHERE token = :token"), {"token": token})
    assert token not in "".join(traceback.format_exception(caught.value))
