"""When a workflow first took up each script's run, so that an attempt for an earlier run with its id is known."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("script_runs", sa.Column("opened_at", sa.DateTime(timezone=True)))
