"""Sessions, API tokens and sign-in links. Each is a random secret, of which only a hash is kept."""

import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Literal

from sqlalchemy import ColumnElement, delete, insert, select

from briefing.failure import BadInput
from briefing.record import Record, Time
from store.access.tables import credentials
from store.database import Transaction

Kind = Literal["session", "token", "link"]

SESSION_LASTS = timedelta(days=30)
LINK_LASTS = timedelta(hours=24)


class Credential(Record):
    id: str
    kind: Kind
    user: str
    label: str
    created_at: Time
    expires_at: Time | None


def issue(tx: Transaction, kind: Kind, user: str, lasts: timedelta | None, label: str = "") -> tuple[Credential, str]:
    """With its secret, which cannot be had again."""
    tx.db.execute(delete(credentials).where(credentials.c.expires_at <= tx.now))
    secret = f"nightdesk_{kind}_{secrets.token_urlsafe(32)}"
    expires_at = None if lasts is None else tx.now + lasts
    made = Credential(
        id=secrets.token_hex(6), kind=kind, user=user, label=label, created_at=tx.now, expires_at=expires_at
    )
    tx.db.execute(insert(credentials).values(**made.model_dump(), hash=_hash(secret)))
    return made, secret


def presented(tx: Transaction, kind: Kind, secret: str) -> Credential | None:
    return next(iter(_fetch(tx, credentials.c.kind == kind, credentials.c.hash == _hash(secret))), None)


def use_up(tx: Transaction, credential: Credential) -> bool:
    """False if somebody else just has."""
    return tx.db.execute(delete(credentials).filter_by(id=credential.id)).rowcount == 1


def named(tx: Transaction, credential_id: str) -> Credential:
    if not (credential_id.isalnum() and (found := _fetch(tx, credentials.c.id == credential_id))):
        raise BadInput(f"no such token or session: {credential_id[:20]!r}. `nightdesk tokens list` shows their ids")
    return found[0]


def listed(tx: Transaction, user: str | None = None) -> list[Credential]:
    return _fetch(tx, *([] if user is None else [credentials.c.user == user]))


def revoke_all(tx: Transaction, user: str, kind: Kind, but: str = "") -> None:
    tx.db.execute(delete(credentials).filter_by(user=user, kind=kind).where(credentials.c.id != but))


def _hash(secret: str) -> str:
    # 256 random bits need no slow hash.
    return sha256(secret.encode(errors="replace")).hexdigest()


def _fetch(tx: Transaction, *conditions: ColumnElement[bool]) -> list[Credential]:
    current = credentials.c.expires_at.is_(None) | (credentials.c.expires_at > tx.now)
    query = select(credentials).where(current, *conditions).order_by(credentials.c.created_at, credentials.c.id)
    return [Credential.model_validate(row._asdict()) for row in tx.db.execute(query)]
