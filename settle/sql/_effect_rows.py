"""Versions and effects as rows, and the questions about them that need no lock."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, exists, insert, select, update

from settle.effects import UNRESOLVED, Address, Cause, Destination, Effect, Guarantee, Setback, Status, Version
from settle.sql.tables import effect_log, effects, insert_into, versions

# Built once, because building a statement costs several times as much as running it.
_VERSIONS_IN = select(versions).where(versions.c.scope == bindparam("wanted")).order_by(versions.c.number)
_EFFECTS_IN = select(effects).where(effects.c.scope == bindparam("wanted"))
_EFFECTS_TO = _EFFECTS_IN.where(effects.c.target == bindparam("to"))
_EFFECT = select(effects).where(effects.c.key == bindparam("wanted"))
_STORE_EFFECT = update(effects).where(effects.c.key == bindparam("wanted"))
_ADD_TO_LOG = insert(effect_log)
_FIELDS = [each.name for each in fields(Effect)]


@dataclass(frozen=True)
class LogEntry:
    cause: Cause
    status: Status
    detail: str
    at: datetime


def versions_in(db: Connection, scope: str) -> list[Version]:
    rows = db.execute(_VERSIONS_IN, {"wanted": scope})
    return [replace(Version(**row._asdict()), destinations=tuple(map(_destination, row.destinations))) for row in rows]


def effects_in(db: Connection, scope: str) -> list[Effect]:
    return _effects(db.execute(_EFFECTS_IN, {"wanted": scope}))


def effects_to(db: Connection, scope: str, target: str) -> list[Effect]:
    return _effects(db.execute(_EFFECTS_TO, {"wanted": scope, "to": target}))


def find_effect(db: Connection, key: str) -> Effect | None:
    return next(iter(_effects(db.execute(_EFFECT, {"wanted": key}))), None)


def unfinished_effects(db: Connection) -> list[Effect]:
    """Across all scopes, the effects that wait for a sender or for a person."""
    unfinished = effects.c.status.in_([Status.PLANNED, Status.FAILED, *UNRESOLVED])
    return _effects(db.execute(select(effects).where(unfinished)))


def log_of(db: Connection, key: str) -> list[LogEntry]:
    rows = db.execute(select(effect_log).where(effect_log.c.key == key).order_by(effect_log.c.id))
    return [LogEntry(Cause(row.cause), Status(row.status), row.detail, row.at) for row in rows]


def may_have_arrived(scope: ColumnElement[str] | str, version: ColumnElement[int] | int) -> ColumnElement[bool]:
    """A condition for the host's own queries: something of the version may have reached a target."""
    arrived = effects.c.reached | (effects.c.status == Status.IN_FLIGHT)
    return exists().where(effects.c.scope == scope, effects.c.version == version, arrived)


def may_be_public(scope: ColumnElement[str] | str, version: ColumnElement[int] | int) -> ColumnElement[bool]:
    """As `may_have_arrived`, or the version can still be sent."""
    stands = exists().where(versions.c.scope == scope, versions.c.number == version, ~versions.c.revoked)
    return stands | may_have_arrived(scope, version)


def add_version(db: Connection, version: Version) -> Version:
    db.execute(insert(versions), asdict(version))
    return version


def mark_revoked(db: Connection, scope: str, number: int) -> None:
    db.execute(update(versions).where(versions.c.scope == scope, versions.c.number == number).values(revoked=True))


def add_effect(db: Connection, effect: Effect, by: str) -> None:
    """Does nothing if it is there already."""
    db.execute(insert_into(db, effects).on_conflict_do_nothing(), {"planned_by": by, **_row(effect)})


def store_effect(db: Connection, effect: Effect) -> Effect:
    db.execute(_STORE_EFFECT, {"wanted": effect.key, **_row(effect)})
    return effect


def add_to_log(db: Connection, key: str, entry: LogEntry) -> None:
    db.execute(_ADD_TO_LOG, {"key": key, **vars(entry)})


def _row(effect: Effect) -> dict[str, Any]:
    row = dict(vars(effect))
    row["address"] = effect.address and asdict(effect.address)
    row["held_at"] = [asdict(each) for each in effect.held_at]
    row["setbacks"] = {
        name: asdict(each) | {"not_before": each.not_before and each.not_before.isoformat()}
        for name, each in effect.setbacks.items()
    }
    return {"destination": vars(row.pop("to")), "target": effect.target, **row}


def _effects(rows: Iterable[Row[Any]]) -> list[Effect]:
    found = []
    for row in rows:
        typed: dict[str, Any] = row._asdict() | {"to": _destination(row.destination), "status": Status(row.status)}
        typed |= {name: tuple(typed[name]) for name in ("parts_arrived", "parts_to_go", "recipients_reached")}
        typed |= {"address": row.address and _address(row.address), "held_at": tuple(map(_address, row.held_at))}
        typed["setbacks"] = {name: _setback(each) for name, each in row.setbacks.items()}
        found.append(Effect(**{name: typed[name] for name in _FIELDS}))
    # Sorted here, because the two databases collate text differently.
    return sorted(found, key=lambda effect: (effect.scope, effect.version, effect.target))


def _setback(stored: dict[str, Any]) -> Setback:
    not_before = stored["not_before"] and datetime.fromisoformat(stored["not_before"])
    address = stored["address"] and _address(stored["address"])
    return Setback(Status(stored["status"]), stored["detail"], stored["tries"], not_before, address)


def _address(stored: dict[str, Any]) -> Address:
    return Address(_destination(stored["to"]), stored["digest"])


def _destination(stored: dict[str, Any]) -> Destination:
    typed: dict[str, Any] = {"guarantee": Guarantee(stored["guarantee"]), "later_rounds": tuple(stored["later_rounds"])}
    return Destination(**stored | typed)
