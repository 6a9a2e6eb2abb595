"""When the newest attempt at each of a script's calls and syncs began, so that an earlier one is known as late."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("script_runs", sa.Column("synced_at", sa.DateTime(timezone=True)))
    op.add_column("script_visits", sa.Column("looked_at", sa.DateTime(timezone=True)))
    # A live run with no execution is one that no workflow has opened.
    op.execute("UPDATE script_runs SET execution = '' WHERE execution IS NULL AND status IN ('RUNNING', 'WAITING')")
