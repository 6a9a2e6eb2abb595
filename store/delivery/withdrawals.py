"""Taking a published edition back, or going back to an earlier version. Each is the next version, with no review."""

from collections.abc import Sequence

from briefing.edition import Briefing
from briefing.failure import BadInput
from briefing.run.status import Cause
from settle.effects import DELIVERED, Destination, Status, Version
from settle.sql import effects_in
from store import stops, values
from store.delivery import dead_letters, outbox
from store.reviews.approval import Refusal
from store.runs import Desk, lifecycle


def withdraw(desk: Desk, by: str, present: Sequence[Destination] = ()) -> Refusal | None:
    """To each target that the edition ever had, with its `present` settings. The sender adds its earlier addresses."""
    if refusal := _cannot_undo(desk):
        return refusal
    standing = _clear_the_desk(desk, f"withdrawn by {by}")
    if standing is None:  # Its only approval had reached nobody, and cancelling the run has taken that back.
        return None
    in_policy = {to.target: to for to in present}
    destinations = {to.target: in_policy.get(to.target, to) for to in outbox.every_destination(desk)}
    if standing.revoked or not standing.withdraws or _missed_an_address(desk, standing):
        nothing = values.load(desk.tx, standing.digest, Briefing).model_copy(update={"topics": ()})
        _issue(desk, "withdrawn", values.keep(desk.tx, nothing), list(destinations.values()), by, restores=0)
        return None
    for effect in desk.ledger.questions():
        if effect.status is Status.FAILED:
            desk.ledger.retry(effect.key, by=by, to=destinations[effect.target])
    dead_letters.note_effects(desk)
    return None


def roll_back(desk: Desk, number: int | None, by: str) -> Refusal | None:
    """To the version with `number`, or else to the last one before the text that stands."""
    if refusal := _cannot_undo(desk):
        return refusal
    public = desk.ledger.public_versions()
    with_text = {each.number: each for each in public if values.load(desk.tx, each.digest, Briefing).topics}
    if number is None:
        now = public[-1]
        earlier = [n for n, each in with_text.items() if n < _origin(now) and each.digest != now.digest]
        if not earlier:
            return Refusal("nothing_earlier", f"{desk.run.edition.id} has no earlier text. `withdraw` takes it back")
        number = earlier[-1]
    if number not in with_text:
        there = ", ".join(map(str, with_text)) or "none"
        raise BadInput(f"--to: {desk.run.edition.id} has no published version {number} with text. It has: {there}")
    wanted = with_text[number]
    standing = _clear_the_desk(desk, f"rolled back by {by}")
    if not standing or standing.revoked or standing.digest != wanted.digest:
        destinations = outbox.current_destinations(desk) or wanted.destinations
        _issue(desk, "restored", wanted.digest, destinations, by, restores=_origin(wanted))
    return None


def _missed_an_address(desk: Desk, withdrawal: Version) -> bool:
    """One from before the ledger kept addresses counts as delivered, though it went to only one of them."""
    effects = effects_in(desk.tx.db, withdrawal.scope)
    told = {each.target for each in effects if each.version == withdrawal.number and each.status in DELIVERED}
    return any(each.held_at for each in effects if each.target in told)


def _origin(version: Version) -> int:
    return version.restores or version.number


def _cannot_undo(desk: Desk) -> Refusal | None:
    if stop := stops.after_restore(desk.tx):
        return Refusal("held", str(stop))
    if not desk.ledger.public_versions():
        return Refusal("unpublished", f"nothing of {desk.run.edition.id} has been published. `cancel` stops a run")
    return None


def _clear_the_desk(desk: Desk, why: str) -> Version | None:
    """Cancels any live run, which voids its review, and returns the version that then stands."""
    if not desk.run.status.ended:
        lifecycle.stop(desk, Cause.CANCELLED, why)
    return next(reversed(desk.ledger.public_versions()), None)


def _issue(desk: Desk, kind: str, digest: str, destinations: Sequence[Destination], by: str, *, restores: int) -> None:
    version = desk.ledger.authorise(kind, digest, destinations, by=by, restores=restores)
    desk.ledger.plan(version.number, by=by)
    dead_letters.note_effects(desk)
