"""The vector that an embedding model gave each text. Any of them can be worked out again, so they are let go freely."""

import sqlalchemy as sa

from briefing.run.contract import NOT_FOR_NODES
from store.tables import metadata

vectors = sa.Table(
    "text_vectors",
    metadata,
    # A hash of the model's files, since a name can come to mean other weights.
    sa.Column("model", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Column("used_on", sa.Date, nullable=False, index=True),
    info=NOT_FOR_NODES,
)
