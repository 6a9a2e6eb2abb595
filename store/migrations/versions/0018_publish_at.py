"""The time for which an approval was given."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("domain_reviews", sa.Column("publish_at", sa.DateTime(timezone=True), nullable=True))
