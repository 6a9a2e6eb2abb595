"""Why a review was asked for, in a form that a program can act on."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("domain_reviews", sa.Column("reason_codes", sa.JSON(), nullable=False, server_default="[]"))
