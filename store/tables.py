"""Nightdesk's tables, beside those of `settle.sql`. An edition's id is its scope there.

Text from outside goes in JSON columns or the value store, because PostgreSQL's text cannot hold all of it.
Each table's `info` says what a node of the graph needs to use it, and a table that says nothing is refused to nodes.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    Float,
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

from briefing.run.contract import NOT_FOR_NODES, OF_RELEASE, ORDINARY, Permission, TableRule
from settle.sql import UtcTime
from settle.sql import tables as settle
from store.access import tables as access
from store.kernel import tables as kernel
from store.notices import tables as notices

_ADMINISTERED = TableRule(insert=Permission.ADMIN_POLICY, update=Permission.ADMIN_POLICY).info

# `settle` knows nothing of nodes, so its tables are given their rules here.
for table in (settle.scopes, settle.changes, settle.results, settle.conditions, settle.required_work, settle.refusals):
    table.info.update(ORDINARY)
settle.versions.info.update(OF_RELEASE)
settle.effect_log.info.update(OF_RELEASE)
settle.effects.info.update(TableRule(insert=Permission.PUBLISH, of_release=True).info)

metadata = MetaData(naming_convention=settle.metadata.naming_convention)
for part in (settle, kernel, access, notices):
    for table in part.metadata.sorted_tables:
        table.to_metadata(metadata)

values = Table(
    "stored_values",
    metadata,
    Column("ref", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
    Column("stored_at", UtcTime, nullable=False),
    info=ORDINARY,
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
    info=ORDINARY,
)

pruned_pages = Table(
    "pruned_pages",
    metadata,
    Column("ref", Text, primary_key=True),
    Column("article", Text),
    Column("at", UtcTime, nullable=False),
    info=ORDINARY,
)

# While an edition's newest run is here, the edition has let go of the pages that it does not need.
swept_runs = Table(
    "swept_runs",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id), primary_key=True),
    Column("at", UtcTime, nullable=False),
    info=NOT_FOR_NODES,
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
    info=ORDINARY,
)

node_traces = Table(
    "node_traces",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False, index=True),
    Column("trace", JSON, nullable=False),
    info=ORDINARY,
)

taken_signals = Table(
    "taken_signals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", UtcTime, nullable=False),
    info=NOT_FOR_NODES,
)

stops = Table(
    "holds",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("domain", Text, primary_key=True),
    Column("by", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("reason", JSON(none_as_null=True)),
    info=_ADMINISTERED,
)

established = Table(
    "established_targets",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("target", Text, primary_key=True),
    Column("how", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    info=_ADMINISTERED,
)

# One row, by which a copy of the database is known.
location = Table(
    "database_location",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("location", JSON, nullable=False),
    info=NOT_FOR_NODES,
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
    info=ORDINARY,
)

model_calls = Table(
    "model_calls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False, index=True),
    Column("node", Text, nullable=False),
    Column("occasion", Text, nullable=False, index=True),
    Column("request", Text, nullable=False, index=True),
    Column("purpose", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("server", Text, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("usd", Float),
    Column("outcome", Text),
    Column("detail", JSON(none_as_null=True)),
    Column("reply", Text, ForeignKey(values.c.ref), index=True),
    Column("started_at", UtcTime, nullable=False),
    Column("deadline", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Index("ix_model_calls_domain", "domain", "day"),
    info=ORDINARY,
)

held_over = Table(
    "held_over_items",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    # A digest of the item's address, which may be too long for PostgreSQL to index.
    Column("key", Text, primary_key=True),
    Column("item", JSON, nullable=False),
    Column("by", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    info=ORDINARY,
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
    Column("kind", Text),
    Column("last_new_item", UtcTime),
    Column("warnings", JSON(none_as_null=True)),
    Column("moved_to", JSON(none_as_null=True)),
    Column("not_before", UtcTime),
    Column("rolled_over", JSON(none_as_null=True)),
    Column("listing", LargeBinary),
    Column("access_note", JSON(none_as_null=True)),
    Column("access_noted_at", UtcTime),
    info=ORDINARY,
)

events = Table(
    "domain_events",
    metadata,
    Column("edition", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("fingerprint", Text, ForeignKey(values.c.ref), nullable=False, index=True),
    Index("ix_domain_events_domain", "domain", "day"),
    info=ORDINARY,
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
    info=ORDINARY,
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
    Column("digest", Text, ForeignKey(values.c.ref), nullable=False, index=True),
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
    Column("reason_codes", JSON, nullable=False, server_default="[]"),
    Index("one_open_review_per_run", "run_id", unique=True, sqlite_where=_OPEN, postgresql_where=_OPEN),
    info=OF_RELEASE,
)

feedback = Table(
    "domain_feedback",
    metadata,
    Column("token", Text, ForeignKey(reviews.c.token), primary_key=True),
    Column("topic_id", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False),
    Column("feedback", JSON, nullable=False),
    Index("ix_domain_feedback_domain", "domain", "day"),
    info=ORDINARY,
)

policies = Table(
    "domain_policies",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("version", Text, ForeignKey(values.c.ref), primary_key=True),
    Column("first_used", UtcTime, nullable=False),
    info=TableRule(update=Permission.ADMIN_POLICY).info,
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
    info=ORDINARY,
)

sites = Table(
    "sites",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("site_id", Text),  # Null for a domain that published before sites had ids.
    info=ORDINARY,
)
