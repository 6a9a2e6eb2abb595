"""When a domain's next recheck is due, and the pages as the last one found them."""

import zlib
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, exists, select

from briefing.news import Page
from settle import fingerprint
from settle.sql import insert_into
from store import values
from store.database import Transaction
from store.rechecks.quotations import WATCHED_FOR
from store.reviews import IS_WAITING
from store.tables import last_rechecks, rechecked_pages, reviews
from store.values import Packed

INTERVAL = timedelta(hours=6)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A draft that has only just been made has only just read its pages.
_FRESH_FOR = timedelta(hours=1)


def last_turn(domain: str, now: datetime) -> datetime:
    """Each domain has its own times of day, so that a worker's domains do not all come at once."""
    offset = INTERVAL * (zlib.crc32(domain.encode()) / 2**32)
    return now - (now - _EPOCH - offset) % INTERVAL


def is_due(tx: Transaction, domain: str) -> bool:
    """Every sweep asks, so it loads no text. It may say yes once more when there is nothing left to read."""
    turn = last_turn(domain, tx.now)
    last = tx.db.scalar(select(last_rechecks.c.at).where(last_rechecks.c.domain == domain))
    if last and last >= turn:
        return False
    # An edition may be dated a day ahead, and its last day is watched to the end.
    published = reviews.c.version.is_not(None) & (reviews.c.closed_at > turn - WATCHED_FOR - timedelta(days=2))
    watched = (reviews.c.outcome.is_(None) | IS_WAITING | published) & (reviews.c.opened_at < turn - _FRESH_FOR)
    return bool(tx.db.scalar(select(exists().where(reviews.c.domain == domain, watched))))


def note_recheck(tx: Transaction, domain: str, urls: Collection[str]) -> None:
    """Of the whole domain, whose texts quote `urls`. Any other page is forgotten."""
    noting = insert_into(tx.db, last_rechecks).values(domain=domain, at=tx.now)
    tx.db.execute(noting.on_conflict_do_update(index_elements=["domain"], set_={"at": tx.now}))
    no_longer_read = rechecked_pages.c.key.not_in([fingerprint(url) for url in urls])
    tx.db.execute(delete(rechecked_pages).where(rechecked_pages.c.domain == domain, no_longer_read))


def last_page(tx: Transaction, domain: str, url: str) -> Page | None:
    row = tx.db.execute(select(rechecked_pages).filter_by(domain=domain, key=fingerprint(url))).first()
    return values.unpack(row.ref, row.body, Page) if row else None


def keep_page(tx: Transaction, domain: str, url: str, page: Packed) -> None:
    """Not in the value store, where it would stay for ever."""
    stored = {"ref": page.ref, "body": page.body}
    keeping = insert_into(tx.db, rechecked_pages).values(domain=domain, key=fingerprint(url), **stored)
    tx.db.execute(keeping.on_conflict_do_update(index_elements=["domain", "key"], set_=stored))
