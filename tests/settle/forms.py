"""One interface over the pure core and `settle.sql`, with revisions as numbers, for the tests that they share."""

import uuid
from contextlib import contextmanager

from settle import Settled, Settler, Superseded, Work
from settle.sql import Scope


@contextmanager
def locked(engine, name="report"):
    with engine.begin() as db:
        yield Scope(db, name)


class Pure:
    def __init__(self):
        self._settler, self._revisions = Settler(), {}

    def receive(self):
        revision = self._settler.receive({})
        self._revisions[revision.number] = revision
        return revision.number

    def require(self, revision):
        """Returns the call that satisfies."""
        return self._settler.require(self._revisions[revision]).satisfy

    def associate(self, revision, required=False):
        """Returns the call that submits."""
        execution = self._settler.associate(self._revisions[revision], required=required)
        return lambda value: self._numbered(execution.submit(value))

    def settle(self, revision):
        return self._numbered(self._settler.settle(self._revisions[revision]).outcome)

    def emit(self):
        return self._settler.emit()

    def _numbered(self, outcome):
        match outcome:
            case Settled(revision):
                return Settled(revision.number)
            case Superseded(by):
                return Superseded(by.number)
        return outcome


class Durable:
    """Each call is a transaction of its own."""

    def __init__(self, engine):
        self._engine, self._name, self._authorities = engine, unique(), {}

    def receive(self):
        with locked(self._engine, self._name) as scope:
            scope.receive(unique())
        self._authorities[scope.revision] = scope.authority
        return scope.revision

    def require(self, revision):
        authority, condition = self._authorities[revision], unique()
        self._call(Scope.require, authority, condition)
        return lambda: self._call(Scope.satisfy, authority, condition)

    def associate(self, revision, required=False):
        authority, work = self._authorities[revision], Work("step", 1, unique())
        if required:
            self._call(Scope.require, authority, work)
        return lambda value: self._call(Scope.submit, authority, work, value)

    def settle(self, revision):
        return self._call(Scope.settle, self._authorities[revision])

    def emit(self):
        return self._call(Scope.emit)

    def _call(self, method, *arguments):
        with locked(self._engine, self._name) as scope:
            return method(scope, *arguments)


def unique():
    return uuid.uuid4().hex
