"""What `doctor` asks of the database."""

from sqlalchemy import delete, false, func, select

from store.database import Transaction
from store.tables import runs, stops


def check_writable(tx: Transaction) -> None:
    """Changes nothing, but a replica or a login that may only read refuses it."""
    tx.db.execute(delete(stops).where(false()))


def likeness(tx: Transaction) -> str:
    """The same for two processes that share a database, whatever address each knows it by."""
    first = tx.db.scalar(select(func.min(runs.c.created_at)))
    name = "SQLite" if tx.db.dialect.name == "sqlite" else f"PostgreSQL {tx.db.scalar(select(func.current_database()))}"
    return f"{name}, " + (f"whose first run began at {first:%Y-%m-%d %H:%M:%S.%f}" if first else "with no run")
