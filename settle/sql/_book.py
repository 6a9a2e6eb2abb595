"""A scope's versions and effects under its lock: where each stands, and the one way in which an effect changes."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from settle._errors import SettleError
from settle.effects import DELIVERED, TRANSITIONS, WHOLE, Address, Cause, Effect, Guarantee, Standing, Status, Version
from settle.sql import _effect_rows as rows
from settle.sql import _recipients
from settle.sql._scope import Scope

Stop = Callable[[Version, str], bool]
MakePhrase = Callable[..., str]
"""Called as `str.format` is, to word what the ledger notes in an effect's `detail`."""

_CLOCKS_MAY_DIFFER_BY = timedelta(seconds=5)
_ARRIVALS = (Cause.RECEIPT, Cause.PART_ARRIVED, Cause.FOUND, Cause.SAID_ARRIVED)
_TURNS = {Status.PLANNED: Cause.NEXT_RECIPIENT, Status.UNKNOWN: Cause.BACK_IN_DOUBT, Status.FAILED: Cause.NONE_LEFT}
_FRESH_BUDGET = {"tries": 0, "not_before": None}
_CONSEQUENCES: dict[Cause, dict[str, Any]] = {
    Cause.CLAIMED: {"looked_up": False, "resend_granted": False, "not_before": None, "conflict": ""},
    Cause.LOOK_UP: {"looked_up": False},
    Cause.PART_ARRIVED: _FRESH_BUDGET | {"doubted": False},
    Cause.REINSTATED: _FRESH_BUDGET,
    Cause.REINSTATED_IN_DOUBT: _FRESH_BUDGET,
    # Every part that was left may have gone too, so they are in doubt together.
    Cause.FORGOTTEN: _FRESH_BUDGET
    | {"looked_up": False, "resend_granted": False, "parts_to_go": WHOLE, "recipients": {}, "setbacks": {}},
    Cause.SAID_RESEND: {"resend_granted": True},
    Cause.RETRIED: _FRESH_BUDGET | {"address": None},
    Cause.REPUBLISHED: _FRESH_BUDGET | {"doubted": False, "parts_arrived": (), "setbacks": {}, "address": None},
}


