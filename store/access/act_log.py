"""Everything that a person has done, or was refused, in the transaction that did it, and the keys of event triggers."""

from collections.abc import Collection
from typing import Literal

from sqlalchemy import func, insert, select, update

from briefing.failure import BadInput
from briefing.ids import Edition
from briefing.policy.passwords import Public
from briefing.record import Record, Time
from store.access.tables import acts, event_triggers
from store.database import Transaction

Via = Literal["command", "console", "api"]

_SUBJECT_LOCKS = 0x4E44_0013


class Actor(Record):
    by: str
    via: Via
    """A name that came by `command` is as it was given. The others have signed in."""


class Act(Actor):
    at: Time
    act: str
    domain: str | None
    edition: str | None
    detail: Public
    refused: Public | None


class LastAct(Act):
    id: int
    request: str | None
    """The fingerprint of what was asked for, by whom and on which state."""


def record(
    tx: Transaction,
    actor: Actor,
    act: str,
    on: Edition | str | None,
    detail: str = "",
    refused: str | None = None,
    *,
    subject: str | None = None,
) -> None:
    """`on` is an edition, a domain, or None for what concerns every domain. `subject` is the name of a `Subject`."""
    domain, edition = (on.domain, on.id) if isinstance(on, Edition) else (on, None)
    done = Act(**dict(actor), at=tx.now, act=act, domain=domain, edition=edition, detail=detail, refused=refused)
    tx.db.execute(insert(acts).values(**done.model_dump(), subject=subject))


def lock(tx: Transaction, subject: str) -> None:
    """Puts the acts on one subject one after the other, as SQLite's one writer already does."""
    if tx.db.dialect.name == "postgresql":
        tx.db.execute(select(func.pg_advisory_xact_lock(_SUBJECT_LOCKS, func.hashtext(subject))))


def last_done(tx: Transaction, subject: str) -> LastAct | None:
    done = select(acts).where(acts.c.subject == subject, acts.c.refused.is_(None))
    return next(iter(tx.records(LastAct, done.order_by(acts.c.id.desc()).limit(1))), None)


def note_request(tx: Transaction, subject: str, request: str, *, after: LastAct | None) -> None:
    newer = update(acts).where(acts.c.subject == subject, acts.c.id > (after.id if after else 0))
    tx.db.execute(newer.values(request=request))


def on_edition(tx: Transaction, edition: Edition) -> list[Act]:
    return tx.records(Act, select(acts).where(acts.c.edition == edition.id).order_by(acts.c.id))


def newest(tx: Transaction, domains: Collection[str] | None, limit: int) -> list[Act]:
    query = select(acts).order_by(acts.c.id.desc()).limit(limit)
    if domains is not None:
        query = query.where(acts.c.domain.in_(domains))
    return tx.records(Act, query)


def newest_named(tx: Transaction, domain: str, names: Collection[str], limit: int) -> list[Act]:
    """Of those that were done."""
    query = select(acts).where(acts.c.domain == domain, acts.c.act.in_(names), acts.c.refused.is_(None))
    return tx.records(Act, query.order_by(acts.c.id.desc()).limit(limit))


def claim_event(tx: Transaction, domain: str, key: str, request: str) -> str | None:
    """None if the key is new, and otherwise the run that it led to. A repeat under way waits for the first."""
    if tx.add_if_new(event_triggers, domain=domain, key=key, request=request, run_id="", at=tx.now):
        return None
    first = tx.db.execute(select(event_triggers).filter_by(domain=domain, key=key)).one()
    if first.request != request:
        raise BadInput(f"the key {key!r} was used for another event: give each event a key of its own")
    return str(first.run_id)


def note_event_run(tx: Transaction, domain: str, key: str, run_id: str) -> None:
    tx.db.execute(update(event_triggers).filter_by(domain=domain, key=key).values(run_id=run_id))
