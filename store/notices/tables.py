"""The tables of notices. `store.tables` takes them in."""

from sqlalchemy import JSON, Column, Integer, MetaData, Table, Text

import settle.sql
from briefing.run.contract import NOT_FOR_NODES
from settle.sql import UtcTime

metadata = MetaData(naming_convention=settle.sql.metadata.naming_convention)

notices = Table(
    "notices",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("recipient", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", JSON, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("attempts", Integer, nullable=False),
    Column("error", JSON(none_as_null=True)),
    Column("due_at", UtcTime, nullable=False),
    Column("next_try", UtcTime),
    Column("sent_at", UtcTime),
    info=NOT_FOR_NODES,
)
