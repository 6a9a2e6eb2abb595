"""Connections and transactions, with the same locking discipline on SQLite and PostgreSQL.

Transactions are plain functions that run in a thread. So none can span an `await`, and with it an outside call,
and cancelling a task cannot cut one short. An error leaves out its statement's parameters, which may be open tokens.
"""

import asyncio
import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, Executable, Table, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from briefing.failure import BadInput
from briefing.phrases import from_code, with_codes
from briefing.record import Record
from settle.sql import Scope, insert_into
from store.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound=Record)
Clock = Callable[[], datetime]

_PARAMETERS_PER_STATEMENT = 5_000
_LOCK_WAIT_SECONDS = 15
_CLAIMS_LOCK = 0x4E44_0002
# A frozen worker keeps its locks, so PostgreSQL ends its session before the others give up waiting.
_IDLE_IN_TRANSACTION_SECONDS = 10
# A pooler such as PgBouncer lends each transaction any of its sessions, so nothing may be set for a whole session.
_TIMEOUTS = (
    f"SET LOCAL lock_timeout = '{_LOCK_WAIT_SECONDS}s';"
    f" SET LOCAL idle_in_transaction_session_timeout = '{_IDLE_IN_TRANSACTION_SECONDS}s'"
)
_INSUFFICIENT_PRIVILEGE, _LIMIT_EXCEEDED = "42501", "54"
_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,
    # So every JSON column keeps the codes of its phrases, also those of `settle.sql`.
    "json_serializer": lambda value: json.dumps(with_codes(value)),
    "json_deserializer": lambda text: json.loads(text, object_hook=from_code),
}


class StoreUnavailable(Exception):
    """The database failed. That is never the fault of the work in hand."""


class Transaction:
    def __init__(self, db: Connection, clock: Clock) -> None:
        self.db, self.now = db, clock()
        self._clock, self._scopes = clock, list[Scope]()

    def lock(self, scope: str) -> Scope:
        """The wait may be long, so `now` moves on to its end, here and in the scopes that are held already."""
        is_held = any(held.name == scope for held in self._scopes)
        self._scopes.append(locked := Scope(self.db, scope, now=self.now if is_held else self._clock))
        self.now = locked.now
        for held in self._scopes:
            held.now = locked.now
        return locked

    def records(self, kind: type[R], query: Executable, **parameters: object) -> list[R]:
        return [kind.model_validate(row._asdict()) for row in self.db.execute(query, parameters)]

    def add_if_new(self, table: Table, **row: object) -> bool:
        """False, and nothing changes, if the table has such a row already."""
        adding = insert_into(self.db, table).values(row).on_conflict_do_nothing()
        return self.db.execute(adding.returning(*table.primary_key)).first() is not None

    def begin_claim(self) -> None:
        """Before any lock. SQLite has one writer, so there a claim and a stop are already one after the other."""
        if self.db.dialect.name == "postgresql":
            self.db.execute(select(func.pg_advisory_xact_lock_shared(_CLAIMS_LOCK)))

    def exclude_claims(self) -> None:
        """Waits for the claims that have begun, and keeps others waiting until this transaction ends."""
        if self.db.dialect.name == "postgresql":
            self.db.execute(select(func.pg_advisory_xact_lock(_CLAIMS_LOCK)))


def in_batches(items: Sequence[T], size: int = _PARAMETERS_PER_STATEMENT) -> list[Sequence[T]]:
    """By default, as many as either database takes in one statement."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def system_clock() -> datetime:
    return datetime.now(UTC)


class Database:
    def __init__(self, url: URL, clock: Clock = system_clock) -> None:
        self.url, self.clock = url, clock
        self.backend = url.get_backend_name()
        self.engine = _sqlite(url) if self.backend == "sqlite" else _postgresql(url)
        # SQLite's own waiting is by polling, which is slow and unfair among one process's threads.
        self._one_writer = threading.Lock() if self.backend == "sqlite" else nullcontext()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._one_writer, self._begin("BEGIN IMMEDIATE", "READ COMMITTED") as transaction:
            yield transaction

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """One consistent snapshot, which blocks nobody."""
        with self._begin("BEGIN", "REPEATABLE READ") as transaction:
            yield transaction

    async def write(self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(_within, self.writing, lambda tx: work(tx, *args, **kwargs))

    async def read(self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(_within, self.reading, lambda tx: work(tx, *args, **kwargs))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reporting_outages(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if _is_the_statements_fault(error):
                raise
            raise self._unavailable(error.orig) from error
        except PoolTimeout as error:
            raise self._unavailable(error) from error

    def _unavailable(self, cause: BaseException | None) -> StoreUnavailable:
        where = self.url.set(query={}).render_as_string(hide_password=True)
        return StoreUnavailable(f"cannot use the database {where}: {str(cause).strip().splitlines()[0]}")

    @contextmanager
    def _begin(self, sqlite_begin: str, postgresql_isolation: str) -> Iterator[Transaction]:
        with self.reporting_outages(), self.engine.connect() as db:
            if self.backend == "sqlite":
                db.exec_driver_sql(sqlite_begin)
            else:
                db.exec_driver_sql(f"BEGIN ISOLATION LEVEL {postgresql_isolation}; {_TIMEOUTS}")
            yield Transaction(db, self.clock)
            db.commit()


def database_url(workspace: Workspace) -> URL:
    if workspace.database_url is None:
        return URL.create("sqlite", database=str(workspace.sqlite_file))
    advice = "NIGHTDESK_DATABASE_URL should be postgresql://user:password@host/name or sqlite:///path"
    try:
        url = make_url(workspace.database_url)
    except (ArgumentError, ValueError):
        raise BadInput(advice) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise BadInput(advice)
    return url.set(drivername="sqlite", database=str(workspace.home / str(url.database)))


def _is_the_statements_fault(error: DBAPIError) -> bool:
    """Waiting for the database would not mend it."""
    sqlstate = getattr(error.orig, "sqlstate", None) or ""
    if sqlstate == _INSUFFICIENT_PRIVILEGE:
        return False
    bad_sql = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    bad_values = isinstance(error, DataError | IntegrityError) or sqlstate.startswith(_LIMIT_EXCEEDED)
    return bad_sql or bad_values or isinstance(error, ProgrammingError)


def _within(begin: Callable[[], AbstractContextManager[Transaction]], work: Callable[[Transaction], T]) -> T:
    with begin() as transaction:
        return work(transaction)


def _sqlite(url: URL) -> Engine:
    arguments = {"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(url, **_OPTIONS, connect_args=arguments)

    @event.listens_for(engine, "connect")
    def enforce_references(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgresql(url: URL) -> Engine:
    return create_engine(
        url,
        **_OPTIONS,
        pool_pre_ping=True,
        # The driver then sends no BEGIN of its own, and ours carries the timeouts in the same round trip.
        isolation_level="AUTOCOMMIT",
        # A prepared statement belongs to a session.
        connect_args={"prepare_threshold": None, "connect_timeout": 10},
    )
