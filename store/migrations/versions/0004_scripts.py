"""Users' own workflows."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "script_definitions",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("manifest", sa.Text(), nullable=False),
        sa.Column("first_run_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("key", "version", name=op.f("pk_script_definitions")),
    )
    op.create_table(
        "script_runs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("definition", sa.JSON(), nullable=False),
        sa.Column("input", sa.Text(), nullable=False),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("error", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("root", sa.Text(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("parent_call", sa.Text(), nullable=True),
        sa.Column("on_cancel", sa.Text(), nullable=True),
        sa.Column("untold", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("resumed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_script_runs")),
    )
    op.create_index(op.f("ix_script_runs_number"), "script_runs", ["number"], unique=False)
    op.create_index(op.f("ix_script_runs_parent"), "script_runs", ["parent"], unique=False)
    op.create_index(op.f("ix_script_runs_root"), "script_runs", ["root"], unique=False)
    op.create_index(op.f("ix_script_runs_status"), "script_runs", ["status"], unique=False)
    op.create_index(op.f("ix_script_runs_untold"), "script_runs", ["untold"], unique=False)
    op.create_table(
        "script_calls",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("slot", sa.Text(), nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.JSON(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("place", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("stirred", sa.Boolean(), nullable=False),
        sa.Column("input", sa.Text(), nullable=False),
        sa.Column("json_schema", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("due", sa.DateTime(timezone=True), nullable=True),
        sa.Column("receipt", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("completion", sa.Text(), nullable=True),
        sa.Column("by", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("error", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["script_runs.id"], name=op.f("fk_script_calls_run_id")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_script_calls")),
        sa.UniqueConstraint("run_id", "slot", "generation", name=op.f("uq_script_calls_run_id")),
    )
    op.create_table(
        "script_signals",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.JSON(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("taken_by", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["script_runs.id"], name=op.f("fk_script_signals_run_id")),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_script_signals")),
        sa.UniqueConstraint("run_id", "id", name=op.f("uq_script_signals_run_id")),
    )
    op.create_table(
        "script_visits",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("slot", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("branch", sa.JSON(), nullable=False),
        sa.Column("position", sa.JSON(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["key"], ["script_calls.key"], name=op.f("fk_script_visits_key")),
        sa.ForeignKeyConstraint(["run_id"], ["script_runs.id"], name=op.f("fk_script_visits_run_id")),
        sa.PrimaryKeyConstraint("run_id", "revision", "slot", name=op.f("pk_script_visits")),
    )
