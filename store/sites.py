"""Each domain's site id, which keeps its feed entries apart from those of any other domain of the same name."""

from uuid import uuid4

from sqlalchemy import select

from settle.sql import insert_into
from store.database import Transaction
from store.tables import sites


def site_id(tx: Transaction, domain: str) -> str | None:
    """Made when it is first asked for. None for a domain that published before sites had ids."""
    tx.db.execute(insert_into(tx.db, sites).values(domain=domain, site_id=uuid4().hex).on_conflict_do_nothing())
    found: str | None = tx.db.scalar(select(sites.c.site_id).where(sites.c.domain == domain))
    return found
