"""The secrets by which a review request or a script's question is answered, and the signals that carry them."""

import secrets
from collections.abc import Callable, Collection

from sqlalchemy import select, update

from briefing.messages import TOKEN_BYTES
from briefing.phrases import Phrase
from settle.sql import Scope
from store.database import Transaction
from store.kernel.tables import calls
from store.tables import reviews, taken_signals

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


def take_signal_once(
    tx: Transaction, scope: Scope, signal_id: str, held: Collection[str], take: Callable[[], object]
) -> None:
    """A retry or a reset brings a signal again, and it must not then be refused for what it did the first time.

    `held` is whatever in it looks like a token. Anyone who can read the history has that now, so none may stay usable.
    """
    if not tx.add_if_new(taken_signals, id=signal_id, at=tx.now):
        return
    take()
    if held and renew(tx, held):
        advice = Phrase(
            "a refused signal left the token in Temporal's history, so it was replaced: `show` has the new one"
        )
        scope.refuse("token", "exposed", advice)
