from contextlib import contextmanager

import pytest

from settle.sql import Ledger


@pytest.fixture
def scope(database):
    """`with scope() as held:` is one transaction with the scope locked."""

    @contextmanager
    def locked(name="report"):
        with database.writing() as tx:
            yield tx.lock(name)

    return locked


@pytest.fixture
def ledger(scope):
    """`ledger.claim(...)` and the rest, each call in a transaction of its own."""

    class Transacting:
        def __getattr__(self, method):
            def call(*args, **kwargs):
                with scope() as held:
                    return getattr(Ledger(held), method)(*args, **kwargs)

            return call

    return Transacting()
