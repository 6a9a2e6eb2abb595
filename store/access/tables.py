"""The tables of users, their credentials and their acts. `store.tables` takes them in."""

from sqlalchemy import JSON, Column, ForeignKey, Integer, MetaData, Table, Text

import settle.sql
from briefing.run.contract import NOT_FOR_NODES, Permission, TableRule
from settle.sql import UtcTime

metadata = MetaData(naming_convention=settle.sql.metadata.naming_convention)

_SECRET = TableRule(read=Permission.ADMIN_POLICY, insert=Permission.ADMIN_POLICY, update=Permission.ADMIN_POLICY).info

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("roles", JSON, nullable=False),
    Column("password", Text),
    Column("failures", Integer, nullable=False),
    Column("locked_until", UtcTime),
    Column("created_at", UtcTime, nullable=False),
    info=_SECRET,
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("user", Text, ForeignKey(users.c.name), nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime),
    info=_SECRET,
)

acts = Table(
    "acts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", UtcTime, nullable=False),
    Column("by", Text, nullable=False),
    Column("via", Text, nullable=False),
    Column("act", Text, nullable=False),
    Column("domain", Text, index=True),
    Column("edition", Text, index=True),
    Column("detail", JSON, nullable=False),
    Column("refused", JSON(none_as_null=True)),
    Column("subject", Text, index=True),
    Column("request", Text),
    info=NOT_FOR_NODES,
)

event_triggers = Table(
    "event_triggers",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("request", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    info=NOT_FOR_NODES,
)
