"""The content-addressed value store. Workflows pass references, and the values stay here."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from threading import Lock
from typing import Any, TypeVar, cast, get_args, get_origin

from cachetools import LRUCache, cached
from isal import isal_zlib
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python
from sqlalchemy import bindparam, select

from briefing.phrases import Phrase, from_code, with_codes
from briefing.record import Record, Ref
from briefing.run.state import RunState, StateSlot
from settle import canonical_json
from settle.sql import insert_into
from store.database import Transaction, in_batches
from store.tables import pruned_pages, values

T = TypeVar("T")

_CODES = b"\0"
"""In a body, the codes of the value's phrases follow this. Its reference is of the English alone."""
_BYTES_KEPT_UNPACKED = 12 * 2**20
"""Of JSON. The objects take several times as much."""
_BODIES = select(values.c.ref, values.c.body).where(values.c.ref.in_(bindparam("refs")))


class DamagedValue(Exception):
    """A stored value is missing, or is not what its reference says."""


class Pruned(DamagedValue):
    """Retention has taken a page's HTML. Nothing else is ever pruned."""

    def __init__(self, ref: Ref, article: Ref | None) -> None:
        super().__init__(Phrase("the stored page {ref} was pruned by the policy's retention", ref))
        self.article = article
        """What had been read from the page, if anything."""


@dataclass(frozen=True)
class Packed:
    ref: Ref
    body: bytes


def pack(value: object) -> Packed:
    """Slow for a large value, so do it before taking a lock."""
    phrases: set[Phrase] = set()

    def as_english(phrase: Phrase) -> str:
        phrases.add(phrase)
        return phrase

    canonical = canonical_json(to_jsonable_python(value, context=as_english))
    return _packed(canonical, _CODES + json.dumps(with_codes(sorted(phrases))).encode() if phrases else b"")


def _packed(canonical: bytes, codes: bytes = b"") -> Packed:
    # The format is zlib's, and as small as its level 1 in a quarter of the time.
    return Packed(sha256(canonical).hexdigest(), isal_zlib.compress(canonical + codes, 1))


def save(tx: Transaction, packed: Iterable[Packed]) -> None:
    # In one order, so that two writers of the same values cannot deadlock.
    rows = [{"ref": each.ref, "body": each.body, "stored_at": tx.now} for each in sorted(packed, key=lambda p: p.ref)]
    if rows:
        tx.db.execute(insert_into(tx.db, values).on_conflict_do_nothing(), rows)


def keep(tx: Transaction, value: object) -> Ref:
    """For a small value."""
    packed = pack(value)
    save(tx, [packed])
    return packed.ref


def keep_json(tx: Transaction, canonical: str) -> Ref:
    """For a value that is already in its RFC 8785 form."""
    packed = _packed(canonical.encode())
    save(tx, [packed])
    return packed.ref


def load_json(tx: Transaction, ref: Ref) -> str:
    return _verified(ref, tx.db.scalar(select(values.c.body).where(values.c.ref == ref)))[0].decode()


def verify_all(tx: Transaction) -> None:
    with tx.db.execute(select(values).execution_options(yield_per=100)) as rows:
        for row in rows:
            _verified(row.ref, row.body)


def bodies_of(tx: Transaction, refs: Sequence[Ref]) -> dict[Ref, bytes]:
    """Of those that are stored, still packed."""
    return {row.ref: row.body for some in in_batches(refs) for row in tx.db.execute(_BODIES, {"refs": some})}


def unpack(ref: Ref, body: bytes | None, kind: type[T]) -> T:
    """A record may be the very one that another caller has, which is safe as records never change."""
    value, _ = (_kept_unpacked if _is_of_records(kind) else _unpacked)(ref, body, kind)
    return cast(T, value)


def _unpacked(ref: Ref, body: bytes | None, kind: Any) -> tuple[object, int]:
    canonical, codes = _verified(ref, body)
    phrases = {each: each for each in json.loads(codes, object_hook=from_code)} if codes else None
    return _adapter(kind).validate_json(canonical, context=phrases), len(canonical) + len(codes)


# Node after node reads the same articles and events, as does each revision and each visit to a review.
_kept_unpacked = cached(LRUCache(_BYTES_KEPT_UNPACKED, getsizeof=lambda made: made[1]), lock=Lock())(_unpacked)


def _is_of_records(kind: Any) -> bool:
    each = get_args(kind)[0] if get_origin(kind) is tuple else kind
    return isinstance(each, type) and issubclass(each, Record)


def load_all(tx: Transaction, refs: Sequence[Ref], kind: type[T]) -> list[T]:
    bodies = bodies_of(tx, refs)
    for missing in (ref for ref in refs if ref not in bodies):
        if pruned := tx.db.execute(select(pruned_pages).where(pruned_pages.c.ref == missing)).first():
            raise Pruned(missing, pruned.article)
    return [unpack(ref, bodies.get(ref), kind) for ref in refs]


def load(tx: Transaction, ref: Ref, kind: type[T]) -> T:
    return load_all(tx, [ref], kind)[0]


def load_by_key(tx: Transaction, refs: dict[str, Ref], kind: type[T]) -> dict[str, T]:
    return dict(zip(refs, load_all(tx, list(refs.values()), kind), strict=True))


def load_slot(tx: Transaction, state: RunState, slot: StateSlot[T]) -> T:
    value: T = load(tx, state.values[slot.name], slot.type)
    return value


def load_slot_if_written(tx: Transaction, state: RunState, slot: StateSlot[T]) -> T | None:
    return load_slot(tx, state, slot) if slot.name in state.values else None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _verified(ref: Ref, body: bytes | None) -> tuple[bytes, bytes]:
    if body is None:
        raise DamagedValue(Phrase("the stored value {ref} is missing", ref))
    try:
        canonical, _, codes = zlib.decompress(body).partition(_CODES)
    except zlib.error as error:
        raise DamagedValue(Phrase("the stored value {ref} is damaged: {error}", ref, error)) from None
    if sha256(canonical).hexdigest() != ref:
        raise DamagedValue(Phrase("the stored value {ref} does not match its hash", ref))
    return canonical, codes
