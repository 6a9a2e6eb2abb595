"""The vector that an embedding model gave each text, so that no text is embedded twice."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "text_vectors",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("used_on", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("model", "digest", name="pk_text_vectors"),
    )
    op.create_index(op.f("ix_text_vectors_used_on"), "text_vectors", ["used_on"], unique=False)
