"""Nightdesk's terms for the effect ledger: where a version goes, how often it is tried, and who waits for that."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import select

from briefing.edition import Briefing, Parcel
from briefing.failure import BadInput, RetryBudget
from briefing.ids import Edition, edition_named
from briefing.policy.targets import TargetSettings
from kernel.messages import is_of_a_script
from settle.effects import KEY_SECONDS, Destination, Guarantee, Move, Status
from settle.sql import Order, unfinished_effects
from store import values
from store.database import Transaction
from store.runs import LockedEdition
from store.tables import sites
from store.workspace import Workspace

ROUND = RetryBudget(attempts=3, longest_seconds=14)
"""The first round, which a run waits for. Its two pauses come to under 30 s."""

_LATER_ROUNDS = (30, 120, 600, 3600, 6 * 3600)
# Between a claim and the start of its request, and between the answer and its record.
_CLAIM_SLACK_SECONDS = 5


def destination(target: TargetSettings) -> Destination:
    return destination_of(target.id, target.guarantee, target.model_dump(mode="json"))


def destination_of(target: str, guarantee: str, settings: dict[str, Any]) -> Destination:
    return Destination(
        target=target,
        guarantee=Guarantee(guarantee),
        settings=settings,
        claim_seconds=settings["timeout_seconds"] + _CLAIM_SLACK_SECONDS,
        sends_allowed=ROUND.attempts,
        later_rounds=_LATER_ROUNDS,
        key_seconds=settings.get("key_lifetime_seconds") or KEY_SECONDS,
    )


def present_destinations(workspace: Workspace, domain: str) -> list[Destination]:
    """The policy's targets, or none if it is missing or broken: a withdrawal must not wait for it to be mended."""
    try:
        return [destination(each) for each in workspace.read_policy(domain).targets]
    except BadInput:
        return []


def every_destination(locked: LockedEdition) -> list[Destination]:
    """Each target that any version of the edition was meant for, with its latest settings."""
    ledger = locked.ledger
    return list({to.target: to for version in ledger.public_versions() for to in ledger.destinations(version)}.values())


def current_destinations(locked: LockedEdition) -> list[Destination]:
    """The targets that the edition's last text was meant for. A withdrawal also goes to those that it had before."""
    ledger = locked.ledger
    texts = [version for version in ledger.public_versions() if not version.withdraws][-1:]
    wanted = {to.target for version in texts for to in ledger.destinations(version)}
    return [to for to in every_destination(locked) if to.target in wanted or not texts]


def is_in_first_round(tx: Transaction, order: Order) -> bool:
    if order.until is None or order.until == order.effect.deadline:
        return True
    soon = order.until - tx.now <= timedelta(seconds=ROUND.longest_seconds)
    answered = order.effect.looked_up or order.effect.status is Status.PLANNED
    return soon and not (answered and order.effect.tries >= ROUND.attempts)


def delivering(locked: LockedEdition, *, with_held: bool = True) -> list[str]:
    """The targets whose first round is not over."""
    orders = [order for order in locked.ledger.orders() if with_held or order.move is not Move.HOLD]
    return [order.effect.target for order in orders if is_in_first_round(locked.tx, order)]


def unfinished_editions(tx: Transaction) -> list[Edition]:
    scopes = dict.fromkeys(effect.scope for effect in unfinished_effects(tx.db))
    return [edition_named(scope) for scope in scopes if not is_of_a_script(scope)]


def parcel_for(tx: Transaction, order: Order) -> Parcel:
    version = order.version
    return Parcel(
        key=order.effect.key,
        kind="withdrawn" if version.withdraws else "published",
        version=version.number,
        digest=version.digest,
        authorised_at=version.authorised_at,
        corrected=version.kind in ("corrected", "restored"),
        site_id=site_id(tx, edition_named(version.scope).domain),
        # Loaded by its digest and checked against it: these are the bytes that were approved.
        briefing=values.load(tx, version.digest, Briefing),
    )


def site_id(tx: Transaction, domain: str) -> str | None:
    """Made when it is first asked for. None for a domain that published before sites had ids."""
    tx.add_if_new(sites, domain=domain, site_id=uuid4().hex)
    found: str | None = tx.db.scalar(select(sites.c.site_id).where(sites.c.domain == domain))
    return found
