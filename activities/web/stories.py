"""Tells a page's own story from the others on it, by how the page is built and whatever its classes are called."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile
from urllib.parse import urldefrag

from lxml import etree

from activities.web.text import web_link
from activities.web.text.visible import lines_in
from briefing.editorial.text import is_full_article
from briefing.sources.cues import same_headline, says_enough
from briefing.sources.identity import same_site
from briefing.sources.passages import is_a_headline

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BOXES = ("div", "li", "article", "section")
_LONGEST_LABEL, _SHORTEST_SENTENCE = 150, 30
_ENOUGH_CHARACTERS = 1_000
_NAMES_A_HEADING = re.compile("title|heading|subhead")
_TIME_OR_NUMBER = re.compile(r"\d\d?[:.h]\d\d\D{0,12}|[\[(]?\d+[.)\]、]?")


def heading_of(tree: etree._Element, headline: str) -> etree._Element | None:
    """The first of the highest headings that give this headline, word for word if any does."""
    alike = [heading for heading in tree.iter(*_HEADINGS) if same_headline(headline, _words(heading))]
    return min(alike, key=lambda heading: (_words(heading) not in headline, str(heading.tag)), default=None)


def only_lists(tree: etree._Element, url: str, headline: str, own: str) -> bool:
    """For a page that goes by another headline, `own`: whether it has this one among others, or links to it."""
    heading = heading_of(tree, headline)
    if heading is not None and next(_other_stories(heading), None) is not None:
        return True
    # A teaser may be worded otherwise. But an article, which has a headline of its own, links to its like too.
    is_a_section = not says_enough(own) and (heading is None or heading.find(".//a") is not None)
    for link in tree.iter("a"):
        words = _words(link)
        if words.casefold() == headline.casefold() or (is_a_section and same_headline(headline, words)):
            return web_link(url, urldefrag(link.get("href", "")).url) not in (None, url)
    return False


def drop_others(tree: etree._Element, url: str, heading: etree._Element | None) -> None:
    """Empties the stories beside the one under `heading`, and lists of teasers or comments."""
    others = (
        []
        if heading is None
        else [*_other_stories(heading), *_after_the_article(heading), *_next_stories(tree, heading)]
    )
    others += _entries(tree, url, set() if heading is None else set(heading.iterancestors()))
    for other in others:
        for style in list(other.iter("style")):  # It may hide or strike out a part of the article.
            tree.insert(0, style)
            style.tail = None
        if other.tag != "style":
            other.clear(keep_tail=True)


def _other_stories(heading: etree._Element) -> Iterator[etree._Element]:
    """Boxes like one that holds the heading and a paragraph, each with a heading of its own in the same place."""
    for box in heading.iterancestors(*_BOXES):
        if box.find(".//p") is None:
            continue
        for other in (*box.itersiblings(str(box.tag), preceding=True), *box.itersiblings(str(box.tag))):
            its = next(other.iter(str(heading.tag)), None)
            if its is None or _path(other, its) != _path(box, heading) or _kind(other) != _kind(box):
                continue
            # An article's own sections may be built like its opening, under a word or two such as "Background".
            is_marked = heading.tag == "h1" or box.tag == "article" or any(map(_leads_elsewhere, its.iter("a")))
            if is_marked or is_a_headline(_words(its)):
                yield other


def _after_the_article(heading: etree._Element) -> Iterator[etree._Element]:
    """All that follows an `<article>` that has the heading and a whole text."""
    article = next(heading.iterancestors("article"), None)
    if article is not None and _has_a_whole_text(article):
        for box in (article, *article.iterancestors()):
            yield from box.itersiblings()


def _next_stories(tree: etree._Element, heading: etree._Element) -> Iterator[etree._Element]:
    """Below a whole text, what opens with a headline: a second `<h1>`, a link elsewhere or a box of its own."""
    told, own = "", set(heading.iterancestors())
    for each in dropwhile(lambda each: each is not heading, tree.iter("p", *_HEADINGS)):
        if each.tag == "p":
            told = f"{told} {_words(each)}"[:_ENOUGH_CHARACTERS]
        elif is_a_headline(words := _words(each)) and is_full_article(told):
            is_link = any(_leads_elsewhere(link) and _words(link) == words for link in each.iter("a"))
            box = each.getparent()
            if each.tag == "h1" and _kind(each) == _kind(heading):
                yield each
                yield from takewhile(lambda sibling: sibling.tag != "h1", each.itersiblings())
            elif box is not None and box not in own and box[0] is each and (is_link or _stands_apart(box, own)):
                yield box


def _stands_apart(box: etree._Element, own: set[etree._Element]) -> bool:
    """Whether it is an `<article>`, or follows a box that has both the page's headline and a whole text."""
    if box.tag in ("article", "section") or next(box.iterancestors("article"), None) in own:
        return box.tag == "article"
    return any(each in own and _has_a_whole_text(each) for each in box.itersiblings(preceding=True))


