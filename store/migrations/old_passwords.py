"""Part of migration 0011: takes the passwords of sources' addresses out of the rows that name a source.

Stored values cannot change, as their digests name them. Their records drop a password when they are loaded.
"""

import json
import zlib

import sqlalchemy as sa

from briefing.passwords import without_passwords

_SOURCES = sa.table(
    "domain_sources",
    *map(sa.column, ("domain", "url", "last_seen", "moved_to", "warnings")),
    sa.column("listing", sa.LargeBinary),
)


def remove(db: sa.Connection) -> None:
    _rename_sources(db)
    for table, column in (("dead_letters", "subject"), ("notices", "subject"), ("held_over_items", "item")):
        _clean_json(db, table, column)


def _rename_sources(db: sa.Connection) -> None:
    """Where a password was changed there is a row for each, and the one that was read last is kept."""
    kept = set()
    newest_first = sa.select(_SOURCES.c.domain, _SOURCES.c.url).order_by(_SOURCES.c.last_seen.desc())
    renamed = []
    for domain, url in db.execute(newest_first).all():
        this, public = (_SOURCES.c.domain == domain) & (_SOURCES.c.url == url), without_passwords(url)
        if (domain, public) in kept:
            db.execute(sa.delete(_SOURCES).where(this))
        elif public != url:
            renamed.append((this, url, public))
        kept.add((domain, public))
    for this, url, public in renamed:
        listing = _with_source_renamed(db.scalar(sa.select(_SOURCES.c.listing).where(this)), url, public)
        # Where it had moved to may have the password too. The next read works out the warnings again.
        db.execute(sa.update(_SOURCES).where(this).values(url=public, listing=listing, moved_to=None, warnings=None))


def _with_source_renamed(listing: bytes | None, url: str, public: str) -> bytes | None:
    old, new = (json.dumps(each, ensure_ascii=False).encode() for each in (url, public))
    try:
        return zlib.compress(zlib.decompress(listing).replace(old, new), 1) if listing else None
    except zlib.error:
        return None  # The next read replaces it.


def _clean_json(db: sa.Connection, table_name: str, column_name: str) -> None:
    """The column holds a text, or an item with its `source`."""
    table = sa.table(table_name, column := sa.column(column_name, sa.JSON))
    as_text = sa.cast(column, sa.Text)
    for stored in db.scalars(sa.select(as_text).select_from(table).distinct()).all():
        old = json.loads(stored)
        new = old | {"source": without_passwords(old["source"])} if isinstance(old, dict) else without_passwords(old)
        if new != old:
            db.execute(sa.update(table).where(as_text == stored).values({column_name: new}))
