"""Where the database was last opened, by which a copy of it is known."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "database_location",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("location", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_database_location"),
    )
