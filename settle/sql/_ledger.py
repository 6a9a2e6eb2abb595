"""The outbox and the effect ledger: `settle.effects` applied under a scope's lock."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, exists, insert, select, update

from settle._canonical import fingerprint
from settle.effects import (
    TRANSITIONS,
    UNRESOLVED,
    Cause,
    Destination,
    Effect,
    Guarantee,
    Move,
    Standing,
    Status,
    Version,
    cause_of_refusal,
    next_move,
)
from settle.sql._scope import Scope
from settle.sql._tables import effect_log, effects, insert_into, versions

_ANSWERS = {"arrived": Cause.SAID_ARRIVED, "resend": Cause.SAID_RESEND, "drop": Cause.SAID_DROP}


@dataclass(frozen=True)
class Order:
    """What a sender is to do next. With `Move.SEND` it is a claim, good for exactly one request."""

    move: Move
    effect: Effect
    version: Version


class Ledger:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._db = scope, scope.db

    def versions(self) -> list[Version]:
        rows = self._db.execute(select(versions).where(versions.c.scope == self._scope.name).order_by("number"))
        return [_version(row) for row in rows]

    def authorise(self, kind: str, digest: str, destinations: Sequence[Destination], *, by: str) -> Version:
        """Makes the next version, which freezes what is sent and where."""
        number = len(self.versions()) + 1
        version = Version(self._scope.name, number, kind, digest, by, self._scope.now, False, tuple(destinations))
        self._db.execute(insert(versions).values(asdict(version)))
        self._scope.close_change()
        return version

    def plan(self, number: int, *, by: str) -> list[str]:
        """Puts a version in the outbox, once however often it is called, and returns its effects' keys."""
        version = self.versions()[number - 1]
        keys = []
        for to in version.destinations:
            # Nothing of the run is in the key, or a second run could publish the same version again.
            key = fingerprint([version.scope, to.target, version.kind, number, version.digest])
            effect = Effect(key, version.scope, number, to.target, Status.PLANNED, 0, None, False, False, False, "")
            self._db.execute(
                insert_into(self._db, effects).values(**asdict(effect), planned_by=by).on_conflict_do_nothing()
            )
            keys.append(key)
        return keys

    def revoke(self, number: int) -> None:
        """Nothing more of this version will be claimed. A send that is already claimed cannot be recalled."""
        self._db.execute(
            update(versions)
            .where(versions.c.scope == self._scope.name, versions.c.number == number)
            .values(revoked=True)
        )
        for effect in effects_in(self._db, self._scope.name):
            if effect.version == number and effect.status is Status.PLANNED:
                self._apply(effect, Cause.REVOKED)

    def busy_targets(self) -> list[str]:
        """The targets for which a sender has something to do."""
        targets = {effect.target for effect in effects_in(self._db, self._scope.name)}
        return sorted(target for target in targets if self._next_order(target))

    def claim(self, target: str) -> Order | None:
        """The next thing to do for a target. A claim is the point of no return: commit before you send."""
        order = self._next_order(target)
        if order is None or order.move is not Move.SEND:
            return order
        claimed = self._apply(
            order.effect,
            Cause.CLAIMED,
            sends=order.effect.sends + 1,
            deadline=self._scope.now + timedelta(seconds=order.version.destination(target).claim_seconds),
            looked_up=False,
            resend_granted=False,
        )
        return replace(order, effect=claimed)

    def receipt(self, order: Order, detail: str) -> Effect:
        """Recorded even when the claim is long out of date."""
        return self._report(self._reread(order.effect.key), Cause.RECEIPT, detail, current=True)

    def refusal(self, order: Order, detail: str, *, final: bool = False) -> Effect:
        """This send certainly did not arrive. `final` gives up the sends that are left."""
        effect = self._reread(order.effect.key)
        cause = cause_of_refusal(effect, order.version.destination(effect.target), final=final)
        return self._report(effect, cause, detail, current=effect.sends == order.effect.sends)

    def no_answer(self, order: Order, detail: str) -> Effect:
        effect = self._reread(order.effect.key)
        return self._report(effect, Cause.NO_ANSWER, detail, current=effect.sends == order.effect.sends)

    def looked_up(self, order: Order, *, found: bool) -> Effect:
        effect = self._reread(order.effect.key)
        if found:
            return self._report(effect, Cause.FOUND, "a look-up found it", current=True)
        if effect.status is Status.RECONCILE and effect.sends == order.effect.sends:
            return self._store(replace(effect, looked_up=True))
        return effect

    def resolve(self, key: str, answer: Literal["arrived", "resend", "drop"], *, by: str) -> Effect | None:
        """A person's answer about an UNKNOWN effect. None, and a recorded refusal, for any other."""
        effect = self._reread(key)
        if effect.status is not Status.UNKNOWN:
            self._scope.refuse("effect", "not_unknown", {"key": key, "answer": answer, "by": by})
            return None
        return self._apply(effect, _ANSWERS[answer], detail=f"{by} said: {answer}", resend_granted=answer == "resend")

    def _next_order(self, target: str) -> Order | None:
        """Applies the transitions that are due, oldest version first, until one needs a sender."""
        known = self.versions()
        for effect in effects_in(self._db, self._scope.name):
            if effect.target != target:
                continue
            version = known[effect.version - 1]
            facts = version.destination(target), self._standing(version, known), self._scope.now
            while isinstance(move := next_move(effect, *facts), Cause):
                effect = self._apply(effect, move)
            if move:
                return Order(move, effect, version)
            if effect.status in UNRESOLVED:
                return None
        return None

    def _standing(self, version: Version, known: list[Version]) -> Standing:
        if any(not later.revoked for later in known[version.number :]):
            return Standing.SUPERSEDED
        if version.revoked:
            return Standing.REVOKED
        return Standing.HELD if self._scope.change_open else Standing.CURRENT

    def _reread(self, key: str) -> Effect:
        mine = (effects.c.key == key) & (effects.c.scope == self._scope.name)
        return _effect(self._db.execute(select(effects).where(mine)).one())

    def _report(self, effect: Effect, cause: Cause, detail: str, *, current: bool) -> Effect:
        if current and (effect.status, cause) in TRANSITIONS:
            return self._apply(effect, cause, detail=detail)
        self._log(effect, cause, f"late: {detail}")
        return effect

    def _apply(self, effect: Effect, cause: Cause, **changes: Any) -> Effect:
        status = TRANSITIONS[effect.status, cause]
        if cause is Cause.DEADLINE:
            changes["detail"] = "the sender never reported back"
        effect = replace(effect, status=status, doubted=effect.doubted or status is Status.UNKNOWN, **changes)
        self._log(effect, cause, changes.get("detail", ""))
        return self._store(effect)

    def _store(self, effect: Effect) -> Effect:
        self._db.execute(update(effects).where(effects.c.key == effect.key).values(asdict(effect)))
        return effect

    def _log(self, effect: Effect, cause: Cause, detail: str) -> None:
        self._db.execute(
            insert(effect_log).values(
                key=effect.key, cause=cause, status=effect.status, detail=detail, at=self._scope.now
            )
        )


