"""A scope's versions and effects under its lock: where each stands, and the one way in which an effect changes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from settle._errors import SettleError
from settle.effects import DELIVERED, TRANSITIONS, WHOLE, Cause, Effect, Guarantee, Standing, Status, Version
from settle.sql import _effect_rows as rows
from settle.sql._scope import Scope

Stop = Callable[[Version, str], bool]


class Book:
    def __init__(self, scope: Scope, stopped: Stop | None) -> None:
        self._scope, self._db, self._stopped = scope, scope.db, stopped

    def versions(self) -> dict[int, Version]:
        return {each.number: each for each in rows.versions_in(self._db, self._scope.name)}

    def effects(self) -> list[Effect]:
        return rows.effects_in(self._db, self._scope.name)

    def version(self, number: int) -> Version:
        if not (version := self.versions().get(number)):
            raise SettleError(f"{self._scope.name!r} has no version {number}")
        return version

    def effect(self, key: str) -> Effect:
        effect = rows.find_effect(self._db, key)
        if effect is None or effect.scope != self._scope.name:
            raise SettleError(f"{self._scope.name!r} has no effect {key!r}")
        return effect

    def public_versions(self) -> list[Version]:
        return _public(self.versions(), self.effects())

    def standing(self, effect: Effect) -> Standing:
        versions, effects = self.versions(), self.effects()
        version = versions[effect.version]
        to_this_target = [each for each in effects if each.target == effect.target]
        if later := [each for each in _public(versions, effects) if each.number > version.number]:
            newest = later[-1]
            named = {to.target for to in newest.destinations}
            coming = effect.target in named or to_this_target[-1].version == newest.number
            there = any(each.version > version.number and each.status in DELIVERED for each in to_this_target)
            return Standing.REPLACED if there or (coming and not newest.revoked) else Standing.SUPERSEDED
        if version.revoked:
            return Standing.REVOKED
        if version.withdraws and effect.to.guarantee is Guarantee.PLAIN and not self._has_anything(to_this_target):
            return Standing.POINTLESS
        changing = self._scope.change_open and not version.withdraws
        stopped = self._stopped is not None and self._stopped(version, effect.target)
        return Standing.HELD if changing or stopped else Standing.CURRENT

    def apply(self, effect: Effect, cause: Cause, **changes: Any) -> Effect:
        status = TRANSITIONS[effect.status, cause]
        if status is Status.UNKNOWN:
            changes |= {"doubted": True, "reached": True}
        self.log(replace(effect, status=status), cause, changes.get("detail", ""))
        return self.store(replace(effect, status=status, **_CONSEQUENCES.get(cause, {}) | changes))

    def arrive(self, effect: Effect, cause: Cause, detail: str, *, read_back: bool = False) -> Effect:
        """The part in hand has arrived, or with `Cause.FOUND` all of them have."""
        arrived = {"detail": detail, "reached": True, "parts_arrived": (*effect.parts_arrived, effect.part)}
        if cause is not Cause.FOUND and (rest := effect.parts_to_go[1:]):
            return self.apply(effect, Cause.PART_ARRIVED, **arrived, parts_to_go=rest)
        if (kept := self.version(effect.version).restores) is not None:
            for earlier in self.effects():
                undone = earlier.target == effect.target and kept < earlier.version < effect.version
                if undone and (earlier.status, Cause.UNDONE) in TRANSITIONS:
                    self.apply(earlier, Cause.UNDONE, detail=f"undone by version {effect.version}")
        return self.apply(effect, cause, **arrived, looked_up=not read_back)

    def store(self, effect: Effect) -> Effect:
        return rows.store_effect(self._db, effect)

    def log(self, effect: Effect, cause: Cause, detail: str) -> None:
        rows.add_to_log(self._db, effect.key, rows.LogEntry(cause, effect.status, detail, self._scope.now))

    def _has_anything(self, effects: list[Effect]) -> bool:
        """Whether the last thing that a target may have been given was anything but a withdrawal that it took."""
        last = next((each for each in reversed(effects) if each.may_have_arrived), None)
        return last is not None and not (last.status in DELIVERED and self.version(last.version).withdraws)


def _public(versions: dict[int, Version], effects: list[Effect]) -> list[Version]:
    arrived = {effect.version for effect in effects if effect.may_have_arrived}
    return [each for each in versions.values() if not each.revoked or each.number in arrived]


_FRESH_BUDGET = {"tries": 0, "not_before": None}
_CONSEQUENCES: dict[Cause, dict[str, Any]] = {
    Cause.CLAIMED: {"looked_up": False, "resend_granted": False, "not_before": None},
    Cause.DEADLINE: {"detail": "the sender never reported back"},
    Cause.LOOK_UP: {"looked_up": False},
    Cause.NOTHING_TO_UNDO: {"detail": "it has nothing to withdraw"},
    Cause.PART_ARRIVED: _FRESH_BUDGET | {"doubted": False},
    Cause.REINSTATED: _FRESH_BUDGET,
    Cause.REINSTATED_IN_DOUBT: _FRESH_BUDGET,
    # Every part that was left may have gone too, so they are in doubt together.
    Cause.FORGOTTEN: _FRESH_BUDGET | {"looked_up": False, "resend_granted": False, "parts_to_go": WHOLE},
    Cause.SAID_RESEND: {"resend_granted": True},
    Cause.RETRIED: _FRESH_BUDGET,
    Cause.REPUBLISHED: _FRESH_BUDGET | {"doubted": False, "parts_arrived": ()},
}
