"""When two addresses are one page, and two items one candidate."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache
from hashlib import sha256
from urllib.parse import SplitResult, urlsplit, urlunsplit

from w3lib.url import safe_url_string

from briefing.failure import BadInput
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.fields import web_address

MANY_STORIES = 3

_SHORTEST_TELLING_SUMMARY = 30
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ORIGIN = re.compile(r"https?://[a-z0-9.:-]+/")

# Only what never selects a page. General lists such as courlan's also drop `cid`, `uid`, `source` and
# `galleryId`, and a dropped name loses a story, where a kept tracker at worst shows one twice.
_TRACKER = re.compile(
    r"""
    (?: (?:utm|itm|mtm|hsa|oly|vero)_[^=]*
      | (?:at|ns|pk|ga)_(?:campaign|medium|source|content|term|kwd|mchannel|linkname|fee|custom\d)
      | (?:fb|g|d|tw|tt|y|ys)clid | msclkid | [gw]braid | igshid | srsltid | mc_[ce]id | mkt_tok | _hs(?:enc|mi)
      | _ga | _gl | xtor | wt[._]mc(?:_id)? | cmpid | ncid | ocid | smid | ref_src | guccounter | guce_referrer(?:_sig)?
      | spm | traffic_source | __twitter_impression
    ) (?:=.*)?
    | (?:ref|src|source|from|partner|via|cmp|mod|emc) = (?:rss|atom|feed|twitter|facebook|newsletter) (?:[-_].*|s?)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def canonical_url(url: str) -> str:
    """The one spelling of a page's address. Raises ValueError unless it is an absolute http(s) URL.

    Credentials are dropped, since canonical addresses are published.
    """
    parts = _split(url)
    parameters = [p for p in _plain_escapes(parts.query).split("&") if p and not _TRACKER.fullmatch(p)]
    # A bare parameter, as in `?/news/7&page=2`, may be read by its position.
    if all("=" in parameter for parameter in parameters):
        parameters.sort(key=lambda parameter: parameter.partition("=")[0])
    return urlunsplit((parts.scheme, _authority(parts), _plain_escapes(parts.path) or "/", "&".join(parameters), ""))


def anchored_url(url: str) -> str:
    """As `canonical_url`, but with its fragment, which may name one of several stories on the page."""
    fragment = _plain_escapes(_split(url).fragment) if "#" in url else ""
    return f"{canonical_url(url)}#{fragment}" if fragment else canonical_url(url)


def page_of(url: str) -> str:
    """An item's address without its fragment."""
    return url.partition("#")[0]


def typed_url(text: str, *, anchored: bool = False) -> str:
    """The canonical form of an address that a person gave."""
    try:
        return (anchored_url if anchored else canonical_url)(web_address(text.strip()))
    except ValueError as error:
        raise BadInput(str(error)) from None


def url_meant(text: str, keys: Container[str]) -> str:
    """A fragment names one of the stories of a page, if `keys` has it, or else only a place in an article."""
    url = typed_url(text, anchored=True)
    return url if url_key(url) in keys else page_of(url)


def host_of(url: str) -> str:
    """The lower-case host, with its port unless that is the default, and without `www.`."""
    origin = _ORIGIN.match(url)
    return _host_of(origin[0] if origin else url)


@lru_cache(maxsize=4_096)
def _host_of(origin: str) -> str:
    return _authority(_split(origin)).removeprefix("www.")


@lru_cache(maxsize=8_192)
def url_key(url: str) -> str:
    return _key("url", anchored_url(url))


def identity_keys(item: Item) -> tuple[str, ...]:
    """Items that share a key are one candidate. The first is its address."""
    keys, date, summary = [url_key(item.url)], item.published and item.published.isoformat(), item.summary.strip()
    if date and telling_summary(item):
        keys.append(_key("summary", item.source, date, item.summary))
    # Never a GUID alone: some feeds give the same one to each day's story.
    if item.guid and (date or summary):
        keys.append(_key("guid", item.source, item.guid, date or summary))
    if headline := headline_key(item):
        keys.append(headline)
    return tuple(keys)


def headline_key(item: Item) -> str | None:
    """Which story an address had, so that a later one under the same link can be told from it."""
    return _key("headline", item.url, item.title) if item.published and item.title and not item.secondhand else None


def telling_summary(item: Item) -> bool:
    """Whether it is long enough to tell one story from another, as "Read the full release" is not."""
    return len(item.summary) >= _SHORTEST_TELLING_SUMMARY


def shared_links(items: Iterable[Item]) -> dict[str, int]:
    """The links that many different stories have, and how many. Two titles may be one story and its correction."""
    titles: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        titles[item.url].add(item.title)
    return {url: len(each) for url, each in titles.items() if len(each) >= MANY_STORIES}


def same_site(one: str, other: str) -> bool:
    """Sibling hosts do not count: on a blog platform they are different publishers."""
    one, other = f".{host_of(one)}", f".{host_of(other)}"
    return one.endswith(other) or other.endswith(one)


def _key(*fields: str) -> str:
    return sha256("\0".join(fields).encode()).hexdigest()


def _split(url: str) -> SplitResult:
    parts = urlsplit(safe_url_string(url))
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[a-z0-9_.:-]+", parts.hostname or ""):
        raise ValueError(Phrase("{url!r} is not an http or https address", url))
    return parts


def _authority(parts: SplitResult) -> str:
    host = f"[{parts.hostname}]" if ":" in str(parts.hostname) else str(parts.hostname)
    return host if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{host}:{parts.port}"


def _plain_escapes(text: str) -> str:
    return re.sub(r"%[0-9a-fA-F]{2}", lambda escape: escape[0].upper(), text).replace("%7E", "~")
