"""The keys of event triggers, by which a repeat gets the first one's answer."""

from sqlalchemy import select, update

from briefing.failure import BadInput
from store.access.tables import event_triggers
from store.database import Transaction


def claim(tx: Transaction, domain: str, key: str, request: str) -> str | None:
    """None if the key is new, and otherwise the run that it led to. A repeat under way waits for the first."""
    if tx.add_if_new(event_triggers, domain=domain, key=key, request=request, run_id="", at=tx.now):
        return None
    first = tx.db.execute(select(event_triggers).filter_by(domain=domain, key=key)).one()
    if first.request != request:
        raise BadInput(f"the key {key!r} was used for another event: give each event a key of its own")
    return str(first.run_id)


def led_to(tx: Transaction, domain: str, key: str, run_id: str) -> None:
    tx.db.execute(update(event_triggers).filter_by(domain=domain, key=key).values(run_id=run_id))
