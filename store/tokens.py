"""The secrets by which a review request or a script's question is answered."""

import secrets
from collections.abc import Collection

from sqlalchemy import select, update

from briefing.messages import TOKEN_BYTES
from store.database import Transaction
from store.kernel.tables import calls
from store.tables import reviews

_OPEN = {reviews.c.token: reviews.c.outcome.is_(None), calls.c.token: calls.c.state.in_(("open", "waiting"))}


def new() -> str:
    return secrets.token_hex(TOKEN_BYTES)


def renew(tx: Transaction, among: Collection[str] | None = None) -> int:
    """Replaces tokens that could still be used and may no longer be secret: all of them, by default."""
    renewed = 0
    for column, is_open in _OPEN.items():
        chosen = column.is_not(None) if among is None else column.in_(among)
        for old in tx.db.scalars(select(column).where(is_open, chosen).order_by(column)).all():
            renewed += tx.db.execute(update(column.table).where(is_open, column == old).values(token=new())).rowcount
    return renewed
