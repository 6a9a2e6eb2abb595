"""A backup is one SQLite file with every table, the values included, whichever database it was taken from."""

import secrets
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from filelock import FileLock
from sqlalchemy import URL, Connection, Table, delete, func, insert, inspect, select, text, update

from briefing.failure import BadInput
from store import private, stops, values
from store.access import tables as access
from store.access import users
from store.database import Database, Transaction
from store.kernel.tables import runs as script_runs
from store.schema import migrate
from store.tables import location, metadata, runs
from store.upkeep import copies, recovery

_PREFIX = ".nightdesk-partial-"
# It waits for its input to close, which even kill -9 of this process does.
_CLEANER = ("/bin/sh", "-c", 'trap "" HUP INT TERM; read -r _; command -p rm -rf -- "$0"')
_ROWS_AT_ONCE = 200
_SCOPES = metadata.tables["settle_scopes"]
# A database keeps its own: a restore must not bring back a removed user, an old password or a revoked token.
_NEVER_REPLACED = (access.users.name, access.credentials.name, location.name)
# SQLite keeps a database with no name in a file that it has already deleted, so that nothing can leave it behind.
_NAMELESS = URL.create("sqlite", database="file:", query={"uri": "true"})


@dataclass(frozen=True)
class RestoredBackup:
    runs: int
    locked_out: list[users.User]
    """Those who now have no role and no way in, each with the roles that they had."""


def back_up(database: Database, file: Path) -> int:
    """Copies one consistent snapshot, which blocks nobody, and returns how many runs it has."""
    with database.reading() as tx, _backing_up(tx, file):
        return _count_runs(tx.db)


def restore(database: Database, file: Path, by: str, *, set_aside: Path | None) -> RestoredBackup:
    """Replaces all but the users, in one transaction. A database that has runs is first backed up to `set_aside`."""
    with _opened(file, database) as backup, backup.reading() as source:
        values.verify_all(source)
        with database.writing() as tx, ExitStack() as before_commit:
            tx.exclude_claims()
            if database.backend == "postgresql":
                # Every writer takes a row of this table first.
                tx.db.execute(text(f"LOCK TABLE {_SCOPES.name} IN EXCLUSIVE MODE"))
            if had_runs := _count_runs(tx.db):
                if set_aside is None:
                    raise BadInput("the database already has runs. --replace backs them up, and then replaces them")
                before_commit.enter_context(_backing_up(tx, set_aside))
            # The users of a copy are as old as a backup's.
            locked_out = recovery.lock_out(tx) if stops.of_a_copy(tx) else []
            if not had_runs:
                locked_out += _add_names(source, tx)
            since = recovery.since_backup(tx, source)
            highest_epoch = tx.db.scalar(select(func.max(_SCOPES.c.epoch))) or 0
            replaced = [table for table in metadata.sorted_tables if table.name not in _NEVER_REPLACED]
            for table in reversed(replaced):
                tx.db.execute(delete(table))
            _copy(source.db, tx.db, replaced)
            # Workers may be running, and nothing that they began may commit to what was restored.
            tx.db.execute(update(_SCOPES).values(epoch=_SCOPES.c.epoch + highest_epoch + 1))
            recovery.begin(tx, since, by)
            return RestoredBackup(_count_runs(tx.db), locked_out)


def _add_names(backup: Transaction, tx: Transaction) -> list[users.User]:
    """Of the backup's users that the database lacks. Nothing says which were removed since, so none gets a role."""
    present = {user.name for user in users.listed(tx)}
    missing = [user for user in users.listed(backup) if user.name not in present]
    for user in missing:
        users.add(tx, user.name)
    return missing


@contextmanager
def _backing_up(source: Transaction, file: Path) -> Iterator[None]:
    """The backup is made at once, and gets its name only if the block succeeds."""
    if file.exists():
        raise BadInput(f"{file} exists, and a backup never overwrites: choose another name")
    if source.db.dialect.name == "postgresql":
        # The usual limit is for frozen workers, and a slow disk must not be taken for one.
        source.db.execute(text("SET LOCAL idle_in_transaction_session_timeout = '10min'"))
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_folder(file.parent) as scratch:
        partial = private.file(scratch / "backup.db")
        with closing(Database(URL.create("sqlite", database=str(partial)))) as backup:
            migrate(backup)
            with backup.writing() as tx:
                _copy(source.db, tx.db, metadata.sorted_tables)
                copies.record(tx, copies.NOWHERE)
        yield
        partial.replace(file)


@contextmanager
def _opened(file: Path, like: Database) -> Iterator[Database]:
    """A copy at this release's schema, so that the backup itself is never changed."""
    with closing(Database(_NAMELESS, like.clock)) as backup:
        try:
            _load(file, backup)
        except sqlite3.OperationalError as error:
            raise BadInput(f"cannot copy {file} to the temporary folder, which TMPDIR names: {error}") from None
        except sqlite3.DatabaseError as error:
            raise BadInput(f"{file} is not a whole Nightdesk backup: {error}") from None
        with backup.reading() as tx:
            if not all(map(inspect(tx.db).has_table, (runs.name, "alembic_version"))):
                raise BadInput(f"{file} is not a whole Nightdesk backup: it has no runs table")
        migrate(backup)
        yield backup


def _load(file: Path, into: Database) -> None:
    """`into` has to be used by one transaction at a time, as a second connection would get a database of its own."""
    file.open("rb").close()  # SQLite would not say why it cannot.
    # A database's own file may have its newest rows in its log. Any other is read without making files beside it.
    how = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    with (
        closing(sqlite3.connect(f"{file.absolute().as_uri()}?{how}", uri=True)) as source,
        closing(into.engine.raw_connection()) as target,
    ):
        (verdict,) = source.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)
        source.backup(cast(sqlite3.Connection, target.driver_connection))


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    _remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(8)}"
    with (
        subprocess.Popen([*_CLEANER, folder], stdin=subprocess.PIPE, start_new_session=True),
        _in_use(private.folder(folder)),
    ):
        yield folder


def _remove_abandoned(parent: Path) -> None:
    """Those whose cleaner died with its process, as in a power cut."""
    for folder in parent.glob(f"{_PREFIX}*"):
        # It may be in use, or another account's.
        with suppress(OSError), _in_use(folder):
            shutil.rmtree(folder)


def _in_use(folder: Path) -> FileLock:
    return FileLock(folder / "lock", blocking=False)


def _copy(source: Connection, target: Connection, tables: Sequence[Table]) -> None:
    for table in tables:
        with source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            for batch in rows.mappings().partitions():
                target.execute(insert(table), [dict(row) for row in batch])
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(serial), 0) + 1, False)))


def _count_runs(db: Connection) -> int:
    return sum(db.execute(select(func.count()).select_from(table)).scalar_one() for table in (runs, script_runs))
