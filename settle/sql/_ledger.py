"""The outbox and the effect ledger: `settle.effects` applied under a scope's lock."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from settle import effects as rules
from settle._canonical import fingerprint
from settle._errors import SettleError
from settle.effects import Address, Cause, Destination, Effect, Guarantee, Move, Recipient, Standing, Status, Version
from settle.sql import _effect_rows as rows
from settle.sql import _recipients
from settle.sql._book import Book, MakePhrase, Stop
from settle.sql._scope import Scope

_Reason = Literal["wrong_status", "not_current", "no_conflict"]


@dataclass(frozen=True)
class Order:
    """What a sender is to do next. From `claim` and with `Move.SEND`, it is good for exactly one request."""

    move: Move
    effect: Effect
    version: Version
    until: datetime | None = None
    """With `Move.WAIT`, when to ask again."""


@dataclass(frozen=True)
class Declined:
    """A person's answer does not fit the effect as it now is. The refusal is on record."""

    reason: _Reason
    effect: Effect


class Ledger:
    """`stopped(version, target)` is the host's own reason to hold a send back. It is asked inside each claim."""

    def __init__(self, scope: Scope, *, stopped: Stop | None = None, phrase: MakePhrase = str.format) -> None:
        self._scope, self._db, self._book = scope, scope.db, Book(scope, stopped, phrase)
        self._phrase = phrase

    # Versions

    def versions(self) -> list[Version]:
        return list(self._book.versions().values())

    @property
    def newest(self) -> int:
        """The number of the last version, or 0."""
        return max(self._book.versions(), default=0)

    def public_versions(self) -> list[Version]:
        """Those that may have reached a target, or still can. The last is the one that stands."""
        return self._book.public_versions()

    def authorise(
        self,
        kind: str,
        digest: str,
        destinations: Sequence[Destination],
        *,
        by: str,
        restores: int | None = None,
        after: int = 0,
    ) -> Version:
        """Makes the next version, which freezes what is sent and where. A repeat returns the version that it made.

        So a retry or a reset sends nothing again, however late it comes. To authorise an earlier text anew, give as
        `after` the number of the version that it is to follow. That is safe to repeat too.
        """
        scope, versions = self._scope, self.versions()
        later = (each for each in versions if each.number > after)
        alike = (each for each in later if (each.kind, each.digest, each.restores) == (kind, digest, restores))
        if not (version := next(alike, None)):
            number = self.newest + 1
            version = Version(scope.name, number, kind, digest, tuple(destinations), by, scope.now, restores)
            rows.add_version(self._db, version)
        elif added := {to.target for to in destinations} - {to.target for to in self.destinations(version)}:
            raise SettleError(
                f"version {version.number} of {scope.name!r} has this digest, and does not go to {min(added)!r}. "
                f"To send it anew, pass after={self.newest}"
            )
        # The repeat of an older version says nothing for the newest, which an open change has to go on holding back.
        if version.number == self.newest:
            scope.close_change()
        return version

    def plan(self, number: int, *, by: str) -> list[str]:
        """Puts a version in the outbox, once however often it is called, and returns its effects' keys."""
        version = self._book.version(number)
        return [self._plan(version, to, by).key for to in version.destinations]

    def revoke(self, number: int) -> None:
        """Nothing more of this version will be claimed. A send that is already claimed cannot be recalled."""
        rows.mark_revoked(self._db, self._scope.name, number)
        for effect in self._book.effects():
            if effect.version == number and effect.status is Status.PLANNED:
                self._book.advance(effect, Cause.BACK_IN_DOUBT if effect.doubts_set_aside else Cause.REVOKED)

    def destinations(self, version: Version) -> list[Destination]:
        """Where a version goes, with the targets that people have since repaired or added."""
        planned = [effect.to for effect in self._book.effects() if effect.version == version.number]
        return list({to.target: to for to in (*version.destinations, *planned)}.values())

    # Senders

    def orders(self) -> list[Order]:
        """What is next for each target that has anything to do. Nothing is claimed."""
        targets = sorted({effect.target for effect in self._book.effects() if not effect.finished})
        return [order for target in targets if (order := self.peek(target))]

    def peek(self, target: str) -> Order | None:
        """Applies the transitions that are due, oldest version first, until one needs a sender. Nothing is claimed."""
        for effect in (each for each in self._book.effects_to(target) if not each.finished):
            standing = self._book.standing(effect)
            while isinstance(move := rules.next_move(effect, standing, self._scope.now), Cause):
                effect = self._book.advance(effect, move)
            if isinstance(move, datetime):
                return Order(Move.WAIT, effect, self._book.version(effect.version), until=move)
            if move:
                return Order(move, effect, self._book.version(effect.version))
            if rules.holds_back_later_versions(effect):
                return None
        return None

    def claim(
        self, target: str, parts: Sequence[str] = rules.WHOLE, recipients: Mapping[str, Recipient] | None = None
    ) -> Order | None:
        """As `peek`, but a send is claimed. That is the point of no return: commit before you send.

        `parts` names the pieces of a message that has to be split. The claim is for `order.effect.part` alone.
        `recipients` says whom each is for, and at what address.
        """
        order = self.peek(target)
        if order is None or order.move is not Move.SEND:
            return order
        recipients = recipients or {}
        effect = _recipients.with_parts(order.effect, parts, recipients)
        if not effect.parts_to_go:
            done = replace(effect, parts_to_go=effect.parts_arrived[-1:] or rules.WHOLE)
            self._book.arrive(done, Cause.FOUND, self._phrase("every part has arrived"))
            return None
        if effect.recipient in effect.setbacks:  # Mended settings have left only doubts.
            if effect.status is Status.RECONCILE:
                effect = self._book.apply(effect, Cause.UNDECIDED)
            self._book.turn(effect)
            return None
        address = recipients.get(effect.part, Recipient()).address or Address(effect.to)
        if _key_may_be_unknown_at(address, effect):
            moved = self._phrase(
                "{detail}; its address has changed since, and the new one may not know its key", detail=effect.detail
            )
            self._book.store(replace(order.effect, key_expires=self._scope.now, detail=moved))
            return self.peek(target)
        deadline = self._scope.now + timedelta(seconds=effect.to.claim_seconds)
        counts = {"sends": effect.sends + 1, "tries": effect.tries + 1}
        claimed = self._book.apply(effect, Cause.CLAIMED, **counts, deadline=deadline, address=address)
        return replace(order, effect=claimed)

    def receipt(self, order: Order, detail: str, *, read_back: bool = False) -> Effect:
        """Recorded even when the claim is long out of date. `read_back` asks for a look-up to verify it."""
        effect = self._book.effect(order.effect.key)
        if effect.status in rules.UNRESOLVED and effect.part == order.effect.part:
            return self._book.arrive(effect, Cause.RECEIPT, detail, read_back=read_back)
        if cleared := _recipients.after_late_receipt(effect, order.effect.part):
            effect = self._book.store(cleared)
        return self._too_late(effect, Cause.RECEIPT, detail)

    def refusal(
        self,
        order: Order,
        detail: str,
        *,
        pause: float = 0,
        lasting: Literal["temporary", "permanent"] | None = None,
        also: Collection[str] = (),
        conflict: str = "",
    ) -> Effect:
        """This send certainly did not arrive. The next to its recipient, or to those in `also`, waits `pause` seconds.

        A temporary refusal gets the later rounds, and a permanent one no further send. Nor does one with a `conflict`,
        which names a change that a person made at the target, and which `overwrite` answers.
        """
        effect = replace(self._book.effect(order.effect.key), conflict=conflict)
        if effect.doubted:
            return self._setback(order, effect, Cause.REFUSED_IN_DOUBT, detail, pause)
        final = lasting == "permanent" or conflict
        wait = None if final else rules.wait_after_refusal(effect, temporary=lasting == "temporary")
        cause = Cause.REFUSED_FOR_GOOD if wait is None else Cause.REFUSED
        return self._setback(order, effect, cause, detail, max(pause, wait or 0), also)

    def no_answer(self, order: Order, detail: str, *, pause: float = 0) -> Effect:
        """This send may have arrived. The look-up waits for `pause` seconds."""
        return self._setback(order, self._book.effect(order.effect.key), Cause.NO_ANSWER, detail, pause)

    def looked_up(self, order: Order, *, found: bool, receipt: str | None = None) -> Effect:
        effect = self._book.effect(order.effect.key)
        if found and effect.status in (Status.UNKNOWN, Status.RECONCILE):
            effect = self._book.arrive(effect, Cause.FOUND, receipt or self._phrase("a look-up found it"))
        if found and effect.status is Status.COMMITTED:
            return self._book.apply(effect, Cause.READ_BACK, looked_up=True)
        if found or (effect.status, effect.sends) != (order.effect.status, order.effect.sends):
            return effect
        if effect.status is Status.COMMITTED and not effect.looked_up:
            effect = replace(effect, detail=self._phrase("{detail}; it could not be read back", detail=effect.detail))
        return self._book.store(replace(effect, looked_up=True))

    def moved(self, target: str, old: Collection[Address], new: Address) -> None:
        """What the target held at the `old` addresses has been found at the `new` one instead."""
        for effect in self._book.effects_to(target):
            if any(each in old for each in effect.held_at):
                self._book.store(replace(effect, held_at=(*(each for each in effect.held_at if each not in old), new)))

    # People

    def questions(self) -> list[Effect]:
        """The effects that nothing but a person's answer will move."""
        self.orders()
        stuck = []
        for effect in (each for each in self._book.effects() if each.status in (Status.UNKNOWN, Status.FAILED)):
            standing = self._book.standing(effect)
            matters = effect.status is Status.UNKNOWN or standing.wanted
            if matters and rules.next_move(effect, standing, self._scope.now) is None:
                stuck.append(effect)
        return stuck

    def standing(self, key: str) -> Standing:
        return self._book.standing(self._book.effect(key))

    def resolve(
        self,
        key: str,
        answer: Literal["arrived", "resend", "drop"],
        *,
        by: str,
        to: Destination | None = None,
        receipt: str | None = None,
    ) -> Effect | Declined:
        """A person's answer about an UNKNOWN effect. A resend goes `to` repaired settings, if they are given.

        It is about the recipient in hand. One that has failed, or is queued to be sent again, can be dropped too.
        """
        if answer not in ("arrived", "resend", "drop"):
            raise SettleError(f"the answer is arrived, resend or drop, and not {answer!r}")
        effect, detail = self._book.effect(key), self._said(by, answer)
        if answer == "drop" and (effect.status, Cause.SAID_DROP) in rules.TRANSITIONS:
            dropped = self._book.apply(effect, Cause.SAID_DROP, detail=detail)
            return dropped if effect.status is Status.FAILED else self._book.set_aside(dropped)
        if effect.status is not Status.UNKNOWN:
            return self._decline("wrong_status", effect, detail)
        if answer == "arrived":
            arrived = self._book.arrive(effect, Cause.SAID_ARRIVED, detail)
            return self._book.store(replace(arrived, detail=receipt)) if receipt else arrived
        return self._send_again(effect, Cause.SAID_RESEND, detail, to)

    def retry(self, key: str, *, by: str, to: Destination | None = None) -> Effect | Declined:
        """Gives a FAILED effect a new budget. It certainly did not arrive, so it may go `to` repaired settings."""
        effect, detail = self._book.effect(key), self._said(by, "retry")
        if effect.status is not Status.FAILED:
            return self._decline("wrong_status", effect, detail)
        return self._send_again(effect, Cause.RETRIED, detail, to)

    def overwrite(self, key: str, *, by: str, to: Destination | None = None) -> Effect | Declined:
        """Sends it again, with leave to undo the change that it was last refused for, and no other."""
        effect, detail = self._book.effect(key), self._said(by, "overwrite")
        if not effect.conflict or effect.status not in (Status.FAILED, Status.UNKNOWN):
            return self._decline("no_conflict", effect, detail)
        cause = Cause.RETRIED if effect.status is Status.FAILED else Cause.SAID_RESEND
        return self._send_again(effect, cause, detail, to, may_overwrite=effect.conflict)

    def republish(self, to: Destination, *, by: str) -> Effect | None:
        """Sends the version that stands to a fenced target, whether or not it has had it. None if none stands."""
        if to.guarantee is not Guarantee.FENCED:
            raise SettleError(f"{to.target!r} is {to.guarantee}, so it could not be relied on to ignore a repeat")
        version = next(reversed(self.public_versions()), None)
        if version is None or version.revoked:
            return None
        effect = self._plan(version, to, by)
        if (effect.status, Cause.REPUBLISHED) in rules.TRANSITIONS:
            return self._book.apply(effect, Cause.REPUBLISHED, to=to, detail=self._said(by, "republish"))
        return self._book.store(replace(effect, to=to, tries=0, not_before=None))

    # After a restore

    def forget(self) -> None:
        """For a ledger restored from a backup: whatever it had yet to send may have been sent since."""
        for version in self.public_versions()[-1:]:
            if not version.revoked:
                self.plan(version.number, by="a restore")
        for effect in self._book.effects():
            if (effect.status, Cause.FORGOTTEN) in rules.TRANSITIONS:
                self._forget(effect)

    def adopt(self, version: Version) -> None:
        """Takes in a version that a restore lost, so that the next is numbered above it. Any target may have it.

        Its approval is lost too, so it is authority to send nothing, unless it is a withdrawal, which needs none.
        """
        if version.number <= self.newest:
            raise SettleError(f"version {version.number} of {self._scope.name!r} is not newer than the ledger's")
        for to in rows.add_version(self._db, replace(version, revoked=not version.withdraws)).destinations:
            self._forget(self._plan(version, to, version.authorised_by))

    def found(self, number: int, target: str, detail: str) -> None:
        """A target was seen to have the whole of a version, by some other way than a sender's look-up."""
        for effect in self._book.effects():
            if (effect.version, effect.target) == (number, target) and (
                effect.status,
                Cause.FOUND,
            ) in rules.TRANSITIONS:
                self._book.arrive(effect, Cause.FOUND, detail)

    def _plan(self, version: Version, to: Destination, by: str) -> Effect:
        # Nothing of the run is in the key, or a second run could publish the same version again.
        key = fingerprint([version.scope, to.target, version.kind, version.number, version.digest])
        rows.add_effect(self._db, Effect(key, version.scope, version.number, to), by)
        return self._book.effect(key)

    def _setback(
        self, order: Order, effect: Effect, cause: Cause, detail: str, pause: float, also: Collection[str] = ()
    ) -> Effect:
        if (effect.status, effect.sends) != (Status.IN_FLIGHT, order.effect.sends):
            return self._too_late(effect, cause, detail)
        effect = self._book.apply(effect, cause, detail=detail, not_before=self._scope.now + timedelta(seconds=pause))
        # A doubt is looked up before it is set aside.
        return effect if effect.status is Status.UNKNOWN else self._book.set_aside(effect, also)

    def _too_late(self, effect: Effect, cause: Cause, detail: str) -> Effect:
        self._book.log(effect, cause, f"late: {detail}")
        return effect

    def _forget(self, effect: Effect) -> None:
        self._book.apply(
            effect, Cause.FORGOTTEN, detail=self._phrase("it may have been sent after the backup was taken")
        )

    def _said(self, by: str, answer: str) -> str:
        return self._phrase("{by} said: {answer}", by=by, answer=answer)

    def _send_again(
        self, effect: Effect, cause: Cause, detail: str, to: Destination | None, **changes: Any
    ) -> Effect | Declined:
        if to and to.target != effect.target:
            raise SettleError(f"the effect is for {effect.target!r}, not {to.target!r}")
        if not self._book.standing(effect).wanted:
            return self._decline("not_current", effect, detail)
        repaired: dict[str, Any] = {"to": to} if to and to != effect.to else {}
        detail = self._phrase("{detail}, with new settings", detail=detail) if repaired else detail
        return self._book.apply(effect, cause, detail=detail, **repaired, **changes)

    def _decline(self, reason: _Reason, effect: Effect, detail: str) -> Declined:
        detail = self._phrase(
            "{detail}, of {key}, which is {status}", detail=detail, key=effect.key, status=effect.status
        )
        self._scope.refuse("effect", reason, detail)
        return Declined(reason, effect)


def _key_may_be_unknown_at(address: Address, effect: Effect) -> bool:
    """Keys are often kept for each account, so another address may be the same readers' and yet take the key again."""
    on_trust = effect.doubted and not effect.resend_granted and effect.guarantee is Guarantee.KEYED
    return on_trust and effect.address is not None and address.differs_from(effect.address)
