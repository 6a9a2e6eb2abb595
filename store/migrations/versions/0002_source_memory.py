"""What a polite client remembers of a source, and the source's stored copy."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("domain_sources", sa.Column("kind", sa.Text()))
    op.add_column("domain_sources", sa.Column("last_new_item", sa.DateTime(timezone=True)))
    op.add_column("domain_sources", sa.Column("warnings", sa.JSON(none_as_null=True)))
    op.add_column("domain_sources", sa.Column("moved_to", sa.JSON(none_as_null=True)))
    op.add_column("domain_sources", sa.Column("not_before", sa.DateTime(timezone=True)))
    op.add_column("domain_sources", sa.Column("rolled_over", sa.JSON(none_as_null=True)))
    op.add_column("domain_sources", sa.Column("listing", sa.LargeBinary()))
