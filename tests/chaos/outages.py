"""Takes a trial's database away from everyone who uses it, for as long as a `with` block lasts."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import psycopg
from sqlalchemy import make_url


@asynccontextmanager
async def connections_cut(server_url, database_url):
    """Ends every backend of this one database, whatever it is doing, and refuses new ones."""
    name = make_url(database_url).database
    async with await psycopg.AsyncConnection.connect(server_url, autocommit=True) as admin:
        await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            await admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
            yield
        finally:
            await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@asynccontextmanager
async def lock_held(file):
    """SQLite has no connection to lose. Its outage is another program that keeps the write lock."""
    with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as intruder:
        while not _lock(intruder):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        yield


def _lock(connection):
    try:
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        return False
    return True
