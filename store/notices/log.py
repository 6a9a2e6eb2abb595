"""A row for each notice and recipient: whether it was sent, and when it may be tried again.

A notice is sent at least once. Its claim lapses, so a sender that dies costs a repeat at worst, and never the notice.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, select, update

from briefing.notices import Notice
from briefing.record import Record, Time
from store.database import Transaction, in_batches
from store.notices.tables import notices

# After each attempt. They end, as a service that takes a message and answers with an error would repeat it for ever.
PAUSES = tuple(timedelta(minutes=each) for each in (1, 5, 15, 60, 180, 360, 720))
_LAST_CLAIM = timedelta(minutes=1)


class NoticeEntry(Record):
    domain: str
    key: str
    kind: str
    subject: str
    recipient: str
    """The variable that holds the address, never the address."""
    status: Literal["pending", "sent", "failed", "lapsed"]
    """It has lapsed if its occasion passed before it could be sent."""
    attempts: int
    error: str | None
    due_at: Time
    next_try: Time | None
    sent_at: Time | None


def listed(tx: Transaction, domain: str | None, limit: int, *, unsent: bool = False) -> list[NoticeEntry]:
    """Newest first. `unsent` are those that were tried, or could not be, and have not gone."""
    query = select(notices).order_by(notices.c.due_at.desc(), notices.c.key, notices.c.recipient).limit(limit)
    if domain:
        query = query.where(notices.c.domain == domain)
    if unsent:
        query = query.where(notices.c.status != "sent", notices.c.error.is_not(None))
    return tx.records(NoticeEntry, query)


def has_pending(tx: Transaction, domain: str) -> bool:
    return tx.db.execute(select(notices.c.key).filter_by(domain=domain, status="pending").limit(1)).first() is not None


def enter(
    tx: Transaction, domain: str, due: Mapping[tuple[str, str], Notice], unusable: Mapping[str, str]
) -> list[tuple[str, str]]:
    """Makes the pending rows those of `due`, by key and recipient, and returns the ones to try now.

    `unusable` says what is wrong with a recipient's address. That spends no attempt, since nothing can have been sent.
    """
    keys = sorted({key for key, _ in due})
    wanted = [notices.c.status == "pending", *map(notices.c.key.in_, in_batches(keys))]
    found = (row for each in wanted for row in tx.db.execute(select(notices).filter_by(domain=domain).where(each)))
    rows = {(row.key, row.recipient): row for row in found}
    ready = []
    # In one order, so that two workers cannot deadlock.
    for name in sorted({*rows, *due}):
        (key, recipient), row, problem = name, rows.get(name), unusable.get(name[1])
        this = _row(domain, recipient, key)
        if row is None:
            new = {"domain": domain, "key": key, "recipient": recipient, "status": "pending", "attempts": 0}
            new |= {"kind": due[name].kind, "subject": due[name].subject, "due_at": tx.now, "next_try": tx.now}
            tx.add_if_new(notices, **new, error=problem)
        elif row.status in ("sent", "failed") or row.next_try > tx.now:
            continue
        elif name not in due or row.attempts > len(PAUSES):
            _change(tx, this, status="failed" if name in due else "lapsed")
            continue
        elif row.status == "lapsed" or problem not in (None, row.error):
            _change(tx, this, status="pending", error=problem or row.error)
        if not problem:
            ready.append(name)
    return ready


def claim(tx: Transaction, domain: str, recipient: str, keys: Sequence[str]) -> list[str]:
    """The keys that this sender, and for a while no other, may send."""
    claimed = []
    for key in sorted(keys):
        free = _row(domain, recipient, key) & (notices.c.status == "pending") & (notices.c.next_try <= tx.now)
        attempts = tx.db.scalar(select(notices.c.attempts).where(free).with_for_update())
        if attempts is not None and attempts <= len(PAUSES):
            until = tx.now + (*PAUSES, _LAST_CLAIM)[attempts]
            _change(tx, free, attempts=attempts + 1, next_try=until, error="its sender has not reported back")
            claimed.append(key)
    return claimed


def record(tx: Transaction, domain: str, recipient: str, keys: Sequence[str], error: str | None) -> None:
    for key in sorted(keys):
        this = _row(domain, recipient, key)
        if error is None:
            _change(tx, this, status="sent", sent_at=tx.now, next_try=None, error=None)
        else:
            _change(tx, this, error=error)
            _change(tx, this & (notices.c.attempts > len(PAUSES)), status="failed", next_try=None)


def _change(tx: Transaction, rows: ColumnElement[bool], **fields: Any) -> None:
    """That it was sent is a fact, whatever a slower worker has seen."""
    tx.db.execute(update(notices).where(rows, notices.c.status != "sent").values(fields))


def _row(domain: str, recipient: str, key: str) -> ColumnElement[bool]:
    return (notices.c.domain == domain) & (notices.c.recipient == recipient) & (notices.c.key == key)
