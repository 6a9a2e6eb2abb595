"""The keys of event triggers, by which a repeat gets the first one's answer."""

from sqlalchemy import select, update

from briefing.failure import BadInput
from settle.sql import insert_into
from store.access.tables import event_triggers
from store.database import Transaction


def claim(tx: Transaction, domain: str, key: str, request: str) -> str | None:
    """None if the key is new, and otherwise the run that it led to. A repeat under way waits for the first."""
    row = {"domain": domain, "key": key, "request": request, "run_id": "", "at": tx.now}
    claiming = insert_into(tx.db, event_triggers).values(row).on_conflict_do_nothing()
    if tx.db.execute(claiming.returning(event_triggers.c.key)).first():
        return None
    first = tx.db.execute(select(event_triggers).filter_by(domain=domain, key=key)).one()
    if first.request != request:
        raise BadInput(f"the key {key!r} was used for another event: give each event a key of its own")
    return str(first.run_id)


def led_to(tx: Transaction, domain: str, key: str, run_id: str) -> None:
    tx.db.execute(update(event_triggers).filter_by(domain=domain, key=key).values(run_id=run_id))
