"""Makes a database refuse to be written to."""

from store.database import StoreUnavailable


def fail_writes(monkeypatch, database, when=lambda: True, *, once=True, error=None):
    """A write fails if `when()` is true as it begins. Returns the list of the errors raised so far."""
    writing, raised = database.writing, []

    def flaky():
        if when() and not (once and raised):
            raised.append(error() if error else StoreUnavailable("connection lost"))
            raise raised[-1]
        return writing()

    monkeypatch.setattr(database, "writing", flaky)
    return raised
