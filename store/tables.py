"""Nightdesk's tables, beside those of `settle.sql`. An edition's id is its scope there.

Text from outside goes in JSON columns or the value store, because PostgreSQL's text cannot hold all of it.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

import settle.sql
from settle.sql import UtcTime

metadata = MetaData(naming_convention=settle.sql.metadata.naming_convention)
for table in settle.sql.metadata.sorted_tables:
    table.to_metadata(metadata)

values = Table(
    "stored_values",
    metadata,
    Column("ref", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
    Column("stored_at", UtcTime, nullable=False),
)

_LIVE = text("finished_at IS NULL")
runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("number", Integer, nullable=False),
    Column("thread_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("trigger", JSON, nullable=False),
    Column("corrects", Text),
    Column("inputs", JSON, nullable=False),
    Column("runtime", JSON(none_as_null=True)),
    Column("policy", Text),
    Column("ending", JSON(none_as_null=True)),
    Column("created_at", UtcTime, nullable=False),
    Column("started_at", UtcTime),
    Column("finished_at", UtcTime),
    UniqueConstraint("domain", "day", "number"),
    CheckConstraint(
        "(status IN ('COMPLETED', 'COMPLETED_PARTIAL', 'FAILED', 'CANCELLED')) = (finished_at IS NOT NULL)",
        name="ended_when_finished",
    ),
    Index("one_live_run_per_edition", "domain", "day", unique=True, sqlite_where=_LIVE, postgresql_where=_LIVE),
)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("thread_id", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("node", Text, nullable=False),
    Column("step", Text),
    Column("next_node", Text),
    Column("state_version", Integer, nullable=False),
    Column("state", JSON, nullable=False),
    Column("pending_effects", JSON, nullable=False),
    Column("created_at", UtcTime, nullable=False),
)

node_traces = Table(
    "node_traces",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False, index=True),
    Column("trace", JSON, nullable=False),
)

holds = Table(
    "holds",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("domain", Text, primary_key=True),
    Column("by", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("reason", JSON(none_as_null=True)),
)

established = Table(
    "established_targets",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("target", Text, primary_key=True),
    Column("how", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
)

dead_letters = Table(
    "dead_letters",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("edition", Text, nullable=False, index=True),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False),
    Column("node", Text, nullable=False),
    Column("subject", JSON, nullable=False),
    Column("error_class", Text, nullable=False),
    Column("last_error", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("checkpoint_id", Text),
    Column("recommended_action", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("outcome", Text, index=True),
    Column("closed_by", Text),
    Column("closed_at", UtcTime),
)

# The five namespaces of a domain's long-term memory: sources, events, topics, reviews and policies.

sources = Table(
    "domain_sources",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("publisher", JSON(none_as_null=True)),
    Column("first_seen", UtcTime, nullable=False),
    Column("last_seen", UtcTime, nullable=False),
    Column("last_ok", UtcTime),
    Column("newest_item", UtcTime),
    Column("last_error", JSON(none_as_null=True)),
    Column("failures_in_a_row", Integer, nullable=False),
)

events = Table(
    "domain_events",
    metadata,
    Column("edition", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("fingerprint", Text, ForeignKey(values.c.ref), nullable=False),
    Index("ix_domain_events_domain", "domain", "day"),
)

topics = Table(
    "domain_topics",
    metadata,
    Column("edition", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False),
    Column("follows", Text),
    Column("topic", JSON, nullable=False),
    Index("ix_domain_topics_domain", "domain", "day"),
)

_OPEN = text("outcome IS NULL")
reviews = Table(
    "domain_reviews",
    metadata,
    Column("token", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False, index=True),
    Column("thread_id", Text, nullable=False),
    Column("checkpoint_id", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("digest", Text, ForeignKey(values.c.ref), nullable=False),
    Column("reasons", JSON, nullable=False),
    Column("opened_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Column("outcome", Text),
    Column("closed_at", UtcTime),
    Column("reviewer", Text),
    Column("via", Text),
    Column("reason", JSON(none_as_null=True)),
    Column("version", Integer),
    Column("inputs", Text),
    Index("one_open_review_per_run", "run_id", unique=True, sqlite_where=_OPEN, postgresql_where=_OPEN),
)

policies = Table(
    "domain_policies",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("version", Text, ForeignKey(values.c.ref), primary_key=True),
    Column("first_used", UtcTime, nullable=False),
)

considered = Table(
    "considered_items",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("edition", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("in_topic", Boolean, nullable=False),
    Column("at", UtcTime, nullable=False),
)
