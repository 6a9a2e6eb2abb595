"""What a page says of itself: its headline, and when it was first published."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from lxml import etree

from activities.sources.dates import parse_date
from activities.web.pages import LONGEST_TITLE
from activities.web.text import shortened, text_of
from briefing.editorial.text import terms

_DATE_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,100})"')
_NOT_LETTERS = re.compile(r"[\W_]+")
_MODIFIED = re.compile("modif|updat", re.IGNORECASE)
# htmldate tries these as a last resort. Sites also use them for when the page was built or cached.
_AMBIGUOUS_NAMES = {"meta", "timestamp", "gentime"}
_MOST_HEADINGS = 10
_MOST_DATES = 4
"""One that cannot be read takes long to give up on."""
_LONGEST_LABEL = 40


def letters_of(text: str) -> str:
    """What two printings of a headline have in common, whatever their spaces, arrows and signs of a link."""
    return _NOT_LETTERS.sub("", text.casefold())


def headline_of(tree: etree._Element, title: str) -> str:
    """The main heading, where it has most of the title's words. The first heading is often the site's name."""
    of_title = set(terms(title))
    headings = [shortened(text_of(heading), LONGEST_TITLE) for heading in tree.findall(".//h1")[:_MOST_HEADINGS]]
    best = max(headings, key=lambda heading: len(of_title.intersection(terms(heading))), default="")
    return best if 2 * len(of_title.intersection(terms(best))) > len(of_title) or not title else title


def published_of(tree: etree._Element) -> datetime | None:
    texts = islice(filter(None, _declared_dates(tree)), _MOST_DATES)
    dates = (parse_date(text, language=tree.get("lang", "")) for text in texts)
    return next(filter(None, dates), None)


def _declared_dates(tree: etree._Element) -> Iterator[str]:
    """htmldate knows the names. Its own search would go on to dates of modification and to copyright lines."""
    from htmldate.core import DATE_ATTRIBUTES  # Slow to load, and needed only in the pool's children.

    for meta in tree.iter("meta"):
        name = (meta.get("property") or meta.get("name") or "").lower()
        if name in DATE_ATTRIBUTES and name not in _AMBIGUOUS_NAMES:
            yield meta.get("content", "")
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        yield from _DATE_PUBLISHED.findall(script.text or "")
    # Teasers and comments have dates too, so the rest counts within the main article, or where it is the only date.
    articles = [each for each in tree.iter("article") if each.find(".//h1") is not None]
    scope = articles[0] if len(articles) == 1 else tree
    marked = [each for each in scope.iterfind(".//*[@itemprop='datePublished']") if not _is_aside(each)]
    times = [each for each in scope.iter("time") if not _is_aside(each)]
    for elements in (marked, times):
        if elements and (scope is not tree or len(set(map(_date_in, elements))) == 1) and _is_dateline(elements[0]):
            yield _date_in(elements[0])


def _is_aside(element: etree._Element) -> bool:
    return next(element.iterancestors("aside", "nav"), None) is not None


def _is_dateline(time: etree._Element) -> bool:
    """Whether it says when its text was published. A <time> in a sentence is the date of something else."""
    if time.get("itemprop") == "datePublished":
        return True
    line = time.getparent()
    words = "" if line is None else "".join([line.text or "", *(child.tail or "" for child in line)]).strip()
    marks = f"{time.get('class', '')} {time.get('itemprop', '')} {words}"
    return len(words) <= _LONGEST_LABEL and not _MODIFIED.search(marks)


def _date_in(element: etree._Element) -> str:
    return element.get("datetime") or element.get("content") or " ".join(element.itertext())