def _has_a_whole_text(box: etree._Element) -> bool:
    return is_full_article(" ".join(map(_words, box.iter("p"))))


def _leads_elsewhere(element: etree._Element) -> bool:
    return element.tag == "a" and not element.get("href", "#").startswith("#")


def _entries(tree: etree._Element, url: str, own: set[etree._Element]) -> list[etree._Element]:
    """Boxes side by side that open alike, with a name or a link above their text, are teasers or comments."""
    alike: defaultdict[object, list[etree._Element]] = defaultdict(list)
    for box in tree.iter(*_BOXES):
        if len(box) and box not in own:
            alike[box.getparent(), _kind(box)].append(box)
    entries = []
    for boxes in (boxes for boxes in alike.values() if len(boxes) > 1):
        labels = takewhile(lambda label: label is not None, map(_label, boxes))
        labelled = [(box, label) for box, label in zip(boxes, labels, strict=False) if label is not None]
        open_alike = len(labelled) == len(boxes) and len({tuple(_path(*each)) for each in labelled}) == 1
        if open_alike and not _are_parts_of_a_story(labelled, url):
            entries += boxes
    return entries


def _label(box: etree._Element) -> etree._Element | None:
    """The few words that open the box, unless they start a paragraph or head a section of an article."""
    worded = (each for each in box.iter() if (each.text or "").strip())
    first = next(worded, box)
    if first is box or (first.tail or "").strip() or len(first.text or "") > _LONGEST_LABEL:
        return None
    path = _path(box, first)
    is_a_heading = not set(_HEADINGS).isdisjoint(path) or _NAMES_A_HEADING.search(first.get("class", ""))
    if "figure" in path or (not _leads_elsewhere(first) and (is_a_heading or "p" in path)):
        return None
    if "p" in path and len(_words(next(first.iterancestors("p")))) > len(_words(first)) + 2 * _SHORTEST_SENTENCE:
        return None
    return first if any(len(each.text or "") > _SHORTEST_SENTENCE for each in worded) else None


def _are_parts_of_a_story(labelled: list[tuple[etree._Element, etree._Element]], url: str) -> bool:
    """As in a review of other sites' things, an interview, a transcript, a timeline or a list of points."""
    boxes, labels = zip(*labelled, strict=True)
    if any(map(_leads_elsewhere, labels)):
        targets = (web_link(url, label.get("href", "")) for label in labels)
        are_headings = not set(_HEADINGS).isdisjoint(_path(*labelled[0]))
        return are_headings and not any(same_site(target, url) for target in targets if target)
    if any(_leads_elsewhere(link) for heading in boxes[0].iter(*_HEADINGS) for link in heading.iter("a")):
        return False
    lines = [["".join(piece.text for piece in line).strip() for line in lines_in(box)] for box in boxes]
    openings = [its[0] for its in lines]
    return (
        all(len(its) == 1 for its in lines)
        or any(opening.endswith(("?", "？")) for opening in openings)
        or 2 * len(set(openings)) <= len(openings)
        or all(
            label.tag == "time" and _words(label) == opening for label, opening in zip(labels, openings, strict=True)
        )
        or all(_TIME_OR_NUMBER.fullmatch(its[0]) and len("".join(its[1:2])) > _SHORTEST_SENTENCE for its in lines)
    )


def _words(element: etree._Element) -> str:
    """Only to compare. `text_of` is faithful enough to quote, but too slow for every link of a page."""
    return " ".join("".join(element.itertext()).split())


def _path(box: etree._Element, inner: etree._Element) -> list[str]:
    tags = []
    for each in (inner, *inner.iterancestors()):
        if each is box:
            break
        tags.append(str(each.tag))
    return tags


def _kind(box: etree._Element) -> tuple[str, str]:
    return str(box.tag), _first_class(box.get("class", "")[:_LONGEST_LABEL])


@lru_cache(maxsize=1024)
def _first_class(classes: str) -> str:
    """Later ones often tell a box from its like, as `odd` or `post-17` does."""
    return "".join(filter(str.isalpha, classes.strip().partition(" ")[0]))
