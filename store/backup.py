"""A backup is one SQLite file with every table, the values included, whichever database it was taken from."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Table, delete, func, insert, inspect, select, text, update

from briefing.failure import BadInput
from store import recovery, values
from store.database import Database, StoreUnavailable, Transaction
from store.kernel.tables import runs as script_runs
from store.schema import migrate
from store.tables import metadata, runs

_ROWS_AT_ONCE = 200
_SCOPES = metadata.tables["settle_scopes"]
# A database in use keeps its own: a restore must not bring back a removed user, an old password or a revoked token.
_ACCESS = ("users", "credentials")


def back_up(database: Database, file: Path) -> int:
    """Copies one consistent snapshot, which blocks nobody, and returns how many runs it has."""
    with database.reading() as tx:
        return _write_backup(tx, file)


def restore(database: Database, file: Path, by: str, *, set_aside: Path | None) -> int:
    """Replaces everything in one transaction. A database that has runs is first backed up to `set_aside`."""
    with _opened(file, database) as backup, backup.reading() as source:
        values.verify_all(source)
        with database.writing() as tx:
            tx.exclude_claims()
            if database.backend == "postgresql":
                # Every writer takes a row of this table first.
                tx.db.execute(text(f"LOCK TABLE {_SCOPES.name} IN EXCLUSIVE MODE"))
            replaced = metadata.sorted_tables
            if _count_runs(tx.db):
                if set_aside is None:
                    raise BadInput("the database already has runs. --replace backs them up, and then replaces them")
                _write_backup(tx, set_aside)
                replaced = [table for table in replaced if table.name not in _ACCESS]
            since = recovery.hindsight(tx, source)
            highest_epoch = tx.db.scalar(select(func.max(_SCOPES.c.epoch))) or 0
            for table in reversed(replaced):
                tx.db.execute(delete(table))
            _copy(source.db, tx.db, replaced)
            # Workers may be running, and nothing that they began may commit to what was restored.
            tx.db.execute(update(_SCOPES).values(epoch=_SCOPES.c.epoch + highest_epoch + 1))
            recovery.begin(tx, since, by)
            return _count_runs(tx.db)


def _write_backup(source: Transaction, file: Path) -> int:
    if file.exists():
        raise BadInput(f"{file} exists, and a backup never overwrites: choose another name")
    if source.db.dialect.name == "postgresql":
        # The usual limit is for frozen workers, and a slow disk must not be taken for one.
        source.db.execute(text("SET LOCAL idle_in_transaction_session_timeout = '10min'"))
    file.parent.mkdir(parents=True, exist_ok=True)
    # Only a whole backup gets the name, and like any temporary file it is its owner's alone.
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.", suffix=".partial")
    os.close(descriptor)
    try:
        with closing(Database(URL.create("sqlite", database=name))) as backup:
            migrate(backup)
            with backup.writing() as tx:
                _copy(source.db, tx.db, metadata.sorted_tables)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)
    return _count_runs(source.db)


@contextmanager
def _opened(file: Path, like: Database) -> Iterator[Database]:
    """A copy at this release's schema, so that the backup itself is never changed."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(file, Path(folder, "backup.db"))
        with closing(Database(URL.create("sqlite", database=str(copy)), like.clock)) as backup:
            try:
                with backup.reading() as tx:
                    verdict = tx.db.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
                    ours = inspect(tx.db).has_table(runs.name) and inspect(tx.db).has_table("alembic_version")
            except StoreUnavailable as error:
                verdict, ours = str(error).rpartition(": ")[2], False
            if verdict != "ok" or not ours:
                cause = "it has no runs table" if verdict == "ok" else verdict
                raise BadInput(f"{file} is not a whole Nightdesk backup: {cause}")
            migrate(backup)
            yield backup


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
