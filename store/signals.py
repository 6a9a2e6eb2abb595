"""What holds for every signal from Temporal, to an edition or to a script."""

from collections.abc import Callable, Collection

from briefing.phrases import Phrase
from settle.sql import Scope
from store import tokens
from store.database import Transaction
from store.tables import taken_signals


def take_once(tx: Transaction, scope: Scope, signal_id: str, held: Collection[str], take: Callable[[], object]) -> None:
    """A retry or a reset brings a signal again, and it must not then be refused for what it did the first time.

    `held` is whatever in it looks like a token. Anyone who can read the history has that now, so none may stay usable.
    """
    if not tx.add_if_new(taken_signals, id=signal_id, at=tx.now):
        return
    take()
    if held and tokens.renew(tx, held):
        advice = Phrase(
            "a refused signal left the token in Temporal's history, so it was replaced: `show` has the new one"
        )
        scope.refuse("token", "exposed", advice)
