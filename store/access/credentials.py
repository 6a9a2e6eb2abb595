"""Sessions, API tokens and sign-in links. Each is a secret of 256 bits, of which only a hash is kept."""

import hmac
import secrets
from base64 import urlsafe_b64encode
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


def secret_from(kind: Kind, seed: str) -> str:
    """The same for the same seed, so that a repeated act can be given its secret again though none is stored."""
    return f"nightdesk_{kind}_{urlsafe_b64encode(hmac.digest(seed.encode(), kind.encode(), 'sha256')).decode()[:43]}"


def issue(
    tx: Transaction, kind: Kind, user: str, lasts: timedelta | None, label: str = "", seed: str | None = None
) -> tuple[Credential, str]:
    """With its secret, which can be had again only from `seed`. That has to be as hard to guess as a secret."""
    tx.db.execute(delete(credentials).where(credentials.c.expires_at <= tx.now))
    secret = secret_from(kind, seed or secrets.token_hex(32))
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
    return _fetch(tx) if user is None else _fetch(tx, credentials.c.user == user)


def revoke_all(tx: Transaction, user: str, kind: Kind) -> None:
    tx.db.execute(delete(credentials).filter_by(user=user, kind=kind))


def revoke_others(tx: Transaction, kept: Credential) -> None:
    """All of its user's, of every kind."""
    tx.db.execute(delete(credentials).filter_by(user=kept.user).where(credentials.c.id != kept.id))


def _hash(secret: str) -> str:
    # 256 random bits need no slow hash.
    return sha256(secret.encode(errors="replace")).hexdigest()


def _fetch(tx: Transaction, *conditions: ColumnElement[bool]) -> list[Credential]:
    current = credentials.c.expires_at.is_(None) | (credentials.c.expires_at > tx.now)
    query = select(credentials).where(current, *conditions).order_by(credentials.c.created_at, credentials.c.id)
    return tx.records(Credential, query)
