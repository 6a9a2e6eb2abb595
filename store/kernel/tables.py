"""The tables of scripts and of their agents' sessions. `store.tables` takes them in."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, MetaData, Table, Text, UniqueConstraint

import settle.sql
from briefing.run.contract import NOT_FOR_NODES
from settle.sql import UtcTime

metadata = MetaData(naming_convention=settle.sql.metadata.naming_convention)

definitions = Table(
    "script_definitions",
    metadata,
    Column("key", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("manifest", Text, nullable=False),
    Column("first_run_at", UtcTime, nullable=False),
    info=NOT_FOR_NODES,
)

runs = Table(
    "script_runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Integer, nullable=False, index=True),
    Column("key", Text, nullable=False),
    Column("definition", JSON, nullable=False),
    Column("input", Text, nullable=False),
    Column("context", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("result", Text),
    Column("error", JSON(none_as_null=True)),
    Column("root", Text, nullable=False, index=True),
    Column("depth", Integer, nullable=False),
    Column("parent", Text, index=True),
    Column("parent_call", Text),
    Column("on_cancel", Text),
    # What has changed since Temporal was last told. A count, so that telling it of one change cannot hide the next.
    Column("untold", Integer, nullable=False, index=True),
    Column("created_at", UtcTime, nullable=False),
    Column("resumed_at", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Column("lap", Integer, nullable=False, server_default="1"),
    Column("execution", Text),
    Column("undo", Text, index=True),
    Column("undone_by", Text),
    Column("synced_at", UtcTime),
    Column("opened_at", UtcTime),
    info=NOT_FOR_NODES,
)

calls = Table(
    "script_calls",
    metadata,
    Column("key", Text, primary_key=True),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False),
    Column("slot", Text, nullable=False),
    Column("generation", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", JSON, nullable=False),
    Column("version", Integer, nullable=False),
    Column("place", Text),
    Column("state", Text, nullable=False),
    Column("stirred", Boolean, nullable=False),  # A wait that is ready to be looked at again.
    Column("input", Text, nullable=False),
    Column("json_schema", JSON(none_as_null=True)),
    Column("due", UtcTime),
    Column("receipt", JSON(none_as_null=True)),
    Column("completion", Text),
    Column("by", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Column("created_at", UtcTime, nullable=False),
    Column("token", Text, index=True),
    Column("reached_by", Text),
    Column("shape", Text),
    Column("reads_as", Text),
    UniqueConstraint("run_id", "slot", "generation"),
    info=NOT_FOR_NODES,
)

visits = Table(
    "script_visits",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("slot", Text, primary_key=True),
    Column("key", Text, ForeignKey(calls.c.key), nullable=False),
    Column("branch", JSON, nullable=False),
    Column("position", JSON, nullable=False),
    Column("result", Text, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("error", JSON(none_as_null=True)),
    Column("at", UtcTime, nullable=False),
    Column("looked_at", UtcTime),  # When the newest attempt began, by Temporal's clock.
    info=NOT_FOR_NODES,
)

signals = Table(
    "script_signals",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False),
    Column("id", Text, nullable=False),
    Column("name", JSON, nullable=False),
    Column("payload", Text, nullable=False),
    Column("taken_by", Text),
    Column("at", UtcTime, nullable=False),
    UniqueConstraint("run_id", "id"),
    info=NOT_FOR_NODES,
)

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
    info=NOT_FOR_NODES,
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
    info=NOT_FOR_NODES,
)

# How far an unfinished invoke has got.
drafts = Table(
    "agent_drafts",
    metadata,
    Column("key", Text, ForeignKey(calls.c.key), primary_key=True),
    Column("messages", JSON, nullable=False),
    info=NOT_FOR_NODES,
)
