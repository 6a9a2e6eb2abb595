"""What a page says of itself: its headline, and when it was first published."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from urllib.parse import urlsplit

from lxml import etree

from activities.sources.date_orders import NUMERIC_DATE
from activities.sources.dates import parse_date
from activities.web.pages import LONGEST_TITLE
from activities.web.text import shortened, text_of
from activities.web.text.visible import lines_in
from briefing.editorial.text import terms
from briefing.editorial.text.prose import has_stop
from briefing.news import Page
from briefing.sources.passages import is_a_headline
from briefing.sources.walls import size

_DATE_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,100})"')
_NOT_LETTERS = re.compile(r"[\W_]+")
_MODIFIED = re.compile("modif|updat|review|a[ck]tuali[sz]|atualiz|à jour|更新|修改", re.IGNORECASE)
_MARKED_AS_PUBLISHED = etree.XPath(".//*[@itemprop='datePublished'] | .//abbr[@class='published']")
_NO_STORY = re.compile("WebSite|Comment|Answer|Object|Book|Movie")
# A year, a month and a day in any order. dateparser decides whether a word is a month.
_DAY = re.compile(
    r"(?<!\d)(?:\d{3,4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?(?:\.|st|nd|rd|th|er)? (?:de )?[^\W\d]{3,12}\.?,? (?:de )?\d{4}"
    r"|[A-Z][A-Za-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})(?!\d)"
)
_DAY_IN_PATH = re.compile(r"/(20\d\d[/-][01]\d[/-][0-3]\d)(?!\d)")
# htmldate tries these as a last resort. Sites also use them for when the page was built or cached.
_AMBIGUOUS_NAMES = {"meta", "timestamp", "gentime"}
_MOST_HEADINGS = 10
_MOST_ELEMENTS = 30
_MOST_DATES = 4
"""One that cannot be read takes long to give up on."""
_LONGEST_LABEL = 40
_LONGEST_DATELINE, _LONGEST_STANDFIRST = 20, 45
"""In words."""
_MOST_LINES_ABOVE_THE_TEXT = 12


def letters_of(text: str) -> str:
    """What two printings of a headline have in common, whatever their spaces, arrows and signs of a link."""
    return _NOT_LETTERS.sub("", text.casefold())


def headline_of(tree: etree._Element, title: str) -> str:
    """The main heading, where it has most of the title's words. The first heading is often the site's name."""
    of_title = set(terms(title))
    headings = [shortened(text_of(heading), LONGEST_TITLE) for heading in tree.findall(".//h1")[:_MOST_HEADINGS]]
    best = max(headings, key=lambda heading: len(of_title.intersection(terms(heading))), default="")
    return best if 2 * len(of_title.intersection(terms(best))) > len(of_title) or not title else title


def published_of(tree: etree._Element, page: Page) -> datetime | None:
    """`page` has its headline."""
    found = chain(_declared_dates(tree), _datelines(tree, page.headline), _DAY_IN_PATH.findall(urlsplit(page.url).path))
    # With the time of the read, 03/02/2019 is old in either order. But so would be any text with a year in it.
    dates = (
        parse_date(text, language=tree.get("lang", ""), now=page.fetched_at if NUMERIC_DATE.search(text) else None)
        for text in islice(filter(None, found), _MOST_DATES)
    )
    return next(filter(None, dates), None)


def _declared_dates(tree: etree._Element) -> Iterator[str]:
    """htmldate knows the names. Its own search would go on to dates of modification and to copyright lines."""
    from htmldate.core import DATE_ATTRIBUTES  # Slow to load, and needed only in the pool's children.

    for meta in tree.iter("meta"):
        name = (meta.get("property") or meta.get("name") or "").lower()
        if not name and next(meta.iterancestors("head"), None) is not None:  # In the body it may be a teaser's.
            name = meta.get("itemprop", "").lower()
        if (name in DATE_ATTRIBUTES and name not in _AMBIGUOUS_NAMES) or "first-published" in name:
            yield meta.get("content", "")
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        yield from _dates_in_linked_data(script.text or "")
    # Teasers and comments have dates too, so the rest counts within the main article, or where it is the only date.
    articles = [each for each in tree.iter("article") if each.find(".//h1") is not None]
    scope = articles[0] if len(articles) == 1 else tree
    for elements in (_MARKED_AS_PUBLISHED(scope), scope.iter("time")):
        own = [each for each in islice(elements, _MOST_ELEMENTS) if not _is_of_something_else(each)]
        if own and (scope is not tree or len(set(map(_date_in, own))) == 1) and _is_dateline(own[0]):
            yield _date_in(own[0])


def _dates_in_linked_data(script: str) -> list[str]:
    things: list[dict[str, object]] = []
    try:
        json.loads(script, object_hook=things.append, strict=False)
    except (ValueError, RecursionError):
        return _DATE_PUBLISHED.findall(script)
    # The outermost thing comes last.
    dates = (each.get("datePublished") for each in things[::-1] if not _NO_STORY.search(str(each.get("@type"))))
    return [date for date in dates if isinstance(date, str)]


def _datelines(tree: etree._Element, headline: str) -> Iterator[str]:
    """The dates that are printed with few other words, between the headline and the text."""
    wanted = letters_of(headline)
    headings = [each for each in tree.iter("h1", "h2", "h3") if letters_of("".join(each.itertext())) == wanted]
    if not (wanted and headings):
        return
    paragraphs = 0
    for line in islice(lines_in(tree, headings[0]), 1, _MOST_LINES_ABOVE_THE_TEXT):
        if line[0].element.tag in ("script", "style"):
            continue
        words = " ".join("".join(piece.text for piece in line).split())
        if size(words) > _LONGEST_DATELINE or (has_stop(words) and size(words) > _LONGEST_DATELINE / 2):
            paragraphs += 1
            if paragraphs > 1 or size(words) > _LONGEST_STANDFIRST:
                return
        elif (
            (day := _DAY.search(words))
            and not _MODIFIED.search(words[: day.start()])
            and not any(_is_of_something_else(piece.element) for piece in line[:_MOST_ELEMENTS])
        ):
            yield day[0]


def _is_of_something_else(element: etree._Element) -> bool:
    """Of a picture, or of another story whose link it stands with."""
    around = [element, *element.iterancestors()]
    if any(each.tag in ("aside", "nav", "figure", "blockquote") for each in around):
        return True
    box = next((each for each in around if each.tag in ("div", "li", "p", "article")), element)
    links = (" ".join(link.itertext()) for link in islice(box.iter("a"), _MOST_ELEMENTS))
    return box.find(".//h1") is None and any(is_a_headline(words) and not _DAY.search(words) for words in links)


def _is_dateline(time: etree._Element) -> bool:
    """Whether it says when its text was published. A <time> in a sentence is the date of something else."""
    if time.get("itemprop") == "datePublished" or "published" in time.get("class", "").split():
        return True
    line = time.getparent()
    words = "" if line is None else "".join([line.text or "", *(child.tail or "" for child in line)]).strip()
    marks = f"{time.get('class', '')} {time.get('itemprop', '')} {words}"
    return len(words) <= _LONGEST_LABEL and not _MODIFIED.search(marks)


def _date_in(element: etree._Element) -> str:
    written = (element.get(name) for name in ("datetime", "content", "title"))
    return next(filter(None, written), None) or " ".join(element.itertext())
