"""Judges the server's own database, and sets it aside. All that it holds can be rebuilt from SQL and the policies."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

from nightdesk.errors import Unreachable

NAME = "temporal.db"
_SCHEMA = "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY name"
_SIGNS_OF_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Damaged(Exception):
    pass


def checked_schema(file: Path) -> str:
    """A digest of its tables, once each of its pages has been read. The server may be using it."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = bytes
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
            schema = database.execute(_SCHEMA).fetchall()
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in _SIGNS_OF_DAMAGE:
            raise Damaged(str(error)) from None
        raise Unreachable(f"{file} cannot be read: {error}. Check its owner, and that the disk has room") from None
    if verdict != b"ok":
        raise Damaged(verdict.decode(errors="replace").splitlines()[-1])
    if not schema:
        raise Damaged("it is empty")
    return hashlib.sha256(repr(schema).encode()).hexdigest()


def damage(file: Path) -> str | None:
    try:
        if file.exists():
            checked_schema(file)
    except Damaged as error:
        return f"is damaged ({error})"
    return None


def set_aside(file: Path) -> Path:
    """In place of the last one that was."""
    old = file.with_name("temporal.old.db")
    for suffix in ("", "-wal", "-shm"):
        source, target = Path(f"{file}{suffix}"), Path(f"{old}{suffix}")
        target.unlink(missing_ok=True)
        if source.exists():
            source.rename(target)
    return old
