"""Each delivery's recipients, the addresses that it reached, its key's lifetime, and the clock that timed it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_DELIVERED = ("COMMITTED", "VERIFIED", "COMPENSATED")


def upgrade() -> None:
    for name, empty in {"recipients": "{}", "recipients_reached": "[]", "setbacks": "{}", "held_at": "[]"}.items():
        op.add_column("settle_effects", sa.Column(name, sa.JSON(), nullable=False, server_default=empty))
    op.add_column("settle_effects", sa.Column("address", sa.JSON()))
    op.add_column("settle_effects", sa.Column("key_expires", sa.DateTime(timezone=True)))
    op.add_column("settle_effects", sa.Column("written_at", sa.DateTime(timezone=True)))
    op.execute(
        "UPDATE settle_effects SET written_at = "
        "(SELECT max(at) FROM settle_effect_log WHERE settle_effect_log.key = settle_effects.key)"
    )
    _note_addresses(op.get_bind())


def _note_addresses(db: sa.Connection) -> None:
    """From the stored settings. What a variable held then is not known, so there is no digest."""
    metadata = sa.MetaData()
    effects, versions, log = (
        sa.Table(f"settle_{name}", metadata, autoload_with=db) for name in ("effects", "versions", "effect_log")
    )
    reached = sa.select(effects, versions.c.destinations, versions.c.restores).join(versions).where(effects.c.reached)
    withdrawn: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for effect in db.execute(reached.order_by(effects.c.version.desc())).all():
        cleared = withdrawn[effect.scope, effect.target]
        if effect.restores == 0:
            if effect.status in _DELIVERED:
                cleared.append(effect.destination["settings"])
            continue
        places = [effect.destination]
        frozen = [to for to in effect.destinations if to["target"] == effect.target and to != effect.destination]
        entries = sa.select(log).where(log.c.key == effect.key).order_by(log.c.id)
        if frozen and _reached_before_it_was_mended(db.execute(entries).all()):
            places = frozen + places
        held_at = [{"to": to, "digest": ""} for to in places if to["settings"] not in cleared]
        db.execute(sa.update(effects).where(effects.c.key == effect.key).values(held_at=held_at))


def _reached_before_it_was_mended(entries: Iterable[sa.Row[Any]]) -> bool:
    for entry in entries:
        if entry.cause == "republished" or entry.detail.endswith("with new settings"):
            break
        if entry.cause == "part_arrived" or entry.status in ("UNKNOWN", *_DELIVERED):
            return True
    return False
