"""The tables of agents' sessions. `store.tables` takes them in."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from settle.sql import UtcTime
from store.kernel.tables import calls, metadata, runs

__all__ = ["drafts", "entries", "metadata", "sessions"]

sessions = Table(
    "agent_sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("profile", Text, nullable=False),
    Column("tag", Text),
    Column("initial", Text, nullable=False),
    Column("model", Text),
    Column("parent", Text),
    Column("ephemeral", Boolean, nullable=False),
    Column("made_by", Text, ForeignKey(runs.c.id), nullable=False),
    Column("locked_by", Text, index=True),
    Column("leaf", Text),
    Column("created_at", UtcTime, nullable=False),
    UniqueConstraint("profile", "tag"),
)

entries = Table(
    "agent_entries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("session", Text, ForeignKey(sessions.c.id), nullable=False),
    Column("parent", Text),
    Column("depth", Integer, nullable=False),
    Column("body", JSON, nullable=False),
    # For an agent's reply, the references of all the model's messages up to it.
    Column("messages", JSON(none_as_null=True)),
    Column("created_at", UtcTime, nullable=False),
)

# How far an unfinished invoke has got.
drafts = Table(
    "agent_drafts",
    metadata,
    Column("key", Text, ForeignKey(calls.c.key), primary_key=True),
    Column("messages", JSON, nullable=False),
)