class Book:
    def __init__(self, scope: Scope, stopped: Stop | None, phrase: MakePhrase) -> None:
        self._scope, self._db, self._stopped, self.phrase = scope, scope.db, stopped, phrase

    def versions(self) -> dict[int, Version]:
        return {each.number: each for each in rows.versions_in(self._db, self._scope.name)}

    def effects(self) -> list[Effect]:
        return [self._by_this_clock(each) for each in rows.effects_in(self._db, self._scope.name)]

    def effects_to(self, target: str) -> list[Effect]:
        return [self._by_this_clock(each) for each in rows.effects_to(self._db, self._scope.name, target)]

    def version(self, number: int) -> Version:
        if not (version := self.versions().get(number)):
            raise SettleError(f"{self._scope.name!r} has no version {number}")
        return version

    def effect(self, key: str) -> Effect:
        effect = rows.find_effect(self._db, key)
        if effect is None or effect.scope != self._scope.name:
            raise SettleError(f"{self._scope.name!r} has no effect {key!r}")
        return self._by_this_clock(effect)

    def public_versions(self) -> list[Version]:
        return self._public(self.versions().values())

    def standing(self, effect: Effect) -> Standing:
        versions = self.versions()
        version = versions[effect.version]
        if later := self._public([each for each in versions.values() if each.number > version.number]):
            newest, to_this_target = later[-1], self.effects_to(effect.target)
            named = {to.target for to in newest.destinations}
            coming = effect.target in named or to_this_target[-1].version == newest.number
            there = any(each.version > version.number and each.status in DELIVERED for each in to_this_target)
            return Standing.REPLACED if there or (coming and not newest.revoked) else Standing.SUPERSEDED
        if version.revoked:
            return Standing.REVOKED
        if version.withdraws and effect.to.guarantee is Guarantee.PLAIN and not self._has_anything(effect.target):
            return Standing.POINTLESS
        changing = self._scope.change_open and not version.withdraws
        stopped = self._stopped is not None and self._stopped(version, effect.target)
        return Standing.HELD if changing or stopped else Standing.CURRENT

    def apply(self, effect: Effect, cause: Cause, **changes: Any) -> Effect:
        status = TRANSITIONS[effect.status, cause]
        if status is Status.UNKNOWN:
            changes |= {"doubted": True, "key_expires": self._key_expires(effect, cause)}
        if status is Status.UNKNOWN or cause in _ARRIVALS:
            effect = self._reached(replace(effect, address=None, recipients={}) if cause is Cause.FORGOTTEN else effect)
        if cause in (Cause.RETRIED, Cause.REINSTATED):
            setbacks = effect.setbacks.items()
            changes["setbacks"] = {name: each for name, each in setbacks if each.status is not Status.FAILED}
        self.log(replace(effect, status=status), cause, changes.get("detail", ""))
        if cause is Cause.DEADLINE:
            changes.setdefault("detail", self.phrase("the sender never reported back"))
        if cause is Cause.NOTHING_TO_UNDO:
            changes.setdefault("detail", self.phrase("it has nothing to withdraw"))
        return self.store(replace(effect, status=status, **_CONSEQUENCES.get(cause, {}) | changes))

    def arrive(self, effect: Effect, cause: Cause, detail: str, *, read_back: bool = False) -> Effect:
        """The part in hand has arrived, or with `Cause.FOUND` all of them have."""
        arrived = {"detail": detail, "parts_arrived": tuple(dict.fromkeys((*effect.parts_arrived, effect.part)))}
        if cause is not Cause.FOUND and (rest := effect.parts_to_go[1:]):
            return self.turn(self.apply(effect, Cause.PART_ARRIVED, **arrived, parts_to_go=rest))
        reached = tuple(dict.fromkeys((*effect.recipients_reached, *effect.recipients_to_go)))
        if (kept := self.version(effect.version).restores) is not None:
            self._undo(effect, after=kept)
        return self.apply(effect, cause, **arrived, recipients_reached=reached, setbacks={}, looked_up=not read_back)

    def advance(self, effect: Effect, cause: Cause) -> Effect:
        """Applies a transition that `next_move` says is due."""
        if cause in (Cause.NEXT_RECIPIENT, Cause.BACK_IN_DOUBT):
            return self.turn(_recipients.set_aside(effect), only_to_doubts=cause is Cause.BACK_IN_DOUBT)
        return self.apply(effect, cause)

    def set_aside(self, effect: Effect, also: Collection[str] = ()) -> Effect:
        """After a refusal, or a person's "drop", which holds for the recipient in hand and for those in `also`."""
        return self.turn(_recipients.set_aside(effect, also)) if effect.recipients_to_go[1:] else effect

    def turn(self, effect: Effect, *, only_to_doubts: bool = False) -> Effect:
        """Takes the most urgent recipient in hand. How things stand with that one becomes the effect's status."""
        turned, status = _recipients.take_next(effect, self.phrase, only_to_doubts=only_to_doubts)
        return self.store(turned) if status is effect.status else self.apply(turned, _TURNS[status])

    def store(self, effect: Effect) -> Effect:
        return rows.store_effect(self._db, replace(effect, written_at=self._scope.now))

    def log(self, effect: Effect, cause: Cause, detail: str) -> None:
        rows.add_to_log(self._db, effect.key, rows.LogEntry(cause, effect.status, detail, self._scope.now))

    def _undo(self, effect: Effect, after: int) -> None:
        for earlier in self.effects_to(effect.target):
            if after < earlier.version < effect.version:
                cleared = earlier if after else self.store(replace(earlier, held_at=()))
                if (earlier.status, Cause.UNDONE) in TRANSITIONS:
                    detail = self.phrase("undone by version {number}", number=effect.version)
                    self.apply(cleared, Cause.UNDONE, detail=detail)

    def _reached(self, effect: Effect) -> Effect:
        address, held_at = effect.address or Address(effect.to), effect.held_at
        if address not in held_at and not self.version(effect.version).withdraws:
            held_at = (*held_at, address)
        recipients = tuple(dict.fromkeys((*effect.recipients_reached, effect.recipient)))
        return replace(effect, reached=True, held_at=held_at, recipients_reached=recipients)

    def _key_expires(self, effect: Effect, cause: Cause) -> datetime | None:
        lifetime = timedelta(seconds=effect.to.key_seconds)
        if cause is Cause.FORGOTTEN:
            authorised_at, now = self.version(effect.version).authorised_at, self._scope.now
            return authorised_at + lifetime if authorised_at <= now + _CLOCKS_MAY_DIFFER_BY else now
        if effect.key_expires or effect.doubted or effect.deadline is None:
            return effect.key_expires
        return effect.deadline - timedelta(seconds=effect.to.claim_seconds) + lifetime

    def _by_this_clock(self, effect: Effect) -> Effect:
        """Written in what is now the future, so by a fast clock: each wait starts again, and lasts as long as meant."""
        now = self._scope.now
        if effect.written_at is None or (ahead := effect.written_at - now) <= _CLOCKS_MAY_DIFFER_BY:
            return effect
        setbacks = {
            name: replace(each, not_before=each.not_before and each.not_before - ahead)
            for name, each in effect.setbacks.items()
        }
        mended = replace(
            effect,
            deadline=effect.deadline and effect.deadline - ahead,
            not_before=effect.not_before and effect.not_before - ahead,
            setbacks=setbacks,
            # Nothing says how long ago it really was, so the target may have forgotten the key.
            key_expires=now if effect.may_have_arrived else None,
        )
        return self.store(mended)

    def _has_anything(self, target: str) -> bool:
        """Whether an address holds text, or the last thing that a target may have got is no withdrawal that it took."""
        effects = self.effects_to(target)
        if any(each.held_at for each in effects):
            return True
        last = next((each for each in reversed(effects) if each.may_have_arrived), None)
        return last is not None and not (last.status in DELIVERED and self.version(last.version).withdraws)

    def _public(self, versions: Collection[Version]) -> list[Version]:
        effects = self.effects() if any(each.revoked for each in versions) else ()
        arrived = {effect.version for effect in effects if effect.may_have_arrived}
        return [each for each in versions if not each.revoked or each.number in arrived]
