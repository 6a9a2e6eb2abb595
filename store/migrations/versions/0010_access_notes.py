"""What last kept an edition from a source's articles."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("domain_sources", sa.Column("access_note", sa.JSON(none_as_null=True)))
    op.add_column("domain_sources", sa.Column("access_noted_at", sa.DateTime(timezone=True)))
