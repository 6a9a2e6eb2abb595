"""What a fetch returns, and how much it may hold. It is apart from the client so that parsers load no network code."""

import zlib
from dataclasses import dataclass, field
from datetime import datetime

import brotli  # type: ignore[import-untyped]
from w3lib.encoding import html_to_unicode

from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase

MAX_FEED_BYTES = 32 * 2**20
MAX_PAGE_BYTES = 16 * 2**20
MAX_ENTRIES = 50_000
"""As many as the sitemap protocol allows in one file."""
MAX_SOURCE_TAGS = 2_000_000
MAX_SOURCE_REFERENCES = 5_000_000
MAX_PAGE_TAGS = 200_000
MAX_COMPRESSIONS = 2
"""A proxy sometimes compresses what the server has compressed already."""

_WESTERN = "https://example.uk/"
"""The library's hint to an encoding that is not declared. With none, it takes an English £ for a Polish Ł."""


@dataclass(frozen=True)
class Response:
    url: str
    """After redirects, and without credentials."""
    content_type: str
    """The whole header, with its charset, or "" if there was none."""
    body: bytes = field(repr=False)
    fetched_at: datetime
    etag: str | None = None
    last_modified: str | None = None
    not_modified: bool = False
    """The server answered the validators that it was sent with 304, so there is no body."""
    moved_to: str | None = None
    """As far as permanent redirects alone led from the address that was asked for."""
    asked_for: str = field(default="", repr=False)
    """With its password, so it is never stored."""
    refresh: str | None = None
    """The Refresh header, which sends a browser on as a meta refresh does."""

    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body, url=_WESTERN)[1]


class Barred(StepError):
    """The page is there, but is not for this reader."""


class Gone(StepError):
    """The server says that there is no such page, with 404 or 410."""


def refused(detail: str) -> StepError:
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)


def unavailable(detail: str) -> StepError:
    """Unlike `refused`, it may pass."""
    return StepError(ErrorClass.TRANSIENT_IO, detail)


def decompressed(body: bytes, content_encoding: str, max_bytes: int) -> bytes:
    """A name that is no compression is ignored, as browsers do: servers send "none" and "utf-8"."""
    names = [name.strip() for name in content_encoding.lower().split(",")]
    if unknown := next((name for name in names if name in ("zstd", "compress", "x-compress")), None):
        raise refused(Phrase("the reply is compressed with {encoding}, which was not asked for", unknown))
    decoders = {"gzip": inflated, "x-gzip": inflated, "deflate": inflated, "br": _from_brotli}
    layers = [decoders[name] for name in names if name in decoders]
    _check(len(layers), MAX_COMPRESSIONS, Phrase("layers of compression"))
    for decode in reversed(layers):
        body = decode(body, max_bytes)
    return body


def inflated(body: bytes, max_bytes: int) -> bytes:
    """httpx's own decoders cannot be told where to stop."""
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32 takes either header, gzip's or zlib's.
    try:
        body = inflater.decompress(body, max_bytes + 1)
    except zlib.error as error:
        raise _not_compressed() from error
    return _whole(body, inflater.eof, max_bytes)


def _from_brotli(body: bytes, max_bytes: int) -> bytes:
    decompressor = brotli.Decompressor()
    try:
        body = decompressor.process(body, output_buffer_limit=max_bytes + 1)
    except brotli.error as error:
        raise _not_compressed() from error
    return _whole(body, decompressor.is_finished(), max_bytes)


def _not_compressed() -> StepError:
    return refused(Phrase("the reply says that it is compressed, but cannot be decompressed"))


def _whole(body: bytes, finished: bool, max_bytes: int) -> bytes:
    check_size(len(body), max_bytes)
    if not finished:
        raise unavailable(Phrase("the reply was cut short"))
    return body


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise refused(Phrase("the reply is larger than the limit of {most:,} bytes", max_bytes))


def check_source(body: bytes) -> None:
    _check(sum(map(body.count, b"<{[")), MAX_SOURCE_TAGS, Phrase("tags and brackets"))
    _check(body.count(b"&"), MAX_SOURCE_REFERENCES, Phrase("character references"))


def check_page(body: bytes) -> None:
    _check(body.count(b"<"), MAX_PAGE_TAGS, "tags")


def check_entries(found: int) -> None:
    _check(found, MAX_ENTRIES, "entries")


def _check(found: int, most: int, things: str) -> None:
    if found > most:
        raise refused(Phrase("it has {found:,} {things}, and the limit is {most:,}", found, things, most))
