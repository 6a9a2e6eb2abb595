"""Letting people in and out. Commands and the console both come through here, and each change is on record."""

import asyncio
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.plain_text import plain_line
from store import reviews, tokens
from store.access import act_log, credentials, subjects, users
from store.access.act_log import Actor
from store.access.credentials import LINK_LASTS, SESSION_LASTS, Credential
from store.access.users import EVERY_DOMAIN, Role, User
from store.database import Database, Transaction

FIRST_USER = "admin"
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 200
LONGEST_LABEL = 100

_JUST_SIGNED_IN = timedelta(minutes=15)
_USERS = subjects.of_users().name
_hasher = PasswordHasher()


def add(tx: Transaction, actor: Actor, name: str, role: Role, domains: Sequence[str]) -> User:
    user = users.add(tx, name)
    act_log.record(tx, actor, "add-user", None, user.name, subject=_USERS)
    return grant(tx, actor, name, role, domains)


def grant(tx: Transaction, actor: Actor, name: str, role: Role | None, domains: Sequence[str]) -> User:
    """In every domain, if none is named."""
    before = users.named(tx, name)
    for domain in domains or [EVERY_DOMAIN]:
        user = users.grant(tx, name, domain, role)
        detail = Phrase("{user}: {role} in {domain}", user.name, role or Phrase("no role"), domain)
        act_log.record(tx, actor, "grant", None, detail, subject=_USERS)
    _renew_review_tokens(tx, before, user)
    return user


def remove(tx: Transaction, actor: Actor, name: str) -> User:
    user = users.remove(tx, name)
    act_log.record(tx, actor, "remove-user", None, user.name, subject=_USERS)
    _renew_review_tokens(tx, user, None)
    return user


def _renew_review_tokens(tx: Transaction, before: User, after: User | None) -> None:
    """Those that a user could see and may no longer answer with, since a signal asks for no role."""
    lost = [
        token
        for token, domain in reviews.open_tokens(tx).items()
        if before.may(Role.REVIEWER, domain) and not (after and after.may(Role.REVIEWER, domain))
    ]
    tokens.renew(tx, lost)


def make_link(tx: Transaction, actor: Actor, name: str, seed: str | None = None) -> str:
    """The path of a page that signs the user in, once. It replaces the user's last link."""
    user = users.named(tx, name)
    credentials.revoke_all(tx, user.name, "link")
    act_log.record(tx, actor, "make-link", None, user.name, subject=_USERS)
    return link_path(credentials.issue(tx, "link", user.name, LINK_LASTS, seed=seed)[1])


def link_path(secret: str) -> str:
    return f"/sign-in/link?key={secret}"


def first_link(tx: Transaction) -> str | None:
    """For a console that nobody can get into yet."""
    actor = Actor(by="Nightdesk", via="command")
    if not users.listed(tx):
        with suppress(BadInput):  # Another console has just done it.
            add(tx, actor, FIRST_USER, Role.ADMIN, ())
    first, *others = users.listed(tx)
    signed_in = any(each.kind == "session" for each in credentials.listed(tx))
    unclaimed = first.name == FIRST_USER and not (others or first.has_password or signed_in)
    return make_link(tx, actor, FIRST_USER) if unclaimed else None


def make_token(
    tx: Transaction, actor: Actor, name: str, label: str, days: int | None, seed: str | None = None
) -> tuple[Credential, str]:
    user, label = users.named(tx, name), plain_line(label, Phrase("a token's label"), LONGEST_LABEL)
    token, secret = credentials.issue(tx, "token", user.name, timedelta(days=days) if days else None, label, seed)
    subject = subjects.of_tokens(user.name).name
    act_log.record(tx, actor, "make-token", None, Phrase("{token} for {user}", token.id, user.name), subject=subject)
    return token, secret


def revoke(tx: Transaction, actor: Actor, credential: Credential) -> None:
    if credentials.use_up(tx, credential):
        detail = Phrase("{kind} {credential} of {user}", credential.kind, credential.id, credential.user)
        act_log.record(tx, actor, "revoke", None, detail, subject=subjects.of_credential(credential.id).name)


def sign_in_by_link(tx: Transaction, secret: str, browser: str, device: str) -> str | None:
    """The session's secret. `browser` is a secret of the browser's own, so only that one can repeat this."""
    link = credentials.presented(tx, "link", secret)
    if link and credentials.use_up(tx, link):
        return _open_session(tx, link.user, device, Phrase("a link"), _seed(secret, browser))
    return credentials.secret_from("session", _seed(secret, browser)) if _just_opened(tx, secret, browser) else None


def user_of_link(tx: Transaction, secret: str, browser: str) -> str | None:
    """Whom the link would sign in, in this browser."""
    found = credentials.presented(tx, "link", secret) or _just_opened(tx, secret, browser)
    return found.user if found else None


async def sign_in_by_password(database: Database, name: str, password: str, device: str) -> str | None:
    hashed = await database.write(users.begin_attempt, name)
    if not (await asyncio.to_thread(_matches, hashed, password) and hashed):
        return None

    def enter(tx: Transaction) -> str | None:
        # The password may have been changed while it was being checked.
        unchanged = users.still_has(tx, users.folded(name), hashed)
        return _open_session(tx, name, device, Phrase("a password")) if unchanged else None

    return await database.write(enter)


def must_know_password(user: User, session: Credential, now: datetime) -> bool:
    """Not just after signing in, which is how a link replaces a forgotten password."""
    return user.has_password and now - session.created_at > _JUST_SIGNED_IN


async def set_password(database: Database, actor: Actor, session: Credential, current: str, password: str) -> None:
    """Ends the user's tokens, links and other sessions, since whoever knew the old password could have made them."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise BadInput(
            Phrase("a password should have from {least} to {most} characters", SHORTEST_PASSWORD, LONGEST_PASSWORD)
        )
    if must_know_password(await database.read(users.named, session.user), session, database.clock()):
        known = await database.write(users.begin_attempt, session.user)
        # A repeat finds its own new password in force.
        if not await asyncio.to_thread(lambda: _matches(known, current) or _matches(known, password)):
            raise BadInput(Phrase("that is not your current password. After signing in by a link, it is not asked for"))
    hashed = await asyncio.to_thread(_hasher.hash, _normal(password))

    def keep(tx: Transaction) -> None:
        users.set_password(tx, session.user, hashed)
        credentials.revoke_others(tx, session)
        act_log.record(tx, actor, "set-password", None, session.user)

    await database.write(keep)


def _open_session(tx: Transaction, name: str, device: str, how: str, seed: str | None = None) -> str:
    user = users.named(tx, name)
    users.forgive(tx, user.name)
    act_log.record(tx, Actor(by=user.name, via="console"), "sign-in", None, Phrase("with {how}", how))
    label = "".join(filter(str.isprintable, device))[:200]
    return credentials.issue(tx, "session", user.name, SESSION_LASTS, label, seed)[1]


def _just_opened(tx: Transaction, link: str, browser: str) -> Credential | None:
    session = credentials.presented(tx, "session", credentials.secret_from("session", _seed(link, browser)))
    return session if session and tx.now - session.created_at <= _JUST_SIGNED_IN else None


def _seed(link: str, browser: str) -> str:
    return ascii((link, browser))


def _matches(hashed: str | None, password: str) -> bool:
    """Takes as long for a name that does not exist."""
    with suppress(VerificationError):
        return _hasher.verify(hashed or _decoy(), _normal(password)) and hashed is not None
    return False


@cache
def _decoy() -> str:
    return _hasher.hash("")


def _normal(password: str) -> str:
    return unicodedata.normalize("NFKC", password)
