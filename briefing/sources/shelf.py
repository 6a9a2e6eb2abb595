"""The older items of a long listing, kept packed, so that a read or an edition pays only for those that it needs."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from isal import isal_zlib

from briefing.news import Item
from briefing.record import Record
from briefing.sources.entries import EARLIEST_BELIEVABLE

LONG = 100
"""A listing with no more items than this is left as it is."""
RHYTHM_DATES = 20
"""So many of a source's newest dates show its rhythm. Their items stay off the shelf."""


class Shelved(NamedTuple):
    place: int
    """In the whole listing."""
    published: int
    stamp: str
    """What the parser knows its entry by, if the same entry would always give the same item."""
    json: bytes


class Shelf(Record):
    index: str
    """A line for each item, with its place, its date and its stamp."""
    packed: str

    @classmethod
    def of(cls, rows: Sequence[Shelved]) -> "Shelf":
        index = "\n".join(f"{row.place} {row.published} {row.stamp}" for row in rows)
        return cls(index=index, packed=b64encode(isal_zlib.compress(b"\n".join(row.json for row in rows), 1)).decode())

    def __len__(self) -> int:
        return self.index.count("\n") + 1

    def stamps(self) -> list[str]:
        return [stamp for line in self.index.split("\n") if (stamp := line.split(" ", 2)[2])]

    def rows(self) -> list[Shelved]:
        lines = (line.split(" ", 2) for line in self.index.split("\n"))
        bodies = isal_zlib.decompress(b64decode(self.packed)).split(b"\n")
        return [Shelved(int(at), int(time), stamp, body) for (at, time, stamp), body in zip(lines, bodies, strict=True)]


def unshelved(front: Sequence[Item], rows: Sequence[Shelved], wanted: Callable[[Shelved], bool]) -> tuple[Item, ...]:
    """All of `front` and the wanted ones of `rows`, in the listing's order."""
    at, others, items = {row.place: row for row in rows}, iter(front), []
    for place in range(len(front) + len(rows)):
        if (row := at.get(place)) is None:
            items.append(next(others))
        elif wanted(row):
            items.append(Item.model_validate_json(row.json))
    return tuple(items)


def shelved(
    items: Sequence[Item], stamps: Sequence[str], left_packed: Mapping[str, Shelved], now: datetime
) -> tuple[tuple[Item, ...], Shelf | None]:
    """A listing's front and its shelf. It has `stamps`, each of which is in `left_packed` or is the next item's.

    The front is the first item, the newest ones, and all whose date is missing or cannot be believed.
    """
    dates = sorted({item.published for item in items if item.published and item.published <= now})
    until = dates[-RHYTHM_DATES] if len(stamps) > LONG and len(dates) >= RHYTHM_DATES else EARLIEST_BELIEVABLE
    front, rows, others = [], [], iter(items)
    for place, stamp in enumerate(stamps):
        if row := left_packed.get(stamp):
            rows.append(row)
        elif (item := next(others)).published and place and EARLIEST_BELIEVABLE <= item.published < until:
            rows.append(Shelved(place, int(item.published.timestamp()), stamp, item.model_dump_json().encode()))
        else:
            front.append(item)
    return tuple(front), Shelf.of(rows) if rows else None
