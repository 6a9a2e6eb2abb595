"""The schema of the first release, with the tables of `settle.sql`."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = None

_TIME = sa.DateTime(timezone=True)
_LIVE, _OPEN = sa.text("finished_at IS NULL"), sa.text("outcome IS NULL")
# A copy of its own, so that a change to the declared tables cannot change what this makes.
_NAMES = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_name)s",
    "ix": "ix_%(table_name)s_%(column_0_name)s",
    "ck": "ck_%(table_name)s_%(constraint_name)s",
}


def upgrade() -> None:
    metadata = sa.MetaData(naming_convention=_NAMES)

    def table(name: str, *parts: sa.schema.SchemaItem) -> None:
        sa.Table(name, metadata, *parts).create(op.get_bind())

    table(
        "settle_scopes",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("change_open", sa.Boolean, nullable=False),
    )
    table(
        "settle_changes",
        sa.Column("scope", sa.Text, sa.ForeignKey("settle_scopes.id"), primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "settle_conditions",
        sa.Column("scope", sa.Text, sa.ForeignKey("settle_scopes.id"), primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("satisfied", sa.Boolean, nullable=False),
    )
    table(
        "settle_refusals",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("scope", sa.Text, sa.ForeignKey("settle_scopes.id"), nullable=False, index=True),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "settle_required_work",
        sa.Column("scope", sa.Text, sa.ForeignKey("settle_scopes.id"), primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("fingerprint", sa.Text, primary_key=True),
    )
    table(
        "settle_results",
        sa.Column("scope", sa.Text, sa.ForeignKey("settle_scopes.id"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("at", _TIME, nullable=False),
        sa.Column("accepted_in", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Index("ix_settle_results_scope", "scope", "accepted_in", "position"),
    )
    table(
        "settle_versions",
        sa.Column("scope", sa.Text, sa.ForeignKey("settle_scopes.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("destinations", sa.JSON, nullable=False),
        sa.Column("authorised_by", sa.Text, nullable=False),
        sa.Column("authorised_at", _TIME, nullable=False),
        sa.Column("restores", sa.Integer),
        sa.Column("revoked", sa.Boolean, nullable=False),
    )
    table(
        "settle_effects",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("destination", sa.JSON, nullable=False),
        sa.Column("planned_by", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("sends", sa.Integer, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("deadline", _TIME),
        sa.Column("not_before", _TIME),
        sa.Column("reached", sa.Boolean, nullable=False),
        sa.Column("doubted", sa.Boolean, nullable=False),
        sa.Column("looked_up", sa.Boolean, nullable=False),
        sa.Column("resend_granted", sa.Boolean, nullable=False),
        sa.Column("parts_arrived", sa.JSON, nullable=False),
        sa.Column("parts_to_go", sa.JSON, nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(["scope", "version"], ["settle_versions.scope", "settle_versions.number"]),
        sa.UniqueConstraint("scope", "version", "target"),
    )
    table(
        "settle_effect_log",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, sa.ForeignKey("settle_effects.key"), nullable=False, index=True),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "acts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", _TIME, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("via", sa.Text, nullable=False),
        sa.Column("act", sa.Text, nullable=False),
        sa.Column("domain", sa.Text, index=True),
        sa.Column("edition", sa.Text, index=True),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.Column("refused", sa.JSON),
    )
    table(
        "considered_items",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("edition", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("in_topic", sa.Boolean, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "domain_sources",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("url", sa.Text, primary_key=True),
        sa.Column("publisher", sa.JSON),
        sa.Column("first_seen", _TIME, nullable=False),
        sa.Column("last_seen", _TIME, nullable=False),
        sa.Column("last_ok", _TIME),
        sa.Column("newest_item", _TIME),
        sa.Column("last_error", sa.JSON),
        sa.Column("failures_in_a_row", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text),
        sa.Column("last_new_item", _TIME),
        sa.Column("warnings", sa.JSON),
        sa.Column("moved_to", sa.JSON),
        sa.Column("not_before", _TIME),
        sa.Column("rolled_over", sa.JSON),
        sa.Column("listing", sa.LargeBinary),
        sa.Column("access_note", sa.JSON),
        sa.Column("access_noted_at", _TIME),
    )
    table(
        "established_targets",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("how", sa.Text, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "event_triggers",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "held_over_items",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("url", sa.Text, primary_key=True),
        sa.Column("item", sa.JSON, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "holds",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("at", _TIME, nullable=False),
        sa.Column("reason", sa.JSON),
    )
    table(
        "notices",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("recipient", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.JSON, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("due_at", _TIME, nullable=False),
        sa.Column("next_try", _TIME),
        sa.Column("sent_at", _TIME),
    )
    table(
        "pruned_pages",
        sa.Column("ref", sa.Text, primary_key=True),
        sa.Column("article", sa.Text),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("thread_id", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("trigger", sa.JSON, nullable=False),
        sa.Column("corrects", sa.Text),
        sa.Column("inputs", sa.JSON, nullable=False),
        sa.Column("runtime", sa.JSON),
        sa.Column("policy", sa.Text),
        sa.Column("ending", sa.JSON),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("started_at", _TIME),
        sa.Column("finished_at", _TIME),
        sa.CheckConstraint(
            "(status IN ('COMPLETED', 'COMPLETED_PARTIAL', 'FAILED', 'CANCELLED')) = (finished_at IS NOT NULL)",
            name="ended_when_finished",
        ),
        sa.UniqueConstraint("domain", "day", "number"),
        sa.Index("one_live_run_per_edition", "domain", "day", unique=True, sqlite_where=_LIVE, postgresql_where=_LIVE),
    )
    table(
        "stored_values",
        sa.Column("ref", sa.Text, primary_key=True),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.Column("stored_at", _TIME, nullable=False),
    )
    table(
        "users",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("roles", sa.JSON, nullable=False),
        sa.Column("password", sa.Text),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("locked_until", _TIME),
        sa.Column("created_at", _TIME, nullable=False),
    )
    table(
        "checkpoints",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("thread_id", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("node", sa.Text, nullable=False),
        sa.Column("step", sa.Text),
        sa.Column("next_node", sa.Text),
        sa.Column("state_version", sa.Integer, nullable=False),
        sa.Column("state", sa.JSON, nullable=False),
        sa.Column("pending_effects", sa.JSON, nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
    )
    table(
        "credentials",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("user", sa.Text, sa.ForeignKey("users.name"), nullable=False, index=True),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("expires_at", _TIME),
        sa.UniqueConstraint("hash"),
    )
    table(
        "dead_letters",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("edition", sa.Text, nullable=False, index=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("node", sa.Text, nullable=False),
        sa.Column("subject", sa.JSON, nullable=False),
        sa.Column("error_class", sa.Text, nullable=False),
        sa.Column("last_error", sa.JSON, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("checkpoint_id", sa.Text),
        sa.Column("recommended_action", sa.Text, nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("outcome", sa.Text, index=True),
        sa.Column("closed_by", sa.Text),
        sa.Column("closed_at", _TIME),
    )
    table(
        "domain_events",
        sa.Column("edition", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("fingerprint", sa.Text, sa.ForeignKey("stored_values.ref"), nullable=False, index=True),
        sa.Index("ix_domain_events_domain", "domain", "day"),
    )
    table(
        "domain_policies",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, sa.ForeignKey("stored_values.ref"), primary_key=True),
        sa.Column("first_used", _TIME, nullable=False),
    )
    table(
        "domain_reviews",
        sa.Column("token", sa.Text, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), nullable=False, index=True),
        sa.Column("thread_id", sa.Text, nullable=False),
        sa.Column("checkpoint_id", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("digest", sa.Text, sa.ForeignKey("stored_values.ref"), nullable=False, index=True),
        sa.Column("reasons", sa.JSON, nullable=False),
        sa.Column("opened_at", _TIME, nullable=False),
        sa.Column("expires_at", _TIME, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("closed_at", _TIME),
        sa.Column("reviewer", sa.Text),
        sa.Column("via", sa.Text),
        sa.Column("reason", sa.JSON),
        sa.Column("version", sa.Integer),
        sa.Column("inputs", sa.Text),
        sa.Column("reason_codes", sa.JSON, nullable=False, server_default="[]"),
        sa.Index("one_open_review_per_run", "run_id", unique=True, sqlite_where=_OPEN, postgresql_where=_OPEN),
    )
    table(
        "domain_topics",
        sa.Column("edition", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("follows", sa.Text),
        sa.Column("topic", sa.JSON, nullable=False),
        sa.Index("ix_domain_topics_domain", "domain", "day"),
    )
    table(
        "model_calls",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), nullable=False, index=True),
        sa.Column("node", sa.Text, nullable=False),
        sa.Column("occasion", sa.Text, nullable=False, index=True),
        sa.Column("request", sa.Text, nullable=False, index=True),
        sa.Column("purpose", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("server", sa.Text, nullable=False),
        sa.Column("input_tokens", sa.Integer, nullable=False),
        sa.Column("output_tokens", sa.Integer, nullable=False),
        sa.Column("usd", sa.Float),
        sa.Column("outcome", sa.Text),
        sa.Column("detail", sa.JSON),
        sa.Column("reply", sa.Text, sa.ForeignKey("stored_values.ref"), index=True),
        sa.Column("started_at", _TIME, nullable=False),
        sa.Column("deadline", _TIME, nullable=False),
        sa.Column("finished_at", _TIME),
        sa.Index("ix_model_calls_domain", "domain", "day"),
    )
    table(
        "node_traces",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), nullable=False, index=True),
        sa.Column("trace", sa.JSON, nullable=False),
    )
    table(
        "swept_runs",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "domain_feedback",
        sa.Column("token", sa.Text, sa.ForeignKey("domain_reviews.token"), primary_key=True),
        sa.Column("topic_id", sa.Text, primary_key=True),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("feedback", sa.JSON, nullable=False),
        sa.Index("ix_domain_feedback_domain", "domain", "day"),
    )
    table(
        "script_definitions",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("manifest", sa.Text, nullable=False),
        sa.Column("first_run_at", _TIME, nullable=False),
    )
    table(
        "script_runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, nullable=False, index=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("input", sa.Text, nullable=False),
        sa.Column("context", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("result", sa.Text),
        sa.Column("error", sa.JSON),
        sa.Column("root", sa.Text, nullable=False, index=True),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("parent", sa.Text, index=True),
        sa.Column("parent_call", sa.Text),
        sa.Column("on_cancel", sa.Text),
        sa.Column("untold", sa.Integer, nullable=False, index=True),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("resumed_at", _TIME, nullable=False),
        sa.Column("finished_at", _TIME),
    )
    table(
        "script_calls",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("script_runs.id"), nullable=False),
        sa.Column("slot", sa.Text, nullable=False),
        sa.Column("generation", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.JSON, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("place", sa.Text),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("stirred", sa.Boolean, nullable=False),
        sa.Column("input", sa.Text, nullable=False),
        sa.Column("json_schema", sa.JSON),
        sa.Column("due", _TIME),
        sa.Column("receipt", sa.JSON),
        sa.Column("completion", sa.Text),
        sa.Column("by", sa.JSON),
        sa.Column("error", sa.JSON),
        sa.Column("created_at", _TIME, nullable=False),
        sa.UniqueConstraint("run_id", "slot", "generation"),
    )
    table(
        "script_signals",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("script_runs.id"), nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.JSON, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("taken_by", sa.Text),
        sa.Column("at", _TIME, nullable=False),
        sa.UniqueConstraint("run_id", "id"),
    )
    table(
        "script_visits",
        sa.Column("run_id", sa.Text, sa.ForeignKey("script_runs.id"), primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("slot", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, sa.ForeignKey("script_calls.key"), nullable=False),
        sa.Column("branch", sa.JSON, nullable=False),
        sa.Column("position", sa.JSON, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("at", _TIME, nullable=False),
    )
    table(
        "agent_sessions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("profile", sa.Text, nullable=False),
        sa.Column("tag", sa.Text),
        sa.Column("initial", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("parent", sa.Text),
        sa.Column("ephemeral", sa.Boolean, nullable=False),
        sa.Column("made_by", sa.Text, sa.ForeignKey("script_runs.id"), nullable=False),
        sa.Column("locked_by", sa.Text, index=True),
        sa.Column("leaf", sa.Text),
        sa.Column("created_at", _TIME, nullable=False),
        sa.UniqueConstraint("profile", "tag"),
    )
    table(
        "agent_drafts",
        sa.Column("key", sa.Text, sa.ForeignKey("script_calls.key"), primary_key=True),
        sa.Column("messages", sa.JSON, nullable=False),
    )
    table(
        "agent_entries",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("session", sa.Text, sa.ForeignKey("agent_sessions.id"), nullable=False),
        sa.Column("parent", sa.Text),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("messages", sa.JSON),
        sa.Column("created_at", _TIME, nullable=False),
    )
