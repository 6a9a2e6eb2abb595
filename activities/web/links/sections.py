"""One entry of a page that has many, as a changelog or a live blog does."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from activities.web.links.metadata import headline_of, letters_of
from activities.web.pages import LONGEST_TITLE
from activities.web.response import Gone
from activities.web.text import shortened, text_of
from briefing.failure import ErrorClass
from briefing.news import Page
from briefing.phrases import Phrase

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
"""From the highest rank to the lowest."""
_INLINE = ("a", "span", "b", "strong")


@dataclass(frozen=True)
class Entry:
    anchor: str
    headline: str = ""
    """It finds an entry that has no anchor on the page."""


def section_of(page: Page, tree: etree._Element, entry: Entry) -> Page:
    """A page of that entry alone. The whole page's date says nothing of it."""
    anchor, url = unquote(entry.anchor), f"{page.url}#{entry.anchor}"
    names = {entry.anchor, anchor, f"user-content-{anchor}"}  # GitHub puts that before an author's ids.
    target = next((each for each in tree.iterfind("body//*") if _name_of(each) in names), None)
    if target is None and (wanted := letters_of(entry.headline)):
        target = next((each for each in tree.iter(*_HEADINGS) if _words(each) == wanted), None)
        if (target is None or target.tag == "h1") and letters_of(headline_of(tree, page.title)) == wanted:
            return page.model_copy(update={"url": url, "headline": entry.headline})
    if target is None:
        raise Gone(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("the page has no section for it"))
    root = etree.Element("html", {"lang": tree.get("lang", "")})
    title = etree.SubElement(etree.SubElement(root, "head"), "title")
    article = etree.SubElement(etree.SubElement(root, "body"), "article")
    parts = [deepcopy(each) for each in _parts(target)]
    article.extend(parts)
    heading = next(article.iter(*_HEADINGS), None)
    headline = title.text = "" if heading is None else shortened(text_of(heading), LONGEST_TITLE)
    html = etree.tostring(root, method="html", encoding="unicode")
    return page.model_copy(update={"url": url, "html": html, "title": headline, "headline": headline})


def _parts(target: etree._Element) -> Iterator[etree._Element]:
    start = _outermost(target)
    yield start
    rank = _opening_rank(start)
    is_a_marker = not _words(start) or start.tag in _INLINE or start.tag == "p" or _is_a_heading(start)
    if not is_a_marker:  # It holds the entry.
        return
    has_words = bool(_words(start) or (start.tail or "").strip())
    for sibling in start.itersiblings():
        next_rank = _opening_rank(sibling)
        if not has_words:  # A bare anchor stands before its entry, which may be in one block.
            rank = next_rank
            if rank is not None and not _is_a_heading(sibling):
                yield sibling
                return
        elif next_rank is not None and (rank is None or next_rank <= rank):
            return
        if rank is None and any(_name_of(each) for each in sibling.iter(str(target.tag))):
            return
        yield sibling
        has_words = has_words or bool(_words(sibling))


def _outermost(target: etree._Element) -> etree._Element:
    """An anchor is often inside its heading, and a heading inside a block that has nothing else."""
    element = next(target.iterancestors(*_HEADINGS), target)
    while (parent := element.getparent()) is not None and parent.tag != "body":
        marks_a_line = element.tag in _INLINE and parent.tag in ("p", "li")
        if not (marks_a_line or _is_a_heading(parent) or _words(parent) == _words(element)):
            break
        element = parent
    return element


def _opening_rank(element: etree._Element) -> int | None:
    """The rank of the heading with which it begins, if it begins with one."""
    heading = next(element.iter(*_HEADINGS), None)
    if heading is None or not _words(element).startswith(_words(heading)):
        return None
    return _HEADINGS.index(str(heading.tag))


def _is_a_heading(element: etree._Element) -> bool:
    heading = next(element.iter(*_HEADINGS), None)
    return element.tag == "header" or (heading is not None and _words(heading) == _words(element))


def _name_of(element: etree._Element) -> str | None:
    return element.get("id") or (element.get("name") if element.tag == "a" else None)


def _words(element: etree._Element) -> str:
    return letters_of("".join(element.itertext()))
