"""Opens a workspace's database, and brings it up to this release's schema first if it has to."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, inspect, select

from briefing.failure import BadInput
from store import private, vectors  # noqa: F401  # `vectors` adds its table to the schema.
from store.database import Clock, Database, database_url, system_clock
from store.upkeep import copies
from store.workspace import Workspace

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0023"
"""The newest migration. Knowing it here spares every command the import of Alembic."""

_FIRST = "0010"
_MIGRATION_LOCK = 0x4E44_0001
_ALEMBIC = threading.Lock()
"""Its `op` and `context` are global, so one thread's statements would go to another's database."""


def open_database(workspace: Workspace, clock: Clock = system_clock) -> Database:
    database = Database(database_url(workspace), clock)
    _prepare_state(workspace)
    if database.backend == "sqlite":
        _prepare_sqlite(workspace, database)
    with database.reading() as tx:
        current = _revision(tx.db)
    if current != HEAD:
        migrate(database)
    copies.hold_if_copied(database)
    return database


def alembic_config(db: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def _prepare_state(workspace: Workspace) -> None:
    """A workspace has one layout on either database. Another account's folder there would shut its owner out."""
    with suppress(OSError):  # A service may have it read-only, and keeps nothing there.
        if workspace.state.exists():
            private.restrict(workspace.state)
        elif workspace.home.stat().st_uid == os.geteuid() and workspace.domain_folders():
            workspace.private_state()


def _prepare_sqlite(workspace: Workspace, database: Database) -> None:
    from filelock import FileLock

    file = Path(str(database.url.database))
    if file.is_relative_to(workspace.state):
        workspace.private_state()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Two processes that switch a new file to WAL at once get "database is locked", whatever the busy timeout.
    with FileLock(f"{file}.lock", mode=0o600):
        file = private.file(file.resolve())
        private.file(copies.mark_of(file))
        # Any that an earlier release made. SQLite gives its new files the mode of the database.
        for suffix in ("", "-wal", "-shm", ".lock"):
            private.restrict(Path(f"{file}{suffix}"))
        with database.reporting_outages(), database.engine.connect() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def migrate(database: Database) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory

    with database.writing() as tx:
        if database.backend == "postgresql":
            tx.db.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = alembic_config(tx.db)
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if (current := _revision(tx.db)) and current not in known:
            if current < _FIRST:
                raise BadInput(
                    f"the database is at schema {current}, from before Nightdesk's first release ({_FIRST}), "
                    "and cannot be upgraded: start a new workspace"
                )
            raise BadInput(f"the database is at schema {current}, which this Nightdesk does not know: upgrade it")
        with _ALEMBIC:
            command.upgrade(config, "head")
