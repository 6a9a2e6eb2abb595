"""Part of migration 0011: takes the passwords of sources' addresses out of the rows that name a source.

Stored values cannot change, as their digests name them. Their records drop a password when they are loaded.
"""

import json
import zlib
from collections import defaultdict
from datetime import datetime, timedelta

import sqlalchemy as sa

from briefing.policy.passwords import public_forms, without_passwords

_SOURCES = sa.table(
    "domain_sources",
    *map(sa.column, ("domain", "url", "moved_to", "warnings")),
    sa.column("last_seen", sa.DateTime),
    sa.column("listing", sa.LargeBinary),
)
_BETWEEN_READS = timedelta(days=2)


def remove(db: sa.Connection) -> None:
    _rename_sources(db)
    for table, column in (("dead_letters", "subject"), ("notices", "subject"), ("held_over_items", "item")):
        _clean_json(db, table, column)


def _rename_sources(db: sa.Connection) -> None:
    alike: defaultdict[tuple[str, str], dict[str, datetime]] = defaultdict(dict)
    for domain, url, last_seen in db.execute(sa.select(_SOURCES.c.domain, _SOURCES.c.url, _SOURCES.c.last_seen)):
        alike[domain, without_passwords(url)][url] = last_seen
    for (domain, _), last_read in alike.items():
        # A row that is no longer read is from before a change of password. The others are accounts of their own.
        in_use = [url for url, at in last_read.items() if max(last_read.values()) - at < _BETWEEN_READS]
        of_domain = _SOURCES.c.domain == domain
        db.execute(sa.delete(_SOURCES).where(of_domain, _SOURCES.c.url.in_(last_read.keys() - in_use)))
        for url, public in public_forms(in_use).items():
            if public != url:
                this = of_domain & (_SOURCES.c.url == url)
                listing = _with_source_renamed(db.scalar(sa.select(_SOURCES.c.listing).where(this)), url, public)
                # Where it had moved to may have the password too. The next read works out the warnings again.
                renaming = sa.update(_SOURCES).values(url=public, listing=listing, moved_to=None, warnings=None)
                db.execute(renaming.where(this))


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
