"""What a domain remembers of its sources: a row for each, with one bounded copy of what it listed."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from isal import isal_zlib
from pydantic import ValidationError
from sqlalchemy import Row, bindparam, func, select, update

from briefing.news import Item
from briefing.phrases import with_codes
from briefing.sources import Copy, SourceRead, SourceRecord
from settle.sql import insert_into
from store.database import Transaction
from store.delivery import dead_letters
from store.tables import sources

MAX_COPY_BYTES = 4 * 2**20
_NOTES_AT_ONCE = 8
_KEEP_UNUSED_COPY_FOR = timedelta(days=60)
_RECORD = [column for column in sources.c if column is not sources.c.listing]
_OF_A_VISIT = [column for column in _RECORD if column.name not in ("access_note", "access_noted_at")]


@dataclass(frozen=True)
class Note:
    """A visit, ready to be written."""

    record: SourceRecord
    listing: bytes | None


def source_records(tx: Transaction, domain: str) -> dict[str, SourceRecord]:
    return {row.url: _record(row) for row in tx.db.execute(select(*_RECORD).where(sources.c.domain == domain))}


def recall_source(tx: Transaction, domain: str, url: str) -> tuple[SourceRecord, Copy | None]:
    row = tx.db.execute(select(sources).filter_by(domain=domain, url=url)).first()
    if row is None:
        return SourceRecord(domain=domain, url=url), None
    try:
        return _record(row), Copy.model_validate_json(zlib.decompress(row.listing)) if row.listing else None
    except (zlib.error, ValidationError):
        return _record(row), None  # The next read replaces it.


def copy_sizes(tx: Transaction, domain: str) -> dict[str, int | None]:
    """In bytes, by the source's address."""
    sizes = select(sources.c.url, func.length(sources.c.listing).label("size")).filter_by(domain=domain)
    return {row.url: row.size for row in tx.db.execute(sizes)}


def prepare(visit: SourceRead) -> Note:
    """Slow for a large feed, so do it before taking a lock."""
    return Note(visit.record, _packed(visit.stored) if visit.stored and visit.changed else None)


def note_visits(tx: Transaction, notes: Iterable[Note]) -> None:
    """Only a later read replaces a row, so noting a visit again, or late, changes nothing.

    Give them in the order of their addresses, so that two dates of one domain cannot deadlock.
    """
    statement = insert_into(tx.db, sources)
    new = statement.excluded
    changes = {column.name: new[column.name] for column in _OF_A_VISIT if not column.primary_key}
    upsert = statement.on_conflict_do_update(
        index_elements=list(sources.primary_key),
        set_={**changes, "listing": func.coalesce(new.listing, sources.c.listing)},
        where=sources.c.last_seen < new.last_seen,
    )
    domains, rest = set[str](), iter(notes)
    while some := list(islice(rest, _NOTES_AT_ONCE)):
        rows = [
            {column.name: getattr(note.record, column.name) for column in _OF_A_VISIT}
            | note.record.model_dump(mode="json", include={"rolled_over"})
            | {"listing": note.listing}
            for note in some
        ]
        tx.db.execute(upsert, rows)
        domains.update(note.record.domain for note in some)
    for domain in domains:
        dead_letters.close_recovered(tx, domain)


def note_access(
    tx: Transaction, domain: str, notes: Mapping[str, str | None], at: datetime, errors: Mapping[str, str] | None = None
) -> None:
    """By source. Each of `errors` says why none of a source's articles could be read, and takes its note's place.

    Correcting an old edition goes through its pages again, which says nothing about today.
    """
    stored = {**notes, **{url: {"error": why} for url, why in (errors or {}).items()}}
    if not stored:
        return
    not_newer = sources.c.access_noted_at.is_(None) | (sources.c.access_noted_at <= at)
    statement = (
        update(sources)
        .where(sources.c.domain == domain, sources.c.url == bindparam("source"), not_newer)
        .values(access_note=bindparam("note"), access_noted_at=at)
    )
    tx.db.execute(statement, [{"source": url, "note": stored[url]} for url in sorted(stored)])


def drop_unused_copies(tx: Transaction, domain: str) -> None:
    """Those of sources that have left the policy."""
    unused = sources.c.last_seen < tx.now - _KEEP_UNUSED_COPY_FOR
    held = sources.c.listing.is_not(None)
    tx.db.execute(update(sources).where(sources.c.domain == domain, unused, held).values(listing=None))


def _record(row: Row[*tuple[object, ...]]) -> SourceRecord:
    known = {name: value for name, value in row._asdict().items() if value is not None}
    known["health"] = "error" if row.failures_in_a_row else "ok"
    if isinstance(row.access_note, dict):
        why = known.pop("access_note")["error"]
        if not row.failures_in_a_row:
            known |= {"health": "error", "last_error": why}
    return SourceRecord.model_validate(known)


def _packed(copy: Copy) -> bytes:
    """What is too large loses its full texts and then its later half, and can no longer stand in for the source."""
    most = max(len(copy.front.items), len(copy.departed))
    while len(packed := isal_zlib.compress(copy.model_dump_json(context=with_codes).encode(), 1)) > MAX_COPY_BYTES:
        if copy.shelf:  # It may fit without the shelf's index.
            return _packed(copy.with_items(copy.listing.items))
        copy = copy.with_items([_bare(item) for item in copy.front.items[:most]])
        departed = tuple(each.model_copy(update={"item": _bare(each.item)}) for each in copy.departed[:most])
        copy = copy.model_copy(update={"departed": departed, "validators": None})
        most //= 2
    return packed


def _bare(item: Item) -> Item:
    return item.model_copy(update={"text": ""})
