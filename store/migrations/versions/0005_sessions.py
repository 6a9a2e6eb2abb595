"""Agents' sessions, their entries, and the drafts of unfinished turns."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "agent_sessions",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=True),
        sa.Column("initial", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("ephemeral", sa.Boolean(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("locked_by", sa.Text(), nullable=True),
        sa.Column("leaf", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["made_by"], ["script_runs.id"], name=op.f("fk_agent_sessions_made_by")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agent_sessions")),
        sa.UniqueConstraint("profile", "tag", name=op.f("uq_agent_sessions_profile")),
    )
    op.create_index(op.f("ix_agent_sessions_locked_by"), "agent_sessions", ["locked_by"], unique=False)
    op.create_table(
        "agent_drafts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("messages", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["key"], ["script_calls.key"], name=op.f("fk_agent_drafts_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_agent_drafts")),
    )
    op.create_table(
        "agent_entries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.Column("messages", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["agent_sessions.id"], name=op.f("fk_agent_entries_session")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agent_entries")),
    )
