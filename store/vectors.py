"""The vector that an embedding model gave each text. Any of them can be worked out again, so they are let go freely."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from briefing.run.contract import NOT_FOR_NODES
from settle.sql import insert_into
from store.database import Database, Transaction, in_batches
from store.tables import metadata

DAYS_KEPT_UNUSED = 30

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


class VectorStore:
    """Vectors by their texts' digests. Each call blocks, and is a transaction or two of its own."""

    def __init__(self, database: Database, *, read_only: bool = False) -> None:
        self._database, self._read_only = database, read_only

    def find(self, model: str, digests: Sequence[str]) -> dict[str, bytes]:
        with self._database.reading() as tx:
            rows, today = _rows(tx, model, digests), tx.now.date()
        if not self._read_only:
            for some in in_batches([row.digest for row in rows if row.used_on < today]):
                with self._database.writing() as tx:
                    used = _unless_locked(vectors.c.model == model, vectors.c.digest.in_(some))
                    tx.db.execute(sa.update(vectors).where(used).values(used_on=today))
        return {row.digest: row.vector for row in rows}

    def keep(self, model: str, fresh: Mapping[str, bytes]) -> dict[str, bytes]:
        """Returns them as stored: another worker may have come first, and have rounded otherwise."""
        if self._read_only:
            return dict(fresh)
        with self._database.writing() as tx:
            # In one order, so that two writers of the same texts cannot deadlock.
            rows = [{"digest": digest, "vector": fresh[digest]} for digest in sorted(fresh)]
            adding = insert_into(tx.db, vectors).values(model=model, used_on=tx.now.date())
            tx.db.execute(adding.on_conflict_do_nothing(), rows)
            stored = {row.digest: row.vector for row in _rows(tx, model, list(fresh))}
            # Here too, so that the table is bounded even where every policy keeps its pages for ever.
            forget_unused(tx)
        return {**fresh, **stored}


def forget_unused(tx: Transaction) -> None:
    unused = vectors.c.used_on < tx.now.date() - timedelta(days=DAYS_KEPT_UNUSED)
    tx.db.execute(sa.delete(vectors).where(_unless_locked(unused)))


def _rows(tx: Transaction, model: str, digests: Sequence[str]) -> list[sa.Row[*tuple[Any, ...]]]:
    query = sa.select(vectors).where(vectors.c.model == model)
    return [row for some in in_batches(digests) for row in tx.db.execute(query.where(vectors.c.digest.in_(some)))]


def _unless_locked(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """A row that another transaction is renewing or deleting is left to it, so that neither waits for the other."""
    key = vectors.c.model, vectors.c.digest
    return sa.tuple_(*key).in_(sa.select(*key).where(*conditions).correlate(None).with_for_update(skip_locked=True))
