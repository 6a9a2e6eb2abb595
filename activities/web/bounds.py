"""How much a reply may hold. Its size alone does not bound the work: parsed, a tag takes a hundred times its bytes."""

from activities.web.response import refused

MAX_ENTRIES = 50_000
"""As many as the sitemap protocol allows in one file."""
MAX_SOURCE_TAGS = 2_000_000
MAX_SOURCE_REFERENCES = 5_000_000
MAX_PAGE_TAGS = 200_000


def check_source(body: bytes) -> None:
    _check(sum(map(body.count, b"<{[")), MAX_SOURCE_TAGS, "tags and brackets")
    _check(body.count(b"&"), MAX_SOURCE_REFERENCES, "character references")


def check_page(body: bytes) -> None:
    _check(body.count(b"<"), MAX_PAGE_TAGS, "tags")


def check_entries(found: int) -> None:
    _check(found, MAX_ENTRIES, "entries")


def _check(found: int, most: int, things: str) -> None:
    if found > most:
        raise refused(f"it has {found:,} {things}, and the limit is {most:,}")
