"""What retention has pruned, and the indexes without which deleting a value reads whole tables."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "pruned_pages",
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("article", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("ref", name=op.f("pk_pruned_pages")),
    )
    op.create_table(
        "swept_runs",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_swept_runs_run_id")),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_swept_runs")),
    )
    for table, column in (("model_calls", "reply"), ("domain_events", "fingerprint"), ("domain_reviews", "digest")):
        op.create_index(op.f(f"ix_{table}_{column}"), table, [column], unique=False)
