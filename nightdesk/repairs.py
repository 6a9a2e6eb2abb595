"""What a person can do about deliveries and dead letters. Each is one transaction, and is on record."""

from typing import Literal

from briefing.changes import with_more_evidence
from briefing.failure import BadInput
from briefing.ids import Edition, edition_named
from briefing.policy import Policy
from briefing.status import Status
from nightdesk import operations
from settle.effects import Destination, Effect, Guarantee
from settle.sql import Declined, find_effect
from store import dead_letters, outbox, revising, stops
from store.approval import Refusal
from store.database import Transaction
from store.dead_letters import DeadLetter
from store.runs import Desk, Run, lock_edition

Verdict = Literal["arrived", "resend", "drop"]


def effect_named(tx: Transaction, key: str) -> Effect:
    if not (key.isalnum() and (effect := find_effect(tx.db, key))):
        raise BadInput(f"no such effect: {key!r}. `nightdesk effects list` prints the keys")
    return effect


def destination_in(policy: Policy, domain: str, target: str) -> Destination:
    if not (settings := next((each for each in policy.targets if each.id == target), None)):
        there = ", ".join(each.id for each in policy.targets)
        raise BadInput(f"the policy of {domain} has no target {target!r}. It has: {there}")
    return outbox.destination(settings)


def resolve_effect(
    tx: Transaction, key: str, verdict: Verdict, by: str, to: Destination | None = None
) -> tuple[Run, Refusal | None]:
    desk = lock_edition(tx, edition_named(effect_named(tx, key).scope))
    return _answered(desk, desk.ledger.resolve(key, verdict, by=by, to=to), "UNKNOWN")


def retry_effect(tx: Transaction, key: str, to: Destination, by: str) -> tuple[Run, Refusal | None]:
    desk = lock_edition(tx, edition_named(effect_named(tx, key).scope))
    outcome = desk.ledger.retry(key, by=by, to=to)
    for letter in dead_letters.listed(tx, desk.run.edition.domain) if isinstance(outcome, Effect) else ():
        if letter.subject == key:
            dead_letters.close(tx, letter, "retried", by)
    return _answered(desk, outcome, "FAILED")


def fenced(to: Destination) -> Destination:
    if to.guarantee is not Guarantee.FENCED:
        raise BadInput(f"{to.target} is {to.guarantee}, and only a fenced target can safely be sent everything again")
    return to


def republish(tx: Transaction, edition: Edition, to: Destination, by: str) -> tuple[Run, Effect | Refusal | None]:
    """None for an edition that was never published."""
    desk = lock_edition(tx, edition)
    effect = desk.ledger.republish(to, by=by)
    dead_letters.note_effects(desk)
    if effect is None and (public := desk.ledger.public_versions()):
        remedy = f"`nightdesk rollback {edition.id} --to {public[-1].number}` makes it stand again"
        return desk.run, Refusal(
            "revoked", f"{edition.id} is left out, as its approval was cancelled or lost. {remedy}"
        )
    return desk.run, effect


def retry_work(tx: Transaction, letter: DeadLetter, by: str) -> tuple[Run, Refusal | None]:
    """For a letter from a node: the edition is drafted again, and what failed is read again."""
    desk = lock_edition(tx, edition_named(letter.edition))
    edition, last = desk.run.edition, desk.run
    if stop := stops.pause_of(tx, edition.domain):
        return last, Refusal("held", str(stop))
    if dead_letters.find(tx, letter.id).outcome in ("resolved", "retried"):
        return last, Refusal("closed", f"dead letter {letter.id} has just been closed")
    dead_letters.close(tx, letter, "retried", by)
    if last.status.ended and not desk.ledger.public_versions():
        return operations.start(tx, edition.domain, edition.day), None
    # A correction that failed is tried again with its changes, and not from the published version's inputs.
    failed = last.inputs if last.status is Status.FAILED else None
    revised = revising.revise(desk, lambda inputs, revision: with_more_evidence(failed or inputs, revision), by)
    assert revised, "the run is live, or the edition is published"
    return revised.run, None


def _answered(desk: Desk, outcome: Effect | Declined, needed: str) -> tuple[Run, Refusal | None]:
    dead_letters.note_effects(desk)
    if isinstance(outcome, Effect):
        return desk.run, None
    effect = outcome.effect
    if outcome.reason == "not_current":
        return desk.run, Refusal(outcome.reason, f"version {effect.version} no longer stands, so it cannot be sent")
    return desk.run, Refusal(outcome.reason, f"the delivery to {effect.target} is {effect.status}, not {needed}")
