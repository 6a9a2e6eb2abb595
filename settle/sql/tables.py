"""The tables that `settle.sql` owns."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    DateTime,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.dialects import postgresql, sqlite

from settle._errors import SettleError


class UtcTime(TypeDecorator[datetime]):
    """An aware time that reads back the same from both databases. SQLite keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def insert_into(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has the ON CONFLICT clauses, which both databases spell alike."""
    return insert_for(db.dialect.name, table)


def insert_for(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    """For a statement that is built once, since building one costs more than running it."""
    if dialect not in ("postgresql", "sqlite"):
        raise SettleError(f"settle.sql needs SQLite or PostgreSQL, not {dialect}")
    return postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

scopes = Table(
    "settle_scopes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("epoch", Integer, nullable=False),
    Column("owner", Text),
    Column("change_open", Boolean, nullable=False),
)

changes = Table(
    "settle_changes",
    metadata,
    Column("scope", Text, ForeignKey(scopes.c.id), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("at", UtcTime, nullable=False),
)

results = Table(
    "settle_results",
    metadata,
    Column("scope", Text, ForeignKey(scopes.c.id), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("epoch", Integer, nullable=False),
    Column("at", UtcTime, nullable=False),
    # The latest revision that committed this value, by computing or reusing it, and its place among that one's commits.
    Column("accepted_in", Integer, nullable=False),
    Column("position", Integer, nullable=False),
    Index(None, "scope", "accepted_in", "position"),
)

conditions = Table(
    "settle_conditions",
    metadata,
    Column("scope", Text, ForeignKey(scopes.c.id), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("satisfied", Boolean, nullable=False),
)

# Whether it is done is read from the results, so that the two cannot disagree.
required_work = Table(
    "settle_required_work",
    metadata,
    Column("scope", Text, ForeignKey(scopes.c.id), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
)

refusals = Table(
    "settle_refusals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("scope", Text, ForeignKey(scopes.c.id), nullable=False, index=True),
    Column("subject", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("at", UtcTime, nullable=False),
)

versions = Table(
    "settle_versions",
    metadata,
    Column("scope", Text, ForeignKey(scopes.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("destinations", JSON, nullable=False),
    Column("authorised_by", Text, nullable=False),
    Column("authorised_at", UtcTime, nullable=False),
    Column("restores", Integer),
    Column("revoked", Boolean, nullable=False),
)

effects = Table(
    "settle_effects",
    metadata,
    Column("key", Text, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("target", Text, nullable=False),
    Column("destination", JSON, nullable=False),
    Column("planned_by", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("sends", Integer, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("deadline", UtcTime),
    Column("not_before", UtcTime),
    Column("reached", Boolean, nullable=False),
    Column("doubted", Boolean, nullable=False),
    Column("looked_up", Boolean, nullable=False),
    Column("resend_granted", Boolean, nullable=False),
    Column("parts_arrived", JSON, nullable=False),
    Column("parts_to_go", JSON, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("recipients", JSON, nullable=False, server_default="{}"),
    Column("recipients_reached", JSON, nullable=False, server_default="[]"),
    Column("setbacks", JSON, nullable=False, server_default="{}"),
    Column("address", JSON),
    Column("held_at", JSON, nullable=False, server_default="[]"),
    Column("key_expires", UtcTime),
    Column("written_at", UtcTime),
    ForeignKeyConstraint(["scope", "version"], [versions.c.scope, versions.c.number]),
    UniqueConstraint("scope", "version", "target"),
)

effect_log = Table(
    "settle_effect_log",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, ForeignKey(effects.c.key), nullable=False, index=True),
    Column("cause", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("at", UtcTime, nullable=False),
)
