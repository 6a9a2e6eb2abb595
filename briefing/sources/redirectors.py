"""Links that hold the address that they lead to."""

import binascii
import re
from base64 import urlsafe_b64decode
from urllib.parse import parse_qsl, unquote, urlsplit

# Not `ref`, `source` or `via`, which say where a reader came from.
_NAMES_A_TARGET = re.compile(r"[uq]|to|out|uddg|.*(url|uri|link|target|dest|destination|goto|redirect(_?to)?)", re.I)
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_ADDRESS_IN_PATH = re.compile(r"[/*](https?(?:://|%3A%2F%2F).+)", re.IGNORECASE)
_GOOGLE_NEWS_PATH = re.compile(r"/(?:articles|read)/(C[AB][\w-]{10,})$", re.ASCII)
# A protocol buffer: field 1 is a kind, and field 4 a string, which comes after its length of one or two bytes.
_GOOGLE_NEWS_ID = re.compile(rb"\x08.\x22([\x80-\xff]?)([\x00-\x7f])(.+)", re.DOTALL)


def held_address(link: str) -> str | None:
    """What a redirector would send a reader to. An article's own address may hold one too, so ask the site first."""
    parts = urlsplit(link)
    named = [value for name, value in parse_qsl(parts.query) if _NAMES_A_TARGET.fullmatch(name)]
    in_path = [found if "://" in found else unquote(found) for found in _ADDRESS_IN_PATH.findall(parts.path)]
    return next(filter(_WEB_ADDRESS.match, (*named, parts.query, *in_path)), None)


def google_news_address(link: str) -> str | None:
    """Until July 2024, the id in a link of Google News was the article's address in base64."""
    held = _in_google_news_id(link)
    return held if held and _WEB_ADDRESS.match(held) else None


def is_sealed(link: str) -> bool:
    """Whether it is a later link of Google News, whose id only Google's private API turns into an address."""
    return _in_google_news_id(link) is not None and google_news_address(link) is None


def _in_google_news_id(link: str) -> str | None:
    if not (path := _GOOGLE_NEWS_PATH.search(urlsplit(link).path)):
        return None
    try:
        fields = _GOOGLE_NEWS_ID.match(urlsafe_b64decode(f"{path[1]}=="))
    except binascii.Error:
        return None
    if not fields:
        return None
    low, high, rest = fields.groups()
    length = (low[0] & 0x7F) + (high[0] << 7) if low else high[0]
    return rest[:length].decode(errors="replace")