def effects_in(db: Connection, scope: str) -> list[Effect]:
    rows = db.execute(select(effects).where(effects.c.scope == scope).order_by("version", "target"))
    return [_effect(row) for row in rows]


def find_effect(db: Connection, key: str) -> Effect | None:
    row = db.execute(select(effects).where(effects.c.key == key)).first()
    return _effect(row) if row else None


def unfinished_effects(db: Connection) -> list[Effect]:
    """Across all scopes, the effects that wait for a sender or for a person."""
    rows = db.execute(select(effects).where(effects.c.status.in_([Status.PLANNED, *UNRESOLVED])).order_by("key"))
    return [_effect(row) for row in rows]


def may_have_arrived(scope: ColumnElement[str] | str, version: ColumnElement[int] | int) -> ColumnElement[bool]:
    """A condition for the host's own queries: something of the version may have reached a target."""
    arrived = effects.c.doubted | effects.c.status.in_([Status.IN_FLIGHT, Status.COMMITTED])
    return exists().where(effects.c.scope == scope, effects.c.version == version, arrived)


def may_be_public(scope: ColumnElement[str] | str, version: ColumnElement[int] | int) -> ColumnElement[bool]:
    """As `may_have_arrived`, or the version can still be sent."""
    stands = exists().where(versions.c.scope == scope, versions.c.number == version, ~versions.c.revoked)
    return stands | may_have_arrived(scope, version)


def _effect(row: Row[Any]) -> Effect:
    columns = {field.name: row._mapping[field.name] for field in fields(Effect)}
    return replace(Effect(**columns), status=Status(row.status))


def _version(row: Row[Any]) -> Version:
    destinations = tuple(Destination(**to | {"guarantee": Guarantee(to["guarantee"])}) for to in row.destinations)
    return replace(Version(**row._asdict()), destinations=destinations)
