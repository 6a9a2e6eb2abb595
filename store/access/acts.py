"""Everything that a person has done, or was refused, in the transaction that did it."""

from collections.abc import Collection
from typing import Literal

from sqlalchemy import insert, select

from briefing.ids import Edition
from briefing.record import Record, Time
from store.access.tables import acts
from store.database import Transaction

Via = Literal["command", "console", "api"]


class Actor(Record):
    by: str
    via: Via
    """A name that came by `command` is as it was given. The others have signed in."""


class Act(Actor):
    at: Time
    act: str
    domain: str | None
    edition: str | None
    detail: str
    refused: str | None


def record(
    tx: Transaction, actor: Actor, act: str, on: Edition | str | None, detail: str = "", refused: str | None = None
) -> None:
    """`on` is an edition, a domain, or None for what concerns every domain."""
    domain, edition = (on.domain, on.id) if isinstance(on, Edition) else (on, None)
    done = Act(**dict(actor), at=tx.now, act=act, domain=domain, edition=edition, detail=detail, refused=refused)
    tx.db.execute(insert(acts).values(done.model_dump()))


def on_edition(tx: Transaction, edition: Edition) -> list[Act]:
    rows = tx.db.execute(select(acts).where(acts.c.edition == edition.id).order_by(acts.c.id))
    return [Act.model_validate(row._asdict()) for row in rows]


def newest(tx: Transaction, domains: Collection[str] | None, limit: int) -> list[Act]:
    query = select(acts).order_by(acts.c.id.desc()).limit(limit)
    if domains is not None:
        query = query.where(acts.c.domain.in_(domains))
    return [Act.model_validate(row._asdict()) for row in tx.db.execute(query)]
