"""Tells a copy of a database from the original. A copy's ledger lacks what the original has sent since it was made."""

import logging
import socket
from pathlib import Path
from typing import Literal

from sqlalchemy import func, select, text

from briefing.phrases import Phrase
from briefing.record import Record
from settle.sql import insert_into
from store import stops, tokens
from store.access.tables import users
from store.database import Database, Transaction
from store.kernel.tables import runs as script_runs
from store.tables import location, runs

_log = logging.getLogger(__name__)

# Loading a dump, or CREATE DATABASE ... TEMPLATE, gives new ones. A standby has the same.
_OIDS = text(
    f"SELECT oid, CAST(to_regclass('{location.name}') AS oid) FROM pg_database WHERE datname = current_database()"
)


class Location(Record):
    """What a copy cannot take along. For PostgreSQL, which all its workers share, that is only the identity."""

    identity: tuple[int, ...] = ()
    """The inodes of the database and its mark, or PostgreSQL's object ids."""
    marked_at: int = 0
    """The mark's ctime. It shows files that were put back over themselves, or that got the same inodes again."""
    mark_access: tuple[int, ...] = ()
    """Its owner, group and mode, since changing these changes the ctime too."""
    host: str = ""
    disk: int = 0
    path: str = ""


NOWHERE = Location()
"""That of a backup, which is a copy wherever it is opened."""


def mark_of(file: Path) -> Path:
    """An empty file beside a SQLite database, which nothing writes to."""
    return file.with_name(f"{file.name}.mark")


def hold_if_copied(database: Database) -> None:
    with database.reading() as tx:
        here = _location_now(tx, database)
        if here == _last_location(tx):
            return
    with database.writing() as tx:
        tx.exclude_claims()
        last = _last_location(tx)
        record(tx, here)
        if last and _is_in_use(tx) and not (_is_the_same(last, here) or _has_moved_disk(last, here)):
            origin = Phrase("the original was {path} on {host}", last.path, last.host) if last.path else None
            stops.place(tx, "copy", "", "Nightdesk", origin)
            tokens.renew(tx)  # An answer that was meant for the original must not count here.
            _log.warning("Held: %s", stops.of_a_copy(tx))


def record(tx: Transaction, where: Location) -> None:
    row = {"location": where.model_dump()}
    adding = insert_into(tx.db, location).values(id=1, **row)
    tx.db.execute(adding.on_conflict_do_update(index_elements=["id"], set_=row))


def _is_the_same(last: Location, here: Location) -> bool:
    """The very files, under whatever path and host name: a folder was renamed, or a container has mounted it."""
    untouched = last.marked_at == here.marked_at or last.mark_access != here.mark_access
    # A snapshot or a cloned disk has the same inodes, and is known only by the original beside it.
    return last.identity == here.identity and untouched and _left_behind(last, here) != "another"


def _has_moved_disk(last: Location, here: Location) -> bool:
    """A move within one disk keeps the inodes, and from another machine the original cannot be looked for."""
    elsewhere = last.host == here.host and last.disk != here.disk and last.path != here.path
    return elsewhere and _left_behind(last, here) == "nothing"


def _left_behind(last: Location, here: Location) -> Literal["nothing", "another", "unknown"]:
    """What is at the last path. A symbolic link to the database is nothing."""
    try:
        return "nothing" if last.path == here.path or Path(last.path).samefile(here.path) else "another"
    except FileNotFoundError:
        return "nothing"
    except OSError:
        return "unknown"


def _location_now(tx: Transaction, database: Database) -> Location:
    if database.backend == "postgresql":
        return Location(identity=tuple(tx.db.execute(_OIDS).one()))
    file = Path(str(database.url.database)).resolve()
    data, mark = file.stat(), mark_of(file).stat()
    return Location(
        identity=(data.st_ino, mark.st_ino),
        marked_at=mark.st_ctime_ns,
        mark_access=(mark.st_uid, mark.st_gid, mark.st_mode),
        host=socket.gethostname(),
        disk=data.st_dev,
        path=str(file),
    )


def _last_location(tx: Transaction) -> Location | None:
    """None for a new database, and for one from a release that kept none."""
    stored = tx.db.scalar(select(location.c.location))
    return Location.model_validate(stored) if stored else None


def _is_in_use(tx: Transaction) -> bool:
    """A copy of an empty database is as good as a new one."""
    return any(tx.db.scalar(select(func.count()).select_from(table)) for table in (runs, script_runs, users))
