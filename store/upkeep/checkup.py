"""What `doctor` asks of the database and of disks."""

import os
import tempfile
from pathlib import Path

from sqlalchemy import delete, false, func, select

from briefing.failure import BadInput
from store.database import Transaction
from store.tables import runs, stops

_TRIAL_BYTES = 2**18


def check_room(folder: Path) -> None:
    """Writes there, or in its nearest parent that exists. An empty file can still be made on a full disk."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    try:
        with tempfile.TemporaryFile(dir=nearest, prefix=".") as trial:
            trial.write(os.urandom(_TRIAL_BYTES))
            trial.flush()
            os.fsync(trial.fileno())
    except OSError as error:
        raise BadInput(f"could not write in {nearest}: {error.strerror}") from None


def check_writable(tx: Transaction) -> None:
    """Changes nothing, but a replica or a login that may only read refuses it."""
    tx.db.execute(delete(stops).where(false()))


def likeness(tx: Transaction) -> str:
    """The same for two processes that share a database, whatever address each knows it by."""
    first = tx.db.scalar(select(func.min(runs.c.created_at)))
    name = "SQLite" if tx.db.dialect.name == "sqlite" else f"PostgreSQL {tx.db.scalar(select(func.current_database()))}"
    return f"{name}, " + (f"whose first run began at {first:%Y-%m-%d %H:%M:%S.%f}" if first else "with no run")
