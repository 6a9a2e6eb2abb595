"""Pages that only send their reader on."""

import re
from collections.abc import Callable

from lxml import etree

from activities.web.pages import place_of
from activities.web.text import web_link
from briefing.news import Page

LONGEST_BRIEF_DELAY = 10
"""Seconds. Nobody is meant to read a page that leaves so soon."""

# As the HTML standard reads it: a delay, and then an address, with or without `url=` and quotes.
_REFRESH = re.compile(r"\s*(\d{0,9})[\d.]*[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.*))", re.I | re.DOTALL)
_SCRIPT = re.compile(r"""location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["'](https?:[^"']+)["']\s*(?:[;)}]|$)""")
# A larger page has scripts for much else, such as sending old browsers away.
_LONGEST_SCRIPTED_WRAPPER = 4_000


def wrapped_link(
    header: str | None, page: Page, tree: etree._Element, base: str, has_article: Callable[[], bool]
) -> str | None:
    """Where a refresh or a one-line script leads. `header` is the reply's Refresh header."""
    refreshes = [(header, False)] if header else []
    for meta in tree.iter("meta"):
        if meta.get("http-equiv", "").strip().lower() == "refresh":
            refreshes.append((meta.get("content", ""), next(meta.iterancestors("noscript"), None) is not None))
    for content, only_without_scripts in refreshes:
        if not (refresh := _REFRESH.match(content)):
            continue
        delay, *spellings = refresh.groups("")
        if not (target := _elsewhere(page, base, "".join(spellings))):
            continue
        if int(delay or 0) <= LONGEST_BRIEF_DELAY and not only_without_scripts:
            return target
        # A page that reloads itself often adds a parameter, to get past caches.
        if place_of(target)[:2] != place_of(page.url)[:2] and not has_article():
            return target
    if len(page.html) <= _LONGEST_SCRIPTED_WRAPPER:
        scripts = "\n".join(script.text or "" for script in tree.iter("script"))
        if (found := _SCRIPT.search(scripts.strip())) and not has_article():
            return _elsewhere(page, base, found[1].replace("\\/", "/"))
    return None


def _elsewhere(page: Page, base: str, href: str) -> str | None:
    target = web_link(base, href)
    return target if target and target != page.url else None
