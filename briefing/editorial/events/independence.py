"""How many of an event's articles are reports of their own, and not one publisher again or one text again."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from courlan import extract_domain

from briefing.editorial.text import is_unspaced, terms
from briefing.editorial.text.profiles import BODY_CHARACTERS, EVENTS_KEPT, TITLE_CHARACTERS, body_of
from briefing.editorial.text.words import word_set
from briefing.news import Article
from briefing.sources.identity import host_of

COPIED_SHARE = 0.5
"""Of an article's runs of terms. Reports that only quote the same statement share fewer."""
_RUN = {False: 4, True: 8}
"""Terms in a run, by whether the script is unspaced: about six words either way."""

_PLATFORMS = word_set(
    "bearblog.dev beehiiv.com blogspot.com ghost.io github.io gitlab.io medium.com netlify.app pages.dev pixnet.net "
    "substack.com tumblr.com vercel.app wordpress.com"
)
"""Where each subdomain is somebody else's. courlan knows only the registries' suffixes."""


def publisher_of(url: str) -> str:
    """The registered domain, so that news.example.co.uk and sport.example.co.uk are one."""
    return _publisher_at(host_of(url))


@lru_cache(maxsize=4096)
def _publisher_at(host: str) -> str:
    try:
        ip_address(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        domain = extract_domain(f"http://{host}/")
        return domain if domain and domain not in _PLATFORMS else host
    return host


def originals(urls: Iterable[str], articles: Mapping[str, Article]) -> dict[str, str]:
    """For each article, the longest one whose text it repeats, which may be itself."""
    longest_first = sorted(set(urls), key=lambda url: (-len(articles[url].text), url))
    if len(longest_first) == 1:
        return {url: url for url in longest_first}
    # Each outlet writes its own headline over an agency's text.
    texts = (
        body_of(each)[:BODY_CHARACTERS] or each.title[:TITLE_CHARACTERS]
        for each in map(articles.__getitem__, longest_first)
    )
    return dict(_originals(*zip(longest_first, texts, strict=True)))


@lru_cache(maxsize=EVENTS_KEPT)
def _originals(*texts: tuple[str, str]) -> dict[str, str]:
    original: dict[str, str] = {}
    first_in: dict[tuple[str, ...], str] = {}
    for url, text in texts:
        runs = _runs(text)
        shared = Counter(first_in[run] for run in runs if run in first_in)
        copied = runs and shared.total() >= COPIED_SHARE * len(runs)
        original[url] = max(sorted(shared), key=shared.__getitem__) if copied else url
        for run in runs:
            first_in.setdefault(run, original[url])
    return original


def independent(original: Mapping[str, str], weight_of: Mapping[str, float] = {}) -> list[str]:
    """Articles of which no two have a publisher or a text in common, given `originals`. Heavier ones are preferred."""
    publisher = {url: publisher_of(url) for url in original}
    carried = {(publisher[url], text) for url, text in original.items()}
    texts_at, carriers_of = Counter(at for at, _ in carried), Counter(text for _, text in carried)

    # A publisher with a report of its own leaves the agency's to one that has no other.
    def precedence(url: str) -> tuple[float, int, int, str]:
        return -weight_of.get(url, 1.0), carriers_of[original[url]], texts_at[publisher[url]], url

    found, publishers, texts = [], set(), set()
    for url in sorted(original, key=precedence):
        if publisher[url] not in publishers and original[url] not in texts:
            found.append(url)
            publishers.add(publisher[url])
            texts.add(original[url])
    return found


def independent_reports(urls: Iterable[str], articles: Mapping[str, Article]) -> int:
    """Syndicated copies count once, and so do all of one publisher's articles."""
    return len(independent(originals(urls, articles)))


def _runs(text: str) -> set[tuple[str, ...]]:
    found, length = terms(text), _RUN[is_unspaced(text)]
    return {tuple(found[at : at + length]) for at in range(max(1, len(found) - length + 1))} - {()}
